"""Wrap standard output and error, so that a closed pipe does not stop a run, and a full disk is reported."""

import errno
import io
import os
import sys
from typing import Any


class _Outlet(io.RawIOBase):
    """Discards output once a write has failed. With `holds_results`, it raises any failure but a closed pipe, once."""

    def __init__(self, raw: Any, holds_results: bool) -> None:
        self._raw, self._holds_results, self._has_failed = raw, holds_results, False

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return int(self._raw.fileno())

    def isatty(self) -> bool:
        return bool(self._raw.isatty())

    def write(self, data: Any) -> int | None:
        if not self._has_failed:
            try:
                written: int | None = self._raw.write(data)
                return written
            except OSError as error:
                self._has_failed = True
                if self._holds_results and not _is_closed(error):
                    message = f"Cannot write to standard output, so it is incomplete: {error.strerror}"
                    raise OSError(error.errno, message) from None
        return len(data)


def _is_closed(error: OSError) -> bool:
    # Windows reports a closed pipe as an invalid argument.
    return isinstance(error, ConnectionError) or error.errno in (errno.EBADF, errno.EINVAL)


def guard_streams() -> None:
    # The next file to be opened would take a closed stream's number, and receive what libraries print there.
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(descriptor, True)
    os.close(descriptor)
    sys.stdout = _guarded(sys.stdout, 1, holds_results=True)
    sys.stderr = _guarded(sys.stderr, 2, holds_results=False)


def _guarded(stream: Any, descriptor: int, holds_results: bool) -> io.TextIOWrapper:
    if stream is None:
        raw, encoding = io.FileIO(descriptor, "w", closefd=False), "utf-8"
    else:
        # With PYTHONUNBUFFERED, the buffer is the raw file itself.
        raw, encoding = getattr(stream.buffer, "raw", stream.buffer), stream.encoding
    # The buffer carries on after a partial write, and so meets the error of a full disk.
    buffer = io.BufferedWriter(_Outlet(raw, holds_results))
    return io.TextIOWrapper(buffer, encoding, errors="backslashreplace", line_buffering=True)
