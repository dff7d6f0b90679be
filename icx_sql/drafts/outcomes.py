"""Advice on the outcome: which values are refusals, and what an amount's tolerance might be."""

import math
import re
import unicodedata
from collections.abc import Iterator
from typing import Any

from ..columns import Column
from ..compiler.headers import is_rate, measures
from ..engines import Row
from ..errors import AuditError, SpecError
from ..problems import Problem
from ..spec.types import Direction
from ..spec.values import Label, as_list, label_key
from .advice import Advice
from .table import Table, counted

# An outcome with more values than this is not a list of decisions.
MOST_DECISIONS = 20
PERCENTAGES = (1, 2, 5, 10, 15, 20, 25, 30, 40, 50)
_UNDECIDED = (
    r"withdr[ae]w|incomplete|pending|cancel|purchased|duplicate|in (progress|review)|under review|unknown|lapse"
)
_REFUSED = r"reject|denied|refus|declin|unsuccessful"
# As in the macro `plain_form`, which also makes full-width letters plain.
_PLAIN_MARKS = str.maketrans("’‘“”–—。", "''\"\"--.")
# Amounts up to this may be percentages themselves.
_WHOLE_PERCENTAGE = 100


def about_decisions(table: Table, column: Column, outcome: dict[str, Any]) -> Iterator[Advice]:
    """For an outcome that lists its positive values, and no negative ones."""
    positives = {_plain_form(label) for label in as_list(outcome["positive"])}
    values = table.values(column)
    others = [value for value in values if _plain_form(value.text) not in positives]
    if len(values) > MOST_DECISIONS and _is_amount(table, column):
        cause = Problem("many_outcomes", column=column.name, count=table.contents[column.name].distinct)
        yield Advice(column.name, "amount", cause, {}, "outcome", applied=False)
    elif len(values) <= MOST_DECISIONS and 1 < len(others) < len(values):
        undecided = [value for value in others if _is_undecided(value.text.lower())]
        negative = [value for value in others if value not in undecided] or others
        left_out = Problem("undecided_left_out", counted=counted(undecided)) if negative != others else ""
        cause = Problem(
            "negatives_listed", column=column.name, count=len(values), negative=counted(negative), undecided=left_out
        )
        yield Advice(column.name, "negative", cause, {"negative": [v.label for v in negative]}, "outcome")


def _is_undecided(text: str) -> bool:
    """A refusal may give a reason, as in "Rejected - incomplete experience"."""
    found = re.search(_UNDECIDED, text)
    return bool(found and not re.search(_REFUSED, text[: found.start()]))


def _plain_form(label: Label) -> str:
    return unicodedata.normalize("NFKC", label_key(label)).translate(_PLAIN_MARKS).replace("  ", " ").rstrip(".")


def check_is_amount(table: Table, column: Column) -> None:
    if not _is_amount(table, column):
        raise AuditError("not_an_amount", column=column.name, counted=counted(table.values(column)) or "none")


def _is_amount(table: Table, column: Column) -> bool:
    found, reading = table.contents[column.name], table.best_reading(column)
    if reading.kind in ("date", "timestamp") or found.count(reading) < 0.5 * found.present:
        return False
    return found.distinct >= 10 or found.distinct > max(2, found.present / 2)


def sure_direction(name: str) -> Direction | None:
    if measures(name) == "pay":
        return "higher"
    return "lower" if measures(name) == "price" else None


def direction_of(name: str) -> Direction:
    """A wrong guess would call the worse off better off, so any doubt is put to the user."""
    if direction := sure_direction(name):
        return direction
    raise SpecError("open_direction", column=name)


def tolerance_for(name: str, spread: Row) -> float | str:
    """A round figure near half the width of the middle half of the amounts. `spread` is from `advice/amounts.sql`."""
    low, high = spread["lower_quartile"], spread["upper_quartile"]
    if low == high:
        low, high = spread["lowest"], spread["highest"]
    # A percentage of a percentage would be misread as points, and one of a loss means little.
    is_percentage = measures(name) == "price" or (is_rate(name) and high <= _WHOLE_PERCENTAGE)
    if not is_percentage and spread["negative"] <= 0.02:
        half = 100 * (math.sqrt(high / low) - 1) if low > 0 else math.inf
        return f"{max(figure for figure in PERCENTAGES if figure <= max(half, 1))}%"
    half = (high - low) / 2 or 1
    exponent = math.floor(math.log10(half))
    return max(figure for first in (0.5, 1, 2, 2.5, 5) if (figure := float(f"{first}e{exponent}")) <= half)


def about_amount(name: str, better: str, tolerance: float | str) -> Advice:
    cause = Problem("tolerance_guessed", column=name, better=better)
    return Advice(name, "amount", cause, {"better": better, "tolerance": tolerance}, "outcome")
