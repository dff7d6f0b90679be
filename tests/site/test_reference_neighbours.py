"""A case shows the person's nearest people in the reference group."""

import random
from decimal import Decimal

import pytest
from datasette.app import Datasette
from helpers import TESTS, cli, unpacked
from reviewing import run, visiting
from site_helpers import Visitor

pytestmark = pytest.mark.filterwarnings("ignore::icx_sql.AuditWarning")
SPEC = {
    "attributes": {"age": "numeric", "town": "nominal", "sex": "nominal"},
    "protected": {"sex": {"privileged": ["m"], "unknown": ["?"]}, "race": {"privileged": ["w", "v"]}},
}


def people(ids=range(80)):
    draw = random.Random(5)
    choices = {"age": [20, 21, 30, 60], "town": "ab", "sex": "mmff?", "race": "wvb", "desk": "xyz", "y": [0, 1]}
    choices |= {"who": [None, *"ABC"], "pay": range(100, 200)}
    return [{"id": n} | {name: draw.choice(values) for name, values in choices.items()} for n in ids]


def nearest(rows, own, attribute, spec):
    """The three pairs of a distance and an id, by brute force."""
    found = [
        (abs(row["age"] - own["age"]) / 40 + (row["town"] != own["town"]), row["id"])
        for row in rows
        if row[attribute] in SPEC["protected"][attribute]["privileged"]
        and all(row[column] == own[column] for column in spec.get("within", ()))
        and not ("person" in spec and own["who"] and row["who"] == own["who"])
    ]
    return sorted(pair for pair in found if pair[0] <= spec.get("max_distance", 9))[:3]


@pytest.mark.parametrize(
    ("spec", "ids"),
    [
        ({}, range(80)),
        ({"within": ["desk"], "max_distance": 0.1, "person": "who"}, range(80)),
        pytest.param(
            {"outcome": {"column": "pay", "better": "higher", "tolerance": 5}},
            [f"{'aB'[n % 2]}{n}" for n in range(80)],
            marks=pytest.mark.slow,
        ),
        pytest.param({}, [Decimal(10**20 - 40 + n) for n in range(80)], marks=pytest.mark.slow),
    ],
    ids=["plain", "limited", "an amount and text ids", "long ids"],
)
def test_they_are_the_nearest(tmp_path, spec, ids):
    rows = people(ids)
    result = run(tmp_path / "audits.duckdb", rows, **SPEC, **spec, scorecard=False)
    outcome_of = {str(row["id"]): None if "outcome" in spec else row["y"] for row in rows}
    with visiting(tmp_path / "audits.duckdb") as officer:
        for place, own in enumerate(rows[:12]):
            shown = officer.json(f"/-/icx/loans/individual/{own['id']}")["reference_neighbours"]
            outside = [(name, own[name]) for name in ("sex", "race") if own[name] in "fb"]
            assert [(found["attribute"], found["value"]) for found in shown] == outside
            # The terminal runs the same query on DuckDB, which takes longer to open.
            lines = [line.split() for line in result.show(own["id"]).splitlines()] if place < 4 else None
            for found in shown:
                others, expected = found["comparison"]["others"], nearest(rows, own, found["attribute"], spec)
                assert [str(other["id"]) for other in others] == [str(other) for _, other in expected]
                assert [other["distance"] for other in others] == pytest.approx([way for way, _ in expected])
                for other in others:
                    assert sum(other["components"].values()) == pytest.approx(other["distance"])
                    assert other["outcome"] == outcome_of[str(other["id"])]
                assert (
                    not (expected and lines) or ["id", str(own["id"]), *(str(other) for _, other in expected)] in lines
                )


@pytest.mark.slow
def test_the_words(tmp_path):
    rows = [
        {"id": n, "age": age, "sex": sex, "y": y, "pay": 1000 * n, "bonus": n == 2}
        for n, (age, sex, y) in enumerate([(20, "f", 0), (21, "m", 1), (22, "m", 0), (23, "m", 1), (90, "f", 1)], 1)
    ]
    db, spec = tmp_path / "audits.duckdb", {"attributes": {"age": "numeric"}, "protected": {"sex": {}}}

    def said(person):
        return " ".join(cli("show", db, person).stdout.split())

    run(db, rows, **spec, max_distance=0.5)
    assert "By sex, this person is in the group f. Of the 3 nearest people in the reference group, 2 had y" in said(1)
    assert "No one in the reference group is near enough to compare." in said(5)
    assert "By sex" not in said(2)
    for column, words in (("pay", "pay is 2,000 to 4,000."), ("bonus", "bonus is 0 to 1.")):
        run(db, rows, **spec, max_distance=0.5, outcome={"column": column, "better": "higher", "tolerance": 5})
        assert words in said(1)


@pytest.mark.slow
@pytest.mark.parametrize("version", [1, 2])
def test_stored_formats(tmp_path, version):
    officer = Visitor(Datasette([str(unpacked(TESTS / f"formats/{version}", tmp_path) / "export.sqlite")]), "officer")
    ids = [row["id"] for row in officer.json("/-/icx/loans/individuals", sort="id")["rows"][:8]]
    shown = [officer.json(f"/-/icx/loans/individual/{own}")["reference_neighbours"] for own in ids]
    assert any(found["comparison"]["others"] for case in shown for found in case) == (version == 2)
