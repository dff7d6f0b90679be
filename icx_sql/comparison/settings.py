"""What differs between two audits' specs, in words."""

import json
from typing import Any

from ..engines import Row
from ..presentation import definition, outcomes
from ..spec.keys import ROOT, Key
from ..spec.values import number_text
from ..storage.record import Record

# The keys of an attribute that `definition.comparison` already puts in words.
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
    name, _, inner = setting.partition(".")
    key = ROOT.children[name]
    if key.each:
        return f"{key.each} {inner}"
    return f"{key.label}: {key.children[inner].label.lower()}" if inner else key.label


def _value(setting: str, written: str | None, record: Record) -> str:
    name, _, inner = setting.partition(".")
    if written is None:
        return {"attributes": "Not compared", "protected": "Not protected"}.get(name, "Not set")
    key, value = ROOT.children[name], json.loads(written)
    if name == "attributes":
        field = next(field for field in record.model.attributes if field.name == inner)
        rest = {name: item for name, item in value.items() if name not in _IN_COMPARISON}
        return definition.comparison(field.attribute, field.kind) + (f"; {_keys(key, rest)}" if rest else "")
    if name == "protected":
        return _keys(key, value if "chosen_reference" in value else {"privileged": None} | value)
    if name == "derived":
        return str(value)
    if key.each and isinstance(value, dict):
        return _keys(key, value)
    return (key.children[inner] if key.shape == "section" else key).choices.get(str(value)) or _plain(value)


def _keys(section: Key, values: dict[str, Any]) -> str:
    return "; ".join(f"{section.children[name].label.lower()} {_plain(value)}" for name, value in values.items())


def _plain(value: Any) -> str:
    match value:
        case None:
            return "the largest"
        case bool():
            return "yes" if value else "no"
        case float():
            return number_text(value)
        case str():
            return outcomes.quoted(value)
        case list():
            return ", ".join(map(_plain, value))
        case dict():
            return ", ".join(f"{outcomes.quoted(name)} ({_plain(item)})" for name, item in value.items())
    return str(value)
