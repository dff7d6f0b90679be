"""A file as people really save it gives the clean table's audit, or a message that says how to settle it."""

import csv
import datetime as dt
import gzip
import io
import json
from urllib.parse import urlencode

import duckdb
import openpyxl
import pyarrow as pa
import pytest
import tables_as_files
from helpers import cli, column, notices
from site_helpers import Visitor
from tables_as_files import written

import icx_sql
from datasette_icx_sql import server
from datasette_icx_sql.workspace import Workspace
from icx_sql import AuditError
from icx_sql.problems import COMMAND

pytestmark = pytest.mark.filterwarnings("ignore::icx_sql.AuditWarning")
HEADER = ["id", "income", "rate", "applied", "town", "approved"]
TOWNS = ["Zürich", "São Paulo, SP", "L’Aquila", 'The "Hague"']
ROWS = [
    [
        n,
        None if n == 7 else n**3 * 410.25 - 900,
        n * 7 % 11 + 0.5,
        dt.date(2023, n % 12 + 1, n * 2),
        TOWNS[n % 4],
        n % 3 % 2,
    ]
    for n in range(1, 15)
]
ATTRIBUTES = {"income": "numeric", "rate": "numeric", "applied": "numeric", "town": "nominal"}
SPEC = {
    "id": "id",
    "k": 3,
    "scorecard": False,
    "outcome": {"column": "approved", "positive": 1},
    "attributes": ATTRIBUTES,
}


def cells(header=HEADER, rows=ROWS, **spell):
    def cell(name, value):
        return spell[name](value) if name in spell and value is not None else value

    return [header, *([cell(name, value) for name, value in zip(HEADER, row, strict=True)] for row in rows)]


def text(rows=None, **dialect):
    csv.writer(written := io.StringIO(), **{"lineterminator": "\n", **dialect}).writerows(rows or cells())
    return written.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook(write_only=True)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(written := io.BytesIO())
    return written.getvalue()


def european(number):
    return f"{number:,}".translate(str.maketrans(",.", ".,"))


def dated(form):
    return text(cells(applied=lambda day: day.strftime(form)))


@pytest.fixture
def read(tmp_path):
    return lambda content, spec=SPEC, **options: tables_as_files.read(written(tmp_path, content), spec, **options)


@pytest.fixture
def audit(tmp_path):
    return lambda content, spec=SPEC, **options: icx_sql.audit(written(tmp_path, content), spec, **options)


@pytest.fixture(scope="module")
def clean():
    return icx_sql.audit(pa.table(dict(zip(HEADER, zip(*ROWS, strict=True), strict=True))), SPEC)


TITLED = [["Loans, 2023"], ["Exported by:", "the branch"], [], *cells()]
SAME = {
    "semicolons": text(delimiter=";"),
    "tabs": text(delimiter="\t"),
    "comma and space": text(delimiter="|").replace("São Paulo, SP", '"São Paulo, SP"').replace("|", ", "),
    "CRLF": text(lineterminator="\r\n"),
    "mixed line ends": text().replace("\n", "\r\n", 4),
    "BOM": text().encode("utf-8-sig"),
    "UTF-16": text(delimiter="\t").encode("utf-16"),
    "Windows-1252": text().encode("cp1252"),
    "gzip": gzip.compress(text().encode()),
    "xlsx": workbook(notes=[["Read me", "first"], ["a", "b"]], loans=TITLED),
    "title": text(TITLED),
    "padded title": "sep=;\nLoans;;;;;\n;;;;;\n" + text(delimiter=";"),
    "title of two lines": '"Loans\nof 2023"\n' + text(),
    "blank rows": text([*cells()[:3], [], [""] * 6, *cells()[3:], [" "], [""] * 6]),
    "trailing columns": text([[*row, "", ""] for row in cells()]),
    "trailing delimiters": text([HEADER, *([*row, ""] for row in cells()[1:])]),
    "header case": text(cells([f" {name.upper()} " for name in HEADER])),
    "unused twins": text([[*row, "note", "note"] for row in cells()]),
    "decimal commas": text(cells(income=european, rate=european), delimiter=";"),
    "thousands": text(cells(income=lambda n: f"{n:,}")),
    "narrow spaces": text(cells(income=lambda n: f"{n:,} €".replace(",", "\u202f").replace("-", "−"))),
    "accounting": text(cells(income=lambda n: f"${n:,.2f}" if n > 0 else f"(${-n:,.2f})", rate=lambda n: f"{n} %")),
    **{marker: text().replace("\n7,,", f"\n7,{marker},") for marker in ("NA", "N/A", "NULL", "?")},
    "ids with a point": text(cells(id=float)),
    **{form: dated(form) for form in ("%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%Y/%m/%d", "%Y%m%d", "%d-%b-%Y", "%d%b%Y")},
    **{form: dated(form) for form in ("%B %d, %Y", "%m/%d/%Y 12:00 AM", "%Y-%m-%dT00:00:00Z", "%Y-%m-%d 05:30+05:30")},
}


