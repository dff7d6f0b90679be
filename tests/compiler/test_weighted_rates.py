"""Rates and amounts under `sample_weight` and `person`, against NumPy."""

import math

import numpy as np
import pandas as pd
import pytest
from random_cases import seeds
from reviewing import visiting

import icx_sql

pytestmark = pytest.mark.filterwarnings("ignore::icx_sql.AuditWarning")
Z = 1.959963984540054
BOTH = {"person": "who", "sample_weight": "w"}
DESIGNS = [{"person": "who"}, {"sample_weight": "w"}, BOTH]
COMMON = {"id": "id", "k": 3, "scorecard": False, "protected": {"group": {"privileged": ["a"]}}}
DECISION = COMMON | {
    "outcome": {"column": "y", "positive": 1},
    "truth": {"column": "truth", "positive": 1},
    "attributes": {"x": {"type": "numeric", "better": "higher"}},
    "max_distance": 0.01,
}
AMOUNT = COMMON | {"outcome": {"column": "pay", "better": "higher", "tolerance": 5}, "attributes": {"x": "numeric"}}


def panel(rows=400, seed=0):
    """Most rows are of people who repeat, and whose outcomes last. A tenth name no one."""
    rng = np.random.default_rng(seed)
    who = rng.integers(0, rows // 4, rows)
    group, chance = rng.choice(list("abc"), rows)[who], rng.beta(0.5, 0.5, rows)[who]
    return pd.DataFrame(
        {
            "id": np.arange(rows),
            "who": np.where(rng.random(rows) < 0.1, None, [f"P{n}" for n in who]),
            "group": group,
            "x": rng.random(rows),
            "w": np.where(rng.random(rows) < 0.05, 0, rng.lognormal(5, 0.8, rows)),
            "y": (rng.random(rows) < chance).astype(int),
            "truth": (rng.random(rows) < chance).astype(int),
            "pay": rng.integers(20, 60, rows) * 1000.5,
        }
    )


def interval(rows, hit, design):
    """The rate, and the ends of Wilson's interval at the effective size."""
    w = rows.w if "sample_weight" in design else pd.Series(1.0, rows.index)
    person = rows.who.fillna(rows.id.astype(str)) if "person" in design else rows.id
    p = np.average(hit, weights=w)
    variance = ((w * (hit - p)).groupby(person).sum() ** 2).sum() / w.sum() ** 2
    people = w.sum() ** 2 / (w.groupby(person).sum() ** 2).sum()
    # The mean of 1 / n by the variance and 1 / n for rows that always agree, with the weights people × p(1 - p) and 1.
    inverse = (people * variance + 1 / people) / (people * p * (1 - p) + 1)
    n = min(1 / inverse, w.sum() ** 2 / (w**2).sum())
    return p, *sorted(np.roots([1 + Z**2 / n, -2 * p - Z**2 / n, p**2]))


def difference(own, reference):
    (a, a_low, a_high), (b, b_low, b_high) = own, reference
    return a - b, a - b - math.hypot(a - a_low, b_high - b), a - b + math.hypot(a_high - a, b - b_low)


def with_ends(row, name):
    return [row[name + end] for end in ("", "_low", "_high")]


def by_value(relation):
    return {row["value"]: row for row in relation.to_dicts()}


@pytest.mark.parametrize("design", DESIGNS, ids=" and ".join)
def test_rates_and_their_intervals(design):
    table = panel()
    result = icx_sql.audit(table, DECISION | design)
    table["flagged"] = [row["flagged"] for row in result.scores.to_dicts()]
    measures = {
        "demographic_parity": lambda t: (t, t.y),
        "unexpected_refusals": lambda t: (t, t.flagged & (t.y == 0)),
        "equal_opportunity": lambda t: (t[t.truth == 1], t.y[t.truth == 1]),
        "predictive_equality": lambda t: (t[t.truth == 0], t.y[t.truth == 0]),
        "equal_accuracy": lambda t: (t, t.y == t.truth),
        "false_discovery": lambda t: (t[t.y == 1], 1 - t.truth[t.y == 1]),
    }
    parity, groups, reference = by_value(result.parity), by_value(result.groups), table[table.group == "a"]
    for value, own in {"b": table[table.group == "b"], "(all)": table[table.group != "a"]}.items():
        assert (parity[value]["individuals"], parity[value]["positives"]) == (len(own), own.y.sum())
        for name, measure in measures.items():
            expected = difference(interval(*measure(own), design), interval(*measure(reference), design))
            assert with_ends(parity[value], name) == pytest.approx(expected, abs=1e-10), name

    rates = {value: interval(own, own.y, design)[0] for value, own in table.groupby("group")}
    assert {value: row["positive_rate"] for value, row in groups.items()} == pytest.approx(rates)
    assert groups["b"]["impact_ratio"] == pytest.approx(rates["b"] / max(rates.values()))
    assert parity["b"]["disparate_impact"] == pytest.approx(rates["b"] / rates["a"])
    assert parity["b"]["adverse_ratio"] == pytest.approx((1 - rates["b"]) / (1 - rates["a"]))

    refused, paired = table[table.y == 0], {row["id"] for row in result.comparators.to_dicts()}
    unweighted = set(design) - {"sample_weight"}
    shares = {value: interval(own, own.id.isin(paired), unweighted) for value, own in refused.groupby("group")}
    found = with_ends(by_value(result.comparator_summary)["b"], "difference")
    assert found == pytest.approx(difference(shares["b"], shares["a"]), abs=1e-10)


@pytest.mark.parametrize("seed", seeds(0, slow=[1]))
def test_whole_weights_give_the_amounts_of_repeated_rows(seed):
    table = panel(40, seed).assign(w=np.random.default_rng(seed).integers(0, 4, 40))
    repeated = table.loc[table.index.repeat(table.w)]
    weighted = by_value(icx_sql.audit(table, AMOUNT | {"sample_weight": "w"}).amounts)
    plain = by_value(icx_sql.audit(repeated.assign(id=range(len(repeated))), AMOUNT).amounts)
    for value, own in repeated.groupby("group"):
        assert weighted[value] == pytest.approx(plain[value] | {"individuals": (table.group == value).sum()})
        assert (weighted[value]["mean"], weighted[value]["median"]) == pytest.approx((own.pay.mean(), own.pay.median()))


@pytest.mark.slow
@pytest.mark.parametrize(("spec", "relations"), [(DECISION, ("groups", "parity")), (AMOUNT, ("amounts",))])
def test_what_changes_nothing(spec, relations):
    def figures(table, design):
        result = icx_sql.audit(table, spec | design)
        return [row for name in relations for row in result.relation(name).to_dicts()]

    def nearly(rows):
        return [pytest.approx(row, abs=1e-8) for row in rows]

    # Comparators are no part of these figures.
    spec, table = spec | {"attributes": {"x": "numeric"}}, panel()
    expected = figures(table, BOTH)
    assert figures(table.sample(frac=1, random_state=1), BOTH) == expected
    for unit in (1e-12, 7e11):
        assert figures(table.assign(w=table.w * unit), BOTH) == nearly(expected)
    assert figures(table.assign(w=3.7, who=table.id), BOTH) == nearly(figures(table, {}))


def test_a_rate_of_zero_counts_each_person_once():
    table = pd.DataFrame({"id": range(80), "who": np.arange(80) // 4, "group": ["a"] * 40 + ["b"] * 40})
    table = table.assign(x=table.id % 7, y=(table.group == "a").astype(int), truth=1)
    row = by_value(icx_sql.audit(table, DECISION | {"person": "who"}).parity)["b"]
    assert row["demographic_parity_high"] == pytest.approx(-1 + math.sqrt(2) * Z**2 / (10 + Z**2))


@pytest.mark.slow
@pytest.mark.parametrize("rate", [0.5, 0.1])
def test_intervals_cover_the_truth(rate):
    """Each of 400 groups is a survey of 60 people with four rows each. The large reference group adds little doubt."""
    rng, groups, size = np.random.default_rng(1), 400, 60
    group = np.repeat(["a"] * 100 + [f"g{n}" for n in range(groups)], size)
    chance, weight = rng.beta(rate, 1 - rate, len(group)), rng.lognormal(0, 0.7, len(group))
    who = np.repeat(np.arange(len(group)), 4)
    table = pd.DataFrame({"id": range(len(who)), "who": who, "group": group[who], "w": weight[who]})
    table = table.assign(x=rng.random(len(who)), y=(rng.random(len(who)) < chance[who]).astype(int))
    spec = COMMON | {"k": 1, "outcome": DECISION["outcome"], "attributes": {"x": "numeric"}}
    result = icx_sql.audit(table, spec | BOTH)
    truth = rate - by_value(result.groups)["a"]["positive_rate"]
    rows = [row for row in result.parity.to_dicts() if row["value"] != "(all)"]
    covered = [row["demographic_parity_low"] <= truth <= row["demographic_parity_high"] for row in rows]
    assert 0.93 <= np.mean(covered) <= 0.985


@pytest.mark.slow
def test_the_summary_and_the_pages_say_what_is_weighted_and_counted(tmp_path):
    table = panel()
    spec = {key: value for key, value in DECISION.items() if key != "max_distance"} | BOTH
    result = icx_sql.audit(table, spec, db=tmp_path / "audits.duckdb")
    summary, people = " ".join(result.summary(details=True).split()), table.who.nunique() + table.who.isna().sum()
    assert f"400 rows of {people} people" in summary
    assert summary.count("Shares and ratios are weighted by w; counts are not.") == 1
    others = table[table.group != "a"]
    with visiting(tmp_path / "audits.duckdb") as officer:
        assert "of 400 rows" in officer.get("/-/icx/audit").text
        for page in (officer.get("/-/icx/audit/groups").text, result.report()):
            assert "weighted by w; counts are not" in page
            assert f"{np.average(others.y, weights=others.w):.1%}" in page.split("The other groups together")[1][:400]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("spec", "relation", "figure"), [(DECISION, "groups", "positive_rate"), (AMOUNT, "amounts", "median")]
)
def test_a_group_with_no_weight_has_no_figure(spec, relation, figure):
    """It is the reference group of one protected column, and not of the other."""
    table = panel().assign(copy=lambda t: t.group, w=lambda t: t.w.where(t.group != "a", 0))
    protected = {"group": {"privileged": ["a"]}, "copy": {"privileged": ["b"]}}
    result = icx_sql.audit(table, spec | {"sample_weight": "w", "protected": protected})
    assert [row[figure] for row in result.relation(relation).to_dicts() if row["value"] == "a"] == [None, None]
    assert "n/a" in result.summary(details=True)
    assert "n/a" in result.report()
