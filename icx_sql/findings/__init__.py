"""What an audit finds. Each package here holds one finding: its tables, queries, words and templates."""

from ..compiler.tables import CORE_TABLES, ResultTable
from ..storage.record import Record
from . import cases, comparators, consistency, funnel, gaps, groups, repairs, sensitivity, shortfalls, situation
from .repairs.queries import own_repair_tables

# The summary, the JSON, the report and the site's tabs follow this order.
FINDINGS = [
    gaps.FINDING,
    groups.FINDING,
    consistency.FINDING,
    shortfalls.FINDING,
    comparators.FINDING,
    situation.FINDING,
    sensitivity.FINDING,
    cases.FINDING,
    funnel.FINDING,
    repairs.FINDING,
]

_DECLARED = CORE_TABLES | {name: table for finding in FINDINGS for name, table in finding.tables.items()}
# Every table of an audit, in the order of creation. Views come last, so they can read any table.
TABLES = dict(sorted(_DECLARED.items(), key=lambda entry: entry[1].kind == "VIEW"))


def tables_of(record: Record) -> dict[str, ResultTable]:
    """By their names in the database. A FixOut run's own tables go with the audit of its ensemble."""
    return {f"{record.name}_{name}": table for name, table in TABLES.items()} | own_repair_tables(record)
