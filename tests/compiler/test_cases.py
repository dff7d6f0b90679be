"""Small tables whose answers are worked by hand."""

import datetime as dt
from decimal import Decimal

import pyarrow as pa
import pytest
from helpers import HIRING, audit_columns, column, distances_from, five, notices, shared_audit

import icx_sql
from icx_sql import AuditError, AuditWarning


def test_hiring():
    result = icx_sql.open_audit(shared_audit(*HIRING))
    assert distances_from(result, 0) == {3: 0.5, 4: 0.5, 5: 0.5}
    assert distances_from(result, 1)[0] == 1
    assert column(result.scores, "consistency") == [0, *[2 / 3] * 5]
    assert column(result.flagged, "id") == [0]
    expected = {"consistency": 5 / 9, "licc": 1, "pcs": 5 / 6, "bcc": 5 / 9, "bcc_penalty": 7 / 18}
    assert five(result.metrics.to_dicts()[0]) == pytest.approx(expected, abs=1e-15)


def test_distances_equal_on_paper_tie():
    row = audit_columns({"x": "numeric"}, [1, 1, 0, 0, 1], x=[0.1, 0.2, 0.3, 0.3, 0.9]).scores.to_dicts()[1]
    assert (row["tied"], row["radius"], row["consistency"]) == (3, 0.125, 1 / 3)
    assert (row["consistency_low"], row["consistency_high"], row["tie_dependent"]) == (0, 1, True)


# Three values, how they are compared, and the distances from the first to the second and the third.
DISTANCES = [
    ([1, 2, 5], "numeric", [0.25, 1]),
    ([-8, -4, 0], "numeric", [0.5, 1]),
    ([Decimal("0.10"), Decimal("0.20"), Decimal("0.50")], "numeric", [0.25, 1]),
    ([dt.date(2024, 1, 1), dt.date(2024, 1, 2), dt.date(2024, 1, 5)], "numeric", [0.25, 1]),
    (["2024-01-01 00:00", "2024-01-01T06:00:00", "2024-01-02"], "numeric", [0.25, 1]),
    ([0.0, float("nan"), 4.0], "numeric", [1, 1]),
    ([None, float("nan"), 4.0], "numeric", [0, 1]),
    ([0, 5, 99], {"type": "numeric", "range": [0, 20], "weight": 2}, [0.5, 2]),
    ([1, 1, 2], "nominal", [0, 1]),
    (["Straße ", "STRASSE", "other"], "nominal", [0, 1]),
    (["00712", "712", "00712"], "nominal", [1, 0]),
    ([1.0, 2.0, 3.0], {"type": "ordinal", "order": [1, 2, 9, 8, 3]}, [0.25, 1]),
    ([0.25, 0.5, 0.75], {"type": "binned", "edges": [0.25, 0.75]}, [0, 1]),
    ([0.25, 0.2, 0.75], {"type": "binned", "edges": [0.25, 0.75], "ordered": True}, [0.5, 0.5]),
    (pa.array([0.7, 0.8, 0.6], pa.float32()), {"type": "binned", "edges": [0.7]}, [0, 1]),
]


def test_distances_from_the_first_row():
    cases = {f"x{number}": case for number, case in enumerate(DISTANCES)}
    attributes = {name: attribute for name, (_, attribute, _) in cases.items()}
    result = audit_columns(attributes, spec={"k": 2}, **{name: values for name, (values, _, _) in cases.items()})
    found = {
        (row["attribute"], row["neighbour_id"]): row["distance"]
        for row in result.components.to_dicts()
        if row["id"] == 1
    }
    expected = {name: distances for name, (_, _, distances) in cases.items()}
    assert {name: [found[name, 2], found[name, 3]] for name in cases} == expected
    assert distances_from(result, 1) == dict(zip((2, 3), map(sum, zip(*expected.values(), strict=True)), strict=True))


def test_a_missing_value_differs_from_any_other():
    attributes = {"n": "numeric", "colour": "nominal", "size": "nominal"}
    result = audit_columns(attributes, n=[1, 1], colour=["red", "blue"], size=[None, "small"])
    assert distances_from(result, 1) == {2: 2}


