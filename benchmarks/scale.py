"""A table of any size in the shape of Adult, with almost no duplicates: python benchmarks/scale.py ROWS OUT.parquet"""

import sys

import numpy as np
import pandas as pd

from icx_sql.demo import demo_files


def scaled_table(rows: int, seed: int = 0) -> pd.DataFrame:
    """Adult's rows are drawn with replacement, jittered, and given a salary."""
    rng, adult = np.random.default_rng(seed), pd.read_csv(demo_files("adult")[0])
    table = adult.iloc[rng.integers(len(adult), size=rows)].reset_index(drop=True)
    table["id"] = np.arange(1, rows + 1)
    table["age"] = (table["age"] + rng.integers(-3, 4, rows)).clip(17, 90)
    table["hours_per_week"] = (table["hours_per_week"] + rng.integers(-4, 5, rows)).clip(1, 99)
    table["salary"] = rng.lognormal(10.5, 0.6, rows).round()
    for column in ("workclass", "occupation", "race", "native_country"):
        redrawn = rng.random(rows) < 0.1
        table.loc[redrawn, column] = rng.choice(adult[column].to_numpy(), redrawn.sum())
    return table


if __name__ == "__main__":
    scaled_table(int(sys.argv[1])).to_parquet(sys.argv[2], index=False)
