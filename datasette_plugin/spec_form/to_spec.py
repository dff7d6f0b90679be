"""From the form's fields to a spec, with every mistake filed under its field."""

import json
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from icx_sql import AuditError, Spec, SpecError, load_spec
from icx_sql.storage.source_columns import SourceColumn

from ..forms import Form
from . import entries, wording
from .entries import NO_COLUMN, Entry
from .fields import AUDITS_CHOICE, UNANSWERED, Columns, KeyPath, Messages, field_name, group_count, group_fields
from .to_form import filled_form, named_columns

# In every other list of a spec, the order means nothing.
_ORDERED_LISTS = ("order", "edges", "range")
_NEEDED = {
    "positive": "Tick at least one value.",
    "at_least": "Give the cut-off.",
    "below": "Give the cut-off.",
    "better": "Choose whether higher or lower is better.",
    "tolerance": "Say what difference is too small to matter, such as 500 or 10%.",
    "order": "List the levels, lowest first.",
    "edges": "Give at least one edge, such as 25, 40, 65.",
}


@dataclass
class Typed:
    """`spec` lacks the parts that have mistakes, so that the rest can still be tried on the rows."""

    spec: Spec | None
    mistakes: Messages
    left_out: set[KeyPath]


@dataclass
class Choices:
    keys: dict[str, Any]
    mistakes: Messages


def typed_choices(form: Form) -> Choices:
    """The few keys that come before the form: those from which a spec is drafted."""
    reader = _Reader(form, Columns([]))
    keys = reader.first_keys()
    reader.loaded(dict(keys))
    return Choices({key: value for key, value in keys.items() if key != "reading"}, reader.mistakes)


def typed_spec(form: Form, columns: Columns) -> Typed:
    reader = _Reader(form, columns)
    spec = reader.spec()
    if spec and not reader.mistakes:
        spec = _spelled_as_before(spec, form, columns)
    return Typed(spec, reader.mistakes, reader.left_out)


def _take_out(spec: dict[str, Any], path: KeyPath) -> KeyPath:
    """Take out the key, or else the part that lacks it. Returns the path of what went."""
    path = path[:2] if path[0] == "where" else path
    part = spec
    for depth, key in enumerate(path):
        if key not in part:
            return _take_out(spec, path[:depth]) if depth else path[:1]
        if depth == len(path) - 1 or not isinstance(part[key], dict):
            del part[key]
            return path[: depth + 1]
        part = part[key]
    return path


