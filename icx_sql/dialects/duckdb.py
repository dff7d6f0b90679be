"""DuckDB's spelling."""

import glob
from collections.abc import Iterable
from pathlib import Path

from ..columns import Kind
from .base import Dialect


class DuckDBDialect(Dialect):
    name = "duckdb"
    has_fast_floats = True
    batch_scale = 1
    nan_text = "'nan'"
    spaces = r"[\s\pZ\x{FEFF}\x{200B}]"
    now = "make_timestamp(epoch_us(now()))"
    catalogue = """(
  SELECT table_name AS name, comment, database_name, schema_name FROM duckdb_tables()
  UNION ALL SELECT view_name, comment, database_name, schema_name FROM duckdb_views() WHERE NOT internal
) WHERE database_name = current_database() AND schema_name = current_schema()"""

    # The search is written with the small side of each join on the right, and its filters run
    # faster after a join than inside it. Pull-up without push-down would turn joins into products.
    search_settings = (("disabled_optimizers", "join_order,build_side_probe_side,filter_pushdown,filter_pullup"),)

    def __init__(self, schema: str | None = None, workspace: str | None = None) -> None:
        """`workspace` is an attached database for scratch tables; without one they are temporary."""
        super().__init__(schema)
        self.workspace = workspace

    def scratch_name(self, name: str) -> str:
        return f"{self.workspace}.{name}" if self.workspace else super().scratch_name(name)

    def file(self, path: Path) -> str:
        """DuckDB would take brackets and stars in a file's name for a pattern."""
        return self.string(glob.escape(str(path)))

    def as_text(self, value: str, kind: Kind) -> str:
        text = super().as_text(value, kind)
        # A type with no room for a whole part prints 0.9 as .9.
        return self.replace(text, r"^(-?)\.", r"\10.") if kind == "decimal" else text

    def grouping(self, value: str, kind: Kind) -> str:
        return value

    def epoch(self, value: str) -> str:
        return f"epoch({value})"

    def try_strptime(self, text: str, formats: Iterable[str], kind: Kind) -> str:
        # By way of the epoch, a zoned time becomes UTC whatever this machine's zone is.
        moment = f"try_strptime({text}, [{', '.join(map(self.string, formats))}])"
        return f"CAST(make_timestamp(epoch_us({moment})) AS {self.type_of(kind)})"

    def normalise(self, text: str) -> str:
        return f"nfc_normalize({text})"

    def matches(self, text: str, pattern: str) -> str:
        return f"regexp_full_match({text}, {self.string(pattern)})"

    def hash60(self, text: str) -> str:
        return f"CAST('0x' || substr(md5({text}), 1, 15) AS BIGINT)"

    def divide(self, dividend: str, divisor: int) -> str:
        return f"({dividend} // {divisor})"

    def shifted(self, bits: str, left: int) -> str:
        # DuckDB multiplies faster than it shifts left.
        return f"({bits} * {2**left})" if left > 0 else super().shifted(bits, left)

    def nth_smallest(self, value: str, n: str, at_most: int) -> str:
        return f"min({value}, {at_most})[{n}]"

    def smallest(self, value: str, count: int) -> str:
        # min(value, count) would set aside room for `count` values in every group, and most hold one.
        return f"CASE WHEN count(*) > {count} THEN list_sort(list({value}))[:{count}] ELSE list({value}) END"

    def series(self, first: str, last: str) -> str:
        return f"unnest(generate_series({first}, {last}))"

    def stored_order(self, columns: str) -> str:
        return f"ORDER BY {columns}"

    def create_scratch(self, name: str, select: str) -> list[str]:
        return [f"CREATE {'' if self.workspace else 'TEMPORARY '}TABLE {name} AS\n{select}"]

    def create_scratch_view(self, name: str, select: str) -> list[str]:
        return [f"CREATE {'' if self.workspace else 'TEMPORARY '}VIEW {name} AS\n{select}"]

    def raise_if_any(self, messages: str) -> str:
        # A DuckDB client may skip a SELECT whose result nobody fetches, but never a SET.
        problems = f"SELECT error(string_agg(message, ' ')) FROM (\n{messages}\n) HAVING count(*) > 0"
        return f"SET VARIABLE icx_check = ({problems})"

    def require_scratch(self, names: list[str]) -> list[str]:
        # A query that fails to bind does not abort a DuckDB transaction, and the shell carries on.
        listed = ", ".join(map(self.string, names))
        found = f"FROM duckdb_tables() WHERE temporary AND table_name IN ({listed})"
        return [
            self.raise_if_any(f"SELECT 'An earlier step failed.' AS message {found} HAVING count(*) < {len(names)}")
        ]
