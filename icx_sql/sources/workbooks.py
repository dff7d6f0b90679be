"""xlsx files. openpyxl is slow, but it streams, and it keeps errors such as #DIV/0! apart from empty cells."""

import re
import warnings
from collections import defaultdict
from collections.abc import Iterator, Set
from contextlib import contextmanager
from datetime import datetime
from decimal import Decimal
from functools import cache, partial
from itertools import chain
from pathlib import Path
from typing import Any

from ..columns import fold_name
from ..engines import DuckDBEngine
from ..errors import AuditError
from ..problems import Problem
from .archives import check_unpacked_size
from .filters import Keep
from .footers import Record
from .grid import Grid, filled, find_grid, load_tidied, names_all, sample
from .options import ReadOptions
from .source import Source
from .xlsx import Bounds, merged_ranges, unsaved_formulas, with_usual_namespaces

# The parts of a number format that show or make room for a character, and do not scale the number.
_LITERALS = re.compile(r'"[^"]*"|[\\_*].|\[[^]]*\]')
# Stands in for the value of a formula that has none, so that its cell does not pass for empty.
_UNSAVED = "(formula)"


def read_workbook(
    engine: DuckDBEngine, path: Path, label: str, options: ReadOptions, wanted: Set[str], keep: Keep | None
) -> Source:
    check_unpacked_size(path, label)

    @cache
    def unsaved(sheet: str) -> dict[int, list[int]]:
        with _workbook(path, label) as book:
            return unsaved_formulas(book[sheet])

    def records(sheet: str) -> Iterator[Record]:
        formulas = unsaved(sheet)
        with _workbook(path, label) as book:
            # The size that a file states is often wrong, and would cut the rows short.
            book[sheet].reset_dimensions()
            for line, cells in enumerate(book[sheet].iter_rows(), start=1):
                texts = [_text(cell, options.decimal or ".") for cell in cells]
                for column in formulas.get(line, ()):
                    texts[column - 1] = _UNSAVED
                yield line, texts

    with _workbook(path, label) as book:
        sheets = [sheet.title for sheet in book.worksheets]
        hidden = [sheet.title for sheet in book.worksheets if sheet.sheet_state != "visible"]
    if not sheets:
        raise AuditError("no_sheet", source=label)
    if options.sheet is None:
        fitting = _fitting_sheets({name: sample(partial(records, name), None) for name in sheets}, wanted)
    elif not (fitting := [name for name in sheets if fold_name(name) == fold_name(options.sheet)]):
        raise AuditError("no_such_sheet", source=label, sheet=options.sheet, known=sheets)
    chosen, *others = [name for name in fitting if name not in hidden] or fitting
    if others:
        listed = [f"{name} (hidden)" if name in hidden else name for name in fitting]
        raise AuditError("several_sheets", source=label, sheets=listed)

    grid = find_grid(f"{label}, sheet {chosen}", partial(records, chosen), "row", options.header_row, wanted)
    if unsaved(chosen):
        _refuse_unsaved(grid, unsaved(chosen))
    line, header = grid.header
    # A sheet does not store the empty cells that end a row.
    grid.header = line, header + [""] * (max((len(cells) for _, cells in grid.body), default=0) - len(header))
    with _workbook(path, label) as book:
        merged = [bounds for bounds in merged_ranges(book[chosen]) if bounds[1] > line]
    grid.records = lambda: _unmerged(records(chosen), merged, len(header))
    source = load_tidied(engine, grid, keep, ragged_is_fine=True)

    if len(sheets) > 1:
        source.notices.append(Problem("sheet_chosen", sheet=chosen))
    for name in fitting:
        if name in hidden:
            source.notices.append(
                Problem("hidden_sheet_read" if name == chosen else "hidden_sheet_skipped", sheet=name)
            )
    if merged:
        source.notices.append(Problem("merged_cells"))
    source.options = ReadOptions(
        sheet=chosen if len(sheets) > 1 or options.sheet else None, header_row=options.header_row or grid.header_row
    )
    return source


def _refuse_unsaved(grid: Grid, unsaved: dict[int, list[int]]) -> None:
    """Those in a title or a footer do no harm."""
    from openpyxl.utils import get_column_letter

    for line, _ in chain([grid.header], grid.rows_below()):
        if line in unsaved:
            raise AuditError("unsaved_formulas", source=grid.label, cell=f"{get_column_letter(unsaved[line][0])}{line}")


def _fitting_sheets(samples: dict[str, list[Record]], wanted: Set[str]) -> list[str]:
    """Those with the spec's columns, or else those with any table, or else the first."""
    tables = [name for name, rows in samples.items() if sum(filled(cells) > 1 for _, cells in rows) > 1]
    fitting = [name for name in tables if any(names_all(cells, wanted) for _, cells in samples[name])]
    return fitting or tables or list(samples)[:1]


def _unmerged(records: Iterator[Record], merged: list[Bounds], width: int) -> Iterator[Record]:
    """A sheet stores the value of merged cells in the first of them only."""
    starting: dict[int, list[Bounds]] = defaultdict(list)
    for bounds in merged:
        starting[bounds[1]].append(bounds)
    # For each column, the value that it takes, and down to which row.
    carried: dict[int, tuple[str, int]] = {}
    for line, cells in records:
        # A row with one value is a heading or a footnote, however many columns it spans.
        if line in starting and filled(cells) + sum(last >= line for _, last in carried.values()) > 1:
            for left, _, right, bottom in starting[line]:
                value = cells[left - 1] if left <= len(cells) else ""
                carried |= dict.fromkeys(range(left - 1, min(right, width)), (value, bottom))
        carried = {place: (value, last) for place, (value, last) in carried.items() if last >= line}
        if carried and filled(cells):
            cells += [""] * (width - len(cells))
            for place, (value, _) in carried.items():
                cells[place] = value
        yield line, cells


def sheet_names(path: Path, label: str) -> list[str]:
    check_unpacked_size(path, label)
    with _workbook(path, label) as book:
        return [sheet.title for sheet in book.worksheets]


@contextmanager
def _workbook(path: Path, label: str) -> Iterator[Any]:
    import openpyxl

    # It warns of styles and extensions that it would lose on saving.
    warnings.filterwarnings("ignore", module="openpyxl")
    with path.open("rb") as file:
        try:
            yield openpyxl.load_workbook(with_usual_namespaces(file), read_only=True, data_only=True)
        except Exception as error:
            # A damaged workbook can raise nearly anything.
            raise AuditError("damaged_workbook", source=label, cause=f"{type(error).__name__}: {error}") from None


def _text(cell: Any, decimal: str) -> str:
    value = cell.value
    # A cell that shows 45% holds 0.45. It is read as it would be saved in a CSV.
    if type(value) in (int, float) and "%" in _LITERALS.sub("", cell.number_format):
        return f"{Decimal(repr(value)).scaleb(2):f}%".replace(".", decimal)
    if isinstance(value, float):
        return repr(value).removesuffix(".0").replace(".", decimal)
    if isinstance(value, datetime):
        return str(value).removesuffix(" 00:00:00")
    return "" if value is None else str(value)
