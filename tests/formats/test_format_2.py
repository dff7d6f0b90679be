"""What format 2 stored opens whole. `README.md` says how the files in `2/` were made."""

import gzip
import pickle
import shutil
from pathlib import Path

import pandas as pd
import pytest
from datasette.app import Datasette
from site_helpers import Visitor

import icx_sql
from datasette_icx_sql import server
from datasette_icx_sql.workspace import Workspace

pytestmark = pytest.mark.filterwarnings("ignore::icx_sql.AuditWarning")
FOLDER = Path(__file__).with_name("2")


@pytest.fixture
def copied(tmp_path):
    shutil.copytree(FOLDER, tmp_path, dirs_exist_ok=True)
    for packed in tmp_path.glob("*.gz"):
        packed.with_suffix("").write_bytes(gzip.decompress(packed.read_bytes()))
    return tmp_path


@pytest.mark.parametrize(("name", "files"), [("loans", "loans"), ("pay", "staff")])
def test_a_stored_audit_equals_its_spec_run_today_and_can_be_rerun(copied, name, files):
    stored = icx_sql.open_audit(copied / "audits.duckdb", name)
    today = stored.rerun(copied / f"{files}.toml", name="again")
    for relation in stored._record.relations.keys() - {"codes", "cells", "notices"}:
        old, new = stored.relation(relation).to_dicts(), today.relation(relation).to_dicts()
        # The scorecard's last digits depend on the version of scikit-learn.
        assert [{key: row[key] for key in old[0]} for row in new] == [pytest.approx(row, abs=1e-4) for row in old]
    assert stored.relation("gaps").to_dicts()
    assert stored.relation("comparators").to_dicts()
    assert len(stored.check(copied / f"{files}.csv")) >= len(stored.scores.to_dicts())


def assert_serves_the_reviews(site):
    officer = Visitor(site, "officer")
    for name, review in (
        ("loans", ("3", "unjustified", "Größe is no reason.")),
        ("pay", ("E0002", "open", "Ask the manager.")),
    ):
        (found,) = officer.json(f"/-/icx/{name}/reviews")["reviews"]
        assert (found["id"], found["status"], found["note"], found["changed"]) == (*review, False)
        for page in ("", "/gaps", "/flagged", "/comparators", f"/individual/{review[0]}", "/report.html"):
            assert officer.get(f"/-/icx/{name}{page}").status_code == 200, page


def test_the_stored_reviews_are_served(copied):
    workspace = Workspace(copied / "audits.duckdb", lambda message: None)
    assert_serves_the_reviews(server.build(workspace))
    workspace.close()


def test_the_exported_snapshot_is_served(copied):
    assert_serves_the_reviews(Datasette([str(copied / "export.sqlite")]))


def test_the_saved_model_predicts_what_it_did():
    model, rows = pickle.loads((FOLDER / "repaired.pkl").read_bytes()), pd.read_csv(FOLDER / "loans.csv")
    expected = pd.read_csv(FOLDER / "predictions.csv")["repaired_probability"]
    assert model.predict_proba(rows)[:, 1] == pytest.approx(expected, abs=1e-12)
