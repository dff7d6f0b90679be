"""From a spec, as a plain dict, to the form's fields."""

import json
from typing import Any

from icx_sql.storage.source_columns import SourceColumn

from ..forms import Form
from . import entries
from .entries import NO_COLUMN, Entry
from .fields import AUDITS_CHOICE, COLUMN_KEYS, Columns, KeyPath, field_name, group_fields

Fields = dict[str, list[str]]
_BY_COLUMN = ("where", "within", "by", "attributes", "protected")


def named_columns(spec: dict[str, Any]) -> list[str]:
    single = [*map(spec.get, COLUMN_KEYS), *(spec.get(section, {}).get("column") for section in ("outcome", "truth"))]
    return [*filter(None, single), *(name for section in _BY_COLUMN for name in spec.get(section, ()))]


def filled_form(spec: dict[str, Any], columns: Columns) -> Form:
    """`columns` must have every column that the spec names."""
    by_place = {section: {columns.place(name): name for name in spec.get(section, ())} for section in _BY_COLUMN}
    fields = _written(entries.SETTINGS, spec, ()) | _written(entries.READING, spec.get("reading", {}), ("reading",))
    fields |= {"origin": [json.dumps(spec)], **{key: [columns.spelled(spec.get(key, ""))] for key in COLUMN_KEYS}}
    fields["infer"] = ["on" if "outcome" in spec and "attributes" not in spec else ""]
    for section in ("outcome", "truth"):
        fields[section] = [columns.spelled(spec.get(section, {}).get("column", ""))]
        fields |= outcome_fields(section, dict.fromkeys(entries.OUTCOME) | spec.get(section, {}))
    for section in ("where", "within", "by", "protected"):
        fields[section] = [str(place) for place in by_place[section]]

    for place, column in columns:
        fields[f"column_{place}"] = [column.name]
        guess = {"type": "numeric" if column.is_number or column.is_time else "nominal", "weight": 1}
        attribute = spec["attributes"][name] if (name := by_place["attributes"].get(place)) is not None else {}
        fields[f"use_{place}"] = ["on" if attribute else ""]
        fields |= attribute_fields(place, column, dict.fromkeys(entries.ATTRIBUTE) | guess | attribute)
        if place in by_place["protected"]:
            protected = spec["protected"][by_place["protected"][place]]
            fields |= protected_fields(place, column, {"privileged": []} | protected)
        if place in by_place["where"]:
            fields |= where_fields(place, column, spec["where"][by_place["where"][place]])
    return Form({field: values for field, values in fields.items() if values or field == "within"})


# Each of the next four gives only the fields of the keys that it is given, so that advice can change just those.
def outcome_fields(section: str, keys: dict[str, Any]) -> Fields:
    ways = [way for way, own in entries.OUTCOME_WAYS.items() if any(keys.get(key) is not None for key in own)]
    given = {key: entry for key, entry in entries.OUTCOME.items() if key in keys}
    return _written(given, keys, (section,)) | {f"{section}_way": ways[:1] or ["values"]}


def attribute_fields(place: int, column: SourceColumn, keys: dict[str, Any]) -> Fields:
    given = {key: entry for key, entry in entries.ATTRIBUTE.items() if key in keys}
    return _written(given, keys, ("attributes", column.name), place, column)


def protected_fields(place: int, column: SourceColumn, keys: dict[str, Any]) -> Fields:
    given = {key: entry for key, entry in entries.PROTECTED.items() if key in keys}
    fields = _written(given, keys, ("protected", column.name), place, column)
    if "privileged" in keys:
        groups = entries.VALUES.write(keys["privileged"], column)
        fields[f"reference_{place}"] = [f"={groups[0]}" if groups else AUDITS_CHOICE]
        fields[f"protected_reference_{place}"] = groups[1:]
    for number, (name, labels) in enumerate(keys.get("groups", {}).items()):
        name_field, values_field = group_fields(place, number)
        fields |= {name_field: [name], values_field: entries.VALUES.write(labels, column)}
    return fields


def where_fields(place: int, column: SourceColumn, condition: Any) -> Fields:
    if isinstance(condition, dict):
        bounds = _written(entries.BOUNDS, condition, ("where", column.name), place, column)
        return bounds | {f"where_way_{place}": ["between"]}
    return {f"where_way_{place}": ["values"], f"where_values_{place}": entries.VALUES.write(condition, column)}


def _written(
    keys: dict[str, Entry],
    part: dict[str, Any],
    path: KeyPath,
    place: int | None = None,
    column: SourceColumn = NO_COLUMN,
) -> Fields:
    return {field_name((*path, key), place): entry.write(part.get(key), column) for key, entry in keys.items()}
