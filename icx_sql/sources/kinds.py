"""What kind of file this is, by its first bytes."""

import re
from pathlib import Path
from typing import Literal

from ..errors import AuditError

HEAD_BYTES = 512

_Statistical = Literal["Stata", "SAS", "SAS transport", "SPSS"]
FileKind = Literal["text", "gzip", "zip", "workbook", "Parquet", "Arrow", "DuckDB", "SQLite", _Statistical, "other"]

# What a user can be offered, with the usual endings of its files. A file's contents decide how it is read.
READABLE_FILES = {
    "CSV": (".csv", ".txt", ".gz"),
    "TSV": (".tsv",),
    "xlsx": (".xlsx", ".xlsm"),
    "Parquet": (".parquet",),
    "Feather": (".feather", ".arrow"),
    "Stata": (".dta",),
    "SAS": (".sas7bdat", ".xpt"),
    "SPSS": (".sav", ".zsav"),
    "SQLite": (".sqlite", ".sqlite3", ".db"),
    "zip": (".zip",),
}

_CONTROL = rb"\0-\x08\x0e-\x1f"
_TEXT_START = rb"(?:\xef\xbb\xbf)?\s*"
# The first that matches decides.
_MARKS: dict[bytes, FileKind] = {
    rb"\x1f\x8b": "gzip",
    rb"PAR1": "Parquet",
    rb"PK(?:\x03\x04|\x05\x06)": "zip",
    rb".{8}DUCK": "DuckDB",
    rb"SQLite format 3\0": "SQLite",
    rb"ARROW1\0\0": "Arrow",
    rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01": "Stata",
    rb"\0{12}\xc2\xea\x81\x60": "SAS",
    rb"HEADER RECORD\*{7}LIB": "SAS transport",
    rb"\$FL[23]@": "SPSS",
    # UTF-16, in which any byte may occur.
    rb"\xff\xfe|\xfe\xff": "text",
    # Binary data has a control character in its first line, or many. Text may have a stray one.
    rb"[^\r\n]*[%b]|(?:[^%b]*[%b]){8}" % (_CONTROL, _CONTROL, _CONTROL): "other",
    # Text that is no table: JSON, then XML, HTML, PDF and RTF.
    _TEXT_START + rb'(?:\[\s*)?\{\s*"[^"]*"\s*:|\s*\[\s*\[': "other",
    _TEXT_START + rb"(?:<[?!]|<(?i:html|head|body|meta|table)[\s>]|%PDF-|\{\\rtf)": "other",
}


def kind_of_head(head: bytes) -> FileKind:
    return next((kind for mark, kind in _MARKS.items() if re.match(mark, head, re.DOTALL)), "text")


def head_of(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(HEAD_BYTES)
    except OSError as error:
        raise AuditError("unreadable_path", file=path, cause=error.strerror) from None
