"""CSV and its kin. DuckDB reads every cell as text; the spec, not a guess, decides the types."""

import csv
import gzip
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import duckdb

from ..columns import Column
from ..engines import DuckDBEngine
from ..errors import AuditError
from .source import Source, unique_headers

DELIMITERS = ",;\t|"
SAMPLE_ROWS = 200
MAX_LINE_BYTES = 2_000_000


@dataclass(frozen=True)
class Shape:
    delimiter: str
    header: list[str]
    # Lines up to and including the header's.
    skip: int


def read_delimited(engine: DuckDBEngine, path: Path, label: str) -> Source:
    shape = _find_shape(path, label)
    names, repeated, unnamed = unique_headers(shape.header)
    dialect = engine.dialect
    columns = ", ".join(f"{dialect.string(name)}: 'VARCHAR'" for name in names)
    load = (
        f"SELECT * FROM read_csv({dialect.file(path)}, auto_detect = false, header = false, skip = {shape.skip},\n"
        f"  delim = {dialect.string(shape.delimiter)}, quote = '\"', escape = '\"', columns = {{{columns}}})"
    )
    relation = dialect.scratch_name("raw")
    try:
        engine.rows(*dialect.create_scratch(relation, load))
    except duckdb.Error as error:
        raise AuditError(f"Cannot read {label}: {_explain(error) or engine.explain(error)}") from None

    def locate(column: str, value: str) -> str | None:
        position = names.index(column)
        matches = (
            line
            for line, row in _records(path, shape.delimiter)
            if line > shape.skip and [cell.strip() for cell in row[position : position + 1]] == [value.strip()]
        )
        return next((f"line {line}" for line in matches), None)

    return Source(label, relation, [Column(name, "text") for name in names], load, repeated, unnamed, [], locate)


def _records(path: Path, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Each record, after the number of the line on which it ends."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))
    with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rt", encoding="utf-8-sig", newline="") as text:
        reader = csv.reader(text, delimiter=delimiter)
        for record in reader:
            yield reader.line_num, record


def _find_shape(path: Path, label: str) -> Shape:
    try:
        samples = {d: [r for r in islice(_records(path, d), SAMPLE_ROWS) if any(r[1])] for d in DELIMITERS}
    except (UnicodeDecodeError, csv.Error, OSError, EOFError) as error:
        raise AuditError(f"Cannot read {label} as UTF-8 text: {error}.") from None

    def agreement(delimiter: str) -> tuple[int, int]:
        widths = Counter(len(row) for _, row in samples[delimiter] if len(row) > 1)
        return max(((rows, width) for width, rows in widths.items()), default=(0, 0))

    delimiter = max(DELIMITERS, key=agreement)
    if not samples[delimiter]:
        raise AuditError(f"{label} is empty. It needs a header and at least k + 1 rows.")
    line, header = samples[delimiter][0]
    return Shape(delimiter, header, line)


def _explain(error: duckdb.Error) -> str | None:
    ragged = re.search(
        r"Line: (\d+)\nOriginal Line: (.*?)\nExpected Number of Columns: (\d+) Found: (\d+)", str(error), re.S
    )
    if not ragged:
        return None
    line, text, expected, found = ragged.groups()
    amount = "more" if int(found) > int(expected) else "fewer"
    return (
        f"line {line} has {amount} values than the header's {expected}: {text.strip()[:120]!r}. "
        "Complete the line, or put quotes around values that contain the delimiter."
    )
