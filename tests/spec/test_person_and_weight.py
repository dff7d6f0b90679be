"""What `person` and `sample_weight` may name, and what their columns may hold."""

import datetime as dt

import pytest
from helpers import audit_columns, column, notices

from icx_sql import AuditError, SpecError


def weighted(weights):
    return audit_columns({"x": "numeric"}, None, {"sample_weight": "w"}, x=[1, 2, 3, 4], w=weights)


@pytest.mark.parametrize(
    ("weights", "fault"),
    [
        ([1, -2, 1, -1], "'w' is negative in 2 rows, first at id 2"),
        ([1.0, 1.0, None, float("nan")], "'w' is missing in 2 rows, first at id 3"),
        (["1", "2", "3", "NA"], "'w' is missing in 1 row, first at id 4"),
        ([1.0, float("inf"), 1.0, 1.0], "'w' is infinite, or beyond 1e50, in 1 row, first at id 2"),
        ([0, 0, 0, 0], "'w' is 0 in all 4 rows that would be audited, from id 1"),
        (["a", "b", "c", "d"], "'w' holds text in 4 rows, such as 'a', and no numbers"),
        (["1", "b", "3", "4"], "'w' is read as numbers, but holds 'b'"),
        ([dt.date(2024, 1, 1)] * 4, "'w' holds dates"),
    ],
)
def test_a_bad_weight_is_named(weights, fault):
    with pytest.raises(AuditError, match=fault):
        weighted(weights)


def test_a_weight_may_be_0_and_a_row_that_is_left_out_needs_none_and_rows_with_no_person_are_counted():
    spec = {"sample_weight": "w", "person": "who", "scorecard": False}
    columns = {"x": [1, 2, 3, 4, 5], "w": [0, 2, 1, 1, -1], "who": ["a", " ", None, "b", "c"]}
    audit = audit_columns({"x": "numeric"}, [0, 1, 0, 1, None], spec, **columns)
    assert column(audit.scores, "id") == [1, 2, 3, 4]
    assert "The person column 'who' is empty in 2 rows." in notices(audit)


@pytest.mark.parametrize(
    ("spec", "path"),
    [
        ({"person": "Y"}, ("person",)),
        ({"sample_weight": "y"}, ("sample_weight",)),
        ({"person": "x"}, ("attributes", "x")),
        ({"person": "who", "within": ["who"]}, ("within",)),
    ],
)
def test_roles_that_cannot_go_together_are_refused(spec, path):
    with pytest.raises(SpecError) as caught:
        audit_columns({"x": "numeric"}, spec=spec, x=[1, 2], who=[1, 2])
    assert list(caught.value.by_key) == [path]
