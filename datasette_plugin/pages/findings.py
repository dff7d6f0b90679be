"""Groups, situation tests, sensitivity, comparison and the report."""

from icx_sql.presentation.amounts import ABSENT
from icx_sql.presentation.comparisons import comparison_with_warnings
from icx_sql.presentation.findings import five_metrics
from icx_sql.presentation.html import groups as group_views
from icx_sql.presentation.html import settings, views
from icx_sql.presentation.html.report import report
from icx_sql.presentation.html.situation import situation_summary
from icx_sql.storage.comparison import changes_query
from icx_sql.storage.record import Record
from icx_sql.storage.repairs import related_repair

from ..links import Links
from ..listings import Listing, group_choices, table_listing
from ..spreadsheet import csv_download
from ..views import Download, Missing, Page, Visit


def groups(visit: Visit) -> Page:
    return Page("groups.html", group_views.groups(visit.reader, visit.record), extras={"links": Links(visit)})


def situation(visit: Visit) -> Page:
    listed = _situation_tests(visit).page()
    data = {
        "requested": visit.record.spec.situation,
        "summary": situation_summary(visit.reader, visit.record),
        "cases": listed.pop("rows"),
        **listed,
    }
    return Page("situation.html", data, extras={"links": Links(visit), "choices": group_choices(visit)})


def situation_file(visit: Visit) -> Download:
    return _situation_tests(visit).download("situation")


def _situation_tests(visit: Visit) -> Listing:
    condition = "difference IS NOT NULL" if visit.query.get("all") else "significant = 1"
    order = "significant DESC, difference DESC, id, attribute"
    return table_listing(visit, "situation", order, ("attribute", "value"), condition)


def sensitivity(visit: Visit) -> Page:
    data = {"sweep": views.sweep(visit.reader, visit.record), "others": _comparable(visit)}
    return Page("sensitivity.html", data, extras={"links": Links(visit)})


def comparison(visit: Visit) -> Page:
    records = visit.record, _other(visit)
    compared = comparison_with_warnings(visit.reader, *records)
    extras = {
        "explained": [five_metrics(row, r.spec.outcome) for row, r in zip(compared["metrics"], records, strict=True)],
        "differences": settings.differences(compared["spec_differences"], *records),
        "sides": [record.spec.outcome for record in records],
    }
    return Page("compare.html", compared, extras=extras)


def changes(visit: Visit) -> Download:
    other = _other(visit)
    now_flagged = {"1": True, "0": False}.get(visit.query.get("flagged_after"))
    rows = visit.reader.connection.execute(changes_query(visit.reader, visit.record, other, now_flagged))
    return csv_download(f"{visit.record.name}_to_{other.name}.csv", [column[0] for column in rows.description], rows)


def fixout(visit: Visit) -> Page:
    if visit.record.spec.outcome.is_amount:
        raise Missing(ABSENT["fixout"])
    record = related_repair(visit.record, visit.beside(visit.visible))
    if record is None:
        raise Missing("This audit has no FixOut run. `icx-sql fixout` with the same name makes one.")
    return Page("fixout.html", views.repair(visit.reader, record))


def report_file(visit: Visit) -> Download:
    page = report(visit.reader, visit.record, visit.served.reviews, 10, visit.beside(visit.visible))
    return Download(iter([page]), f"{visit.record.name}.html", "text/html")


def _comparable(visit: Visit) -> list[str]:
    return [record.name for record in visit.beside(visit.visible) if record.name != visit.record.name]


def _other(visit: Visit) -> Record:
    name = visit.path["other"]
    other = visit.site.find(name)
    if other is None or other.record.name not in _comparable(visit):
        raise Missing(f"There is no other audit named {name!r} in this database.")
    return visit.record_of(other)