class _Reader:
    def __init__(self, form: Form, columns: Columns) -> None:
        self.form, self.columns = form, columns
        self.mistakes: Messages = {}
        self.left_out: set[KeyPath] = set()

    def spec(self) -> Spec | None:
        form, columns = self.form, self.columns
        spec = self._keys(entries.SETTINGS, ())
        for key, what in (("name", "Give the audit a name."), ("k", "Give the number of neighbours.")):
            if key not in spec:
                self._mistake((key,), what)
        spec |= self.first_keys() | {
            **{key: self._column(key) for key in ("person", "sample_weight")},
            "attributes": None if form.get("infer") else self._attributes(),
            "protected": {c.name: self._protected(place, c) for place, c in columns.ticked(form, "protected")},
            **{key: [column.name for _, column in columns.ticked(form, key)] for key in ("within", "by")},
        }
        conditions = {column.name: self._condition(place, column) for place, column in columns.ticked(form, "where")}
        spec["where"] = {name: condition for name, condition in conditions.items() if condition}
        loaded = self.loaded({key: value for key, value in spec.items() if value is not None})
        return loaded if loaded and loaded.outcome.column and (loaded.attributes or form.get("infer")) else None

    def first_keys(self) -> dict[str, Any]:
        answered = {key: entry for key, entry in entries.READING.items() if self.form.get(key) != UNANSWERED}
        keys = {
            "reading": self._keys(answered, ("reading",)),
            "outcome": self._outcome("outcome"),
            "truth": self._outcome("truth"),
            "id": self._column("id"),
        }
        if keys["outcome"] is None:
            self._mistake(("outcome",), "Choose the column of decisions.")
        return {key: value for key, value in keys.items() if value is not None}

    def loaded(self, spec: dict[str, Any]) -> Spec | None:
        """One mistake can hide another, so each is taken out until the rest is a valid spec."""
        outcome = spec.get("outcome", {}).get("column")
        while True:
            # A stand-in lets the other mistakes show.
            spec.setdefault("outcome", {"column": outcome or "", "positive": ""})
            try:
                return load_spec(spec)
            except SpecError as error:
                fresh = [path for path in error.by_key if not any(gone[: len(path)] == path for gone in self.left_out)]
                for path in fresh:
                    self._mistake(path, *map(wording.in_the_forms_words, error.by_key[path]))
                before = repr(spec)
                self.left_out |= {_take_out(spec, path) for path in error.by_key if path}
                if repr(spec) == before:
                    return None

    def _mistake(self, path: KeyPath, *messages: str) -> None:
        place = self.columns.place(path[1]) if len(path) > 1 else None
        if path[:1] == ("derived",) and len(path) > 1:
            # All formulas share one field.
            self.mistakes.setdefault("derived", []).extend(f"{path[1]}: {message}" for message in messages)
        else:
            self.mistakes.setdefault(field_name(path, place), list(messages))
        self.left_out.add(path)

    def _keys(
        self,
        keys: dict[str, Entry],
        path: KeyPath,
        place: int | None = None,
        column: SourceColumn = NO_COLUMN,
        needed: Iterable[str] = (),
    ) -> dict[str, Any]:
        values = {}
        for key, entry in keys.items():
            try:
                if (value := entry.read(self.form, field_name((*path, key), place), column)) is not None:
                    values[key] = value
                elif key in needed:
                    self._mistake((*path, key), _NEEDED[key])
            except AuditError as error:
                self._mistake((*path, key), *error.problems)
        return values

    def _column(self, field: str) -> str | None:
        return self.columns.spelled(self.form.get(field)) or None

    def _outcome(self, section: str) -> dict[str, Any] | None:
        if not (column := self._column(section)):
            return None
        own = entries.OUTCOME_WAYS.get(self.form.get(f"{section}_way"), entries.OUTCOME_WAYS["values"])
        keys = self._keys({key: entries.OUTCOME[key] for key in own}, (section,), needed=_NEEDED)
        if any(path[0] == section for path in self.left_out):
            return {"column": column, "positive": ""} if section == "outcome" else None
        return {"column": column, **keys}

    def _attributes(self) -> dict[str, Any]:
        attributes = {}
        for place, column in self.columns:
            if not self.form.get(f"use_{place}"):
                continue
            if column.name in attributes:
                self.mistakes[f"use_{place}"] = [f"{column.name} is ticked twice. Untick one."]
                continue
            own = (*entries.KEYS_OF_EVERY_TYPE, *entries.TYPE_KEYS.get(self.form.get(f"type_{place}"), ()))
            keys = {key: entries.ATTRIBUTE[key] for key in own}
            attributes[column.name] = self._keys(keys, ("attributes", column.name), place, column, ("order", "edges"))
            if attributes[column.name].get("weight") == 1:
                del attributes[column.name]["weight"]
        if not attributes:
            self._mistake(("attributes",), "Tick at least one column to measure similarity on.")
        return attributes

    def _protected(self, place: int, column: SourceColumn) -> dict[str, Any]:
        path, reference = ("protected", column.name), self.form.get(f"reference_{place}")
        protected = self._keys(entries.PROTECTED, path, place, column)
        others = entries.VALUES.read(self.form, f"protected_reference_{place}", column) or []
        if reference.startswith("="):
            protected.pop("chosen_reference", None)
            protected["privileged"] = list(dict.fromkeys([reference[1:].replace("\r\n", "\n"), *others]))
        elif reference not in ("", AUDITS_CHOICE):
            self._mistake((*path, "privileged"), "Choose the group that the others are compared with.")
        elif others:
            self._mistake((*path, "privileged"), "More groups are ticked below. Choose the first here, or untick them.")
        groups: dict[str, list[str]] = {}
        for number in range(group_count(self.form, place)):
            name_field, values_field = group_fields(place, number)
            name, values = self.form.get(name_field).strip(), entries.VALUES.read(self.form, values_field, column)
            if name and values and name not in groups:
                groups[name] = values
            elif name or values:
                self.mistakes[name_field] = ["Give this group a name of its own, and tick its values."]
        return protected | {"groups": groups}

    def _condition(self, place: int, column: SourceColumn) -> Any:
        path = ("where", column.name)
        if self.form.get(f"where_way_{place}") != "between":
            if not (values := entries.VALUES.read(self.form, field_name(path, place), column)):
                self._mistake(path, "Tick the values to keep.")
            return values
        bounds = self._keys(entries.BOUNDS, path, place, column)
        if any(gone[:2] == path for gone in self.left_out):
            return None
        if not bounds:
            self._mistake((*path, "at_least"), "Give a lower end, an upper end, or both.")
        return bounds


def _spelled_as_before(spec: Spec, form: Form, columns: Columns) -> Spec:
    """A form holds only text, and has its own order. What was not edited stays as the first spec wrote it."""
    with suppress(ValueError, AuditError):
        origin = json.loads(form.get("origin"))
        if isinstance(origin, dict):
            origin = load_spec(origin).to_dict()
            known = columns.adding(named_columns(origin))
            if unedited := _Reader(filled_form(origin, known), known).spec():
                return load_spec(_merged("", spec.to_dict(), unedited.to_dict(), origin))
    return spec


def _merged(key: str, typed: Any, unedited: Any, origin: Any) -> Any:
    if all(isinstance(part, dict) for part in (typed, unedited, origin)):
        kept = {k: _merged(k, typed[k], unedited.get(k), origin[k]) for k in origin if k in typed}
        return kept | {k: value for k, value in typed.items() if k not in kept}
    if isinstance(typed, list) and isinstance(unedited, list) and key not in _ORDERED_LISTS:
        return origin if sorted(map(str, typed)) == sorted(map(str, unedited)) else typed
    return origin if typed == unedited else typed
