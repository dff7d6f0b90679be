"""Make any supported source readable by an engine."""

import os
from collections.abc import Iterator, Mapping, Set
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from ..columns import fold_name
from ..engines import DuckDBEngine, Engine, Store, is_url
from ..errors import AuditError
from ..problems import Problem
from ..spec import Spec
from ..spec.loading import Draft
from .archives import holds_workbook, tables_in_zip, unpacked
from .delimited import TextFile, read_delimited, shows_utf_8
from .duckdb_tables import attached, database_table
from .filters import Keep, store_matching
from .frames import frame_source, read_arrow_file
from .kinds import GZIP_MARK, head_of, kind_of
from .options import ReadOptions, read_options
from .parquet import is_collection, read_collection, read_parquet
from .remote import fetched, warehouse_source
from .source import Source, check_width
from .sqlite import read_sqlite, tables_in_sqlite
from .statistical import read_statistical
from .workbooks import read_workbook, sheet_names


@dataclass
class _Request:
    """How a local source is to be read."""

    engine: DuckDBEngine
    options: ReadOptions
    # The columns that the spec names, folded.
    wanted: Set[str]
    for_script: bool
    keep: Keep | None
    # If there is a whole one.
    spec: Spec | None
    # Whether the encoding is the spec's, which may have been found in another file.
    is_encoding_stored: bool


@contextmanager
def opened(
    store: Store,
    source: Any,
    table: str | None,
    reading: Mapping[str, Any],
    draft: Draft | None = None,
    for_script: bool = False,
    spec: Spec | None = None,
) -> Iterator[tuple[Engine, Source]]:
    """`reading` has the keys of `ReadOptions`, and overrides those of `draft`, whose columns help to find a header.

    Of a local source, only the rows that meet the draft's `[where]` are stored: see `Source.conditions`.
    `spec` is for a draft that is only part of one.
    """
    options = read_options(reading).over(draft.reading if draft else None)
    wanted = _wanted(draft) if draft else set()
    keep = Keep(draft, options, for_script) if draft and draft.has_conditions else None
    if spec is None and draft and not draft.problems:
        spec = draft.spec()
    with store.writing() as engine, engine.working(), ExitStack() as stack:
        if isinstance(engine, DuckDBEngine):
            request = _Request(engine, options, wanted, for_script, keep, spec, not reading.get("encoding"))
            rows = stack.enter_context(_local_source(request, source, table))
            # Text and sheets are filtered as they are loaded.
            if keep and rows.row_column is None:
                store_matching(engine, rows, rows.relation, keep)
        else:
            rows = warehouse_source(engine, store.label, source, table)
        check_width(rows.label, len(rows.columns))
        # A file's reader has already said which sheet, header and encoding it used. Other sources have none.
        rows.options = replace(
            rows.options, decimal=options.decimal, date_order=options.date_order, first_year=options.first_year
        )
        yield engine, rows


def _wanted(draft: Draft) -> set[str]:
    names = [*(name for _, name in draft.named_columns()), *draft.operands]
    return set(map(fold_name, names)) - set(map(fold_name, draft.derived))


def is_workbook(path: Path) -> bool:
    return kind_of(path, str(path)) == "zip" and holds_workbook(path, str(path))


def sheets_or_tables(path: Path, label: str) -> list[str]:
    """What the option `sheet` can pick in a file: a workbook's sheets, or one of a zip's or SQLite file's tables."""
    kind = kind_of(path, label)
    if kind == "SQLite":
        return tables_in_sqlite(path, label)
    if kind != "zip":
        return []
    if holds_workbook(path, label):
        return sheet_names(path, label)
    if len(tables := tables_in_zip(path, label)) > 1:
        return tables
    with unpacked(path, label, None, None) as member:
        return sheet_names(member.path, label) if is_workbook(member.path) else []


@contextmanager
def _local_source(request: _Request, source: Any, table: str | None) -> Iterator[Source]:
    engine = request.engine
    if is_url(source):
        label, rows = fetched(source, table)
        copied = frame_source(engine, rows)
        copied.label, copied.notices = label, [Problem("rows_copied", source=label)]
        yield copied
        return
    if not isinstance(source, str | os.PathLike):
        yield frame_source(engine, source)
        return
    path, label = Path(source).expanduser(), str(source)
    if table is None and is_collection(path):
        yield read_collection(engine, path, label, request.for_script)
        return
    # A database is not peeked into: closing any handle on a file drops this process's lock on it.
    if table is not None or kind_of(path, label) == "DuckDB":
        with attached(engine, path) as database:
            if database:
                yield database_table(engine, database, str(path), table)
                return
    if kind_of(path, label) == "zip" and not holds_workbook(path, label):
        with _zipped_table(request, path, label, table) as rows:
            yield rows
    else:
        yield _file(request, path, label, table)


@contextmanager
def _zipped_table(request: _Request, path: Path, label: str, table: str | None) -> Iterator[Source]:
    if request.for_script:
        raise AuditError("no_script_for_zip", source=label)
    with unpacked(path, label, table, request.options.sheet) as member:
        picked_by_sheet = member.was_picked and table is None
        if picked_by_sheet:
            request.options = replace(request.options, sheet=None)
        try:
            rows = _file(request, member.path, label if table is None else f"{label}, table {table}", None)
        except AuditError as error:
            error.replace(str(member.path), member.name)
            raise
        # The query that loaded it names a copy that is about to go.
        rows.load = None
        if member.was_picked and (picked_by_sheet or not rows.is_sheet):
            rows.options = replace(rows.options, sheet=member.name)
        if not rows.untyped and table is None:
            rows.label = label
        code = "read_one_from_zip" if member.others else "read_from_zip"
        rows.notices.insert(0, Problem(code, name=member.name, others=len(member.others)))
        yield rows


def _file(request: _Request, path: Path, label: str, table: str | None) -> Source:
    engine, options, kind = request.engine, request.options, kind_of(path, label)
    if kind == "Parquet":
        return read_parquet(engine, path, label)
    if kind == "text":
        file = TextFile(path, label, is_gzip=head_of(path).startswith(GZIP_MARK))
        if options.encoding and request.is_encoding_stored and shows_utf_8(file):
            options = replace(options, encoding=None)
        return read_delimited(engine, file, options, request.wanted, request.for_script, request.keep)
    if kind == "DuckDB" or (kind == "zip" and not holds_workbook(path, label)):
        raise AuditError("zip_holds_container", source=label, kind=kind)
    if kind == "zip":
        options = replace(options, sheet=table or options.sheet)
        return read_workbook(engine, path, label, options, request.wanted, request.keep)
    if request.for_script:
        raise AuditError("no_script", source=label)
    if kind == "SQLite":
        return read_sqlite(engine, path, label, table, options, request.wanted)
    if kind == "Arrow":
        return read_arrow_file(engine, path, label)
    return read_statistical(engine, path, label, kind, options, request.spec)
