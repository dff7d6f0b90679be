"""A pair, side by side, on a table small enough to work by hand."""

import pandas as pd
import pytest

import icx_sql

PEOPLE = pd.DataFrame(
    [
        ("b1", "B", "denied", 700, 0.30, "flat"),
        ("b2", "B", "denied", 500, 0.60, "flat"),
        ("b3", "B", "approved", 600, 0.40, "flat"),
        ("a1", "A", "approved", 650, 0.30, "house"),
        ("a2", "A", "approved", 705, 0.45, "flat"),
        ("a3", "A", "approved", 790, 0.10, "flat"),
        ("a4", "A", "denied", 520, 0.50, "house"),
    ],
    columns=["id", "group", "decision", "score", "debt", "home"],
)
SPEC = {
    "id": "id",
    "k": 2,
    "scorecard": False,
    "outcome": {"column": "decision", "positive": "approved", "negative": "denied"},
    "attributes": {
        "score": {"type": "numeric", "better": "higher", "tolerance": 10},
        "debt": {"type": "numeric", "better": "lower"},
        "home": "nominal",
    },
    "protected": {"group": {"privileged": ["A"]}},
}


def flat(text):
    return " ".join(text.split())


@pytest.fixture(scope="module")
def result():
    return icx_sql.audit(PEOPLE, SPEC)


def test_show_marks_how_each_comparator_stands(result):
    assert [(row["id"], row["comparator_id"]) for row in result.comparators.to_dicts()] == [("b1", "a2"), ("b1", "a1")]
    text = flat(result.show("b1"))
    assert "by group this person comparator 1 comparator 2 id b1 a2 a1" in text
    assert "score 700 705 (within tolerance) 650 (worse) debt 0.3 0.45 (worse) 0.3 (equal) home flat flat house" in text
    assert "A pair is a file to pull" in text
    assert "No comparator by group was found" in flat(result.show("b2"))
    assert "comparator" not in result.show("b3")


def test_the_summary_gives_the_share_of_the_reference_group_too(result):
    text = flat(result.summary(details=True))
    assert "group = B 2 1 (50.0%) +50.0 points (-" in text
    assert "group = A (reference) 1 0 (0.0%)" in text
    assert "Whether a group fares worse is for the verdict to say" in text
    assert [row["with_comparator"] for row in result.comparator_summary.to_dicts()] == [0, 1]


def test_without_a_protected_column_comparators_come_from_everyone():
    result = icx_sql.audit(PEOPLE, SPEC | {"protected": {}})
    assert "everyone 3 1 (33.3%)" in flat(result.summary(details=True))
    assert "A comparator is someone who was no better qualified" in flat(result.show("b1"))
