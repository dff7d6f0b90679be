"""Workbooks, text, SQLite files and folders of Parquet give their right rows, or are refused."""

import shutil
import sqlite3
import zipfile
from contextlib import closing

import duckdb
import openpyxl
import pandas as pd
import pytest
from helpers import cli, column
from tables_as_files import read, script_rows, written, zipped

import icx_sql
from icx_sql import AuditError

pytestmark = pytest.mark.filterwarnings("ignore::icx_sql.AuditWarning")
X = {"k": 1, "scorecard": False, "outcome": {"column": "y", "positive": 1}, "attributes": {"x": "numeric"}}
X_AND_Z = {**X, "attributes": {"x": "numeric", "z": "numeric"}}


def xs(source, spec=X, **options):
    return read(source, spec, **options).column("x")


def workbook(folder, rows, replacing=None):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(path := folder / "rows.xlsx")
    with zipfile.ZipFile(path) as archive:
        parts = {
            name: archive.read(name).replace(b"<v></v>", b"<v/>").replace(b" />", b"/>") for name in archive.namelist()
        }
    for old, new in (replacing or {}).items():
        assert any(old in part for part in parts.values())
        parts = {name: part.replace(old, new) for name, part in parts.items()}
    path.write_bytes(zipped(parts))
    return path


FORMULAS = [["x", "y"], [1, 0], ["=A2*2", 1], [3, 1]]


@pytest.mark.parametrize("replacing", [{}, {b"<v/>": b""}, {b"<v/>": b"<v>0</v>"}], ids=["empty", "absent", "zero"])
def test_formulas_with_no_saved_values_are_refused(replacing, tmp_path):
    with pytest.raises(AuditError, match=r"no saved values, as in A3\. Open it .* save it"):
        xs(workbook(tmp_path, FORMULAS, replacing))


@pytest.mark.parametrize(
    ("replacing", "saved"),
    [
        ({b"<v/>": b"<v>2</v>"}, 2),
        ({b"<v/>": b"<v>0</v>", b'fullCalcOnLoad="1"': b""}, 0),
        ({b'<c r="A3">': b'<c r="A3" t="str">'}, None),
    ],
)
def test_formulas_give_their_saved_values(replacing, saved, tmp_path):
    assert xs(workbook(tmp_path, FORMULAS, replacing)) == [1, saved, 3]


def test_an_unsaved_formula_in_a_footer_does_no_harm(tmp_path):
    assert xs(workbook(tmp_path, [["x", "y"], [1, 0], [2, 1], [], ["Total", "=SUM(B2:B3)"]])) == [1, 2]


def test_a_sheets_own_numbers_are_never_taken_for_thousands(tmp_path):
    path = workbook(tmp_path, [["x", "z", "y"], [70.125, "0,5", 0], [71.375, "1,5", 1]])
    with pytest.raises(AuditError, match="decimal="):
        xs(path, X_AND_Z)
    assert xs(path, X_AND_Z, decimal=",") == [70.125, 71.375]


REGISTER = "".join(f"2023|5493001KJTIIGC8Y1R12|{1 + n % 2}|1|{105 + 10 * n}000|{1 + n % 3}|NA||\n" for n in range(9))


