"""What a run does under the name that it is given: replace an audit, or stand beside it, and with which reviews."""

from dataclasses import dataclass

from ..served import Served
from ..visit import Visit
from .messages import Messages
from .subjects import Subject, Upload


@dataclass
class Naming:
    # The audit of this name, if the visitor could replace it.
    replaceable: Served | None = None
    # How many reviews are stored under this name, and under that of the audit that the form began with.
    reviews: int = 0
    earlier_reviews: int = 0

    @property
    def run(self) -> str | None:
        """The value of the tick that confirms. It names one run, so a tick never holds for any other."""
        return self.replaceable.record.facts["created_at"] if self.replaceable else None


def check_name(visit: Visit, subject: Subject, messages: Messages) -> Naming:
    """Only a file can replace an audit, and only for someone who could remove that audit."""
    name, workspace = messages.form.get("name").strip(), visit.site.workspace
    taken, naming = visit.site.find(name), Naming()
    if taken in visit.visible and isinstance(subject.rows, Upload):
        naming.replaceable = taken
    if workspace and visit.author:
        naming.reviews = len(workspace.reviews.of(name)) if naming.replaceable else 0
        naming.earlier_reviews = len(workspace.reviews.of(subject.earlier.record.name)) if subject.earlier else 0
    if taken and messages.form.get("replace") != naming.run:
        way_out = "Choose another name, or confirm that this replaces it." if naming.run else "Choose another name."
        messages.add_at(messages.top["name"], f"There is already an audit called “{name}”. {way_out}")
    return naming


def is_used(visit: Visit, name: str) -> bool:
    """A removed audit's reviews stay under its name, so that name is not proposed either."""
    workspace = visit.site.workspace
    jobs = workspace.jobs.values() if workspace else ()
    is_coming = any(job.is_active and job.name.lower() == name.lower() for job in jobs)
    return bool(visit.site.find(name) or is_coming or (workspace and workspace.reviews.of(name)))
