"""A model trained without some columns."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone


class Member:
    """A dropped column is held at one value and not removed, because a pipeline may ask for it by name."""

    def __init__(self, estimator: Any, rows: pd.DataFrame, y: Any, dropped: Sequence[Hashable] = ()) -> None:
        self.dropped = list(dropped)
        self._constants = {name: _commonest(rows[name]) for name in dropped}
        self.estimator = clone(estimator).fit(self.masked(rows), y)

    def masked(self, rows: pd.DataFrame) -> pd.DataFrame:
        masked = rows.copy(deep=False)
        for name, constant in self._constants.items():
            masked[name] = constant.iloc[np.zeros(len(rows), int)].set_axis(rows.index)
        return masked

    def predict_proba(self, rows: pd.DataFrame) -> Any:
        return self.estimator.predict_proba(self.masked(rows))

    def __repr__(self) -> str:
        return f"Member(dropped={self.dropped})"


def _commonest(column: pd.Series) -> pd.Series:
    codes = pd.factorize(column)[0]
    place = np.argmax(codes == np.bincount(codes[codes >= 0], minlength=1).argmax())
    return column.iloc[[place]].reset_index(drop=True)
