"""What must the employer report of its gender pay gap? The formulas are in `sql/pay/`."""

from ..finding import Finding
from .tables import TABLES

FINDING = Finding("filing", TABLES)
