"""What must the employer report of its gender pay gap? The formulas are in `sql/pay/`."""

from ...engines import Reader, Row
from ...storage.record import Record
from ..finding import Finding, Report, Request
from .figures import load_filing, stored_rows
from .tables import TABLES
from .words import details, headline, in_a_line

__all__ = ["FINDING", "in_a_line", "page_data"]


def page_data(shown: Request | Report) -> Row:
    """The variables of `sections.html`. `filing` is None if the audit has none."""
    filing = load_filing(shown.reader, shown.record)
    return {"filing": filing, "filing_headline": headline(filing) if filing else ""}


def _json(reader: Reader, record: Record) -> Row:
    tables = ("statutory", "hourly_gaps", "quartiles") if record.model.sex else ()
    return {table: stored_rows(reader, record, table) for table in tables}


FINDING = Finding("filing", TABLES, details=details, json=_json, report=page_data)
