"""Does a protected group fare worse than similar people? The method is in `sql/verdict/`."""

from ..finding import Finding, Tab
from . import pages, words
from .tables import TABLES

FINDING = Finding(
    "gaps",
    TABLES,
    details=words.details,
    json=words.json,
    overview=pages.overview,
    report=lambda report: pages.evidence(report.reader, report.record, {}),
    pages={"gaps": pages.gaps, "matches": pages.matches},
    downloads={
        "gaps": lambda request: pages.gaps_file(request, "gaps"),
        "gaps_by": lambda request: pages.gaps_file(request, "gaps_by"),
        "matches": lambda request: pages.matched_people(request).csv(),
    },
    tabs=[Tab("gaps", "Gaps")],
)
