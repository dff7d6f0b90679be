"""Weigh each attribute by how far it moves the scorecard, for each unit that it adds to the distance.

Both are sums over all pairs of people, which sorting gives without forming the pairs.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ..compiler.plan import Planner
from ..engines import Engine
from ..problems import Problem
from ..scorecard.inputs import level_inputs
from ..scorecard.outcome import OutcomeModel
from ..scorecard.sample import fetch_sample
from .advice import Advice

# A weight of 0 would take the attribute out of the scorecard too.
LEAST_WEIGHT = 0.01


def about_weights(engine: Engine, planner: Planner, audited_rows: int) -> Iterator[Advice]:
    sample = fetch_sample(engine, planner, audited_rows)
    points = OutcomeModel(planner.model, sample, level_inputs(planner.model, sample)).points_by_attribute()
    spans = {row["position"]: row["span"] for row in engine.rows(f"SELECT * FROM {planner.scratch['attributes']}")}

    effects = {}
    for field in planner.model.unprotected:
        values = sample.column(field.slot)
        component = _number_component(values, spans[field.number]) if field.scaled else _level_component(values)
        if component > 1e-12:
            effects[field.name] = _total_difference(points[field]) / component
    # The mean weight is 1, as it is without weights.
    mean = sum(effects.values()) / max(len(effects), 1)
    for name, effect in effects.items():
        weight = max(float(f"{effect / mean:.2g}"), LEAST_WEIGHT) if mean > 1e-9 else 1.0
        yield Advice(name, "weight", Problem("weight_proposed", column=name), {"weight": weight})


def _number_component(values: Any, span: float) -> float:
    present = ~np.isnan(values)
    return _total_difference(values[present]) / span + 2.0 * int(present.sum()) * int((~present).sum())


def _level_component(codes: Any) -> float:
    """A level that only one person has, whose code is -1, equals no other."""
    return float(len(codes) ** 2 - (np.bincount(codes[codes >= 0].astype(int)) ** 2).sum())


def _total_difference(values: Any) -> float:
    """Each gap between neighbouring values counts for every pair with one person on either side of it."""
    below = np.arange(1, len(values))
    return float((2 * np.diff(np.sort(values)) * below * (len(values) - below)).sum())
