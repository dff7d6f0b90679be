"""The strength of each of a person's values, by Waller, Rodrigues and Cocarascu's argumentation."""

import sqlite3
from contextlib import closing
from dataclasses import dataclass

from ...compiler.templates import render
from ...dialects import SQLiteDialect
from ...storage.case import Case
from ...storage.record import Record

# The rounds stop once no strength changes by more than this.
SETTLED = 1e-13


@dataclass
class Reason:
    attribute: str
    value: str | None
    strength: float


def reasons(record: Record, case: Case) -> list[Reason]:
    """The values that differ from a neighbour's with the other outcome, weakest first. Empty for an amount."""
    if record.spec.outcome.is_amount:
        return []
    names = [attribute.name for attribute in record.model.attributes if attribute.weight > 0]
    opponents = [
        (number, name, other.components[name] > 0)
        for number, other in enumerate(case.neighbours)
        if other.outcome != case.scores["outcome"]
        for name in names
    ]
    one_round = render("queries/reasons", SQLiteDialect(), k=record.spec.k)
    strengths, change = dict.fromkeys(names, 1.0), 1.0
    # A case is a few dozen rows, so the rounds run here, whichever engine holds the audit.
    with closing(sqlite3.connect(":memory:")) as scratch:
        scratch.execute("CREATE TABLE opponents (neighbour, attribute, differs)")
        scratch.execute("CREATE TABLE strengths (attribute PRIMARY KEY, strength)")
        scratch.executemany("INSERT INTO opponents VALUES (?, ?, ?)", opponents)
        while opponents and change > SETTLED:
            scratch.executemany("REPLACE INTO strengths VALUES (?, ?)", strengths.items())
            before, strengths = strengths, dict(scratch.execute(one_round))
            change = max(abs(strengths[name] - before[name]) for name in names)
    attacked = [Reason(name, case.values[name], round(strengths[name], 10)) for name in names if strengths[name] < 1]
    return sorted(attacked, key=lambda reason: reason.strength)
