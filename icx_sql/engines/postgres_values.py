"""Convert PostgreSQL's values, including those that Python's or Arrow's types cannot hold."""

from decimal import Decimal
from functools import cache
from typing import TYPE_CHECKING, Any

from ..columns import Kind

if TYPE_CHECKING:
    import pyarrow

# DuckDB's limit.
_DECIMAL_DIGITS = 38
# The days and microseconds that DuckDB reads as infinity.
_INFINITY = {"date": 2**31 - 1, "timestamp": 2**63 - 1}


def lenient(cursor: Any) -> Any:
    """Make a cursor give a time that Python cannot hold, such as infinity, as PostgreSQL writes it."""
    for type_name in ("date", "time", "timetz", "timestamp", "timestamptz", "interval"):
        cursor.adapters.register_loader(type_name, _lenient_loader())
    return cursor


@cache
def _lenient_loader() -> type:
    import psycopg
    from psycopg.adapt import Loader

    class LenientLoader(Loader):  # type: ignore[misc]
        def __init__(self, oid: int, context: Any = None) -> None:
            super().__init__(oid, context)
            usual: Any = psycopg.adapters.get_loader(oid, self.format)
            self._usual = usual(oid, context)

        def load(self, data: Any) -> Any:
            try:
                return self._usual.load(data)
            except psycopg.DataError:
                return bytes(data).decode()

    return LenientLoader


def arrow_array(values: list[Any], kind: Kind, alias: str) -> "pyarrow.Array":
    """`alias` is Arrow's name for the type. It is empty for `numeric` and `timestamptz`."""
    import pyarrow

    if kind == "decimal" and not alias:
        return pyarrow.array(_fitting_decimals(values))
    if kind in _INFINITY:
        infinite = {"infinity": _INFINITY[kind], "-infinity": -_INFINITY[kind]}
        times = [infinite.get(value, value) for value in values]
        if not any(isinstance(time, str) for time in times):
            return pyarrow.array(times, pyarrow.type_for_alias(alias) if alias else pyarrow.timestamp("us", "UTC"))
    elif kind != "other":
        return pyarrow.array(values, pyarrow.type_for_alias(alias))
    return pyarrow.array([None if value is None else str(value) for value in values], pyarrow.string())


def _fitting_decimals(values: list[Decimal | None]) -> list[Any]:
    """As they are if a DECIMAL holds them all. If not, whole numbers become text, as they may be ids."""
    present = [value for value in values if value is not None]
    if all(value.is_finite() for value in present):
        whole_digits = max((max(value.adjusted() + 1, 0) for value in present), default=0)
        decimals = max((-int(value.as_tuple().exponent) for value in present), default=0)
        if whole_digits + decimals <= _DECIMAL_DIGITS:
            return values
        if all(value == value.to_integral_value() for value in present):
            return [None if value is None else f"{value:.0f}" for value in values]
    return [None if value is None else float(value) for value in values]
