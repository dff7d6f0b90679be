"""Standard error: notices, errors and progress."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import click

from ..engines import Row
from ..presentation.layout import printable
from ..presentation.time_left import TimeLeft
from ..runs.run import Progress

# A run shorter than this needs no progress bar.
QUIET_SECONDS = 1.5
# A log gets a line this often, in place of a bar.
LOG_SECONDS = 5


def tell(message: str) -> None:
    click.echo(printable(message), err=True)


def tell_notices(notices: Iterable[Row]) -> None:
    for notice in notices:
        tell(f"{notice['severity'].capitalize()}: {notice['message']}")


@contextmanager
def progress_bar(clock: Callable[[], float] = time.monotonic) -> Iterator[Progress]:
    due, time_left = clock() + QUIET_SECONDS, TimeLeft(clock)
    bar: Any = None

    def report(stage: str, share: float) -> None:
        nonlocal bar, due
        estimate = time_left.at(share)
        if clock() < due:
            return
        if not sys.stderr.isatty():
            tell(f"{stage}: {share:.0%}, {estimate}" if estimate else f"{stage}: {share:.0%}")
            due = clock() + LOG_SECONDS
            return
        if bar is None:
            from tqdm import tqdm

            # tqdm puts a comma before the postfix, if there is one.
            layout = "{desc} {percentage:3.0f}%|{bar}| {elapsed}{postfix}"
            bar = tqdm(
                desc=stage, total=1.0, initial=share, postfix=estimate, bar_format=layout, leave=False, miniters=0
            )
        bar.set_description_str(stage, refresh=False)
        bar.set_postfix_str(estimate, refresh=False)
        bar.update(share - bar.n)

    try:
        yield report
    finally:
        if bar is not None:
            bar.close()
