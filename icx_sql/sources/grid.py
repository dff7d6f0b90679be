"""Rows of text cells, from a file or a sheet: find the header, and load what lies below it."""

import csv
from collections import Counter
from collections.abc import Callable, Iterator, Set
from dataclasses import dataclass, field
from itertools import islice

from ..columns import Column, fold_name
from ..compiler.templates import render
from ..engines import DuckDBEngine
from ..errors import AuditError
from ..grammar import plural
from ..problems import Problem
from ..scratch import scratch_folder
from .filters import store_matching
from .footers import Record, without_footer
from .source import Request, Source, check_width, unique_headers

Records = Callable[[], Iterator[Record]]

SAMPLE_ROWS = 200
# A name for the row number that no column can have, since headers are stripped of spaces.
_PLACE = '"place "'


@dataclass
class Grid:
    label: str
    records: Records
    # None for a sheet.
    delimiter: str | None
    # The header's line, and its cells.
    line: int
    header: list[str]
    # Of the first records that are not blank, those above the header and those below it.
    titles: list[Record]
    body: list[Record]
    # The option `header_row`, if it was given or if titles made it necessary.
    stated_header_row: int | None
    # Known once `rows_below` has run to its end.
    footer: list[Record] = field(default_factory=list)

    @property
    def unit(self) -> str:
        return "line" if self.delimiter else "row"

    @property
    def notices(self) -> list[Problem]:
        notices = []
        if self.titles:
            first = next(cell for cell in self.titles[0][1] if cell.strip())
            skipped, place = plural(len(self.titles), self.unit), f"{self.unit} {self.line}"
            notices.append(Problem("skipped_titles", skipped=skipped, first=first[:60], place=place))
        if self.footer:
            lines = [", ".join(filter(str.strip, cells))[:60] for _, cells in self.footer]
            skipped, place = plural(len(self.footer), self.unit), f"{self.unit} {self.footer[0][0]}"
            notices.append(Problem("skipped_footer", skipped=skipped, place=place, lines=lines))
        return notices

    def rows_below(self) -> Iterator[Record]:
        below = (record for record in self.records() if record[0] > self.line)
        return without_footer(below, _used(self.header), self.footer)


