"""Join the conditions of `[where]` to a source, which may hold only the rows that met earlier ones."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from ..columns import NUMBER_KINDS, TIME_KINDS, Column
from ..compiler.conditions import Condition, Where
from ..compiler.derived import Formula, Operand
from ..compiler.listed import StandIn, keys_of
from ..compiler.model import own_prefix
from ..compiler.templates import render
from ..engines import Engine
from ..errors import SpecError
from ..problems import Problem
from ..spec import Spec
from .conventions import Conventions
from .readings import TIMESTAMP
from .roles import formula_problems
from .source import Source
from .survey import survey, without_listed


class _Read(NamedTuple):
    """A column as a condition reads it."""

    column: Column
    mark_is_guessed: bool = False
    # One of its values, if it is text in which nothing is a number or a date.
    word: str | None = None


def conditions_for(
    engine: Engine, source: Source, spec: Spec, notices: list[Problem], are_new_rows: bool = False
) -> list[Condition]:
    """The spec must name columns exactly as the source does. Notices of how they are read are added to `notices`."""
    conditions = Condition.all_of(spec, source.columns)
    if problems := list(_lost_rows(source.conditions, conditions)):
        raise SpecError(*problems)
    earlier = {condition.name: condition for condition in source.conditions}
    conditions = [_after(earlier.get(condition.name), condition) for condition in conditions]
    # Apply the lists of values first, so that the rows they remove do not affect how numbers are read.
    kept = only_meeting(engine, source, [c for c in conditions if c.labels and not c.formulas])
    read = partial(_read, engine, kept, spec, notices)
    formulas = (formula for condition in conditions if not condition.is_settled for formula in condition.formulas)
    unread = {name: operand for formula in formulas for name, operand in formula.operands.items()}
    operands = {name: read(*operand, None) for name, operand in unread.items()}
    conditions = [c if c.is_settled else _with_readings(c, operands, read) for c in conditions]
    problems = list(_kind_problems(conditions))
    if not are_new_rows:
        tested = {formula.name: formula for c in conditions if not c.is_settled for formula in c.formulas}
        problems += formula_problems(tested.values(), {name: own.word for name, own in operands.items() if own.word})
    if problems:
        raise SpecError(*problems)
    return conditions


def only_meeting(engine: Engine, source: Source, conditions: list[Condition]) -> Source:
    """The same source, read through the conditions."""
    where = Where(conditions, source.columns, own_prefix(source.columns))
    if not where.tested:
        return source
    query = render("prepare/filtered", engine.dialect, where=where, t={"raw": source.relation})
    return replace(source, relation=f"({query}) AS kept")


def formulas_on(condition: Condition, column_for: Callable[[Column], Column]) -> list[Formula]:
    """The condition's formulas, with each operand read as `column_for` says."""
    return [
        replace(f, operands={name: Operand(column_for(own.column), own.listed) for name, own in f.operands.items()})
        for f in condition.formulas
    ]


def _lost_rows(earlier: list[Condition], conditions: list[Condition]) -> Iterator[Problem]:
    by_name = {condition.name: condition for condition in conditions}
    for old in earlier:
        new = by_name.get(old.name)
        if old.removed_earlier and not (new and new.implies(old)):
            also = Problem("with_listed_values") if new and new.rule == old.rule else Problem("or_narrow")
            also = Problem("with_formula") if old.formulas else also
            yield Problem(
                "rows_never_stored", column=old.name, condition=old.description, rows=old.removed_earlier, also=also
            )


def _after(old: Condition | None, new: Condition) -> Condition:
    """The new condition, with what is known from an earlier one on its column."""
    if old is None:
        return new
    if old.implies(new):
        return replace(old, number=new.number, rule=new.rule, listed=new.listed)
    return replace(new, removed_earlier=old.removed_earlier)


def _with_readings(condition: Condition, operands: dict[str, _Read], read: Callable[..., _Read]) -> Condition:
    if condition.formulas:
        formulas = formulas_on(condition, lambda column: operands[column.name].column)
        is_guessed = any(operands[name].mark_is_guessed for formula in formulas for name in formula.operands)
        return replace(condition, formulas=formulas, mark_is_guessed=is_guessed)
    if condition.bounds:
        found = read(condition.column, condition.listed, condition.bounds.is_of_dates)
        return replace(condition, column=found.column, mark_is_guessed=found.mark_is_guessed)
    return condition


def _read(
    engine: Engine,
    source: Source,
    spec: Spec,
    notices: list[Problem],
    column: Column,
    listed: list[StandIn],
    is_of_dates: bool | None,
) -> _Read:
    """`is_of_dates` is None where only the values can tell."""
    if column.kind != "text":
        return _Read(column)
    dialect, keys = engine.dialect, keys_of(entry.label for entry in listed)
    with engine.explaining(f"Cannot read {source.label}"):
        shapes = engine.rows(render("sources/shapes", dialect, column=column, keys=keys, relation=source.relation))
    texts = list(dict.fromkeys(text for row in shapes for text in row.values()))
    values = ", ".join(f"({dialect.string(text)})" for text in texts or [""])
    text_column = Column(column.name, "text")
    relation = f"(VALUES {values}) AS shapes ({dialect.quote(column.name)})"
    examples = replace(source, relation=relation, columns=[text_column], untyped=source.untyped or bool(is_of_dates))
    conventions = Conventions(engine, examples, spec, [text_column], [column.name])
    reading = conventions.widened(conventions.amount(text_column, may_be_compact_dates=is_of_dates is not False))
    if is_of_dates and not texts:
        reading = TIMESTAMP
    notices += conventions.notices
    is_number = not is_of_dates and reading.kind not in TIME_KINDS
    is_guess = is_number and conventions.mark is None and any(mark in text for text in texts for mark in ".,")
    word, gives_numbers = None, any(entry.number is not None for entry in listed)
    if is_of_dates is None and not any(conventions.contents[column.name].fitting.values()) and not gives_numbers:
        unlisted = without_listed(engine, source, {column.name: [entry.label for entry in listed]})
        word = survey(engine, unlisted.relation, [column], ())[column.name].example
    return _Read(replace(column, kind=reading.kind, reading=reading), is_guess, word)


def _kind_problems(conditions: list[Condition]) -> Iterator[Problem]:
    for condition in conditions:
        if condition.bounds is None or condition.is_settled:
            continue
        kind, path = condition.column.kind, ("where", condition.name)
        if kind not in NUMBER_KINDS + TIME_KINDS:
            yield Problem("bounds_on_words", key=path)
        elif kind in TIME_KINDS and not condition.bounds.is_of_dates:
            yield Problem("bounds_must_be_dates", key=path)
        elif kind in NUMBER_KINDS and condition.bounds.is_of_dates:
            yield Problem("bounds_must_be_numbers", key=path)
        elif kind in TIME_KINDS and any(entry.number is not None for entry in condition.listed):
            yield Problem("read_as_on_dates", key=path)