def assert_is_clean(typed):
    rows = [list(row.values())[:6] for row in typed.rows]
    for row in rows:
        # A date that was written with a time is read as that midnight.
        row[3] = dt.date.fromisoformat(str(row[3]).removesuffix(" 00:00:00"))
    assert rows == ROWS


@pytest.mark.parametrize("variant", SAME)
def test_the_clean_rows(variant, read):
    assert_is_clean(read(SAME[variant]))


def test_the_clean_result_from_a_file_with_many_faults(audit, clean):
    header, *rows = cells(id=float, income=european, rate=european, applied=lambda day: f"{day:%m/%d/%Y} 12:00 AM")
    rows = [[*row[:5], [row[5], float(row[5]), str(bool(row[5])).upper()][n % 3]] for n, row in enumerate(rows)]
    result = audit(text([["Loans"], header, *rows[:5], header, *rows[5:]], delimiter=";").encode("cp1252"))
    assert result.neighbours.to_dicts() == clean.neighbours.to_dicts()
    assert result.scores.to_dicts() == clean.scores.to_dicts()
    assert column(result.individuals, "town") == [row[4] for row in ROWS]
    for said in ("Skipped 1 repeat of the header", "Windows-1252", "'applied' is read as dates and times, month first"):
        assert said in notices(result)


@pytest.mark.parametrize("variant", ["decimal commas", "accounting", "%d/%m/%Y", "N/A"])
@pytest.mark.slow
def test_inference_sees_through_the_spelling(variant, read):
    assert_is_clean(typed := read(SAME[variant], {**SPEC, "attributes": None}))
    assert {name: attribute.type for name, attribute in typed.spec.attributes.items()} == ATTRIBUTES


def test_what_was_skipped_or_interpreted_is_said(read, audit):
    assert "Skipped 2 lines above the header, starting with 'Loans, 2023'" in read(SAME["title"]).notices
    assert "'applied' is read as dates, month first" in read(SAME["%m/%d/%Y"]).notices
    with_total = audit(text([*cells(), ["Sum", 1, "", "", "", ""]]))
    assert "Most ids are numbers, but 'Sum' is not" in notices(with_total)
    assert column(with_total.excluded, "id") == ["Sum"]


def one_column(values, delimiter=";"):
    return text([["x", "y"], *([value, n % 2] for n, value in enumerate(values))], delimiter=delimiter)


X = {"k": 1, "scorecard": False, "outcome": {"column": "y", "positive": 1}, "attributes": {"x": "numeric"}}
TWO_SHEETS = workbook(old=[["x", "y"], [1, 0], [2, 1]], new=[["x", "y"], [3, 0], [4.5, 1]])


