"""Read new rows with the templates that prepared the audit's."""

from dataclasses import dataclass, replace
from typing import Any

from msgspec.structs import replace as changed

from ..columns import TIME_KINDS, Column
from ..compiler.model import Model, operand_columns, own_prefix
from ..compiler.plan import Planner
from ..compiler.templates import render
from ..engines import Engine, Row
from ..engines.base import CheckFailed
from ..errors import AuditError
from ..problems import Problem
from ..sources.conditions import conditions_for, only_meeting
from ..sources.dates import COMPACT
from ..sources.readings import BOOLEAN, INTEGER, TIMESTAMP
from ..sources.resolution import resolve
from ..sources.source import Source
from ..spec import Protected, Spec
from ..spec.derived import origins, with_operands
from ..spec.loading import draft_spec
from .columns import NewColumn
from .scratch import count, execute, planner_for, scratch_names

# Steps of preparing that serve only an audit's record.
_NOT_NEEDED = ("originals", "fingerprint")


@dataclass
class NewRows:
    engine: Engine
    # The table that `check/prepared_rows.sql` made.
    relation: str
    # By each row's place in that table, in the order of the results: its id, and its outcome as it was written.
    ids: dict[int, Any]
    outcomes: dict[int, str | None]
    # For each condition of `[where]` whose column is there, the places of the rows that do not meet it.
    unmet: dict[str, set[int]]
    notices: list[Problem]


def reading_spec(audited: Spec, id_column: str | None) -> Spec:
    """The part of a spec that says how to read one row. It has no ranges, so that no number is clamped yet."""
    audited = changed(audited, id=id_column)
    used = _used_columns(audited)
    attributes = {
        name: changed(attribute, range=None, better=None, tolerance=None)
        for name, attribute in (audited.attributes or {}).items()
    }
    # A protected column's missing values also apply where it is an attribute, or under `within`.
    protected = {
        name: Protected(missing_values=column.missing_values)
        for name, column in audited.protected.items()
        if column.missing_values and name in used
    }
    # New rows need not have the columns of any other formula.
    derived = {name: formula for name, formula in audited.derived.items() if name in used}
    unused: dict[str, Any] = {"where": {}, "by": [], "truth": None, "sample_weight": None}
    return changed(
        audited, attributes=attributes, protected=protected, derived=derived, situation=False, scorecard=False, **unused
    )


def _used_columns(spec: Spec) -> list[str]:
    named = [spec.id, spec.person, spec.outcome.column, *spec.within, *(spec.attributes or {})]
    return with_operands(spec.derived, (name for name in named if name is not None))


def read_new_rows(engine: Engine, source: Source, columns: list[NewColumn], audited: Spec) -> NewRows:
    found = {column.stored.name for column in columns if column.found}
    id_column = audited.id if audited.id is not None and origins(audited.derived, audited.id) <= found else None
    conditions = [name for name in audited.where if origins(audited.derived, name) <= found]
    with engine.explaining(f"Cannot read {source.label}"):
        given, place = _numbered(engine, source, columns)
        model = _model(engine, given, columns, reading_spec(audited, id_column), place)
        planner = planner_for(engine, model, "new", raw=given.relation)
        _prepare(engine, planner, given)
        ids, outcomes = _ids_and_outcomes(engine, planner, id_column)
        unmet = _unmet_conditions(engine, given, audited, conditions, place, set(ids))
    _refuse_bad_rows(engine, planner, ids)
    if source.is_remote and id_column:
        # A warehouse's rows have no order.
        ids = dict(sorted(ids.items(), key=lambda item: (item[1] is None, item[1])))
    if model.scale.is_relative and (rows := count(engine, f"{planner.scratch['coded']} WHERE amount <= 0")):
        model.notices.append(Problem("new_amounts_not_positive", column=model.outcome.name, rows=rows))
    return NewRows(engine, planner.scratch["prepared_rows"], ids, outcomes, unmet, model.notices)


def _numbered(engine: Engine, source: Source, columns: list[NewColumn]) -> tuple[Source, Column]:
    """Copy the rows under the audit's column names, and number them, since their ids may be empty or repeated."""
    dialect, relation = engine.dialect, scratch_names(engine, "given")["rows"]
    place = f"{own_prefix(column.stored for column in columns)}place"
    query = render("check/renamed_rows", dialect, columns=columns, place=place, source=source)
    execute(engine, dialect.create_scratch(relation, query))
    *named, numbers = engine.columns(relation)
    given = replace(source, relation=relation, columns=named, repeated=set(), unnamed=set())
    given.locate = lambda name, value: _locate(source, columns, name, value)
    return given, numbers


