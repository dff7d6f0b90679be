"""What is particular to PostgreSQL: privileges, faults, scripts, dbt, Ibis and the commands."""

import json
import shutil
import sqlite3
import subprocess
import sys
from pathlib import Path

import ibis
import pyarrow.csv
import pyarrow.parquet
import pytest
from helpers import HIRING, cli, five
from site_helpers import Visitor
from test_conformance import awkward_table
from warehouses import PASSWORD, load_postgres, postgres_rows, require

import icx_sql
from datasette_icx_sql import server
from datasette_icx_sql.workspace import Workspace
from icx_sql import AuditError


@pytest.fixture
def url(postgres, tmp_path, monkeypatch):
    """With the hiring table, and an empty schema for results."""
    monkeypatch.chdir(tmp_path)
    load_postgres(postgres, "Hiring", pyarrow.csv.read_csv(HIRING[0]))
    postgres_rows(postgres, "DROP SCHEMA IF EXISTS results CASCADE; CREATE SCHEMA results")
    return postgres


def audit(url, **more):
    return icx_sql.audit(url, HIRING[1], table="public.Hiring", schema="results", **more)


def stored_k(url):
    return postgres_rows(url, "SELECT k, (SELECT max(rank) FROM results.audit_neighbours) FROM results.audit_metrics")


def test_the_commands_work_there_and_never_show_the_password(url, tmp_path):
    where = ("--schema", "results")
    runs = [
        cli("audit", url, "--table", "Hiring", "--spec", HIRING[1], *where),
        cli("audit", url, "--table", "Hiring", "--spec", HIRING[1], *where, "--name", "Two", "-k", 2),
        cli("show", url, 0, "--name", "audit", *where),
        cli("compare", url, "audit", "two", *where),
        cli("report", url, "-o", "report.html", "--name", "two", *where),
        cli("snapshot", url, "-o", "export.sqlite", *where),
    ]
    assert [run.exit_code for run in runs] == [0] * 6, [run.stderr for run in runs]
    assert "icx-sql serve postgresql://owner@127.0.0.1:" in runs[0].stdout
    assert all("cop" in run.stderr.lower() for run in runs[2:])
    wrong = [
        url.replace("owner", "nobody"),
        url.replace(PASSWORD, f"{PASSWORD}%"),
        url.replace(PASSWORD, f"a@{PASSWORD}"),
    ]
    failures = [cli("show", bad, 0) for bad in (*wrong, url.replace(PASSWORD, f"{PASSWORD}/a"))]
    failures += [cli("audit", url, "--table", "hirng", "--spec", HIRING[1]), cli("audit", url, "--spec", HIRING[1])]
    assert {run.exit_code for run in failures} == {2}
    kept = str(postgres_rows(url, "SELECT * FROM results.icx_audits")) + (tmp_path / "report.html").read_text()
    assert PASSWORD not in kept + "".join(run.output for run in runs + failures)


def test_the_site_follows_a_warehouse_and_reruns_in_it(url):
    audit(url)
    workspace = Workspace(url, lambda message: None, "results")
    officer = Visitor(server.build(workspace), "officer")
    assert officer.json("/-/icx/audit/individual/0")["flagged"]
    form = officer.json("/-/icx/audit/similarity")["fields"] | {"k": "2"}
    assert "Overview" in officer.finish(officer.submit("/-/icx/audit/similarity", form)).text
    assert postgres_rows(url, "SELECT k FROM results.audit_2_metrics") == [(2,)]
    workspace.close()


def test_reading_the_source_is_enough_and_a_missing_privilege_is_named(url):
    postgres_rows(url, f"CREATE ROLE analyst LOGIN PASSWORD '{PASSWORD}'; GRANT USAGE ON SCHEMA results TO analyst")
    analyst = url.replace("owner", "analyst")
    for grant, problem in (
        ("", "permission denied for table"),
        ('SELECT ON "Hiring"', "CREATE on the schema 'results'"),
    ):
        if grant:
            postgres_rows(url, f"GRANT {grant} TO analyst")
        with pytest.raises(AuditError, match=problem):
            audit(analyst)
    postgres_rows(url, "GRANT CREATE ON SCHEMA results TO analyst")
    assert audit(analyst).metrics.to_dicts()[0]["licc"] == 1


@pytest.mark.parametrize("share", [0.3, 0.95])
@pytest.mark.parametrize("fault", ["dropped", "interrupted"])
def test_a_broken_run_leaves_the_previous_audit(url, fault, share):
    def sabotage(stage, done):
        if done > share and fault == "interrupted":
            raise KeyboardInterrupt
        if done > share:
            postgres_rows(
                url, "SELECT pg_terminate_backend(pid, 2000) FROM pg_stat_activity WHERE application_name = 'icx-sql'"
            )

    audit(url)
    with (
        pytest.raises(KeyboardInterrupt)
        if fault == "interrupted"
        else pytest.raises(AuditError, match="connection was lost")
    ):
        audit(url, k=2, progress=sabotage)
    assert stored_k(url) == [(3, 3)]
    audit(url, k=2)
    assert stored_k(url) == [(2, 2)]


