"""CSV that a spreadsheet opens as data."""

from collections.abc import Iterable, Sequence
from typing import Any

from icx_sql.presentation.spreadsheets import csv_chunks

from .views import Download


def csv_download(filename: str, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> Download:
    return Download(csv_chunks(_distinct(header), rows), filename, "text/csv")


def _distinct(header: Sequence[str]) -> list[str]:
    """A name that an earlier column has gets the suffix `_audit`. Case is ignored, as a database would."""
    given, names = {name.lower() for name in header}, []
    used: set[str] = set()
    for name in header:
        if name.lower() in used:
            while name.lower() in given | used:
                name += "_audit"
        used.add(name.lower())
        names.append(name)
    return names
