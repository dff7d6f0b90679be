"""An earlier format is migrated by adding to it: in place where that is possible, and otherwise in a copy."""

import csv
import subprocess
import sys
from pathlib import Path

import duckdb
import psycopg
import pytest
from helpers import cli, dict_rows, unpacked
from warehouses import load_postgres, postgres_rows

import icx_sql
from icx_sql.findings import TABLES, tables_of
from icx_sql.storage.record import Record

pytestmark = pytest.mark.filterwarnings("ignore::icx_sql.AuditWarning")
FORMATS = Path(__file__).parent


@pytest.fixture(params=["1", pytest.param("2", marks=pytest.mark.slow)])
def db(request, tmp_path):
    return unpacked(FORMATS / request.param, tmp_path) / "audits.duckdb"


@pytest.fixture
def first(tmp_path):
    return unpacked(FORMATS / "1", tmp_path) / "audits.duckdb"


def contents(db):
    with duckdb.connect(db, read_only=True) as connection:
        names = [name for (name,) in connection.execute("SHOW TABLES").fetchall()]
        return {name: dict_rows(connection, f'FROM "{name}" ORDER BY ALL') for name in names}


def assert_only_added_to(before, after):
    for name, rows in before.items():
        assert [{key: row[key] for key in rows[0]} for row in after[name]] == rows if rows else not after[name], name


def all_that_is_shown(audit):
    return audit.summary(details=True), audit.show(3), audit.funnel.to_dicts(), audit.components.to_dicts()


def test_every_declared_column_is_added_once_and_no_stored_value_changes(db):
    before, stored, listed = contents(db), db.read_bytes(), icx_sql.list_audits(db)
    assert db.read_bytes() == stored
    for name in {row["name"] for row in listed if not row["fixout_run"]}:
        icx_sql.open_audit(db, name)
    after = contents(db)
    assert_only_added_to(before, after)
    with duckdb.connect(db, read_only=True) as connection:
        columns = {name: connection.table(name).columns for name in after}
    assert len(listed) == len(after["icx_audits"])
    for row in after["icx_audits"]:
        for name, table in tables_of(Record(row)).items():
            assert set(table.columns) <= set(columns[name]), name
    migrated = db.read_bytes()
    assert icx_sql.list_audits(db) == listed
    icx_sql.open_audit(db, "loans")
    assert db.read_bytes() == migrated


def test_format_1_gains_each_persons_group_stratum_and_truth(first):
    audit = icx_sql.open_audit(first, "loans")
    with first.with_name("loans.csv").open() as file:
        source = {int(row["id"]): row for row in csv.DictReader(file)}
    codes, model = audit.codes.to_dicts(), audit._record.model
    (sex,), (branch,) = model.protected, model.within
    assert [row[f"group_{sex.number}"] for row in codes] == [source[row["id"]]["sex"] for row in codes]
    assert len({(row[branch.slot], source[row["id"]]["branch"]) for row in codes}) == 2
    assert len({row[branch.slot] for row in codes}) == 2
    assert [row["truth"] for row in codes] == [int(source[row["id"]]["repaid"]) for row in codes]
    flagged_in_doubt = sum(row["flagged"] and row["tie_dependent"] for row in audit.scores.to_dicts())
    assert audit.metrics.to_dicts()[0]["tie_dependent_flagged"] == flagged_in_doubt
    assert [row["remaining"] for row in audit.funnel.to_dicts()] == [len(source), len(codes)]


