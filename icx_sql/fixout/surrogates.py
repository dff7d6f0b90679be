"""LIME's weights for each source column, towards the second class."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ..errors import needed
from .encoding import bins, spliced
from .members import Member

LEAST_SAMPLES, SAMPLES_PER_COLUMN = 1_000, 20


class Surrogates:
    """LIME sees levels and quartiles. The model sees real values from them, so types and missing values survive."""

    def __init__(self, training: pd.DataFrame, explained: Any, seed: int) -> None:
        self._lime = needed("lime.lime_tabular", "fixout")
        self._training, self._explained, self._seed = training, explained, seed
        self._codes = np.column_stack([bins(column) for _, column in training.items()])
        self._by_code = np.argsort(self._codes, axis=0, kind="stable")
        self._sizes = [np.bincount(codes) for codes in self._codes.T]

    def explain(self, members: Sequence[Member], weights: Any, report: Callable[[float], None]) -> Any:
        width, rng = self._codes.shape[1], np.random.default_rng(self._seed)
        explainer = self._lime.LimeTabularExplainer(
            self._codes.astype(float),
            categorical_features=list(range(width)),
            discretize_continuous=False,
            feature_selection="none",
            random_state=self._seed,
        )

        def predict(row: int, codes: Any) -> Any:
            rows = spliced(self._training, self._donors(row, codes.astype(int), rng))
            return sum(weight * member.predict_proba(rows) for member, weight in zip(members, weights, strict=True))

        values, samples = np.zeros((len(self._explained), width)), max(LEAST_SAMPLES, SAMPLES_PER_COLUMN * width)
        for place, row in enumerate(self._explained):
            found = explainer.explain_instance(
                self._codes[row].astype(float), partial(predict, row), num_features=width, num_samples=samples
            )
            for column, weight in found.local_exp[1]:
                values[place, column] = weight
            report((place + 1) / len(values))
        return values

    def _donors(self, row: int, codes: Any, rng: np.random.Generator) -> Any:
        """For each cell, a training row with that code. LIME's first sample is the explained row itself."""
        donors = np.empty_like(codes)
        for column, sizes in enumerate(self._sizes):
            wanted = codes[:, column]
            donors[:, column] = self._by_code[(sizes.cumsum() - sizes)[wanted] + rng.integers(sizes[wanted]), column]
        donors[0] = row
        return donors
