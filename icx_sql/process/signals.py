"""Tidy up when the process is told to end, as it does after Ctrl-C."""

import atexit
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

# Windows has no SIGHUP.
_ENDINGS = [number for number in signal.Signals if number.name in ("SIGTERM", "SIGHUP")]


@contextmanager
def tidy_ending() -> Iterator[None]:
    """Wrap a whole process: SIGTERM and SIGHUP raise KeyboardInterrupt, and after the clean-up end it as usual."""
    received: list[int] = []

    def interrupt(number: int, _: FrameType | None) -> None:
        received.append(number)
        # A closing terminal sends its signal twice, and the second must not cut the tidying short.
        if len(received) == 1:
            raise KeyboardInterrupt

    def pass_on() -> None:
        if received:
            signal.signal(received[0], signal.SIG_DFL)
            signal.raise_signal(received[0])

    # atexit runs this last, after every temporary folder is deleted.
    atexit.register(pass_on)
    for number in _ENDINGS:
        # One that is ignored, as under nohup, stays so.
        if signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, interrupt)
    try:
        yield
    except KeyboardInterrupt:
        if not received:
            raise
