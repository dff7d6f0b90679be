"""Would a similar person in the reference group have fared better? A test for each who fared badly."""

from ...engines import Row
from ..finding import Finding, Request, Tab
from . import words
from .queries import listed_tests
from .tables import TABLES


def _page(request: Request) -> Row:
    listed, totals = listed_tests(request).page(), words.totals(request.reader, request.record)
    return {"requested": request.record.spec.situation, **totals, "cases": listed.pop("rows"), **listed}


FINDING = Finding(
    "situation",
    TABLES,
    details=lambda reader, record: [[row["sentence"] for row in words.totals(reader, record)["summary"]]],
    report=lambda report: words.totals(report.reader, report.record),
    pages={"situation": _page},
    downloads={"situation": lambda request: listed_tests(request).csv()},
    tabs=[Tab("situation", "Situation tests", lambda record, audits: not record.spec.outcome.is_amount)],
)
