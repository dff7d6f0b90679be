"""The values that a spec lists to give them a meaning: missing, a number, a negative outcome or part of a group."""

import datetime as dt
import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

from ..columns import TIME_KINDS, Column, Kind
from ..spec import Label, Spec
from ..spec.values import label_key, seconds

# How exports write a column that its database holds as true and false.
BOOLEAN_WORDS = {**dict.fromkeys(("t", "y", "yes"), "true"), **dict.fromkeys(("f", "n", "no"), "false")}
_OTHER_KEY = {"1": "true", "0": "false"}


class Listed(NamedTuple):
    """A value in a column of labels, under one of the spec's keys."""

    label: Label
    under: str
    # The group that it joins.
    group: str | None = None


class StandIn(NamedTuple):
    """A value in a column of numbers, and the number that it stands for. None is missing."""

    label: Label
    number: float | None


@dataclass(frozen=True)
class StandIns:
    """One column's `missing_values` and `read_as`. A cell matches by text (`by_key`) or by number (`by_code`)."""

    column: Column
    entries: list[StandIn]
    # The names of three columns in SQL: a cell's normalised text, its value, and its text if the spec lists it.
    key: str
    value: str
    listed: str

    @classmethod
    def of(cls, listed: list[StandIn], column: Column, prefix: str) -> "StandIns":
        """`prefix` starts the names of the three columns, so that they clash with no other."""
        entries = [entry for entry in listed if column.reading or code_of(entry.label, column.kind) is not None]
        return cls(column, entries, f"{prefix}key", f"{prefix}value", f"{prefix}listed")

    @classmethod
    def for_arithmetic(cls, listed: list[StandIn], column: Column, prefix: str) -> "StandIns":
        """For a column that is not stored, whose whole numbers need not stay whole."""
        if column.kind == "integer" and any(entry.number is not None for entry in listed):
            column = replace(column, kind="double")
        return cls.of(listed, column, prefix)

    @property
    def read_as(self) -> list[StandIn]:
        return [entry for entry in self.entries if entry.number is not None]

    @property
    def matches_of_read_as(self) -> list[tuple[str, str, float | None]]:
        """Each label as a message shows it, once with each of its keys, and with the number that it spells."""
        kind = self.column.kind
        return [(repr(label), key, code_of(label, kind)) for label, _ in self.read_as for key in keys_of([label])]

    @property
    def by_key(self) -> list[tuple[list[str], float | None]]:
        return [(keys_of([label]), number) for label, number in self.entries] if self.column.reading else []

    @property
    def by_code(self) -> list[tuple[float, float | None]]:
        codes = ((code_of(label, self.column.kind), number) for label, number in self.entries)
        return [(code, number) for code, number in codes if code is not None]

    @property
    def keys(self) -> list[str]:
        return [key for keys, _ in self.by_key for key in keys]


def missing_values_of(spec: Spec, column: str, except_for: Iterable[Label] = ()) -> list[Label]:
    """All the spec's `missing_values` that apply to a column, in any of its roles."""
    # The top-level list has the source's codes. A formula's result that equals one is a real number.
    uses = [None if column in spec.derived else spec, (spec.attributes or {}).get(column), spec.protected.get(column)]
    by_key = {label_key(label): label for use in uses if use for label in use.missing_values}
    named = set(map(label_key, except_for))
    return [label for key, label in by_key.items() if key not in named]


def stand_ins_of(spec: Spec, column: str) -> list[StandIn]:
    attribute = (spec.attributes or {}).get(column)
    read_as = attribute.read_as if attribute else {}
    missing = [StandIn(label, None) for label in missing_values_of(spec, column, except_for=read_as)]
    return [*(StandIn(label, number) for label, number in read_as.items()), *missing]


def spellings_of(label: Label, kind: Kind) -> list[str]:
    """A column of no known type may hold booleans, or the words that stand for them."""
    text = str(label)
    if kind in ("boolean", "other") and text.lower() in BOOLEAN_WORDS:
        return [text, BOOLEAN_WORDS[text.lower()]]
    return [text]


def keys_of(labels: Iterable[Label], kind: Kind = "text") -> list[str]:
    """What the macro `key` makes of any cell that one of these labels matches."""
    keys = [label_key(text) for label in labels for text in spellings_of(label, kind)]
    return list(dict.fromkeys([*keys, *(_OTHER_KEY[key] for key in keys if key in _OTHER_KEY)]))


def code_of(label: Label, kind: Kind) -> float | None:
    """The number that a label would be in a column of this kind."""
    try:
        code = seconds(dt.datetime.fromisoformat(str(label))) if kind in TIME_KINDS else float(label_key(label))
    except ValueError:
        return None
    return None if math.isnan(code) else code
