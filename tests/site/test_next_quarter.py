"""A stored definition runs on a new file, and the audits of one definition are shown over time."""

import random
import re
from contextlib import closing

import pytest
from form_helpers import Filling
from site_helpers import Visitor, configured

import icx_sql
from datasette_icx_sql import server
from datasette_icx_sql.pages.history import Point, change
from datasette_icx_sql.workspace import Workspace

SPEC = {
    "name": "loans",
    "outcome": {"column": "decision", "positive": "yes"},
    "attributes": {"income": "numeric", "region": "nominal"},
    "protected": {"sex": {"privileged": ["m"]}},
}


def quarter(seed, header="income,region,sex,decision", incomes=range(100, 200), regions=("n", "s"), refuses=None):
    """Nine in ten are approved, whatever their attributes, apart from those of the sex that it `refuses`."""
    chance, lines = random.Random(seed), [header]
    for row in range(300):
        sex, income = "mf"[row % 2], incomes[row % len(incomes)]
        approved = chance.random() < (0.2 if sex == refuses else 0.9)
        lines.append(f"{income},{chance.choice(regions)},{sex},{'yes' if approved else 'no'}")
    return "\n".join(lines).encode()


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    folder = tmp_path_factory.mktemp("quarters")
    (folder / "q1.csv").write_bytes(b"Loans of the first quarter\n\n" + quarter(1))
    icx_sql.audit(folder / "q1.csv", SPEC, db=folder / "audits.duckdb")
    with closing(Workspace(folder / "audits.duckdb", lambda message: None)) as place:
        yield place


@pytest.mark.slow
def test_changes_are_explained_then_the_same_ranges_run_and_the_gap_is_followed(workspace):
    officer = Visitor(server.build(workspace), "officer")
    # Its header is on another line, `region` has a new name and a new value, and 100 incomes are above 199.
    rows = quarter(2, "Income,area,sex,decision", range(100, 250), ("n", "s", "w"), refuses="f")
    sent = officer.submit("/-/icx/-/new?like=loans", {}, files={"file": ("q2.csv", rows)})
    form = Filling(officer, url=sent.headers["location"])
    region, page = form.place("region"), form.checked()
    assert list(page["mistakes"]) == [f"column_{region}"]
    assert "New columns, which the definition does not use: area." in page["changes"]
    assert "Income is outside its range of 100 to 199 for 100 of 300 people" in " ".join(page["changes"])
    assert list(form.downloaded(**{f"column_{region}": "area"}).attributes) == ["Income", "area"]

    rows = rows.replace(b"Income,area", b"income,region")
    form = Filling(officer, ("q2.csv", rows), like="loans")
    assert "region has new values: “w”." in form.checked()["changes"]
    assert officer.finish(form.send("run")).status_code == 200
    first, second = (icx_sql.open_audit(workspace.db, name) for name in ("loans", "q2"))
    assert second.spec.attributes == first.spec.attributes
    assert second.spec.attributes["income"].range == (100, 199)

    page = officer.json("/-/icx/loans/history")
    assert [audit["name"] for audit in page["audits"]] == ["loans", "q2"]
    (women,) = page["groups"]
    assert [point["row"]["gap"] for point in women["gaps"]] == [a.gaps.to_dicts()[0]["gap"] for a in (first, second)]
    assert "against this group, and the intervals do not overlap" in women["changes"][0]
    assert women["changes"][0] in officer.get("/-/icx/q2/history").text


@pytest.mark.slow
def test_a_breakdown_that_once_stood_out_is_followed_and_listed(tmp_path):
    """Women in the north are refused in the first quarter, and no longer in the second."""
    db, spec = tmp_path / "audits.duckdb", SPEC | {"by": ["region"]}
    for name, rows in (("q1", re.sub(rb"n,f,yes", b"n,f,no", quarter(1))), ("q2", quarter(2))):
        (tmp_path / f"{name}.csv").write_bytes(rows)
        icx_sql.audit(tmp_path / f"{name}.csv", spec, db=db, name=name)
    icx_sql.audit(tmp_path / "q2.csv", spec, db=db, name="wider", k=9, scorecard=False)
    assert icx_sql.list_audits(db)[0]["verdicts_by"] == {"worse": 1, "inconclusive": 1}
    with closing(Workspace(db, lambda message: None)) as workspace:
        officer = Visitor(server.build(workspace), "officer")
        assert "No other audit has this definition" in officer.get("/-/icx/wider/history").text
        (north,) = officer.json("/-/icx/q2/history")["breakdowns"]
        assert [point["row"]["verdict"] for point in north["gaps"]] == ["worse", "inconclusive"]
        assert "in this group's favour" in north["changes"][0]
        page = officer.get("/-/icx/q1/history").text
        assert "<h2>sex = f, where region = n</h2>" in page
        charts = re.findall(r"(?s)<figure.*?</figure>", page)
        group_scale, breakdown_scale = (re.findall(r'text-anchor="\w+">([-+\d.]+)<', chart) for chart in charts)
        assert group_scale == breakdown_scale != []
        assert "1 worse; in breakdowns, 1 worse" in officer.get("/-/icx").text


def test_a_hidden_audit_lends_neither_its_definition_nor_its_history(workspace):
    only = {"databases": {"audits": {"tables": {"loans_individuals": {"allow": {"id": "officer"}}}}}}
    other = Visitor(server.build(workspace, **configured(only)), "other")
    assert other.get("/-/icx/-/new", like="loans").status_code == 404
    assert other.get("/-/icx/-/data/german/similarity", like="loans").status_code == 404
    assert other.get("/-/icx/loans/history").status_code == 403


def point(audit, low, high, verdict="worse", reference="m", rows=None):
    gap = {"gap": (low + high) / 2, "gap_low": low, "gap_high": high, "verdict": verdict, "worse_off": None}
    return Point(audit, rows or audit, [reference], gap)


@pytest.mark.parametrize(
    ("points", "better", "words"),
    [
        # A steady fall, and a change of verdict, are no trend while the intervals overlap.
        ([point("a", -0.1, 0.1), point("b", -0.15, 0.05), point("c", -0.2, -0.01)], None, ["overlap. They do not"] * 2),
        ([point("a", -0.1, 0.1), point("b", -0.2, 0), point("c", -0.3, -0.15)], None, ["do not establish", "22.5 p"]),
        ([point("a", 10, 20), point("b", 1, 5)], "lower", ["moved 12 in this group's favour"]),
        ([point("a", 0.1, 0.2), point("b", -0.2, -0.1, reference="f")], None, ["reference group changed"]),
        ([point("a", 0.1, 0.2), point("b", -0.2, -0.1, rows="a")], None, ["says nothing about time"]),
        ([point("a", 0.1, 0.2), point("b", -0.2, -0.1, "too few")], None, ["nothing to compare"]),
    ],
)
def test_no_change_is_claimed_that_the_intervals_do_not_show(points, better, words):
    outcome = icx_sql.Outcome("y", better=better, tolerance=1) if better else icx_sql.Outcome("y", 1)
    said = change(points, outcome)
    assert [part in sentence for part, sentence in zip(words, said, strict=True)] == [True] * len(words), said
