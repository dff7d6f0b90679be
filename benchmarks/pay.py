"""Whether a plan of raises closes a planted gap, at what cost, and in what time."""

import warnings

import numpy as np
import pandas as pd
import tomli_w
from measure import cell, command, in_turns, print_table, whole_audit
from rules import PAY_SCALES_SPEC, pay_scales
from workloads import Workloads

import icx_sql

SEEDS, STAFF = 100, 2_000
SPEC = PAY_SCALES_SPEC | {"pay": {"sex": "group", "women": "b", "men": "a", "category": "family"}}
# How much is taken from the group, and in how many of the ten job families.
PLANTED = {"Nothing": (0, 0), "8% in two families": (0.08, 2), "3% in every family": (0.03, 10)}


def underpaid(seed: int, rows: int, share: float, families: int) -> tuple[pd.DataFrame, float]:
    """A table, and what was taken from it in all. The families are drawn at random."""
    rng = np.random.default_rng(seed)
    table, fair = pay_scales(rng, rows)
    taken = share * fair * ((table.group == "b") & table.family.isin(rng.permutation(10)[:families]))
    return table.assign(pay=fair - taken), taken.sum()


def raises(tables: Workloads) -> None:
    warnings.simplefilter("ignore", icx_sql.AuditWarning)
    rows = []
    for title, planted in PLANTED.items():
        results = []
        for seed in range(tables.size(SEEDS)):
            table, taken = underpaid(seed, STAFF, *planted)
            plan = icx_sql.audit(table, SPEC).raises()
            is_cured = all(gap["worse_off_after"] is None for gap in plan.gaps)
            results.append((bool(plan), is_cured, plan.cost / taken if taken else np.nan))
        proposes, cures, costs = np.array(results, float).T
        cost = [f"{np.median(costs):.2f}", f"{np.mean(costs <= 1.2):.0%}"] if planted[0] else ["", ""]
        rows.append([title, f"{proposes.mean():.0%}", f"{cures.mean():.0%}", *cost])
    header = ["Planted", "Proposes raises", "No `worse` is left", "Median cost ÷ taken", "Costs 1.2 times or less"]
    print_table(f"Plans for {STAFF:,} staff", header, rows)


def raises_speed(tables: Workloads) -> None:
    source, spec, db = (tables.scratch / f"staff.{kind}" for kind in ("csv", "toml", "duckdb"))
    underpaid(0, tables.size(100_000), *PLANTED["8% in two families"])[0].round(2).to_csv(source, index=False)
    spec.write_text(tomli_w.dumps(SPEC))
    icx_sql.audit(source, spec, db=db)
    limits = {"No limits": [], "A budget and a cap": ["--budget=10000000", "--cap=10%"]}
    plans = (command("raises", db, *flags, "-o", "raises.csv") for flags in limits.values())
    audit, *planned = in_turns(whole_audit(source, spec), *plans, at_least=3)
    rows = [
        [title, cell(audit), cell(own), f"{own.whole / audit.whole:.2f}"]
        for title, own in zip(limits, planned, strict=True)
    ]
    print_table("A plan for 100,000 staff", ["Plan", "`icx-sql audit`", "`icx-sql raises`", "Ratio"], rows)
