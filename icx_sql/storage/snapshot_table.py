"""One table of a snapshot: its columns and indexes, and the query that gives its rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..columns import Column
from ..dialects.sqlite import distinct_names
from ..engines import Engine
from .snapshot_reader import SnapshotReader

_TYPES = {"integer": "INTEGER", "boolean": "INTEGER", "double": "REAL", "decimal": "REAL"}
_SQLITE = SnapshotReader.dialect
# A row, or an entry of an index, takes about as long to write as this many cells.
_CELLS_PER_ENTRY = 3


@dataclass
class Table:
    name: str
    # The type that each column declares.
    columns: dict[str, str]
    query: str = ""
    # Only for sharing out the work and showing progress, so it may be a guess.
    rows: int = 0
    indexes: Sequence[str] = ()
    # For a table that is stored in the order of a key, and has no rowid. Its ids are unique.
    key: str | None = None

    @property
    def quoted(self) -> str:
        return _SQLITE.result_name(self.name)

    @property
    def definition(self) -> str:
        declared = ", ".join(f"{_SQLITE.quote(name)} {kind}" for name, kind in self.columns.items())
        if self.key:
            return f"CREATE TABLE {self.quoted} ({declared}, PRIMARY KEY ({self.key})) WITHOUT ROWID"
        return f"CREATE TABLE {self.quoted} ({declared})"

    @property
    def index_definitions(self) -> list[str]:
        return [
            f"CREATE {'UNIQUE INDEX' if self.key and columns == 'id' else 'INDEX'} "
            f"{_SQLITE.result_name(f'{self.name} {number}')} ON {self.quoted} ({columns})"
            for number, columns in enumerate(self.indexes)
        ]

    @property
    def row_effort(self) -> int:
        return len(self.columns) + _CELLS_PER_ENTRY

    @property
    def index_effort(self) -> int:
        return self.rows * _CELLS_PER_ENTRY

    @property
    def effort(self) -> int:
        return self.rows * self.row_effort + len(self.indexes) * self.index_effort


def exact_number(text: str) -> int | float:
    """For a NUMERIC column, whose query gives text. SQLite could misread the last bit of that."""
    return int(text) if text.lstrip("-").isdecimal() else float(text)


def stored_table(engine: Engine, name: str, order: str, exact_types: Mapping[str, str] | None = None) -> Table:
    """The copy of a table or view of the same name."""
    relation = engine.dialect.result_name(name)
    table = table_from(engine, name, relation, order, exact_types)
    with engine.explaining(f"Cannot read {name}"):
        table.rows = engine.rows(f"SELECT count(*) AS n FROM {relation}")[0]["n"]
    return table


def table_from(
    engine: Engine, name: str, relation: str, order: str, exact_types: Mapping[str, str] | None = None
) -> Table:
    """`relation` is a table's name, or a query in brackets. A column that `exact_types` lacks gets its usual type."""
    dialect = engine.dialect
    with engine.explaining(f"Cannot read {name}"):
        columns = engine.columns(f"{relation} AS stored")
    types = [(exact_types or {}).get(column.name) or _TYPES.get(column.kind, "TEXT") for column in columns]

    def cell(column: Column, declared: str) -> str:
        value = f"stored.{dialect.quote(column.name)}"
        if declared == "REAL":
            return dialect.as_number(value, column.kind)
        return value if declared == "INTEGER" else dialect.as_text(value, column.kind)

    cells = ", ".join(f"{cell(column, types[place])} AS icx_{place}" for place, column in enumerate(columns))
    names = distinct_names([column.name for column in columns])
    query = f"SELECT {cells} FROM {relation} AS stored ORDER BY {order}"
    return Table(name, dict(zip(names, types, strict=True)), query)
