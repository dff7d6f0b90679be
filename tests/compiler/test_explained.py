"""`N_explained` and `robustness`, on worlds whose parts are known."""

import math

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy.special import expit

import icx_sql
from icx_sql.compiler import verdict

pytestmark = pytest.mark.filterwarnings("ignore::icx_sql.AuditWarning")
IN_UNITS = {"column": "y", "better": "higher", "tolerance": 1}
IN_PERCENT = IN_UNITS | {"tolerance": "5%"}
DECISION = {"column": "y", "positive": 1}


def people(rows=4000, seed=0):
    """Group b has less skill, more debt and more shift work. `luck` matters, and is alike in the two groups."""
    rng = np.random.default_rng(seed)
    b = rng.random(rows) < 0.4
    table = pd.DataFrame({"group": np.where(b, "b", "a"), "skill": rng.normal(-0.6 * b), "debt": rng.normal(0.3 * b)})
    table["luck"], table["work"] = rng.normal(size=rows), np.where(rng.random(rows) < 0.2 + 0.3 * b, "shift", "day")
    return table.assign(b=b, noise=rng.normal(size=rows), draw=rng.random(rows))


def terms(table):
    return {
        "skill": table.skill,
        "debt": -0.5 * table.debt,
        "luck": 1.5 * table.luck,
        "work": -0.8 * (table.work == "shift"),
    }


def audited(table, outcome, attributes=("skill", "debt", "luck", "work"), **more):
    kinds = {name: "nominal" if name == "work" else "numeric" for name in attributes}
    return icx_sql.audit(
        table, {"outcome": outcome, "attributes": kinds, "protected": {"group": {"privileged": ["a"]}}} | more
    )


def parts_of(result, table="explained"):
    return {row["compared_on"]: row["part"] for row in result.relation(table).to_dicts()}


def difference(values, table, weights=None):
    weights = np.ones(len(table)) if weights is None else weights
    return np.average(values[table.b], weights=weights[table.b]) - np.average(
        values[~table.b], weights=weights[~table.b]
    )


@pytest.mark.parametrize("scale", ["units", "logarithms", "shares"])
def test_an_amounts_parts_are_each_terms_difference_in_means(scale):
    table = people()
    y = sum(terms(table).values()) - 0.4 * table.b + 0.3 * table.noise
    table["y"] = {"units": 1000 * y, "logarithms": np.exp(10 + 0.1 * y), "shares": 4 + y}[scale]
    result = audited(table, IN_UNITS if scale == "units" else IN_PERCENT)
    unit = {"units": 1000, "logarithms": 0.1, "shares": 1 / table.y[~table.b].mean()}[scale]
    known = {name: unit * difference(values, table) for name, values in terms(table).items()}
    assert parts_of(result) == pytest.approx(known | {None: 0}, abs=0.02 * unit)
    (gap,), total = result.gaps.to_dicts(), sum(parts_of(result).values())
    as_added = math.log1p if scale == "logarithms" else float
    assert total + as_added(gap["gap"]) == pytest.approx(as_added(gap["raw_gap"]), abs=1e-9 * unit)


def test_a_decisions_parts_are_its_shapley_values():
    table = people(8000)
    points = terms(table)
    table["y"] = 1 * (table.draw < expit(1 + sum(points.values()) - 0.5 * table.b))
    result = audited(table, DECISION)

    # Move the attributes from the reference group's values to the group's, in random orders, and note each step.
    rng, known = np.random.default_rng(1), dict.fromkeys(points, 0.0)
    for _ in range(40):
        sides = [
            {name: rng.choice(values[side], 50_000) for name, values in points.items()} for side in (~table.b, table.b)
        ]
        now = sides[0]
        for name in rng.permutation(list(points)):
            before, now = now, now | {name: sides[1][name]}
            known[name] += (expit(1 + sum(now.values())).mean() - expit(1 + sum(before.values())).mean()) / 40
    assert known["skill"] < -0.08
    assert parts_of(result) == pytest.approx(known | {None: 0}, abs=0.012)
    (gap,) = result.gaps.to_dicts()
    assert sum(parts_of(result).values()) + gap["gap"] == pytest.approx(gap["raw_gap"], abs=1e-12)


