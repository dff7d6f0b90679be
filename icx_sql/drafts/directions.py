"""Propose which way each attribute is better, where outcomes clearly rise or fall with it."""

import math
from collections.abc import Iterator
from itertools import pairwise

from ..columns import TIME_KINDS
from ..compiler.advice import trends_query
from ..compiler.headers import characteristic
from ..compiler.plan import Planner
from ..engines import Engine, Row
from ..problems import Problem
from .advice import Advice

# In standard errors: how steep the trend must be, and how far one step may go the other way.
CLEAR, NOISE = 4.0, 1.5


def about_directions(engine: Engine, planner: Planner) -> Iterator[Advice]:
    model = planner.model
    rows = engine.rows(trends_query(planner.build, model))
    towards_good = -1 if model.spec.outcome.better == "lower" else 1
    for attribute in model.attributes:
        # Nobody is better qualified for their age, or for when they applied.
        if not attribute.scaled or attribute.kind in TIME_KINDS or characteristic(attribute.name):
            continue
        trend = towards_good * _trend([row for row in rows if row["field"] == attribute.number])
        if trend and not attribute.attribute.better:
            better = "higher" if trend > 0 else "lower"
            cause = Problem("direction_found", column=attribute.name, better=better)
            yield Advice(attribute.name, "direction", cause, {"better": better}, applied=False)


def _trend(quarters: list[Row]) -> int:
    """1 if the outcome clearly rises from quarter to quarter, -1 if it falls, and otherwise 0."""
    if len(quarters) < 2:
        return 0
    people, total, squares = (sum(row[key] for row in quarters) for key in ("people", "total", "squares"))
    variance = squares / people - (total / people) ** 2
    if variance <= 0:
        return 0

    def rise(first: Row, second: Row) -> float:
        error = math.sqrt(variance * (1 / first["people"] + 1 / second["people"]))
        return float(second["total"] / second["people"] - first["total"] / first["people"]) / error

    # The Cochran-Armitage test for a trend.
    centre = sum(row["quarter"] * row["people"] for row in quarters) / people
    spread = sum((row["quarter"] - centre) ** 2 * row["people"] for row in quarters)
    overall = sum((row["quarter"] - centre) * row["total"] for row in quarters) / math.sqrt(variance * spread)
    sign = 1 if overall > 0 else -1
    is_steady = all(sign * rise(*step) > -NOISE for step in pairwise(quarters))
    return sign if abs(overall) >= CLEAR and is_steady else 0
