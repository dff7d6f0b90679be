"""Would a similar person in the reference group have fared better? A test for each refused person."""

from ...engines import Row
from ..finding import Finding, Request, Tab
from ..listings import Listing, table_listing
from . import words
from .tables import TABLES


def _tests(request: Request) -> Listing:
    condition = "difference IS NOT NULL" if request.parameter("all") else "significant = 1"
    table = TABLES["situation"]
    return table_listing(request, "situation", table.filters, table.indexes[0], condition)


def _page(request: Request) -> Row:
    listed, totals = _tests(request).page(), words.totals(request.reader, request.record)
    return {"requested": request.record.spec.situation, **totals, "cases": listed.pop("rows"), **listed}


FINDING = Finding(
    "situation",
    TABLES,
    summary=lambda reader, record: [[row["sentence"] for row in words.totals(reader, record)["summary"]]],
    report=lambda report: words.totals(report.reader, report.record),
    pages={"situation": _page},
    downloads={"situation": lambda request: _tests(request).csv()},
    tabs=[Tab("situation", "Situation tests", lambda record, audits: not record.spec.outcome.is_amount)],
)
