"""What the commands say beside their results: notices, errors, progress and what to run next."""

import shlex
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import click

from ..engines import Row
from ..errors import AuditWarning
from ..presentation.layout import printable
from ..problems import COMMAND
from ..runs.run import Progress

# A run shorter than this needs no progress bar.
QUIET_SECONDS = 1.5
# A log gets a line this often, in place of a bar.
LOG_SECONDS = 5


def tell(message: str) -> None:
    click.echo(printable(message), err=True)


def tell_notices(notices: Iterable[Row]) -> None:
    for notice in notices:
        tell(f"{notice['severity'].capitalize()}: {COMMAND.notice(notice)}")


def tell_warning(warning: Warning | str) -> None:
    tell(f"Warning: {COMMAND.sentence(warning.cause) if isinstance(warning, AuditWarning) else warning}")


def suggest(arguments: list[str], purpose: str) -> None:
    click.echo(f"  icx-sql {shlex.join(arguments)}    # {purpose}")


@contextmanager
def progress_bar() -> Iterator[Progress]:
    started = time.monotonic()
    due = started + QUIET_SECONDS
    bar: Any = None

    def report(stage: str, share: float) -> None:
        nonlocal bar, due
        if (now := time.monotonic()) < due:
            return
        from tqdm import tqdm

        if not sys.stderr.isatty():
            left = tqdm.format_meter(share, 1, now - started, bar_format="{remaining} left")
            tell(f"{stage}: {share:.0%}, {left}")
            due = now + LOG_SECONDS
            return
        if bar is None:
            layout = "{desc} {percentage:3.0f}%|{bar}| {elapsed}, {remaining} left"
            bar = tqdm(desc=stage, total=1.0, initial=share, bar_format=layout, leave=False, miniters=0)
        bar.set_description_str(stage, refresh=False)
        bar.update(share - bar.n)

    try:
        yield report
    finally:
        if bar is not None:
            bar.close()
