"""Search for the formulas that a rule works from, such as a loan over a value. Trees can only split on one column."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from ..columns import NUMBER_KINDS
from ..compiler.fields import Field
from ..compiler.scorecard import Ratio
from ..spec.formulas import Expression, Operation
from .trees import LEAST_ROWS, Target, rough_trees

# The search uses at most this many rows, and this many of the most important numbers.
MOST_ROWS, MOST_NUMBERS = 6_000, 12
# The first round pairs the numbers. Each later one pairs the best formulas so far with numbers and other formulas.
ROUNDS, BEST_SO_FAR = 3, 3
# How many formulas a round proposes to the trees, and how many are kept of all that the trees have used.
PROPOSED = KEPT = 10
# A number with fewer distinct values than this needs no formula: a tree can split on each of them.
LEAST_DISTINCT = 8
# With at most this many columns in a formula, each of a size between these, no engine can overflow.
MOST_COLUMNS, SMALLEST, LARGEST = 4, 1e-30, 1e30
BINS = 16
# A ratio is reported if it removes this share of the error, and that gain is this many standard errors.
LEAST_GAIN, LEAST_Z = 0.05, 2


class Candidate(NamedTuple):
    expression: Expression
    values: Any
    # The attributes in it, with any repeats.
    fields: tuple[Field, ...]


def values_of(expression: Expression, columns: dict[str, Any]) -> Any:
    """As `sql/prepare/formulas/derived.sql` works it out: a division by zero is missing."""
    if not isinstance(expression, Operation):
        return columns[expression] if isinstance(expression, str) else expression
    return _apply(expression.sign, values_of(expression.left, columns), values_of(expression.right, columns))


def find_formulas(
    numbers: dict[Field, Any], others: list[Any], target: Target, order: Any
) -> tuple[list[Expression], list[Ratio]]:
    """The formulas worth giving to the trees, and the plain ratios that explain much.

    `others` are further columns for the trees that judge them. `order` shuffles the rows.
    """
    rows = order[:MOST_ROWS]
    usable = [field for field, values in numbers.items() if _is_usable(values)][:MOST_NUMBERS]
    if len(usable) < 2 or len(rows) < 3 * LEAST_ROWS:
        return [], []
    plain = [Candidate(field.slot, numbers[field][rows], (field,)) for field in usable]
    given, target = [values[rows] for values in (*numbers.values(), *others)], target.of(rows)
    found: list[Candidate] = []
    ratios: list[Ratio] = []
    pairs, points = list(combinations(plain, 2)), target.start
    for turn in range(ROUNDS):
        found += _best_of(pairs, *target.loss(points)[1:])
        points, gains = rough_trees([*(formula.values for formula in found), *given], target)
        found = [found[place] for place in np.argsort(-gains[: len(found)], kind="stable") if gains[place]][:KEPT]
        if turn == 0:
            ratios = list(_important_ratios(found, plain, given, target))
        pairs = [
            (formula, other)
            for place, formula in enumerate(found[:BEST_SO_FAR], start=1)
            for other in plain + found[place:]
            if len(formula.fields + other.fields) <= MOST_COLUMNS
        ]
    return [formula.expression for formula in found], ratios


def _is_usable(values: Any) -> bool:
    sizes = np.abs(np.unique(values[~np.isnan(values) & (values != 0)]))
    return len(sizes) >= LEAST_DISTINCT and sizes.min() > SMALLEST and sizes.max() < LARGEST


def _best_of(pairs: list[tuple[Candidate, Candidate]], slopes: Any, curvatures: Any) -> list[Candidate]:
    """The best way to combine each pair, for the pairs that explain most of what is left."""
    best: list[tuple[float, Candidate]] = []
    for pair in pairs:
        scored = [(_gain(formula.values, slopes, curvatures), formula) for formula in _combined(*pair)]
        best = sorted([*best, max(scored, key=lambda entry: entry[0])], key=lambda entry: -entry[0])[:PROPOSED]
    return [formula for _, formula in best]


def _combined(first: Candidate, second: Candidate) -> Iterator[Candidate]:
    """Their ratio, their product, and sums and differences that are scaled so that neither term swamps the other."""
    fields = first.fields + second.fields
    yield _ratio(first, second)
    yield Candidate(Operation("*", first.expression, second.expression), first.values * second.values, fields)
    (low, high), (other_low, other_high) = (_quantiles(own.values, [0.1, 0.9]) for own in (first, second))
    even = (high - low) / (other_high - other_low) if high > low and other_high > other_low else 1.0
    # Columns of a like spread may be in one unit, and then a rule is likely to add them as they are.
    as_they_are = [1.0] if 0.1 < even < 10 else []
    for factor in as_they_are + [float(f"{even * times:.2g}") for times in (0.5, 1, 2)]:
        for sign in "+-":
            expression = Operation(sign, first.expression, Operation("*", factor, second.expression))
            yield Candidate(expression, _apply(sign, first.values, factor * second.values), fields)


def _ratio(*pair: Candidate) -> Candidate:
    """The smaller goes on top, as people write a ratio."""
    top, bottom = sorted(pair, key=lambda own: abs(_quantiles(own.values, [0.5])[0]))
    values = _apply("/", top.values, bottom.values)
    return Candidate(Operation("/", top.expression, bottom.expression), values, top.fields + bottom.fields)


def _apply(sign: str, left: Any, right: Any) -> Any:
    if sign == "/":
        return left / np.where(right == 0, np.nan, right)
    return {"+": np.add, "-": np.subtract, "*": np.multiply}[sign](left, right)


def _quantiles(values: Any, shares: Any) -> Any:
    """Approximate quantiles, from the first few of the shuffled rows."""
    few = np.sort(values[:512])
    return few[(np.asarray(shares) * np.count_nonzero(~np.isnan(few))).astype(int)]


def _gain(values: Any, slopes: Any, curvatures: Any) -> float:
    """About how far the loss would fall if each of some bands of these values had its own points."""
    edges = _quantiles(values, np.arange(1, BINS) / BINS)
    bands = (values > edges[:, None]).sum(axis=0, dtype=np.uint8) + BINS * np.isnan(values)
    return float((np.bincount(bands, slopes) ** 2 / (np.bincount(bands, curvatures) + 1)).sum())


def _important_ratios(
    found: list[Candidate], plain: list[Candidate], given: list[Any], target: Target
) -> Iterator[Ratio]:
    """The ratios of the best pairs. Each is judged on unseen rows, against trees with only the ratios before it."""
    unseen = np.arange(len(target.y)) % 3 == 0

    def errors(columns: list[Any]) -> Any:
        points = rough_trees(columns, target, grown_on=~unseen)[0]
        return target.loss(points)[1][unseen] ** 2

    before = errors(given)
    for formula in found[: KEPT // 2]:
        ratio = _ratio(*(number for number in plain if number.fields[0] in formula.fields))
        if _quantiles(ratio.values, [0.05])[0] >= 0 and all(
            field.type == "numeric" and field.kind in NUMBER_KINDS for field in ratio.fields
        ):
            after = errors([*given, ratio.values])
            gains = before - after
            if gains.mean() > max(LEAST_GAIN * before.mean(), LEAST_Z * gains.std() / len(gains) ** 0.5):
                given, before = [*given, ratio.values], after
                yield Ratio(*ratio.fields)
