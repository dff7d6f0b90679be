"""What format 3 stored opens whole. `README.md` says how the files in `3/` were made."""

from pathlib import Path

import pytest
from datasette.app import Datasette
from helpers import unpacked
from site_helpers import Visitor

import icx_sql
from datasette_icx_sql import server
from datasette_icx_sql.workspace import Workspace

pytestmark = pytest.mark.filterwarnings("ignore::icx_sql.AuditWarning")
FOLDER = Path(__file__).with_name("3")
REVIEWS = {"loans": ("3", "unjustified", "Größe is no reason."), "bonus": ("E0004", "open", "Ask the manager.")}


@pytest.mark.parametrize("name", REVIEWS)
def test_a_stored_audit_equals_its_rerun(name, tmp_path):
    stored = icx_sql.open_audit(unpacked(FOLDER, tmp_path) / "audits.duckdb", name)
    today = stored.rerun(tmp_path / f"{name}.toml", name="again")
    for relation in ("individuals", "neighbours", "groups", "parity", "amounts", "comparators"):
        old, new = stored.relation(relation).to_dicts(), today.relation(relation).to_dicts()
        assert [{key: row[key] for key in old[0]} for row in new] == [pytest.approx(row) for row in old]
    # The trees depend on the version of LightGBM.
    old, new = stored.gaps.to_dicts()[0], today.gaps.to_dicts()[0]
    assert (new["verdict"], new["people"]) == ("worse", old["people"])
    assert new["gap"] == pytest.approx(old["gap"], abs=old["standard_error"] / 2)
    assert "old method" not in stored.summary()
    assert len(stored.check(tmp_path / f"{name}.csv")) == len(stored.scores.to_dicts())


def test_the_stored_reviews_and_the_exported_snapshot_are_served(tmp_path):
    workspace = Workspace(unpacked(FOLDER, tmp_path) / "audits.duckdb", lambda message: None)
    for site in (server.build(workspace), Datasette([str(tmp_path / "export.sqlite")])):
        officer = Visitor(site, "officer")
        for name, review in REVIEWS.items():
            (found,) = officer.json(f"/-/icx/{name}/reviews")["reviews"]
            assert (found["id"], found["status"], found["note"], found["changed"]) == (*review, False)
            for page in ("", "/gaps", "/matches", f"/individual/{review[0]}", "/report.html"):
                assert officer.get(f"/-/icx/{name}{page}").status_code == 200, page
    workspace.close()
