"""The tables that are measured, each with its spec."""

import gzip
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import tomli_w
from scale import scaled_table

from icx_sql.demo import DEMOS, demo_files

SPECS = Path(__file__).with_name("specs")
ROWS = 100_000


class Workload(NamedTuple):
    source: Path
    spec: Path


@dataclass
class Workloads:
    scratch: Path
    # The folder of the public tables that do not ship with icx-sql, if there is one.
    data: Path | None = None
    # To try a section out, its tables have this many times fewer rows.
    shrink: int = 1

    def size(self, rows: int) -> int:
        return max(rows // self.shrink, 1)

    def available(self, *names: str) -> list[str]:
        found = [name for name in names if name in DEMOS or (self.data and (self.data / f"{name}.parquet").exists())]
        for name in names:
            if name not in found:
                print(f"\nSkipped {name}: give --data a folder that holds {name}.parquet.")
        return found

    def public(self, name: str) -> Workload:
        if name in DEMOS:
            return self.head(name)
        source = self.data / f"{name}.parquet"
        if self.shrink > 1:
            table, source = pd.read_parquet(source), self.scratch / source.name
            table[:: self.shrink].to_parquet(source, index=False)
        return Workload(source, SPECS / f"{name}.toml")

    def head(self, name: str, rows: int | None = None) -> Workload:
        """The first rows of a demo set, as plain CSV."""
        header, *lines = gzip.decompress(demo_files(name)[0].read_bytes()).splitlines(keepends=True)
        source = self.scratch / f"{name}_{rows or 'all'}.csv"
        source.write_bytes(header + b"".join(lines[: max(self.size(rows or len(lines)), 500)]))
        return Workload(source, SPECS / f"{name}.toml")

    def scaled(self, rows: int) -> Workload:
        source, spec = self.scratch / f"scaled_{rows}.parquet", tomllib.loads((SPECS / "adult.toml").read_text())
        if not source.exists():
            scaled_table(self.size(rows)).to_parquet(source, index=False)
        spec["attributes"]["salary"] = "numeric"
        return Workload(source, self.write_spec("scaled", spec))

    def varied(self, workload: Workload, name: str, **changes: object) -> Workload:
        """The same rows under other keys of the spec. None removes a key, and `attributes` changes only those given."""
        spec = tomllib.loads(workload.spec.read_text())
        changes["attributes"] = _without_none(spec["attributes"] | changes.get("attributes", {}))
        return Workload(workload.source, self.write_spec(name, _without_none(spec | changes)))

    def hard_shape(self, name: str) -> Workload:
        rng = np.random.default_rng(0)
        columns, weights = SHAPES[name][1](rng), WEIGHTS.get(name, {})
        table, source = pd.DataFrame(columns)[:: self.shrink], self.scratch / f"{name}.parquet"
        kinds = {column: "numeric" if column.startswith("x") else "nominal" for column in columns}
        attributes = {c: {"type": kind, "weight": weights[c]} if c in weights else kind for c, kind in kinds.items()}
        table.assign(id=range(len(table)), y=rng.integers(2, size=len(table))).to_parquet(source, index=False)
        spec = {"id": "id", "outcome": {"column": "y", "positive": 1}, "attributes": attributes}
        return Workload(source, self.write_spec(name, spec))

    def write_spec(self, name: str, spec: dict) -> Path:
        path = self.scratch / f"{name}.toml"
        path.write_text(tomli_w.dumps(spec))
        return path


def _without_none(keys: dict) -> dict:
    return {key: value for key, value in keys.items() if value is not None}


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
