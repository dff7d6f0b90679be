"""A file is read by its contents, or refused as what it is."""

import datetime as dt
import gzip
import io
import lzma
import pickle
import random
import sqlite3
import tarfile
import zipfile
from contextlib import closing

import pandas as pd
import pyreadstat
import pytest
from helpers import column, notices
from tables_as_files import CSV, LOANS, OUTCOME, SPEC, assert_is_loans, read, saved, written, zipped

import icx_sql
from icx_sql import AuditError

pytestmark = pytest.mark.filterwarnings("ignore::icx_sql.AuditWarning")


def to_sqlite(frame, path):
    with closing(sqlite3.connect(path)) as connection:
        frame.to_sql("my loans", connection, index=False)


WRITERS = {
    "Stata 114": lambda frame, path: frame.to_stata(path, write_index=False, version=114),
    "Stata 118": lambda frame, path: frame.to_stata(path, write_index=False, version=118),
    "SAS": pyreadstat.write_sas7bdat,
    "SAS transport 5": lambda frame, path: pyreadstat.write_xport(frame, path, file_format_version=5),
    "SAS transport 8": pyreadstat.write_xport,
    "SPSS": pyreadstat.write_sav,
    "Feather": lambda frame, path: frame.to_feather(path),
    "SQLite": to_sqlite,
}


@pytest.mark.parametrize("kind", WRITERS)
def test_the_same_rows_from_each_kind(kind, tmp_path):
    WRITERS[kind](LOANS, path := tmp_path / "loans.csv")
    result = read(path, SPEC)
    assert_is_loans(result)
    assert [repr(value) for value in result.column("id")] == [str(n) for n in range(1, 13)]
    with pytest.raises(AuditError, match="A script cannot read"):
        icx_sql.compile_sql(path, SPEC)


@pytest.mark.parametrize("kind", ["Stata 118", "SAS", "SPSS", "Feather", "SQLite"])
def test_half_a_file_is_refused(kind, tmp_path):
    WRITERS[kind](pd.concat([LOANS] * 300, ignore_index=True), path := tmp_path / "loans")
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(AuditError, match="Cannot read"):
        read(path, SPEC)


def test_stata_labels_dates_and_singles(tmp_path):
    frame = pd.DataFrame(
        {
            "grade": pd.Categorical(["low", "high", "mid", None], ["low", "mid", "high"], ordered=True),
            "age": [30, 99, 41, 52],
            "rate": pd.array([0.1, 0.2, 0.3, 0.7], "float32"),
            "day": pd.to_datetime(["2024-01-31"] * 4),
            "approved": [0, 1, 0, 1],
        }
    )
    options = {"convert_dates": {"day": "td"}, "value_labels": {"age": {99: "Refused"}}, "write_index": False}
    path = written(tmp_path, saved("to_stata", frame, **options))
    result = icx_sql.audit(path, {**OUTCOME, "attributes": {"rate": "numeric"}})
    assert column(result.individuals, "grade") == ["low", "high", "mid", None]
    assert column(result.individuals, "age") == ["30", "Refused", "41", "52"]
    assert column(result.individuals, "day") == [dt.date(2024, 1, 31)] * 4
    assert result.spec.attributes["rate"].range == (0.1, 0.7)
    assert 'order = ["low", "mid", "high"]' in notices(result)


def test_a_transport_file_of_two_tables_is_refused(tmp_path):
    WRITERS["SAS transport 5"](LOANS, path := tmp_path / "loans")
    # The library's own header is three records of 80 bytes.
    path.write_bytes(path.read_bytes() + path.read_bytes()[240:])
    with pytest.raises(AuditError, match="several tables"):
        icx_sql.audit(path, SPEC)


