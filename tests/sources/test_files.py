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
from helpers import cli, column, notices
from site_helpers import Visitor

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
SPEC = {"id": "id", "k": 3, "outcome": {"column": "approved", "positive": 1}, "attributes": ATTRIBUTES}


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
def audit(tmp_path):
    def run(content, spec=SPEC, **options):
        (tmp_path / "loans").write_bytes(content if isinstance(content, bytes) else content.encode())
        return icx_sql.audit(tmp_path / "loans", spec, **options)

    return run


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
    "outcomes": text(
        [HEADER, *([*row[:5], [row[5], float(row[5]), str(bool(row[5])).upper()][row[0] % 4 % 3]] for row in ROWS)]
    ),
    "ids with a point": text(cells(id=float)),
    **{form: dated(form) for form in ("%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%Y/%m/%d", "%Y%m%d", "%d-%b-%Y", "%d%b%Y")},
    **{form: dated(form) for form in ("%B %d, %Y", "%m/%d/%Y 12:00 AM", "%Y-%m-%dT00:00:00Z", "%Y-%m-%d 05:30+05:30")},
}


@pytest.mark.parametrize("variant", SAME)
def test_the_clean_result(variant, audit, clean):
    result = audit(SAME[variant])
    assert result.neighbours.to_dicts() == clean.neighbours.to_dicts()
    assert result.scores.to_dicts() == clean.scores.to_dicts()
    assert [list(row.values())[4] for row in result.individuals.to_dicts()] == [row[4] for row in ROWS]
    assert [a.range for a in result.spec.attributes.values()] == [a.range for a in clean.spec.attributes.values()]


@pytest.mark.parametrize("variant", ["decimal commas", "accounting", "%d/%m/%Y", "N/A"])
def test_inference_sees_through_the_spelling(variant, audit, clean):
    assert audit(SAME[variant], {**SPEC, "attributes": None}).scores.to_dicts() == clean.scores.to_dicts()


def test_what_was_skipped_or_interpreted_is_said(audit):
    assert "Skipped 2 lines above the header, starting with 'Loans, 2023'" in notices(audit(SAME["title"]))
    assert "'applied' is read as dates, month first" in notices(audit(SAME["%m/%d/%Y"]))
    assert "Windows-1252" in notices(audit(SAME["Windows-1252"]))
    with_total = audit(text([*cells(), ["Sum", 1, "", "", "", ""]]))
    assert "Most ids are numbers, but 'Sum' is not" in notices(with_total)
    assert column(with_total.excluded, "id") == ["Sum"]


def one_column(values, delimiter=";"):
    return text([["x", "y"], *([value, n % 2] for n, value in enumerate(values))], delimiter=delimiter)


X = {"k": 1, "outcome": {"column": "y", "positive": 1}, "attributes": {"x": "numeric"}}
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
def test_an_ambiguity_names_the_flag_that_settles_it(content, flag, option, expected, audit, tmp_path):
    with pytest.raises(AuditError, match=f"{next(iter(option))}=") as asked:
        audit(content, X)
    assert flag in asked.value.worded(COMMAND)
    assert column(audit(content, X, **option).individuals, "x") == expected
    flags = ["--outcome", "y", "--positive", 1, "-k", 1, "--db", tmp_path / "a.duckdb", "--json"]
    assert json.loads(cli("audit", tmp_path / "loans", *flags, flag, *option.values()).stdout)["individuals"] == 2


def test_thousands_are_settled_by_another_column_or_by_the_delimiter(audit):
    both = {**X, "attributes": {"x": "numeric", "z": "numeric"}}
    assert column(audit("x;z;y\n1.234;0,5;1\n850;2;0", both).individuals, "x") == [1234, 850]
    result = audit(one_column(["1,234", "850"], ","), X)
    assert column(result.individuals, "x") == [1234, 850]
    assert "They are read as thousands" in notices(result)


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
        (b"\xd0\xcf\x11\xe0" + bytes(99), "old Excel file"),
    ],
    ids=lambda value: "",
)
def test_what_cannot_be_read_is_located(content, message, audit):
    with pytest.raises(AuditError, match=message):
        audit(content, X)


