"""The verdict's sentences, read back and checked against their rows."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from helpers import HIRING, cli

import icx_sql
from icx_sql.demo import demo_files
from icx_sql.findings.gaps.changes import gap_changes
from icx_sql.findings.gaps.verdicts import Verdicts, worst_first
from icx_sql.findings.gaps.words import paragraph, verdict_words, worded
from icx_sql.presentation import outcomes

APPROVED = icx_sql.Outcome("decision", "approved")
SPEC = {
    "outcome": {"column": "decision", "positive": "approved"},
    "attributes": {"merit": "numeric", "savings": "numeric"},
    "protected": {"group": {"privileged": ["A"]}},
}


def flat(text):
    return " ".join(text.split())


def applicants(shifts, rows=1500):
    """Groups with the same qualifications, whose merit is judged with the given shifts."""
    rng = np.random.default_rng(0)
    people = pd.DataFrame({"merit": rng.normal(size=rows), "savings": rng.normal(size=rows)})
    people["group"] = np.resize(list(shifts), rows)
    judged = people["merit"] + rng.normal(0, 0.7, rows) + people["group"].map(shifts)
    return people.assign(decision=np.where(judged > 0, "approved", "denied"))


def paragraphs_on(attribute, result):
    """Those of the details, each of which gives one gap."""
    blocks = map(flat, result.summary(details=True).split("\n\n"))
    return [block for block in blocks if re.match(rf"{attribute} = \w+: \w+\. Among", block)]


def check_against_row(sentence, row):
    """The gap, its interval and the raw rates, as a reader would take them from the sentence."""
    found = re.search(
        r"is ([\d.]+) points (lower|higher) \(95% interval (\S+) to (\S+)\).*"
        r"raw gap is (\S+) points \((\S+)% against (\S+)%",
        sentence,
    )
    gap = float(found[1]) * (-1 if found[2] == "lower" else 1)
    expected = [100 * row[key] for key in ("gap", "gap_low", "gap_high", "raw_gap", "own_mean", "reference_mean")]
    assert [gap, *map(float, found.groups()[2:])] == pytest.approx(expected, abs=0.0501)


@pytest.fixture(scope="module")
def boston(tmp_path_factory):
    db = tmp_path_factory.mktemp("boston") / "audits.duckdb"
    data, spec = demo_files("boston")
    run = cli("audit", data, "--spec", spec, "--db", db, "--json", "--fail-if", "verdict = worse")
    return run, icx_sql.open_audit(db)


@pytest.mark.slow
def test_boston_is_worse_for_black_applicants(boston):
    run, result = boston
    (row,) = result.gaps.to_dicts()
    assert (row["value"], row["verdict"]) == ("Black", "worse")
    assert -0.12 < row["gap"] < -0.04
    assert row["raw_gap"] == pytest.approx(-0.1906, abs=5e-5)
    assert (run.exit_code, run.stderr.splitlines()[-1]) == (
        1,
        "Gate tripped: verdict = worse: it is worse for race = Black.",
    )

    printed = json.loads(run.stdout)
    assert next(iter(printed)) == "gaps"
    assert printed.items() >= result.metrics.to_dicts()[0].items()
    assert printed["gaps"][0].items() >= row.items()
    headline = (
        f"People with race “Black” fare worse: {-100 * row['gap']:.1f} fewer in 100 had the good outcome (decision "
        f"“approved”) than among similar people with race “White” (likely {-100 * row['gap_high']:.1f} to "
        f"{-100 * row['gap_low']:.1f} fewer)."
    )
    assert flat(result.summary()).startswith(headline)
    (opening,) = paragraphs_on("race", result)
    assert opening == printed["gaps"][0]["sentence"]
    assert opening.startswith("race = Black: worse. Among similar people, the share with decision “approved” is")
    assert "the reference group (White)" in opening
    check_against_row(opening, row)
    shown = result._repr_html_().rpartition("</style>")[2]
    assert shown.index(headline) < shown.index("consistency")


def test_the_summary_gives_the_ratios_chance_and_limits(boston):
    text, rows = flat(boston[1].summary(details=True)), pd.read_csv(demo_files("boston")[0])
    black, white = (rows["decision"][rows["race"] == race].eq("approved").mean() for race in ("Black", "White"))
    assert f"race = Black 339 {black:.1%} {black / white:.2f} {(1 - black) / (1 - white):.2f} (" in text
    approved = rows["decision"].eq("approved").sum()
    chance = 1 - 2 * approved * (len(rows) - approved) / len(rows) / (len(rows) - 1)
    assert f"Chance alone, with the outcomes shuffled, would give {chance:.4f}" in text
    flags = boston[1].flagged.to_pandas()
    assert f"Of {len(flags)} flags, {flags['supported'].sum()} are supported" in text
    assert "not proof of discrimination" in flat(boston[1].summary())
    assert "privileged" not in text


def test_show_says_why_a_flag_is_supported_or_not(boston):
    result = boston[1]
    scores = {row["id"]: row for row in result.scores.to_dicts()}
    first = scores[int(re.search(r"<h4>Individual (\d+), race = ", result.report(1))[1])]
    assert (first["supported"], first["outcome"]) == (True, 0)
    text = flat(result.show(first["id"]))
    assert "flagged and supported" in text
    assert f"chance of decision “approved” at {first['expected']:.0%}" in text
    unsupported = next(row for row in scores.values() if row["flagged"] and not row["supported"])
    assert "The flag is not supported" in flat(result.show(unsupported["id"]))
    assert "support" not in result.show(next(row["id"] for row in scores.values() if not row["flagged"]))


def test_a_hidden_group():
    result = icx_sql.audit(applicants({"C": 0.7, "A": 0, "B": -0.7}), SPEC)
    pooled = next(row for row in result.parity.to_dicts() if row["value"] == "(all)")
    assert abs(pooled["demographic_parity"]) < 0.05
    gaps = {row["value"]: row for row in result.gaps.to_dicts()}
    assert {value: row["verdict"] for value, row in gaps.items()} == {"B": "worse", "C": "better"}
    first, second = paragraphs_on("group", result)
    assert (first[:17], second[:18]) == ("group = B: worse.", "group = C: better.")
    assert re.match(
        "People with group “B” fare worse: .* Others, compared with group “A”: better for group “C”",
        flat(result.summary()),
    )
    check_against_row(first, gaps["B"])
    check_against_row(second, gaps["C"])


@pytest.mark.slow
def test_refusing_a_whole_group(tmp_path):
    db, fair = tmp_path / "a.duckdb", applicants({"A": -0.8, "B": -0.8}, 800)
    # With the group in the distance, the refused are one another's neighbours.
    spec = SPEC | {"attributes": SPEC["attributes"] | {"group": "nominal"}}
    before = icx_sql.audit(fair, spec, db=db, name="fair").gaps.to_dicts()[0]
    refused = fair.assign(decision=fair["decision"].mask(fair["group"] == "B", "denied"))
    after = icx_sql.audit(refused, spec, db=db, name="refused").gaps.to_dicts()[0]
    compared = json.loads(cli("compare", db, "fair", "refused", "--json").stdout)
    old, new = compared["metrics"]
    assert all(new[key] > old[key] for key in ("consistency", "pcs", "bcc", "bcc_penalty"))
    assert new["licc"] < old["licc"]
    assert (before["verdict"], after["verdict"]) == ("inconclusive", "worse")
    assert compared["gaps"][0]["change"] == after["gap"] - before["gap"]
    moved = f"{100 * (before['gap'] - after['gap']):.1f}"
    text = flat(cli("compare", db, "fair", "refused").stdout)
    assert text.startswith("In refused, group = B now fares worse than similar people")
    assert f"group = B: the gap among similar people moved by {moved} points against this group." in text
    assert f"in refused it is {100 * after['gap']:+.1f} points" in text
    assert f"chance_consistency {old['chance_consistency']:.4f} {new['chance_consistency']:.4f}" in text


@pytest.mark.slow
def test_an_audit_without_a_verdict_says_why_and_trips_the_gate(tmp_path):
    applicants({"A": 0, "B": 0}, 8).to_csv(source := tmp_path / "a.csv", index=False)
    flags = ["--outcome", "decision", "--positive", "approved", "--protected", "group", "--no-scorecard"]
    gate = ["--db", tmp_path / "a.duckdb", "--name", "audit", "--fail-if", "verdict = worse"]
    for arguments, why in ([source, *flags], "is off"), ([HIRING[0], "--spec", HIRING[1]], "no protected column"):
        run = cli("audit", *arguments, *gate)
        assert run.exit_code == 1
        assert why in run.stderr
        assert why in flat(run.stdout)
    too_few = cli("audit", source, *flags[:-1], *gate)
    assert too_few.exit_code == 1
    assert "it could not be measured for group = B (too few," in too_few.stderr
    assert "With 4 people against 4 in the reference group" in flat(too_few.stdout)


def gap_row(value="B", verdict="inconclusive", gap=-0.02, error=0.02, **more):
    row = {"attribute": "group", "value": value, "verdict": verdict, "individuals": 200, "compared": 200}
    row |= {"gap": gap, "gap_low": gap - 2 * error, "gap_high": gap + 2 * error, "p_value": 0.3, "p_adjusted": 0.3}
    row |= {"raw_gap": -0.1, "own_mean": 0.5, "reference_mean": 0.6, "reference_individuals": 900}
    row |= {"effective_matches": 150, "worse_off": None, "shortfall": 0} | more
    return {"people": row["individuals"], "reference_people": row["reference_individuals"]} | row


def verdicts_of(*rows, outcome=APPROVED, reference="A", **more):
    return Verdicts(outcome, gaps=worst_first(list(rows), outcome), references={"group": [reference]}, **more)


def words_for(row, *others, **more):
    return paragraph(worded(row, verdicts_of(row, *others, **more)))


def test_inconclusive_says_what_could_hide_and_never_fair():
    assert "A gap of up to 6.0 points against this group is not ruled out" in (text := words_for(gap_row()))
    assert not re.search("fair|Holm|no gap", text)
    corrected = words_for(gap_row(gap=-0.045, p_value=0.024, p_adjusted=0.072), gap_row("C"), gap_row("D"))
    assert "excludes 0, but it is for this gap alone: after Holm's correction for 3 tests, p is 0.072" in corrected
    assert "up to 8.5 points in this group's favour" in words_for(gap_row(gap=0.045, p_adjusted=0.07))
    assert "(95% interval -8.0 to -0.01)" in words_for(gap_row(gap=-0.0401))


def test_a_gap_that_is_not_tested_is_not_given():
    balance = [
        {"attribute": "group", "value": "B", "compared_on": name, "difference_after": difference, "unseen_share": 0}
        | {"difference_before": difference and 3 * difference}
        for name, difference in {"age": 0.3, "income": -1.2, "debt": 0.1, "constant": None}.items()
    ]
    expected = {
        "With 4 people against 900": gap_row(verdict="too few", individuals=4, compared=0),
        "leave fewer than 5 people on one side with similar people": gap_row("C", "not comparable", compared=3),
        "above all income, all but separate": gap_row(verdict="not comparable"),
    }
    for why, row in expected.items():
        text = words_for(row | {"gap_low": None, "gap_high": None}, balance=balance)
        assert why in text
        assert re.findall(r"(\S+) points", text) == ["-10.0"]
    partial = words_for(gap_row(compared=150), balance=balance)
    assert "Only 150 of the 200 have similar people" in partial
    assert "The two sides still differ on income, age, by up to 1.20 standard deviations" in partial


def test_many_gaps_are_cut_without_hiding_a_significant_one():
    rows = [gap_row(f"g{n}", gap=-n / 1000) for n in range(5)]
    rows += [gap_row("few", "too few"), gap_row("up", "better", 0.1), gap_row("down", "worse", -0.1)]
    words = verdict_words(verdicts_of(*rows, unknown={"group": 7}), most=3)
    assert [found["value"] for found in words["findings"]] == ["down", "g4", "up"]
    assert words["notes"][0].startswith("Not listed here: 5 gaps (4 “inconclusive”, 1 “too few”)")
    assert words["notes"][1].startswith("7 people have no known group")


def test_a_breakdown_is_worded():
    place = {"by_column": "branch", "reference_gap": -0.07}
    north = gap_row(verdict="worse", gap=-0.2, by_value="North", **place)
    south = gap_row(gap=-0.08, by_value="South", **place)
    verdicts = verdicts_of(gap_row(), gaps_by=[north, south])
    (listed,) = map(paragraph, verdict_words(verdicts)["breakdowns"])
    assert listed.startswith("group = B, where branch = North: worse.")
    assert "For the reference group itself, it is 7.0 points lower there than for similar people overall." in listed
    assert "than in the reference group (A) there;" in listed
    assert "reference group itself" not in paragraph(worded(south, verdicts_of(gap_row(), compared_on=["branch"])))


def test_gaps_against_different_references_are_not_subtracted():
    (change,) = gap_changes(verdicts_of(gap_row()), verdicts_of(gap_row(gap=0.1), reference="C"))
    assert change["change"] is None


def test_outcomes_are_named_in_the_words_of_the_source():
    named = {
        ("score of 600 or more", "score below 600"): icx_sql.Outcome("score", at_least=600),
        ("risk below 4.5", "risk of 4.5 or more"): icx_sql.Outcome("risk", below=4.5),
        ("action “1” or “2”", "action “3”"): icx_sql.Outcome("action", [1, 2], negative=3),
        ("hired “true”", "hired other than “true”"): icx_sql.Outcome("hired", True),
    }
    assert [(outcomes.positive(outcome), outcomes.negative(outcome)) for outcome in named.values()] == list(named)