@pytest.mark.slow
def test_a_database_that_another_process_is_reading_is_migrated_in_a_copy(db, monkeypatch):
    monkeypatch.setattr("icx_sql.engines.duckdb_files.LOCK_PATIENCE_SECONDS", 0)
    before = db.read_bytes()
    hold = f"import duckdb; held = duckdb.connect({str(db)!r}, read_only=True); print(flush=True); input()"
    with subprocess.Popen([sys.executable, "-c", hold], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as reader:
        reader.stdout.readline()
        audit = icx_sql.open_audit(db, "loans")
        from_a_copy, listed = all_that_is_shown(audit), icx_sql.list_audits(db)
        assert "Größe is no reason." in audit.report()
        # Results must never go into the copy, where they would vanish.
        with pytest.raises(icx_sql.AuditError, match="is locked"):
            audit.rerun(audit.spec, name="again")
        reader.communicate(b"\n")
    assert db.read_bytes() == before
    assert audit.rerun(audit.spec, name="again").scores.to_dicts()
    icx_sql.remove_audit(db, "again")
    assert (from_a_copy, listed) == (all_that_is_shown(icx_sql.open_audit(db, "loans")), icx_sql.list_audits(db))
    assert db.read_bytes() != before


@pytest.mark.slow
def test_a_migration_that_is_killed_loses_nothing(first):
    before = contents(first)
    dying = (
        "import os, sys, icx_sql; from icx_sql.engines.duckdb import DuckDBEngine as E; rows = E.rows\n"
        "E.rows = lambda self, sql: os._exit(9) if 'filled WHERE TRUE' in sql else rows(self, sql)\n"
        "icx_sql.open_audit(sys.argv[1], 'loans')"
    )
    assert subprocess.run([sys.executable, "-c", dying, first], check=False).returncode == 9
    assert contents(first) == before
    assert cli("show", first, 3, "--name", "loans").stdout.startswith("Individual 3")
    assert_only_added_to(before, contents(first))


@pytest.mark.slow
def test_a_users_table_with_the_name_of_an_added_one_is_left_alone_and_never_read(first):
    with duckdb.connect(first) as connection:
        connection.execute("CREATE TABLE loans_gaps AS SELECT 'mine' AS verdict")
    audit = icx_sql.open_audit(first, "loans")
    assert audit.gaps.to_dicts() == []
    assert "must be rerun to have a verdict" in " ".join(audit.summary().split())
    assert contents(first)["loans_gaps"] == [{"verdict": "mine"}]


@pytest.mark.slow
def test_a_users_table_in_the_place_of_the_audits_own_is_left_alone(first):
    with duckdb.connect(first) as connection:
        connection.execute("DROP TABLE loans_codes; CREATE TABLE loans_codes AS SELECT 1 AS id, 'mine' AS label")
    assert icx_sql.list_audits(first)[0]["name"] == "loans"
    icx_sql.open_audit(first, "loans")
    with duckdb.connect(first) as connection:
        assert dict_rows(connection, "FROM loans_codes") == [{"id": 1, "label": "mine"}]


def test_a_lost_table_is_not_taken_for_an_empty_one(tmp_path):
    db = unpacked(FORMATS / "2", tmp_path) / "audits.duckdb"
    with duckdb.connect(db) as connection:
        connection.execute("DROP TABLE pay_gaps")
    assert cli("show", db, "E0002", "--name", "pay").exit_code == 2
    assert "pay_gaps" not in contents(db)


def test_postgres_is_migrated_in_a_copy_for_a_reader_and_in_place_for_its_owner(postgres, first):
    postgres_rows(postgres, "CREATE SCHEMA earlier")
    with duckdb.connect(first, read_only=True) as connection:
        for name, comment in connection.execute("SELECT table_name, comment FROM duckdb_tables()").fetchall():
            if "fixout" not in name:
                condition = "name = 'loans'" if name == "icx_audits" else "TRUE"
                load_postgres(postgres, "moving", connection.sql(f"FROM {name} WHERE {condition}").to_arrow_table())
                postgres_rows(
                    postgres, f"ALTER TABLE moving SET SCHEMA earlier; ALTER TABLE earlier.moving RENAME TO {name}"
                )
                postgres_rows(postgres, f"COMMENT ON TABLE earlier.{name} IS {psycopg.sql.quote(comment)}")
    postgres_rows(postgres, "CREATE ROLE examiner LOGIN PASSWORD 'x' IN ROLE pg_read_all_data")
    tables = "SELECT count(*) FROM information_schema.tables WHERE table_schema = 'earlier'"
    examiner = f"postgresql://examiner:x@{postgres.rpartition('@')[2]}"

    def shown(db, **where):
        audit = icx_sql.open_audit(db, "loans", **where)
        return audit.summary(details=True), audit.show(3), audit.funnel.to_dicts(), audit.codes.to_dicts()

    expected = shown(first)
    with pytest.warns(icx_sql.AuditWarning, match="copied out of the warehouse"):
        assert shown(examiner, schema="earlier") == expected
    with psycopg.connect(postgres) as someone_reading:
        someone_reading.execute("SELECT count(*) FROM earlier.loans_scores")
        assert icx_sql.open_audit(postgres, "loans", schema="earlier").summary(details=True) == expected[0]
    assert postgres_rows(postgres, tables) == [(17,)]
    assert shown(postgres, schema="earlier") == expected
    # The three views were not moved here.
    assert postgres_rows(postgres, tables) == [(len(TABLES) + 1 - 3,)]