def test_what_only_a_combination_carries_is_no_attributes_part():
    table = people()
    # The groups are alike on each of the two, but in group b they go together.
    table["skill"] = table.noise
    table["debt"] = np.where(table.b, 0.6 * table.skill + 0.8 * table.luck, table.luck)
    table["y"] = 20 - 2 * table.skill * table.debt + 0.3 * table.draw
    parts = parts_of(audited(table, IN_UNITS, ("skill", "debt")))
    assert parts == pytest.approx({"skill": 0, "debt": 0, None: -1.2}, abs=0.2)


def test_weights_strata_other_groups_and_breakdowns_have_their_parts():
    table = people()
    table["sex"] = np.where(table.draw < 0.3 + 0.4 * table.b, "f", "m")
    table["weight"], table["site"] = np.where(table.skill > 0, 5.0, 1.0), np.resize(["north", "south"], len(table))
    points = terms(table) | {"sex": -0.5 * (table.sex == "f")}
    table["y"] = 20 + sum(points.values()) - table.b * (table.site == "north") + 0.3 * table.noise
    protected = {"group": {"privileged": ["a"]}, "sex": {"privileged": ["m"]}}
    more = {"protected": protected, "within": ["work"], "by": ["site"], "sample_weight": "weight"}
    result = audited(table, IN_UNITS, ("skill", "debt", "luck"), **more)
    for relation, rows in (("explained", table), ("explained_by", table[table.site == "north"])):
        found = [
            row
            for row in result.relation(relation).to_dicts()
            if row["value"] == "b" and row.get("by_value") != "south"
        ]
        known = {name: difference(values[rows.index], rows, rows.weight) for name, values in points.items()}
        assert {row["compared_on"]: row["part"] for row in found} == pytest.approx(known | {None: 0}, abs=0.04)


def test_a_sample_of_a_large_side_gives_much_the_same_parts(monkeypatch):
    table = people()
    table["y"] = 20 + sum(terms(table).values()) + 0.3 * table.noise
    whole = parts_of(audited(table, IN_UNITS))
    monkeypatch.setattr(verdict, "MOST_EXPLAINED", 1000)
    sampled = parts_of(audited(table, IN_UNITS))
    assert sampled != whole
    assert sampled == pytest.approx(whole, abs=0.1)


def linear_world(seed):
    table = people(seed=seed)
    return table.assign(y=20 + sum(terms(table).values()) - 0.5 * table.b + table.noise)


@pytest.mark.parametrize("seed", [0, pytest.param(1, marks=pytest.mark.slow)])
def test_robustness_agrees_with_the_published_formula(seed):
    table = linear_world(seed)
    fitted = smf.ols("y ~ group + skill + debt + luck + work", table).fit()
    f = abs(fitted.tvalues["group[T.b]"]) / fitted.df_resid**0.5
    (gap,) = audited(table, IN_UNITS).gaps.to_dicts()
    assert gap["robustness"] == pytest.approx((math.sqrt(f**4 + 4 * f**2) - f**2) / 2, rel=0.06)


def test_a_missing_attribute_of_that_strength_erases_the_gap():
    table = linear_world(0)
    (before,) = audited(table, IN_UNITS).gaps.to_dicts()
    rest, share = "skill + debt + luck + work", before["robustness"]

    def unexplained(formula):
        residuals = smf.ols(formula, table.assign(member=1.0 * table.b)).fit().resid
        return residuals / residuals.std()

    # It explains that share of membership given the attributes, and of the outcome given those and the group.
    table["other"] = np.random.default_rng(5).normal(size=len(table))
    of_outcome = share**0.5 * unexplained(f"y ~ group + {rest}")
    own = of_outcome + (1 - share) ** 0.5 * unexplained(f"other ~ y + group + {rest}")
    table["missing"] = (1 - share) ** 0.5 * own - share**0.5 * unexplained(f"member ~ {rest}")
    (after,) = audited(table, IN_UNITS, ("skill", "debt", "luck", "work", "missing")).gaps.to_dicts()
    assert (before["verdict"], after["verdict"]) == ("worse", "inconclusive")
    assert abs(after["gap"]) < 0.15 * abs(before["gap"])