def test_a_surprise_after_100_000_rows(audit):
    start = one_column([n % 9 for n in range(100_000)], ",")
    assert audit(start + "8.5,1\n", X).spec.attributes["x"].range == (0, 8.5)
    with pytest.raises(AuditError, match=r"holds 'eight'. See line 100002"):
        audit(start + "eight,1\n", {**X, "attributes": None})
    late_accent = audit(start.replace("\n", ",a\n").encode() + b"8,1,\xe9\n", X)
    assert late_accent.individuals.to_pyarrow()["a"][-1].as_py() == "é"


def test_yes_in_any_spelling(audit):
    result = audit("x,y\n1,Yes\n2,yes \n3,YES\n4,no\n", {**X, "outcome": {"column": "y", "positive": "yes"}})
    assert column(result.scores, "outcome") == [1, 1, 1, 0]


def test_a_script_reads_an_untidy_file_or_says_that_it_cannot(tmp_path, clean):
    rows = [["Loans"], *cells(income=european, rate=european, applied=lambda day: day.strftime("%d.%m.%Y")), [""] * 6]
    (path := tmp_path / "loans.csv").write_text(text(rows, delimiter=";"), encoding="utf-8")
    with duckdb.connect() as connection:
        connection.execute(icx_sql.compile_sql(path, SPEC)).fetchall()
        assert connection.table("audit_scores").to_arrow_table().to_pylist() == clean.scores.to_dicts()
    path.write_bytes(SAME["UTF-16"])
    with pytest.raises(AuditError, match="Save it as plain CSV in UTF-8"):
        icx_sql.compile_sql(path, SPEC)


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
    assert (
        officer.finish(
            officer.submit(form, officer.json(f"{page}/similarity", **choices, date_order="dmy")["fields"])
        ).status_code
        == 200
    )
    assert column(icx_sql.open_audit(workspace.db).individuals, "x") == [dt.date(2024, 2, day) for day in range(1, 9)]
    workspace.close()


def test_a_repeated_header_is_skipped_and_said(audit, clean):
    result = audit(text([*cells()[:6], HEADER, *cells()[6:]]))
    assert result.scores.to_dicts() == clean.scores.to_dicts()
    assert "Skipped 1 repeat of the header" in notices(result)


def test_a_percentage_is_the_same_in_a_sheet_and_in_text(audit):
    book = openpyxl.Workbook()
    for row in (["x", "y"], [0.07, 0], [0.455, 1], [1, 1], [None, 0]):
        book.active.append(row)
    for (cell,) in book.active["A2:A5"]:
        cell.number_format = "0.0%"
    book.save(sheet := io.BytesIO())
    for content in (sheet.getvalue(), one_column(["7.0%", "45.5%", "100.0%", ""])):
        result = audit(content, X)
        assert column(result.individuals, "x") == [7, 45.5, 100, None]
        assert "where 45% is 45" in notices(result)


def test_utf_8_is_never_taken_for_windows_1252(audit):
    result = audit("x,y\n$2,0\n€3,1\n", {**X, "attributes": {"x": "nominal"}})
    assert column(result.individuals, "x") == ["$2", "€3"]


@pytest.mark.parametrize("attributes", [{"x": "numeric"}, None])
@pytest.mark.parametrize("written", [[" $1,200.50 ", " $ -   ", " $(3.00)"], ["1.200,50 €", " -   € ", "-3,00 €"]])
def test_a_dash_beside_a_currency_is_zero(written, attributes, audit):
    result = audit(one_column(written), {**X, "attributes": attributes})
    assert column(result.individuals, "x") == [1200.5, 0, -3]
