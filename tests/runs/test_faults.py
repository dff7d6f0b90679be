"""Real kills, signals, full disks and races. The previous audit and every review survive, and the next run works."""

import shutil
import signal
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import duckdb
import httpx
import numpy as np
import pandas as pd
import pytest
from helpers import HIRING, TESTS, cli, column, everything_in, shared_audit, start
from site_helpers import eventually, serving

import icx_sql
from datasette_icx_sql.workspace import Workspace
from icx_sql.reviews.log import Reviews

FLAGS = ["--outcome", "y", "--positive", "1", "--no-scorecard", "--name", "audit"]


@pytest.fixture
def db(tmp_path):
    (folder := tmp_path / "work").mkdir()
    for file in HIRING:
        shutil.copy(file, folder)
    shutil.copy(shared_audit(*HIRING), folder / "audits.duckdb")
    Reviews(folder / "audits.duckdb").add("audit", "0", "unjustified", "first", "officer", "")
    return folder / "audits.duckdb"


def killed_along_the_way(task, db):
    subprocess.run([sys.executable, TESTS / "support/dying.py", task, db.parent], check=True)
    return sorted(db.parent.parent.glob(f"work-*/{db.name}"))


def random_table(path, rows, columns):
    numbers = pd.DataFrame(np.random.default_rng(0).random((rows, columns))).add_prefix("x")
    numbers.assign(y=numbers.index % 2).to_parquet(path)
    return path


def assert_carries_on(db):
    assert [review.note for review in Reviews(db).of("audit")] == ["first"]
    assert column(icx_sql.audit(*HIRING, db=db, k=1, scorecard=False).metrics, "k") == [1]


def k_in_snapshot(db):
    with closing(sqlite3.connect(db.with_suffix(".snapshot.sqlite"))) as connection:
        return connection.execute("SELECT k, (SELECT count(*) FROM audit_neighbours) FROM audit_metrics").fetchone()


@pytest.mark.slow
def test_kills_throughout_a_run(db):
    before = everything_in(db)
    *unfinished, committed = killed_along_the_way("audit", db)
    assert len(unfinished) > 8
    for copy in unfinished:
        assert everything_in(copy) == before, copy
    survivor = everything_in(committed)
    for copy in (unfinished[0], unfinished[-1], committed):
        assert_carries_on(copy)
    assert everything_in(committed) | {"icx_audits": None} == survivor | {"icx_audits": None}


@pytest.mark.slow
def test_kills_throughout_a_snapshot(db):
    Workspace(db, print).refresh()
    icx_sql.audit(*HIRING, db=db, k=1)
    copies = killed_along_the_way("snapshot", db)
    assert [k_in_snapshot(copy) for copy in copies] == [(3, 18)] * len(copies)
    assert len(copies) > 3
    Workspace(copies[-1], print).refresh()
    assert k_in_snapshot(copies[-1]) == (1, 6)
    assert_carries_on(copies[-1])


@pytest.mark.slow
def test_a_kill_among_reviews_loses_none_that_was_confirmed(db):
    script = (
        "import itertools, pathlib, sys, icx_sql.reviews.log as r\nfor n in itertools.count():\n"
        "  r.Reviews(pathlib.Path(sys.argv[1])).add(sys.argv[2], str(n), 'open', 'x' * 9000, 'a', '')\n"
        "  print(n, flush=True)"
    )
    for name in "abc":
        with subprocess.Popen([sys.executable, "-c", script, db, name], stdout=subprocess.PIPE, text=True) as writer:
            confirmed = [writer.stdout.readline() for _ in range(20)]
            writer.kill()
            confirmed += writer.stdout.readlines()
        kept = Reviews(db).of(name)[::-1]
        assert [review.id for review in kept][: len(confirmed)] == [line.strip() for line in confirmed]
        assert {len(review.note) for review in kept} == {9000}
    assert_carries_on(db)


