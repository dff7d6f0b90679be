"""What a release stored opens whole in every later one. The files in `formats/` are never regenerated."""

import gzip
import shutil

import duckdb
import pytest
from helpers import FORMAT_1, cli, dict_rows, five
from site_helpers import Visitor

import icx_sql
from datasette_icx_sql import server
from datasette_icx_sql.workspace import Workspace
from icx_sql.findings import TABLES


@pytest.fixture
def db(tmp_path):
    shutil.copytree(FORMAT_1, tmp_path, dirs_exist_ok=True)
    (tmp_path / "audits.duckdb").write_bytes(gzip.decompress((tmp_path / "audits.duckdb.gz").read_bytes()))
    return tmp_path / "audits.duckdb"


def test_the_stored_audit_equals_its_spec_run_today(db):
    with duckdb.connect(db, read_only=True) as connection:
        names = {name.removeprefix("loans_") for (name,) in connection.execute("SHOW TABLES").fetchall()}
        as_stored = {
            name: dict_rows(connection, f"FROM loans_{name} ORDER BY {TABLES[name].order}")
            for name in names & TABLES.keys() - {"codes", "notices"}
        }
    assert len(as_stored) == 17
    stored = icx_sql.open_audit(db, "loans")
    today = icx_sql.audit(db.with_name("loans.csv"), db.with_name("loans.toml"))
    assert stored.spec == today.spec
    for relation, old in as_stored.items():
        assert old, relation
        for audit in (stored, today):
            assert old == [{key: row[key] for key in old[0]} for row in audit.relation(relation).to_dicts()], relation
    assert cli("show", db, 3, "--name", "loans").stdout.startswith("Individual 3")
    assert five(stored.rerun(stored.spec, name="again").metrics.to_dicts()[0]) == five(today.metrics.to_dicts()[0])


def test_the_stored_reviews_and_fixout_run_are_served(db):
    workspace = Workspace(db, lambda message: None)
    officer = Visitor(server.build(workspace), "officer")
    reviews = officer.json("/-/icx/loans/reviews")["reviews"]
    assert [(r["id"], r["status"], r["note"], r["changed"]) for r in reviews] == [
        ("3", "unjustified", "Größe is no reason.", False),
        ("3", "open", "Ask the branch.", False),
    ]
    assert officer.json("/-/icx/loans/fixout")["repair"]["test_rows"] == 18
    assert "Größe is no reason." in officer.get("/-/icx/loans/report.html").text
    assert officer.submit("/-/icx/loans/individual/4", {"status": "justified", "note": ""}).status_code == 303
    workspace.close()
