"""Tables in which a large part of everyone ties for the k-th place."""

from pathlib import Path

import numpy as np
import pandas as pd
from measure import cell, in_turns, print_table, whole_audit
from workloads import Workload, Workloads

SIZES = (12_000, 120_000)
DECIDED = {"outcome": {"column": "y", "positive": 1}}
PAID = {"outcome": {"column": "pay", "better": "higher", "tolerance": "10%"}}
GROUPS = {"protected": {"sex": {"privileged": ["m"]}}, "scorecard": True}
SHAPES = {
    "One nominal, each level three times": DECIDED | {"attributes": {"threes": "nominal"}},
    "The same, with the verdict": DECIDED | GROUPS | {"attributes": {"threes": "nominal"}},
    "Two such nominals and a grade": DECIDED
    | {"attributes": {"threes": "nominal", "twos": "nominal", "grade": "numeric"}},
    "Comparators by pay, in five grades": PAID | {"attributes": {"grade": {"type": "numeric", "better": "higher"}}},
}


def ties(tables: Workloads) -> None:
    sources, rows = [tied_table(tables, size) for size in SIZES], []
    for title, keys in SHAPES.items():
        spec = tables.write_spec("tied", {"id": "id", "scorecard": False} | keys)
        small, large = in_turns(*(whole_audit(source, spec) for source in sources))
        rows.append([title, cell(small), cell(large), f"{large.whole / small.whole:.2f}"])
    print_table("Ties", ["Shape", *(f"{size:,} rows" for size in SIZES), "Ratio"], rows)


def in_threes(tables: Workloads) -> Workload:
    spec = {"id": "id"} | next(iter(SHAPES.values()))
    return Workload(tied_table(tables, SIZES[0]), tables.write_spec("threes", spec))


def tied_table(tables: Workloads, rows: int) -> Path:
    rng, size, source = np.random.default_rng(0), tables.size(rows), tables.scratch / f"tied_{rows}.parquet"
    columns = {
        "id": range(size),
        "threes": rng.permutation(size) // 3,
        "twos": rng.permutation(size) // 2,
        "grade": rng.integers(5, size=size),
        "sex": rng.choice(["f", "m"], size),
        "pay": rng.lognormal(10.5, 0.3, size).round(2),
        "y": rng.integers(2, size=size),
    }
    pd.DataFrame(columns).to_parquet(source, index=False)
    return source
