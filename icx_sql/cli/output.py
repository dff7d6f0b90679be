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


def tell(message: str) -> None:
    click.echo(printable(message), err=True)


def tell_notices(notices: Iterable[Row]) -> None:
    for notice in notices:
        tell(f"{notice['severity'].capitalize()}: {notice['message']}")


@contextmanager
def progress_bar() -> Iterator[Progress]:
    started = time.monotonic()
    bar: Any = None

    def report(stage: str, share: float) -> None:
        nonlocal bar
        if bar is None and time.monotonic() - started > QUIET_SECONDS:
            from tqdm import tqdm

            live = sys.stderr.isatty()
            bar_format = "{desc} {percentage:3.0f}%" + ("|{bar}| {elapsed}" if live else " ({elapsed})\n")
            bar = tqdm(
                desc=stage, total=1.0, initial=share, bar_format=bar_format, leave=False, miniters=0,
                mininterval=0.1 if live else 5,
            )  # fmt: skip
        if bar is not None:
            bar.set_description_str(stage, refresh=False)
            bar.update(share - bar.n)

    try:
        yield report
    finally:
        if bar is not None:
            bar.close()
