"""Estimators whose settings refer to columns by position or by name, such as monotone constraints."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin

from ..errors import ModelError
from .encoding import as_labels, as_numbers, encoder, holds_numbers

# As scikit-learn, XGBoost, LightGBM and CatBoost name them.
_DIRECTIONS = ("monotonic_cst", "monotone_constraints", "monotone_constraint", "monotonic_constraints")
_OTHER_SETTINGS = (
    *("interaction_cst", "interaction_constraints", "feature_weights", "feature_contri", "feature_types"),
    *("categorical_features", "categorical_feature", "cat_features"),
)


def encoder_for(estimator: Any, smote: bool = False) -> Any:
    """The usual encoder reorders and multiplies the columns, which would move such settings to other columns."""
    settings = [
        (name, value)
        for path, value in estimator.get_params().items()
        if (name := path.rpartition("__")[2]) in _DIRECTIONS + _OTHER_SETTINGS and _names_columns(value)
    ]
    if not settings:
        return encoder()
    return InPlaceEncoder([value for name, value in settings if name in _DIRECTIONS], smote)


def _names_columns(setting: Any) -> bool:
    is_keyword = isinstance(setting, str) and setting in ("from_dtype", "auto", "pairwise", "no_interactions")
    return not is_keyword and hasattr(setting, "__len__") and len(setting) > 0


class InPlaceEncoder(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Keeps each column's place and name. Numbers stay as they are, and each level of text gets a code."""

    def __init__(self, constraints: Sequence[Any] = (), smote: bool = False) -> None:
        self.constraints, self.smote = constraints, smote

    def fit(self, X: pd.DataFrame, y: Any = None) -> Self:
        self.levels_ = {
            name: np.unique(as_labels(X[[name]])) for name, column in X.items() if not _has_an_order(column)
        }
        for constraint in self.constraints:
            for name, direction in _directions(constraint, list(X.columns)):
                if direction and name in self.levels_:
                    raise ModelError("constraint_on_text", name=name, known=list(X.columns))
        if self.smote and self.levels_:
            raise ModelError("smote_on_codes", name=next(iter(self.levels_)))
        return self

    def transform(self, X: pd.DataFrame) -> pd.DataFrame:
        def encoded(name: Any) -> Any:
            if name in self.levels_:
                # A level that was not seen in training gets -1.
                return pd.Index(self.levels_[name]).get_indexer(as_labels(X[[name]])[:, 0])
            return as_numbers(X[[name]])[:, 0]

        return pd.DataFrame({name: encoded(name) for name in X.columns}, index=X.index)


def _has_an_order(column: pd.Series) -> bool:
    values = column.cat.categories if isinstance(column.dtype, pd.CategoricalDtype) else column
    is_date_category = values is not column and values.dtype.kind == "M"
    return (holds_numbers(values) or values.dtype.kind == "b") and not is_date_category


def _directions(constraint: Any, columns: list[Any]) -> Iterator[tuple[Any, int]]:
    if isinstance(constraint, Mapping):
        return iter(constraint.items())
    if isinstance(constraint, str):
        # XGBoost also takes the text "(1,0,-1)".
        constraint = [int(part) for part in constraint.strip("()[] ").split(",") if part.strip()]
    return zip(columns, constraint, strict=False)
