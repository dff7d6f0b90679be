"""What differs between two audits: their flags, their specs, and the people behind their ids."""

import json
from typing import Any

from ..columns import Column, fold_name
from ..engines import DuckDBEngine, Reader, Row, Store
from ..spec.derived import origins
from ..storage.record import Record

SHOWN_CHANGES = 50
_COMPARED = (
    *("individuals", "scores", "metrics", "groups", "gaps", "gaps_by"),
    *("balance", "explained", "explained_by", "notices", "cells", "scorecard", "funnel", "exclusions", "raise_plan"),
)


def copy_for_comparing(store: Store, record: Record, target: DuckDBEngine, name: str) -> Record:
    """Two audits can be compared only in one database. The copy has this `name` there."""
    copy = Record(record.facts | {"name": name})
    with store.reading() as source:
        for relation in _COMPARED:
            target.connection.register("fetched", source.arrow(f"SELECT * FROM {record.tables(source)[relation]}"))
            target.rows(f"CREATE TABLE {copy.tables(target)[relation]} AS SELECT * FROM fetched")
    return copy


def changes_query(reader: Reader, first: Record, second: Record, now_flagged: bool | None = None) -> str:
    """Those whose flag changed, in either direction or in one."""
    direction = {None: "", True: "AND flagged_after", False: "AND flagged_before"}[now_flagged]
    both = _query(reader, first, second, "changes")
    return f"SELECT * FROM ({both}) AS changes WHERE flagged_before <> flagged_after {direction} ORDER BY id"


def first_changes(reader: Reader, first: Record, second: Record, now_flagged: bool) -> list[Row]:
    return reader.rows(f"{changes_query(reader, first, second, now_flagged)} LIMIT {SHOWN_CHANGES}")


def count_changes(reader: Reader, first: Record, second: Record) -> Row:
    return reader.rows(_query(reader, first, second, "sric"))[0]


def _query(reader: Reader, first: Record, second: Record, template: str, **context: Any) -> str:
    same_kind = first.model.id_is_text == second.model.id_is_text
    return first.query(reader, f"queries/{template}", other=second.tables(reader), same_kind=same_kind, **context)


def _describing_columns(first: Record, second: Record) -> list[tuple[Column, Column]]:
    """The columns of both audits that describe a person. Outcomes do not: the same person can get another."""
    models = first.model, second.model
    # A formula may change while the person stays the same, so compare a derived column's inputs.
    uses = [
        (field.role, fold_name(name))
        for model in models
        for field in model.fields
        for name in origins(model.spec.derived, field.name)
    ]
    ignored = {name for role, name in uses if role in ("outcome", "truth")}
    ignored |= {fold_name(model.id.name) for model in models if model.id}
    before, after = ({fold_name(column.name): column for column in model.source_columns} for model in models)
    shared = [name for name in before if name in after and name not in ignored]
    # A column that neither spec uses may be an export's date or a model's score, so it is the last resort.
    used = {name for _, name in uses}
    return [(before[name], after[name]) for name in [name for name in shared if name in used] or shared]


def mismatches(reader: Reader, first: Record, second: Record) -> tuple[int | None, dict[str, int]]:
    """How many ids hold other values in the second audit, in all and by column. None if no column can tell."""
    columns = _describing_columns(first, second)
    if not columns:
        return None, {}
    row = reader.rows(_query(reader, first, second, "mismatches", columns=columns, other_model=second.model))[0]
    by_column = {column.name: row[f"differs_{number}"] for number, (column, _) in enumerate(columns)}
    return row["in_any"], {name: count for name, count in by_column.items() if count}


def _settings(record: Record) -> dict[str, str]:
    flat: dict[str, Any] = {}
    for key, value in record.spec.to_dict().items():
        flat |= {f"{key}.{inner}": item for inner, item in value.items()} if isinstance(value, dict) else {key: value}
    return {key: json.dumps(value, ensure_ascii=False) for key, value in flat.items() if key != "name"}


def spec_differences(first: Record, second: Record) -> list[Row]:
    before, after = _settings(first), _settings(second)
    changed = [key for key in before | after if before.get(key) != after.get(key)]
    return [{"setting": key, "before": before.get(key), "after": after.get(key)} for key in changed]
