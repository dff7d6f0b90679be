"""CSV and its kin."""

import codecs
import csv
import gzip
import io
import zlib
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import filterfalse, islice, takewhile
from pathlib import Path
from typing import Any

from ..compiler.templates import render
from ..errors import AuditError
from ..problems import Problem
from ..spec.types import ReadOptions
from .footers import MAX_FOOTER_ROWS, Record, without_footer
from .grid import Grid, filled, find_grid, load, load_tidied, sample
from .kinds import HEAD_BYTES, kind_of_head
from .source import Request, Source, unique_headers

DELIMITERS = ",;\t|"
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
MAX_TEXT_BYTES, MAX_CELL_LENGTH = 2 * 10**9, 2_000_000
_MAX_LINE_LENGTH = 4 * MAX_CELL_LENGTH
_BLOCK_BYTES = 2**24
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
            reader = csv.reader(self.lines(text), delimiter=delimiter, skipinitialspace=skip_spaces, strict=strict)
            line = 1
            try:
                for cells in reader:
                    yield line, cells
                    line = reader.line_num + 1
            except csv.Error as error:
                raise AuditError("bad_quotes", source=self.label, line=line, cause=error) from None


def read_delimited(request: Request, file: TextFile) -> Source:
    """DuckDB loads a regular file as it is, and any other from a tidy copy. A script has only the file."""
    options = request.options
    chosen = options.encoding and _codec_name(options.encoding)
    with file.binary() as content:
        head = content.read(HEAD_BYTES)
        # With a filter, a plain file may have any size, since the rows that are not kept take no memory.
        if (file.is_gzip or not request.keep) and content.seek(MAX_TEXT_BYTES) and content.read(1):
            raise AuditError("text_too_large", source=file.label)
    if kind_of_head(head.decode(chosen, errors="replace").encode() if chosen else head) != "text":
        raise AuditError("other_kind_of_file", source=file.label)
    # A spec's encoding may be that of an earlier file, and would garble UTF-8 without an error.
    if chosen and request.is_encoding_stored and _encoding_of(file) == "utf-8":
        chosen = None
    file.encoding = chosen or _encoding_of(file) or "utf-8"

    def agreement(delimiter: str) -> tuple[int, int]:
        rows = sample(partial(file.records, delimiter), options.header_row)
        widths = Counter(len(cells) for _, cells in rows if len(cells) > 1)
        return max(((count, width) for width, count in widths.items()), default=(0, 0))

    delimiter = max(DELIMITERS, key=agreement)
    grid = find_grid(request, file.label, partial(file.records, delimiter), delimiter)
    if request.for_script:
        source = load(request, grid, _query_by_name(request, file, grid))
    elif _is_regular(file, grid):
        source = load(request, grid, _cells_query(request, file, grid, names=unique_headers(grid.header)[0]))
    else:
        grid.records = partial(file.records, delimiter, strict=True)
        source = load_tidied(request, grid)
    if file.encoding == "cp1252":
        source.notices.append(Problem("read_as_windows_1252"))
    found = None if file.is_utf_8 else file.encoding
    source.options = ReadOptions(header_row=grid.stated_header_row, encoding=options.encoding if chosen else found)
    return source


def _encoding_of(file: TextFile) -> str | None:
    """None if the file is all ASCII, or is in none of `ENCODINGS`."""
    from charset_normalizer import from_bytes

    # The file may be larger than the memory, so the library gets the first block that is not ASCII.
    with file.binary() as content:
        block = bytearray(next(filterfalse(bytes.isascii, iter(partial(content.read, _BLOCK_BYTES), b"")), b""))
        # Read on to the end of a character.
        while not block[-2:].isascii() and len(block) < 2 * _BLOCK_BYTES and (more := content.read(2)):
            block += more
    # By default it also judges how much the text looks like prose, and so refuses or garbles tables of symbols.
    best = from_bytes(
        block, cp_isolation=ENCODINGS, steps=1, chunk_size=1, threshold=1e9, preemptive_behaviour=False
    ).best()
    return _codec_name(best.encoding) if block and best else None


def _codec_name(encoding: str) -> str:
    try:
        # This also refuses codecs that are not for text, such as base64.
        "a".encode(encoding)
    except (LookupError, ValueError):
        raise AuditError("no_such_encoding", name=encoding) from None
    return codecs.lookup(encoding).name


def _records_above(grid: Grid) -> int:
    """DuckDB skips records, and one record may take several lines."""
    return sum(1 for _ in takewhile(lambda record: record[0] < grid.line, grid.records()))


def _is_regular(file: TextFile, grid: Grid) -> bool:
    """Whether it is UTF-8, with no space after a delimiter, one kind of line end, no footer, and no ragged row."""
    assert grid.delimiter
    records = file.records(grid.delimiter, skip_spaces=False)
    first_row = next((cells for line, cells in records if line > grid.line and filled(cells)), [])
    if not file.is_utf_8 or any(cell.startswith(" ") for cell in first_row[1:]):
        return False
    width, tail = len(grid.header), deque[list[str]](maxlen=_TAIL_ROWS)
    with file.text() as text:
        try:
            for cells in islice(csv.reader(file.lines(text), delimiter=grid.delimiter), _records_above(grid), None):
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


def _query_by_name(request: Request, file: TextFile, grid: Grid) -> str:
    """The query that a script will run, which finds each column wherever a later export puts it."""
    refusal = AuditError("no_script", source=file.label)
    if not file.is_utf_8:
        raise refusal
    # A tidy copy has no spaces before its cells, and the script must see the same text as an audit.
    skip_spaces = not _is_regular(file, grid)
    if skip_spaces:
        # Reading every row finds the footer.
        deque(grid.rows_below(), maxlen=0)
    if grid.footer:
        raise AuditError("no_script_for_footer", source=grid.label, line=grid.footer[0][0])
    try:
        # DuckDB has its own names for columns whose header is empty or repeated.
        headers = [column.name for column in request.engine.columns(f"({_cells_query(request, file, grid)})")]
    except request.engine.failures:
        raise refusal from None
    if len(headers) < len(grid.header):
        raise refusal
    names = unique_headers(grid.header)[0]
    return _cells_query(request, file, grid, names=names, headers=headers, skip_spaces=skip_spaces)


def _cells_query(request: Request, file: TextFile, grid: Grid, **columns: Any) -> str:
    layout = {"path": file.path, "is_gzip": file.is_gzip, "delimiter": grid.delimiter, "above": _records_above(grid)}
    return render("sources/cells", request.engine.dialect, **layout, **columns)
