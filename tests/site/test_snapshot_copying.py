"""A snapshot holds every value of an audit exactly, and is updated whole or not at all."""

import random
import sqlite3
from contextlib import closing, nullcontext
from decimal import Decimal
from itertools import product

import duckdb
import pyarrow as pa
import pytest
from reviewing import downloaded, put_audit, run, visiting
from warehouses import load_postgres, postgres_rows

import icx_sql
from icx_sql.engines import DuckDBEngine
from icx_sql.findings import listings
from icx_sql.snapshot.table import stored_table
from icx_sql.snapshot_files import Mirror
from icx_sql.storage.snapshot_reader import reading

SPEC = {
    "attributes": {"age": "numeric", "income": {"type": "numeric", "better": "higher"}},
    "protected": {"sex": {"privileged": ["m"]}, "town": {"privileged": ["a"]}},
}


def applicants(name=lambda number: number):
    """With few values, so that many pairs are equally far apart."""
    draw = random.Random(0)
    values = {"age": range(20, 26), "income": range(6), "sex": "mf", "town": "abc", "y": (0, 1)}
    return [{"id": name(n), **{key: draw.choice(among) for key, among in values.items()}} for n in range(1, 201)]


@pytest.fixture
def db(tmp_path):
    return put_audit(tmp_path / "audits.duckdb", applicants(), **SPEC)


def refreshed(db, report=lambda stage, share: None):
    mirror = Mirror(db, None, lambda message: None, lambda: nullcontext(report))
    mirror.refresh()
    return mirror.path


def contents(path):
    with closing(sqlite3.connect(path)) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        found = {}
        for name, kind, sql in connection.execute("SELECT name, type, sql FROM sqlite_master").fetchall():
            cells = "*" if "WITHOUT ROWID" in sql else "rowid, *"
            found[name] = sql, kind == "table" and repr(connection.execute(f'SELECT {cells} FROM "{name}"').fetchall())
        return found


def contents_alone(db):
    path = refreshed(db)
    found = contents(path)
    path.unlink()
    return found


@pytest.mark.slow
def test_an_update_leaves_the_pages_their_last_snapshot_until_it_is_whole(db):
    path, seen = refreshed(db), set()
    for name in ("loans", "more"):
        run(db, applicants(), **SPEC, name=name, k=2, scorecard=False)

    def look(stage, share):
        with reading(path) as reader:
            seen.add((len(reader.records()), reader.rows("SELECT count(*) AS n FROM loans_neighbours")[0]["n"]))

    updated = contents(refreshed(db, look))
    assert seen == {(1, 600)}
    path.unlink()
    assert updated == contents_alone(db)


def test_progress_rises_to_the_end(db):
    shares = []
    refreshed(db, lambda stage, share: shares.append(share))
    assert shares == sorted(shares) and shares[0] < 0.9 < 0.99 < shares[-1] <= 1


def test_an_interrupted_first_build_leaves_no_audit(db):
    def interrupt(stage, share):
        if share > 0.5:
            raise KeyboardInterrupt

    expected = contents_alone(db)
    with pytest.raises(KeyboardInterrupt):
        refreshed(db, interrupt)
    assert contents(db.with_suffix(".snapshot.sqlite")) == {}
    assert contents(refreshed(db)) == expected


