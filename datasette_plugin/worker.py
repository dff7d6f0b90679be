"""Run one audit for the site: its order on standard input, its progress as lines of JSON on standard output."""

import json
import sys
import warnings
from typing import Any

import icx_sql
from icx_sql.errors import SlowRunWarning


def report(**news: Any) -> None:
    print(json.dumps(news), flush=True)


def main() -> int:
    def progress(stage: str, share: float) -> None:
        report(stage=stage, share=share)

    order = json.load(sys.stdin)
    # The overview shows the others.
    warnings.simplefilter("ignore", icx_sql.AuditWarning)
    warnings.simplefilter("always", SlowRunWarning)
    warnings.showwarning = lambda message, *_, **__: report(warning=str(message))
    try:
        if "rows_of" in order:
            icx_sql.open_audit(order["db"], order["rows_of"], schema=order.get("schema")).rerun(
                order["spec"], progress=progress
            )
        else:
            icx_sql.audit(**order, progress=progress)
    except icx_sql.AuditError as error:
        report(errors=error.problems)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
