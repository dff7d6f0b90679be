"""python dying.py audit|snapshot FOLDER: for each of some steps, work on a copy of FOLDER and die there."""

import os
import shutil
import signal
import sys
from inspect import isgenerator
from itertools import count, islice

from datasette_icx_sql.workspace import Workspace
from icx_sql import audit, results
from icx_sql.engines import Engine
from icx_sql.snapshot.table import Table

# A step ends with a call of one of these. An audit's last comes after the commit, and before the file is closed.
STEPS = {
    "audit": [(Engine, "run"), (results.Audit, "__init__")],
    "snapshot": [(Table, "copy")],
}
# Adjacent steps leave much the same on disk, so it dies at only one in this many, and at each of the last two.
STRIDE = 6


def work_until(fatal, task, folder):
    steps = count(1)

    def mortal(function):
        def call(*arguments):
            result = function(*arguments)
            # Copying a table is a generator.
            done = list(result) if isgenerator(result) else result
            if next(steps) == fatal:
                os.kill(os.getpid(), signal.SIGKILL)
            return done

        return call

    for owner, name in STEPS[task]:
        setattr(owner, name, mortal(getattr(owner, name)))
    if task == "audit":
        # A scorecard adds only scratch steps, and each run would import scikit-learn for it.
        audit(f"{folder}/hiring.csv", f"{folder}/hiring.toml", db=f"{folder}/audits.duckdb", k=1, scorecard=False)
    else:
        Workspace(f"{folder}/audits.duckdb", print).refresh()


def dies_at(fatal, task, original):
    """Whether the task has that many steps. If so, the copy that it died in stays."""
    copy = f"{original}-{fatal:03}"
    shutil.rmtree(copy, ignore_errors=True)
    shutil.copytree(original, copy)
    if os.fork() == 0:
        work_until(fatal, task, copy)
        os._exit(0)
    status = os.wait()[1]
    assert status in (0, signal.SIGKILL), status
    if not status:
        shutil.rmtree(copy)
    return bool(status)


if __name__ == "__main__":
    beyond = next(fatal for fatal in count(1, STRIDE) if not dies_at(fatal, *sys.argv[1:]))
    last_two = list(islice((fatal for fatal in range(beyond - 1, 0, -1) if dies_at(fatal, *sys.argv[1:])), 2))
    assert len(last_two) == 2
