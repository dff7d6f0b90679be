"""Did someone who was no better qualified fare better?"""

from ..finding import Finding, Tab
from . import pages, words
from .tables import TABLES

FINDING = Finding(
    "comparators",
    TABLES,
    details=words.details,
    report=pages.for_report,
    pages={"comparators": pages.listing},
    downloads={"comparators": pages.download},
    tabs=[Tab("comparators", "Comparators")],
)
