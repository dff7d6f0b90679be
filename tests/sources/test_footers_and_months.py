"""Footers are skipped aloud, rows never are, and a month is its first day."""

import csv
import datetime as dt
import io

import openpyxl
import pytest
from tables_as_files import CSV, OUTCOME, SPEC, assert_is_loans, read, script_rows, written

import icx_sql
from icx_sql import AuditError

pytestmark = pytest.mark.filterwarnings("ignore::icx_sql.AuditWarning")


def as_sheet(text):
    book = openpyxl.Workbook()
    for row in csv.reader(io.StringIO(text)):
        book.active.append(row)
    book.save(content := io.BytesIO())
    return content.getvalue()


@pytest.mark.parametrize("form", [str, as_sheet])
@pytest.mark.parametrize(
    "footer",
    [
        "\nTotal funded: 1200",
        ",,,\nTotal funded: 1200,,,\n",
        "\nTotal funded: 1,200\n\nSource: us\n\n",
        "\nTotal,857,,7\n",
    ],
)
def test_a_footer_is_skipped_with_a_notice(footer, form, tmp_path):
    path = written(tmp_path, form(CSV + footer))
    assert_is_loans(result := read(path, SPEC))
    assert "under the table, from " in result.notices
    assert " 15: 'Total" in result.notices
    with pytest.raises(AuditError, match="A script cannot"):
        icx_sql.compile_sql(path, SPEC)


@pytest.mark.parametrize(
    "ending", ["\n13,5,Bern,1\n", "\nAnn,,,1\n", "\n13,,,\n", "\nTotal Oil,5,Bern,1\n", "\nAnn,,,\n14,5,Bern,1\n"]
)
def test_a_row_after_a_blank_line_is_a_row(ending, tmp_path):
    result = read(written(tmp_path, CSV + ending), SPEC)
    assert len(result.rows) == 12 + ending.count("\n") - 1
    assert "under the table" not in result.notices


@pytest.mark.slow
def test_a_month_is_its_first_day(tmp_path):
    forms = dict(zip("abcdef", ["%b-%Y", "%B %Y", "%Y-%m", "%m/%Y", "%b%Y", "%YM%m"], strict=True))
    months = [dt.date(2011, 12, 1), dt.date(1999, 9, 1), dt.date(2012, 5, 1), dt.date(2012, 1, 1)]
    lines = [",".join([*map(month.strftime, forms.values()), str(month.month % 2)]) for month in months]
    path = written(tmp_path, "\n".join([",".join([*forms, "approved"]), *lines]))
    typed = read(path, OUTCOME)
    scripted = script_rows(path, typed.spec)
    for name in forms:
        assert typed.column(name) == [row[name] for row in scripted] == months
        assert f"{name!r} is read as months, each as its first day" in typed.notices


def test_a_thirteenth_month_is_named(tmp_path):
    path = written(tmp_path, "issued,approved\n2010-11,1\n2011-12,0\n2012-13,1\n")
    with pytest.raises(AuditError, match=r"holds '2012-13'. See line 4"):
        read(path, {**OUTCOME, "attributes": {"issued": "numeric"}})


def test_totals_with_no_blank_line_above_are_skipped(tmp_path):
    result = read(written(tmp_path, CSV + "Total,857,,7\n"), {**OUTCOME, "attributes": SPEC["attributes"]})
    assert "Skipped 1 row starting with 'Total'" in result.notices
    assert len(result.rows) == 12
