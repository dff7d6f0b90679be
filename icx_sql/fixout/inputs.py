"""What reaches a pipeline's last step, and which source column each input comes from."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from .encoding import spliced

# How many values a model is handed at once.
BATCH_CELLS = 2_000_000


class Inputs:
    """The encoded rows. An explainer can mix these without running the pipeline's earlier steps again."""

    def __init__(self, model: Any, encoded: Any) -> None:
        self.model, self._like = model, encoded
        self.matrix = _dense(encoded)
        # For each input, its column's position, or -1 if it is constant.
        self.owners = np.full(self.matrix.shape[1], -1)

    def predict_proba(self, matrix: Any) -> Any:
        if isinstance(self._like, pd.DataFrame):
            matrix = pd.DataFrame(matrix, columns=self._like.columns).astype(self._like.dtypes)
        elif hasattr(self._like, "toarray"):
            matrix = type(self._like)(matrix)
        return self.model.predict_proba(matrix)


def inputs_by_column(estimator: Any, rows: pd.DataFrame) -> Inputs | None:
    """None unless each input is a number that depends on one column. Shifting a column by a row shows which do."""
    steps = []
    while isinstance(estimator, Pipeline):
        # A sampler acts in training only, and cannot transform.
        steps += [step for _, step in estimator.steps[:-1] if hasattr(step, "transform")]
        estimator = estimator.steps[-1][1]

    def encode(rows: Any) -> Any:
        for step in steps:
            rows = step.transform(rows)
        return rows

    encoded = encode(rows)
    types = encoded.dtypes if isinstance(encoded, pd.DataFrame) else [getattr(encoded, "dtype", np.dtype(object))]
    if any(dtype.kind not in "iufb" for dtype in types):
        return None
    inputs, own, columns = Inputs(estimator, encoded), np.arange(len(rows))[:, None], np.arange(rows.shape[1])
    shifted = np.roll(inputs.matrix, 1, axis=0)
    for batch in np.array_split(columns, min(len(columns), 1 + len(columns) * shifted.size // BATCH_CELLS)):
        donors = np.concatenate([np.where(columns == column, np.roll(own, 1), own) for column in batch])
        for column, moved in zip(batch, np.split(_dense(encode(spliced(rows, donors))), len(batch)), strict=True):
            follows = _differ(moved, inputs.matrix)
            if _differ(moved, shifted)[follows].any():
                return None
            inputs.owners[follows] = column
    return None if _differ(shifted, inputs.matrix)[inputs.owners < 0].any() else inputs


def _dense(encoded: Any) -> Any:
    if isinstance(encoded, pd.DataFrame):
        return encoded.to_numpy(float, na_value=np.nan)
    return encoded.toarray() if hasattr(encoded, "toarray") else encoded


def _differ(left: Any, right: Any) -> Any:
    return ((left != right) & ~(np.isnan(left) & np.isnan(right))).any(axis=0)
