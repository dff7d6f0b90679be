"""CSV that a spreadsheet opens as data."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from io import StringIO
from itertools import chain, islice
from typing import Any


def csv_chunks(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> Iterator[str]:
    # Without a byte-order mark, Excel misreads UTF-8.
    yield "\ufeff"
    remaining = chain([_distinct(header)], rows)
    while batch := list(islice(remaining, 5_000)):
        csv.writer(text := StringIO()).writerows(map(_inert, row) for row in batch)
        yield text.getvalue()


def is_formula(text: str) -> bool:
    return text.startswith(("\t", "\r")) or text.lstrip().startswith(tuple("=+-@"))


def _inert(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and is_formula(cell) else cell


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