def test_sqlite_tables_and_mixed_types(tmp_path):
    to_sqlite(LOANS, path := tmp_path / "loans.db")
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(
            "CREATE TABLE mixed (x, note, approved);"
            "INSERT INTO mixed VALUES (1, 'a', 0), (2.5, 7, 1), ('4', x'ff', 0), (NULL, NULL, 1)"
        )
        before = path.read_bytes()
        with pytest.raises(AuditError, match=r"several tables: mixed, my loans. Pick one with table="):
            read(path, SPEC)
        assert_is_loans(read(path, SPEC, table="My Loans"))
        result = read(path, {**OUTCOME, "attributes": {"x": "numeric"}}, table="mixed")
    assert result.column("x") == [1, 2.5, 4, None]
    assert result.column("note") == ["a", "7", "ff", None]
    assert path.read_bytes() == before
    assert [file.name for file in tmp_path.iterdir()] == ["loans.db"]


def tarred():
    with tarfile.open(fileobj=(content := io.BytesIO()), mode="w") as archive:
        archive.addfile(tarfile.TarInfo("loans.csv"))
    return content.getvalue()


NO_TABLES = {
    "JSON": LOANS.to_json(orient="records", indent=2),
    "JSON lines": LOANS.to_json(orient="records", lines=True),
    "HTML": LOANS.to_html(),
    "XML": '<?xml version="1.0"?><rows/>',
    "PDF": "%PDF-1.7\n",
    "PNG": b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01\0\0\0\x01",
    "7z": b"7z\xbc\xaf\x27\x1c",
    "xz": lzma.compress(CSV.encode()),
    "tar": tarred(),
    "gzipped tar": gzip.compress(tarred()),
    "R": gzip.compress(b"RDX3\nX\n\0\0\0\x03\0\x04\x03\x01"),
    "gzipped Parquet": gzip.compress(saved("to_parquet")),
    "pickle": pickle.dumps(CSV),
    "zipped PDF": zipped({"scan.pdf": "%PDF-1.7"}),
    **{f"junk {seed}": b"a,b\n" + random.Random(seed).randbytes(600) for seed in range(3)},
}


@pytest.mark.parametrize("kind", NO_TABLES)
def test_another_kind_is_never_read_as_a_table(kind, tmp_path):
    for encoding in (None, "latin-1"):
        with pytest.raises(AuditError, match=r"is not a table .* It reads CSV, .* save the table as CSV or xlsx"):
            icx_sql.preview(written(tmp_path, NO_TABLES[kind]), encoding=encoding)


UNREAD_ZIPS = [
    (zipped({"[Content_Types].xml": "x", "word/document.xml": "x"}), "Save the table as xlsx"),
    (zipped({"mimetype": "x", "META-INF/manifest.xml": "x"}), "Save the table as xlsx"),
    (zipped({"scan.pdf": "%PDF-1.7"}), "scan.pdf in "),
    (zipped({"t.csv": CSV}, zipfile.ZIP_BZIP2), "Unzip it"),
    (zipped({"inner.zip": zipped({"t.csv": CSV})}), "holds a zip file"),
    (zipped({}), "has no table in it"),
]


@pytest.mark.parametrize(("content", "message"), UNREAD_ZIPS, ids=[message for _, message in UNREAD_ZIPS])
def test_a_zip_that_cannot_be_read(content, message, tmp_path):
    with pytest.raises(AuditError, match=message):
        icx_sql.preview(written(tmp_path, content))


def test_text_with_control_bytes_is_still_text(tmp_path):
    assert_is_loans(read(written(tmp_path, CSV.encode("utf-16-le")), SPEC, encoding="utf-16-le"))
    assert icx_sql.preview(written(tmp_path, "x,y\n1,a\x02b\n2,c\n")).rows == 2


@pytest.mark.parametrize("title", ["[Loans]", "{draft}", "<5 means few", "ORCHARD BANK", "BZh"])
def test_text_that_starts_like_another_kind(title, tmp_path):
    assert_is_loans(read(written(tmp_path, f"{title}\n{CSV}"), SPEC))
