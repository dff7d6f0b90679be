"""How often the verdict is wrong, on tables whose truth is known: python benchmarks/calibration.py [KIND]..."""

import argparse
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from statistics import mean
from typing import Any, NamedTuple

import numpy as np
from measure import print_table
from worlds import KINDS, World, adult, fixed_rule, world

import icx_sql
from icx_sql.compiler.verdict import verdict_steps
from icx_sql.demo import demo_files
from icx_sql.engines import DuckDBStore
from icx_sql.running.run import Run
from icx_sql.scorecard import start_fitting
from icx_sql.sources.opening import opened
from icx_sql.sources.resolution import resolve
from icx_sql.spec.loading import draft_spec

PLANTED_ROWS = 4_000
# The share of group b's approvals that is taken away, which costs it 5 to 8 points; and the fall in its pay.
PENALTY, PAY_PENALTY = 0.16, 0.03


class Trial(NamedTuple):
    # Whether any group was called worse or better, and whether group b was called worse.
    accused: bool
    found: bool
    tested: bool
    covered: bool
    true_gap: float


def gaps_of(made: World) -> list[dict[str, Any]]:
    """The rows of `N_gaps`, by an audit's own steps. It skips the scores, which would double the time."""
    draft = draft_spec(made.spec)
    with opened(DuckDBStore(None, threads=1), made.table, None, {}, draft) as (engine, rows):
        run = Run(engine, rows, resolve(engine, rows, draft))
        census, planner = run.prepare(), run.planner
        planner.searches.all = [matching.search for matching in planner.searches.matchings]
        run.search(census)
        planner.use(start_fitting(engine, planner, census.rows).result())
        for step in verdict_steps(planner.build, planner.model):
            engine.run(step)
        return engine.rows(f"SELECT * FROM {planner.scratch['named_gaps']} ORDER BY value")


def trial(kind: str, rows: int, effect: float, seed: int) -> Trial:
    made = world(kind, rows, seed, effect)
    gaps = gaps_of(made)
    b = next(row for row in gaps if row["value"] == "b")
    tested = b["gap_low"] is not None
    return Trial(
        accused=any(row["verdict"] in ("worse", "better") for row in gaps),
        found=b["verdict"] == "worse",
        tested=tested,
        covered=tested and b["gap_low"] <= made.true_gap <= b["gap_high"],
        true_gap=made.true_gap,
    )


def leads(seed: int) -> tuple[float, float]:
    """With 3% of a fixed rule's decisions reversed: the share of supported flags that are those, and the converse."""
    rng = np.random.default_rng(seed)
    people = adult().sample(10_000, random_state=seed)
    is_reversed = rng.random(len(people)) < 0.03
    people = people.assign(id=range(len(people)), decision=(fixed_rule(people) ^ is_reversed).astype(int))
    spec = icx_sql.load_spec(demo_files("adult")[1]).to_dict()
    scores = icx_sql.audit(people, spec | {"id": "id", "outcome": {"column": "decision", "positive": 1}}).scores
    supported = scores.to_pandas().supported.to_numpy(bool)
    return float(is_reversed[supported].mean()), float(supported[is_reversed].mean())


def kind_row(pool: ProcessPoolExecutor, kind: str, seeds: int) -> list[object]:
    def trials(rows: int, effect: float) -> list[Trial]:
        # Each cell has seeds of its own, so that no two share their applicants.
        first = rows * 1_000 + list(KINDS).index(kind) * 10_000
        return list(pool.map(partial(trial, kind, rows, effect), range(first, first + seeds)))

    small, large = trials(1_000, 0), trials(10_000, 0)
    planted = trials(PLANTED_ROWS, PAY_PENALTY if kind == "pay" else PENALTY)
    return [
        kind,
        *(f"{mean(t.accused for t in innocent):.1%}" for innocent in (small, large)),
        f"{mean(t.true_gap for t in planted):.3f}",
        f"{mean(t.found for t in planted):.1%}",
        f"{mean(t.covered for t in planted):.1%}",
        sum(not t.tested for t in (*small, *large, *planted)),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kinds", nargs="*", metavar="KIND", help=", ".join([*KINDS, "leads"]))
    parser.add_argument("--seeds", type=int, default=200)
    parser.add_argument("--processes", type=int)
    asked = parser.parse_args()
    kinds = asked.kinds or [*KINDS, "leads"]
    with ProcessPoolExecutor(asked.processes) as pool:
        header = ["World", "False at 1,000", "False at 10,000", "Planted gap", "Found", "Covered", "Not tested"]
        rows = (kind_row(pool, kind, asked.seeds) for kind in kinds if kind != "leads")
        print_table(f"Verdicts, {asked.seeds} seeds in each cell", header, list(rows))
        if "leads" in kinds:
            shares = [[seed, *(f"{share:.0%}" for share in leads(seed))] for seed in range(3)]
            print_table("Leads", ["Seed", "Supported flags that are reversals", "Reversals that are supported"], shares)


if __name__ == "__main__":
    main()
