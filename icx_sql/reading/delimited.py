"""CSV and its kin."""

import csv
import gzip
import io
import zlib
from collections import Counter
from collections.abc import Callable, Iterator, Set
from functools import partial
from pathlib import Path
from typing import Any

from ..engines import DuckDBEngine
from ..errors import AuditError
from .grid import Record, find_grid, load_directly, load_tidied, sample
from .options import ReadOptions
from .source import Source

DELIMITERS = ",;\t|"
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
MAX_TEXT_BYTES, MAX_CELL_LENGTH = 2 * 10**9, 2_000_000


def read_delimited(
    engine: DuckDBEngine, path: Path, label: str, is_gzip: bool, options: ReadOptions, wanted: Set[str]
) -> Source:
    open_bytes: Callable[[], Any] = partial(gzip.open if is_gzip else open, path, "rb")
    encoding = _encoding(open_bytes, label, options.encoding)

    def records(delimiter: str, strict: bool = False) -> Iterator[Record]:
        csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_LENGTH))
        with io.TextIOWrapper(open_bytes(), "utf_8_sig" if encoding == "utf_8" else encoding, newline="") as text:
            reader, line = csv.reader(text, delimiter=delimiter, skipinitialspace=True, strict=strict), 1
            try:
                for cells in reader:
                    yield line, cells
                    line = reader.line_num + 1
            except (csv.Error, UnicodeError) as error:
                raise AuditError(f"Cannot read {label} from line {line}: {error}. Check the quotes there.") from None

    def agreement(delimiter: str) -> tuple[int, int]:
        widths = Counter(len(c) for _, c in sample(partial(records, delimiter), options.header_row) if len(c) > 1)
        return max(((rows, width) for width, rows in widths.items()), default=(0, 0))

    delimiter = max(DELIMITERS, key=agreement)
    grid = find_grid(label, partial(records, delimiter), "line", options.header_row, wanted)
    source = None
    if encoding == "utf_8":
        source = load_directly(engine, grid, path, delimiter) or load_directly(engine, grid, path, f"{delimiter} ")
    if source is None:
        grid.records = partial(records, delimiter, strict=True)
        source = load_tidied(engine, grid)
    if encoding not in ("utf_8", "utf_16") and not options.encoding:
        source.notices.append(("notice", "The text is read as Windows-1252. If accents look wrong, set --encoding."))
    source.delimiter = delimiter
    return source


def _encoding(open_bytes: Callable[[], Any], label: str, chosen: str | None) -> str:
    from charset_normalizer import from_bytes

    try:
        with open_bytes() as file:
            file.seek(MAX_TEXT_BYTES)
            if file.read(1):
                raise MemoryError
            file.seek(0)
            allowed = [chosen] if chosen else ENCODINGS
            valid = from_bytes(file.read(), cp_isolation=allowed, threshold=1e9, preemptive_behaviour=False)
    except MemoryError:
        raise AuditError(f"{label} is too large: the limit is 2 GB of text, given the memory. Use Parquet.") from None
    except (OSError, EOFError, zlib.error) as error:
        raise AuditError(f"Cannot read {label}: {error}. The file may be damaged; export it again.") from None
    if not valid:
        raise AuditError(
            f"{label} is not text in {chosen or 'UTF-8, UTF-16 or Windows-1252'}. "
            "Name its encoding with --encoding, or save it as CSV, xlsx or Parquet."
        )
    # Any UTF-8 is also Windows-1252, and the library's own ranking sometimes prefers that.
    return max((match.encoding for match in valid), key="utf_8".__eq__)
