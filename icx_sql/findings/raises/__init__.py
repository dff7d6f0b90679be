"""Which raises would close the gaps, and at what cost? The method is in `sql/raises/`."""

from ..finding import Finding, Tab
from . import pages
from .tables import TABLES

FINDING = Finding(
    "raises",
    TABLES,
    pages={"pay": pages.pay},
    downloads={"raises": pages.download},
    tabs=[Tab("pay", "Pay", lambda record, audits: record.spec.pay or record.model.has_raises)],
)
