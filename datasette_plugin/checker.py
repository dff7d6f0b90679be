"""Check new rows for the site, in a process of its own: its order on standard input, its answer on standard output."""

import json
import subprocess
import sys
import warnings
from typing import Any

import icx_sql
from icx_sql import AuditError
from icx_sql.problems import SPEC, Problem
from icx_sql.process.signals import tidy_ending


def check_in_child(order: dict[str, Any]) -> dict[str, Any]:
    """The site's own process could not keep a lock on the database, and should not share a large check's crash."""
    command = [sys.executable, "-P", "-m", __name__]
    child = subprocess.run(command, input=json.dumps(order), stdout=subprocess.PIPE, text=True, check=False)
    if child.returncode:
        message = "The check stopped unexpectedly, perhaps out of memory. Try again, or with fewer rows."
        raise AuditError(Problem.of_text(message))
    answer: dict[str, Any] = json.loads(child.stdout)
    if "errors" in answer:
        raise AuditError(*map(Problem.of_row, answer["errors"]))
    return answer


def carry_out(order: dict[str, Any]) -> dict[str, Any]:
    """The order has a `file` with its `reading`, or one `person` with a text for each column."""
    audit = icx_sql.open_audit(order["db"], order["name"], schema=order.get("schema"))
    if "person" in order:
        import pyarrow

        cells = {name: pyarrow.array([text], pyarrow.string()) for name, text in order["person"].items()}
        checked = audit.check(pyarrow.table(cells))
    else:
        checked = audit.check(order["file"], **order["reading"])
    return {"rows": checked.details, "notices": checked.notices}


@tidy_ending()
def main() -> None:
    # The answer has them, as notices.
    warnings.simplefilter("ignore", icx_sql.AuditWarning)
    try:
        answer = carry_out(json.load(sys.stdin))
    except AuditError as error:
        answer = {"errors": [SPEC.row(cause) for cause in error.causes]}
    json.dump(answer, sys.stdout, default=str)


if __name__ == "__main__":
    main()
