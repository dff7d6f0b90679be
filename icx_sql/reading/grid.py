"""Rows of text cells, from a file or a sheet: find the header, and load what lies below it."""

import csv
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Set
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from ..columns import Column, fold_name
from ..compiler.model import Notice
from ..compiler.templates import render
from ..engines import DuckDBEngine
from ..errors import AuditError
from ..wording import plural
from .source import Source, check_width, unique_headers

# Each row's cells, after the number of the line on which it starts.
Record = tuple[int, list[str]]
Records = Callable[[], Iterator[Record]]

SAMPLE_ROWS = 200


@dataclass
class Grid:
    label: str
    records: Records
    header: Record
    # What lies above and below the header, of the first rows that are not blank.
    titles: list[Record]
    body: list[Record]
    # What the source calls a record: a line or a row.
    unit: str

    @property
    def notices(self) -> list[Notice]:
        if not self.titles:
            return []
        first = next(cell for cell in self.titles[0][1] if cell.strip())
        skipped = f"{plural(len(self.titles), self.unit)} above the header, starting with {first[:60]!r}"
        return [("notice", f"Skipped {skipped}. The header is {self.unit} {self.header[0]}.")]

    def rows_below(self) -> Iterator[Record]:
        return (record for record in self.records() if record[0] > self.header[0] and filled(record[1]))


def filled(cells: list[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def sample(records: Records, from_line: int | None) -> list[Record]:
    return list(islice((r for r in records() if r[0] >= (from_line or 0) and filled(r[1])), SAMPLE_ROWS))


def names_all(cells: list[str], wanted: Set[str]) -> bool:
    return bool(wanted) and wanted <= set(map(fold_name, cells))


def find_grid(label: str, records: Records, unit: str, header_row: int | None, wanted: Set[str]) -> Grid:
    """The header is the first row with every column that the spec names, or else the first that is not a title."""
    rows = sample(records, header_row)
    if not rows:
        raise AuditError(f"{label} is empty{' from there on' if header_row else ''}. It needs a header and rows.")
    usual = Counter(filled(cells) for _, cells in rows).most_common(1)[0][0]

    def is_title(cells: list[str]) -> bool:
        # A header lacks its first name where an index was saved.
        count = filled(cells) + (len(cells) > 1 and not cells[0].strip())
        return count < usual and (count <= 2 or 2 * count <= usual)

    untitled = next(place for place, (_, cells) in enumerate(rows) if not is_title(cells))
    # A line such as "Outcome:,decision" names a column too.
    named = (place for place, (_, cells) in enumerate(rows) if names_all(cells, wanted) and not is_title(cells))
    place = 0 if header_row else next(named, untitled)
    return Grid(label, records, rows[place], rows[:place], rows[place + 1 :], unit)


def load_directly(engine: DuckDBEngine, grid: Grid, path: Path, delimiter: str) -> Source | None:
    """With DuckDB's reader alone. None if that fails, or disagrees about the first row."""
    if not grid.body:
        return None
    try:
        source = _load(engine, grid, grid.header[1], path, delimiter, skip=grid.header[0])
    except AuditError:
        return None
    first = engine.rows(f"SELECT * FROM {source.relation} LIMIT 1")
    if first and [cell or "" for cell in first[0].values()] == grid.body[0][1]:
        return source
    engine.rows(engine.dialect.drop("TABLE", source.relation))
    return None


def load_tidied(engine: DuckDBEngine, grid: Grid, ragged_is_fine: bool = False) -> Source:
    """Through a plain copy, with no blank rows and no empty cells past the header's last name."""
    header = grid.header[1]
    named = max(place for place, cell in enumerate(header, start=1) if cell.strip())
    header = header[: max([named, *(_used(cells) for _, cells in grid.body)])]
    with tempfile.TemporaryDirectory(prefix="icx-sql-") as folder:
        path = Path(folder, "rows.csv")
        with path.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file)
            for line, cells in grid.rows_below():
                if len(cells) != len(header):
                    if _used(cells) > len(header) or (len(cells) < named and not ragged_is_fine):
                        raise AuditError(_ragged(grid, line, cells, len(header)))
                    cells = cells[: len(header)] + [""] * (len(header) - len(cells))
                writer.writerow(cells)
        source = _load(engine, grid, header, path, ",", skip=0)
    source.load = None
    return source


def _used(cells: list[str]) -> int:
    return max((place for place, cell in enumerate(cells, start=1) if cell.strip()), default=0)


def _ragged(grid: Grid, line: int, cells: list[str], width: int) -> str:
    return (
        f"Cannot read {grid.label}: {grid.unit} {line} has {'more' if len(cells) > width else 'fewer'} values than the "
        f"header's {width}: {', '.join(cells)[:120]!r}. Complete or remove it, or put quotes around values that "
        f"contain the delimiter. If {grid.unit} {grid.header[0]} is not the header, set --header-row."
    )


def _load(engine: DuckDBEngine, grid: Grid, header: list[str], path: Path, delimiter: str, skip: int) -> Source:
    check_width(grid.label, len(header))
    names, repeated, unnamed = unique_headers(header)
    dialect, relation = engine.dialect, engine.dialect.scratch_name("raw")
    cells = render("1_prepare/0_cells", dialect, path=path, delimiter=delimiter, skip=skip, names=names)
    blank = " AND ".join(f"coalesce(trim({dialect.quote(name)}), '') = ''" for name in names)
    # Exports that were pasted together each bring their header.
    is_header = " AND ".join(
        f"coalesce(trim({dialect.quote(name)}), '') = {dialect.string(cell.strip())}"
        for name, cell in zip(names, header, strict=True)
    )
    notices = grid.notices
    with engine.explaining(f"Cannot read {grid.label}"):
        engine.rows(*dialect.create_scratch(relation, cells))
        engine.rows(f"DELETE FROM {relation} WHERE {blank}")
        if repeats := engine.rows(f"DELETE FROM {relation} WHERE {is_header}")[0]["Count"]:
            notices.append(("notice", f"Skipped {plural(repeats, 'repeat')} of the header."))

    def locate(column: str, value: str) -> str | None:
        place = names.index(column)
        lines = (
            line for line, row in grid.rows_below() if [c.strip() for c in row[place : place + 1]] == [value.strip()]
        )
        return next((f"{grid.unit} {line}" for line in lines), None)

    return Source(
        grid.label,
        relation,
        [Column(name, "text") for name in names],
        untyped=True,
        load=f"{cells}\nWHERE NOT ({blank})\n  AND NOT ({is_header})",
        repeated=repeated,
        unnamed=unnamed,
        notices=notices,
        locate=locate,
        header_place=f"{grid.unit} {grid.header[0]}",
    )
