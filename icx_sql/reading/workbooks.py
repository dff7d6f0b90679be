"""xlsx files. openpyxl is slow, but it streams, and it keeps errors such as #DIV/0! apart from empty cells."""

import re
import warnings
from collections.abc import Iterator, Set
from contextlib import contextmanager
from datetime import datetime
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import Any

from ..columns import fold_name
from ..engines import DuckDBEngine
from ..errors import AuditError, suggestion
from .grid import Record, filled, find_grid, load_tidied, names_all, sample
from .options import ReadOptions
from .source import Source


def read_workbook(engine: DuckDBEngine, path: Path, label: str, options: ReadOptions, wanted: Set[str]) -> Source:
    def records(sheet: str) -> Iterator[Record]:
        with _workbook(path, label) as book:
            # The size that a file states is often wrong, and would cut the rows short.
            book[sheet].reset_dimensions()
            for line, cells in enumerate(book[sheet].iter_rows(), start=1):
                yield line, [_text(cell, options.decimal or ".") for cell in cells]

    sheets = sheet_names(path, label)
    if options.sheet is not None:
        chosen = [name for name in sheets if fold_name(name) == fold_name(options.sheet)]
        if not chosen:
            raise AuditError(f"{label} has no sheet {options.sheet!r}. {suggestion(options.sheet, sheets)}")
    else:
        samples = {name: [cells for _, cells in sample(partial(records, name), None)] for name in sheets}
        tables = [name for name in sheets if sum(filled(cells) > 1 for cells in samples[name]) > 1]
        fitting = [name for name in tables if any(names_all(cells, wanted) for cells in samples[name])]
        chosen = fitting or tables or sheets[:1]
    if len(chosen) != 1:
        raise AuditError(f"{label} has tables on several sheets: {', '.join(chosen)}. Pick one with --sheet.")
    grid = find_grid(f"{label}, sheet {chosen[0]}", partial(records, chosen[0]), "row", options.header_row, wanted)
    # A sheet does not store the empty cells that end a row.
    line, header = grid.header
    grid.header = line, header + [""] * (max((len(cells) for _, cells in grid.body), default=0) - len(header))
    source = load_tidied(engine, grid, ragged_is_fine=True)
    if len(sheets) > 1 and options.sheet is None:
        source.notices.append(("notice", f"The table is on the sheet {chosen[0]!r}. --sheet picks another."))
    return source


def sheet_names(path: Path, label: str) -> list[str]:
    with _workbook(path, label) as book:
        return [sheet.title for sheet in book.worksheets]


@contextmanager
def _workbook(path: Path, label: str) -> Iterator[Any]:
    import openpyxl

    # It warns of styles and extensions that it would lose on saving.
    warnings.filterwarnings("ignore", module="openpyxl")
    with path.open("rb") as file:
        try:
            yield openpyxl.load_workbook(file, read_only=True, data_only=True)
        except Exception as error:
            # A damaged workbook can raise nearly anything.
            cause = f"{type(error).__name__}: {error}"
            raise AuditError(f"Cannot read {label} as a workbook ({cause}). Save it as xlsx or CSV.") from None


def _text(cell: Any, decimal: str) -> str:
    value = cell.value
    # A cell that shows 45% holds 0.45. It is read as it would be saved in a CSV. A quoted sign does not scale.
    if type(value) in (int, float) and "%" in re.sub(r'"[^"]*"|\\.', "", cell.number_format):
        return f"{Decimal(repr(value)).scaleb(2):f}%".replace(".", decimal)
    if isinstance(value, float):
        return repr(value).removesuffix(".0").replace(".", decimal)
    if isinstance(value, datetime):
        return str(value).removesuffix(" 00:00:00")
    return "" if value is None else str(value)