@pytest.mark.slow
def test_ctrl_c_and_a_second_run_during_a_long_search(db, tmp_path):
    before = everything_in(db)
    # A shell starts background jobs with this signal ignored.
    listening = "signal.signal(signal.SIGINT, signal.default_int_handler)"
    # However fast the machine, the run says when its search begins.
    listening += "; import icx_sql.runs.run as run; run.NOTICEABLE_SECONDS = 0"
    with start("audit", random_table(tmp_path / "t.parquet", 15_000, 40), *FLAGS, "--db", db, before=listening) as run:
        said = []
        for line in run.stderr:
            said.append(line)
            if "quadratic" in line:
                break
        else:
            pytest.fail(f"The run ended with status {run.wait()} before its search: {''.join(said)}")
        second = cli("audit", HIRING[0], "--spec", HIRING[1], "--db", db)
        run.send_signal(signal.SIGINT)
        errors = run.stderr.read()
    assert (run.returncode, "Interrupted" in errors, "Traceback" in errors) == (130, True, False)
    assert (second.exit_code, "is locked" in second.stderr) == (2, True)
    assert everything_in(db) == before
    assert_carries_on(db)


@pytest.mark.slow
@pytest.mark.parametrize("existing", [True, False])
def test_runs_that_start_together_take_turns_or_are_refused(db, existing):
    target = db if existing else db.with_name("new.duckdb")
    runs = {
        k: start("audit", HIRING[0], "--spec", HIRING[1], "--db", target, "-k", k, "--no-scorecard") for k in (1, 2, 4)
    }
    errors = {k: run.communicate()[1] for k, run in runs.items()}
    assert all("is locked" in errors[k] for k, run in runs.items() if run.returncode), errors
    result = icx_sql.open_audit(target)
    assert runs[result.spec.k].returncode == 0
    assert len(result.neighbours.to_dicts()) == 6 * result.spec.k


@pytest.mark.slow
@pytest.mark.parametrize(("room", "rows"), [(0, 2_000), (600_000, 150_000)])
def test_a_disk_that_fills(db, tmp_path, room, rows):
    before, size = everything_in(db), (db.stat().st_size + room if room else 100_000)
    full = f"resource.setrlimit(resource.RLIMIT_FSIZE, ({size}, {size}))"
    run = start("audit", random_table(tmp_path / "t.parquet", rows, 2), *FLAGS, "--db", db, before=full)
    errors = run.communicate()[1]
    assert (run.returncode, "Free some disk space" in errors, "Traceback" in errors) == (2, True, False), errors
    assert everything_in(db) == before
    assert_carries_on(db)


@pytest.mark.slow
def test_reruns_while_the_site_is_serving(db):
    with serving("serve", db) as link, httpx.Client(trust_env=False) as client, ThreadPoolExecutor(1) as pool:
        client.get(link)
        page, seen = link.split("/-/sign-in")[0] + "/audit/individual/0.json", set()

        def neighbours():
            case = client.get(page).raise_for_status().json()
            seen.add((case["scores"]["neighbour_count"], len(case["comparison"]["others"])))
            return case["scores"]["neighbour_count"]

        reading = pool.submit(eventually, lambda: neighbours() == 1)
        for k in (2, 4, 1):
            icx_sql.audit(*HIRING, db=db, k=k)
        reading.result()
    assert all(count == listed for count, listed in seen)
    assert_carries_on(db)


def test_a_later_format_is_refused_and_left_alone(db):
    with duckdb.connect(db) as connection:
        connection.execute("UPDATE icx_audits SET format_version = 99").fetchall()
    before = everything_in(db)
    for command in (["show", db, 0], ["serve", db], ["audit", HIRING[0], "--spec", HIRING[1], "--db", db]):
        result = cli(*command)
        assert (result.exit_code, "Upgrade icx-sql" in result.stderr) == (2, True), result.stderr
    assert everything_in(db) == before
    with closing(sqlite3.connect(Reviews(db).path)) as connection:
        connection.execute("PRAGMA user_version = 99")
    with pytest.raises(icx_sql.AuditError, match="Upgrade icx-sql"):
        Reviews(db).of("audit")
