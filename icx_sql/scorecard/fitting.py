"""Fit the models of the verdict. The same rows give the same models, in any order and from any engine."""

import math
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from scipy.special import chdtri
from threadpoolctl import threadpool_limits

from ..compiler.fields import Field
from ..compiler.model import Model
from ..compiler.scorecard import OTHER_LEVEL, Additive, Curve, Ratio, Scorecard, SmallLevels, Term, Tree
from ..spec.formulas import Expression
from .formulas import find_formulas, values_of
from .inputs import Design, LevelInputs, Prior, level_inputs, number_inputs, stepped
from .odds import odds_to_fit, overlapping_columns
from .sample import Sample
from .trees import Target, columns_of, grow_trees

# In log-odds, or in standard deviations of an amount. A number's trend, or a protected group, may decide all.
PRIOR = Prior(trend=10.4, bump=3**0.5, level=3**0.5, group=10.4)
# The models of who is in each group are fitted on these, beside the model of the outcome.
THREADS = 2
# The points of a level with fewer rows than this are mostly noise, or mostly the prior.
SMALL_LEVEL = 10
# An amount is pulled in to this many times the spread of the middle 90%, so that one stray value cannot bend the fit.
FENCE = 3


def fit_scorecard(model: Model, sample: Sample) -> Scorecard:
    # With more threads, the order of BLAS's sums would depend on the machine.
    with threadpool_limits(1, "blas"), ThreadPoolExecutor(THREADS) as threads:
        categories = level_inputs(model, sample)
        overlapping = overlapping_columns(categories)
        odds = [threads.submit(job) for job in odds_to_fit(model, sample, categories, overlapping)]
        outcome = OutcomeModel(model, sample, categories)
        formulas, ratios, trees, residuals = outcome.boosted()
    return Scorecard(
        additive=outcome.additive,
        groups=outcome.groups,
        terms=outcome.terms,
        formulas=formulas,
        trees=trees,
        ratios=ratios,
        small_levels=outcome.small_levels(),
        odds=[job.result() for job in odds],
        rows=sample.audited_rows,
        fitted_rows=sample.rows,
        overfit=stepped(outcome.overfit(sample.people) * outcome.overfit(sample.rows)),
        unit=outcome.unit,
        weight_unit=_power_of_two(sample.column("sample_weight").mean()),
        residual_variance=stepped(np.mean(residuals**2)) if model.scale.is_amount else 0.0,
        overlapping=overlapping,
    )


