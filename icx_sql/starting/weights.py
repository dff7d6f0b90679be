"""Weigh each attribute by how far it moves the scorecard, for each unit that it adds to the distance.

Both are means over all pairs of people, which sorting gives without forming the pairs.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ..compiler.fields import Field
from ..compiler.plan import Planner
from ..compiler.scorecard import Scorecard
from ..engines import Engine
from ..scorecard.fitting import fit_scorecard
from ..scorecard.sample import Sample, fetch_sample
from .advice import Advice

# A weight of 0 would take the attribute out of the scorecard too.
LEAST_WEIGHT = 0.01


def about_weights(engine: Engine, planner: Planner, audited_rows: int) -> Iterator[Advice]:
    sample = fetch_sample(engine, planner, audited_rows)
    scorecard = fit_scorecard(planner.model, sample)
    spans = {row["position"]: row["span"] for row in engine.rows(f"SELECT * FROM {planner.scratch['attributes']}")}
    shares = sample.table["people"].cast("float64").to_numpy()
    shares = shares / shares.sum()

    effects = {}
    for field in planner.model.unprotected:
        values = sample.table[field.slot].cast("float64").to_numpy()
        if field.scaled:
            points = _points_of_numbers(scorecard, field, values)
            component = _number_component(values, shares, spans[field.number])
        else:
            points, component = _points_of_levels(scorecard, sample, field, values), _level_component(values, shares)
        if component > 1e-12:
            effects[field.name] = _mean_difference(points, shares) / component
    # The mean weight is 1, as it is without weights.
    mean = sum(effects.values()) / max(len(effects), 1)
    for name, effect in effects.items():
        weight = max(float(f"{effect / mean:.2g}"), LEAST_WEIGHT) if mean > 1e-9 else 1.0
        sentence = f"The weight of {name!r} describes what the decider did, which need not be what is fair."
        yield Advice(name, "weight", sentence, {"weight": weight})


def _points_of_numbers(scorecard: Scorecard, field: Field, values: Any) -> Any:
    curve = next((curve for curve in scorecard.curves if curve.slot == field.slot), None)
    if curve is None:
        return np.zeros(len(values))
    return np.where(np.isnan(values), curve.missing, np.interp(values, curve.knots, curve.points))


def _points_of_levels(scorecard: Scorecard, sample: Sample, field: Field, codes: Any) -> Any:
    code_of = {row["label"]: code for (number, code), row in sample.levels.items() if number == field.number}
    terms = [term for term in scorecard.terms if term.field == field.number]
    points = {code_of[term.label] if term.code is None else term.code: term.points for term in terms}
    return np.array([points.get(code, 0.0) for code in codes.astype(int).tolist()])


def _number_component(values: Any, shares: Any, span: float) -> float:
    present = ~np.isnan(values)
    one_missing = 2 * shares[present].sum() * shares[~present].sum()
    return _mean_difference(values[present], shares[present]) / span + float(one_missing)


def _level_component(codes: Any, shares: Any) -> float:
    """A level that only one person has, whose code is -1, equals no other."""
    shared = codes >= 0
    return 1 - float((np.bincount(codes[shared].astype(int), shares[shared]) ** 2).sum())


def _mean_difference(values: Any, shares: Any) -> float:
    """Each gap between neighbouring values counts for every pair with one person on either side of it."""
    order = np.argsort(values)
    below = shares[order].cumsum()[:-1]
    return float((2 * np.diff(values[order]) * below * (shares.sum() - below)).sum())
