"""Model who is in each group, so that the reference group can be weighted to look like it."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np
from scipy import sparse

from ..compiler.fields import Field
from ..compiler.model import Model
from ..compiler.scorecard import Odds, are_separable
from . import regression
from .inputs import Design, LevelInputs, Prior, number_inputs
from .sample import Sample

INNER_KNOTS = 3
# In log-odds. With more than `FEW_COLUMNS`, each is expected to tell less, so that together they tell as much.
PRIOR, FEW_COLUMNS = Prior(trend=4.5, bump=0.75, level=1, group=1), 8
# A member with odds of o against one reference row adds 1 + o to the gap's variance. At about this many times the
# average of that, weights stop growing.
CAP = 3
# For each protected column. Any further group is so small a part of the table that the outcome's model serves alone.
MOST_GROUPS = 50
LEAST_ROWS = 5
# Groups of two columns that correlate more than this cannot be held fixed against each other.
OVERLAP = 0.6


def odds_to_fit(
    model: Model, sample: Sample, categories: list[LevelInputs], overlapping: list[tuple[Field, Field]]
) -> Iterator[Callable[[], Odds]]:
    """A job for each group, so that several can run at once."""
    weights = sample.column("sample_weight")
    numbers = number_inputs(model.numbers, sample, INNER_KNOTS)
    columns = {category.field.name: category for category in categories if category.is_group}

    def is_allowed_for(field: Field, column: Field) -> bool:
        """A gap by sex holds race and age fixed, but not sex."""
        protected = field.name if field.role == "protected" else model.protected_attributes.get(field.name)
        return protected is None or are_separable(column, columns[protected].field, overlapping)

    for column in columns.values():
        design = Design(
            [number for number in numbers if is_allowed_for(number.field, column.field)],
            [category for category in categories if is_allowed_for(category.field, column.field)],
            sample.rows,
        )
        narrowing = min(1, math.sqrt(FEW_COLUMNS / max(len(design.numbers) + len(design.categories), 1)))
        prior = Prior(*(spread * narrowing for spread in PRIOR))
        for group in _large_enough(column)[:MOST_GROUPS]:
            rows = np.flatnonzero((column.in_reference | (column.numbers == group)) & (weights > 0))
            is_member = ~column.in_reference[rows]
            if is_member.any() and not is_member.all():
                yield partial(
                    _fit, column.field, group, design, prior, rows, *_balancing_loss(is_member, weights[rows])
                )


def _fit(field: Field, group: int, design: Design, prior: Prior, rows: Any, loss: regression.Loss, cap: float) -> Odds:
    return Odds(field, group, design.additive(design.fit(prior, loss, rows)), cap)


def _balancing_loss(is_member: Any, sample_weights: Any) -> tuple[regression.Loss, float]:
    """A loss whose slope in each row is that row's weight in `sql/verdict/weights.sql`, and the cap on the odds.

    So where it is least, the two sides' weighted means of every input are equal, but for the pull of the prior.
    """
    average_odds = sample_weights[is_member].sum() / sample_weights[~is_member].sum()
    cap = float(f"{CAP * (1 + average_odds) / average_odds:.3g}")
    at_cap = sample_weights / sample_weights[is_member].mean() * np.where(is_member, 1, average_odds * cap)
    direction = np.where(is_member, -1, 1)

    def loss(points: Any) -> tuple[float, Any, Any]:
        # Members' weights fall beyond the cap, and those of the reference group fall short of it.
        way = direction * (points - math.log(cap))
        weights = at_cap * np.exp(np.minimum(way, 0))
        return (weights + at_cap * np.maximum(way, 0)).sum(), direction * weights, weights * (way < 0)

    return loss, cap


def overlapping_columns(categories: list[LevelInputs]) -> list[tuple[Field, Field]]:
    members = {category.field: _members(category) for category in categories if category.is_group}
    return [pair for pair in combinations(members, 2) if _largest_correlation(*map(members.get, pair)) > OVERLAP]


def _large_enough(column: LevelInputs) -> list[int]:
    sizes = np.bincount(column.numbers)
    return [group for group in column.known_groups if sizes[group] >= LEAST_ROWS]


def _members(column: LevelInputs) -> Any:
    """A column of 1 and 0 for each group that is large enough for a verdict, and one for them together."""
    each = column.matrix[:, np.array(_large_enough(column), int) - 1]
    return sparse.hstack([each, sparse.csr_matrix(each.sum(axis=1))], format="csr")


def _largest_correlation(first: Any, second: Any) -> float:
    first_shares, second_shares = (np.asarray(members.mean(axis=0)).ravel() for members in (first, second))
    covariance = (first.T @ second).toarray() / first.shape[0] - np.outer(first_shares, second_shares)
    variances = np.outer(first_shares * (1 - first_shares), second_shares * (1 - second_shares))
    return float(np.max(np.abs(covariance) / np.sqrt(variances.clip(1e-12))))
