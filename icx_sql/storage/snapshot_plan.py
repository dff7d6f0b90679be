"""What a snapshot holds of one audit, with every digit of its ids and of the source's numbers."""

from ..columns import Column
from ..compiler.limits import attribute_limits
from ..compiler.relations import RelationInfo
from ..engines import Engine
from .listing import finish_listing, listing_tables
from .pair_list import pair_tables
from .record import Record
from .repairs import own_repair_tables
from .snapshot_reader import SnapshotReader, SnapshotRecord
from .snapshot_table import Table, stored_table

_INDEXES = {
    "scores": ["consistency, id", "flagged", "outcome"],
    "flagged": ["outcome"],
    "situation": ["significant DESC, difference DESC, id, attribute"],
    "matches": ["difference, id", "attribute, value, difference, id"],
}
_ID_COLUMNS = ("id", "neighbour_id", "comparator_id")
_WITH_SOURCE_COLUMNS = ("individuals", "excluded", "flagged")
_DIALECT = SnapshotReader.dialect


class AuditPlan:
    """Its `tables` can be copied in any order. `finish` then adds what reads them."""

    def __init__(self, engine: Engine, record: Record) -> None:
        self._engine, self._record, self._copy = engine, record, SnapshotRecord(record.facts)
        self._source_types = types = _exact_types(engine, f"{record.name}_individuals")
        # Ids are joined, so every table holds them in the same way.
        self._id_types = dict.fromkeys(_ID_COLUMNS, types["id"]) if "id" in types else {}
        self._views = [relation for relation, info in record.relations.items() if self._stays_a_view(relation, info)]
        self.tables = [
            *(stored_table(engine, name, info.order) for name, info in own_repair_tables(record).items()),
            *(self._table(name, info) for name, info in record.relations.items() if name not in self._views),
            *listing_tables(engine, record, self._id_types),
            *pair_tables(engine, record, self._id_types),
        ]

    def finish(self, snapshot: SnapshotReader) -> None:
        for relation in self._views:
            view = self._copy.query(snapshot, f"results/{relation}", pairs=None, limits_of=attribute_limits)
            snapshot.connection.execute(f"CREATE VIEW {self._copy.tables(snapshot)[relation]} AS\n{view}")
        finish_listing(self._engine, snapshot, self._copy)

    def _table(self, relation: str, info: RelationInfo) -> Table:
        name, types = f"{self._record.name}_{relation}", self._id_types
        if relation == "individuals":
            types = self._source_types
        elif relation in _WITH_SOURCE_COLUMNS:
            own_id = {"id": types["id"]} if types and relation == "flagged" else {}
            types = _exact_types(self._engine, name) | own_id
        table = stored_table(self._engine, name, info.order, types)
        # A case looks its rows up by id, in every table that has one. The rows of one id are already in their order.
        indexes = ["id"] if "id" in table.columns and relation != "cells" else []
        if relation == "individuals":
            indexes += [_DIALECT.quote(field.stored) for field in self._copy.model.protected]
        table.indexes = indexes + _INDEXES.get(relation, [])
        return table

    def _stays_a_view(self, relation: str, info: RelationInfo) -> bool:
        # Source columns may have other names in SQLite, so a view of them is copied.
        if info.kind != "VIEW" or relation in _WITH_SOURCE_COLUMNS:
            return False
        # An audit that lacks what the view needs has no rows in it, and its template does not apply.
        engine, name = self._engine, f"{self._record.name}_{relation}"
        with engine.explaining(f"Cannot read {name}"):
            first_row = f"SELECT 1 AS one FROM {engine.dialect.result_name(name)} LIMIT 1"
            return not info.needs or bool(engine.rows(first_row))


def _exact_types(engine: Engine, name: str) -> dict[str, str]:
    """For each column of integers or decimals, a type that loses nothing: text, if SQLite's numbers are too short."""
    dialect, table = engine.dialect, engine.dialect.result_name(name)
    numbers = [column for column in engine.columns(table) if column.kind in ("integer", "decimal")]

    def too_long(column: Column) -> str:
        value = dialect.quote(column.name)
        if column.kind == "integer":
            return f"{value} < -{2**63 - 1} OR {value} > {2**63 - 1}"
        # A double is sure to keep 15 digits, and an integer 18.
        text = dialect.as_text(value, column.kind)
        digits = f"length(replace(replace({text}, '-', ''), '.', ''))"
        return f"{digits} > CASE WHEN {text} LIKE '%.%' THEN 15 ELSE 18 END"

    if not numbers:
        return {}
    tests = ", ".join(f"max(CASE WHEN {too_long(c)} THEN 1 ELSE 0 END) AS icx_{i}" for i, c in enumerate(numbers))
    with engine.explaining(f"Cannot read {name}"):
        found = engine.rows(f"SELECT {tests} FROM {table}")[0].values()
    return {
        column.name: "TEXT" if is_long else "INTEGER" if column.kind == "integer" else "NUMERIC"
        for column, is_long in zip(numbers, found, strict=True)
    }
