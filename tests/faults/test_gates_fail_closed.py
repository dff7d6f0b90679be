"""A gate passes only when what it asks was measured and is within bounds."""

import faulty_tables
import numpy as np
import pandas as pd
import pytest
from helpers import cli
from scipy import stats

import icx_sql

HIRED = {"column": "hired", "positive": "yes"}
MEN = {"sex": {"privileged": ["M"]}}


@pytest.fixture
def gated(tmp_path):
    def run(table, *conditions, outcome=HIRED, protected=MEN, attributes=None, **more):
        rows = faulty_tables.table(table) if isinstance(table, str) else table
        rows.to_csv(tmp_path / "t.csv", index=False)
        spec = {"outcome": outcome, "protected": protected, "attributes": attributes or {"years": "numeric"}, **more}
        (tmp_path / "t.toml").write_text(icx_sql.load_spec(spec).to_toml())
        gates = [part for condition in conditions for part in ("--fail-if", condition)]
        return cli("audit", tmp_path / "t.csv", "--spec", tmp_path / "t.toml", "--db", tmp_path / "a.duckdb", *gates)

    return run


def decided(**groups):
    """Each group has so many people hired, and so many refused."""
    rows = [
        (sex, "yes" if n < hired else "no") for sex, (hired, refused) in groups.items() for n in range(hired + refused)
    ]
    table = pd.DataFrame(rows, columns=["sex", "hired"])
    return table.assign(years=np.arange(len(table)) % 5)


def trips(result):
    return [
        line.removeprefix("Gate tripped: ") for line in result.stderr.splitlines() if line.startswith("Gate tripped")
    ]


def test_a_penalised_majority_trips_every_gate(gated):
    ratios = ["impact_ratio < 0.8", "disparate_impact < 0.8", "demographic_parity < -0.2", "adverse_ratio > 2"]
    result = gated("majority", "verdict = worse", "gap_low < -0.1", *ratios, protected={"sex": {}})
    assert result.exit_code == 1
    assert trips(result)[0] == "verdict = worse: it is worse for sex = F."
    assert len(trips(result)) == 6


def test_a_reference_group_with_no_rows_is_bad_input(gated):
    table = faulty_tables.table("hiring").assign(origin=lambda t: np.where(t.index % 2, "home", "abroad"))
    protected = {"sex": {"privileged": ["male"]}, "origin": {"privileged": ["home"]}}
    result = gated(table, "verdict = worse", protected=protected)
    assert result.exit_code == 2
    assert "The reference group of 'sex' has no rows" in result.stderr
    assert "'F'" in result.stderr


def test_a_group_that_cannot_be_compared_does_not_pass(gated):
    conditions = ["verdict = worse", "gap_low < -0.1"]
    table = faulty_tables.table("apart").assign(origin=lambda t: np.where(t.index % 2, "home", "abroad"))
    protected = MEN | {"origin": {"privileged": ["home"]}}
    result = gated(table, *conditions, protected=protected, attributes={"years": "numeric", "site": "nominal"})
    assert result.exit_code == 1
    unmeasured = "could not be measured for sex = F (not comparable, with a raw gap of -"
    assert [trip.split(":")[0] for trip in trips(result) if unmeasured in trip] == conditions


@pytest.mark.parametrize(("refused", "status"), [(1, 0), (4, 1)])
def test_a_group_too_small_to_test_trips_only_on_a_significant_raw_gap(gated, refused, status):
    # Where nine in ten are hired, one refusal has a chance of 0.1, and four in a row of 0.0001.
    result = gated(decided(M=(270, 30), F=(270, 30), X=(0, refused)), "verdict = worse")
    assert result.exit_code == status
    assert "sex = X (too few" in result.stderr


