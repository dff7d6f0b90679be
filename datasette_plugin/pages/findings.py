"""Groups, situation tests, sensitivity, comparison and the report."""

import math

from icx_sql.comparison import changes_query, compare
from icx_sql.html import views
from icx_sql.html.report import report
from icx_sql.record import Record, choose_record
from icx_sql.repairs import related_repair
from icx_sql.wording import five_metrics

from ..spreadsheet import csv_download
from ..views import Download, Missing, Page, Visit
from .individuals import PAGE_ROWS, page_number


def groups(visit: Visit) -> Page:
    return Page("groups.html", views.groups(visit.reader, visit.record))


def situation(visit: Visit) -> Page:
    reader, tables = visit.reader, visit.record.tables(visit.reader)
    summary = reader.rows(f"SELECT * FROM {tables['situation_summary']} ORDER BY attribute")
    pages = max(1, math.ceil(sum(row["cases"] for row in summary) / PAGE_ROWS))
    page = page_number(visit, pages)
    cases = reader.rows(
        f"SELECT * FROM {tables['situation']} WHERE significant = 1 ORDER BY difference DESC, id, attribute "
        f"LIMIT {PAGE_ROWS} OFFSET {(page - 1) * PAGE_ROWS}"
    )
    data = {"requested": visit.record.spec.situation, "summary": summary, "cases": cases, "page": page, "pages": pages}
    return Page("situation.html", data)


def sensitivity(visit: Visit) -> Page:
    return Page("sensitivity.html", {"sweep": views.sweep(visit.reader, visit.record), "others": _comparable(visit)})


def comparison(visit: Visit) -> Page:
    compared = compare(visit.reader, visit.record, _other(visit))
    return Page("compare.html", compared, extras={"explained": list(map(five_metrics, compared["metrics"]))})


def changes(visit: Visit) -> Download:
    other = _other(visit)
    rows = visit.reader.connection.execute(changes_query(visit.reader, visit.record, other))
    return csv_download(f"{visit.record.name}_to_{other.name}.csv", [column[0] for column in rows.description], rows)


def fixout(visit: Visit) -> Page:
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
    if name.lower() not in map(str.lower, _comparable(visit)):
        raise Missing(f"There is no other audit named {name!r} in this database.")
    return choose_record(visit.reader.records(), name, "The site")
