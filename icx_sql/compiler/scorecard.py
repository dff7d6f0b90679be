"""A fitted scorecard, as the constants that `sql/verdict/` is rendered with."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, NamedTuple

from .fields import Field


class Term(NamedTuple):
    """A row of `N_scorecard`, with what SQL needs to find the people that it applies to."""

    kind: Literal["intercept", "knot", "missing", "level", "group"]
    points: float
    field: int = 0
    attribute: str | None = None
    # As it is shown, and as it is looked up. Only a code that no data can change is given in place of a label.
    level: str | None = None
    label: str | None = None
    code: int | None = None
    knot: float | None = None


@dataclass(frozen=True)
class Curve:
    """The points of one number: at each knot, and where it is missing."""

    slot: str
    knots: list[float]
    points: list[float]
    missing: float

    @property
    def lines(self) -> list[tuple[float, float, float, float]]:
        """Where each starts and ends, the points at its start, and how much they rise."""
        ends = pairwise(zip(self.knots, self.points, strict=True))
        return [(start, end, first, second - first) for (start, first), (end, second) in ends]


@dataclass(frozen=True)
class Scorecard:
    intercept: float
    curves: list[Curve]
    terms: list[Term]
    # How many rows were audited when it was fitted.
    rows: int
    # Rows over rows less terms: the factor by which fitting has shrunk the squared residuals.
    overfit: float
    # A power of two near the outcome's spread, or 1 for a yes or no. The deviations are in multiples of it.
    unit: float
    outcome_deviation: float
    residual_deviation: float
    # Pairs of protected columns that pick out much the same people, so that their effects cannot be told apart.
    overlapping: list[tuple[Field, Field]]
    # Of those rows, where a script or dbt may apply the scorecard to others.
    fingerprint: str | None = None

    def inseparable(self, number: int) -> list[int]:
        """The number of a protected column's field, and of those that overlap it. Its gaps hold the others fixed."""
        pairs = [{first.number, second.number} for first, second in self.overlapping]
        return sorted({number}.union(*(pair for pair in pairs if number in pair)))
