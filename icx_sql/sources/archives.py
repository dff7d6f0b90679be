"""Zip files: find the table in one, and unpack no more than the limit."""

import copy
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from ..errors import AuditError
from ..scratch import scratch_folder
from .kinds import HEAD_BYTES, Unread, kind_of_head, refusal
from .source import pick_table

MAX_UNPACKED_BYTES = 2 * 10**9
_CHUNK_BYTES = 2**20
_NOTES = re.compile(r"(?i)(read[ _-]?me|licen[cs]e)(\.txt)?|.*\.(md|docx|pptx)")
# Documents that are zips too, by a part that each has.
_DOCUMENTS = {
    "word/document.xml": Unread("a Word document", "Copy the table into a sheet, and save that as xlsx."),
    "ppt/presentation.xml": Unread("a PowerPoint file", "Copy the table into a sheet, and save that as xlsx."),
    "xl/workbook.bin": Unread("a binary workbook (xlsb)", "Save it as xlsx."),
    "META-INF/manifest.xml": Unread("an OpenDocument file, such as ods", "Save it as xlsx or CSV."),
    "Index/Document.iwa": Unread("an Apple Numbers or Pages file", "Export it as xlsx or CSV."),
}


@dataclass
class Unpacked:
    path: Path
    # Its name in the zip, and those of the files that were left there.
    name: str
    others: list[str]
    # Whether the zip has several tables, so that the choice took a name.
    was_picked: bool


def holds_workbook(path: Path, label: str) -> bool:
    """Raises if the zip is another kind of document."""
    with _archive(path, label) as archive:
        names = set(archive.namelist())
    for part, kind in _DOCUMENTS.items():
        if part in names:
            raise refusal(label, kind)
    return "[Content_Types].xml" in names


def check_unpacked_size(path: Path, label: str) -> None:
    """For a reader that trusts the sizes that a zip states."""
    with _archive(path, label) as archive:
        _check_stated_size(label, archive.infolist())
        for member in archive.infolist():
            for _ in _chunks(archive, member, label):
                pass


def tables_in_zip(path: Path, label: str) -> list[str]:
    with _archive(path, label) as archive:
        return _tables(archive, label)


@contextmanager
def unpacked(path: Path, label: str, table: str | None, sheet: str | None) -> Iterator[Unpacked]:
    """`table` names a file in the zip. Among several, `sheet` may do so instead."""
    with scratch_folder() as folder:
        # The zip's own names never become paths.
        target = folder / "table"
        with _archive(path, label) as archive:
            tables = _tables(archive, label)
            name = pick_table(label, tables, table or (sheet if len(tables) > 1 else None))
            _check_stated_size(label, [archive.getinfo(name)])
            with target.open("wb") as file:
                file.writelines(_chunks(archive, archive.getinfo(name), label))
            others = [member.filename for member in _files(archive) if member.filename != name]
        yield Unpacked(target, name, others, was_picked=len(tables) > 1)


def _files(archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    def is_clutter(name: PurePosixPath) -> bool:
        return "__MACOSX" in name.parts or name.name.startswith(".") or name.name in ("Thumbs.db", "desktop.ini")

    return [
        member for member in archive.infolist() if member.file_size and not is_clutter(PurePosixPath(member.filename))
    ]


def _tables(archive: zipfile.ZipFile, label: str) -> list[str]:
    tables, unread = [], []
    for member in _files(archive):
        kind = kind_of_head(next(_chunks(archive, member, label, HEAD_BYTES), b""))
        if isinstance(kind, Unread):
            unread.append(refusal(f"{member.filename} in {label}", kind))
        else:
            tables.append(member.filename)
    tables = [name for name in tables if not _NOTES.fullmatch(PurePosixPath(name).name)]
    if unread and not tables:
        raise unread[0]
    return tables


def _check_stated_size(label: str, members: list[zipfile.ZipInfo]) -> None:
    if (size := sum(member.file_size for member in members)) > MAX_UNPACKED_BYTES:
        raise AuditError("zip_too_large", source=label, gigabytes=size / 10**9)


def _chunks(archive: zipfile.ZipFile, member: zipfile.ZipInfo, label: str, size: int = _CHUNK_BYTES) -> Iterator[bytes]:
    if member.flag_bits & 1:
        raise AuditError("zip_has_password", source=label)
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        # Python unpacks the others with no bound on memory, or not at all.
        raise AuditError("zip_not_deflated", source=label)
    # Python stops at the stated size. With room for more, a size that is too small shows.
    roomy, left = copy.copy(member), member.file_size
    roomy.file_size += 2 * _CHUNK_BYTES
    with archive.open(roomy) as file:
        while chunk := file.read(size):
            left -= len(chunk)
            if left < 0:
                raise AuditError("zip_larger_than_stated", source=label)
            yield chunk


@contextmanager
def _archive(path: Path, label: str) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(path) as archive:
            yield archive
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeError) as error:
        raise AuditError("damaged_zip", source=label, cause=error) from None
    except OSError as error:
        raise AuditError("no_room_to_copy", verb="unpack", source=label, cause=error.strerror) from None
