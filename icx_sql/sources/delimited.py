"""CSV and its kin."""

import codecs
import csv
import gzip
import io
import zlib
from collections import Counter, deque
from collections.abc import Iterator, Set
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice, takewhile
from pathlib import Path
from typing import Any

from ..compiler.templates import render
from ..engines import DuckDBEngine
from ..errors import AuditError
from ..problems import Problem
from .filters import Keep
from .footers import MAX_FOOTER_ROWS, Record, without_footer
from .grid import Grid, filled, find_grid, load, load_tidied, sample
from .options import ReadOptions
from .source import Source, unique_headers

DELIMITERS = ",;\t|"
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
MAX_TEXT_BYTES, MAX_CELL_LENGTH = 2 * 10**9, 2_000_000
_MAX_LINE_LENGTH = 4 * MAX_CELL_LENGTH
_BLOCK_BYTES, _EXCERPT_BYTES = 2**16, 2**24
# Enough for a footer with many blank lines in and under it.
_TAIL_ROWS = 50 * MAX_FOOTER_ROWS


@dataclass
class TextFile:
    path: Path
    label: str
    is_gzip: bool
    # As Python's codecs name it.
    encoding: str = "utf-8"

    @property
    def is_utf_8(self) -> bool:
        return self.encoding in ("utf-8", "utf-8-sig")

    @contextmanager
    def binary(self) -> Iterator[Any]:
        try:
            with gzip.open(self.path) if self.is_gzip else self.path.open("rb") as file:
                yield file
        except (OSError, EOFError, zlib.error) as error:
            raise AuditError("damaged_file", source=self.label, cause=error) from None

    @contextmanager
    def text(self) -> Iterator[io.TextIOWrapper]:
        csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_LENGTH))
        with self.binary() as file:
            try:
                yield io.TextIOWrapper(file, "utf-8-sig" if self.is_utf_8 else self.encoding, newline="")
            except UnicodeError:
                raise AuditError("not_text", source=self.label, encodings=self.encoding) from None

    def lines(self, text: io.TextIOWrapper) -> Iterator[str]:
        """Plain iteration would read a file with no line ends into memory whole."""
        while line := text.readline(_MAX_LINE_LENGTH):
            if len(line) == _MAX_LINE_LENGTH:
                raise AuditError("line_too_long", source=self.label)
            yield line

    def records(self, delimiter: str, strict: bool = False, skip_spaces: bool = True) -> Iterator[Record]:
        with self.text() as text:
            reader, line = (
                csv.reader(self.lines(text), delimiter=delimiter, skipinitialspace=skip_spaces, strict=strict),
                1,
            )
            try:
                for cells in reader:
                    yield line, cells
                    line = reader.line_num + 1
            except csv.Error as error:
                raise AuditError("bad_quotes", source=self.label, line=line, cause=error) from None


def read_delimited(
    engine: DuckDBEngine, file: TextFile, options: ReadOptions, wanted: Set[str], for_script: bool, keep: Keep | None
) -> Source:
    """DuckDB loads a regular file as it is, and any other from a tidy copy. A script has only the file."""
    # With a filter, the rows that are not kept take no memory.
    if file.is_gzip or keep is None:
        _check_size(file)
    file.encoding = _encoding(file, options.encoding)

    def agreement(delimiter: str) -> tuple[int, int]:
        rows = sample(partial(file.records, delimiter), options.header_row)
        widths = Counter(len(cells) for _, cells in rows if len(cells) > 1)
        return max(((count, width) for width, count in widths.items()), default=(0, 0))

    delimiter = max(DELIMITERS, key=agreement)
    keep = keep and replace(keep, delimiter=delimiter)
    grid = find_grid(file.label, partial(file.records, delimiter), "line", options.header_row, wanted)
    if for_script:
        source = _load_by_name(engine, file, grid, delimiter, keep)
    elif _is_regular(file, grid, delimiter):
        names = unique_headers(grid.header[1])[0]
        cells = _cells_query(engine, file, delimiter, skip=_records_above(grid) + 1, names=names, headers=None)
        source = load(engine, grid, grid.header[1], cells, keep)
    else:
        grid.records = partial(file.records, delimiter, strict=True)
        source = load_tidied(engine, grid, keep)
    if file.encoding == "cp1252":
        source.notices.append(Problem("read_as_windows_1252"))
    source.delimiter = delimiter
    source.options = ReadOptions(
        header_row=options.header_row or grid.header_row,
        encoding=options.encoding or (None if file.is_utf_8 else file.encoding),
    )
    return source


def _check_size(file: TextFile) -> None:
    with file.binary() as content:
        content.seek(MAX_TEXT_BYTES)
        if content.read(1):
            raise AuditError("text_too_large", source=file.label)


