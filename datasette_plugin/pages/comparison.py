"""An audit beside another of its database."""

from icx_sql.comparison import settings
from icx_sql.comparison.queries import changes_query
from icx_sql.comparison.words import comparison_with_warnings
from icx_sql.findings.consistency.words import five_metrics
from icx_sql.storage.record import Record

from ..errors import NotFound
from ..responses import Download, Page, csv_download
from ..visit import Visit


def comparison(visit: Visit) -> Page:
    records = visit.record, _other(visit)
    compared = comparison_with_warnings(visit.reader, *records)
    extras = {
        "explained": [five_metrics(row, r.spec) for row, r in zip(compared["metrics"], records, strict=True)],
        "differences": settings.differences(compared["spec_differences"], *records),
        "sides": [record.spec.outcome for record in records],
    }
    return Page("compare.html", compared, extras=extras)


def changes(visit: Visit) -> Download:
    other = _other(visit)
    now_flagged = {"1": True, "0": False}.get(visit.query.get("flagged_after"))
    rows = visit.reader.connection.execute(changes_query(visit.reader, visit.record, other, now_flagged))
    return csv_download(f"{visit.record.name}_to_{other.name}.csv", [column[0] for column in rows.description], rows)


def _other(visit: Visit) -> Record:
    name = visit.path["other"]
    other = visit.site.find(name)
    if other is None or other.record.name not in {record.name for record in visit.audits} - {visit.record.name}:
        raise NotFound(f"There is no other audit named {name!r} in this database.")
    return visit.current(other.record)