def _model(engine: Engine, given: Source, columns: list[NewColumn], spec: Spec, place: Column) -> Model:
    used = _used_columns(spec)
    source = replace(given, columns=[column for column in given.columns if column.name in used])
    resolved = resolve(engine, source, draft_spec(spec), are_new_rows=True)
    by_name = {column.stored.name: column for column in columns}
    typed = [_typed_as_in_the_audit(engine, source, spec, by_name[read.name], read) for read in resolved.source_columns]
    overruled = {read.name for read in resolved.source_columns if read not in typed}
    notices = [notice for notice in resolved.notices if notice.column not in overruled]
    return Model(changed(resolved.spec, id=place.name, outcome=spec.outcome), [*typed, place], notices)


def _unmet_conditions(
    engine: Engine, given: Source, audited: Spec, names: list[str], place: Column, places: set[int]
) -> dict[str, set[int]]:
    source, unmet = replace(given, columns=[*given.columns, place]), {}
    for name in names:
        spec = changed(audited, where={name: audited.where[name]})
        conditions = conditions_for(engine, source, spec, [], are_new_rows=True)
        meeting = only_meeting(engine, source, conditions).relation
        met = {row["place"] for row in engine.rows(f"SELECT {place.name} AS place FROM {meeting}")}
        unmet[conditions[0].description] = places - met
    return unmet


def _typed_as_in_the_audit(engine: Engine, source: Source, spec: Spec, new: NewColumn, read: Column) -> Column:
    """Override a reading that the few new rows suggest, where it differs from the audit's."""
    name, was_time = read.name, new.stored.kind in TIME_KINDS
    if new.is_label and name in operand_columns(spec):
        return Column(name, BOOLEAN.kind, reading=BOOLEAN)
    if new.is_label:
        # A column of no known type matches the spec's "yes" with "true".
        return Column(name, "other" if new.stored.kind == "boolean" else "text")
    if read.reading is COMPACT and not was_time:
        return replace(read, kind=INTEGER.kind, reading=INTEGER)
    is_compared = new.stored.kind != "text" and read.kind != "text"
    if is_compared and was_time != (read.kind in TIME_KINDS):
        cell = engine.dialect.quote(name)
        if read.reading and read.reading.kind == "double" and not read.verified:
            # No reading fits. Reading it as dates makes the error name the values that are not dates.
            return replace(read, kind=TIMESTAMP.kind, reading=TIMESTAMP)
        if count(engine, f"{source.relation} WHERE {cell} IS NOT NULL"):
            audited, given = ("dates", "numbers") if was_time else ("numbers", "dates")
            raise AuditError("new_rows_of_other_kind", column=name, given=given, audited=audited)
    return read


def _prepare(engine: Engine, planner: Planner, source: Source) -> None:
    try:
        for step in planner.prepare():
            if step.name not in _NOT_NEEDED:
                engine.run(step)
            if step.name == "coded":
                break
    except CheckFailed as failure:
        raise AuditError(*(_stray(row, planner.spec, source) for row in failure.rows)) from None
    engine.run(planner.build.table("check/prepared_rows"))


def _stray(row: Row, spec: Spec, source: Source) -> Problem:
    """The error for a value that cannot be read. An audit's fix is to change the spec, which a check cannot do."""
    attribute, fix = (spec.attributes or {}).get(row["column_name"]), Problem("correct_stray")
    if attribute and attribute.read_as:
        fix = Problem("correct_stray_or_respell", texts=", ".join(map(repr, attribute.read_as)))
    return source.located(row, fix)


def _locate(source: Source, columns: list[NewColumn], name: str, value: str) -> str | None:
    found = next(column.found for column in columns if column.stored.name == name)
    return source.locate(found.name, value) if found else None


def _ids_and_outcomes(
    engine: Engine, planner: Planner, id_column: str | None
) -> tuple[dict[int, Any], dict[int, str | None]]:
    dialect, model = engine.dialect, planner.model
    own_id = dialect.quote(model.stored_name(id_column)) if id_column else "id"
    outcome = dialect.as_text(dialect.quote(model.outcome.stored), model.outcome.kind)
    rows = engine.rows(
        f"SELECT id AS place, {own_id} AS own_id, {outcome} AS written FROM {planner.scratch['source']} ORDER BY 1"
    )
    return {row["place"]: row["own_id"] for row in rows}, {row["place"]: row["written"] for row in rows}


def _refuse_bad_rows(engine: Engine, planner: Planner, ids: dict[int, Any]) -> None:
    """Refuse the values that an audit would have refused."""
    codes = {"infinite_field": "new_infinity"}
    if planner.spec.missing == "error":
        codes["lacking_field"] = "new_missing"
    names, problems = {field.number: field.name for field in planner.model.fields}, []
    for column, code in codes.items():
        found = engine.rows(
            f"SELECT {column} AS field, min(place) AS place FROM {planner.scratch['prepared_rows']} "
            f"WHERE {column} IS NOT NULL GROUP BY 1 ORDER BY 1"
        )
        problems += [Problem(code, column=names[row["field"]], first=ids[row["place"]]) for row in found]
    if problems:
        raise AuditError(*problems)
