"""Two audits of one database, side by side."""

import json
from collections.abc import Iterator
from typing import Any

from .engines import Reader, Row
from .record import Record

SHOWN_CHANGES = 50


def changes_query(reader: Reader, first: Record, second: Record, now_flagged: bool | None = None) -> str:
    """Those whose flag changed, in either direction or in one."""
    direction = {None: "", True: "AND flagged_after", False: "AND flagged_before"}[now_flagged]
    both = _query(reader, first, second, "changes")
    return f"SELECT * FROM ({both}) AS changes WHERE flagged_before <> flagged_after {direction} ORDER BY id"


def compare(reader: Reader, first: Record, second: Record) -> Row:
    def changed(now_flagged: bool) -> list[Row]:
        return reader.rows(f"{changes_query(reader, first, second, now_flagged)} LIMIT {SHOWN_CHANGES}")

    return {
        "audits": [first.name, second.name],
        **reader.rows(_query(reader, first, second, "sric"))[0],
        "metrics": [reader.rows(f"SELECT * FROM {r.tables(reader)['metrics']}")[0] for r in (first, second)],
        "spec_differences": list(_differences(_settings(first), _settings(second))),
        "first_became_flagged": changed(True),
        "first_stopped_being_flagged": changed(False),
        "warnings": list(_warnings(first, second)),
    }


def _query(reader: Reader, first: Record, second: Record, template: str) -> str:
    same_kind = first.model.id_is_text == second.model.id_is_text
    return first.query(reader, f"4_reading/{template}", other=second.tables(reader), same_kind=same_kind)


def _settings(record: Record) -> dict[str, str]:
    flat: dict[str, Any] = {}
    for key, value in record.spec.to_dict().items():
        flat |= {f"{key}.{inner}": item for inner, item in value.items()} if isinstance(value, dict) else {key: value}
    return {key: json.dumps(value, ensure_ascii=False) for key, value in flat.items() if key != "name"}


def _differences(before: dict[str, str], after: dict[str, str]) -> Iterator[Row]:
    for key in before | after:
        if before.get(key) != after.get(key):
            yield {"setting": key, "before": before.get(key), "after": after.get(key)}


def _warnings(first: Record, second: Record) -> Iterator[str]:
    if first.spec.id != second.spec.id:
        yield "The audits take their ids from different columns, so equal ids may not be the same person."
    elif first.spec.id is None and first.facts["fingerprint"] != second.facts["fingerprint"]:
        yield "The ids are row numbers, and the two inputs differ, so equal ids may not be the same person."
