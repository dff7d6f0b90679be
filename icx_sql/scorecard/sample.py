"""The rows that a scorecard is fitted on."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ..compiler.plan import Planner
from ..engines import Engine, Row

if TYPE_CHECKING:
    import pyarrow

# Of a larger table, an even sample of at most this many is taken.
MOST_ROWS = 100_000
# For each category or protected column. Rarer levels share the points of none.
MOST_LEVELS = 500


@dataclass(frozen=True)
class Sample:
    # Coded rows, each standing for as many as its `people` says.
    table: "pyarrow.Table"
    # The rows of `verdict/common_levels.sql`, by field and code.
    levels: dict[tuple[int, int], Row]
    audited_rows: int


def fetch_sample(engine: Engine, planner: Planner, audited_rows: int) -> Sample:
    stride = math.ceil(audited_rows / MOST_ROWS)
    with engine.explaining("The rows for the scorecard could not be read"):
        table = engine.arrow(planner.build.select("verdict/training", stride=stride))
        levels = engine.rows(planner.build.select("verdict/common_levels", most_levels=MOST_LEVELS))
    return Sample(table, {(row["field"], row["code"]): row for row in levels}, audited_rows)
