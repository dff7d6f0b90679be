"""Run a command as its own process, and note its time and peak memory."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np

HERE = Path(__file__).parent
ICX_SQL = Path(sys.executable).with_name("icx-sql")
# A quick command is repeated, and its best time kept, until this much time is spent.
REPEAT_SECONDS, MOST_REPEATS = 8, 10


@dataclass
class Measure:
    whole: float
    megabytes: float
    search: float | None = None
    radii: np.ndarray | None = None


def cell(measure: Measure, seconds: float | None = None) -> str:
    return f"{seconds or measure.whole:.2f} s, {measure.megabytes:,.0f} MB"


def once(arguments: list[object], folder: str | None = None, **variables: str) -> tuple[Measure, str]:
    # Where a machine sets these, NumPy is held to slow kernels and every import is compiled anew.
    handicaps = ("OPENBLAS_", "PYTHONDONTWRITEBYTECODE")
    environment = {key: value for key, value in os.environ.items() if not key.startswith(handicaps)}
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        # A child's peak memory starts at its parent's, so a small launcher does the measuring.
        launcher = [sys.executable, "-S", str(HERE / "launch.py"), *map(str, arguments)]
        done = subprocess.run(launcher, stdout=output, stderr=errors, env=environment | variables, cwd=folder)
        output.seek(0), errors.seek(0)
        if done.returncode:
            raise RuntimeError(f"{arguments} failed:\n{errors.read()}")
        *printed, usage = output.read().splitlines()
        return Measure(*json.loads(usage)), "\n".join(printed)


def in_turns(*sides: Callable[[], Measure], at_least: int = 1) -> list[Measure]:
    """The best of each side. They alternate, so that a slow spell of the machine falls on all of them."""
    runs: list[list[Measure]] = [[] for _ in sides]
    for _ in range(MOST_REPEATS):
        for side, measures in zip(sides, runs, strict=True):
            if len(measures) < at_least or sum(measure.whole for measure in measures) < REPEAT_SECONDS:
                measures.append(side())
    return [best_of(measures) for measures in runs]


def best_of(measures: list[Measure]) -> Measure:
    searches = [measure.search for measure in measures if measure.search is not None]
    whole, megabytes = min(m.whole for m in measures), max(m.megabytes for m in measures)
    return Measure(whole, megabytes, min(searches, default=None), measures[0].radii)


def contender(name: str, source: Path, spec: Path, k: int = 5, threads: int = 0) -> Callable[[], Measure]:
    def measure_once() -> Measure:
        with tempfile.TemporaryDirectory() as folder:
            radii = Path(folder, "radii.npy")
            measure, printed = once([sys.executable, HERE / "contenders.py", name, source, spec, k, threads, radii])
            return Measure(measure.whole, measure.megabytes, float(printed.splitlines()[-1]), np.load(radii))

    return measure_once


def command(*arguments: object, **variables: str) -> Callable[[], Measure]:
    """The command, run in an empty folder with these environment variables."""

    def measure_once() -> Measure:
        with tempfile.TemporaryDirectory() as folder:
            return once([sys.executable, "-m", "icx_sql", *arguments], folder, **variables)[0]

    return measure_once


def whole_audit(source: Path, spec: Path, *flags: object, **variables: str) -> Callable[[], Measure]:
    return command("audit", source, "--spec", spec, *flags, **variables)


def print_table(title: str, header: list[str], rows: Iterable[list[object]]) -> None:
    print(f"\n## {title}\n")
    for row in chain([header, ["---"] * len(header)], rows):
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
