"""What `[where]`, amounts, comparators and `check` cost."""

import duckdb
import numpy as np
import pandas as pd
from measure import cell, command, in_turns, print_table, whole_audit
from scale import scaled_table
from workloads import Workload, Workloads

import icx_sql

LENDERS = 250
DIRECTIONS = {
    "hmda": {
        "income": {"type": "numeric", "better": "higher"},
        "loan_to_value_ratio": {"type": "numeric", "better": "lower"},
        "loan_amount": {"type": "numeric", "tolerance": "20%"},
    },
    "scaled": {name: {"type": "numeric", "better": "higher"} for name in ("education_num", "hours_per_week", "salary")},
}


def filtered(tables: Workloads) -> None:
    """The lender's rows are spread evenly through the file, so no part of it can be skipped."""
    national, rows = tables.scaled(5_000_000), []
    parquet, csv, alone = (tables.scratch / name for name in ("national.parquet", "national.csv", "lender.parquet"))
    with duckdb.connect() as connection:
        table = connection.read_parquet(str(national.source)).select(f"*, id % {LENDERS} AS lender")
        table.to_parquet(str(parquet))
        table.to_csv(str(csv))
        table.filter("lender = 7").to_parquet(str(alone))
    spec = tables.varied(national, "lender", where={"lender": 7}).spec
    numbered = tables.varied(national, "numbered_lender", where={"lender": 7}, id=None).spec
    workloads = {
        "Those 20,000 rows alone": (alone, spec),
        "Parquet": (parquet, spec),
        "CSV": (csv, spec),
        "CSV, with row numbers as ids": (csv, numbered),
    }
    for title, measure in zip(workloads, in_turns(*(whole_audit(*w) for w in workloads.values())), strict=True):
        rows.append([title, f"{workloads[title][0].stat().st_size / 1e6:,.0f} MB", cell(measure)])
    print_table("20,000 rows out of 5,000,000", ["Source", "File", "`icx-sql audit`"], rows)


def amounts(tables: Workloads) -> None:
    scaled = tables.scaled(100_000)
    outcomes = {
        "yes_or_no": {"column": "salary", "at_least": 36_000},
        "amount": {"column": "salary", "better": "higher", "tolerance": "10%"},
    }
    sides = [tables.varied(scaled, name, outcome=o, attributes={"salary": None}) for name, o in outcomes.items()]
    before, after = in_turns(*(whole_audit(*side) for side in sides), at_least=3)
    row = ["100,000 scaled rows", cell(before), cell(after), f"{after.whole / before.whole:.2f}"]
    print_table("An amount against yes or no", ["Workload", "Yes or no", "Amount", "Ratio"], [row])


def comparators(tables: Workloads) -> None:
    rows = []

    def directed(workload: Workload, kind: str) -> Workload:
        return tables.varied(workload, f"directed_{kind}", attributes=DIRECTIONS[kind])

    def compare(title: str, first: Workload, second: Workload) -> None:
        db = tables.scratch / "comparators.duckdb"
        before, after = in_turns(whole_audit(*first), whole_audit(*second, "--db", db))
        summary = icx_sql.open_audit(db).relation("comparator_summary").to_pandas()
        share = summary["with_comparator"].sum() / summary["refused"].sum()
        rows.append([title, cell(before), cell(after), f"{after.whole / before.whole:.2f}", f"{share:.1%}"])

    for name in tables.available("hmda"):
        compare("hmda, without → with comparators", tables.public(name), directed(tables.public(name), name))
    sizes = [directed(tables.scaled(size), "scaled") for size in (20_000, 200_000)]
    compare("Scaled, 20,000 → 200,000 rows", *sizes)
    compare("The same, decided by a rule", *map(decided_by_rule, sizes))
    print_table("Comparators", ["Change", "Before", "After", "Ratio", "Refused who have one"], rows)


def decided_by_rule(workload: Workload) -> Workload:
    """Approval rises with each directed attribute, so only a few people refused at random have a comparator."""
    table, source = pd.read_parquet(workload.source), workload.source.with_stem(f"ruled_{workload.source.stem}")
    merit = table[list(DIRECTIONS["scaled"])].rank(pct=True).sum(axis=1)
    approved = (merit > merit.median()) & (np.random.default_rng(0).random(len(table)) > 0.01)
    table.assign(income=np.where(approved, ">50K", "<=50K")).to_parquet(source, index=False)
    return Workload(source, workload.spec)


def check(tables: Workloads) -> None:
    db, sizes = tables.scratch / "checked.duckdb", {"1 row": 1, "10,000 rows": tables.size(10_000)}
    audit, sides = whole_audit(*tables.scaled(1_000_000), "--db", db)(), []
    for size in sizes.values():
        scaled_table(10_000, seed=1)[:size].to_parquet(source := tables.scratch / f"new_{size}.parquet", index=False)
        sides.append(command("check", db, source, "--json"))
    rows = [["The audit", cell(audit), ""]]
    for title, measure in zip(sizes, in_turns(*sides, at_least=2), strict=True):
        rows.append([f"Checking {title}", cell(measure), f"{measure.whole / audit.whole:.3f}"])
    print_table("New rows against 1,000,000 scaled rows", ["Command", "Time", "Share of the audit's"], rows)
