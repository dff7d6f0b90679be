"""The search against its peers, and how it scales."""

import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
import workloads
from measure import Measure, contender, in_turns, once, print_table, whole_audit

PEERS = ("cKDTree", "FAISS", "all-pairs SQL")
PLOT = Path(__file__).parent.parent / "docs" / "growth.png"


def cell(seconds: float, measure: Measure) -> str:
    return f"{seconds:.2f} s, {measure.megabytes:,.0f} MB"


def race(
    workload: tuple[Path, Path], names: tuple[str, ...], *others: Callable[[], Measure]
) -> tuple[dict[str, Measure], list[Measure]]:
    """The searches by name, and the measures of any other commands that take turns with them."""
    searches = {name: contender(name, *workload) for name in ("icx-sql", *names)}
    measures = in_turns(*searches.values(), *others)
    results = dict(zip(searches, measures, strict=False))
    for name in names:
        # FAISS and gower work in single precision.
        np.testing.assert_allclose(results[name].radii, results["icx-sql"].radii, atol=1e-4, err_msg=name)
    return results, measures[len(searches) :]


def peers(data: Path, scratch: Path) -> None:
    tables = {name: workloads.public(data, name) for name in ("adult", "hmda", "default", "lsac")}
    tables["scaled"] = workloads.scaled(data, scratch, 100_000)
    searches, processes = [], []
    for title, workload in tables.items():
        results, (whole,) = race(workload, PEERS, whole_audit(*workload))
        lead = min(results[name].search for name in PEERS) / results["icx-sql"].search
        cells = [cell(measure.search, measure) for measure in results.values()]
        searches.append([title, f"{len(results['icx-sql'].radii):,}", *cells, f"{lead:.2f}"])
        best = min(PEERS, key=lambda name: results[name].whole)
        processes.append([title, cell(whole.whole, whole), f"{best}: {cell(results[best].whole, results[best])}"])
    head = workloads.adult_head(data, scratch, 5_000)
    results, (whole,) = race(head, ("gower", "gower on codes"), whole_audit(*head))
    for name in ("gower", "gower on codes"):
        processes.append(
            ["adult, 5,000 rows", cell(whole.whole, whole), f"{name}: {cell(results[name].whole, results[name])}"]
        )
    print_table("The search", ["Workload", "Rows", "icx-sql", *PEERS, "Fastest peer ÷ icx-sql"], searches)
    print_table("Whole processes", ["Workload", "`icx-sql audit`", "Peer"], processes)


def growth(data: Path, scratch: Path) -> None:
    import matplotlib.pyplot as plt

    lines: dict[str, dict[int, float]] = {}
    for rows in (10_000, 20_000, 40_000, 100_000, 300_000, 1_000_000):
        results, _ = race(workloads.scaled(data, scratch, rows), PEERS if rows <= 40_000 else ())
        for name, measure in results.items():
            lines.setdefault(name, {})[rows] = measure.search
    figure, axes = plt.subplots(figsize=(7, 3.8), layout="constrained")
    for (name, points), marker in zip(lines.items(), "os^D", strict=True):
        axes.loglog(list(points), list(points.values()), marker=marker, label=name)
    axes.set(xlabel="Rows of the scaled table", ylabel="Seconds of search")
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(PLOT, dpi=100)


def resources(data: Path, scratch: Path) -> None:
    adult, rows = workloads.public(data, "adult"), []
    small, large = (workloads.scaled(data, scratch, size) for size in (100_000, 1_000_000))

    def compare(title: str, first: Measure, second: Measure, part: str = "whole") -> None:
        before, after = getattr(first, part), getattr(second, part)
        rows.append([title, cell(before, first), cell(after, second), f"{after / before:.2f}"])

    tenth, million, limited = in_turns(
        whole_audit(*small), whole_audit(*large), whole_audit(*large, "--memory-limit", "1GB")
    )
    compare("Scaled, 100,000 → 1,000,000 rows: command", tenth, million)
    compare("1,000,000 rows, no limit → 1GB: command", million, limited)
    searches = in_turns(*(contender("icx-sql", *adult, threads=n) for n in (2, 1)))
    compare("Adult, 2 threads → 1: search", *searches, "search")
    compare("Adult, 2 threads → 1: command", *in_turns(*(whole_audit(*adult, "--threads", n) for n in (2, 1))))
    compare("Adult, k = 5 → 50: search", *in_turns(*(contender("icx-sql", *adult, k=k) for k in (5, 50))), "search")
    compare("Adult, k = 5 → 50: command", *in_turns(*(whole_audit(*adult, "-k", k) for k in (5, 50))))
    german = whole_audit(*workloads.public(data, "german"))
    starts = in_turns(lambda: once([sys.executable, "-c", "import duckdb"])[0], german)
    compare("`import duckdb` → German credit: command", *starts)
    print_table("Size, memory, threads and k", ["Change", "Before", "After", "Ratio"], rows)


def shapes(data: Path, scratch: Path) -> None:
    rows = []
    for name, (title, _) in workloads.SHAPES.items():
        workload, against = workloads.hard_shape(scratch, name), ""
        if name == "independent":
            results, (whole,) = race(workload, ("all-pairs SQL",), whole_audit(*workload))
            ours, theirs = results.values()
            against = f". Its search takes {ours.search / theirs.search:.2f} times as long as all-pairs SQL."
        else:
            (whole,) = in_turns(whole_audit(*workload))
        size = {"profiles": 1_000_000, "independent": 10_000}.get(name, workloads.ROWS)
        rows.append([title + against, f"{size:,}", cell(whole.whole, whole)])
    print_table("Hard shapes", ["Shape", "Rows", "`icx-sql audit`"], rows)


def five_million(data: Path, scratch: Path) -> None:
    (whole,) = in_turns(whole_audit(*workloads.scaled(data, scratch, 5_000_000)))
    print_table("Five million rows", ["Workload", "`icx-sql audit`"], [["scaled", cell(whole.whole, whole)]])
