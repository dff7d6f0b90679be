"""What a run does under the name that it is given: replace an audit, or stand beside it, and with which reviews."""

from dataclasses import dataclass

from ..served import Served
from ..visit import Visit
from .fields import UNANSWERED
from .messages import Messages
from .subjects import Subject, Upload


@dataclass
class Naming:
    # The audit that the visitor chose to replace, or that has this name and could be replaced.
    replaceable: Served | None = None
    # How many reviews it has. Without one, how many the audit that the form began with has.
    reviews: int = 0

    @property
    def run(self) -> str | None:
        """The value of `replace` that confirms. It names one run, so it never holds for any other."""
        return self.replaceable.record.facts["created_at"] if self.replaceable else None


def check_name(visit: Visit, subject: Subject, messages: Messages) -> Naming:
    """Only a file can replace an audit, and only for someone who could remove that audit."""
    name, chosen, workspace = messages.form.get("name").strip(), messages.form.get("replace"), visit.site.workspace
    taken, naming = visit.site.find(name), Naming()
    if subject.earlier and chosen:
        taken = naming.replaceable = subject.earlier
    elif taken in visit.visible and isinstance(subject.rows, Upload) and not subject.earlier:
        naming.replaceable = taken
    if workspace and visit.author and (old := naming.replaceable or subject.earlier):
        naming.reviews = len(workspace.reviews.of(old.record.name))
    if not taken or chosen == naming.run:
        return naming
    if subject.earlier and chosen:
        messages.form.values["replace"] = [UNANSWERED]
        messages.add("replace", "Keep or replace", f"{taken.record.name} has run again since you chose. Choose again.")
    else:
        can_replace = naming.run or taken is subject.earlier
        way_out = "Choose another name, or choose to replace it." if can_replace else "Choose another name."
        messages.add_at(messages.top["name"], f"There is already an audit called “{name}”. {way_out}")
    return naming


def is_used(visit: Visit, name: str) -> bool:
    """A removed audit's reviews stay under its name, so that name is not proposed either."""
    workspace = visit.site.workspace
    jobs = workspace.jobs.values() if workspace else ()
    is_coming = any(job.is_active and job.name.lower() == name.lower() for job in jobs)
    return bool(visit.site.find(name) or is_coming or (workspace and workspace.reviews.of(name)))
