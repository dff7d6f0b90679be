"""One audit as a single page that can be printed and filed."""

from datetime import UTC, datetime

from markupsafe import Markup

from ..case import load_case
from ..engines import Reader
from ..record import Record
from ..repairs import related_repair, repair_name
from ..reviews import Reviews, mark_changed
from . import views
from .environment import environment, stylesheet


def report(reader: Reader, record: Record, reviews: Reviews | None, cases: int, others: list[Record]) -> str:
    """`others` are the audits of the same database that the reader may see."""
    repair = related_repair(record, others)
    scores = record.tables(reader)["scores"]
    least = reader.rows(f"SELECT id FROM {scores} WHERE flagged ORDER BY consistency, radius, id LIMIT {cases:d}")
    page = environment().get_template("report.html")
    return page.render(
        **views.overview(reader, record, record.spec),
        **views.groups(reader, record),
        sweep=views.sweep(reader, record),
        fixout=repair and views.repair(reader, repair),
        is_of_predictions=repair_name(record) is not None,
        cases=[views.case_view(reader, record, load_case(reader, record, row["id"])) for row in least],
        reviews=mark_changed(reader, record, reviews.of(record.name) if reviews else []),
        facts=record.facts,
        spec_toml=record.spec.to_toml(),
        written_at=datetime.now(UTC).strftime("%Y-%m-%d %H:%M"),
        style=Markup(stylesheet()),
    )
