"""Zip files: find the table in one, and unpack no more than the limit."""

import re
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from ..errors import AuditError
from .kinds import HEAD_BYTES, kind_of_head

MAX_UNPACKED_BYTES = 2 * 10**9
# What macOS and Windows add to a folder.
_CLUTTER = re.compile(r"(.*/)?(__MACOSX/.*|\.[^/]*|Thumbs\.db|desktop\.ini)")
_NOTES = re.compile(r"(?i)(.*/)?(read[ _-]?me|licen[cs]e)(\.txt)?|.*\.(md|docx|pptx)")
# The documents of Office, OpenDocument and Apple are zips too. Each has one of these parts.
_DOCUMENT_PARTS = {"[Content_Types].xml", "META-INF/manifest.xml", "Index/Document.iwa"}


def is_document(path: Path, label: str) -> bool:
    with _archive(path, label) as archive:
        return not _DOCUMENT_PARTS.isdisjoint(archive.namelist())


def check_unpacked_size(path: Path, label: str) -> None:
    """For a reader that trusts the sizes that a zip states. A member that is larger than stated fails its checksum."""
    with _archive(path, label) as archive:
        _check_stated_size(label, archive.infolist())
        if damaged := archive.testzip():
            raise BadZipFile(f"Bad CRC-32 for file {damaged!r}")


def files_in_zip(path: Path, label: str) -> tuple[list[str], list[str]]:
    """The names of its tables, and of its other files."""
    tables, notes, unreadable = [], [], []
    with _archive(path, label) as archive:
        for member in archive.infolist():
            if not member.file_size or _CLUTTER.fullmatch(member.filename):
                continue
            with archive.open(member) as file:
                if _NOTES.fullmatch(member.filename):
                    notes.append(member.filename)
                elif kind_of_head(file.read(HEAD_BYTES)) == "other":
                    unreadable.append(member.filename)
                else:
                    tables.append(member.filename)
    if unreadable and not tables:
        raise AuditError("other_kind_of_file", source=f"{unreadable[0]} in {label}")
    return tables, notes + unreadable


def unpack(path: Path, label: str, name: str, folder: Path) -> Path:
    # A name in the zip is never used as a path, so it cannot lead out of the folder.
    target = folder / "table"
    with _archive(path, label) as archive:
        _check_stated_size(label, [archive.getinfo(name)])
        with archive.open(name) as packed, target.open("wb") as file:
            shutil.copyfileobj(packed, file)
    return target


def _check_stated_size(label: str, members: list[ZipInfo]) -> None:
    if (size := sum(member.file_size for member in members)) > MAX_UNPACKED_BYTES:
        raise AuditError("zip_too_large", source=label, gigabytes=size / 10**9)


@contextmanager
def _archive(path: Path, label: str) -> Iterator[ZipFile]:
    try:
        with ZipFile(path) as archive:
            for member in filter(lambda member: member.file_size, archive.infolist()):
                if member.flag_bits & 1:
                    raise AuditError("zip_has_password", source=label)
                # Python unpacks the other methods with no bound on memory, or not at all.
                if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
                    raise AuditError("zip_not_deflated", source=label)
            yield archive
    except (BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeError) as error:
        raise AuditError("damaged_zip", source=label, cause=error) from None
    except OSError as error:
        raise AuditError("no_room_to_copy", verb="unpack", source=label, cause=error.strerror) from None
