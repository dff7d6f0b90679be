"""What format 2 stored opens whole. `README.md` says how the files in `2/` were made."""

import pickle
from pathlib import Path

import pandas as pd
import pytest
from datasette.app import Datasette
from helpers import cli, unpacked
from site_helpers import Visitor

import icx_sql
from datasette_icx_sql import server
from datasette_icx_sql.workspace import Workspace
from icx_sql.findings import TABLES

pytestmark = pytest.mark.filterwarnings("ignore::icx_sql.AuditWarning")
FOLDER = Path(__file__).with_name("2")
# The tables and columns that rest on the verdict's method, which format 3 replaced.
OF_THE_VERDICT = {"gaps", "gaps_by", "matches", "balance", "scorecard", "expected", "supported", "unexpected"}


@pytest.fixture
def copied(tmp_path):
    return unpacked(FOLDER, tmp_path)


@pytest.mark.parametrize(("name", "files"), [("loans", "loans"), ("pay", "staff")])
def test_a_stored_audit_equals_its_spec_run_today_and_can_be_rerun(copied, name, files):
    stored = icx_sql.open_audit(copied / "audits.duckdb", name)
    today = stored.rerun(copied / f"{files}.toml", name="again")
    for relation in TABLES.keys() - {"codes", "cells", "notices"}:
        old, new = stored.relation(relation).to_dicts(), today.relation(relation).to_dicts()
        if relation in OF_THE_VERDICT:
            assert old or not new
            assert all(row.keys() <= new[0].keys() for row in old)
        else:
            keys = [key for key in (old[0] if old else ()) if key not in (*OF_THE_VERDICT, "impact_ratio_high")]
            assert [[row[key] for key in keys] for row in new] == [
                pytest.approx([row[key] for key in keys]) for row in old
            ]
    raw = ("attribute", "value", "individuals", "reference_individuals", "raw_gap", "own_mean", "reference_mean")
    assert [[row[key] for key in raw] for row in today.gaps.to_dicts()] == [
        pytest.approx([row[key] for key in raw]) for row in stored.gaps.to_dicts()
    ]
    assert stored.relation("gaps").to_dicts()
    assert stored.relation("comparators").to_dicts()
    assert len(stored.check(copied / f"{files}.csv")) >= len(stored.scores.to_dicts())


def test_a_stored_verdict_says_that_it_came_from_the_old_method(copied):
    stored = icx_sql.open_audit(copied / "audits.duckdb", "pay")
    today = stored.rerun(stored.spec, name="again")
    assert "came from the old method" in stored.summary().split("\n\n")[1]
    assert "old method" not in today.summary()
    assert "(old method: run it again)" in cli("list", copied / "audits.duckdb").stdout
    compared = stored.compare("again")
    assert [row["change"] for row in compared["gaps"]] == [None]
    assert compared["gap_notes"][0].startswith("pay: This verdict came from the old method")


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
        for page in ("", "/gaps", "/gaps?verdict=worse", "/matches", "/report.html"):
            assert officer.get(f"/-/icx/{name}{page}").text.count("came from the old method") == 1, page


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
