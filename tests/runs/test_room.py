"""Memory and disk: a budget that no run may fail by, and limits that are reported before any harm is done."""

import shutil
from dataclasses import replace
from types import SimpleNamespace

import duckdb
import pytest
from helpers import HIRING, cli, everything_in, shared_audit

import icx_sql
from icx_sql.engines import DuckDBEngine
from icx_sql.engines import duckdb as engine_module
from icx_sql.runs import run as runner

# A list cannot spill, and this one takes 80 MB.
GREEDY = "SELECT len(list(range)) AS n FROM range(10_000_000)"
# A limit of the user's takes the place of the budget.
WITHOUT_BUDGET = {"scorecard": False, "memory_limit": "1GB"}


@pytest.fixture
def large(monkeypatch):
    """Any table counts as large, and gets a budget of 40 MB."""
    monkeypatch.setattr(runner, "PARALLEL_ROWS", 0)
    monkeypatch.setattr(engine_module, "budget_for", lambda values, threads: 40 * 2**20)


def limit_of(engine):
    return engine.rows("SELECT current_setting('memory_limit') AS v")[0]["v"]


def results_in(db):
    return everything_in(db) | {"icx_audits": None}


@pytest.mark.slow
@pytest.mark.parametrize("greedy_step", ["profiles", "shells", "audit_neighbours"])
def test_a_step_that_does_not_fit_the_budget_runs_without_it(greedy_step, tmp_path, large, monkeypatch):
    usual = shared_audit(*HIRING, **WITHOUT_BUDGET)
    frugal = shutil.copy(shared_audit(*HIRING, **WITHOUT_BUDGET, k=1), tmp_path)
    limits, run = [], DuckDBEngine.run

    def greedily(engine, step):
        if step.name == greedy_step and step.kind != "drop":
            limits.extend([limit_of(engine), engine.rows(GREEDY), limit_of(engine)])
        run(engine, step)

    monkeypatch.setattr(DuckDBEngine, "run", greedily)
    icx_sql.audit(*HIRING, db=frugal, scorecard=False)
    assert limits[:2] == ["40.0 MiB", [{"n": 10_000_000}]]
    assert limits[2].endswith("GiB")
    assert results_in(frugal) == results_in(usual)


def test_a_limit_of_the_users_is_never_lifted(tmp_path, large, monkeypatch):
    db = shutil.copy(shared_audit(*HIRING, **WITHOUT_BUDGET), tmp_path)
    before, run = everything_in(db), DuckDBEngine.run

    def greedily(engine, step):
        run(engine, replace(step, statements=[GREEDY]) if step.name == "audit_neighbours" else step)

    monkeypatch.setattr(DuckDBEngine, "run", greedily)
    result = cli("audit", HIRING[0], "--spec", HIRING[1], "--db", db, "-k", 1, "--memory-limit", "60MB")
    assert (result.exit_code, "Raise --memory-limit" in result.stderr) == (2, True), result.stderr
    assert result.stderr.startswith("Warning: This audit may not fit in 60 MB"), result.stderr
    assert "--memory-limit 300MB or more" in result.stderr
    assert everything_in(db) == before


@pytest.mark.parametrize(("limit", "threads"), [("300MB", 1), ("2GB", 4), ("100GB", 8)])
def test_no_more_threads_run_than_fit_in_the_limit(limit, threads):
    engine = DuckDBEngine(duckdb.connect(config={"threads": 8}), {"memory_limit": limit})
    with engine.working():
        assert engine.workers == threads
    assert engine.rows("SELECT current_setting('threads') AS n") == [{"n": 8}]


def test_a_disk_without_room_is_reported_before_the_search(tmp_path, large, monkeypatch):
    db, stages = tmp_path / "audits.duckdb", set()
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: SimpleNamespace(free=0))
    with pytest.raises(icx_sql.AuditError, match=r"which has 0 MB free\. .* give db= a file on another disk"):
        icx_sql.audit(*HIRING, db=db, progress=lambda stage, share: stages.add(stage))
    assert stages == {"Reading the source", "Preparing the rows"}
    assert not db.exists()

    monkeypatch.setattr(shutil, "disk_usage", lambda folder: SimpleNamespace(free=100))
    with pytest.warns(icx_sql.SlowRunWarning, match="is likely to need"):
        assert len(icx_sql.audit(*HIRING, db=db, scorecard=False).scores.to_dicts()) == 6


def test_no_room_to_spill_is_put_down_to_the_disk(tmp_path):
    settings = {"memory_limit": "20MB", "max_temp_directory_size": "1MB", "temp_directory": str(tmp_path)}
    engine = DuckDBEngine(duckdb.connect(config=settings))
    with pytest.raises(icx_sql.AuditError, match="Free some disk space"), engine.explaining("Spilling"):
        engine.rows("CREATE TABLE large AS SELECT random() FROM range(10_000_000)")


def test_a_budget_that_cannot_be_reached_is_done_without(tmp_path, large, monkeypatch):
    monkeypatch.setattr(engine_module, "budget_for", lambda values, threads: 1000)
    (tmp_path / "blocked").write_text("Nothing can spill here.")
    with duckdb.connect(tmp_path / "audits.duckdb") as callers:
        callers.execute("SET temp_directory = ?", [str(tmp_path / "blocked")]).fetchall()
        result = icx_sql.audit(*HIRING, db=tmp_path / "audits.duckdb", scorecard=False)
    assert result.scores.to_dicts() == icx_sql.open_audit(shared_audit(*HIRING, **WITHOUT_BUDGET)).scores.to_dicts()
