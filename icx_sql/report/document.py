"""One audit as a single page that can be printed and filed."""

from datetime import UTC, datetime

from markupsafe import Markup

from ..engines import Reader
from ..findings import FINDINGS
from ..findings.finding import Report
from ..findings.sections import sections
from ..presentation import definition
from ..presentation.templates import environment, stylesheet
from ..reviews.attachment import mark_changed
from ..reviews.log import Reviews
from ..storage.origins import origin_of
from ..storage.record import Record
from .recipe import recipe


def report(reader: Reader, record: Record, reviews: Reviews | None, cases: int, audits: list[Record]) -> str:
    """`audits` are those of the same database that the reader may see."""
    origin, templates = origin_of(record), environment()
    found = {finding.name: finding.report(Report(reader, record, audits, cases)) for finding in FINDINGS}
    shared = {
        "spec": record.spec,
        "links": None,
        "reviews": mark_changed(reader, record, reviews.of(record.name) if reviews else []),
        "notices": [row | {"message": origin.without_folder(row["message"])} for row in record.notices(reader)],
    }
    return templates.get_template("report.html").render(
        **shared,
        **definition.of_model(record.model),
        part=sections(templates, found, **shared),
        caveats=found["consistency"]["caveats"],
        source=origin.without_folder(record.facts["source"]),
        recipe=recipe(reader, record, audits),
        facts=record.facts,
        written_at=datetime.now(UTC).strftime("%Y-%m-%d %H:%M"),
        style=Markup(stylesheet()),
    )
