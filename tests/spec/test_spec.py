import datetime as dt
import tomllib

import pyarrow as pa
import pytest
from helpers import HIRING, audit_columns, distances_from

import icx_sql
from icx_sql import Attribute, AuditError, Outcome, Spec
from icx_sql.spec import load_spec

OUTCOME = {"column": "shortlisted", "positive": 1}


def test_every_problem_is_reported_at_once():
    spec = {
        "k": 0,
        "detla": 0.5,
        "ties": "frist",
        "name": "no spaces",
        "outcome": OUTCOME,
        "attributes": {
            "education": "ordinal",
            "experiance": {"type": "numeric", "weight": -1},
            "university": {"type": "nominal", "edges": [2, 1]},
        },
    }
    with pytest.raises(AuditError) as caught:
        icx_sql.audit(HIRING[0], spec)
    expected = [
        "k: 0 is not allowed. Give a whole number from 1 to 2,000.",
        "Did you mean 'delta'?",
        "Did you mean 'first'?",
        "'no spaces' cannot be an audit's name",
        "'ordinal' needs a list of values",
        "experiance.weight: -1 is not allowed. Give a number from 0 to 1,000,000.",
        "no column 'experiance'. Did you mean 'experience'?",
        "edges belongs to the type 'binned'",
        "edges must rise",
    ]
    assert [text for text in expected if text not in str(caught.value)] == []
    assert len(caught.value.problems) == len(expected)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"outcome": None}, "outcome is missing"),
        ({"outcome": "shortlisted"}, "outcome must be a table"),
        ({"delta": float("nan")}, "delta"),
        ({"k": True}, "Give a whole number"),
        ({"penalty": 0.5}, "penalty"),
        ({"attributes": {}}, "at least one"),
        ({"attributes": {"shortlisted": "nominal"}}, "is the outcome"),
        ({"attributes": {"experience": {"type": "numeric", "range": [3, 3]}}}, "low below high"),
        ({"attributes": {"education": {"type": "ordinal", "order": ["a", "A "]}}}, "each level once"),
        ({"attributes": {"education": "nominal", "Education": "nominal"}}, "listed twice"),
    ],
)
def test_a_bad_spec_names_the_cause(change, message):
    with pytest.raises(AuditError, match=message):
        icx_sql.audit(HIRING[0], {"outcome": OUTCOME, **change})


def test_toml_dict_and_typed_object_agree():
    typed = Spec(
        id="id",
        k=3,
        outcome=Outcome("shortlisted", 1),
        attributes={
            "education": Attribute("ordinal", order=["Bachelors", "Masters", "PhD"]),
            "experience": Attribute("numeric"),
            "university": Attribute("nominal"),
        },
    )
    assert load_spec(HIRING[1]) == load_spec(tomllib.loads(HIRING[1].read_text())) == load_spec(typed) == typed


def test_a_resolved_spec_survives_toml_and_fixes_the_ranges():
    first = audit_columns({'odd "name"': "numeric"}, spec={"scorecard": False}, **{'odd "name"': [0.1, 0.2, 0.5]})
    assert load_spec(tomllib.loads(first.spec.to_toml())) == first.spec
    later = icx_sql.audit(pa.table({'odd "name"': [0.1, 0.2, 99], "y": [0, 1, 0]}), first.spec)
    assert distances_from(later, 1) == {2: 0.25}


def test_a_range_may_be_dates():
    attribute = {"type": "numeric", "range": [dt.date(2024, 1, 1), dt.date(2024, 1, 9)]}
    result = audit_columns({"x": attribute}, spec={"scorecard": False}, x=[dt.date(2023, 5, 5), dt.date(2024, 1, 2)])
    assert distances_from(result, 1) == {2: 0.125}


def test_attributes_are_inferred_without_identifiers_text_or_protected_columns():
    rows = range(40)
    table = pa.table(
        {
            "customer_id": list(rows),
            "name": [f"person {row}" for row in rows],
            "remark": [f"a long remark about application number {row // 2 + row % 7} in the file" for row in rows],
            "income": [1000 + 7 * row for row in rows],
            "area": [f"0{row % 3}12" for row in rows],
            "colour": ["red", "blue", "blue", "green", "red"] * 8,
            "sex": ["f", "m"] * 20,
            "y": [0, 0, 1, 1] * 10,
        }
    )
    counts = icx_sql.rehearse(table, {"outcome": {"column": "y", "positive": 1}, "protected": {"sex": {}}})
    said = " ".join(message for _, message in counts.notices)
    assert set(counts.attributes) == {"income", "area", "colour"}
    assert "Inferred attributes: income (numeric), area (nominal), colour (nominal)" in said
    assert said.count("so it is not an attribute") == 3
