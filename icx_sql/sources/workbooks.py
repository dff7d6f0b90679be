"""Find the table in a workbook."""

from collections import defaultdict
from collections.abc import Iterator, Set
from functools import partial
from itertools import chain
from pathlib import Path

from openpyxl.utils import get_column_letter

from ..columns import fold_name
from ..errors import AuditError
from ..problems import Problem
from ..spec.types import ReadOptions
from .footers import Record
from .grid import filled, find_grid, load_tidied, names_all, sample
from .source import Request, Source
from .xlsx import Bounds, Workbook


def read_workbook(request: Request, path: Path, label: str, sheet: str | None) -> Source:
    book = Workbook(path, label)
    sheets, records = list(book.sheets), partial(book.records, decimal=request.options.decimal or ".")
    hidden = [name for name in sheets if book.sheets[name].sheet_state != "visible"]
    if not sheets:
        raise AuditError("no_sheet", source=label)
    if sheet is None:
        fitting = _fitting_sheets({name: sample(partial(records, name), None) for name in sheets}, request.wanted)
    elif not (fitting := [name for name in sheets if fold_name(name) == fold_name(sheet)]):
        raise AuditError("no_such_sheet", source=label, sheet=sheet, known=sheets)
    chosen, *others = [name for name in fitting if name not in hidden] or fitting
    if others:
        listed = [f"{name} (hidden)" if name in hidden else name for name in fitting]
        raise AuditError("several_sheets", source=label, sheets=listed)

    grid = find_grid(request, f"{label}, sheet {chosen}", partial(records, chosen), delimiter=None)
    if unsaved := book.unsaved_formulas(chosen):
        # Those in a title or a footer do no harm.
        lines = chain([grid.line], (line for line, _ in grid.rows_below()))
        if line := next((line for line in lines if line in unsaved), None):
            raise AuditError("unsaved_formulas", source=grid.label, cell=f"{get_column_letter(unsaved[line][0])}{line}")
    merged, width = [bounds for bounds in book.merged_ranges(chosen) if bounds[1] > grid.line], len(grid.header)
    grid.records = lambda: _unmerged(records(chosen), merged, width)
    source = load_tidied(request, grid)

    if len(sheets) > 1:
        source.notices.append(Problem("sheet_chosen", sheet=chosen))
    for name in (name for name in fitting if name in hidden):
        source.notices.append(Problem("hidden_sheet_read" if name == chosen else "hidden_sheet_skipped", sheet=name))
    if merged:
        source.notices.append(Problem("merged_cells"))
    source.options = ReadOptions(sheet=chosen if len(sheets) > 1 or sheet else None, header_row=grid.stated_header_row)
    return source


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
