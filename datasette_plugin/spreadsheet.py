"""CSV that a spreadsheet opens as data."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from io import StringIO
from itertools import chain, islice
from typing import Any

from .views import Download


def csv_download(filename: str, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> Download:
    def chunks() -> Iterator[str]:
        # Without a byte-order mark, Excel misreads UTF-8.
        yield "\ufeff"
        remaining = chain([header], rows)
        while batch := list(islice(remaining, 5_000)):
            csv.writer(text := StringIO()).writerows(map(_inert, row) for row in batch)
            yield text.getvalue()

    return Download(chunks(), filename, "text/csv")


def _inert(cell: Any) -> Any:
    is_formula = isinstance(cell, str) and (cell.startswith(("\t", "\r")) or cell.lstrip().startswith(tuple("=+-@")))
    return f"'{cell}" if is_formula else cell
