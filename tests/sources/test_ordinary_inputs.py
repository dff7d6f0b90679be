"""Workbooks, frames and names that people really have are read, and read rightly."""

import datetime as dt
import io
import zipfile
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import pytest
import tables_as_files
from helpers import column, distances_from
from tables_as_files import written
from test_files import X, workbook

import icx_sql
from icx_sql import AuditError

pytestmark = pytest.mark.filterwarnings("ignore::icx_sql.AuditWarning")


@pytest.fixture
def read(tmp_path):
    return lambda content, spec, **options: tables_as_files.read(written(tmp_path, content), spec, **options)


def edited(content, edit):
    edit(book := openpyxl.load_workbook(io.BytesIO(content)))
    book.save(saved := io.BytesIO())
    return saved.getvalue()


@pytest.mark.parametrize("long_id", [1234567890123456789, 9999999999999999999, 10**30 + 1])
def test_long_ids_are_exact_and_order_as_numbers(long_id, read):
    typed = read(f"id,x,y\n{long_id},1,0\n9,1,1\n10,1,0\n{long_id - 1},1,0\n", {**X, "id": "id"})
    assert typed.column("id") == [9, 10, long_id - 1, long_id]


def test_an_audit_keeps_long_ids(tmp_path):
    long_id = 10**30 + 1
    path = written(tmp_path, f"id,x,y\n{long_id},1,0\n9,1,1\n10,1,0\n{long_id - 1},1,0\n")
    result = icx_sql.audit(path, {**X, "id": "id", "ties": "first"})
    assert column(result.scores, "id") == [9, 10, long_id - 1, long_id]
    assert column(result.neighbours, "neighbour_id") == [10, 9, 9, 9]
    assert str(long_id) in result.show(long_id)


def test_a_merged_cell_counts_in_each_row_but_a_footnote_is_no_value(read):
    def merge(book):
        for cells in ("A1:C1", "A3:A4", "B4:B5", "A7:C7"):
            book.active.merge_cells(cells)

    rows = [["Loans"], ["town", "x", "y"], ["Bern", 1, 0], [None, 2, 1], ["Chur", None, 0], [None, 4, 1], ["Draft"]]
    result = read(edited(workbook(a=rows), merge), X)
    found = [(row["town"], row["x"]) for row in result.rows if row["y"] is not None]
    assert found == [("Bern", 1), ("Bern", 2), ("Chur", 2), (None, 4)]


@pytest.mark.parametrize("code", ["0.0_%", "0.0*%", r"0.0\%"])
def test_a_percent_sign_that_only_pads_does_not_scale(code, read):
    def format_cells(book):
        book.active["A2"].number_format = book.active["A3"].number_format = code

    content = edited(workbook(a=[["x", "y"], [1.5, 0], [2, 1]]), format_cells)
    assert read(content, X).column("x") == [1.5, 2]


@pytest.mark.parametrize(
    ("visible", "expected", "said"),
    [([["Read me"]], [1, 2], "is the one that was read"), ([["x", "y"], [3, 0], [4, 1]], [3, 4], "has such a table")],
)
def test_a_hidden_sheet_that_fits_is_mentioned(visible, expected, said, read):
    content = workbook(new=visible, old=[["x", "y"], [1, 0], [2, 1]])
    result = read(edited(content, lambda book: setattr(book["old"], "sheet_state", "hidden")), X)
    assert result.column("x") == expected
    assert f"The hidden sheet 'old' {said}" in result.notices


def test_a_line_break_in_the_first_row_of_a_sheet(read):
    result = read(workbook(a=[["note", "x", "y"], ["two\nlines", 1, 0], ["one", 2, 1]]), X)
    assert result.column("note") == ["two\nlines", "one"]


def test_strict_open_xml(read):
    usual = zipfile.ZipFile(io.BytesIO(workbook(a=[["x", "y"], [1.5, 0], [2, 1]])))
    with zipfile.ZipFile(content := io.BytesIO(), "w") as strict:
        for name in usual.namelist():
            part = usual.read(name).decode()
            for standard in ("spreadsheetml", "officeDocument"):
                part = part.replace(f"schemas.openxmlformats.org/{standard}/2006", f"purl.oclc.org/ooxml/{standard}")
            strict.writestr(name, part)
    assert read(content.getvalue(), X).column("x") == [1.5, 2]


