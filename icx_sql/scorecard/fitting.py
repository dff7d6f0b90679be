"""Fit a scorecard with scikit-learn. The same rows give the same points, in any order and from any engine."""

import math
from itertools import combinations
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression, Ridge
from threadpoolctl import threadpool_limits

from ..compiler.fields import Field
from ..compiler.model import Model
from ..compiler.scorecard import Curve, Scorecard, Term
from .inputs import MOST_LEVEL_TERMS, LevelInputs, NumberInputs, inner_knots
from .sample import MOST_LEVELS, Sample

# Points are multiples of this, so that SQL's sums of them are exact.
STEP = 2.0**-26
# The log-odds of an outcome that never varies.
CERTAIN = 40.0
RIDGE = 0.3
# An amount is pulled in to this many times the spread of the middle 90%, so that one stray value cannot bend the fit.
FENCE = 3
# Groups of two columns that correlate more than this cannot be held fixed against each other.
OVERLAP = 0.6


def fit_scorecard(model: Model, sample: Sample) -> Scorecard:
    people = _column(sample, "people")
    y, unit = _amounts(model, sample, people) if model.scale.is_amount else (_column(sample, "outcome"), 1.0)
    numbers, categories = _inputs(model, sample, people)
    blocks = [number.matrix for number in numbers] + [category.matrix for category in categories]
    blocks = blocks or [sparse.csr_matrix((len(y), 1))]
    matrix = sparse.hstack(blocks, format="csr")
    # With more threads, the order of BLAS's sums would depend on the machine.
    with threadpool_limits(1):
        intercept, coefficients, fitted = (_linear if model.scale.is_amount else _logistic)(matrix, y, people)
    parts = iter(np.split(coefficients, np.cumsum([block.shape[1] for block in blocks])))

    def in_y(points: float) -> float:
        return _stepped(points) * unit

    curves, terms = [], []
    for number in numbers:
        points, missing = number.points(next(parts))
        curves.append(Curve(number.field.slot, number.knots.tolist(), list(map(in_y, points)), in_y(missing)))
        terms += _terms_of(number, curves[-1])
    for category in categories:
        own, shared = category.terms(next(parts))
        terms += [term._replace(points=in_y(term.points)) for term in own]
        intercept += shared

    rows = people.sum()
    return Scorecard(
        intercept=in_y(intercept),
        curves=curves,
        terms=[Term("intercept", in_y(intercept)), *terms],
        rows=sample.audited_rows,
        overfit=float(rows / max(rows - len(terms) - 1, rows / 4)),
        unit=unit,
        outcome_deviation=_deviation(y - np.average(y, weights=people), people),
        residual_deviation=_deviation(y - fitted, people),
        overlapping=_overlapping(categories, people),
    )


def _overlapping(categories: list[LevelInputs], people: Any) -> list[tuple[Field, Field]]:
    protected = [category for category in categories if category.field.role == "protected"]
    return [(a.field, b.field) for a, b in combinations(protected, 2) if a.largest_correlation(b, people) > OVERLAP]


def _amounts(model: Model, sample: Sample, people: Any) -> tuple[Any, float]:
    """Each row's y, in multiples of a power of two near their spread, and that power."""
    y = np.log(_column(sample, "amount")) if model.scale.is_relative else _column(sample, "amount")
    low, high = np.quantile(y, [0.05, 0.95], weights=people, method="inverted_cdf")
    if high > low:
        y = y.clip(low - FENCE * (high - low), high + FENCE * (high - low))
    spread = math.sqrt(np.cov(y, aweights=people, bias=True)) if y.min() < y.max() else model.scale.tolerance
    unit = 2.0 ** round(math.log2(spread))
    return y / unit, unit


def _inputs(model: Model, sample: Sample, people: Any) -> tuple[list[NumberInputs], list[LevelInputs]]:
    scaled = {field: _column(sample, field.slot) for field in model.unprotected if field.scaled}
    inner = inner_knots(int(people.sum()), len(scaled))
    numbers = [
        NumberInputs(field, values, people, inner) for field, values in scaled.items() if not np.isnan(values).all()
    ]
    fields = model.scorecard_categories
    most = min(MOST_LEVELS, MOST_LEVEL_TERMS // max(len(fields), 1))
    categories = [LevelInputs(field, _column(sample, field.slot).astype(int), people, sample, most) for field in fields]
    return numbers, categories


def _logistic(matrix: Any, y: Any, people: Any) -> tuple[float, Any, Any]:
    if y.min() == y.max():
        return CERTAIN if y[0] else -CERTAIN, np.zeros(matrix.shape[1]), y
    fit = LogisticRegression(solver="newton-cholesky", tol=1e-6, max_iter=100).fit(matrix, y, sample_weight=people)
    return float(fit.intercept_[0]), fit.coef_[0], fit.predict_proba(matrix)[:, 1]


def _linear(matrix: Any, y: Any, people: Any) -> tuple[float, Any, Any]:
    # The exact solver fits no intercept to a sparse matrix. A large constant input is one that is all but unpenalised.
    mean, large = np.average(y, weights=people), 100.0
    with_constant = sparse.hstack([matrix, np.full((len(y), 1), large)], format="csr")
    fit = Ridge(RIDGE, fit_intercept=False, solver="cholesky").fit(with_constant, y - mean, sample_weight=people)
    return float(mean + large * fit.coef_[-1]), fit.coef_[:-1], mean + fit.predict(with_constant)


def _terms_of(number: NumberInputs, curve: Curve) -> list[Term]:
    field = number.field
    knots = [
        Term("knot", points, field.number, field.name, level=field.level_name(knot), knot=knot)
        for knot, points in zip(curve.knots, curve.points, strict=True)
    ]
    return [*knots, Term("missing", curve.missing, field.number, field.name)]


def _column(sample: Sample, name: str) -> Any:
    """As doubles, with NaN for a missing value."""
    return sample.table[name].cast("float64").to_numpy()


def _stepped(points: float) -> float:
    return round(points / STEP) * STEP


def _deviation(differences: Any, people: Any) -> float:
    return _stepped(float(np.sqrt(np.average(differences**2, weights=people))))
