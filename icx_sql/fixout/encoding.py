"""Columns of any type as a model or an explainer needs them."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler

from ..columns import fold_name

# Rarer levels of a column share one input.
MOST_LEVELS = 50


def holds_numbers(column: pd.Series) -> bool:
    return bool(column.dtype.kind in "iufM")


def encoder() -> ColumnTransformer:
    """Scales numbers and dates, marks the missing ones, and gives each level of any other column an input."""
    imputer = SimpleImputer(strategy="median", add_indicator=True, keep_empty_features=True)
    one_hot = OneHotEncoder(handle_unknown="infrequent_if_exist", max_categories=MOST_LEVELS, sparse_output=False)
    return ColumnTransformer(
        [
            ("numbers", make_pipeline(FunctionTransformer(as_numbers), imputer, StandardScaler()), number_columns),
            ("labels", make_pipeline(FunctionTransformer(as_labels), one_hot), label_columns),
        ]
    )


# Saved models refer to the next four functions by name.
def number_columns(frame: pd.DataFrame) -> list[bool]:
    return [holds_numbers(column) for _, column in frame.items()]


def label_columns(frame: pd.DataFrame) -> list[bool]:
    return [not is_number for is_number in number_columns(frame)]


def as_numbers(frame: pd.DataFrame) -> Any:
    def numbers(column: pd.Series) -> Any:
        if column.dtype.kind == "M":
            column = (pd.to_datetime(column, utc=True) - pd.Timestamp(0, tz="UTC")).dt.total_seconds()
        return column.to_numpy(float, na_value=np.nan)

    return np.column_stack([numbers(column) for _, column in frame.items()])


def as_labels(frame: pd.DataFrame) -> Any:
    def labels(column: pd.Series) -> Any:
        codes, levels = pd.factorize(column)
        # One missing value turns a column of whole numbers into floats.
        texts = [f"{level:.15g}" if isinstance(level, float) else fold_name(str(level)) for level in levels]
        return np.array([*texts, ""], object)[codes]

    return np.column_stack([labels(column) for _, column in frame.items()])


def bins(column: pd.Series, count: int = 4) -> Any:
    """A code from 0 for each row: its level, or for a number its quantile. Missing values have their own."""
    if holds_numbers(column) and column.nunique() > count:
        values = as_numbers(column.to_frame())[:, 0]
        edges = np.nanquantile(values, np.arange(1, count) / count)
        column = pd.Series(np.where(np.isnan(values), -1, np.searchsorted(edges, values)))
    return pd.factorize(column, use_na_sentinel=False)[0]


def spliced(frame: pd.DataFrame, donors: Any) -> pd.DataFrame:
    """New rows, whose cell [i, j] is column j of the row at position donors[i, j]. Types are kept."""
    cells = {name: column.array.take(donors[:, j]) for j, (name, column) in enumerate(frame.items())}
    return pd.DataFrame({name: pd.Series(values, dtype=frame[name].dtype) for name, values in cells.items()})
