"""Tables that are already in memory: pandas, Arrow, Polars, DuckDB relations and Ibis."""

from typing import Any

import duckdb

from ..engines import DuckDBEngine
from ..errors import AuditError
from .source import Source, unique_headers


def frame_source(engine: DuckDBEngine, frame: Any) -> Source:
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
    with engine.explaining(f"Cannot read the {library} table"):
        return Source(f"{library} table", "icx_frame", engine.columns("icx_frame"), repeated=repeated)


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