@pytest.mark.parametrize(
    ("content", "flag", "option", "expected"),
    [
        (one_column(["1.234", "850"]), "--decimal", {"decimal": ","}, [1234, 850]),
        (one_column(["1.234", "850"]), "--decimal", {"decimal": "."}, [1.234, 850]),
        (one_column(["1,234", "850"], "\t"), "--decimal", {"decimal": ","}, [1.234, 850]),
        (
            one_column(["1/2/2024", "3/2/2024"]),
            "--date-order",
            {"date_order": "dmy"},
            [dt.date(2024, 2, 1), dt.date(2024, 2, 3)],
        ),
        (
            one_column(["1/2/2024", "3/2/2024"]),
            "--date-order",
            {"date_order": "mdy"},
            [dt.date(2024, 1, 2), dt.date(2024, 3, 2)],
        ),
        (
            one_column(["31/12/65", "1/1/04"]),
            "--first-year",
            {"first_year": 1930},
            [dt.date(1965, 12, 31), dt.date(2004, 1, 1)],
        ),
        (TWO_SHEETS, "--sheet", {"sheet": "New"}, [3, 4.5]),
        ("x;y;ť\n1;0;\n2;1;\n".encode("cp1250"), "--encoding", {"encoding": "windows-1250"}, [1, 2]),
        ("a,b\n" + "1,2\n" * 200 + one_column([5, 6]), "--header-row", {"header_row": 202}, [5, 6]),
    ],
    ids=lambda value: value if str(value).startswith("--") else "",
)
def test_an_ambiguity_names_the_flag_that_settles_it(content, flag, option, expected, read):
    with pytest.raises(AuditError, match=f"{next(iter(option))}=") as asked:
        read(content, X)
    assert flag in asked.value.worded(COMMAND)
    assert read(content, X, **option).column("x") == expected


def test_the_command_takes_each_of_those_flags(tmp_path):
    sheet = [["Title", "x", "y"], ["x", "day", "y"], ["1.234", "1/2/65", 0], ["850", "3/2/04", 1]]
    flags = ["--sheet", "new", "--header-row", 2, "--decimal", ",", "--date-order", "dmy", "--first-year", 1930]
    flags += ["--encoding", "cp1250", "--db", db := tmp_path / "a.duckdb", "--json"]
    (spec := tmp_path / "spec.toml").write_text(
        icx_sql.load_spec(X, attributes=dict.fromkeys(["x", "day"], "numeric")).to_toml()
    )
    run = cli("audit", written(tmp_path, workbook(old=sheet, new=sheet)), "--spec", spec, *flags)
    assert json.loads(run.stdout)["individuals"] == 2
    rows = icx_sql.open_audit(db).individuals.to_dicts()
    assert [(row["x"], row["day"]) for row in rows] == [(1234, dt.date(1965, 2, 1)), (850, dt.date(2004, 2, 3))]


def test_thousands_are_settled_by_another_column_or_by_the_delimiter(read):
    both = {**X, "attributes": {"x": "numeric", "z": "numeric"}}
    assert read("x;z;y\n1.234;0,5;1\n850;2;0", both).column("x") == [1234, 850]
    result = read(one_column(["1,234", "850"], ","), X)
    assert result.column("x") == [1234, 850]
    assert "They are read as thousands" in result.notices


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (one_column(["1,5", "2,5", "3.5"]), r"holds '3.5'. See line 4"),
        (one_column(["$1", "$2", "€3"]), r"mixes units: '\$2' \(line 3\) and '€3' \(line 4\)"),
        (one_column(["5%", "0.5"]), "mixes units"),
        (one_column(["13/1/2024", "14/1/2024", "1/13/2024"]), r"holds '1/13/2024'. See line 4"),
        (one_column(["13/1/2024", "30/2/2024"]), r"holds '30/2/2024'. See line 3"),
        (workbook(a=[["x", "y"], [1, 0], ["#DIV/0!", 1], [2, 1]]), r"holds '#DIV/0!'. See row 3"),
        ("x,y\n1,0\n\n2,1,9\n3,1\n", r"line 4 has more values than the header's 2: '2, 1, 9'"),
        ('x,y\n1,0\n"2,1\n3,1\n', "from line 3"),
        ("x,X,y\n1,2,0\n2,3,1\n", "more than one column named 'x'"),
        (gzip.compress(one_column(range(999)).encode())[:-40], "may be damaged"),
        (TWO_SHEETS[:999], "as a workbook"),
        (b"\xd0\xcf\x11\xe0" + bytes(99), "is not a table"),
    ],
    ids=lambda value: "",
)
def test_what_cannot_be_read_is_located(content, message, read):
    with pytest.raises(AuditError, match=message):
        read(content, X)