@pytest.mark.parametrize(("kept", "share"), [(0, "100%"), (25, "75%"), (90, None)])
def test_a_group_whose_rows_were_largely_left_out_does_not_pass(gated, kept, share):
    unknown = decided(X=(0, 100 - kept)).assign(hired=None)
    table = pd.concat([decided(M=(60, 40), F=(60, 40), X=(kept * 3 // 5, kept * 2 // 5)), unknown])
    expected = [f"verdict = worse: {share} of the rows of sex = X were left out"] if share else []
    assert [trip.split(",")[0] for trip in trips(gated(table, "verdict = worse"))] == expected


def test_a_protected_column_with_one_group_does_not_pass(gated):
    result = gated(
        decided(M=(50, 50), F=(50, 50)).assign(origin="home"), "verdict = worse", protected=MEN | {"origin": {}}
    )
    assert result.exit_code == 1
    assert "known group of origin" in result.stderr


def test_an_outcome_that_is_positive_for_everyone_is_bad_input(gated):
    result = gated("percent", "verdict = worse", "pcs < 0.9", outcome={"column": "score", "at_least": 0.5})
    assert result.exit_code == 2
    assert (
        "Every outcome is positive, so no gate can trip. The commonest values of 'score' are 30, 70." in result.stderr
    )


def test_gates_on_the_favourable_side_alone_are_bad_input(gated, tmp_path):
    rate = {"column": "rate", "better": "lower", "tolerance": 0.25}
    result = gated("rate", "gap_low < -0.05", outcome=rate)
    assert result.exit_code == 2
    assert 'Write "gap_high > 0.05"' in result.stderr
    assert not (tmp_path / "a.duckdb").exists()
    assert len(trips(gated("rate", "gap_low < -0.05", "gap_high > 0.05", outcome=rate))) == 1


@pytest.mark.parametrize(
    ("condition", "advice"),
    [
        ("gap < -5", 'gaps are fractions. For 5%, write "gap < -0.05"'),
        ("demographic_parity < -20", 'write "demographic_parity < -0.2"'),
        ("pcs < 0", "pcs is from 0 to 1"),
        ("impact_ratio < 0", "never below 0"),
        ("pcs > 0.9", 'Write "pcs < 0.9"'),
        ("disparate_impact > 1.25", 'Write "disparate_impact < 0.8"'),
        ("adverse_ratio < 2", 'Write "adverse_ratio > 2"'),
        ("verdict != worse", 'Write "verdict = worse"'),
        ("verdict = better", 'Write "verdict = worse"'),
    ],
)
def test_a_gate_that_cannot_guard_anyone_is_bad_input(gated, condition, advice):
    result = gated("hiring", condition)
    assert result.exit_code == 2
    assert advice in result.stderr


def test_a_breakdown_counts(gated):
    conditions = ["raw_gap < -0.2", "gap < -0.2", "verdict = worse"]
    branches = {"north": (74, 126), "south": (126, 74), "east": (126, 74), "west": (126, 74)}
    table = pd.concat(decided(M=(126, 74), F=women).assign(branch=name) for name, women in branches.items())
    result = gated(table, *conditions, by=["branch"])
    assert result.exit_code == 1
    assert [trip.split(":")[0] for trip in trips(result)] == conditions
    assert all(trip.endswith("for sex = F, where branch = north.") for trip in trips(result))


def test_a_value_on_the_edge_passes(gated, tmp_path):
    edges = ["impact_ratio < 0.8", "disparate_impact < 0.8", "demographic_parity < -0.15", "raw_gap < -0.15"]
    edges += ["adverse_ratio > 1.6"]
    result = gated("four_fifths", *edges)
    assert result.exit_code == 0
    stored = icx_sql.open_audit(tmp_path / "a.duckdb")
    assert "<0.80" not in result.stdout + stored.summary(details=True)
    assert [row["impact_ratio"] for row in stored.groups.to_dicts()] == [0.8, 1]
    assert len(trips(gated("four_fifths", *(edge.replace("< ", "<= ").replace("> ", ">= ") for edge in edges)))) == 5


@pytest.mark.slow
@pytest.mark.parametrize("hired", [70, 100])
def test_one_refusal_in_a_third_group_does_not_trip(gated, hired):
    table = decided(M=(hired, 100 - hired), F=(hired - 1, 100 - hired), X=(0, 1))
    assert gated(table, "impact_ratio < 0.8").exit_code == 0


@pytest.mark.slow
def test_a_group_under_two_percent_trips_if_it_is_significantly_below_the_bound(gated):
    # The bound is a rate of 0.56. None of 12 is far below it; 6 of 12 is a ratio of 0.71, but could be chance.
    conditions = ["impact_ratio < 0.8", "disparate_impact < 0.8"]
    assert len(trips(gated(decided(M=(350, 150), F=(350, 150), X=(0, 12)), *conditions))) == 2
    assert gated(decided(M=(350, 150), F=(350, 150), X=(6, 6)), *conditions).exit_code == 0
    assert len(trips(gated(decided(M=(175, 75), F=(175, 75), X=(6, 6)), *conditions))) == 2


@pytest.mark.slow
def test_the_evidence_on_small_groups_equals_the_textbook_tests():
    spec = {"outcome": HIRED, "attributes": {"years": "numeric"}, "protected": MEN}
    result = icx_sql.audit(decided(M=(6_000, 2_000), X=(3, 9)), spec)
    (gap,) = result.gaps.to_dicts()
    assert gap["raw_p_value"] == pytest.approx(stats.chi2_contingency([[6_000, 2_000], [3, 9]]).pvalue, abs=1e-6)
    # Against so many, the highest rate is as good as known.
    high = stats.binomtest(3, 12).proportion_ci(method="wilsoncc").high
    assert result.groups.to_dicts()[1]["impact_ratio_high"] == pytest.approx(high / 0.75, abs=1e-3)


@pytest.mark.slow
def test_a_group_of_four_people_is_small_however_many_rows_they_have(gated):
    table = decided(M=(120, 80), F=(120, 80), X=(24, 16))
    table["employee"] = [*range(400), *np.resize([400, 401, 402, 403], 40)]
    result = gated(table, "verdict = worse", person="employee")
    assert result.exit_code == 0
    assert "No gap was tested for sex = X (too few)" in result.stderr


def test_those_with_no_bonus_count_under_a_percentage(gated):
    result = gated("bonus", "verdict = worse", outcome={"column": "bonus", "better": "higher", "tolerance": "10%"})
    assert trips(result) == ["verdict = worse: it is worse for sex = F."]
    assert "1,200 individuals" in result.stdout