def test_constant_and_empty_columns_add_nothing_and_are_named():
    attributes = {"x": "numeric", "flat": "numeric", "void": "numeric", "blank": "nominal"}
    result = audit_columns(attributes, x=[1, 2, 5], flat=[7] * 3, void=[None] * 3, blank=[" ", "", None])
    assert distances_from(result, 1) == {2: 0.25}
    for text in ("'flat' is the same for everyone", "'void' is missing", "'blank' is missing"):
        assert text in notices(result)


def test_identical_people_are_not_their_own_neighbours():
    result = audit_columns({"x": "nominal"}, [1] * 6 + [0] * 4, {"k": 5}, x=["same"] * 10)
    assert column(result.scores, "consistency") == [5 / 9] * 6 + [3 / 9] * 4
    assert list(distances_from(result, 3)) == [1, 2, 4, 5, 6]


def test_seven_of_ten_is_not_below_point_seven():
    result = audit_columns({"x": "numeric"}, [1] * 8 + [0] * 3, {"k": 10, "delta": 0.7}, x=list(range(11)))
    assert column(result.scores, "flagged") == [False] * 8 + [True] * 3


def test_one_outcome_for_all_is_a_warning():
    with pytest.warns(AuditWarning, match="Every outcome is positive"):
        result = audit_columns({"x": "numeric"}, [1, 1, 1], x=[1, 2, 3])
    assert column(result.metrics, "consistency") == [1]


def test_a_positive_value_that_never_occurs_lists_those_found():
    with pytest.warns(AuditWarning, match="never occurs in 'y'. Values found: 'no', 'yes'"):
        audit_columns({"x": "numeric"}, ["yes", "no", "no"], x=[1, 2, 3])


def test_rows_without_an_outcome_are_left_out_and_set_no_range():
    result = audit_columns({"x": "numeric"}, ["1", "0", None, " ", "1"], x=[0, 1, 100, 100, 4])
    assert [(row["id"], row["reason"]) for row in result.excluded.to_dicts()] == [(3, "no outcome"), (4, "no outcome")]
    assert distances_from(result, 1) == {2: 0.25}
    assert result.spec.attributes["x"].range == (0, 4)


def test_merged_spellings_are_reported_and_shown_as_written():
    result = audit_columns({"x": "nominal"}, x=["Theft of Car", "Theft Of Car", "Fraud"])
    assert "'Theft Of Car' = 'Theft of Car'" in notices(result)
    first = result.components.to_dicts()[0]
    assert (first["value"], first["neighbour_value"], first["distance"]) == ("Theft of Car", "Theft Of Car", 0)


def test_awkward_names_and_levels():
    names = ["select", 'a"b', "x.y", "größe", "distance", "consistency", "id", "{{ 1 }}", "a'b;--"]
    attributes = dict.fromkeys(names, "numeric") | {"level": {"type": "ordinal", "order": ["it's", "not"]}}
    columns = {name: [1, 2, 5] for name in names}
    result = audit_columns(attributes, [1, 0, 1], level=["it's", "it's", "not"], **columns)
    assert distances_from(result, 1) == {2: 0.25 * len(names)}
    flagged = result.flagged.to_dicts()[2]
    assert (flagged["id"], flagged["id_source"], flagged["consistency"], flagged["consistency_source"]) == (3, 5, 0, 5)
    assert set(column(result.components, "attribute")) == set(attributes)
    assert 'a"b' in result.show(1)


@pytest.mark.parametrize(
    ("values", "attribute", "spec", "message"),
    [
        ([1.0, float("inf"), 2.0], "numeric", {}, "'x' holds an infinity"),
        (["a", "b", "zz"], {"type": "ordinal", "order": ["a"]}, {}, "not in its order: 'b', 'zz'"),
        ([1, None, 2], "numeric", {"missing": "error"}, "missing x in 1 of the rows, first at id 2"),
        (["1", "two", "3"], "numeric", {"missing": "drop"}, "'x' is read as numbers, but holds 'two'"),
        ([1, 2, 3], "numeric", {"k": 3}, "k = 3 needs at least 4"),
        ([1, 1, 2], "numeric", {"id": "x"}, "duplicate values, such as '1'"),
        ([1, None, 2], "numeric", {"id": "x"}, "empty in 1 of 3 rows"),
        ([[1], [2], [3]], "numeric", {}, "neither numbers nor dates"),
    ],
)
def test_data_that_cannot_be_audited(values, attribute, spec, message):
    with pytest.raises(AuditError, match=message):
        audit_columns({"x": attribute}, spec=spec, x=values)