@pytest.mark.slow
def test_a_surprise_after_100_000_rows(read):
    start = one_column([n % 9 for n in range(100_000)], ",")
    assert read(start + "8.5,1\n", X).column("x")[-1] == 8.5
    with pytest.raises(AuditError, match=r"holds 'eight'. See line 100002"):
        read(start + "eight,1\n", {**X, "attributes": None})


def test_yes_in_any_spelling(audit):
    result = audit("x,y\n1,Yes\n2,yes \n3,YES\n4,no\n", {**X, "outcome": {"column": "y", "positive": "yes"}})
    assert column(result.scores, "outcome") == [1, 1, 1, 0]


@pytest.mark.slow
def test_a_script_reads_an_untidy_file_or_says_that_it_cannot(tmp_path, clean):
    rows = [["Loans"], *cells(income=european, rate=european, applied=lambda day: day.strftime("%d.%m.%Y")), [""] * 6]
    (path := tmp_path / "loans.csv").write_text(text(rows, delimiter=";"), encoding="utf-8")
    with duckdb.connect() as connection:
        connection.execute(icx_sql.compile_sql(path, SPEC)).fetchall()
        assert connection.table("audit_scores").to_arrow_table().to_pylist() == clean.scores.to_dicts()
    path.write_bytes(SAME["UTF-16"])
    with pytest.raises(AuditError, match="Save it as plain CSV in UTF-8"):
        icx_sql.compile_sql(path, SPEC)


@pytest.mark.slow
def test_the_upload_form_settles_the_same_ambiguities(tmp_path):
    workspace = Workspace(tmp_path / "audits.duckdb", lambda message: None)
    officer = Visitor(server.build(workspace), "officer")
    rows = [["x", "y"], *([f"{day}/2/2024", day % 2] for day in range(1, 9))]
    upload = {"file": ("loans.xlsx", workbook(first=cells(), second=rows))}
    page = officer.submit("/-/icx/-/new", {}, files=upload).headers["location"]
    assert "several sheets: first, second" in officer.get(page).text
    choices = {"sheet": "second", "outcome": "y", "outcome_positive": "1"}
    assert "Which comes first?" in officer.get(f"{page}/similarity", **choices).text
    form = f"{page}/similarity?{urlencode(choices | {'date_order': 'dmy'})}"
    fields = officer.json(f"{page}/similarity", **choices, date_order="dmy")["fields"]
    assert officer.finish(officer.submit(form, fields | {"scorecard": "off"})).status_code == 200
    assert column(icx_sql.open_audit(workspace.db).individuals, "x") == [dt.date(2024, 2, day) for day in range(1, 9)]
    workspace.close()


def test_a_percentage_is_the_same_in_a_sheet_and_in_text(read):
    book = openpyxl.Workbook()
    for row in (["x", "y"], [0.07, 0], [0.455, 1], [1, 1], [None, 0]):
        book.active.append(row)
    for (cell,) in book.active["A2:A5"]:
        cell.number_format = "0.0%"
    book.save(sheet := io.BytesIO())
    for content in (sheet.getvalue(), one_column(["7.0%", "45.5%", "100.0%", ""])):
        result = read(content, X)
        assert result.column("x") == [7, 45.5, 100, None]
        assert "where 45% is 45" in result.notices


def test_utf_8_is_never_taken_for_windows_1252(read):
    result = read("x,y\n$2,0\n€3,1\n", {**X, "attributes": {"x": "nominal"}})
    assert result.column("x") == ["$2", "€3"]


@pytest.mark.parametrize("attributes", [{"x": "numeric"}, pytest.param(None, marks=pytest.mark.slow)])
@pytest.mark.parametrize("amounts", [[" $1,200.50 ", " $ -   ", " $(3.00)"], ["1.200,50 €", " -   € ", "-3,00 €"]])
def test_a_dash_beside_a_currency_is_zero(amounts, attributes, read):
    result = read(one_column(amounts), {**X, "attributes": attributes})
    assert result.column("x") == [1200.5, 0, -3]
