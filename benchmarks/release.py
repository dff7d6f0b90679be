"""This tree against the first release, which is taken from the clone's history."""

import io
import subprocess
import sys
import tarfile
from pathlib import Path

from measure import HERE, cell, in_turns, once, print_table, whole_audit
from ties import in_threes
from workloads import Workloads

RELEASE = "14180c4"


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
        before, *now = in_turns(
            whole_audit(*workload, PYTHONPATH=str(folder)),
            whole_audit(*workload, "--no-scorecard"),
            whole_audit(*workload),
            at_least=2,
        )
        rows.append([title, cell(before), *(f"{cell(side)} ({side.whole / before.whole:.2f})" for side in now)])
    print_table("Against the first release", ["Workload", RELEASE, "`--no-scorecard` (ratio)", "Default (ratio)"], rows)


def unpack_release(folder: Path) -> Path:
    """Laid out as it is installed, so that it runs on the same Python and libraries as this tree."""
    archive = subprocess.check_output(["git", "archive", RELEASE, "icx_sql", "sql"], cwd=HERE.parent)
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder, filter="data")
    (folder / "sql").rename(folder / "icx_sql" / "sql")
    where = [sys.executable, "-c", "import icx_sql.sql; print(icx_sql.sql.__file__)"]
    imported = once(where, str(folder.parent), PYTHONPATH=str(folder))[1]
    assert imported.startswith(str(folder)), f"Python would run {imported}, and not the release."
    return folder
