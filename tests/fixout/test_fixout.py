"""FixOut's method and its estimator, against hand calculations and the definition of a Shapley value."""

import pickle
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.ensemble import BaggingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, PolynomialFeatures
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from icx_sql import AuditError, AuditWarning, FixOutClassifier
from icx_sql.fixout import shapley
from icx_sql.fixout.members import Member
from icx_sql.fixout.trial import best_threshold
from icx_sql.fixout.verdict import Rule, member_weights, submodular_pick

pytestmark = pytest.mark.filterwarnings("ignore::icx_sql.AuditWarning")
SENSITIVE = ["sex", "race"]


def applicants(sex=0.0, race=0.0, rows=1500):
    """Twelve numbers that all count, and two groups that count as much as they are told to."""
    rng = np.random.default_rng(1)
    frame = pd.DataFrame(rng.normal(size=(rows, 12))).add_prefix("x")
    score = frame.sum(axis=1)
    frame["sex"], frame["race"] = rng.choice(["f", "m"], rows), pd.Categorical(rng.choice(["a", "b", "c"], rows))
    score += sex * ((frame["sex"] == "m") - 0.5) + race * ((frame["race"] == "a") - 0.33)
    frame.loc[::9, "x0"], frame.loc[::50, "race"] = np.nan, np.nan
    return frame, np.where(score + rng.normal(size=rows) > 0, "yes", "no")


def fixout(estimator=None, **parameters):
    defaults = {"explained_rows": 40, "random_state": 0}
    return FixOutClassifier(
        LogisticRegression() if estimator is None else estimator, SENSITIVE, **defaults | parameters
    )


def effect_of_sex(model, frame):
    return np.mean(model.predict_proba(frame.assign(sex="m"))[:, 1] - model.predict_proba(frame.assign(sex="f"))[:, 1])


@pytest.mark.parametrize("sampling", ["random", pytest.param("submodular", marks=pytest.mark.slow)])
@pytest.mark.parametrize("explainer", ["shap", "lime"])
def test_planted_reliance_is_found_and_repaired(explainer, sampling):
    frame, y = applicants(sex=6, race=5)
    model = fixout(explainer=explainer, sampling=sampling, explained_rows=20).fit(frame, y)
    assert (model.unfair_, model.stability_) == (True, 1)
    assert sorted(model.top_sensitive_) == ["race", "sex"]
    assert [member.dropped for member in model.members_] == [*([n] for n in model.top_sensitive_), model.top_sensitive_]
    # One member of three still sees each column.
    assert effect_of_sex(model, frame) == pytest.approx(effect_of_sex(model.estimator_, frame) / 3, rel=0.15)
    sensitive = model.contributions_.query("sensitive")
    assert (sensitive["contribution_after"] < 0.5 * sensitive["contribution_before"]).all()


@pytest.mark.parametrize("explainer", ["shap", "lime"])
def test_a_model_without_reliance_is_left_alone(explainer):
    frame, y = applicants()
    frame = frame.assign(sex=frame["sex"] == "m", race=frame["race"] == "a").fillna(0)
    model = fixout(explainer=explainer, explained_rows=20).fit(frame, y)
    assert (model.unfair_, model.top_sensitive_, len(model.members_)) == (False, [], 1)
    np.testing.assert_array_equal(model.predict_proba(frame), LogisticRegression().fit(frame, y).predict_proba(frame))


def test_exactly_one_sensitive_feature_is_announced_and_can_be_repaired():
    frame, y = applicants(sex=6)
    with pytest.warns(
        AuditWarning, match=r"Exactly one sensitive feature is among the top 10: sex.* set min_sensitive=1\.$"
    ):
        assert not fixout().fit(frame, y).unfair_
    assert effect_of_sex(fixout(min_sensitive=1).fit(frame, y), frame) == 0


def test_a_rule_that_every_model_would_fail_is_announced():
    frame, y = applicants()
    with pytest.warns(AuditWarning, match='Only 3 of the features are not sensitive.*Set top_k="auto"'):
        assert fixout().fit(frame[["x1", "x2", "x3", *SENSITIVE]], y).unfair_
    assert not fixout(top_k="auto").fit(frame[["x1", "x2", "x3", *SENSITIVE]], y).unfair_


def test_weights_by_hand():
    # c = 0.4 / 0.8 and 0.2 / 0.8, so 1 + Σc = 7/4.
    contributions = np.array([0.8, -0.4, 0.3, 0.2])
    assert member_weights(contributions, [1, 3], "contribution") == pytest.approx([2 / 7, 1 / 7, 4 / 7])
    assert member_weights(contributions, [1, 3], "equal") == pytest.approx([1 / 3] * 3)

    frame, y = applicants(sex=6, race=5)
    model = fixout(weighting="contribution").fit(frame, y)
    first, second = model.contributions_["contribution_before"][:2]
    c = second / first
    assert model.weights_ == pytest.approx([1 / (2 + c), c / (2 + c), 1 / (2 + c)])
    parts = [
        weight * member.predict_proba(frame) for weight, member in zip(model.weights_, model.members_, strict=True)
    ]
    np.testing.assert_allclose(model.predict_proba(frame), sum(parts))


