"""Starting specs for kinds of table that many people have. Each is a file in `presets/`."""

import tomllib
from collections.abc import Iterator
from importlib.resources import files
from typing import Any

import msgspec
from msgspec import Struct

from ..columns import Column
from ..compiler.headers import words_of
from ..errors import AuditError
from ..problems import Problem
from ..spec import Label
from ..spec.annotations import Direction
from ..spec.values import label_key
from .advice import Advice, AdviceKind, Section
from .bands import band_of
from .table import MOST_VALUES, Table, counted

_FOLDER = files("icx_sql.drafts") / "presets"
PRESETS = sorted(file.name.removesuffix(".toml") for file in _FOLDER.iterdir() if file.name.endswith(".toml"))


class Entry(Struct, forbid_unknown_fields=True):
    """What to write for the first of `names` that a table has. Of entries with one topic, only one is used."""

    names: list[str]
    note: str
    keys: dict[str, Any] = {}
    # For `where`.
    values: list[Label] = []
    topic: str | None = None
    # Whether it applies only if the outcome is one of the preset's `amounts`.
    for_amounts: bool = False


class Remark(Struct, forbid_unknown_fields=True):
    names: list[str]
    reason: str
    kind: AdviceKind = "preset"


class Preset(Struct, forbid_unknown_fields=True):
    introduction: str
    outcome: list[Entry]
    where: list[Entry]
    attributes: list[Entry]
    protected: list[Entry]
    # The columns that may be audited as amounts, each with the way that is better for the person.
    amounts: dict[str, Direction] = {}
    left_out: list[Remark] = []
    one_at_a_time: list[Remark] = []

    def outcome_in(self, table: Table) -> Advice | None:
        return next(_advice(table, "outcome", self.outcome), None)

    def direction_of(self, outcome: str) -> Direction | None:
        return next((way for name, way in self.amounts.items() if words_of(name) == words_of(outcome)), None)

    def about_rows(self, table: Table, outcome: str) -> Iterator[Advice]:
        yield from _advice(table, "where", [e for e in self.where if not e.for_amounts or self.direction_of(outcome)])
        for remark in self.one_at_a_time:
            for column in _named(table, remark.names):
                if len(values := table.values(column)) > 1:
                    cause = Problem("pick_one_value", column=column.name, why=remark.reason, counted=counted(values))
                    yield Advice(column.name, "preset", cause, {column.name: [values[0].label]}, "where", applied=False)

    def about_columns(self, table: Table) -> Iterator[Advice]:
        yield from _advice(table, "attributes", self.attributes)
        yield from _advice(table, "protected", self.protected)
        for remark in self.left_out:
            for column in _named(table, remark.names):
                cause = Problem("left_out_by_preset", column=column.name, why=remark.reason)
                yield Advice(column.name, remark.kind, cause, {"type": "nominal"}, leaves_out=True)


def load_preset(name: str) -> Preset:
    if name not in PRESETS:
        raise AuditError("no_such_preset", name=name, known=PRESETS)
    return msgspec.convert(tomllib.loads((_FOLDER / f"{name}.toml").read_text(encoding="utf-8")), Preset)


def _advice(table: Table, section: Section, entries: list[Entry]) -> Iterator[Advice]:
    topics = set()
    for entry in entries:
        column = next(_named(table, entry.names), None)
        if column and entry.topic not in topics and (keys := _fitted(entry, section, table, column)):
            topics |= {entry.topic} - {None}
            yield Advice(column.name, "preset", Problem.of_text(entry.note, "notice"), keys, section)


def _named(table: Table, names: list[str]) -> Iterator[Column]:
    """Punctuation is ignored, since editions of one file have race-1 or race_1. Empty columns are skipped."""
    filled = {words_of(column.name): column for column in table.columns if table.contents[column.name].present}
    return (filled[words_of(name)] for name in names if words_of(name) in filled)


def _fitted(entry: Entry, section: Section, table: Table, column: Column) -> dict[str, Any] | None:
    """The entry's keys, less the values that this table lacks (an audit would warn). None if it does not apply."""
    values = table.values(column)
    found = {label_key(value.text) for value in values}

    def present(labels: Any) -> list[Label]:
        return [label for label in labels if label_key(label) in found or len(values) == MOST_VALUES]

    if section == "where":
        # An amount keeps its condition even if no row meets it, so that the audit stops and says why.
        kept = present(entry.values) or (entry.values if entry.for_amounts else [])
        return {column.name: kept} if kept and (entry.for_amounts or len(kept) < len(values)) else None
    keys = dict(entry.keys)
    if "edges" in keys and any(band_of(word.text) for word in table.words(column)):
        return None
    for key in {"positive", "negative", "unknown"} & set(keys):
        # An outcome keeps its list even if none occurs, because without it every other value would be negative.
        keys[key] = present(keys[key]) or (keys[key] if section == "outcome" else [])
    words = {label_key(word.text) for word in table.words(column)}
    keys["read_as"] = {text: number for text, number in keys.get("read_as", {}).items() if label_key(text) in words}
    keys["groups"] = {name: present(labels) for name, labels in keys.get("groups", {}).items() if present(labels)}
    if "edges" not in keys:
        keys["privileged"] = [name for name in keys.get("privileged", []) if name in keys["groups"] or present([name])]
    return {key: value for key, value in keys.items() if value} or {"privileged": []}
