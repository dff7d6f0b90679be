"""What is removed is gone from every file, and nothing else is lost with it."""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import duckdb
import pyarrow as pa
import pytest
from form_helpers import Filling
from helpers import FORMAT_1, TESTS, cli, everything_in, start, unpacked
from marked import SPEC, as_csv, holding, marked_people, own_temporary_folder
from reviewing import review, reviews_by_note, visiting
from warehouses import load_postgres

import icx_sql
from icx_sql.reviews.log import Reviews

PEOPLE, OTHERS = marked_people(1), marked_people(2)
IDS = sorted(row["id"] for row in PEOPLE)


def run(db, rows, name="loans"):
    return icx_sql.audit(pa.Table.from_pylist(rows), SPEC, db=db, name=name)


def names(db):
    return [audit["name"] for audit in icx_sql.list_audits(db)]


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    """Two audits, a snapshot, and two reviews."""
    db = tmp_path_factory.mktemp("removal") / "audits.duckdb"
    run(db, OTHERS, "others")
    run(db, PEOPLE)
    with visiting(db) as officer:
        review(officer, IDS[10], "first")
        review(officer, IDS[20], "second", "justified")
    return db.parent


@pytest.fixture
def db(stored, tmp_path, monkeypatch):
    own_temporary_folder(tmp_path / "temporary", monkeypatch)
    return shutil.copytree(stored, tmp_path / "work") / "audits.duckdb"


@pytest.mark.slow
@pytest.mark.parametrize("way", ["site", "command"])
def test_no_file_holds_a_removed_audits_values(way, tmp_path, tmp_path_factory, monkeypatch):
    temporary = own_temporary_folder(tmp_path / "temporary", monkeypatch)
    db, source = tmp_path / "audits.duckdb", as_csv(PEOPLE, tmp_path_factory.mktemp("source") / "people.csv")
    # The site removes one audit of two, and the command a database's only one.
    if way == "site":
        run(db, OTHERS, "others")
    with visiting(db) as officer:
        form = Filling(officer, source, outcome="y", outcome_positive="1")
        form.send(
            "load",
            toml=icx_sql.load_spec(SPEC, name="loans", where={"town": [row["town"] for row in PEOPLE[:1]]}).to_toml(),
        )
        officer.finish(form.send("run"))
        own = officer.json("/-/icx/loans/individuals")["rows"][0]["id"]
        review(officer, own, "Looks wrong.")
        # Counting for a second definition copies the database to the temporary folder.
        Filling(officer, url="/-/icx/loans/similarity").checked()
        officer.submit("/-/icx/loans/check", {}, files={"file": ("new.csv", source.read_bytes())})
        waiting = officer.submit("/-/icx/-/new", {}, files={"file": ("waiting.csv", b"a,b\n1,2\n")})

        sides = {f"audits.{kind}.sqlite" for kind in ("snapshot", "reviews", "runs")}
        found = {name.removesuffix("-wal") for name in holding(PEOPLE, tmp_path)}
        assert found == {"audits.duckdb", "people.csv", "new.csv", *sides}
        assert holding(PEOPLE, temporary) == {"audits.duckdb"}
        if way == "site":
            assert "was removed" in officer.finish(officer.submit("/-/icx/loans/remove", {})).text
            assert holding(PEOPLE, tmp_path) == set()
        assert officer.get(waiting.headers["location"]).status_code == 200
    if way == "command":
        assert cli("remove", db, "loans", "--yes").exit_code == 0
    assert holding(PEOPLE, tmp_path) == set()
    assert names(db) == ["others"] * (way == "site")
    assert [(r.status, r.note, r.author) for r in Reviews(db).of("loans")] == [
        ("unjustified", "Looks wrong.", "officer")
    ]
    with visiting(db) as officer:
        assert officer.get(waiting.headers["location"]).status_code == 200
        assert way == "command" or officer.json("/-/icx/others/individuals")["total"] == len(OTHERS)


@pytest.mark.slow
def test_a_removal_beside_a_running_site(db, tmp_path):
    with visiting(db) as officer:
        assert officer.get("/audits/loans_individuals").status_code == 200
        assert start("remove", db, "loans", "-y").wait() == 0
        assert officer.get("/-/icx/loans").status_code == 404
        assert officer.json("/-/icx/others/individuals")["total"] == len(OTHERS)
        assert holding(PEOPLE, tmp_path) == set()


