"""The form drafts `[pay]`, names each mistake at its field, and keeps the section through reruns and new files."""

import re
from contextlib import closing

import pytest
from form_helpers import Filling
from payrolls import BONUS, FTE, GRADE, SALARY, payroll, with_cell
from site_helpers import Visitor

import icx_sql
from datasette_icx_sql import server
from datasette_icx_sql.workspace import Workspace

pytestmark = pytest.mark.slow
STAFF = payroll(fte=FTE, bonus=BONUS, hours=1900 + GRADE, rate=SALARY / 1950, paid="yes")
PAY = {"sex": "sex", "women": "F", "men": "M", "category": "job_family", "variable": ["bonus"], "fte": "fte"}
PAY |= {"full_time_hours": "hours", "hourly_pay": "rate", "full_pay": "paid"}
SPEC = {
    "outcome": {"column": "salary", "better": "higher", "tolerance": "10%"},
    "attributes": {"job_family": "nominal", "grade": "numeric"},
    "protected": {"sex": {"privileged": ["M"]}},
    "scorecard": False,
}
SALARIES = {"outcome_way": "amount", "outcome_better": "higher", "outcome_tolerance": "10%", "protected": "sex"}


def as_file(table):
    return "staff.csv", table.to_csv(index=False).encode()


@pytest.fixture(scope="module")
def officer(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pay")
    STAFF.to_csv(folder / "staff.csv", index=False)
    audit = icx_sql.audit(folder / "staff.csv", SPEC, db=folder / "audits.duckdb", name="before")
    audit.rerun(SPEC | {"pay": PAY}, name="pay")
    with closing(Workspace(folder / "audits.duckdb", lambda message: None)) as place:
        yield Visitor(server.build(place), "officer")


@pytest.fixture
def form(officer):
    return Filling(officer, url="/-/icx/pay/similarity")


def on_a_new_file(officer, table):
    sent = officer.submit("/-/icx/-/new?like=pay", {}, files={"file": as_file(table)})
    return Filling(officer, url=sent.headers["location"])


def test_every_key_survives_the_form_the_next_file_and_a_rerun(form, officer):
    for filling in (form, on_a_new_file(officer, STAFF)):
        page = filling.checked()
        assert (page["mistakes"], page["changes"]) == ({}, [])
        assert filling.downloaded().to_dict()["pay"] == PAY
    officer.finish(form.send("run", name="again", pay_full_time_hours="1950"))
    stored = Filling(officer, url="/-/icx/again/similarity").downloaded()
    assert stored.to_dict()["pay"] == PAY | {"full_time_hours": 1950}


def test_it_is_put_in_words_and_starts_no_new_series(officer):
    assert {"before", "pay"} <= {audit["name"] for audit in officer.json("/-/icx/pay/history")["audits"]}
    words = "For pay reports and raises, women have “F” in sex, and men “M”; the category of worker is job_family;"
    assert words in officer.get("/-/icx/pay/report.html").text
    assert "Pay reports and raises: share of full time" in officer.get("/-/icx/before/compare/pay").text


@pytest.mark.parametrize(
    ("typed", "field", "message"),
    [
        ({"pay_full_time_hours": "1,950"}, "pay_full_time_hours", "is not a number"),
        ({"pay_full_time_hours": "0"}, "pay_full_time_hours", "a number above 0"),
        ({"pay_full_time_hours": "huors"}, "pay_full_time_hours", "huors"),
        ({"pay_fte": "grade"}, "pay_fte", "or over 2 in"),
        ({"pay_hourly_pay": "paid"}, "pay_hourly_pay", "does not hold numbers"),
        ({"pay_sex": "grade"}, "pay_sex", "not a protected column"),
        ({"pay_men": []}, "pay_men", "This is missing"),
        ({"sample_weight": "years"}, "pay", "not for a survey"),
        ({"outcome_tolerance": "0"}, "outcome_tolerance", "must be above 0"),
    ],
)
def test_a_mistake_is_at_its_field(form, typed, field, message):
    form.send("check", **typed)
    assert re.findall(r'id="about-(\w+)" class="messages"><p class="mistake">', form.html) == [field]
    assert message in form.checked()["mistakes"][field][0]


def test_it_is_put_aside_while_the_outcome_is_not_pay_and_can_be_emptied(form):
    assert form.downloaded(outcome_better="lower").pay is None
    form.send("check")
    assert form.downloaded(outcome_better="higher").to_dict()["pay"] == PAY
    assert form.downloaded(**{f"pay_{key}": "" for key in PAY if key not in ("women", "men")}).pay is None


def test_a_renamed_column_is_chosen_once_and_a_missing_one_is_a_mistake(officer):
    renamed = {"sex": "gender", "job_family": "family", "bonus": "award"}
    form = on_a_new_file(officer, STAFF.rename(columns=renamed).drop(columns=["fte", "hours"]))
    places = {key: values[0] for key, values in form.fields.items() if key.startswith("column_")}
    chosen = {key: renamed[name] for key, name in places.items() if name in renamed}
    assert len(chosen) == 3
    assert set(form.checked(**chosen)["mistakes"]) == {"pay_fte", "pay_full_time_hours"}
    pay = form.downloaded(pay_fte="", pay_full_time_hours="").pay
    assert pay == icx_sql.Pay("gender", "F", "M", "family", ["award"], hourly_pay="rate", full_pay="paid")


def test_a_section_that_was_held_back_can_be_taken_up_and_then_names_its_rows(officer):
    form = Filling(officer, as_file(payroll(bonus=with_cell(BONUS, -1))), outcome="salary", **SALARIES)
    assert form.downloaded().pay == icx_sql.Pay(category="job_family")
    form.send(re.search(r'would stop the run.*?value="(advice \d+)"', form.html, re.S)[1])
    assert "would stop the run" not in form.html
    assert "negative or infinite in 1 row: 3" in form.checked()["mistakes"]["pay_variable"][0]
