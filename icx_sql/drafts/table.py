"""A source's columns and their values, before any spec says how to read them."""

import re
from collections import Counter
from collections.abc import Mapping
from functools import cached_property
from typing import Any, NamedTuple

from ..columns import TIME_KINDS, Column, Reading
from ..compiler.templates import render
from ..engines import Engine, Row
from ..sources import readings
from ..sources.conditions import conditions_for, only_meeting
from ..sources.names import with_source_names
from ..sources.source import Source
from ..sources.survey import survey_fully, without_listed
from ..spec import Label
from ..spec.loader import Draft, draft_spec
from ..spec.values import label_key

# The most spellings that are fetched from one column.
MOST_VALUES = 200


class Value(NamedTuple):
    text: str
    people: int
    # In a column of dates, whether it is a date.
    is_number: bool

    @property
    def label(self) -> Label:
        """As a spec would write it."""
        return int(self.text) if re.fullmatch(readings.INTEGER.pattern, self.text) else self.text


class Positives(NamedTuple):
    """A column's numbers that are above 0. If there are none, each of these is 0."""

    people: int
    lowest: float
    highest: float
    commonest: float
    # How many people have more than the commonest.
    above: int


class Table:
    def __init__(self, engine: Engine, source: Source) -> None:
        self.engine, self.source = engine, source
        self.contents = survey_fully(engine, source, source.columns, {column.name for column in source.columns})
        self.columns = [c for c in source.columns if c.name not in source.unnamed or self.contents[c.name].present]
        self._values: dict[str, list[Value]] = {}
        self._positives: dict[str, Positives] = {}

    @cached_property
    def rows(self) -> int:
        return self.engine.count(self.source.relation)

    def query(self, template: str, **context: Any) -> list[Row]:
        with self.engine.explaining("Cannot read the source"):
            return self.engine.rows(render(template, self.engine.dialect, relation=self.source.relation, **context))

    def meeting(self, draft: Draft) -> "Table":
        """Only the rows that meet the conditions of a spec."""
        spec = with_source_names(draft, self.source)
        kept = only_meeting(self.engine, self.source, conditions_for(self.engine, self.source, spec, []))
        return self if kept is self.source else Table(self.engine, kept)

    def without(self, missing_values: list[Label]) -> "Table":
        """With these values emptied."""
        rest = without_listed(self.engine, self.source, {column.name: missing_values for column in self.columns})
        return self if rest is self.source else Table(self.engine, rest)

    def column(self, name: str) -> Column:
        return next(column for column in self.source.columns if column.name == name)

    def best_reading(self, column: Column) -> Reading:
        """The one that fits most cells. Where 7.538 fits either way, a file with semicolons has it for thousands."""
        found, source = self.contents[column.name], self.source
        has_commas = source.options.decimal == "," or (not source.options.decimal and source.delimiter == ";")
        likeliest = [readings.FORMATTED[","]] if has_commas and readings.FORMATTED[","] in found.fitting else []
        return max((*likeliest, readings.NUMBER, *found.fitting), key=found.count)

    def number_count(self, column: Column) -> int:
        """How many of its cells are numbers. Dates do not count."""
        reading = self.best_reading(column)
        return 0 if reading.kind in TIME_KINDS else self.contents[column.name].count(reading)

    def values(self, column: Column) -> list[Value]:
        """Words before numbers, and the commonest first. Spellings that a spec takes for one value are one."""
        if column.name not in self._values:
            rows = self.query("sources/values", column=column, reading=self.best_reading(column), limit=MOST_VALUES)
            first, people = dict[str, Row](), Counter[str]()
            for row in rows:
                first.setdefault(label_key(row["value"]), row)
                people[label_key(row["value"])] += row["people"]
            self._values[column.name] = [Value(r["value"], people[key], r["is_number"]) for key, r in first.items()]
        return self._values[column.name]

    def words(self, column: Column) -> list[Value]:
        return [value for value in self.values(column) if not value.is_number]

    def has_words(self, name: str) -> bool:
        return self.number_count(self.column(name)) < self.contents[name].present

    def positives(self, name: str) -> Positives:
        if name not in self._positives:
            column = self.column(name)
            (found,) = self.query("advice/positives", column=column, reading=self.best_reading(column))
            self._positives[name] = Positives(**found)
        return self._positives[name]


def draft_for_reading(choices: Mapping[str, Any]) -> Draft:
    """Enough of a spec to find the header and to filter the rows. To be valid, it gets a dummy outcome."""
    named = draft_spec(choices)
    if not named.has_conditions:
        return named
    kept = {key: choices.get(key) for key in ("where", "derived", "missing_values", "reading")}
    return draft_spec(kept, outcome={"column": next(iter(choices["where"])), "positive": True})


def counted(values: list[Value]) -> str:
    """The first few, each with how many rows have it."""
    return ", ".join(f"{value.text[:40]!r} ({value.people:,})" for value in values[:12]) + ", …" * (len(values) > 12)