@pytest.mark.parametrize(
    "later",
    [
        "the same rows",
        pytest.param("without the second", marks=pytest.mark.slow),
        pytest.param("other people at the same ids", marks=pytest.mark.slow),
    ],
)
def test_reviews_find_their_people_again(db, tmp_path, later):
    before = [(r.status, r.note, r.author, r.created_at) for r in Reviews(db).of("loans")]
    icx_sql.remove_audit(db, "loans")
    assert holding(PEOPLE, tmp_path) == set()
    rows, expected = {
        "the same rows": (PEOPLE, {"first": IDS[10], "second": IDS[20]}),
        "without the second": ([row for row in PEOPLE if row["id"] not in (IDS[11], IDS[20])], {"first": IDS[10]}),
        "other people at the same ids": ([a | {"id": b["id"]} for a, b in zip(OTHERS, PEOPLE, strict=True)], {}),
    }[later]
    # A second removal must keep what the first left of a review whose person has not come back.
    for _ in range(1 if later == "the same rows" else 2):
        assert "first" in run(db, rows).report()
        with visiting(db) as officer:
            listed = reviews_by_note(officer)
            assert {note: each["id"] for note, each in listed.items() if each["attached"]} == expected
            assert [each["changed"] for each in listed.values()] == [False, False] or later != "the same rows"
        icx_sql.remove_audit(db, "loans")
        assert holding(PEOPLE, tmp_path) == set()
    assert [(r.status, r.note, r.author, r.created_at) for r in Reviews(db).of("loans")] == before
    with closing(sqlite3.connect(Reviews(db).path)) as connection, pytest.raises(sqlite3.Error, match="append-only"):
        connection.execute("UPDATE reviews SET status = 'open'")


def test_an_export_does_not_get_a_review_twice(db, tmp_path):
    assert cli("snapshot", db, "-o", export := tmp_path / "export.sqlite").exit_code == 0
    icx_sql.remove_audit(db, "loans")
    assert cli("snapshot", db, "-o", export).exit_code == 0
    assert [each.note for each in Reviews(export).of("loans")] == ["second", "first"]


@pytest.mark.slow
@pytest.mark.parametrize("folder", [FORMAT_1, TESTS / "formats/2"], ids=lambda path: path.name)
@pytest.mark.filterwarnings("ignore::icx_sql.AuditWarning")
def test_a_released_file_is_rewritten_and_its_reviews_return(folder, tmp_path):
    db = unpacked(folder, tmp_path) / "audits.duckdb"
    before, reviewed = everything_in(db), {each.id for each in Reviews(db).of("loans")}
    icx_sql.remove_audit(db, "loans")
    assert all(rows == before[name] for name, rows in everything_in(db).items() if name != "icx_audits")
    icx_sql.audit(folder / "loans.csv", folder / "loans.toml", db=db, scorecard=False)
    with visiting(db) as officer:
        assert {each["id"] for each in reviews_by_note(officer).values() if each["attached"]} == reviewed != set()


def test_the_users_own_things_survive_the_rewriting(db, tmp_path):
    with duckdb.connect(db) as connection:
        connection.execute("""
            CREATE SCHEMA mine; CREATE TYPE mood AS ENUM ('up', 'down'); CREATE SEQUENCE numbers START 5;
            CREATE TABLE z (id INT PRIMARY KEY DEFAULT nextval('numbers'), m mood, twice INT AS (id * 2), v TEXT);
            CREATE TABLE a (id INT REFERENCES z (id));
            INSERT INTO z (m, v) VALUES ('up', 'k'); INSERT INTO a VALUES (5);
            CREATE INDEX by_v ON z (v); CREATE VIEW mine.moods AS SELECT m FROM main.z;
            CREATE MACRO plus(x, y := 2) AS x + y; CREATE VIEW on_the_audit AS FROM loans_scores;
            CREATE TABLE mine.noted AS SELECT 1 AS one; COMMENT ON TABLE mine.noted IS 'kept';
            COMMENT ON COLUMN mine.noted.one IS 'too';
            CREATE TABLE "Long One" AS SELECT hash(range) AS h FROM range(300_000)
        """)
    db.chmod(0o640)
    (link := tmp_path / "work/link.duckdb").symlink_to(db)
    icx_sql.remove_audit(link, "loans")
    assert "audits.duckdb" not in holding(PEOPLE, tmp_path)
    assert (link.is_symlink(), db.stat().st_mode & 0o777) == (True, 0o640)
    with duckdb.connect(db) as connection:
        assert connection.execute("""
            SELECT (FROM mine.moods), plus(twice), nextval('numbers'), (FROM a),
              (SELECT index_name FROM duckdb_indexes()),
              (SELECT comment FROM duckdb_tables() WHERE table_name = 'noted'),
              (SELECT comment FROM duckdb_columns() WHERE table_name = 'noted'),
              (SELECT count(*) FROM duckdb_views() WHERE view_name = 'on_the_audit'),
              (SELECT tags['storage_version'] FROM duckdb_databases() WHERE path IS NOT NULL)
            FROM z
        """).fetchall() == [("up", 12, 6, 5, "by_v", "kept", "too", 1, "v1.4.0+")]
        assert connection.execute('SELECT count(*), bool_and(h = hash(rowid)) FROM "Long One"').fetchall() == [
            (300_000, True)
        ]
    # The other audit is still known for ours, so it can be replaced.
    run(db, OTHERS, "others")