def test_a_cancelled_statement_or_a_dependent_view_is_explained(url):
    audit(url)
    with pytest.raises(AuditError, match="raise statement_timeout"):
        audit(f"{url}?options=-c%20statement_timeout%3D1", k=2)
    postgres_rows(url, "CREATE VIEW results.mine AS SELECT * FROM results.audit_scores")
    with pytest.raises(AuditError, match="Drop what depends"):
        audit(url, k=2)
    postgres_rows(url, "CREATE TABLE results.other_scores (precious INTEGER)")
    with pytest.raises(AuditError, match="other_scores that is not part"):
        audit(url, name="other")
    assert stored_k(url) == [(3, 3)]


def test_an_ibis_expression_is_audited_where_it_lives(url):
    backend = ibis.connect(url)
    hiring = backend.table("Hiring")
    for _ in range(2):
        scores = icx_sql.audit(hiring.filter(hiring.id >= 0), HIRING[1], schema="results").scores.to_ibis()
    assert scores.get_backend() is backend
    assert scores.filter(scores.flagged).id.to_pyarrow().to_pylist() == [0]
    with pytest.raises(AuditError, match="needs an id column"):
        icx_sql.audit(hiring, {"outcome": icx_sql.audit(*HIRING).spec.outcome})


def test_rows_leave_only_on_request(url, tmp_path):
    with sqlite3.connect(tmp_path / "old.db") as connection:
        pyarrow.csv.read_csv(HIRING[0]).to_pandas().to_sql("hiring", connection, index=False)
    table = ibis.sqlite.connect(tmp_path / "old.db").table("hiring")
    with pytest.raises(AuditError, match=r"not sqlite.*copy=True"):
        icx_sql.audit(table, HIRING[1])
    assert icx_sql.audit(table, HIRING[1], copy=True).metrics.to_dicts()[0]["licc"] == 1
    for source, name in ((url, "Hiring"), ("sqlite://old.db", "hiring")):
        copied = cli("audit", source, "--table", name, "--spec", HIRING[1], "--copy", "--json")
        assert (json.loads(copied.stdout)["licc"], "copied to this machine" in copied.stderr) == (1, True)


def test_a_missing_driver_gives_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "psycopg", None)
    assert "pip install 'icx-sql[postgres]'" in cli("show", "postgresql://127.0.0.1/db", 1).stderr


@pytest.mark.parametrize("compiled_from", ["the warehouse", "a sample"])
def test_psql_runs_the_script_unaided(url, compiled_from, tmp_path):
    table, spec = awkward_table()
    load_postgres(url, "awkward", table[:40])
    pyarrow.parquet.write_table(table[:40], tmp_path / "sample.parquet")
    source = url if compiled_from == "the warehouse" else tmp_path / "sample.parquet"
    script = icx_sql.compile_sql(source, spec, table="awkward", dialect="postgres", schema="results")
    load_postgres(url, "awkward", table)
    command = [require(shutil.which("psql"), "psql"), url, "-q", "-v", "ON_ERROR_STOP=1"]
    for _ in range(2):
        subprocess.run(command, input=script.encode(), check=True)
    assert icx_sql.open_audit(url, schema="results").scores.to_dicts() == icx_sql.audit(table, spec).scores.to_dicts()


def test_dbt_builds_the_same_audit(url, tmp_path):
    dbt = require(shutil.which("dbt") or shutil.which("dbt", path=Path(sys.prefix, "dbt/bin")), "dbt")
    table, spec = awkward_table()
    spec["attributes"]["Level"]["order"].append("{{ not jinja {# {%")
    load_postgres(url, "awkward", table)
    (tmp_path / "spec.toml").write_text(icx_sql.audit(table, spec, name="loans").spec.to_toml(), encoding="utf-8")
    assert cli("dbt", url, "--table", "public.awkward", "--spec", "spec.toml", "-o", "project").exit_code == 0
    target = {"type": "postgres", "host": "127.0.0.1", "port": int(url.split(":")[-1].split("/")[0]), "threads": 2}
    target |= {"user": "owner", "password": PASSWORD, "dbname": "postgres", "schema": "results"}
    (tmp_path / "project/profiles.yml").write_text(json.dumps({"default": {"target": "t", "outputs": {"t": target}}}))
    command = [dbt, "--no-send-anonymous-usage-stats", "build"]
    built = subprocess.run(command, cwd=tmp_path / "project", capture_output=True, text=True)
    assert built.returncode == 0, built.stdout[-3000:]
    found, expected = icx_sql.open_audit(url, schema="results"), icx_sql.audit(table, "spec.toml")
    assert five(found.metrics.to_dicts()[0]) == five(expected.metrics.to_dicts()[0])
    assert (found.neighbours.to_dicts(), found.spec) == (expected.neighbours.to_dicts(), expected.spec)


def test_money_and_nan_give_the_same_scores_there_and_fetched(url):
    rows = "(1, 10::money, 1.5, TRUE), (2, 20::money, 'NaN', TRUE), (3, 1010::money, 2.5, FALSE)"
    postgres_rows(url, f"CREATE TABLE results.odd (id, amount, rate, y) AS VALUES {rows}")
    spec = {"id": "id", "k": 1, "outcome": {"column": "y", "positive": "t"}}
    spec["attributes"] = {"amount": "numeric", "rate": "numeric"}
    for where in ({"schema": "results"}, {"copy": True}):
        scores = icx_sql.audit(url, spec, table="results.odd", **where).scores.to_dicts()
        assert [row["radius"] for row in scores] == pytest.approx([1.01, 1.01, 1.99])
