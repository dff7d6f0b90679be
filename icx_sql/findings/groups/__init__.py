"""How do outcomes, errors and flags differ between protected groups, allowing for no attribute?"""

from ..finding import Finding, Tab
from . import pages, words
from .tables import TABLES

FINDING = Finding(
    "groups",
    TABLES,
    details=words.details,
    report=pages.groups,
    pages={"groups": pages.groups},
    tabs=[Tab("groups", "Groups")],
)
