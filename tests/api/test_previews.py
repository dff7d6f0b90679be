"""Looking at a source from Python, before any audit."""

import openpyxl
import pytest

import icx_sql
from datasette_icx_sql.pages.upload import READING_KEYS
from icx_sql.spec.types import ReadOptions

LOANS = "applicant_id;income;sex;decision\n11;1,5;f;yes\n12;10,5;m;no\n13;2,5;f;no\n14;2,5;m;yes\n"


@pytest.fixture
def loans(tmp_path):
    (tmp_path / "loans.csv").write_text(LOANS)
    return tmp_path / "loans.csv"


def test_a_preview_has_the_size_the_first_rows_and_the_values(loans):
    found = icx_sql.preview(loans)
    assert (found.rows, found.first_rows[1]) == (4, ["12", "10,5", "m", "no"])
    assert found.levels["decision"] == ["no", "yes"]


def test_a_starting_spec_leaves_out_the_protected_proposes_an_id_and_runs(loans):
    choices = {"k": 1, "outcome": {"column": "decision", "positive": "yes"}, "protected": {"sex": {}}}
    start = icx_sql.starting_spec(loans, choices, decimal=",")
    assert (start.spec.id, start.spec.attributes) == ("applicant_id", {"income": icx_sql.Attribute("numeric")})
    assert (start.kinds["applicant_id"], start.kinds["sex"]) == ("integer", "text")
    assert [row["radius"] for row in icx_sql.audit(loans, start.spec).scores.to_dicts()] == pytest.approx(
        [1 / 9, 8 / 9, 0, 0]
    )


def test_only_a_workbook_has_sheets(loans, tmp_path):
    book = openpyxl.Workbook()
    book.active.title = "first"
    book.create_sheet("second")
    book.save(tmp_path / "book.xlsx")
    assert (icx_sql.sheet_names(tmp_path / "book.xlsx"), icx_sql.sheet_names(loans)) == (["first", "second"], [])


def test_a_demo_has_its_rows_and_a_spec_that_loads():
    german = icx_sql.demos()["german"]
    spec = icx_sql.load_spec(german.spec, k=7)
    assert (spec.name, spec.k, icx_sql.preview(german.source).rows) == ("german", 7, 1000)


def test_the_site_offers_every_way_to_read_a_file():
    assert ReadOptions.__struct_fields__ == READING_KEYS
