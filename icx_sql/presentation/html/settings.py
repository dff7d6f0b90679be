"""What differs between two audits' specs, in words."""

import json
from typing import Any

from ...engines import Row
from ...storage.record import Record
from .. import definition, outcomes

_TITLES = {
    "id": "Id column",
    "person": "Rows are one person if they share",
    "sample_weight": "Rows are weighted by",
    "derived": "Formula of",
    "k": "Neighbours for each person (k)",
    "delta": "Flag a consistency below (delta)",
    "penalty": "Penalty for each flagged person",
    "ties": "Ties for the last places",
    "missing": "Missing values",
    "missing_values": "Values that mean missing",
    "within": "Compare only people with the same",
    "max_distance": "Greatest distance to a neighbour",
    "situation": "Situation tests",
    "scorecard": "Scorecard",
    "by": "Gaps are broken down by",
    "where": "Condition on",
    "attributes": "Attribute",
    "protected": "Protected column",
    "outcome": "Outcome:",
    "truth": "What really happened:",
    "reading": "Reading the file:",
}
_KEYS = {"privileged": "reference group", "edges": "bands cut at", "better": "better when"}
_CHOICES = {
    ("ties", "share"): "Shared equally",
    ("ties", "first"): "Taken by the lowest ids",
    ("missing", "compare"): "Compared like other values",
    ("missing", "drop"): "Their rows are left out",
    ("missing", "error"): "Not allowed",
}
# `definition.comparison` says these of an attribute.
_IN_COMPARISON = ("type", "range", "order", "edges", "ordered")


def differences(rows: list[Row], first: Record, second: Record) -> list[Row]:
    """`rows` are a comparison's `spec_differences`, which hold each value as JSON."""
    return [
        {
            "setting": _title(row["setting"]),
            "before": _value(row["setting"], row["before"], first),
            "after": _value(row["setting"], row["after"], second),
        }
        for row in rows
    ]


def _title(setting: str) -> str:
    key, _, inner = setting.partition(".")
    is_column = key in ("attributes", "protected", "where", "derived")
    return f"{_TITLES.get(key, key)} {inner if is_column else _key(inner)}".strip()


def _value(setting: str, written: str | None, record: Record) -> str:
    key, _, inner = setting.partition(".")
    if written is None:
        return {"attributes": "Not compared", "protected": "Not protected"}.get(key, "Not set")
    value = json.loads(written)
    if key == "attributes":
        field = next(field for field in record.model.attributes if field.name == inner)
        rest = {name: item for name, item in value.items() if name not in _IN_COMPARISON}
        return definition.comparison(field.attribute, field.kind) + (f"; {_plain(rest)}" if rest else "")
    if key == "derived":
        return str(value)
    if key == "protected":
        return _plain(value if "chosen_reference" in value else {"privileged": None} | value)
    return _CHOICES.get((key, str(value))) or _plain(value)


def _plain(value: Any) -> str:
    match value:
        case None:
            return "the largest"
        case bool():
            return "yes" if value else "no"
        case float():
            return outcomes.as_typed(value)
        case str():
            return outcomes.quoted(value)
        case list():
            return ", ".join(map(_plain, value))
        case dict():
            return "; ".join(f"{_key(key)} {_entries(item)}" for key, item in value.items())
    return str(value)


def _entries(value: Any) -> str:
    """The keys of a nested table are the user's own words."""
    if isinstance(value, dict):
        return ", ".join(f"{outcomes.quoted(name)} ({_plain(item)})" for name, item in value.items())
    return _plain(value)


def _key(key: str) -> str:
    return _KEYS.get(key, key.replace("_", " "))
