"""What kind of file this is, by its first bytes."""

import gzip
import re
import zlib
from pathlib import Path
from typing import Literal, NamedTuple

from ..errors import AuditError

# Enough to reach the mark of a tar archive.
HEAD_BYTES = 512
GZIP_MARK = b"\x1f\x8b"

FileKind = Literal["text", "Parquet", "zip", "DuckDB", "SQLite", "Arrow", "Stata", "SAS", "SAS transport", "SPSS"]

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


class Unread(NamedTuple):
    """A kind that is recognised only to be refused."""

    what: str
    fix: str


_EXPORT, _UNPACK = "Export the table as CSV or Parquet.", "Unpack it, and give the table that is inside."
_TEXT_START = rb"(?:\xef\xbb\xbf)?\s*"
_MARKS: dict[bytes, FileKind | Unread] = {
    rb"PAR1": "Parquet",
    rb"PK(?:\x03\x04|\x05\x06)": "zip",
    rb".{8}DUCK": "DuckDB",
    rb"SQLite format 3\0": "SQLite",
    rb"ARROW1\0\0": "Arrow",
    rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01": "Stata",
    rb"\0{12}\xc2\xea\x81\x60": "SAS",
    rb"HEADER RECORD\*{7}LIB": "SAS transport",
    rb"\$FL[23]@": "SPSS",
    rb"\xd0\xcf\x11\xe0": Unread(
        "an old Excel file, or another Office file, or has a password", "Save it as xlsx, with no password."
    ),
    rb"\0{12}\xc2\xea\x81\x63": Unread("a SAS catalog of formats", "Give the .sas7bdat file that has the rows."),
    rb"\*\*COMPRESSED\*\*": Unread("a SAS CPORT file", "Restore it with PROC CIMPORT, and give the .sas7bdat file."),
    rb"RD[ABX][23]\n|X\n\0\0\0[\x02\x03]": Unread("an R data file", "In R, save the table with write.csv()."),
    rb"\xff\xff\xff\xff..\0\0|FEA1": Unread("an Arrow stream or an old Feather file", _EXPORT),
    rb"\0\x01\0\0Standard (?:Jet|ACE)": Unread("an Access database", _EXPORT),
    rb"\x89HDF": Unread("an HDF5 file", _EXPORT),
    rb"Obj\x01": Unread("an Avro file", _EXPORT),
    rb"ORC[\0-\x08\x0e-\x1f]": Unread("an ORC file", _EXPORT),
    rb"\x80[\x02-\x05]": Unread("a Python pickle", _EXPORT),
    rb"%PDF-": Unread("a PDF document", "Ask for the table behind it, as CSV or xlsx."),
    rb"\{\\rtf": Unread("an RTF document", "Copy the table into a sheet, and save that as xlsx."),
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|RIFF....WEBP": Unread(
        "an image", "Ask for the table behind it, as CSV or xlsx."
    ),
    rb"7z\xbc\xaf": Unread("a 7z archive", _UNPACK),
    rb"Rar!\x1a": Unread("a RAR archive", _UNPACK),
    rb".{257}ustar(?:\0|  \0)": Unread("a tar archive", _UNPACK),
    rb"BZh[1-9]1AY": Unread("compressed with bzip2", _UNPACK),
    rb"\xfd7zXZ": Unread("compressed with xz", _UNPACK),
    rb"\x28\xb5\x2f\xfd": Unread("compressed with Zstandard", _UNPACK),
    _TEXT_START + rb'(?:\[\s*)?\{\s*"[^"]*"\s*:|\s*\[\s*\[': Unread("JSON", _EXPORT),
    _TEXT_START + rb"<(?i:!doctype html|html|head|body|meta|table)[\s>]": Unread(
        "a web page (HTML)", "Open it in a spreadsheet and save it as xlsx, or download the table itself."
    ),
    _TEXT_START + rb"<\?xml": Unread("XML", _EXPORT),
}


def kind_of_head(head: bytes) -> FileKind | Unread:
    return next((kind for mark, kind in _MARKS.items() if re.match(mark, head, re.DOTALL)), "text")


def head_of(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(HEAD_BYTES)
    except OSError as error:
        raise AuditError("unreadable_path", file=path, cause=error.strerror) from None


def kind_of(path: Path, label: str) -> FileKind:
    """Raises if it is a kind that is not read."""
    head = head_of(path)
    kind = _kind_inside_gzip(path) if head.startswith(GZIP_MARK) else kind_of_head(head)
    if isinstance(kind, Unread):
        raise refusal(label, kind)
    return kind


def refusal(label: str, kind: Unread) -> AuditError:
    return AuditError("other_kind_of_file", source=label, what=kind.what, advice=kind.fix)


def _kind_inside_gzip(path: Path) -> FileKind | Unread:
    try:
        with gzip.open(path) as file:
            kind = kind_of_head(file.read(HEAD_BYTES))
    except (OSError, EOFError, zlib.error):
        # The reader of text reports the damage.
        return "text"
    return kind if kind == "text" or isinstance(kind, Unread) else Unread(f"a gzipped {kind} file", _UNPACK)
