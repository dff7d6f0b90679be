"""Standard error: notices, errors and progress."""

import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import click

from ..engines import Row
from ..runner import Progress
from ..terminal import printable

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
def progress_bar() -> Iterator[Progress]:
    due = time.monotonic() + QUIET_SECONDS
    bar: Any = None

    def report(stage: str, share: float) -> None:
        nonlocal bar, due
        if time.monotonic() < due:
            return
        if not sys.stderr.isatty():
            tell(f"{stage}: {share:.0%}")
            due = time.monotonic() + LOG_SECONDS
            return
        if bar is None:
            from tqdm import tqdm

            bar_format = "{desc} {percentage:3.0f}%|{bar}| {elapsed}"
            bar = tqdm(desc=stage, total=1.0, initial=share, bar_format=bar_format, leave=False, miniters=0)
        bar.set_description_str(stage, refresh=False)
        bar.update(share - bar.n)

    try:
        yield report
    finally:
        if bar is not None:
            bar.close()