def _excerpt(file: TextFile) -> bytes:
    """The start of the file, and the blocks that are not ASCII: only those tell one encoding from another."""
    excerpt = bytearray()
    with file.binary() as content:
        while len(excerpt) < _EXCERPT_BYTES and (block := bytearray(content.read(_BLOCK_BYTES))):
            # So that no character is cut in two.
            while not block[-2:].isascii() and len(block) < _EXCERPT_BYTES and (more := content.read(2)):
                block += more
            if not excerpt or not block.isascii():
                excerpt += block
    return bytes(excerpt)


def shows_utf_8(file: TextFile) -> bool:
    """Whether it has accents or signs in UTF-8, which text in another encoding hardly ever has by chance."""
    excerpt = _excerpt(file)
    return not excerpt.isascii() and excerpt.decode(errors="ignore").encode() == excerpt


def _encoding(file: TextFile, chosen: str | None) -> str:
    from charset_normalizer import from_bytes

    if chosen:
        return _codec_name(chosen)
    # The whole excerpt must be valid in an encoding, but how natural it looks is judged on one character:
    # a table's symbols say nothing about that.
    best = from_bytes(
        _excerpt(file), steps=1, chunk_size=1, threshold=1e9, cp_isolation=ENCODINGS, preemptive_behaviour=False
    ).best()
    if best is None:
        raise AuditError("not_text", source=file.label, encodings="UTF-8, UTF-16 or Windows-1252")
    return _codec_name(best.encoding)


def _codec_name(encoding: str) -> str:
    try:
        # This also refuses codecs that are not for text, such as base64.
        "a".encode(encoding)
    except (LookupError, ValueError):
        raise AuditError("no_such_encoding", name=encoding) from None
    return codecs.lookup(encoding).name


def _records_above(grid: Grid) -> int:
    """DuckDB skips records, and one record may take several lines."""
    return sum(1 for _ in takewhile(lambda record: record[0] < grid.header[0], grid.records()))


def _spaces_after_delimiters(file: TextFile, grid: Grid, delimiter: str) -> list[bool]:
    """For each cell of the first row but the first, whether a space comes before it."""
    records = file.records(delimiter, skip_spaces=False)
    first = next((cells for line, cells in records if line > grid.header[0] and filled(cells)), [])
    return [cell.startswith(" ") for cell in first[1:]]


def _is_regular(file: TextFile, grid: Grid, delimiter: str) -> bool:
    """Whether it is UTF-8, with a bare delimiter, one kind of line end, no footer, and no ragged row."""
    if not file.is_utf_8 or any(_spaces_after_delimiters(file, grid, delimiter)):
        return False
    width, tail = len(grid.header[1]), deque[list[str]](maxlen=_TAIL_ROWS)
    with file.text() as text:
        try:
            for cells in islice(csv.reader(file.lines(text), delimiter=delimiter), _records_above(grid), None):
                if len(cells) not in (0, width):
                    return False
                tail.append(cells)
        except csv.Error:
            return False
        if not isinstance(text.newlines, str):
            return False
    footer: list[Record] = []
    last_rows = list(without_footer(enumerate(tail), width, footer))
    # Where the tail is all blank, a footer may lie above it.
    return bool(last_rows) and not footer


def _load_by_name(engine: DuckDBEngine, file: TextFile, grid: Grid, delimiter: str, keep: Keep | None) -> Source:
    """With the query that a script will run, which finds each column wherever a later export puts it."""
    refusal = AuditError("no_script", source=file.label)
    if not file.is_utf_8:
        raise refusal
    # A tidy copy has no spaces before its cells, and the script must see the same text as an audit.
    skip_spaces = not _is_regular(file, grid, delimiter)
    if skip_spaces:
        _refuse_footer(grid)
    query = partial(_cells_query, engine, file, delimiter, skip=_records_above(grid))
    try:
        # DuckDB has its own names for columns whose header is empty or repeated.
        headers = [column.name for column in engine.columns(f"({query(names=None, headers=None)})")]
    except engine.failures:
        raise refusal from None
    names = unique_headers(grid.header[1])[0]
    if len(headers) < len(names):
        raise refusal
    return load(engine, grid, grid.header[1], query(names=names, headers=headers, skip_spaces=skip_spaces), keep)


def _refuse_footer(grid: Grid) -> None:
    for _ in grid.rows_below():
        pass
    if grid.footer:
        raise AuditError("no_script_for_footer", source=grid.label, line=grid.footer[0][0])


def _cells_query(engine: DuckDBEngine, file: TextFile, delimiter: str, **context: Any) -> str:
    settings = {"path": file.path, "is_gzip": file.is_gzip, "delimiter": delimiter, "new_line": None}
    return render("sources/cells", engine.dialect, **settings, **context)
