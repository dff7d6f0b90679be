"""The values in each column of a source, with how many rows have each."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from ..columns import Column
from ..compiler.templates import render
from ..drafts.drafting import with_attributes
from ..engines import DuckDBStore, Engine, open_store
from ..migrations import migrated_audit
from ..runs.rerun import resolve_stored
from ..sources.opening import opened
from ..sources.preview import MOST_LEVELS
from ..sources.source import Source
from ..spec.loading import draft_spec
from ..spec.values import Label, label_key

# One value may have several spellings.
MOST_SPELLINGS = 4 * MOST_LEVELS


class Value(NamedTuple):
    # Its commonest spelling.
    value: str
    people: int


@dataclass
class ColumnValues:
    # Commonest first. Blank cells are not among them.
    values: list[Value]
    # Whether the column has no others.
    is_complete: bool

    def matching(self, label: Label) -> Value | None:
        """The value that a spec would mean by this label."""
        return self._by_key.get(label_key(label))

    @property
    def in_order(self) -> list[str] | None:
        """All of them, by size if they are numbers and otherwise by spelling. None if there are too many."""
        if not self.is_complete:
            return None
        spellings = sorted(found.value for found in self.values)
        try:
            return sorted(spellings, key=float)
        except ValueError:
            return spellings

    @cached_property
    def _by_key(self) -> dict[str, Value]:
        return {label_key(found.value): found for found in self.values}


@dataclass
class FoundValues:
    rows: int
    columns: dict[str, ColumnValues]


def found_values(
    source: Any, *, table: str | None = None, rows_of: str | None = None, schema: str | None = None, **reading: Any
) -> FoundValues:
    """Each column's commonest values. With `rows_of`, `source` is a database, and the rows are that audit's."""
    if rows_of is None:
        with opened(DuckDBStore(None), source, table, reading) as (engine, rows):
            return _found(engine, rows)
    store, record = migrated_audit(open_store(source, schema), rows_of)
    with store.writing() as engine, engine.working():
        is_remote = not isinstance(store, DuckDBStore)
        return _found(
            engine, resolve_stored(engine, record, draft_spec(record.declared_spec), is_remote, with_attributes)[0]
        )


def _found(engine: Engine, source: Source) -> FoundValues:
    with engine.explaining(f"Cannot count the values of {source.label}"):
        rows = engine.rows(f"SELECT count(*) AS n FROM {source.relation}")[0]["n"]
        return FoundValues(rows, {column.name: _values(engine, source, column) for column in source.columns})


def _values(engine: Engine, source: Source, column: Column) -> ColumnValues:
    context = {"column": column, "relation": source.relation, "most": MOST_SPELLINGS}
    spellings = engine.rows(render("sources/commonest", engine.dialect, **context))
    merged: dict[str, Value] = {}
    for row in spellings:
        if key := label_key(row["written"] or ""):
            first = merged.get(key, Value(row["written"], 0))
            merged[key] = Value(first.value, first.people + row["people"])
    values = sorted(merged.values(), key=lambda found: -found.people)
    is_cut_off = bool(spellings) and spellings[0]["spellings"] > MOST_SPELLINGS
    return ColumnValues(values[:MOST_LEVELS], not is_cut_off and len(values) <= MOST_LEVELS)
