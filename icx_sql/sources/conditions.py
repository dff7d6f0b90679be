"""Join the conditions of `[where]` to a source, which may hold only the rows that met earlier ones."""

from collections.abc import Iterator
from dataclasses import replace

from ..columns import NUMBER_KINDS, TIME_KINDS, Column
from ..compiler.conditions import Condition, Where
from ..compiler.listed import keys_of
from ..compiler.model import Notice, own_prefix
from ..compiler.templates import render
from ..engines import Engine
from ..grammar import plural
from ..spec import Spec
from ..spec.problems import Problem, SpecError
from .conventions import Conventions, survey_further
from .readings import TIMESTAMP
from .source import Source
from .survey import survey


def conditions_for(engine: Engine, source: Source, spec: Spec, notices: list[Notice]) -> list[Condition]:
    """The spec must name columns exactly as the source does. What is found of their readings joins `notices`."""
    conditions = Condition.all_of(spec, source.columns)
    if problems := list(_lost_rows(source.conditions, conditions)):
        raise SpecError(*problems)
    earlier = {condition.name: condition for condition in source.conditions}
    conditions = [_after(earlier.get(condition.name), condition) for condition in conditions]
    # Rows that fail a list of values have no say in how numbers are read.
    likely = only_meeting(engine, source, [condition for condition in conditions if condition.labels])
    conditions = [
        _with_reading(engine, likely, spec, c, notices) if c.bounds and not c.is_settled else c for c in conditions
    ]
    if problems := list(_kind_problems(conditions)):
        raise SpecError(*problems)
    return conditions


def only_meeting(engine: Engine, source: Source, conditions: list[Condition]) -> Source:
    """The same source, read through the conditions."""
    where = Where(conditions, source.columns, own_prefix(source.columns))
    if not where.tested:
        return source
    query = render("prepare/kept", engine.dialect, where=where, t={"raw": source.relation})
    return replace(source, relation=f"({query}) AS kept")


def _lost_rows(earlier: list[Condition], conditions: list[Condition]) -> Iterator[Problem]:
    by_name = {condition.name: condition for condition in conditions}
    for old in earlier:
        new = by_name.get(old.name)
        if old.removed_earlier and not (new and new.implies(old)):
            also = ", and its column's missing_values and read_as" if new and new.rule == old.rule else " or narrow it"
            yield Problem(
                ("where", old.name),
                f"the condition {old.description} left out {plural(old.removed_earlier, 'row')}, which a rerun cannot "
                f"bring back because they were never stored. Keep the condition{also}, or audit the source again.",
            )


def _after(old: Condition | None, new: Condition) -> Condition:
    if old is None:
        return new
    if old.implies(new):
        return replace(old, number=new.number, rule=new.rule, listed=new.listed)
    return replace(new, removed_earlier=old.removed_earlier)


def _with_reading(engine: Engine, source: Source, spec: Spec, condition: Condition, notices: list[Notice]) -> Condition:
    column, dialect = condition.column, engine.dialect
    if column.kind != "text":
        return condition
    is_of_dates = bool(condition.bounds and condition.bounds.is_of_dates)
    keys = keys_of(entry.label for entry in condition.listed)
    with engine.explaining(f"Cannot read {source.label}"):
        shapes = engine.rows(render("sources/shapes", dialect, column=column, keys=keys, relation=source.relation))
    texts = list(dict.fromkeys(text for row in shapes for text in row.values()))
    values = ", ".join(f"({dialect.string(text)})" for text in texts or [""])
    text_column = Column(column.name, "text")
    relation = f"(VALUES {values}) AS shapes ({dialect.quote(column.name)})"
    examples = replace(source, relation=relation, columns=[text_column], untyped=source.untyped or is_of_dates)
    contents = survey(engine, relation, [text_column])
    survey_further(engine, examples, contents, [column.name])
    conventions = Conventions(engine, examples, spec, contents, amounts=[column.name])
    reading = conventions.widened(conventions.amount(text_column, may_be_compact_dates=is_of_dates))
    if is_of_dates and not texts:
        reading = TIMESTAMP
    notices += conventions.notices
    is_guess = not is_of_dates and conventions.mark is None and any(mark in text for text in texts for mark in ".,")
    return replace(condition, column=replace(column, kind=reading.kind, reading=reading), mark_is_guessed=is_guess)


def _kind_problems(conditions: list[Condition]) -> Iterator[Problem]:
    for condition in conditions:
        if condition.bounds is None or condition.is_settled:
            continue
        kind, path = condition.column.kind, ("where", condition.name)
        if kind not in NUMBER_KINDS + TIME_KINDS:
            yield Problem(path, "the column holds neither numbers nor dates. List the values to keep instead.")
        elif kind in TIME_KINDS and not condition.bounds.is_of_dates:
            yield Problem(path, "the column holds dates, so at_least and below must be dates, such as 2024-01-31.")
        elif kind in NUMBER_KINDS and condition.bounds.is_of_dates:
            yield Problem(path, "the column does not hold dates, so at_least and below must be numbers.")
        elif kind in TIME_KINDS and any(entry.number is not None for entry in condition.listed):
            yield Problem(path, "read_as gives numbers, and the column holds dates. Use missing_values.")
