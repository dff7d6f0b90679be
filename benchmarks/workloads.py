"""The tables that are measured. Each function returns a source and its spec."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import tomli_w

ROWS = 100_000


def public(data: Path, name: str) -> tuple[Path, Path]:
    source = data / f"{name}.csv"
    return source if source.exists() else source.with_suffix(".parquet"), data / f"{name}.toml"


def scaled(data: Path, scratch: Path, rows: int) -> tuple[Path, Path]:
    path = scratch / f"scaled_{rows}.parquet"
    if not path.exists():
        subprocess.run([sys.executable, data / "scale.py", str(rows), path], check=True)
    return path, data / "scaled.toml"


def adult_head(data: Path, scratch: Path, rows: int) -> tuple[Path, Path]:
    path = scratch / f"adult_{rows}.csv"
    path.write_text("".join((data / "adult.csv").read_text().splitlines(keepends=True)[: rows + 1]))
    return path, data / "adult.toml"


def hard_shape(scratch: Path, name: str) -> tuple[Path, Path]:
    rng = np.random.default_rng(0)
    columns, weights = SHAPES[name][1](rng), WEIGHTS.get(name, {})
    table = pd.DataFrame(columns)
    kinds = {column: "numeric" if column.startswith("x") else "nominal" for column in columns}
    attributes = {c: {"type": kind, "weight": weights[c]} if c in weights else kind for c, kind in kinds.items()}
    table.assign(id=range(len(table)), y=rng.integers(2, size=len(table))).to_parquet(scratch / f"{name}.parquet")
    spec = {"id": "id", "outcome": {"column": "y", "positive": 1}, "attributes": attributes}
    (scratch / f"{name}.toml").write_text(tomli_w.dumps(spec))
    return scratch / f"{name}.parquet", scratch / f"{name}.toml"


def numbers(rng, count, rows=ROWS):
    return {f"x{i}": rng.random(rows) for i in range(count)}


def categories(rng, *levels, rows=ROWS):
    return {f"c{i}": rng.integers(count, size=rows) for i, count in enumerate(levels)}


def few_profiles(rng):
    picks = rng.integers(50, size=1_000_000)
    return {name: values[picks] for name, values in (numbers(rng, 6, 50) | categories(rng, *[5] * 8, rows=50)).items()}


def mostly_missing(rng):
    return {name: np.where(rng.random(ROWS) < 0.7, np.nan, values) for name, values in numbers(rng, 8).items()}


def outlier(rng):
    columns = numbers(rng, 4) | categories(rng, 3, 5)
    columns["x0"][0] = 1e6
    return columns


def lone_outlier(rng):
    return {"x0": np.append(1e6, rng.random(ROWS - 1)), **categories(rng, 3, 5)}


SHAPES = {
    "profiles": ("50 distinct profiles", few_profiles),
    "ties": ("12 nominals, huge ties", lambda rng: categories(rng, *[2, 3, 4] * 4)),
    "levels": ("A nominal with 20,000 levels", lambda rng: numbers(rng, 3) | categories(rng, 20_000, 4)),
    "unique": ("A unique value in every row", lambda rng: numbers(rng, 3) | {"c": rng.permutation(ROWS)}),
    "missing": ("8 numbers, 70% missing", mostly_missing),
    "outlier": ("A millionfold outlier", outlier),
    "lone_outlier": ("The same, in the only number", lone_outlier),
    "weights": ("Weights from 0.001 to 1,000", lambda rng: numbers(rng, 5) | categories(rng, 3, 5)),
    "independent": ("100 independent numbers", lambda rng: numbers(rng, 100, 10_000)),
}
WEIGHTS = {"weights": {"x0": 1000, "x1": 30, "x2": 0.001, "c0": 0.01, "c1": 100}}
