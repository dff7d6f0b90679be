"""python dying.py audit|snapshot FOLDER: for each step in turn, work on a copy of FOLDER and die there."""

import os
import shutil
import signal
import sys
from itertools import count

from datasette_icx_sql.workspace import Workspace
from icx_sql import audit, results
from icx_sql.engines import Engine
from icx_sql.storage import snapshot, snapshot_copying

# A step ends with a call of one of these. An audit's last comes after the commit, and before the file is closed.
STEPS = {
    "audit": [(Engine, "run"), (results.Audit, "__init__")],
    "snapshot": [(snapshot, "copy_table"), (snapshot_copying, "copy_table")],
}


def work_until(fatal, task, folder):
    steps = count(1)

    def mortal(function):
        def call(*arguments):
            function(*arguments)
            if next(steps) == fatal:
                os.kill(os.getpid(), signal.SIGKILL)

        return call

    for owner, name in STEPS[task]:
        setattr(owner, name, mortal(getattr(owner, name)))
    if task == "audit":
        # A scorecard adds only scratch steps, and each run would import scikit-learn for it.
        audit(f"{folder}/hiring.csv", f"{folder}/hiring.toml", db=f"{folder}/audits.duckdb", k=1, scorecard=False)
    else:
        Workspace(f"{folder}/audits.duckdb", print).refresh()


if __name__ == "__main__":
    task, original = sys.argv[1:]
    for fatal in count(1):
        copy = shutil.copytree(original, f"{original}-{fatal:03}")
        if os.fork() == 0:
            work_until(fatal, task, copy)
            os._exit(0)
        if (status := os.wait()[1]) != signal.SIGKILL:
            shutil.rmtree(copy)
            sys.exit(bool(status))
