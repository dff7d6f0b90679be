"""What pandas, Polars and Arrow note in a Parquet file, and DuckDB does not see: categories and periods."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ..columns import fold_name
from ..engines import DuckDBEngine
from ..errors import AuditError
from .source import common_order

_MONTHS_IN_PERIOD = {"M": 1, "Q": 3, "Y": 12, "A": 12}
_POLARS_ENUM = b"_PL_ENUM_VALUES2"


def schema_of(file: Path) -> Any:
    with _opened(file) as parquet:
        return parquet.schema_arrow


def check_types_agree(label: str, schemas: dict[Path, Any]) -> None:
    """DuckDB would cast a column's types to one, after which true would not match "yes", nor "2" match "2.0"."""
    # By column and by what it holds: the files, each with its own spelling of the name.
    found: dict[str, dict[str, dict[Path, str]]] = {}
    for file, schema in schemas.items():
        for field in schema:
            found.setdefault(fold_name(field.name), {}).setdefault(_held(field.type), {})[file] = field.name
    for kinds in found.values():
        kinds.pop("null", None)
        if len(kinds) < 2 or set(kinds) <= {"whole numbers", "numbers"}:
            continue
        # A writer has to guess the type of a column with no values.
        filled = {kind: next(filter(_has_values, places.items()), None) for kind, places in kinds.items()}
        examples = {kind: place for kind, place in filled.items() if place}
        if len(examples) > 1:
            name = next(iter(examples.values()))[1]
            held = [f"{kind} in {file}" for kind, (file, _) in examples.items()]
            raise AuditError("mixed_types", source=label, column=name, held=held)


def _held(kind: Any) -> str:
    from pyarrow import types

    if types.is_dictionary(kind):
        return _held(kind.value_type)
    tests = {
        "true or false": types.is_boolean(kind),
        "whole numbers": types.is_integer(kind),
        "numbers": types.is_float64(kind) or types.is_decimal(kind),
        # A single-precision 0.1, cast to a double, does not equal 0.1.
        "single-precision numbers": types.is_floating(kind),
        "dates": types.is_date(kind) or types.is_timestamp(kind),
        "text": str(kind) in ("string", "large_string", "string_view"),
        "nested values": types.is_nested(kind),
    }
    return next((name for name, fits in tests.items() if fits), str(kind).partition("[")[0])


def _has_values(place: tuple[Path, str]) -> bool:
    return any(part.null_count < len(part) for part in _parts(*place))


def categories_in(schemas: dict[Path, Any]) -> dict[str, list[str] | None]:
    from pyarrow import types

    orders: dict[str, list[list[str]]] = {}
    # Ordered categories that are not text. Parquet keeps only their values, so those are taken to ascend.
    ascending: dict[str, set[Any]] = {}
    for file, schema in schemas.items():
        noted = {column.get("field_name"): column for column in (schema.pandas_metadata or {}).get("columns", [])}
        for field in schema:
            note = noted.get(field.name, {})
            if types.is_dictionary(field.type):
                orders.setdefault(field.name, []).extend(_orders(file, field))
            elif note.get("pandas_type") == "categorical":
                orders.setdefault(field.name, [])
                for part in _parts(file, field.name) if note["metadata"]["ordered"] else ():
                    ascending.setdefault(field.name, set()).update(part.drop_null().unique().to_pylist())
    for name, values in ascending.items():
        orders[name].append([str(value) for value in sorted(values)])
    return {name: common_order(found) for name, found in orders.items()}


def _orders(file: Path, field: Any) -> list[list[str]]:
    if listed := (field.metadata or {}).get(_POLARS_ENUM):
        return [_polars_order(listed)]
    if not field.type.ordered:
        return []
    found = {tuple(part.dictionary.to_pylist()) for part in _parts(file, field.name)}
    return [[str(value) for value in order] for order in found]


def _polars_order(listed: bytes) -> list[str]:
    """Each value follows its length, as in `3;low4;high`."""
    order = []
    while listed:
        length, _, rest = listed.partition(b";")
        order.append(rest[: int(length)].decode())
        listed = rest[int(length) :]
    return order


def periods_in(engine: DuckDBEngine, schemas: dict[Path, Any]) -> dict[str, str]:
    """For each column of pandas periods, which are stored as counts from 1970, SQL for when each starts."""
    units: dict[str, set[str | None]] = {}
    for schema in schemas.values():
        for field in schema:
            units.setdefault(field.name, set()).add(_period_unit(field))
    starts = {}
    for name, found in units.items():
        if len(found) > 1:
            raise AuditError("mixed_periods", column=name)
        if unit := found.pop():
            starts[name] = _period_start(engine, name, unit)
    return starts


def _period_unit(field: Any) -> str | None:
    # Arrow knows the type only once pandas has told it, and until then leaves it among the field's notes.
    if getattr(field.type, "extension_name", None) == "pandas.period":
        return str(field.type.freq)
    notes = field.metadata or {}
    if notes.get(b"ARROW:extension:name") == b"pandas.period":
        return str(json.loads(notes[b"ARROW:extension:metadata"])["freq"])
    return None


def _period_start(engine: DuckDBEngine, name: str, unit: str) -> str:
    import pandas

    base, count = unit.lstrip("0123456789").partition("-")[0], engine.dialect.quote(name)
    if base not in (*_MONTHS_IN_PERIOD, "W", "D", "h", "min", "s"):
        raise AuditError("unknown_period", column=name, unit=unit)
    # Older versions of pandas wrote A for years.
    unit = unit.replace("A-", "Y-")
    first, second = (pandas.Period(ordinal=ordinal, freq=unit).start_time for ordinal in (0, 1))
    if base in _MONTHS_IN_PERIOD:
        elapsed = f"to_months(CAST({count} * {_MONTHS_IN_PERIOD[base]} AS INTEGER))"
    else:
        elapsed = f"to_seconds({count} * {int((second - first).total_seconds())})"
    start = f"TIMESTAMP '{first}' + {elapsed}"
    return start if base in ("h", "min", "s") else f"CAST({start} AS DATE)"


def _parts(file: Path, column: str) -> Iterator[Any]:
    with _opened(file) as parquet:
        yield from (batch[0] for batch in parquet.iter_batches(columns=[column]))


@contextmanager
def _opened(file: Path) -> Iterator[Any]:
    import pyarrow.parquet

    try:
        with file.open("rb") as content:
            yield pyarrow.parquet.ParquetFile(content)
    except (pyarrow.ArrowException, OSError, ValueError) as error:
        raise AuditError("damaged_file", source=file, cause=error) from None
