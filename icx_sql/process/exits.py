"""The command's exit statuses."""

import os
import traceback

from ..problems import without_passwords
from ..version import VERSION

GATE_TRIPPED = 1
BAD_INPUT = 2
OUR_FAULT = 3
INTERRUPTED = 130


def fault_message(error: BaseException) -> str:
    cause = "".join(traceback.format_exception_only(error)).splitlines()[0]
    message = f"Error: icx-sql {VERSION} failed. This is a fault in icx-sql, and not in your input: {cause}"
    if os.environ.get("ICX_SQL_TRACEBACK") == "1":
        return without_passwords("".join(traceback.format_exception(error)) + message)
    return without_passwords(f"{message}\nRun it again with ICX_SQL_TRACEBACK=1, and report the traceback.")
