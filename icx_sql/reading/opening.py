"""Make any supported source readable by an engine."""

import os
from collections.abc import Iterator, Mapping, Set
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import duckdb

from ..columns import fold_name
from ..engines import DuckDBEngine, Engine, Store, is_url
from ..errors import AuditError, suggestion
from ..spec.loading import Draft
from .delimited import read_delimited
from .frames import frame_source
from .options import ReadOptions, read_options
from .remote import fetched, warehouse_source
from .source import Source, check_width
from .workbooks import read_workbook

_ATTACHED = "icx_source"


@contextmanager
def opened(
    store: Store, source: Any, table: str | None, reading: Mapping[str, Any], draft: Draft | None = None
) -> Iterator[tuple[Engine, Source]]:
    """`reading` has the keys of `ReadOptions`. The columns that `draft` names help to find a file's header."""
    options, wanted = read_options(reading), {fold_name(name) for _, name in draft.named_columns()} if draft else set()
    with store.writing() as engine, engine.working(), ExitStack() as stack:
        if isinstance(engine, DuckDBEngine):
            rows = stack.enter_context(_local_source(engine, source, table, options, wanted))
        else:
            rows = warehouse_source(engine, store.label, source, table)
        check_width(rows.label, len(rows.columns))
        rows.options = options
        yield engine, rows


def is_workbook(path: Path) -> bool:
    return _magic(path).startswith(b"PK\x03\x04")


@contextmanager
def _local_source(
    engine: DuckDBEngine, source: Any, table: str | None, options: ReadOptions, wanted: Set[str]
) -> Iterator[Source]:
    if is_url(source):
        label, rows = fetched(source, table)
        copied = frame_source(engine, rows)
        copied.label, copied.notices = label, [("notice", f"The rows of {label} were copied to this machine.")]
        yield copied
        return
    if not isinstance(source, str | os.PathLike):
        yield frame_source(engine, source)
        return
    path = Path(source).expanduser()
    # A database is not peeked into: closing any handle on a file drops this process's lock on it.
    magic = b"" if table is not None else _magic(path)
    if table is not None or magic[8:12] == b"DUCK":
        with _database_table(engine, path, table) as rows:
            yield rows
    elif magic.startswith(b"PAR1"):
        yield _typed_relation(engine, str(source), f"read_parquet({engine.dialect.file(path)})")
    elif is_workbook(path):
        yield read_workbook(engine, path, str(source), options, wanted)
    elif magic.startswith(b"\xd0\xcf\x11\xe0"):
        raise AuditError(f"{source} is an old Excel file, or has a password. Save it as xlsx, with no password.")
    else:
        yield read_delimited(engine, path, str(source), magic.startswith(b"\x1f\x8b"), options, wanted)


def _magic(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(16)
    except OSError as error:
        raise AuditError(f"Cannot read {path}: {error.strerror}. Check the path.") from None


def _typed_relation(engine: DuckDBEngine, label: str, relation: str) -> Source:
    with engine.explaining(f"Cannot read {label}"):
        return Source(label, relation, engine.columns(relation))


@contextmanager
def _database_table(engine: DuckDBEngine, path: Path, table: str | None) -> Iterator[Source]:
    dialect = engine.dialect
    if not path.is_file():
        raise AuditError(f"There is no database at {path}. Check the path.")
    databases = engine.rows("SELECT database_name, path FROM duckdb_databases() WHERE path IS NOT NULL")
    database = next((row["database_name"] for row in databases if path.samefile(row["path"])), _ATTACHED)
    try:
        if database == _ATTACHED:
            with engine.explaining(f"Cannot open {path}; if it is locked, close the program that has it open"):
                engine.rows(f"ATTACH {dialect.string(str(path))} AS {_ATTACHED} (READ_ONLY)")
        listed = engine.rows(
            "SELECT table_schema AS s, table_name AS t FROM information_schema.tables "
            f"WHERE table_catalog = {dialect.string(database)} ORDER BY ALL"
        )
        tables = {row["t"] if row["s"] == "main" else f"{row['s']}.{row['t']}": row for row in listed}
        wanted = (table or "").lower()
        found = next((row for name, row in tables.items() if wanted in (name.lower(), f"main.{name.lower()}")), None)
        if found is None:
            cause = f"{path} has no table {table!r}" if table else f"{path} is a database: pick a table with --table"
            raise AuditError(f"{cause}. {suggestion(table or '', tables)}")
        within = f"{dialect.quote(found['s'])}.{dialect.quote(found['t'])}"
        source = _typed_relation(engine, f"{path}, table {table}", f"{dialect.quote(database)}.{within}")
        source.standalone = within
        yield source
    finally:
        with suppress(duckdb.Error):
            engine.rows(f"DETACH DATABASE IF EXISTS {_ATTACHED}")
