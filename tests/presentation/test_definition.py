"""The definition in words names everything that a spec sets."""

import icx_sql
from icx_sql.presentation.definition import rules

SPEC = {
    "missing_values": ["Exempt"],
    "by": ["branch"],
    "where": {"purpose": [1, 31], "amount": {"at_least": 1000, "below": 900000}, "day": {"below": "2024-07-01"}},
    "outcome": {"column": "action", "positive": [1, 2], "negative": [3]},
    "truth": {"column": "days_late", "below": 90},
    "attributes": {
        "score": {"type": "numeric", "missing_values": [1111], "better": "higher", "tolerance": "5%"},
        "debt": {"type": "numeric", "read_as": {">60%": 65}, "tolerance": 2.5},
        "grade": {"type": "ordinal", "order": ["a", "b", "c"], "better": "lower", "tolerance": 1},
        "kind": {"type": "nominal", "tolerance": 0},
    },
    "protected": {
        "race": {"groups": {"Asian": [2, 21], "White": [5]}, "privileged": ["White"], "unknown": [6, 7]},
        "age": {"edges": [25, 62], "missing_values": [8888]},
    },
}


def test_every_key_is_put_into_words():
    text = " ".join(rules(icx_sql.load_spec(SPEC)))
    wanted = [
        "only if purpose is “1” or “31”, and amount is at least 1000 and below 900000, and day is below 2024-07-01.",
        "action, where “1” or “2” is positive and “3” is negative.",
        "What really happened is days_late, where anything below 90 is positive.",
        "“Exempt” counts as missing",
        "In score, “1111” counts as missing.",
        "“>60%” as 65",
        "For race, the reference group is “White”; Asian stands for “2” or “21”; White stands for “5”; “6” or “7” is",
        "the largest known group; the groups are the bands < 25, 25 to < 62, ≥ 62; “8888” counts as missing.",
        "broken down by branch",
        "higher score is better, with a tolerance of 5%; debt may differ by up to 2.5; "
        "lower grade is better, with a tolerance of 1 step; kind must be equal.",
    ]
    assert [words for words in wanted if words not in text] == []


def test_an_amount_is_not_called_positive():
    spec = {"outcome": {"column": "rate", "better": "lower", "tolerance": 0.25}, "attributes": {"x": "numeric"}}
    text = " ".join(rules(icx_sql.load_spec(spec)))
    assert "rate, an amount: lower is better, with a tolerance of 0.25." in text
    assert "positive" not in text