@pytest.mark.parametrize("holder", ["this program", "another program"])
def test_a_file_that_is_open_is_left_as_it_is(db, holder):
    hold = "import duckdb, sys; held = duckdb.connect(sys.argv[1], read_only=True); print(flush=True); input()"
    if holder == "this program":
        with duckdb.connect(db), pytest.raises(icx_sql.AuditError, match="is locked"):
            icx_sql.remove_audit(db, "loans")
    else:
        with subprocess.Popen([sys.executable, "-c", hold, db], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
            other.stdout.readline()
            assert "is locked" in cli("remove", db, "loans", "-y").stderr
            other.communicate(b"\n")
    assert names(db) == ["loans", "others"]
    assert [each.id for each in Reviews(db).of("loans")] == [IDS[20], IDS[10]]


# Each strikes when the copy is about to take the file's place, or to be made.
ACCIDENTS = {
    "kill": "import os, pathlib; pathlib.Path.replace = lambda *_: os.kill(os.getpid(), signal.SIGKILL)",
    "ctrl-c": "import pathlib; pathlib.Path.replace = lambda *_: signal.default_int_handler(2, None)",
    "full disk": (
        "from icx_sql.engines import DuckDBEngine as E; rows = E.rows; "
        "E.rows = lambda e, sql: (sql.startswith('COPY') and resource.setrlimit(resource.RLIMIT_FSIZE, (10**5,) * 2), "
        "rows(e, sql))[1]"
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("accident", ACCIDENTS)
def test_a_removal_that_is_cut_short_loses_nothing_and_can_be_finished(db, tmp_path, accident):
    others = {name: rows for name, rows in everything_in(db).items() if name.startswith("others_")}
    removal = start("remove", db, "loans", "-y", before=ACCIDENTS[accident])
    said = removal.communicate()[1]
    assert removal.returncode == (-9 if accident == "kill" else 2), said
    assert "icx-sql purge" in (cli("remove", db, "loans", "-y").stderr if accident == "kill" else said)
    assert holding(PEOPLE, tmp_path) == {"audits.duckdb"}
    assert cli("purge", db).exit_code == 0
    assert everything_in(db) | {"icx_audits": None} == others | {"icx_audits": None}
    assert (holding(PEOPLE, tmp_path), list(tmp_path.rglob(".*"))) == (set(), [])


def test_purge_erases_an_audit_that_was_only_dropped(db, tmp_path):
    with duckdb.connect(db) as connection:
        listed = "SELECT table_type, table_name FROM information_schema.tables WHERE table_name LIKE 'loans%'"
        for kind, name in connection.execute(listed).fetchall():
            connection.execute(f"DROP {kind.removeprefix('BASE ')} {name}")
        connection.execute("DELETE FROM icx_audits WHERE name = 'loans'")
    assert holding(PEOPLE, tmp_path) == {"audits.duckdb", "audits.snapshot.sqlite", "audits.reviews.sqlite"}
    assert cli("purge", db).exit_code == 0
    assert holding(PEOPLE, tmp_path) == set()
    run(db, PEOPLE)
    with visiting(db) as officer:
        assert {each["id"] for each in reviews_by_note(officer).values()} == {IDS[10], IDS[20]}


def test_a_rerun_leaves_nothing_of_the_rows_that_it_replaces(db, tmp_path):
    assert holding(OTHERS, tmp_path) == {"audits.duckdb", "audits.snapshot.sqlite"}
    with visiting(db):
        run(db, marked_people(3)[1:], "others")
    with visiting(db):
        assert holding(OTHERS, tmp_path) == set()


def test_a_warehouses_removal_erases_the_local_files(postgres, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    load_postgres(postgres, "marked", pa.Table.from_pylist(PEOPLE))
    where = {"table": "marked", "name": "loans"}
    icx_sql.audit(postgres, SPEC, **where)
    with visiting(postgres) as officer:
        review(officer, IDS[10], "first")
    assert {name.split(".")[1] for name in holding(PEOPLE, tmp_path)} == {"snapshot", "reviews"}
    assert cli("remove", postgres, "loans", "-y").exit_code == 0
    assert holding(PEOPLE, tmp_path) == set()
    icx_sql.audit(postgres, SPEC, **where)
    assert f">{IDS[10]}<" in next(
        row for row in icx_sql.open_audit(postgres, "loans").report().split("<tr") if ">first<" in row
    )
    icx_sql.remove_audit(postgres, "loans")
