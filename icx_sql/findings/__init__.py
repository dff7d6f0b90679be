"""What an audit finds. Each package here holds one finding: its tables, queries, words and templates."""

from dataclasses import replace

from ..compiler.tables import CORE_TABLES, ResultTable
from ..storage.record import Record
from . import (
    answer,
    cases,
    comparators,
    consistency,
    filing,
    funnel,
    gaps,
    groups,
    raises,
    regression,
    repairs,
    sensitivity,
    shortfalls,
    situation,
)
from .repairs.queries import own_repair_tables

# The summary, the JSON, the report and the site's tabs follow this order.
FINDINGS = [
    gaps.FINDING,
    answer.FINDING,
    filing.FINDING,
    raises.FINDING,
    sensitivity.FINDING,
    regression.FINDING,
    groups.FINDING,
    consistency.FINDING,
    shortfalls.FINDING,
    comparators.FINDING,
    situation.FINDING,
    cases.FINDING,
    funnel.FINDING,
    repairs.FINDING,
]

_DECLARED = {
    name: replace(table, query=table.query or (f"{folder}/{name}",))
    for folder, tables in [("results", CORE_TABLES), *((finding.name, finding.tables) for finding in FINDINGS)]
    for name, table in tables.items()
}
# Every table of an audit, in the order of creation. Views come last, so they can read any table.
TABLES = dict(sorted(_DECLARED.items(), key=lambda entry: entry[1].kind == "VIEW"))


def tables_of(record: Record) -> dict[str, ResultTable]:
    """An audit's tables, by their full names. The audit of a FixOut ensemble also has the run's own tables."""
    return {f"{record.name}_{name}": table for name, table in TABLES.items()} | own_repair_tables(record)
