"""A first look at a table: its size, its first rows and its columns' values."""

from dataclasses import dataclass

from ..columns import Column, fold_name
from ..engines import Engine, Reader
from ..problems import PYTHON, Problem
from .source import Source

PREVIEW_ROWS = 8
# A column with more values than this is not offered as a list to pick from or to put in order.
MOST_LEVELS = 60


@dataclass
class Preview:
    rows: int
    first_rows: list[list[str | None]]
    # Each column's distinct values, or None if it has too many.
    levels: dict[str, list[str] | None]
    notices: list[str]
    # The notices as data.
    causes: list[Problem]


def levels_of(reader: Reader, relation: str, column: Column, sql_name: str) -> list[str] | None:
    """A column's distinct values in their natural order, or None if it has too many."""
    value = reader.dialect.quote(sql_name)
    distinct = f"SELECT DISTINCT {value} FROM {relation} WHERE {value} IS NOT NULL LIMIT {2 * MOST_LEVELS + 1}"
    rows = reader.rows(f"SELECT {reader.dialect.as_text(value, column.kind)} AS level FROM ({distinct}) AS found")
    spellings = sorted(row["level"].strip() for row in rows if row["level"])
    levels = list({fold_name(level): level for level in reversed(spellings) if level}.values())[::-1]
    if len(rows) > 2 * MOST_LEVELS or len(levels) > MOST_LEVELS:
        return None
    try:
        return sorted(levels, key=float)
    except ValueError:
        return levels


def preview_of(engine: Engine, source: Source) -> Preview:
    dialect = engine.dialect
    cells = ", ".join(
        f"{dialect.as_text(dialect.cell(column), column.kind)} AS icx_{position}"
        for position, column in enumerate(source.columns)
    )
    first = engine.rows(f"SELECT {cells} FROM {source.relation} LIMIT {PREVIEW_ROWS}")
    return Preview(
        engine.rows(f"SELECT count(*) AS n FROM {source.relation}")[0]["n"],
        [list(row.values()) for row in first],
        {column.name: levels_of(engine, source.relation, column, column.name) for column in source.columns},
        [PYTHON.sentence(notice) for notice in source.notices],
        source.notices,
    )
