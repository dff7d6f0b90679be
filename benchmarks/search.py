"""The search against its peers, and how it scales.

The peers get one-hot columns of height 0.5, on which Manhattan distance is the Gower sum.
"""

import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
from contenders import STRIDE
from measure import Measure, cell, contender, in_turns, once, print_table, whole_audit
from workloads import ROWS, SHAPES, Workload, Workloads

PEERS = ("cKDTree", "FAISS", "all-pairs SQL")
PLOT = Path(__file__).parent.parent / "docs" / "growth.png"


def plain_audit(source: Path, spec: Path, *flags: object) -> Callable[[], Measure]:
    """Without the verdict, which the peers do not give. The section `release` measures what it adds."""
    return whole_audit(source, spec, "--no-scorecard", *flags)


def race(
    workload: Workload, names: tuple[str, ...], *others: Callable[[], Measure]
) -> tuple[dict[str, Measure], list[Measure]]:
    """The searches by name, and the measures of any other commands that take turns with them."""
    searches = {name: contender(name, *workload) for name in ("icx-sql", *names)}
    measures = in_turns(*searches.values(), *others)
    results = dict(zip(searches, measures, strict=False))
    for name in names:
        ours = results["icx-sql"].radii[:: STRIDE if name in ("FAISS", "all-pairs SQL") else 1]
        # FAISS and gower work in single precision.
        np.testing.assert_allclose(results[name].radii, ours, atol=1e-4, err_msg=name)
    return results, measures[len(searches) :]


def peers(tables: Workloads) -> None:
    workloads = {name: tables.public(name) for name in tables.available("adult", "hmda", "default", "lsac")}
    workloads["scaled"] = tables.scaled(50_000)
    searches, processes = [], []
    for title, workload in workloads.items():
        results, (whole,) = race(workload, PEERS, plain_audit(*workload))
        lead = min(results[name].search for name in PEERS) / results["icx-sql"].search
        cells = [cell(measure, measure.search) for measure in results.values()]
        searches.append([title, f"{len(results['icx-sql'].radii):,}", *cells, f"{lead:.2f}"])
        processes.append([title, cell(whole), f"cKDTree: {cell(results['cKDTree'])}"])
    head = tables.head("adult", 5_000)
    results, (whole,) = race(head, ("gower", "gower on codes"), plain_audit(*head))
    for name in ("gower", "gower on codes"):
        processes.append(["adult, 5,000 rows", cell(whole), f"{name}: {cell(results[name])}"])
    print_table("The search", ["Workload", "Rows", "icx-sql", *PEERS, "Fastest peer ÷ icx-sql"], searches)
    print_table("Whole processes", ["Workload", "`audit --no-scorecard`", "Peer"], processes)


def growth(tables: Workloads) -> None:
    import matplotlib.pyplot as plt

    lines: dict[str, dict[int, float]] = {}
    for rows in (10_000, 20_000, 40_000, 100_000, 300_000, 1_000_000):
        results, _ = race(tables.scaled(rows), PEERS if rows <= 40_000 else ())
        for name, measure in results.items():
            lines.setdefault(name, {})[rows] = measure.search
    figure, axes = plt.subplots(figsize=(7, 3.8), layout="constrained")
    for (name, points), marker in zip(lines.items(), "os^D", strict=True):
        axes.loglog(list(points), list(points.values()), marker=marker, label=name)
    axes.set(xlabel="Rows of the scaled table", ylabel="Seconds of search")
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(PLOT if tables.shrink == 1 else tables.scratch / PLOT.name, dpi=100)


def resources(tables: Workloads) -> None:
    adult, rows = tables.public("adult"), []

    def compare(title: str, first: Measure, second: Measure, part: str = "whole") -> None:
        before, after = getattr(first, part), getattr(second, part)
        rows.append([title, cell(first, before), cell(second, after), f"{after / before:.2f}"])

    sizes = (plain_audit(*tables.scaled(size)) for size in (100_000, 1_000_000))
    compare("Scaled, 100,000 → 1,000,000 rows: command", *in_turns(*sizes))
    searches = in_turns(*(contender("icx-sql", *adult, threads=n) for n in (2, 1)))
    compare("Adult, 2 threads → 1: search", *searches, "search")
    compare("Adult, 2 threads → 1: command", *in_turns(*(plain_audit(*adult, "--threads", n) for n in (2, 1))))
    compare("Adult, k = 5 → 50: search", *in_turns(*(contender("icx-sql", *adult, k=k) for k in (5, 50))), "search")
    compare("Adult, k = 5 → 50: command", *in_turns(*(plain_audit(*adult, "-k", k) for k in (5, 50))))
    german = plain_audit(*tables.public("german"))
    starts = in_turns(lambda: once([sys.executable, "-c", "import duckdb"])[0], german)
    compare("`import duckdb` → German credit: command", *starts)
    print_table("Size, memory, threads and k", ["Change", "Before", "After", "Ratio"], rows)


def shapes(tables: Workloads) -> None:
    rows = []
    for name, (title, _) in SHAPES.items():
        workload, against = tables.hard_shape(name), ""
        if name == "independent":
            results, (whole,) = race(workload, ("all-pairs SQL",), plain_audit(*workload))
            ours, theirs = results.values()
            against = f". Its search takes {ours.search / theirs.search:.2f} times as long as all-pairs SQL."
        else:
            (whole,) = in_turns(plain_audit(*workload))
        size = {"profiles": 1_000_000, "independent": 10_000}.get(name, ROWS)
        rows.append([title + against, f"{size:,}", cell(whole)])
    print_table("Hard shapes", ["Shape", "Rows", "`audit --no-scorecard`"], rows)


def five_million(tables: Workloads) -> None:
    sizes = (1_000_000, 5_000_000)
    before, after = in_turns(*(plain_audit(*tables.scaled(size), "--memory-limit", "1GB") for size in sizes))
    row = ["`--no-scorecard --memory-limit 1GB`", cell(before), cell(after), f"{after.whole / before.whole:.2f}"]
    print_table("Five million rows", ["Flags", *(f"{size:,} rows" for size in sizes), "Ratio"], [row])


def ten_million(tables: Workloads) -> None:
    db = tables.scratch / "ten_million.duckdb"
    (whole,) = in_turns(whole_audit(*tables.scaled(10_000_000), "--memory-limit", "2GB", "--db", db))
    row = ["`--memory-limit 2GB`, with the verdict", cell(whole), f"{db.stat().st_size / 1e6:,.0f} MB"]
    print_table("Ten million rows", ["Flags", "`icx-sql audit`", "Database"], [row])
