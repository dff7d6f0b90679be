"""Turn each column into inputs of the model, and their coefficients back into points.

The ridge penalty is the same for every input, so an input's scale says how large its effect is expected to be.
"""

from typing import Any

import numpy as np
from scipy import sparse

from ..compiler.fields import Field
from ..compiler.scorecard import Term
from .sample import Sample

# In log-odds: a level or a bump at one knot; and a number's whole trend, or a protected group, which may decide all.
SMALL_EFFECT, LARGE_EFFECT = 3**0.5, 10.4
MOST_KNOTS, MOST_LEVEL_TERMS = 1_000, 2_000
# A level that only one row has would just memorise that row.
LEAST_PEOPLE = 2
LEAST_TESTED = 30


def inner_knots(rows: int, numbers: int) -> int:
    """How many knots each number has between its 2nd and 98th percentiles. Too few miss a lender's hard cut-offs."""
    return min(round(0.7 * rows ** (1 / 3)), min(rows // 4, MOST_KNOTS) // max(numbers, 1) - 4)


class NumberInputs:
    """One input for each knot, one for the trend across the knots, and one for a missing value."""

    def __init__(self, field: Field, values: Any, people: Any, inner: int) -> None:
        self.field, present = field, ~np.isnan(values)
        self.knots = _knots(values[present], people[present], inner)
        count = len(self.knots)
        self._trend = np.linspace(-0.5, 0.5, count) * LARGE_EFFECT
        place = np.interp(np.where(present, values, self.knots[0]), self.knots, np.arange(count))
        left = place.astype(int)
        share = place - left
        cells = [
            (np.where(present, left, count + 1), np.where(present, 1 - share, 1) * SMALL_EFFECT),
            (np.minimum(left + 1, count - 1), present * share * SMALL_EFFECT),
            (np.full(len(values), count), present * np.interp(place, np.arange(count), self._trend)),
        ]
        self.matrix = _matrix(cells, count + 2)

    def points(self, coefficients: Any) -> tuple[Any, float]:
        """At each knot, and for a missing value."""
        *bumps, trend, missing = coefficients
        return np.array(bumps) * SMALL_EFFECT + trend * self._trend, missing * SMALL_EFFECT


class LevelInputs:
    """One input for each common level, and one for all the rest. A reference group has none."""

    def __init__(self, field: Field, codes: Any, people: Any, sample: Sample, most: int) -> None:
        self.field, self._levels = field, sample.levels
        self._is_group = field.role == "protected"
        self._scale = LARGE_EFFECT if self._is_group else SMALL_EFFECT
        found, places = np.unique(codes, return_inverse=True)
        is_reference = np.array([self._row(code).get("privileged", False) for code in found.tolist()], bool)
        has_term = (found >= 0) & (found <= most) & (np.bincount(places, people) >= LEAST_PEOPLE) & ~is_reference
        self._codes = found[has_term].tolist()
        column = np.where(has_term, np.cumsum(has_term) - 1, len(self._codes))
        self.matrix = _matrix([(column[places], ~is_reference[places] * self._scale)], len(self._codes) + 1)

    def terms(self, coefficients: Any) -> tuple[list[Term], float]:
        """And the points that everyone gets, so that a level with no term needs none."""
        *own, rest = coefficients * self._scale
        shared = 0.0 if self._is_group else rest
        return [self._term(code, points - shared) for code, points in zip(self._codes, own, strict=True)], shared

    def largest_correlation(self, other: "LevelInputs", people: Any) -> float:
        """Between being in one of these groups, or in any of them, and the same in the other column."""
        ours, theirs, shares = self._tested_groups(people), other._tested_groups(people), people / people.sum()
        our_shares, their_shares = ours.T @ shares, theirs.T @ shares
        covariance = (ours.T @ theirs.multiply(shares[:, None])).toarray() - np.outer(our_shares, their_shares)
        variances = np.outer(our_shares * (1 - our_shares), their_shares * (1 - their_shares))
        return float(np.max(np.abs(covariance) / np.sqrt(variances.clip(1e-12)), initial=0))

    def _tested_groups(self, people: Any) -> Any:
        """A column of 1 and 0 for each known group that is large enough for a verdict, and one for them together."""
        member = (self.matrix[:, :-1] != 0).astype(float)
        is_known = np.array([self._row(code).get("known", False) for code in self._codes], bool)
        tested = member[:, np.flatnonzero(is_known & (member.T @ people >= LEAST_TESTED))]
        return sparse.hstack([tested, sparse.csr_matrix(tested.sum(axis=1))], format="csr")

    def _row(self, code: int) -> dict[str, Any]:
        return self._levels.get((self.field.number, code), {})

    def _term(self, code: int, points: float) -> Term:
        field, row = self.field, self._row(code)
        term = Term("group" if self._is_group else "level", points, field.number, field.name)
        if code == 0 and not self._is_group:
            return term._replace(kind="missing", code=0)
        if row:
            return term._replace(level=row["value"], label=row["label"])
        return term._replace(level=field.level_name(code), code=code)


def _knots(values: Any, people: Any, inner: int) -> Any:
    distinct, places = np.unique(values, return_inverse=True)
    if len(distinct) <= max(inner + 4, 2):
        return distinct
    counts = np.bincount(places, people)
    if inner < 1:
        ends = distinct[np.searchsorted(counts.cumsum(), np.array([0.02, 0.98]) * counts.sum())]
        return ends if ends[0] < ends[1] else distinct[[0, -1]]
    # A value that most people have, such as no capital gain, must not take all the knots.
    running = np.minimum(counts, counts.sum() / inner).cumsum()
    shares = np.array([0.02, *np.arange(1, inner + 1) / (inner + 1), 0.98])
    return np.unique([distinct[0], *distinct[np.searchsorted(running, shares * running[-1])], distinct[-1]])


def _matrix(cells: list[tuple[Any, Any]], width: int) -> Any:
    """Each of `cells` gives every row one column and its value there."""
    columns, values = (np.column_stack(part).ravel() for part in zip(*cells, strict=True))
    rows = len(cells[0][0])
    matrix = sparse.csr_matrix((values, columns, np.arange(rows + 1) * len(cells)), shape=(rows, width))
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    return matrix
