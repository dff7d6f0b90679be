"""Refuse a table of counts. Taken for people, its rows would give every group the same rate."""

import re

from ..columns import NUMBER_KINDS
from ..compiler.headers import words_of
from ..compiler.templates import render
from ..errors import AuditError
from ..sources.survey import Contents
from .sketch import Sketch
from .table import Table

# With more outcomes than this, people who are alike may all have different ones by chance.
MOST_OUTCOMES = 5
# This many rows must be like another in all but the outcome, or in a smaller table, half of them.
ENOUGH_TWINS = 10
FEWEST_ROWS = 8
_COUNT = r"\b(freq|frequency|count|n|people|headcount)\b"


def check_rows_are_people(table: Table, sketch: Sketch) -> None:
    """In a table of counts, rows that are equal in all else never share an outcome. Among people, many would."""
    contents, outcome = table.contents, sketch.plain["outcome"]["column"]
    has_few_outcomes = outcome in contents and contents[outcome].distinct <= MOST_OUTCOMES
    if "sample_weight" in sketch.plain or table.rows < FEWEST_ROWS or not has_few_outcomes:
        return
    free = [column.name for column in table.columns if column.name not in sketch.taken]
    numbers = [name for name in free if _may_count(contents[name])]
    if not numbers:
        return
    count = max(numbers, key=lambda name: (bool(re.search(_COUNT, words_of(name))), contents[name].distinct))
    keys = [c for c in table.columns if c.name not in (count, outcome) and 2 * contents[c.name].distinct <= table.rows]
    if not keys:
        return
    context = {"relation": table.source.relation, "keys": keys, "outcome": table.column(outcome)}
    with table.engine.explaining("Cannot read the source"):
        (found,) = table.engine.rows(render("advice/twins", table.engine.dialect, **context))
    if found["sharing"] == 0 and found["twins"] >= min(ENOUGH_TWINS, table.rows / 2):
        raise AuditError("table_of_counts", count=count, outcome=outcome)


def _may_count(found: Contents) -> bool:
    """Counts may be written as 1,140, or be weighted and so not whole."""
    is_number = any(found.fits(reading) for reading in found.fitting if reading.kind in NUMBER_KINDS)
    return is_number and (found.lowest_whole or 0) >= 0
