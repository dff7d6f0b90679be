"""Every row of the source is accounted for."""

import pandas as pd

import icx_sql

REGISTER = pd.DataFrame(
    [("buy", 5, "yes")] * 6
    + [("buy", 5, "no")] * 2
    + [("buy", 3, "yes"), ("buy", 3, "no"), ("buy", 3, "withdrawn"), ("buy", 3, None)]
    + [("buy", 7, "withdrawn"), ("buy", 7, "no")]
    + [("repair", 3, "no")] * 3,
    columns=["purpose", "race", "action"],
).assign(income=range(17), score=[580, 620] * 8 + [600])
SPEC = {
    "k": 2,
    "scorecard": False,
    "where": {"purpose": "buy"},
    "outcome": {"column": "action", "positive": "yes", "negative": "no"},
    "attributes": {"income": "numeric"},
    "protected": {"race": {"groups": {"Black": [3], "White": [5]}, "unknown": [7]}},
}


def flat(text):
    return " ".join(text.split())


def test_the_summary_follows_the_rows_and_counts_exclusions_by_group():
    text = flat(icx_sql.audit(REGISTER, SPEC).summary(details=True))
    assert "In the source 17 Kept only if purpose is “buy” 3 14 Left out:" in text
    assert "Audited 11" in text
    assert "(unknown) 1 of 2 (50.0%), Black 2 of 4 (50.0%), White 0 of 8 (0.0%)." in text
    assert "race = (unknown) 1" in text


def test_a_cut_off_is_named_by_its_column():
    result = icx_sql.audit(REGISTER, SPEC | {"outcome": {"column": "score", "at_least": 600}})
    text = flat(result.show(3))
    assert "“580” (score below 600), while 2 of the 2 most similar got score of 600 or more." in text
    assert "group people score of 600 or more" in flat(result.summary(details=True))
