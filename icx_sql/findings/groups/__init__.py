"""How do outcomes, errors and flags differ between protected groups, allowing for no attribute?"""

from ..finding import Finding, Tab
from . import pages, words
from .tables import TABLES

FINDING = Finding(
    "groups",
    TABLES,
    summary=words.summary,
    report=lambda report: pages.groups(report.reader, report.record),
    pages={"groups": lambda request: pages.groups(request.reader, request.record)},
    tabs=[Tab("groups", "Groups")],
)
