"""The keys for rows, groups, amounts and comparators, as far as they can be judged without a source."""

import datetime as dt
import pickle
import tomllib
from decimal import Decimal

import pytest

from icx_sql.spec import Attribute, Bounds, Outcome, Protected, SpecError, Tolerance, load_spec

OUTCOME = {"column": "y", "positive": 1}
EVERY_KEY = {
    "missing_values": "Exempt",
    "where": {"a": 1, "b": ["x", 2], "c": {"below": 2.5}, "d": {"at_least": dt.date(2024, 1, 2)}},
    "outcome": {"column": "pay", "better": "higher", "tolerance": "7.5%"},
    "truth": {"column": "t", "positive": [1, 2], "negative": 3},
    "attributes": {
        "ratio": {"type": "numeric", "read_as": {"<20%": 15, 7: 0}, "missing_values": [1111], "tolerance": 0.1},
        "grade": {"type": "ordinal", "order": ["b", "a"], "better": "higher", "tolerance": 1},
        "team": {"type": "nominal", "tolerance": 0},
    },
    "protected": {
        "race": {"groups": {"Asian": [2, 21], "Black": 3}, "unknown": 6, "privileged": "asian"},
        "age": {"edges": [25, 62], "missing_values": [8888], "privileged": [">=62", "25 to < 62"]},
    },
}


def test_every_key_survives_toml_and_typed_objects():
    spec = load_spec(EVERY_KEY)
    assert load_spec(tomllib.loads(spec.to_toml())) == load_spec(spec.to_dict()) == load_spec(spec) == spec
    assert spec.where["d"] == Bounds(at_least="2024-01-02")
    assert spec.where["d"].ends == (19724 * 86400, None)
    assert spec.protected["race"] == Protected(["asian"], groups={"Asian": [2, 21], "Black": [3]}, unknown=[6])
    assert spec.outcome.is_amount
    assert not spec.truth.is_amount
    assert spec.outcome.parsed_tolerance == Tolerance(Decimal("7.5"), is_percentage=True)
    assert spec.attributes["ratio"].parsed_tolerance == Tolerance(Decimal("0.1"))
    assert spec.attributes["team"].limits_comparators
    assert Attribute("binned", 2, None, None, [1], True).ordered
    assert load_spec({"outcome": Outcome("y", 0)}).to_dict()["outcome"] == {"column": "y", "positive": 0}


@pytest.mark.parametrize(
    ("section", "value", "key", "message"),
    [
        ("outcome", {}, "positive", "outcome.positive is missing"),
        ("outcome", {"positive": 1, "at_least": 2}, "at_least", "Keep only one"),
        ("outcome", {"at_least": 1, "below": 2}, "below", "Keep only one"),
        ("outcome", {"at_least": 1, "negative": 2}, "negative", "goes with positive"),
        ("outcome", {"positive": [1, 2], "negative": "2.0"}, "negative", "in both positive and negative"),
        ("outcome", {"better": "higher"}, "tolerance", "needs a tolerance"),
        ("outcome", {"better": "hihger", "tolerance": 1}, "better", "Did you mean 'higher'"),
        ("outcome", {"tolerance": 1}, "better", "needs better"),
        ("outcome", {"better": "lower", "tolerance": "0%"}, "tolerance", "above 0"),
        ("outcome", {"better": "lower", "tolerance": "ten"}, "tolerance", "'ten' is not allowed.*no quotes"),
        ("truth", {"better": "lower", "tolerance": 1}, "better", "only the outcome"),
        ("attributes", {"type": "nominal", "better": "lower"}, "better", "better belongs to the type"),
        ("attributes", {"type": "nominal", "tolerance": 1}, "tolerance", "only be 0"),
        ("attributes", {"type": "binned", "edges": [1], "better": "lower"}, "better", "ordered = true"),
        ("attributes", {"type": "ordinal", "order": [1, 2], "tolerance": "5%"}, "tolerance", "steps"),
        ("attributes", {"type": "numeric", "tolerance": -1}, "tolerance", "a number of 0 or more"),
        ("attributes", {"type": "nominal", "read_as": {"a": 1}}, "read_as", "belongs to the type"),
        ("attributes", {"type": "numeric", "read_as": {"a": 1}, "missing_values": "A"}, "missing_values", "in both"),
        ("protected", {"groups": {"A": [1], "B": [1]}}, "groups", "in both groups.A and groups.B"),
        ("protected", {"groups": {"(unknown)": [1]}}, "groups", "a name of its own"),
        ("protected", {"groups": {"A": [1]}, "privileged": [1]}, "privileged", "part of the group 'A'"),
        ("protected", {"unknown": [1], "privileged": [1]}, "unknown", "in both"),
        ("protected", {"edges": [62], "privileged": ["< 65"]}, "privileged", "Did you mean '< 62'"),
        ("where", {}, "at_least", "give at_least"),
        ("where", {"at_least": 2, "below": 2}, "below", "less than below"),
        ("where", {"at_least": "soon"}, "at_least", "a number, or a date"),
        ("where", {"above": 2}, "above", "Unknown key where.a.b.above"),
    ],
)
def test_a_mistake_is_filed_under_its_key(section, value, key, message):
    is_outcome = section in ("outcome", "truth")
    with pytest.raises(SpecError, match=message) as caught:
        load_spec({"outcome": OUTCOME, section: {"column": "y", **value} if is_outcome else {"a.b": value}})
    assert list(caught.value.by_key) == [(section, key) if is_outcome else (section, "a.b", key)]
    assert pickle.loads(pickle.dumps(caught.value)).by_key == caught.value.by_key
