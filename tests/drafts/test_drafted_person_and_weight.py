"""`init` drafts `person` and `sample_weight` from names and values, and an audit warns of a person who repeats."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from helpers import cli
from sketches import sketched
from warehouses import load_postgres

import icx_sql

pytestmark = pytest.mark.filterwarnings("error::icx_sql.AuditWarning")
CHOICES = {"outcome": {"column": "y", "positive": 1}, "protected": {"sex": {}}}
ROWS = 400
RANDOM = np.random.default_rng(0)
FOUR_EACH = np.arange(ROWS) // 4
A_FEW_TWICE = np.minimum(np.arange(ROWS), np.arange(ROWS) // 2 + 197) - (np.arange(ROWS) == 1)
SHUFFLED = RANDOM.permutation(FOUR_EACH)
SKEWED, BODIES = RANDOM.lognormal(7, 0.8, ROWS).round(2), RANDOM.normal(75, 12, ROWS).round(1)


def staff(who=FOUR_EACH, **columns):
    """Each value of `who` has one sex."""
    rng = np.random.default_rng(1)
    sex = rng.choice(["F", "M"], ROWS)[who]
    return pd.DataFrame({"sex": sex, "tenure": rng.integers(0, 30, ROWS), "y": rng.integers(0, 2, ROWS), **columns})


def coded(numbers):
    return [f"E{number:05}" for number in numbers]


def drafted(table, key, choices=CHOICES):
    """The column that the draft names under a key, and that which it only offers."""
    sketch = sketched(table, choices)
    column = sketch.plain.get(key)
    assert column not in sketch.attributes and "id" not in sketch.plain
    return column, *(advice.column for advice in sketch.advice if advice.section == key and not advice.applied)


@pytest.mark.parametrize(
    ("name", "who", "values"),
    [
        ("employee", FOUR_EACH, coded(FOUR_EACH)),
        ("employee", FOUR_EACH, FOUR_EACH),
        ("employee_id", FOUR_EACH, FOUR_EACH + 1000),
        ("EmpID", A_FEW_TWICE, A_FEW_TWICE),
        ("applicant", A_FEW_TWICE, coded(A_FEW_TWICE)),
        ("id", FOUR_EACH, FOUR_EACH),
        ("matricule", FOUR_EACH, coded(FOUR_EACH)),
    ],
)
def test_a_repeated_identifier_is_a_person(name, who, values):
    assert drafted(staff(who, **{name: values}), "person") == (name,)


def test_what_is_no_person():
    # Even a job that only one sex does.
    same_sex = {"job_code": coded(FOUR_EACH), "postcode": coded(FOUR_EACH), "manager_employee_id": FOUR_EACH}
    mixed = {"branch_id": SHUFFLED, "desk_id": SHUFFLED, "sku": coded(SHUFFLED), "id": SHUFFLED}
    others = {"customer": SHUFFLED % 3, "starting_pay": FOUR_EACH * 100, "hired": pd.to_datetime(FOUR_EACH, unit="D")}
    assert drafted(staff(**same_sex, **mixed, **others), "person") == (None,)


@pytest.mark.parametrize(
    ("name", "who", "values"),
    [
        ("employee_id", FOUR_EACH, SHUFFLED),
        ("id", A_FEW_TWICE, A_FEW_TWICE),
        ("full_name", FOUR_EACH, coded(FOUR_EACH)),
    ],
)
def test_a_doubtful_person_is_offered(name, who, values):
    assert drafted(staff(who, **{name: values}), "person") == (None, name)


def test_people_may_age_and_have_several_loans():
    table = staff(age=30 + np.arange(ROWS) % 4, loan_id=np.arange(ROWS) // 2, borrower_no=FOUR_EACH)
    assert drafted(table, "person", CHOICES | {"protected": {"age": {}}}) == ("borrower_no",)


@pytest.mark.parametrize("name", ["sample_weight", "fnlwgt", "PERWT", "pweight", "wgt", "WTFINL", "WTMEC2YR"])
def test_a_surveys_weight(name):
    assert drafted(staff(**{name: SKEWED}), "sample_weight") == (name,)


def test_what_is_only_offered_is_a_comment():
    start = icx_sql.starting_spec(staff(employee_id=SHUFFLED, weight=SKEWED), CHOICES)
    assert (start.spec.person, start.spec.sample_weight) == (None, None)
    assert '\n# person = "employee_id"\n' in start.toml and '\n# sample_weight = "weight"\n' in start.toml


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"weight": BODIES}, (None,)),
        ({"wgt": BODIES}, (None,)),
        ({"weight": SKEWED, "length": BODIES}, (None,)),
        ({"parcel_weight": SKEWED, "birth_weight": SKEWED, "weight_kg": SKEWED}, (None,)),
        ({"sample_weight": ["light", "heavy"] * 200}, (None,)),
        ({"weight": SKEWED}, (None, "weight")),
        ({"weight": SKEWED / SKEWED.mean()}, ("weight",)),
        ({"PERWT": [None, *SKEWED[1:]]}, (None, "PERWT")),
        ({"PERWT": [-1, *SKEWED[1:]]}, (None, "PERWT")),
    ],
)
def test_a_weight_is_judged_by_its_values_too(columns, expected):
    assert drafted(staff(**columns), "sample_weight") == expected


@pytest.mark.slow
def test_the_command_drafts_both_and_the_audit_takes_them(tmp_path):
    table = staff(employee=coded(FOUR_EACH), HHWT=SKEWED + 1, PERWT=SKEWED, REPWTP1=SKEWED + 2)
    table.to_csv(source := tmp_path / "staff.csv", index=False)
    run = cli("init", source, "--outcome", "y", "--positive", "1", "--protected", "sex", "-o", tmp_path / "spec.toml")
    text = (tmp_path / "spec.toml").read_text()
    assert run.exit_code == 0
    assert """# Rows with the same 'employee' are one person: 400 rows are of 100 people.\nperson = "employee""" in text
    assert """which looks like a survey's weight.\nsample_weight = "PERWT""" in text
    assert list(icx_sql.audit(source, tmp_path / "spec.toml", scorecard=False).spec.attributes) == ["tenure"]


def test_an_audit_warns_of_a_person_who_repeats():
    spec = CHOICES | {"attributes": {"tenure": "numeric"}, "scorecard": False}
    # One such warning is given, for the first column by name, so a false alarm would take its place.
    innocent = {"applicant_id": np.arange(ROWS), "client_id": SHUFFLED, "boss_id": FOUR_EACH}
    with pytest.warns(icx_sql.AuditWarning, match='looks like 100 people in 400 rows.* set person = "employee"'):
        icx_sql.audit(staff(**innocent, employee=coded(FOUR_EACH)), spec)


def test_on_a_warehouse(postgres):
    table = staff(id=np.arange(ROWS), employee_id=FOUR_EACH, fnlwgt=SKEWED)
    load_postgres(postgres, "staff", pa.Table.from_pandas(table))
    spec = icx_sql.starting_spec(postgres, CHOICES, table="staff").spec
    assert (spec.id, spec.person, spec.sample_weight) == ("id", "employee_id", "fnlwgt")
    with pytest.warns(icx_sql.AuditWarning, match="looks like 100 people in 400 rows"):
        icx_sql.audit(
            postgres, CHOICES | {"id": "id", "attributes": {"tenure": "numeric"}}, table="staff", name="audit"
        )