def test_an_encoding_by_any_of_its_names(read):
    for name in ("utf-8-sig", "UTF8"):
        assert read("x,y\n1,0\n2,1\n".encode("utf-8-sig"), X, encoding=name).column("x") == [1, 2]
    for name, message in [("utf-9", "no encoding 'utf-9'"), ("base64", "no encoding"), ("utf-8", "not text in utf-8")]:
        with pytest.raises(AuditError, match=message):
            read(b"x,y\n1,0\n\xe9,1\n", X, encoding=name)


MONTHS = pd.PeriodIndex(["2024-01", "2024-03", None], freq="M")
MONTH_STARTS = [dt.datetime(2024, 1, 1), dt.datetime(2024, 3, 1), None]
COLUMNS = {
    "periods": (MONTHS, "numeric", MONTH_STARTS),
    "categories of periods": (pd.Categorical(MONTHS), "numeric", MONTH_STARTS),
    "a date, then times": (
        [dt.date(2024, 1, 1), dt.datetime(2024, 1, 1, 12), None],
        "numeric",
        [dt.datetime(2024, 1, 1), dt.datetime(2024, 1, 1, 12), None],
    ),
    "pd.cut": (pd.cut([5, 15, 99], [0, 10, 20]), "nominal", ["(0, 10]", "(10, 20]", None]),
    "float16": (np.array([0.1, 2, np.nan], "float16"), "numeric", [0.1, 2, None]),
    "huge integers": ([2**70, 1, None], "nominal", [str(2**70), "1", None]),
    "long decimals": ([Decimal("0." + "5" * 50), Decimal(2), None], "numeric", [5 / 9, 2, None]),
    "longer decimals": ([Decimal("0." + "5" * 90), Decimal(2), None], "numeric", [5 / 9, 2, None]),
}


@pytest.mark.parametrize("case", COLUMNS)
def test_a_column_of_a_frame(case):
    values, kind, expected = COLUMNS[case]
    frame = pd.DataFrame({"x": pd.Series(values, dtype=object if isinstance(values, list) else None), "y": [0, 1, 0]})
    assert tables_as_files.read(frame, {**X, "attributes": {"x": kind}}).column("x") == expected


def test_no_unused_column_stops_a_run():
    odd = {name: values for name, (values, _, _) in COLUMNS.items()} | {
        "complex": [1j, 2j, 3j],
        "objects": [object(), {}, {1}],
        "empty dicts": [{}, {}, {}],
        "lists": [[2**70], [], None],
        "nested decimals": [[Decimal("1" * 50)], [], None],
        "surrogate": pd.Series(["\ud800", "a", None], dtype=object),
        "sparse": pd.arrays.SparseArray([0, 0, 1]),
        "durations": pd.to_timedelta([1, 2, None], "D"),
        "no categories": pd.Categorical([None] * 3),
    }
    result = icx_sql.audit(pd.DataFrame({**odd, "x": [1, 2, 4], "y": [0, 0, 1]}), X)
    assert column(result.scores, "consistency") == [1, 1, 0]


@pytest.mark.slow
def test_a_column_may_have_any_name_of_ours(tmp_path):
    ours = "icx__code_2 icx_row source written written_1 code people field position source_row kept reason"
    names = [*ours.split(), "level_1", "originals", "stored_rows", "rowid", *(f"c{n}" for n in range(17)), "icx_code_1"]
    rows = [["7"] * 34, ["7"] * 33 + ["8"], ["8"] * 34]
    content = "\n".join(",".join(row) for row in [[*names, "y"], *([*row, "1"] for row in rows)])
    spec = {**X, "k": 2, "attributes": dict.fromkeys(names, "nominal")}
    result = icx_sql.audit(written(tmp_path, content), spec)
    assert distances_from(result, 1) == distances_from(result.rerun(spec, name="again"), 1) == {2: 1, 3: 34}
