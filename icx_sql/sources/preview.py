"""A first look at a table: its size, its first rows and its columns' values."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from ..columns import Column, fold_name
from ..compiler.templates import render
from ..engines import Engine, Reader
from ..problems import PYTHON, Problem
from ..spec.values import Label, label_key
from .source import Source

PREVIEW_ROWS = 8
# A column with more values than this is not offered as a list to pick from or to put in order.
MOST_LEVELS = 60
# One value may have several spellings.
_MOST_SPELLINGS = 4 * MOST_LEVELS


@dataclass
class Preview:
    rows: int
    first_rows: list[list[str | None]]
    # Each column's distinct values, or None if it has too many.
    levels: dict[str, list[str] | None]
    notices: list[str]
    # The notices as data.
    causes: list[Problem]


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
        return _in_order(sorted(found.value for found in self.values)) if self.is_complete else None

    @cached_property
    def _by_key(self) -> dict[str, Value]:
        return {label_key(found.value): found for found in self.values}


@dataclass
class FoundValues:
    rows: int
    columns: dict[str, ColumnValues]


def levels_of(reader: Reader, relation: str, column: Column, sql_name: str) -> list[str] | None:
    """A column's distinct values in their natural order, or None if it has too many."""
    value = reader.dialect.quote(sql_name)
    distinct = f"SELECT DISTINCT {value} FROM {relation} WHERE {value} IS NOT NULL LIMIT {2 * MOST_LEVELS + 1}"
    rows = reader.rows(f"SELECT {reader.dialect.as_text(value, column.kind)} AS level FROM ({distinct}) AS found")
    spellings = sorted(row["level"].strip() for row in rows if row["level"])
    levels = list({fold_name(level): level for level in reversed(spellings) if level}.values())[::-1]
    return None if len(rows) > 2 * MOST_LEVELS or len(levels) > MOST_LEVELS else _in_order(levels)


def _in_order(texts: list[str]) -> list[str]:
    try:
        return sorted(texts, key=float)
    except ValueError:
        return texts


def preview_of(engine: Engine, source: Source) -> Preview:
    dialect = engine.dialect
    cells = ", ".join(
        f"{dialect.as_text(dialect.cell(column), column.kind)} AS icx_{position}"
        for position, column in enumerate(source.columns)
    )
    first = engine.rows(f"SELECT {cells} FROM {source.relation} LIMIT {PREVIEW_ROWS}")
    return Preview(
        engine.count(source.relation),
        [list(row.values()) for row in first],
        {column.name: levels_of(engine, source.relation, column, column.name) for column in source.columns},
        [PYTHON.sentence(notice) for notice in source.notices],
        source.notices,
    )


def values_of(engine: Engine, source: Source) -> FoundValues:
    with engine.explaining(f"Cannot count the values of {source.label}"):
        rows = engine.count(source.relation)
        return FoundValues(rows, {column.name: _commonest(engine, source, column) for column in source.columns})


def _commonest(engine: Engine, source: Source, column: Column) -> ColumnValues:
    context = {"column": column, "relation": source.relation, "limit": _MOST_SPELLINGS + 1}
    spellings = engine.rows(render("sources/commonest", engine.dialect, **context))
    merged: dict[str, Value] = {}
    for row in spellings[:_MOST_SPELLINGS]:
        if key := label_key(row["written"] or ""):
            first = merged.get(key, Value(row["written"], 0))
            merged[key] = Value(first.value, first.people + row["people"])
    values = sorted(merged.values(), key=lambda found: -found.people)
    return ColumnValues(values[:MOST_LEVELS], len(spellings) <= _MOST_SPELLINGS and len(values) <= MOST_LEVELS)