def filled(cells: list[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def sample(records: Records, from_line: int | None) -> list[Record]:
    return list(islice((r for r in records() if r[0] >= (from_line or 0) and filled(r[1])), SAMPLE_ROWS))


def names_all(cells: list[str], wanted: Set[str]) -> bool:
    return bool(wanted) and wanted <= set(map(fold_name, cells))


def find_grid(request: Request, label: str, records: Records, delimiter: str | None) -> Grid:
    """The header is the first row with every column that the spec names, or else the first that is not a title."""
    header_row, wanted = request.options.header_row, request.wanted
    rows = sample(records, header_row)
    if not rows:
        raise AuditError("empty_file", source=label, where=" from there on" if header_row else "")
    usual = Counter(filled(cells) for _, cells in rows).most_common(1)[0][0]

    def is_title(cells: list[str]) -> bool:
        # A header lacks its first name where an index was saved.
        count = filled(cells) + (len(cells) > 1 and not cells[0].strip())
        return count < usual and (count <= 2 or 2 * count <= usual)

    untitled = next(place for place, (_, cells) in enumerate(rows) if not is_title(cells))
    # A title such as "Outcome:,decision" may name the spec's column, and is still no header.
    named = (place for place, (_, cells) in enumerate(rows) if names_all(cells, wanted) and not is_title(cells))
    place = 0 if header_row else next(named, untitled)
    line, header = rows[place]
    grid = Grid(label, records, delimiter, line, header, rows[:place], rows[place + 1 :], line if place else header_row)
    if not header_row and wanted.isdisjoint(map(fold_name, header)):
        _refuse_data_as_header(grid)
    return grid


def _refuse_data_as_header(grid: Grid) -> None:
    """Refuse a first row that looks like data: mostly numbers, or values that recur in their columns."""
    line, header = grid.line, grid.header
    values = {pair for _, cells in grid.body if cells != header for pair in enumerate(cells)}
    names = [(place, cell) for place, cell in enumerate(header) if cell.strip()]
    like_values = [name for name in names if name in values or _is_figure(name[1])]
    if values.isdisjoint(names) or 2 * len(like_values) <= len(names):
        return
    could_be_names = len(set(header)) == len(header)
    otherwise = Problem("header_after_all", line=line) if could_be_names else ""
    raise AuditError("no_header", source=grid.label, unit=grid.unit, line=line, otherwise=otherwise)


def _is_figure(cell: str) -> bool:
    return not any(map(str.isalpha, cell))


def load_tidied(request: Request, grid: Grid) -> Source:
    """Load through a plain copy, with no blank rows and no empty cells past the header's last name."""
    named = _used(grid.header)
    width = max([named, *(_used(cells) for _, cells in grid.body)])
    # A sheet does not store the empty cells that end a row, so there a short row is not damaged.
    if grid.delimiter:
        width = min(width, len(grid.header))
    grid.header = (grid.header + [""] * width)[:width]
    with scratch_folder() as folder:
        path = folder / "rows.csv"
        with path.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file)
            for line, cells in grid.rows_below():
                if len(cells) != width:
                    if _used(cells) > width or (len(cells) < named and grid.delimiter):
                        raise _ragged(grid, line, cells, width)
                    cells = cells[:width] + [""] * (width - len(cells))
                writer.writerow(cells)
        layout = {"path": path, "is_gzip": False, "delimiter": ",", "names": unique_headers(grid.header)[0]}
        source = load(request, grid, render("sources/cells", request.engine.dialect, **layout))
    # No script can run a query that names the temporary copy.
    source.load = None
    return source


def _used(cells: list[str]) -> int:
    return max((place for place, cell in enumerate(cells, start=1) if cell.strip()), default=0)


def _ragged(grid: Grid, line: int, cells: list[str], width: int) -> AuditError:
    row = {"unit": grid.unit, "line": line, "cells": ", ".join(cells), "header": grid.line, "width": width}
    return AuditError("ragged_row", source=grid.label, more_or_fewer="more" if len(cells) > width else "fewer", **row)


def load(request: Request, grid: Grid, cells: str) -> Source:
    """Store the rows of the query `cells`, whose columns are those of the grid's header."""
    engine, keep, header = request.engine, request.keep, grid.header
    check_width(grid.label, len(header))
    names, repeated, unnamed = unique_headers(header)
    dialect, relation = engine.dialect, engine.dialect.scratch_name("raw")
    trimmed = [f"coalesce(trim({dialect.quote(name)}), '')" for name in names]
    blank = " AND ".join(f"{cell} = ''" for cell in trimmed)
    # Exports that were pasted together each bring their header.
    is_header = " AND ".join(
        f"{cell} = {dialect.string(name.strip())}" for cell, name in zip(trimmed, header, strict=True)
    )
    # If the header is all numbers, such as 0 and 1, a row that equals it may be real data.
    if all(map(_is_figure, filter(str.strip, header))):
        is_header = "FALSE"
    says_total = f"regexp_full_match({trimmed[0]}, '(?i)(grand |sub-?)?totals?:?') AND NOT ({is_header})"

    def locate(column: str, value: str) -> str | None:
        place = names.index(column)
        lines = (
            line for line, row in grid.rows_below() if [c.strip() for c in row[place : place + 1]] == [value.strip()]
        )
        return next((f"{grid.unit} {line}" for line in lines), None)

    source = Source(
        grid.label,
        relation,
        [Column(name, "text") for name in names],
        untyped=True,
        repeated=repeated,
        unnamed=unnamed,
        notices=grid.notices,
        locate=locate,
        header_place=f"{grid.unit} {grid.line}",
        delimiter=grid.delimiter,
    )
    with engine.explaining(f"Cannot read {grid.label}"):
        if not keep:
            engine.rows(*dialect.create_scratch(relation, cells))
        rows = f"({cells})" if keep else relation
        counts = engine.rows(
            f"SELECT count(*) FILTER ({is_header}) AS repeats, count(*) FILTER ({says_total}) AS totals FROM {rows}"
        )[0]
        are_totals = counts["totals"] > 0 and _are_totals(engine, rows, says_total, trimmed, blank)
        skipped = f"({blank})\n  OR ({is_header})" + (f"\n  OR ({says_total})" if are_totals else "")
        source.load = f"SELECT * FROM (\n{cells}\n)\nWHERE NOT ({skipped})"
        if keep:
            store_matching(engine, source, f"(\n{source.load}\n)", keep, request.options, request.for_script)
        else:
            engine.rows(f"DELETE FROM {relation} WHERE {skipped}")
    if counts["repeats"]:
        source.notices.append(Problem("skipped_headers", count=counts["repeats"]))
    if counts["totals"]:
        source.notices.append(Problem("skipped_totals" if are_totals else "totals_kept", count=counts["totals"]))
    return source


def _are_totals(engine: DuckDBEngine, rows: str, says_total: str, cells: list[str], blank: str) -> bool:
    """Whether the last row says "Total". If several do, all must also be empty in a column that most rows fill."""
    lacked = " OR ".join(
        f"(bool_and({cell} = '') FILTER ({says_total}) AND avg(CAST({cell} <> '' AS INTEGER)) > 0.5)" for cell in cells
    )
    numbered = f"(SELECT *, row_number() OVER () AS {_PLACE} FROM {rows} WHERE NOT ({blank}))"
    found = f"arg_max({says_total}, {_PLACE}) AND (count(*) FILTER ({says_total}) = 1 OR {lacked})"
    return bool(engine.rows(f"SELECT {found} AS found FROM {numbered}")[0]["found"])
