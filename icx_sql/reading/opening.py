"""Make any supported source readable by an engine."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import duckdb

from ..engines import DuckDBEngine, Engine, Store, is_url
from ..errors import AuditError, suggestion
from .delimited import read_delimited
from .remote import fetched, warehouse_source
from .source import Source, unique_headers

_ATTACHED = "icx_source"


@contextmanager
def opened(store: Store, source: Any, table: str | None) -> Iterator[tuple[Engine, Source]]:
    with store.writing() as engine, engine.working():
        if isinstance(engine, DuckDBEngine):
            with _local_source(engine, source, table) as rows:
                yield engine, rows
        else:
            yield engine, warehouse_source(engine, store.label, source, table)


@contextmanager
def _local_source(engine: DuckDBEngine, source: Any, table: str | None) -> Iterator[Source]:
    if is_url(source):
        label, rows = fetched(source, table)
        copied = _frame(engine, rows)
        copied.label, copied.notices = label, [("notice", f"The rows of {label} were copied to this machine.")]
        yield copied
        return
    if not isinstance(source, str | os.PathLike):
        yield _frame(engine, source)
        return
    path = Path(source).expanduser()
    # A database is not peeked into: closing any handle on a file drops this process's lock on it.
    magic = b"" if table is not None else _magic(path)
    if table is not None or magic[8:12] == b"DUCK":
        with _database_table(engine, path, table) as rows:
            yield rows
    elif magic.startswith(b"PAR1"):
        yield _typed_relation(engine, str(source), f"read_parquet({engine.dialect.file(path)})")
    else:
        yield read_delimited(engine, path, str(source))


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


def _frame(engine: DuckDBEngine, frame: Any) -> Source:
    import pyarrow

    library = type(frame).__module__.split(".")[0].lstrip("_")
    try:
        arrow = _as_arrow(frame, library)
    except (pyarrow.ArrowException, duckdb.Error) as error:
        raise AuditError(f"Cannot read the {library} table: {error}") from None
    names, repeated, _ = unique_headers(arrow.column_names)
    if not names:
        raise AuditError(f"The {library} table is empty. It needs columns and at least k + 1 rows.")
    engine.connection.register("icx_frame", arrow.rename_columns(names))
    source = _typed_relation(engine, f"{library} table", "icx_frame")
    source.repeated = repeated
    return source


def _as_arrow(frame: Any, library: str) -> Any:
    import pyarrow

    if library == "ibis":
        frame = frame.to_pyarrow()
    elif library == "polars":
        frame = frame.lazy().collect().to_arrow()
    elif hasattr(frame, "iloc") and hasattr(frame, "columns"):
        frame = _pandas_as_arrow(frame)
    elif not hasattr(frame, "__arrow_c_stream__"):
        raise AuditError(
            f"Cannot audit a {type(frame).__name__}. Pass a file's path, a pandas, Arrow or Polars table, "
            "a DuckDB relation or an Ibis table."
        )
    table = pyarrow.table(frame)
    # Categories are compared by their values, and a column of nothing but nulls is missing text.
    for position, field in enumerate(table.schema):
        if pyarrow.types.is_dictionary(field.type) or pyarrow.types.is_null(field.type):
            plain = getattr(field.type, "value_type", pyarrow.string())
            table = table.set_column(position, field.name, table.column(position).cast(plain))
    return table


def _pandas_as_arrow(frame: Any) -> Any:
    import pyarrow

    def converted(values: Any) -> Any:
        try:
            return pyarrow.array(values, from_pandas=True)
        except pyarrow.ArrowException:
            # Numbers mixed with words: as text, the stray can be named.
            return pyarrow.array(values.astype("string"), from_pandas=True)

    # A named index is data, and often the id.
    if any(frame.index.names) and not set(frame.index.names) & set(frame.columns):
        frame = frame.reset_index()
    arrays = [converted(values) for _, values in frame.items()]
    return pyarrow.Table.from_arrays(arrays, names=[str(name) for name in frame.columns])
