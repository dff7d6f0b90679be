"""An audit warns of doubtful columns, and leaves innocent ones alone."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from helpers import audit_columns, notices
from hr_export import INNOCENT, OUTCOME, PROTECTED, hr_export
from sketches import sketched
from warehouses import load_postgres

import icx_sql
from icx_sql.compiler import headers

pytestmark = pytest.mark.filterwarnings("ignore::icx_sql.AuditWarning")
NUMBERS = ["GenderID", "DeptID", "Severance", "TestMark", "Overtime", *(name for name in INNOCENT if name != "Site")]
WORDS = ["FirstName", "Title", "Pensioner", "TermReason", "Site"]
UNLISTED = {**OUTCOME, "protected": PROTECTED, "scorecard": False}
SPEC = {**UNLISTED, "attributes": dict.fromkeys(NUMBERS, "numeric") | dict.fromkeys(WORDS, "nominal")}


def warnings_of(result):
    return sorted(row["message"] for row in result.notices.to_dicts() if row["severity"] == "warning")


@pytest.fixture(scope="module")
def listed():
    return icx_sql.audit(hr_export(), SPEC)


@pytest.mark.parametrize(
    ("column", "said"),
    [
        ("FirstName", "names of people"),
        ("GenderID", "stands in for the protected column 'Sex'"),
        ("Title", "stands in for the protected column 'Sex'"),
        ("Pensioner", "stands in for the protected column 'Age'"),
        ("DeptID", 'set type = "nominal"'),
        ("TermReason", "gives the outcome away"),
        ("Severance", "gives the outcome away"),
        ("TestMark", "missing_values = [1111, 8888]"),
        ("Overtime", "from 1 to 101446"),
        ("Overtime", "range = [0, 90]"),
        ("Age", "60 different numbers"),
        ("Age", "edges = [25, 40, 62]"),
    ],
)
def test_each_doubtful_column_has_one_warning(column, said, listed):
    (warning,) = [text for text in warnings_of(listed) if text.split("'")[1] == column]
    assert said in warning


def test_innocent_columns_have_none(listed):
    assert set(INNOCENT) <= set(listed.spec.attributes)
    assert [text for text in warnings_of(listed) if text.split("'")[1] in INNOCENT] == []


@pytest.mark.slow
def test_a_spec_with_no_attributes_follows_those_warnings_and_says_so(listed):
    inferred = icx_sql.audit(hr_export(), UNLISTED)
    assert set(inferred.spec.attributes) == {*INNOCENT, "DeptID", "Overtime", "TestMark"}
    assert "Column 'rownames' looks like a count of the rows" in notices(inferred)
    named = [sorted(text.split("'")[1] for text in warnings_of(result)) for result in (inferred, listed)]
    assert named[0] == named[1]


def test_a_counter_is_known_by_its_values_in_any_order():
    numbers = np.random.default_rng(0).permutation(40)
    frame = pd.DataFrame({"V1": numbers + 1, "class_rank": numbers, "height": numbers + 150, "Termd": numbers % 2})
    assert list(sketched(frame, OUTCOME).attributes) == ["class_rank", "height"]


def test_postgres_gives_the_same_warnings(listed, postgres):
    load_postgres(postgres, "hr_export", pa.table(hr_export()))
    result = icx_sql.audit(postgres, {**SPEC, "id": "rownames"}, table="hr_export", name="audit")
    assert warnings_of(result) == warnings_of(listed)


@pytest.mark.slow
def test_a_large_table_is_sampled_and_its_one_outlier_still_counts():
    rng = np.random.default_rng(1)
    ratio, marks = rng.integers(30, 100, 6_000) / 100, rng.integers(0, 1000, 6_000)
    ratio[77] = 5000
    spec = {"scorecard": False, "protected": {"sex": {}}}
    columns = {"ratio": ratio, "mark": marks, "sex": rng.choice(["f", "m"], 6_000), "age_above_62": marks % 2}
    result = audit_columns(dict.fromkeys(columns, "numeric") | {"sex": "nominal"}, list(marks // 600), spec, **columns)
    age, outlier, sex = warnings_of(result)
    assert "'age_above_62' is about age by its name" in age
    assert "range = [0.3, 1]" in outlier or "range = [0.2, 1]" in outlier
    assert sex.startswith("Attribute 'sex' is a protected column.")
    # A cut-off on a number may be the decider's own rule.
    assert "Attribute 'mark' all but settles the outcome" in notices(result)


@pytest.mark.parametrize(
    ("holds", "names"),
    [
        ("names", "first_name LastName Employee_Name surname name"),
        ("identifier", "DeptID rownames EmpID row_number"),
        ("codes", "loan_type region dept_no county_code"),
        ("decision", "TermReason denial_reason-1 DateofTermination"),
        ("", "product_name years_in_state loan_term paid insurance_denied mean_term"),
    ],
)
def test_what_a_name_suggests(holds, names):
    assert {name: headers.holds(name) for name in names.split()} == dict.fromkeys(names.split(), holds)


def test_names_that_speak_of_a_protected_characteristic():
    doubted = "GenderID applicant_race-1 is_female HispanicLatino applicant_age_above_62 AgeOver40"
    innocent = "age loan_age wage mileage Essex white_collar sex_offender trace marital_status account_age_over_12"
    assert [name for name in f"{doubted} {innocent}".split() if headers.is_seldom_lawful(name)] == doubted.split()


def test_values_that_only_look_alike_are_a_finding_and_chance_in_a_small_table_is_not():
    columns = {
        "town": ["New York", "New\u00a0York", "Bern", "Bern"],
        "street": ["O'Neil", "O’Neil", "a", "b"],
        "job": ["ｃｌｅｒｋ", "clerk", "a", "b"],
        "shift": ["day", "day.", "a", "b"],
        "grade": ["A", "A-", "A+", "a"],
        # It tells the outcome, which in so few rows may be chance.
        "lucky": ["a", "b", "a", "b"],
    }
    columns = {name: values * 3 for name, values in columns.items()}
    result = audit_columns(dict.fromkeys(columns, "nominal"), spec={"scorecard": False}, **columns)
    assert [text.split("'")[1] for text in warnings_of(result)] == ["job", "shift", "street", "town"]
