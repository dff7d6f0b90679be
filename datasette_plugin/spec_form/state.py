"""What the templates ask of the form: each field's text, choices, counts and messages."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from icx_sql.problems import Problem
from icx_sql.spec.keys import COLUMN_KEYS

from ..forms import Form
from .checks import Check
from .edits import following
from .entries import BY_SHAPE, derived_names
from .fields import OUTCOME_WAYS, UNANSWERED, Columns, Field, group_count, group_fields
from .messages import FORM

# Of a column with too many values to list, this many of the commonest are offered.
COMMONEST = 10


class Choice(NamedTuple):
    value: str
    # None if it is not known.
    people: int | None
    ticked: bool


@dataclass
class FormState:
    form: Form
    columns: Columns
    check: Check
    advice: list[Any] = field(default_factory=list)
    # The columns that the form started with, derived ones aside.
    source_names: list[str] = field(default_factory=list)

    @property
    def top(self) -> Field:
        return Field(self.columns)

    def text(self, field: str) -> str:
        return self.form.get(field)

    def has(self, field: str, value: Any) -> bool:
        return str(value) in self.form.all(field)

    def is_set(self, *fields: str) -> bool:
        """Whether any of them is filled in or has a message, so that it should be in sight."""
        own = [name for field in fields for name in (field, f"more_{field}")]
        return any(self.form.get(name).strip() or self.is_remarked(name) for name in own)

    def stands_out(self, fields: Iterable[Field]) -> bool:
        """Whether any of them differs from its default or has a message, so that it should be in sight."""
        return any(self.is_remarked(own.name) or self._is_changed(own) for own in fields)

    def is_remarked(self, field: str) -> bool:
        return field in self.check.mistakes or field in self.check.warnings

    def found(self, column: str) -> Any:
        return self.check.found.columns.get(column) if self.check.found else None

    @property
    def present(self) -> list[str]:
        """The names of the source's columns, in its order, and then of the derived ones."""
        if self.check.found is None:
            return self.columns.names
        return list(dict.fromkeys([*self.check.found.columns, *derived_names(self.form)]))

    @property
    def listed(self) -> list[tuple[int, Any]]:
        """Each column with its place. One that replaces a missing column is listed only in that one's place.

        The column of a formula that was renamed or removed is listed only while it is still ticked somewhere.
        """
        names, known = self.columns.names, Columns([]).adding([*self.source_names, *self.present])
        replacing = {name: place for place, name in enumerate(names) if names.count(name) > 1}
        return [
            (place, column)
            for place, column in self.columns
            if self.columns.is_ticked(self.form, place)
            or (replacing.get(column.name, place) == place and known.place(column.name) is not None)
        ]

    @property
    def lacks_columns(self) -> bool:
        return any(field.startswith("column_") for field in self.check.mistakes)

    def options(self, field: Field, offered: Iterable[str] = ()) -> list[tuple[str, str]]:
        """Each value of a list to choose from, with its name. A question that is still open starts unanswered."""
        key = field.key
        by_shape = {"column": {name: name for name in self.present}, "on_off": {"on": "Yes", "off": "No"}}
        named = by_shape.get(key.shape) or key.choices or {name: name for name in offered}
        if key.path[0] == "reading" and field.name in self.check.mistakes and self.text(field.name) in ("", UNANSWERED):
            return [(UNANSWERED, "Choose…"), *named.items()]
        if key.default is not None or (key.is_required and key.choices):
            return list(named.items())
        unset = "Choose…" if key.ask or field.name == "outcome" else "None"
        return [("", key.unset or unset), *named.items()]

    def ways(self, section: Field) -> dict[str, str]:
        return {way: name for way, name in OUTCOME_WAYS.items() if way != "amount" or section.name == "outcome"}

    def column_of(self, field: Field) -> str:
        """The column whose values a field lists. An attribute's are left out until it is ticked."""
        if field.place is None:
            return self.text(field.key.path[0])
        return "" if field.key.path[0] == "attributes" and not self.text(f"use_{field.place}") else field.column.name

    def choices(self, field: str, column: str) -> list[Choice]:
        """The values found in a column, and then any that are ticked but were not found."""
        found, ticked = self.found(column), list(dict.fromkeys(self.form.all(field)))
        if found is None:
            return [Choice(value, None, True) for value in ticked]
        # A ticked value keeps its spelling, so that the spec does.
        spelled = {match.value: value for value in reversed(ticked) if (match := found.matching(value))}
        offered = [
            Choice(spelled.get(value, value), people, value in spelled)
            for rank, (value, people) in enumerate(found.values)
            if found.is_complete or rank < COMMONEST or value in spelled
        ]
        absent = [value for value in ticked if value not in spelled.values()]
        return offered + [Choice(value, self._people(found, value), True) for value in absent]

    def groups(self, place: int, ticked: Iterable[str] = ()) -> list[Choice]:
        """The groups that could be the reference: the audit's own, once the rows have been counted."""
        name, counts = self.columns[place].name, self.check.counts
        if counts and name in counts.groups:
            sizes = {group["value"]: group["people"] for group in counts.groups[name] if group["known"]}
        else:
            found = self.found(name)
            sizes = dict.fromkeys(value for value, _ in found.values) if found and found.is_complete else {}
        spelled = {_plain(value): value for value in reversed(list(ticked))}
        known = [Choice(spelled.get(_plain(own), own), people, _plain(own) in spelled) for own, people in sizes.items()]
        return known + [Choice(value, None, True) for value in ticked if value not in (c.value for c in known)]

    def can_have_bands(self, place: int) -> bool:
        """Not if the column is known to hold only words, unless there are edges to take out."""
        found = self.found(self.columns[place].name)
        has_digits = found is None or any(re.search(r"\d", value) for value, _ in found.values)
        return has_digits or self.is_set(f"protected_edges_{place}")

    def merged_groups(self, place: int) -> list[tuple[str, str]]:
        """The fields of each group that is filled in, and of one more."""
        return [group_fields(place, number) for number in range(group_count(self.form, place) + 1)]

    def advice_on(self, column: str, *sections: str) -> list[tuple[int, Any]]:
        return [(n, own) for n, own in enumerate(self.advice) if own.column == column and own.section in sections]

    def advice_in(self, section: str) -> list[tuple[int, Any]]:
        """Only on the columns that still have that role."""
        if section == "outcome":
            return self.advice_on(self.text("outcome"), section)
        in_section = [(number, own) for number, own in enumerate(self.advice) if own.section == section]
        if section in COLUMN_KEYS:
            return [(number, own) for number, own in in_section if not own.applied or own.column == self.text(section)]
        if section == "by":
            protected = [column.name for _, column in self.columns.ticked(self.form, "protected")]
            return [(number, own) for number, own in in_section if protected and own.column not in protected]
        ticked = [column.name for _, column in self.columns.ticked(self.form, section)]
        return [(number, own) for number, own in in_section if own.column in ticked or section == "where"]

    def can_follow(self, advice: Any) -> bool:
        followed = following(advice, self.form, self.columns)
        changes = any(followed.get(key) != self.text(key) for key in followed.values)
        ticks = any(followed.all(key) != self.form.all(key) for key in ("protected", "by"))
        return not advice.applied and (changes or ticks)

    @property
    def notices(self) -> list[str]:
        return [FORM.sentence(cause) for cause in self.check.counts.causes if cause.severity == "notice"]

    def worded(self, problem: Problem) -> str:
        return FORM.sentence(problem)

    def put_aside(self) -> Iterator[tuple[str, str]]:
        """What was typed for a column that has since been unticked. It comes back if the column does."""
        for key, values in self.form.values.items():
            match = re.fullmatch(r"(?:more_)?(?:(protected|where)_\w+|reference)_(\d+)", key)
            if match and not self.has(match[1] or "protected", match[2]):
                yield from ((key, value) for value in values)

    def summary(self) -> list[tuple[str, str, str]]:
        """Each mistake's field, what that field is about, and the message."""
        mistakes, titles = self.check.mistakes, self.check.titles
        return [(name, titles[name], message) for name, messages in mistakes.items() for message in messages]

    def _is_changed(self, field: Field) -> bool:
        if field.key.shape not in BY_SHAPE:
            return self.is_set(field.name)
        default = BY_SHAPE[field.key.shape].write(field.key.default, field)
        return self.text(field.name).strip() != "".join(default) or self.is_set(f"more_{field.name}")

    @staticmethod
    def _people(found: Any, value: str) -> int | None:
        match = found.matching(value)
        return match.people if match else 0 if found.is_complete else None


def _plain(group: str) -> str:
    return group.strip().casefold().replace(">=", "≥")