def test_every_kind_of_cell_arrives_as_it_was(monkeypatch):
    monkeypatch.setattr("icx_sql.snapshot.table._VALUES_PER_STATEMENT", 20)
    values = {
        "BIGINT": [2**63 - 1, None, -(2**53) - 1, 0, 1, None, None, None, None],
        "HUGEINT": [2**62 + 1, 1, 2, 3, None, 5, 6, 7, 8],
        "BOOLEAN": [True, False, None, True, True, True, False, False, None],
        "DOUBLE": [0.1 + 0.2, None, 5e-324, float("inf"), None, None, None, None, -1.5],
        "VARCHAR": ["", None, "a\0b", "\N{GRINNING FACE}", None, None, None, None, "007"],
        "DECIMAL(18, 2)": [Decimal("0.10"), None, 9007199254740993, 4, None, None, None, None, 5],
    }
    rows = list(zip(range(9), *values.values(), strict=True))
    with duckdb.connect() as source, closing(sqlite3.connect(":memory:")) as copy:
        source.execute(f"CREATE TABLE t (id INTEGER, {', '.join(f'c{n} {kind}' for n, kind in enumerate(values))})")
        source.executemany("INSERT INTO t VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
        engine = DuckDBEngine(source)
        assert sum(stored_table(engine, "t", "id", {"c5": "NUMERIC"}).copy(engine, copy)) == 9 * 7
        assert copy.execute("SELECT * FROM t").fetchall() == [(*rows[0][:-1], 0.1), *rows[1:]]


@pytest.mark.parametrize(
    "name",
    [
        int,
        pytest.param(lambda n: f"{'aBé'[n % 3]}{n}", marks=pytest.mark.slow),
        pytest.param(lambda n: Decimal(10**19 * n), marks=pytest.mark.slow),
    ],
)
def test_pages_of_every_rank_are_the_stored_pairs_in_order(tmp_path, monkeypatch, name):
    monkeypatch.setattr(listings, "COUNTED_AHEAD", 20)
    db = tmp_path / "audits.duckdb"
    put_audit(db, rows := applicants(name), **SPEC)
    people, audit = {str(row["id"]): row for row in rows}, icx_sql.open_audit(db)
    supported = {str(row["id"]) for row in audit.relation("scores").to_dicts() if row["supported"]}

    def place(pair):
        own = str(pair["id"])
        is_reference = people[own][pair["attribute"]] in "ma"
        by_id = pair["id"] if name is int else own
        return is_reference, own not in supported, pair["distance"], by_id, pair["attribute"], pair["rank"]

    def named(pairs):
        return [tuple(str(pair[key]) for key in ("id", "attribute", "rank", "comparator_id")) for pair in pairs]

    pairs, page = sorted(audit.relation("comparators").to_dicts(), key=place), "/-/icx/loans/comparators"
    with visiting(db) as officer:
        for value, only_supported in product(("", "b"), ("", "1")):
            query = {"all": 1, "value": value, "supported": only_supported}
            expected = named(
                pair
                for pair in pairs
                if value in ("", people[str(pair["id"])][pair["attribute"]])
                and (not only_supported or str(pair["id"]) in supported)
            )
            assert expected and named(downloaded(officer.get(f"{page}.csv", **query))) == expected
            for number, start in enumerate(range(0, len(expected), 50), 1):
                shown = officer.json(page, **query, page=number)
                assert named(shown["rows"]) == expected[start : start + 50]
                assert (shown["total"], shown["has_more"]) == (
                    min(len(expected), start + 70),
                    len(expected) > start + 70,
                )


@pytest.mark.parametrize("is_amount", [False, True])
def test_a_warehouse_gives_the_lists_what_duckdb_does(postgres, tmp_path, monkeypatch, is_amount):
    monkeypatch.chdir(tmp_path)
    rows = [row | {"pay": 100 + 7 * n % 50} for n, row in enumerate(applicants(lambda n: f"{'aBé'[n % 3]}{n}"))]
    outcome = {"column": "pay", "better": "higher", "tolerance": "5%"} if is_amount else {"column": "y", "positive": 1}
    spec, name = SPEC | {"name": "loans", "id": "id", "k": 4, "outcome": outcome}, f"copied_{is_amount:d}"
    load_postgres(postgres, name, pa.Table.from_pylist(rows))
    postgres_rows(postgres, f"CREATE SCHEMA {name}")
    icx_sql.audit(postgres, spec, table=name, schema=name, scorecard=True)
    run(tmp_path / "audits.duckdb", rows, **spec)
    (mirror := Mirror(postgres, name, lambda message: None)).refresh()
    with reading(mirror.path) as theirs, reading(refreshed(tmp_path / "audits.duckdb")) as ours:
        for table in ours.records()[0].aids.values():
            everything = f'SELECT * FROM "{table}"'
            assert theirs.rows(everything) == [pytest.approx(row) for row in ours.rows(everything)], table
