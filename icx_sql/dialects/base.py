"""The SQL fragments that templates ask for. Defaults are what most engines accept."""

import math
from collections.abc import Collection, Iterable
from typing import NamedTuple, Self

from ..columns import Column, Kind
from ..errors import AuditError


class Numbering(NamedTuple):
    """How to number rows in order. Numbers rise by one within a window, which starts at `offset`."""

    select: str
    number: str
    window: str
    offset: str


class Dialect:
    name: str
    double = "DOUBLE"
    text = "VARCHAR"
    # A whole number of up to 38 digits.
    wide_integer = "DECIMAL(38, 0)"
    # Single precision speeds up the bounds only where the engine is vectorised.
    has_fast_floats = False
    materialized = "MATERIALIZED "
    # Ends a subquery whose columns the engine would otherwise compute twice: in a filter, and again for the result.
    fence = "OFFSET 0"
    # Whether `numbering` leaves no gaps.
    numbers_densely = True
    nan_text = "'NaN'"
    # A regular expression for any Unicode space, or a byte-order mark.
    spaces: str
    now = "CURRENT_TIMESTAMP"
    engine_version = "version()"
    # A relation of (name, comment) for the tables and views of the schema that holds the results.
    catalogue: str
    # Settings that hold for a whole run, and while the search runs.
    session_settings: tuple[tuple[str, str], ...] = ()
    search_settings: tuple[tuple[str, str], ...] = ()
    # Whether a search setting reaches the database's other connections too.
    shares_settings = False

    # Whether a number must be quoted to match a stored one, and whether a user can choose the results' schema.
    quotes_numbers = False
    takes_schema = True

    # How many times as large as DuckDB's a batch may be.
    batch_scale: int
    # The most batches that later steps may read through a view. More are copied into one table.
    most_batches_in_view = math.inf
    # Where every pair is dear, a finer tree pays: the most points in a leaf, and the most children of a node.
    tree_limits: tuple[int, int] | None = None
    # Whether tables can be replaced inside a transaction. If not, they are built under other names first.
    transactional = True

    def __init__(self, schema: str | None = None) -> None:
        """`schema` holds the results. Only a script has none: it uses the current schema of whoever runs it."""
        self.schema = schema

    def finish(self, sql: str) -> str:
        """The last word on a rendered template."""
        return sql

    # Names and literals

    def quote(self, name: str) -> str:
        return '"' + name.replace('"', '""') + '"'

    def cell(self, column: Column) -> str:
        """A column of the source."""
        return f"CAST({self.quote(column.name)} AS {column.cast})" if column.cast else self.quote(column.name)

    def string(self, value: str) -> str:
        return "'" + value.replace("'", "''") + "'"

    def number(self, value: float) -> str:
        """With an exponent, a literal is a double and not a decimal."""
        digits = repr(float(value))
        return digits if "e" in digits else digits.removesuffix(".0") + "e0"

    def result_name(self, name: str) -> str:
        return f"{self.quote(self.schema)}.{self.quote(name)}" if self.schema else self.quote(name)

    def name_in_view(self, name: str) -> str:
        """How a stored view refers to a result beside it."""
        return self.result_name(name)

    def table_name(self, written: str) -> str:
        """`schema.table` as a user writes it."""
        return ".".join(map(self.quote, written.split(".")))

    def for_audit(self, name: str) -> Self:
        """Where scratch tables outlive a session, each audit needs names of its own."""
        return self

    def scratch_name(self, name: str) -> str:
        return f"icx_work_{name}"

    def staged_name(self, name: str) -> str:
        """A table that is renamed to become a result."""
        return self.scratch_name(name)

    # Values

    def type_of(self, kind: Kind) -> str:
        own = {"integer": "BIGINT", "double": self.double, "text": self.text}
        return own.get(kind, kind.upper())

    def null(self, kind: Kind) -> str:
        return f"CAST(NULL AS {self.type_of(kind)})"

    def to_text(self, value: str) -> str:
        return f"CAST({value} AS {self.text})"

    def as_text(self, value: str, kind: Kind) -> str:
        """A value as people write it: no NaN, and no zeros after the last decimal."""
        if kind == "text":
            return value
        text = self.to_text(value)
        if kind == "double":
            whole = f"CASE WHEN {value} = floor({value}) THEN {self.to_text(self.whole(value))} ELSE {text} END"
            return f"CASE WHEN abs({value}) < 1e15 THEN {whole} ELSE nullif({text}, {self.nan_text}) END"
        if kind == "decimal":
            shortest = self.replace(text, r"(?:(\.[0-9]*[1-9])|\.)0*$", r"\1")
            # A single-precision zero may have a sign.
            return f"CASE WHEN {value} = 0 THEN '0' ELSE nullif({shortest}, {self.nan_text}) END"
        return text

    def grouping(self, value: str, kind: Kind) -> str:
        """What to group by for a column's distinct spellings. Its own type might take `a` and `A` for one."""
        return self.as_text(value, kind)

    def as_number(self, value: str, kind: Kind) -> str:
        """A double, with NaN as NULL and a time as seconds since 1970."""
        if kind in ("date", "timestamp"):
            return self.epoch(value)
        if kind in ("integer", "boolean"):
            return f"CAST({f'CAST({value} AS INTEGER)' if kind == 'boolean' else value} AS {self.double})"
        exact = self.to_text(value) if kind == "decimal" else value
        return f"nullif(CAST({exact} AS {self.double}), CAST('NaN' AS {self.double}))"

    def epoch(self, value: str) -> str:
        raise NotImplementedError

    def try_cast(self, value: str, kind: Kind) -> str:
        return f"TRY_CAST({value} AS {self.type_of(kind)})"

    def try_strptime(self, text: str, formats: Iterable[str], kind: Kind) -> str:
        raise AuditError(f"On {self.name}, dates in text must be written like 2024-07-31. Store them as dates.")

    def by_code_point(self, text: str) -> str:
        return text

    # Text

    def trim(self, text: str) -> str:
        return self.replace(text, f"^{self.spaces}+|{self.spaces}+$", "")

    def normalise(self, text: str) -> str:
        raise NotImplementedError

    def lower(self, text: str) -> str:
        return f"lower({text})"

    def matches(self, text: str, pattern: str) -> str:
        """Whether the whole text matches."""
        raise NotImplementedError

    def replace(self, text: str, pattern: str, replacement: str) -> str:
        return f"regexp_replace({text}, {self.string(pattern)}, {self.string(replacement)}, 'g')"

    def joined(self, text: str, separator: str, order: str) -> str:
        """An aggregate: the texts in order, joined."""
        return f"string_agg({text}, {self.string(separator)} ORDER BY {order})"

    def concatenated(self, texts: list[str]) -> str:
        """The texts with a separator that data does not hold. Engines cap a call's arguments at 100."""
        if len(texts) > 50:
            texts = [self.concatenated(texts[start : start + 50]) for start in range(0, len(texts), 50)]
        return f"concat_ws(chr(31), {', '.join(texts)})"

    def hash60(self, text: str) -> str:
        """The first 60 bits of the MD5 digest."""
        raise NotImplementedError

    # Integers and bits

    def divide(self, dividend: str, divisor: int) -> str:
        """The whole part, for a dividend that is not negative."""
        return f"({dividend} / {divisor})"

    def whole(self, value: str) -> str:
        return f"CAST(floor({value}) AS BIGINT)"

    def nearest_whole(self, value: str) -> str:
        """Still a double, so that no value is too large."""
        return f"floor({value} + 0.5e0)"

    def xor(self, left: str, right: str) -> str:
        return f"xor({left}, {right})"

    def shifted(self, bits: str, left: int) -> str:
        return f"({bits} << {left})" if left >= 0 else f"({bits} >> {-left})"

    def bit(self, place: str) -> str:
        return f"(CAST(1 AS BIGINT) << ({place}))"

    def bit_count(self, mask: str) -> str:
        return f"bit_count({mask})"

    # Lists and ranks

    def nth_smallest(self, value: str, n: str, at_most: int) -> str:
        """An aggregate: the n-th smallest value, counting from 1, or NULL when there are fewer."""
        raise NotImplementedError

    def values_at_least(self, value: str, by: str, count: int) -> str:
        """An aggregate: a list of the values of the `count` rows in which `by` is least."""
        raise NotImplementedError

    def element(self, values: list[str], place: str) -> str:
        """One of some constants, counting from 1."""
        return f"(ARRAY[{', '.join(values)}])[{place}]"

    def value_at_max(self, value: str, by: str) -> str:
        return f"max_by({value}, {by})"

    def numbering(self, relation: str, order: str) -> Numbering:
        window = f"ORDER BY {order}"
        return Numbering(f"SELECT * FROM {relation}", f"row_number() OVER ({window})", window, "0")

    def unnest(self, values: str) -> str:
        return f"unnest({values})"

    def series(self, first: str, last: str) -> str:
        """In a select list: one row for each integer from `first` to `last`."""
        raise NotImplementedError

    def stored_order(self, columns: str) -> str:
        """An ORDER BY for a stored table, where the engine keeps that order and gains from it."""
        return ""

    # Statements

    def create_scratch(self, name: str, select: str) -> list[str]:
        return [f"CREATE TEMPORARY TABLE {name} AS\n{select}"]

    def create_scratch_view(self, name: str, select: str) -> list[str]:
        return [f"CREATE TEMPORARY VIEW {name} AS\n{select}"]

    def drop(self, kind: str, name: str) -> str:
        return f"DROP {kind} IF EXISTS {name}"

    def drop_result(self, kind: str, name: str) -> list[str]:
        """Statements that make way for a result. They must not reach a namesake in any other schema."""
        return [self.drop(kind, self.result_name(name))]

    def pin_schema(self) -> list[str]:
        """Statements after which a script's bare names mean those of the current schema."""
        return []

    def analyse(self, table: str) -> list[str]:
        """Statements that gather a new table's statistics, where the engine does not."""
        return []

    def create_result(self, kind: str, name: str, select: str, comment: str) -> list[str]:
        return [f"CREATE {kind} {name} AS\n{select}", f"COMMENT ON {kind} {name} IS {self.string(comment)}"]

    def create_register(self, table: str, row: str, comment: str) -> list[str]:
        return [
            f"CREATE TABLE IF NOT EXISTS {table} AS\n{row} WHERE FALSE",
            f"COMMENT ON TABLE {table} IS {self.string(comment)}",
        ]

    def rename(self, old: str, new: str) -> str:
        return f"ALTER TABLE {old} RENAME TO {new}"

    def replace_registered(self, table: str, audit_name: str, row: str) -> list[str]:
        return [
            f"DELETE FROM {table} WHERE lower(name) = lower({self.string(audit_name)})",
            f"INSERT INTO {table}\n{row}",
        ]

    def unregister(self, table: str, audit_name: str) -> str:
        return f"DELETE FROM {table} WHERE name = {self.string(audit_name)}"

    def raise_if_any(self, messages: str) -> str:
        """A statement that fails with the `message` of any row of a query."""
        raise NotImplementedError

    def require_scratch(self, names: list[str]) -> list[str]:
        """Statements that stop a script before it publishes, unless these scratch tables were made."""
        return []

    def setting(self, key: str, value: str) -> str:
        return f"SET {key} = {self.string(value)}"

    def probes(self, audit_name: str, relations: Collection[str]) -> list[str] | None:
        """Where a script cannot query the catalogue: statements that fail if the audit's names are taken."""
        return None

    def script_frame(self) -> tuple[list[str], list[str]]:
        """The statements that open and close a script."""
        return ["BEGIN"], ["COMMIT"]
