"""This tree against earlier releases, which are taken from the clone's history."""

import io
import subprocess
import sys
import tarfile
from pathlib import Path

from measure import HERE, cell, in_turns, once, print_table, whole_audit
from ties import in_threes
from workloads import Workloads

RELEASE = "14180c4"
# The last release whose verdict searched for matches.
MATCHING_RELEASE = "8f75ee2"
# The last commit with no parts, robustness or regression.
UNEXPLAINED = "5124721"


def release(tables: Workloads) -> None:
    folder, adult = unpack_release(tables.scratch / "release"), tables.public("adult")
    workloads = {
        "Adult, all 13 attributes": adult,
        **{name: tables.public(name) for name in tables.available("default")},
        "12,000 rows, one nominal, each level three times": in_threes(tables),
        "1,000,000 scaled rows": tables.scaled(1_000_000),
    }
    rows = []
    for title, workload in workloads.items():
        before, now = in_turns(
            whole_audit(*workload, PYTHONPATH=str(folder)), whole_audit(*workload, "--no-scorecard"), at_least=2
        )
        rows.append([title, cell(before), f"{cell(now)} ({now.whole / before.whole:.2f})"])
    print_table("Against the first release", ["Workload", RELEASE, "`--no-scorecard` (ratio)"], rows)


def verdict(tables: Workloads) -> None:
    folder = unpack_release(tables.scratch / "matching", MATCHING_RELEASE)
    adult, million = tables.public("adult"), tables.scaled(1_000_000)
    others = {
        "Adult": {
            MATCHING_RELEASE: whole_audit(*adult, PYTHONPATH=str(folder)),
            "DoubleML, the same ten gaps": lambda: once([sys.executable, HERE / "rivals.py", *adult])[0],
        },
        "1,000,000 scaled rows": {"`--no-scorecard`": whole_audit(*million, "--no-scorecard")},
    }
    rows = []
    for (title, sides), workload in zip(others.items(), (adult, million), strict=True):
        ours, *theirs = in_turns(whole_audit(*workload), *sides.values(), at_least=2)
        for name, other in zip(sides, theirs, strict=True):
            rows.append([title, cell(ours), name, cell(other), f"{ours.whole / other.whole:.2f}"])
    print_table("The verdict", ["Workload", "Default audit", "Against", "Which takes", "Ratio"], rows)


def explained(tables: Workloads) -> None:
    folder = unpack_release(tables.scratch / "unexplained", UNEXPLAINED)
    workloads = {name.capitalize(): tables.public(name) for name in ("german", "adult")}
    workloads["1,000,000 scaled rows"] = tables.scaled(1_000_000)
    rows = []
    for title, workload in workloads.items():
        # A short audit's time varies by more than the difference that is looked for, so it gets more turns.
        turns = 3 if "scaled" in title else 10
        before, now = in_turns(whole_audit(*workload, PYTHONPATH=str(folder)), whole_audit(*workload), at_least=turns)
        rows.append([title, cell(before), cell(now), f"{now.whole / before.whole:.2f}"])
    print_table("Parts, robustness and the regression", ["Workload", UNEXPLAINED, "With them", "Ratio"], rows)


def unpack_release(folder: Path, commit: str = RELEASE) -> Path:
    """Laid out as it is installed, so that it runs on the same Python and libraries as this tree."""
    archive = subprocess.check_output(["git", "archive", commit, "icx_sql", "sql"], cwd=HERE.parent)
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder, filter="data")
    (folder / "sql").rename(folder / "icx_sql" / "sql")
    where = [sys.executable, "-c", "import icx_sql.sql; print(icx_sql.sql.__file__)"]
    imported = once(where, str(folder.parent), PYTHONPATH=str(folder))[1]
    assert imported.startswith(str(folder)), f"Python would run {imported}, and not the release."
    return folder
