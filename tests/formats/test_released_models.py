"""Models and snapshots that a release wrote. `formats/README.md` says how."""

import gzip
import pickle
import shutil

import pandas as pd
import pytest
from datasette.app import Datasette
from helpers import FORMAT_1
from site_helpers import Visitor

FOLDER = FORMAT_1


@pytest.mark.parametrize(
    ("name", "dropped"),
    [
        ("repaired", [{"sex"}, {"sex"}]),
        ("unrepaired", [set()]),
        ("estimator", [{"sex"}, {"branch"}, {"sex", "branch"}]),
    ],
)
def test_a_saved_model_predicts_what_it_did(name, dropped):
    model = pickle.loads((FOLDER / f"{name}.pkl").read_bytes())
    rows, expected = pd.read_csv(FOLDER / "loans.csv"), pd.read_csv(FOLDER / "predictions.csv")
    assert sorted(sorted(member.dropped) for member in model.members_) == sorted(map(sorted, dropped))
    assert model.predict_proba(rows)[:, 1] == pytest.approx(expected[f"{name}_probability"], abs=1e-12)
    assert model.predict(rows).tolist() == expected[f"{name}_prediction"].tolist()


def test_an_exported_snapshot_is_served_with_its_reviews(tmp_path):
    (tmp_path / "export.sqlite").write_bytes(gzip.decompress((FOLDER / "export.sqlite.gz").read_bytes()))
    shutil.copy(FOLDER / "export.reviews.sqlite", tmp_path)
    officer = Visitor(Datasette([str(tmp_path / "export.sqlite")]), "officer")
    reviews = officer.json("/-/icx/loans/reviews")["reviews"]
    assert [(r["id"], r["status"], r["note"], r["changed"]) for r in reviews] == [
        ("3", "unjustified", "Größe is no reason.", False),
        ("3", "open", "Ask the branch.", False),
    ]
    for page in ("", "/flagged", "/individuals.csv", "/individual/3", "/groups", "/situation", "/sensitivity"):
        assert officer.get(f"/-/icx/loans{page}").status_code == 200, page
    assert officer.json("/-/icx/loans/fixout")["repair"]["test_rows"] == 18
    assert "Größe is no reason." in officer.get("/-/icx/loans/report.html").text
    assert officer.submit("/-/icx/loans/individual/4", {"status": "justified", "note": ""}).status_code == 303
    assert len(officer.json("/-/icx/loans/reviews")["reviews"]) == 3
