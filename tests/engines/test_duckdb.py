"""What is particular to DuckDB: its files, its extensions and its types."""

import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import duckdb
import pyarrow as pa
import pyarrow.csv
import pytest
from helpers import HIRING, audit_columns, cli, column, start

import icx_sql
from icx_sql import AuditError
from icx_sql.engines import DuckDBStore

MAY_DOWNLOAD = "SELECT current_setting('autoinstall_known_extensions') AS may"


def test_a_thread_that_fails_leaves_the_new_file_of_another(tmp_path):
    db, opened, finished = tmp_path / "new.duckdb", threading.Event(), threading.Event()

    def open_and_fail():
        with DuckDBStore(db).writing():
            opened.set()
            finished.wait(1)
            raise AuditError("Bad input.")

    def pause(stage, share):
        if share > 0:
            finished.set()
            failing.exception()

    with ThreadPoolExecutor(1) as pool:
        failing = pool.submit(open_and_fail)
        opened.wait()
        icx_sql.audit(*HIRING, db=db, progress=pause)
    assert column(icx_sql.open_audit(db).flagged, "id") == [0]


def test_two_threads_on_a_new_file_take_turns_or_one_is_refused(tmp_path):
    db = tmp_path / "new.duckdb"
    with ThreadPoolExecutor(2) as pool:
        runs = {name: pool.submit(icx_sql.audit, *HIRING, db=db, name=name) for name in "ab"}
    stored = [name for name, run in runs.items() if not run.exception()]
    assert stored
    assert all("Another audit is running" in str(run.exception()) for run in runs.values() if run.exception())
    assert [icx_sql.open_audit(db, name).name for name in stored] == stored


def test_the_caller_can_open_the_file_while_an_audit_runs(tmp_path):
    db, seen = tmp_path / "audits.duckdb", set()

    def look(stage, share):
        if share > 0:
            with duckdb.connect(db) as connection:
                seen.update(connection.execute(MAY_DOWNLOAD).fetchall())

    icx_sql.audit(*HIRING, db=db, progress=look)
    assert seen == {(False,)}


@pytest.mark.slow
@pytest.mark.parametrize("room", [4096, 13_000])
def test_a_full_disk_on_a_first_run_leaves_nothing(tmp_path, room):
    full = f"resource.setrlimit(resource.RLIMIT_FSIZE, ({room}, {room}))"
    run = start("audit", HIRING[0], "--spec", HIRING[1], "--db", tmp_path / "new.duckdb", before=full)
    errors = run.communicate()[1]
    assert (run.returncode, "disk space" in errors) == (2, True), errors
    assert list(tmp_path.iterdir()) == []


def test_no_extension_is_downloaded(tmp_path):
    # The settings come first, so that a failure stops the test before DuckDB could reach the network.
    on_disk = DuckDBStore(tmp_path / "audits.duckdb")
    for opening in (DuckDBStore(None).writing, on_disk.writing, on_disk.reading):
        with opening() as engine:
            assert engine.rows(MAY_DOWNLOAD) == [{"may": False}]
    with duckdb.connect(on_disk.path) as theirs:
        with on_disk.reading() as engine:
            assert engine.rows(MAY_DOWNLOAD) == [{"may": False}]
        assert theirs.execute(MAY_DOWNLOAD).fetchall() == [(True,)]

    with closing(sqlite3.connect(old := tmp_path / "old.db")) as connection:
        pyarrow.csv.read_csv(HIRING[0]).to_pandas().to_sql("hiring", connection, index=False)
    before, spec = old.read_bytes(), ("--spec", HIRING[1])
    assert cli("audit", old, "--table", "hiring", *spec, "--db", on_disk.path).exit_code == 0
    compiled = cli("compile", old, "--table", "hiring", *spec)
    assert (compiled.exit_code, "A script cannot" in compiled.stderr) == (2, True), compiled.stderr
    for command in (("audit", HIRING[0], *spec, "--db", old), ("show", old, 0)):
        result = cli(*command)
        assert (result.exit_code, "is a SQLite database" in result.stderr) == (2, True), result.stderr
    assert old.read_bytes() == before


@pytest.mark.parametrize(
    "cause",
    [
        "The process cannot access the file because it is being used by another process.",
        "Le processus ne peut pas accéder au fichier.\n\nFile is already open in \nC:\\python.exe (PID 7812)",
    ],
)
def test_the_way_windows_reports_a_lock(hiring_db, monkeypatch, cause):
    def refuse_once(*arguments, **options):
        monkeypatch.undo()
        raise duckdb.IOException(f'IO Error: Cannot open file "{hiring_db}": {cause}')

    monkeypatch.setattr(duckdb, "connect", refuse_once)
    assert icx_sql.open_audit(hiring_db).name == "audit"


def test_a_single_precision_zero_has_no_sign():
    result = audit_columns({"x": "nominal"}, x=pa.array([-0.0, 0.0, 1.0], pa.float32()))
    assert column(result.scores, "radius") == [0, 0, 1]


def audit_rows(db, definition, rows, kind):
    with duckdb.connect(db) as connection:
        connection.execute(f"CREATE TABLE people (id INT, y INT, x {definition}); INSERT INTO people VALUES {rows}")
    spec = {"id": "id", "k": 1, "outcome": {"column": "y", "positive": 1}, "attributes": {"x": kind}}
    return icx_sql.audit(db, spec, table="people")


@pytest.mark.parametrize("collation", ["NOACCENT", "NOCASE.NOACCENT"])
def test_a_collation_merges_nothing(tmp_path, collation):
    rows = "(1, 1, 'Peña'), (2, 0, 'Pena'), (3, 0, 'PENA')"
    result = audit_rows(tmp_path / "data.duckdb", f"VARCHAR COLLATE {collation}", rows, "nominal")
    assert column(result.scores, "radius") == [1, 0, 0]


@pytest.mark.parametrize(("type_name", "value"), [("DATE", "infinity"), ("TIMESTAMPTZ", "-infinity")])
def test_an_infinite_date_is_an_error(tmp_path, type_name, value):
    rows = f"(1, 1, '2024-01-01'), (2, 0, '2024-01-02'), (3, 0, '{value}')"
    with pytest.raises(AuditError, match="'x' holds an infinity"):
        audit_rows(tmp_path / "data.duckdb", type_name, rows, "numeric")
