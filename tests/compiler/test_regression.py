"""`N_regression` against statsmodels."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from helpers import notices
from scipy.special import expit

import icx_sql

pytestmark = pytest.mark.filterwarnings("ignore::icx_sql.AuditWarning")
DECISION = {"column": "approved", "positive": 1}
ATTRIBUTES = {
    "income": "numeric",
    "debt": "numeric",
    "since": "numeric",
    "region": "nominal",
    "grade": {"type": "ordinal", "order": ["low", "mid", "high"]},
}


def applicants(rows=900):
    rng = np.random.default_rng(0)
    who = rng.integers(0, rows // 3, rows)
    table = pd.DataFrame({"person": who, "race": np.array(["A", "A", "B", "C", "not given"])[who % 5]})
    table["income"], table["debt"] = (
        rng.lognormal(11, 0.5, rows),
        np.where(rng.random(rows) < 0.1, np.nan, rng.random(rows)),
    )
    table["since"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 900, rows), "D")
    table["region"] = rng.choice(["north", "south", "east"], rows, p=[0.5, 0.3, 0.2])
    table["grade"] = rng.choice(["low", "mid", "high"], rows, p=[0.2, 0.6, 0.2])
    points = table.income / 1e5 - table.debt.fillna(1) + (table.grade == "high") - 0.7 * (table.race == "B")
    table["approved"] = 1 * (rng.random(rows) < expit(points))
    table["pay"] = np.exp(10 + 0.2 * points + rng.normal(0, 0.1, rows // 3)[who] + rng.normal(0, 0.1, rows))
    return table.assign(weight=rng.choice([1.0, 2.0, 7.0], rows))


def audited(table, outcome=DECISION, attributes=ATTRIBUTES, **more):
    protected = {"race": {"privileged": ["A"], "unknown": ["not given"]}}
    return icx_sql.audit(table, {"outcome": outcome, "attributes": attributes, "protected": protected} | more)


def design(table):
    columns = {(None, None): 1.0, ("income", None): table.income, ("debt", None): table.debt.fillna(table.debt.mean())}
    columns |= {("debt", "(missing)"): table.debt.isna(), ("since", None): (table.since - pd.Timestamp(0)).dt.days}
    for name, reference in {"region": "north", "grade": "mid", "race": "A"}.items():
        levels = table[name].replace("not given", "(unknown)")
        columns |= {(name, level): levels == level for level in sorted(set(levels) - {reference})}
    return list(columns), np.column_stack([np.broadcast_to(values, len(table)) for values in columns.values()]).astype(
        float
    )


def assert_equal(result, names, fitted):
    rows = {(row["attribute"], row["level"]): row for row in result.regression.to_dicts() if not row["note"]}
    assert rows.keys() == set(names)
    for key, wanted in {"estimate": fitted.params, "standard_error": fitted.bse, "p_value": fitted.pvalues}.items():
        assert [rows[name][key] for name in names] == pytest.approx(list(wanted), rel=1e-5), key
    assert {row["sample_size"] for row in rows.values()} == {fitted.nobs}
    return rows


@pytest.mark.parametrize("more", [{}, {"person": "person"}, {"sample_weight": "weight"}], ids=str)
def test_a_decision_is_logistic_regression(more):
    table = applicants()
    names, x = design(table)
    if "sample_weight" in more:
        fitted = sm.GLM(table.approved, x, sm.families.Binomial(), var_weights=table.weight).fit(
            cov_type="HC0", tol=1e-12
        )
    else:
        errors = {"cov_type": "cluster", "cov_kwds": {"groups": table.person}} if more else {}
        fitted = sm.Logit(table.approved, x).fit(disp=False, **errors)
    term, place = assert_equal(audited(table, **more), names, fitted)["race", "B"], names.index(("race", "B"))
    assert term["odds_ratio"] == pytest.approx(np.exp(fitted.params.iloc[place]))
    members = x[table.race == "B"]
    moved = fitted.predict(members) - fitted.predict(members * (np.arange(len(names)) != place))
    weights = table.weight[table.race == "B"] if "sample_weight" in more else None
    assert term["gap"] == pytest.approx(np.average(moved, weights=weights))


@pytest.mark.parametrize(
    ("tolerance", "more"), [("5%", {}), (1000, {"person": "person"}), ("5%", {"sample_weight": "weight"})], ids=str
)
def test_an_amount_is_least_squares_with_robust_errors(tolerance, more):
    table = applicants()
    (names, x), y = design(table), np.log(table.pay) if tolerance == "5%" else table.pay
    errors = {"cov_type": "cluster", "cov_kwds": {"groups": table.person}} if "person" in more else {"cov_type": "HC1"}
    fitted = sm.WLS(y, x, table.weight if "sample_weight" in more else 1.0).fit(**errors)
    result = audited(table, {"column": "pay", "better": "higher", "tolerance": tolerance}, **more)
    term = assert_equal(result, names, fitted)["race", "B"]
    assert term["gap"] == pytest.approx(np.expm1(term["estimate"]) if tolerance == "5%" else term["estimate"])
    assert term["odds_ratio"] is None


def test_a_level_that_one_row_has_is_fitted_exactly():
    table = applicants()
    table.loc[:2, "region"] = ["one", "two", "three"]
    names, x = design(table)
    fitted = sm.OLS(table.pay, x).fit(cov_type="HC1")
    rows = audited(table, {"column": "pay", "better": "higher", "tolerance": 1000}).regression.to_dicts()
    term, place = next(row for row in rows if row["level"] == "B"), names.index(("race", "B"))
    assert (term["estimate"], term["standard_error"]) == pytest.approx(
        (fitted.params.iloc[place], fitted.bse.iloc[place])
    )


def test_a_level_that_decides_the_outcome_has_no_estimate_and_the_rest_stand():
    table = applicants()
    table.loc[:19, ["region", "approved"]] = "west", 1
    result, (names, x) = audited(table), design(table[20:])
    assert_equal(result, names, sm.Logit(table.approved[20:], x).fit(disp=False))
    (west,) = (row for row in result.regression.to_dicts() if row["level"] == "west")
    assert (west["estimate"], "all these people had the same outcome (separation)" in west["note"]) == (None, True)


def test_a_group_that_is_always_denied_has_no_estimate_and_the_summary_says_so():
    table = applicants()
    summary = " ".join(audited(table.assign(approved=table.approved * (table.race != "B"))).summary().split())
    assert "race “B” fare worse" in summary
    assert "An ordinary regression has no estimate, because all these people had the same outcome" in summary


@pytest.mark.parametrize("is_complete", [True, False])
def test_under_separation_it_says_that_it_cannot_be_fitted(is_complete):
    table = applicants()
    table["income"] = table.income.round(-4)
    # Where it is not complete, those on the cut-off itself go either way.
    table["approved"] = np.where((table.income == 6e4) & (not is_complete), table.approved, table.income >= 6e4)
    result = audited(table)
    assert result.regression.to_dicts() == []
    assert "regression cannot be fitted" in notices(result)
    assert "regression cannot be fitted, because its terms tell" in " ".join(result.summary().split())
    assert len(result.gaps.to_dicts()) == 2


def test_rounding_does_not_make_an_exact_fit_significant():
    table = applicants()
    result = audited(table.assign(pay=3 * table.income + 0.1), {"column": "pay", "better": "higher", "tolerance": 1000})
    assert [row["p_value"] > 0.9 for row in result.regression.to_dicts() if row["attribute"] == "race"] == [True] * 3


def test_a_numbers_unit_changes_only_its_own_estimate():
    table = applicants()
    usual, tiny = (audited(table.assign(income=table.income * unit)).regression.to_dicts() for unit in (1, 1e-200))
    for row, other in zip(usual, tiny, strict=True):
        unit = 1e-200 if row["attribute"] == "income" else 1
        assert (other["estimate"] * unit, other["standard_error"] * unit) == pytest.approx(
            (row["estimate"], row["standard_error"])
        )


def test_a_term_that_repeats_others_has_no_estimate():
    table = applicants()
    table["total"], table["zone"] = 2 * table.income + 5, np.where(table.race == "C", "c", "other")
    result = audited(table, attributes=ATTRIBUTES | {"total": "numeric", "zone": "nominal"})
    rows = {(row["attribute"], row["level"]): row for row in result.regression.to_dicts()}
    assert {name for name, row in rows.items() if row["estimate"] is None} == {("total", None), ("race", "C")}
    names, x = design(table)
    fitted = sm.Logit(table.approved, x).fit(disp=False)
    assert rows["race", "B"]["estimate"] == pytest.approx(fitted.params.iloc[names.index(("race", "B"))])
