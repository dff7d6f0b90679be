"""A new row's person has the digest that the audit gave them, however a number is written."""

from hashlib import md5

import pyarrow as pa
import pytest
from warehouses import load_postgres

import icx_sql
from icx_sql.checks import run as checking

SPEC = {
    "id": "ref",
    "person": "who",
    "k": 1,
    "scorecard": False,
    "missing_values": ["unknown"],
    "outcome": {"column": "y", "positive": 1},
    "attributes": {"x": "numeric"},
}


def digest(text):
    return int(md5(text.encode()).hexdigest()[:15], 16)


def table(people):
    return pa.table({"ref": [1, 2, 3, 4], "who": people, "x": [1, 2, 3, 4], "y": [0, 1, 0, 1]})


@pytest.fixture
def digests(monkeypatch):
    """Those in the table that the search is handed."""
    found, finder = [], checking.NeighbourFinder

    def watched(engine, record, relation):
        found[:] = [row["person"] for row in engine.rows(f"SELECT person FROM {relation} ORDER BY place")]
        return finder(engine, record, relation)

    monkeypatch.setattr(checking, "NeighbourFinder", watched)
    return found


@pytest.mark.slow
@pytest.mark.parametrize("stored", [[17, 17, 18, 19], [17.0, 17.0, 18.0, None], ["17.0", "17", "A", "B"]])
def test_every_spelling_of_a_number_is_one_person(stored, digests, tmp_path):
    audit = icx_sql.audit(table(stored), SPEC)
    (tmp_path / "new.csv").write_text("who,x\n17,1\n17.0,1\n 17 ,1\n,1\nNA,1\nUnknown,1\nA,1\n")
    audit.check(tmp_path / "new.csv")
    assert digests == [*[digest("17")] * 3, None, None, None, digest("A")]


def test_a_number_is_the_person_of_its_text_and_an_absent_column_names_no_one(digests):
    audit = icx_sql.audit(table(["17.0", "17", "A", "B"]), SPEC)
    audit.check(pa.table({"who": [17.0], "x": [1]}))
    assert digests == [digest("17")]
    audit.check(pa.table({"x": [1, 2]}))
    assert digests == [None, None]


def test_a_digest_reaches_a_warehouse_whole(postgres, digests):
    load_postgres(postgres, "repeated_people", table([17, 17, 18, 19]))
    audit = icx_sql.audit(postgres, SPEC, table="repeated_people", name="digests")
    audit.check(pa.table({"who": ["17.0", None], "x": [1, 2]}))
    assert digests == [digest("17"), None]