@pytest.mark.parametrize("command", ["init", "audit"])
def test_a_register_with_no_header_is_to_be_downloaded_with_it(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    flags = ["--preset", "hmda"] if command == "init" else ["--outcome", "action_taken", "--positive", 1]
    result = cli(command, written(tmp_path, REGISTER), *flags)
    assert result.exit_code == 2
    assert "Download or export it with its header" in result.stderr
    assert "--header-row" not in result.stderr


def test_any_file_with_no_header_gets_that_advice(tmp_path):
    with pytest.raises(AuditError, match="has no header"):
        xs(workbook(tmp_path, [["Ann", 34, "F", "yes"], ["Bo", 41, "M", "no"], ["Cy", 29, "F", "yes"]]))
    with pytest.raises(AuditError, match="export the file with its header"):
        xs(written(tmp_path, "Ann,Leeds\nBo,York\n"))
    numbered = {**X, "outcome": {"column": "1", "positive": 1}, "attributes": None}
    assert read(written(tmp_path, "0,1\n0,1\n5,0\n"), numbered).column("0") == [0, 5]


@pytest.mark.parametrize("totals", ["Total,60,2,\n", "Grand total:,60,2,all\n", "Subtotal,30,1,\nTotal,60,2,\n"])
def test_totals_are_no_ones_row(totals, tmp_path):
    path = written(tmp_path, "name,x,y,town\nAnn,10,0,Ely\nBo,20,1,Ely\nCy,30,1,Rye\n" + totals)
    assert xs(path) == xs(path, {**X, "where": {"x": {"at_least": 0}}}) == [10, 20, 30]
    assert "starting with 'Total'" in read(path, X).notices


@pytest.mark.slow
def test_a_script_skips_totals_too(tmp_path):
    path = written(tmp_path, "name,x,y,town\nAnn,10,0,Ely\nBo,20,1,Ely\nCy,30,1,Rye\nSubtotal,30,1,\nTotal,60,2,\n")
    assert [row["x"] for row in script_rows(path, X)] == [10, 20, 30]


def test_an_employer_named_total_keeps_its_rows(tmp_path):
    assert xs(written(tmp_path, "employer,x,y\nTotal,10,0\nShell,20,1\nTotal,,1\n")) == [10, 20, None]


def test_a_value_called_total_is_kept_beside_an_empty_column(tmp_path):
    rows = "disability,x,y,comment\nTotal,10,0,\nNone,20,1,\nNone,30,1,\nTotal,40,0,\n"
    assert xs(written(tmp_path, rows)) == [10, 20, 30, 40]
    assert xs(written(tmp_path, rows.removesuffix("Total,40,0,\n"))) == [10, 20, 30]


@pytest.mark.parametrize("delimiter", ",\t")
def test_a_point_that_could_reverse_an_order_is_not_guessed(delimiter, tmp_path):
    path = written(tmp_path, "x y\n850 0\n1.234 1\n".replace(" ", delimiter))
    with pytest.raises(AuditError, match="decimals or thousands"):
        xs(path)
    assert xs(path, decimal=",") == [850, 1234]


def test_a_stored_encoding_does_not_garble_a_file_in_utf_8(tmp_path):
    text, spec = "x,y\n1,bestätigt\n2,nein\n", {**X, "outcome": {"column": "y", "positive": "bestätigt"}}
    stored = read(written(tmp_path, text.encode("cp1252")), spec).spec
    assert stored.reading.encoding == "cp1252"
    assert read(written(tmp_path, text), stored).column("y") == ["bestätigt", "nein"]


def database(folder, rows):
    with closing(sqlite3.connect(path := folder / "rows.db")) as connection:
        connection.executescript(f"CREATE TABLE t (x REAL, z TEXT, y INTEGER); INSERT INTO t VALUES {rows}")
    return path


@pytest.mark.parametrize("gap", ["", "n/a"])
@pytest.mark.slow
def test_sqlites_own_numbers_are_never_taken_for_thousands(gap, tmp_path):
    path = database(tmp_path, f"(70.125, '0,5', 0), ('{gap}', '1,5', 1), (71.375, '2,5', 1)")
    first = read(path, {**X, "attributes": {"z": "numeric"}})
    expected = [70.125, None, 71.375]
    assert xs(path, X_AND_Z) == xs(path, X_AND_Z, decimal=",") == xs(path, {**X_AND_Z, "reading": first.spec.reading})
    assert xs(path, X_AND_Z) == column(icx_sql.audit(path, X).rerun(X_AND_Z).individuals, "x") == expected


def test_nor_are_those_of_a_frame():
    frame = pd.DataFrame({"x": [70.125, "n/a", 71.375], "z": ["0,5", "1,5", "2,5"], "y": [0, 1, 1]})
    assert xs(frame, X_AND_Z) == [70.125, None, 71.375]


def test_a_stray_byte_stops_only_a_run_that_needs_its_column(tmp_path):
    path = database(tmp_path, "(1, CAST(x'5afc72' AS TEXT), 0), (2, 'Bern', 1)")
    assert read(path, X).column("z") == [r"Z\xfcr", "Bern"]
    with pytest.raises(AuditError, match=r"Column 'z' .* not UTF-8"):
        xs(path, {**X, "within": ["z"]})


def test_a_file_in_wal_mode_is_read_whole_and_left_as_it_was(tmp_path):
    def files(folder):
        return {file.name: file.read_bytes() for file in folder.iterdir() if file.is_file()}

    path, copied = database(tmp_path, "(1, '', 0), (2, '', 1)"), tmp_path / "copied"
    copied.mkdir()
    with closing(sqlite3.connect(path)) as writer:
        writer.executescript("PRAGMA journal_mode = WAL; INSERT INTO t VALUES (3, '', 1)")
        for name in ("rows.db", "rows.db-wal"):
            shutil.copy(tmp_path / name, copied)
        assert xs(path) == [1, 2, 3]
    for folder, names in ((tmp_path, {"rows.db"}), (copied, {"rows.db", "rows.db-wal"})):
        before = files(folder)
        assert xs(folder / "rows.db") == xs(folder / "rows.db", table="t") == [1, 2, 3]
        assert files(folder) == before
        assert set(before) == names


def parquet_files(folder, **parts):
    for name, values in parts.items():
        (path := folder / f"{name}.parquet").parent.mkdir(parents=True, exist_ok=True)
        pd.DataFrame({"x": [1, 2], "y": [0, 1], "z": values}).to_parquet(path)
    return folder


@pytest.mark.parametrize(
    ("first", "second"),
    [([True, False], ["yes", "no"]), (["2", "3"], [2.0, 3.0]), (pd.array([0.1, 0.2], "float32"), [0.1, 0.2])],
)
def test_files_that_disagree_on_a_type_are_named(first, second, tmp_path):
    with pytest.raises(AuditError, match=r"column 'z' holds .* in \S+first.parquet and .* in \S+second.parquet"):
        xs(parquet_files(tmp_path, first=first, second=second))


def test_2_and_2_point_0_are_one_value(tmp_path):
    parts = {"grade=2/a": [2, 3], "grade=2.0/b": [2.0, 3.0], "grade=3/empty": [None, None]}
    typed = read(parquet_files(tmp_path, **parts), X)
    assert typed.column("z") == [2, 3, 2, 3, None, None]
    assert typed.column("grade") == [2, 2, 2, 2, 3, 3]


@pytest.mark.parametrize("log", ["_delta_log/0.json", ".hoodie/hoodie.properties", "metadata/v1.metadata.json"])
@pytest.mark.parametrize("named", ["lake", "lake/t", "lake/t/data/year=1", "lake/*/data/*/*.parquet", "link"])
def test_no_part_of_a_table_with_a_log_is_read(log, named, tmp_path):
    table = parquet_files(tmp_path / "lake/t", **{"data/year=1/stale": [1, 2], "data/year=1/current": [1, 2]})
    (table / log).parent.mkdir()
    (table / log).write_text("{}")
    (tmp_path / "link").symlink_to(table / "data")
    with pytest.raises(AuditError, match="deleted rows"):
        xs(tmp_path / named)


@pytest.mark.parametrize("named", ["rows", "rows/*/*.parquet", "rows/year=*"])
@pytest.mark.slow
def test_a_script_stops_at_a_file_that_it_does_not_list(named, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    folder = parquet_files(tmp_path / "rows", **{"year=1/a": [1, 2]})
    script = icx_sql.compile_sql(named, {**X, "where": {"x": [1, 2]}})
    parquet_files(folder, **{"year=1/_temporary/b": [1, 2]})
    with duckdb.connect() as connection:
        connection.execute(script).fetchall()
        assert connection.sql("SELECT count(*) FROM audit_scores").fetchall() == [(2,)]
        parquet_files(folder, **{"year=2/b": [1, 2]})
        with pytest.raises(duckdb.Error, match="Compile it again"):
            connection.execute(script).fetchall()
