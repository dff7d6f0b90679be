"""Do a run, a removal, a check or a plan. It reads its order, and prints its news, as lines of JSON."""

import json
import os
import signal
import sys
import threading
import time
import warnings
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import icx_sql
from icx_sql.engines import is_url
from icx_sql.process.signals import tidy_ending

from .spec_form.messages import FORM
from .uploads import without_folder

# How long a worker that was told to stop may spend tidying up.
GRACE_SECONDS = 5
STOPPED = 130


def report(**news: Any) -> None:
    print(json.dumps(news, default=str), flush=True)


def report_warning(warning: Warning | str) -> None:
    report(warning=FORM.sentence(warning.cause) if isinstance(warning, icx_sql.AuditWarning) else str(warning))


def stop_when_input_ends() -> None:
    """The site has cancelled the job, or has gone."""
    os.read(sys.stdin.fileno(), 1)
    signal.raise_signal(signal.SIGINT)
    time.sleep(GRACE_SECONDS)
    os._exit(STOPPED)


def carry_out(order: dict[str, Any]) -> None:
    def progress(stage: str, share: float) -> None:
        report(stage=stage, share=share)

    db, schema = order["db"], order.get("schema")
    if "remove" in order:
        progress("Removing the tables and erasing their rows", 0.5)
        removal = icx_sql.remove_audit(db, order["remove"], schema=schema)
        if removal and removal.kept:
            report(warning=f"The audit did not create these, so they stay: {', '.join(removal.kept)}.")
    elif "check" in order:
        import pyarrow

        # The new rows are a file with its way of reading, or one person with a text for each column.
        rows = order.get("file") or pyarrow.table({name: [text] for name, text in order["person"].items()})
        checked = icx_sql.open_audit(db, order["check"], schema=schema).check(rows, **order.get("reading", {}))
        report(rows=checked.details, notices=checked.notices)
    elif "raises" in order:
        plan = icx_sql.open_audit(db, order["raises"], schema=schema).raises(**order["terms"])
        report(rows=plan.gaps, filing=plan.filing)
    elif "rows_of" in order:
        icx_sql.open_audit(db, order["rows_of"], schema=schema).rerun(order["spec"], progress=progress)
    else:
        icx_sql.audit(**order, progress=progress)


@tidy_ending()
def main() -> int:
    # A site that was started in the background passes on an instruction to ignore this signal.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # Most warnings are stored, and the overview shows them. One about time cannot wait.
    warnings.simplefilter("ignore", icx_sql.AuditWarning)
    warnings.simplefilter("always", icx_sql.SlowRunWarning)
    warnings.showwarning = lambda warning, *_, **__: report_warning(warning)
    try:
        order = json.loads(sys.stdin.readline())
        threading.Thread(target=stop_when_input_ends, daemon=True).start()
        with nullcontext() if is_url(order["db"]) else without_folder(Path(order["db"])):
            carry_out(order)
    except icx_sql.AuditError as error:
        rows = [FORM.row(cause) for cause in error.causes]
        report(errors=[row["message"] for row in rows], error_rows=rows)
        return 2
    except (KeyboardInterrupt, BrokenPipeError):
        return STOPPED
    return 0


if __name__ == "__main__":
    sys.exit(main())
