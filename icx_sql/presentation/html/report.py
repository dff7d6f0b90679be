"""One audit as a single page that can be printed and filed."""

from datetime import UTC, datetime
from typing import Any

from markupsafe import Markup

from ...engines import Reader
from ...storage.amounts import worse_off_total
from ...storage.case import load_case
from ...storage.record import Record
from ...storage.repairs import related_repair
from ...storage.reviews import Reviews, mark_changed
from . import gaps, groups, pairs, views
from .environment import environment, stylesheet
from .recipe import origin_of, recipe


def report(reader: Reader, record: Record, reviews: Reviews | None, cases: int, others: list[Record]) -> str:
    """`others` are the audits of the same database that the reader may see."""
    repair = related_repair(record, others)
    overview, origin = views.overview(reader, record, record.spec), origin_of(record)
    for notice in overview["notices"]:
        notice["message"] = origin.without_folder(notice["message"])
    fixout = views.repair(reader, repair) if repair else None
    if repair and fixout:
        fixout["repair"]["source"] = origin_of(repair).without_folder(fixout["repair"]["source"])
    comparators = pairs.summary(reader, record)
    leads = _leads(reader, record, cases)
    page = environment().get_template("report.html")
    return page.render(
        **overview | gaps.gaps(reader, record),
        spec=record.spec,
        by_group=groups.groups(reader, record),
        sweep=views.sweep(reader, record),
        worse_off=worse_off_total(reader, record) if record.spec.outcome.is_amount else None,
        pair_summary=comparators,
        pairs=pairs.leading(reader, record, cases) if comparators else [],
        fixout=fixout,
        source=origin.without_folder(record.facts["source"]),
        recipe=recipe(record, others),
        cases=[views.case_view(reader, record, load_case(reader, record, id_)) for id_ in leads],
        reviews=mark_changed(reader, record, reviews.of(record.name) if reviews else []),
        facts=record.facts,
        spec_toml=record.spec.to_toml(),
        written_at=datetime.now(UTC).strftime("%Y-%m-%d %H:%M"),
        style=Markup(stylesheet()),
    )


def _leads(reader: Reader, record: Record, most: int) -> list[Any]:
    """The ids of the flags to read first."""
    supported = "coalesce(supported, FALSE) DESC, " if "scorecard" in record.relations else ""
    # An amount's score stops at 0, however far the person is from their neighbours.
    furthest = "abs(difference) DESC" if record.spec.outcome.is_amount else "consistency"
    flagged = f"SELECT id FROM {record.tables(reader)['scores']} WHERE flagged"
    order = f"{supported}outcome, {furthest}, radius, id"
    return [row["id"] for row in reader.rows(f"{flagged} ORDER BY {order} LIMIT {most:d}")]