def test_aggregation_automatic_k_and_stability_by_hand():
    values, is_sensitive = np.array([[5, -3, 1, 0], [5, 3, 3, 0]]), np.array([False, True, True, True])
    absolute, signed = (Rule(is_sensitive, "random", way, "auto", 1) for way in ("absolute", "signed"))
    assert absolute.contributions(values).tolist() == [5, 3, 2, 0]
    assert signed.contributions(values).tolist() == [10, 0, 4, 0]
    assert absolute.k(np.array([5, 3, 2, 0])) == 2
    # A feature that contributes nothing is not one of the top.
    assert not Rule(is_sensitive, "random", "absolute", 10, 3).is_unfair(np.array([5, 3, 2, 0]))
    # Of the four resamples of two rows, only the second row twice changes the leader.
    leader = Rule(np.array([True, False]), "random", "absolute", 1, 1)
    assert leader.stability(np.array([[4, 0], [0, 1]]), np.random.default_rng(0)) == pytest.approx(0.75, abs=0.08)


def test_submodular_pick_prefers_what_is_not_yet_covered():
    assert submodular_pick(np.array([[4, 0], [3, 0], [0, -1], [0, 0]]), 3) == [0, 2, 1]


def test_threshold_by_hand():
    assert best_threshold(np.array([0.1, 0.6, 0.7, 0.9]), np.array([0, 0, 0, 1])) == pytest.approx(0.8)
    assert best_threshold(np.array([0.1, 0.9]), np.array([0, 1])) == 0.5


@pytest.mark.parametrize(
    ("estimator", "tolerance"),
    [
        (DecisionTreeClassifier(random_state=0), 1e-6),
        (RandomForestClassifier(8, random_state=0), 1e-6),
        (BaggingClassifier(max_features=2, random_state=0), 1e-6),
        (LogisticRegression(), 0.02),
        (make_pipeline(PolynomialFeatures(), LogisticRegression(max_iter=999)), 0.02),
    ],
)
def test_shap_values_are_shapley_values(estimator, tolerance, monkeypatch):
    monkeypatch.setattr(shapley, "BUNDLES", 1)
    monkeypatch.setattr(shapley, "DONORS_PER_ROW", 4000)
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.integers(12, size=(60, 3)) / 7)
    member = Member(estimator, frame, frame[0] * frame[1] + frame[2] + rng.normal(size=60) / 2 > 1.4)
    expected = np.zeros((4, 3))
    for row in range(4):
        for order in permutations(range(3)):
            mixed = frame.copy()
            for column in order:
                before = member.predict_proba(mixed)[:, 1].mean()
                mixed[column] = frame.loc[row, column]
                expected[row, column] += (member.predict_proba(mixed)[:, 1].mean() - before) / 6
    found = shapley.Shapley(frame, np.arange(4), 0).explain([member], [1], lambda done: None)
    np.testing.assert_allclose(found, expected, atol=tolerance)


def test_a_pipeline_that_selects_by_name_clones_pickles_and_cross_validates():
    frame, y = applicants(sex=6, race=5, rows=500)
    columns = make_column_transformer((OneHotEncoder(), SENSITIVE), ("passthrough", ["x1", "x2"]), sparse_threshold=1)
    model = fixout(make_pipeline(columns, RandomForestClassifier(10)), top_k=3)
    state = np.random.get_state()[1].copy()
    first, second = clone(model).fit(frame, y), pickle.loads(pickle.dumps(clone(model).fit(frame, y)))
    assert (np.random.get_state()[1] == state).all()
    assert first.unfair_
    assert first.contributions_.query("contribution_before > 0")["feature"].sort_values().tolist() == [
        "race",
        "sex",
        "x1",
        "x2",
    ]
    assert effect_of_sex(first.members_[-1], frame) == 0
    pd.testing.assert_frame_equal(first.contributions_, second.contributions_)
    np.testing.assert_array_equal(first.predict(frame), second.predict(frame[frame.columns[::-1]].assign(extra=1)))
    assert cross_val_score(model, frame, y, cv=2, error_score="raise").min() > 0.6


def test_arrays_name_sensitive_columns_by_position():
    rows = np.random.default_rng(0).normal(size=(200, 4))
    model = FixOutClassifier(LogisticRegression(), [0], top_k=1, min_sensitive=1, random_state=0).fit(
        rows, rows[:, 0] > 0
    )
    np.testing.assert_array_equal(model.predict_proba(rows), model.predict_proba(rows * [-1, 1, 1, 1]))


@pytest.mark.parametrize(
    ("parameters", "outcome", "message"),
    [
        ({"estimator": LinearSVC()}, None, "LinearSVC gives no probabilities"),
        ({"sensitive": ["sexe"]}, None, "no sensitive column 'sexe'. Did you mean 'sex'"),
        ({"explainer": "limes"}, None, "Did you mean 'lime'"),
        ({"top_k": 0}, None, "top_k= must be a whole number from 1 or auto"),
        ({}, ["yes"] * 30, "only one class"),
        ({}, [1, 2, 3] * 10, "3 classes"),
    ],
)
def test_clear_errors(parameters, outcome, message):
    frame, y = applicants(rows=30)
    with pytest.raises(AuditError, match=message) as caught:
        fixout().set_params(**parameters).fit(frame, outcome or y)
    assert isinstance(caught.value, ValueError)