class OutcomeModel:
    """The additive model of the outcome. Protected groups have terms, so that no attribute takes their blame."""

    def __init__(self, model: Model, sample: Sample, categories: list[LevelInputs]) -> None:
        self._sample, self._categories, is_amount = sample, categories, model.scale.is_amount
        y, centre, self.unit = _amounts(model, sample) if is_amount else (sample.column("outcome"), 0.0, 1.0)
        # Too few knots miss a lender's hard cut-offs.
        knots = round(0.7 * sample.rows ** (1 / 3))
        numbers = number_inputs([field for field in model.unprotected if field.scaled], sample, knots)

        design = Design(numbers, self._categories, sample.rows)
        fit = design.fit(PRIOR, Target(y, None, is_amount).loss)
        self._target, self._freedom = Target(y, fit.points, is_amount), fit.degrees_of_freedom()
        intercept, curves, levels = design.additive(fit._replace(intercept=fit.intercept + centre), self.unit)
        self.groups = [own for own in levels if own.field.role == "protected"]
        self.additive = Additive(intercept, curves, [own for own in levels if own.field.role != "protected"])
        self.terms = [Term("intercept", intercept), *(term for curve in curves for term in _terms_of(curve))]
        for category, own in zip(self._categories, levels, strict=True):
            self.terms += category.terms(own)

    def overfit(self, count: int) -> float:
        return count / max(count - self._freedom, count / 4)

    def points_by_attribute(self) -> dict[Field, Any]:
        """What each unprotected field gives each row."""
        points = {}
        for curve in self.additive.curves:
            values = self._sample.column(curve.field.slot)
            points[curve.field] = np.where(
                np.isnan(values), curve.missing, np.interp(values, curve.knots, curve.points)
            )
        for category, levels in zip(self._categories, self.additive.categories, strict=False):
            points[levels.field] = np.array(levels.points)[category.numbers - OTHER_LEVEL]
        return points

    def small_levels(self) -> list[SmallLevels]:
        """Of each category that has some, if its levels differ by more than chance."""
        _, slopes, curvatures = self._target.loss(self._target.start)
        dispersion = self.overfit(len(slopes)) * (slopes**2).sum() / curvatures.sum() if self._target.is_amount else 1
        parts, found = self.points_by_attribute(), []
        for category in (own for own in self._categories if own.field.role == "attribute"):
            numbers, has_term = category.numbers, slice(OTHER_LEVEL + 1, None)
            large = [number for number in np.flatnonzero(np.bincount(numbers) >= SMALL_LEVEL) if number != OTHER_LEVEL]
            # Each level's points as they would be without the prior, and how precise those are.
            precisions = np.bincount(numbers, curvatures)[has_term]
            totals = np.bincount(numbers, curvatures * parts[category.field] / self.unit - slopes)[has_term]
            if len(precisions) > 1 and not np.isin(numbers, large).all():
                squares = (totals**2 / precisions).sum() - totals.sum() ** 2 / precisions.sum()
                if squares > dispersion * chdtri(len(precisions) - 1, 0.01):
                    found.append(SmallLevels(category.field, [int(number) for number in large]))
        return found

    def boosted(self) -> tuple[dict[str, Expression], list[Ratio], list[list[Tree]], Any]:
        """The trees' formulas, the telling ratios, the trees, and what they leave. The trees never see a group."""
        sample, target, parts = self._sample, self._target, self.points_by_attribute()
        points = sum(parts.values(), np.full(sample.rows, self.additive.intercept))
        weightiest = sorted((field for field in parts if field.scaled), key=lambda field: -parts[field].std())
        numbers = {field: sample.column(field.slot) for field in weightiest}
        others = [points, *(own for field, own in parts.items() if not field.scaled)]
        found, ratios = find_formulas(numbers, others, target, np.random.default_rng(0).permutation(sample.rows))

        formulas = {f"formula_{place}": formula for place, formula in enumerate(found, start=1)}
        columns = {field.slot: values for field, values in numbers.items()}
        columns |= {name: values_of(formula, columns) for name, formula in formulas.items()} | {"points": points}
        levels = {own.field.level: own.numbers for own in self._categories if not own.is_group}
        trees, fitted = grow_trees(columns, levels, target, sample.column("fold").astype(int), self.unit)
        used = set().union(*(columns_of(tree) for fold in trees for tree in fold))
        return {name: formulas[name] for name in formulas if name in used}, ratios, trees, target.y - fitted


def _amounts(model: Model, sample: Sample) -> tuple[Any, float, float]:
    """Each row's y less their mean, and that mean, in multiples of a power of two near their spread; and that power."""
    y = np.log(sample.column("amount")) if model.scale.is_relative else sample.column("amount")
    low, high = np.quantile(y, [0.05, 0.95], method="inverted_cdf")
    if high > low:
        y = y.clip(low - FENCE * (high - low), high + FENCE * (high - low))
    unit = _power_of_two(y.std() if y.min() < y.max() else abs(y[0]))
    return (y - y.mean()) / unit, y.mean() / unit, unit


def _power_of_two(size: float) -> float:
    return 2.0 ** round(math.log2(size)) if size > 0 else 1.0


def _terms_of(curve: Curve) -> list[Term]:
    field = curve.field
    knots = [
        Term("knot", points, field.number, field.name, level=field.level_name(knot), knot=knot)
        for knot, points in zip(curve.knots, curve.points, strict=True)
    ]
    return [*knots, Term("missing", curve.missing, field.number, field.name)]
