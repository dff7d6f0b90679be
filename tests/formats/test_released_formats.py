"""What a release stored opens whole in every later one. The files in `formats/` are never regenerated."""

import gzip
import shutil

import pytest
from helpers import FORMAT_1, cli, five
from site_helpers import Visitor

import icx_sql
from datasette_icx_sql import server
from datasette_icx_sql.workspace import Workspace


@pytest.fixture
def db(tmp_path):
    shutil.copytree(FORMAT_1, tmp_path, dirs_exist_ok=True)
    (tmp_path / "audits.duckdb").write_bytes(gzip.decompress((tmp_path / "audits.duckdb.gz").read_bytes()))
    return tmp_path / "audits.duckdb"


def test_the_stored_audit_equals_its_spec_run_today(db):
    stored = icx_sql.open_audit(db, "loans")
    today = icx_sql.audit(db.with_name("loans.csv"), db.with_name("loans.toml"))
    assert stored.spec == today.spec
    for relation in stored._record.relations.keys() - {"codes", "notices"}:
        old, new = stored.relation(relation).to_dicts(), today.relation(relation).to_dicts()
        assert old, relation
        assert old == [{key: row[key] for key in old[0]} for row in new], relation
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
