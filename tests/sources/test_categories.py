"""A categorical keeps its kind and its order."""

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyreadstat
import pytest
from tables_as_files import saved, written

from icx_sql.engines import open_store
from icx_sql.sources.opener import opened

pytestmark = pytest.mark.filterwarnings("ignore::icx_sql.AuditWarning")
ORDER, GRADES = ["low", "mid", "unused", "high"], ["high", "low", "mid", "low"]
FRAME = pd.DataFrame(
    {
        "branch": pd.Categorical([1, 2, 3, 4]),
        "grade": pd.Categorical(GRADES, ORDER, ordered=True),
        "stars": pd.Categorical([10, 2, 2, 1], ordered=True),
        "approved": [0, 1, 0, 1],
    }
)
POLARS = pl.DataFrame(
    {
        "branch": pl.Series(list("1234"), dtype=pl.Categorical),
        "grade": pl.Series(GRADES, dtype=pl.Enum(ORDER)),
        "approved": [0, 1, 0, 1],
    }
)
SOURCES = {
    "pandas": lambda folder: FRAME,
    "Arrow": lambda folder: pa.table(FRAME),
    "Polars": lambda folder: POLARS,
    "Parquet from pandas": lambda folder: written(folder, saved("to_parquet", FRAME, row_group_size=2)),
    "Parquet from Polars": lambda folder: written(folder, saved("write_parquet", POLARS)),
    "Feather": lambda folder: written(folder, saved("to_feather", FRAME)),
}


def categories(source, table=None):
    with opened(open_store(None), source, table, {}) as (_, rows):
        return rows.categories


@pytest.mark.parametrize("kind", SOURCES)
def test_categories_are_remembered(kind, tmp_path):
    stars = {} if "Polars" in kind else {"stars": ["1", "2", "10"]}
    assert categories(SOURCES[kind](tmp_path)) == {"branch": None, "grade": ORDER, **stars}


def test_an_enum_is_a_category(tmp_path):
    with duckdb.connect(tmp_path / "t.duckdb") as connection:
        connection.execute("CREATE TABLE t AS SELECT '1'::ENUM('1', '2') AS branch, 1 AS n")
    assert categories(tmp_path / "t.duckdb", "t") == {"branch": None}


def test_labelled_codes_are_ordered_only_where_the_file_says_so(tmp_path):
    frame = pd.DataFrame({"grade": [3, 1, 2], "race": [1, 2, 3]})
    labels = {"grade": {1: "low", 2: "mid", 3: "high"}, "race": {1: "a", 2: "b", 3: "c"}}
    pyreadstat.write_sav(frame, tmp_path / "spss", variable_value_labels=labels, variable_measure={"grade": "ordinal"})
    pyreadstat.write_dta(frame, tmp_path / "stata", variable_value_labels=labels)
    assert categories(tmp_path / "spss") == {"grade": ["low", "mid", "high"], "race": None}
    assert categories(tmp_path / "stata") == {"grade": None, "race": None}
