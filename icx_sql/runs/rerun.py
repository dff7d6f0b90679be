"""A stored audit's rows as a source again, as they were before they were typed."""

import dataclasses
from collections.abc import Callable, Iterator

from msgspec.structs import replace

from ..columns import Column
from ..compiler.conditions import Condition
from ..compiler.model import Model, Notice, number_columns
from ..engines import Engine
from ..errors import AuditError
from ..grammar import plural
from ..sources.conditions import conditions_for
from ..sources.options import ReadOptions
from ..sources.resolution import resolve
from ..sources.source import Source
from ..spec import Spec
from ..spec.loading import Draft
from ..spec.problems import Problem, SpecError
from ..storage.record import SOURCE_MARK, Record

_COUNTED_EARLIER = (
    "This rerun tested its new conditions only on the rows that the earlier audit stored. "
    "The others stay counted under the condition that they failed then."
)


def resolve_stored(
    engine: Engine, record: Record, draft: Draft, is_remote: bool, completed: Callable[[Engine, Source, Draft], Draft]
) -> tuple[Source, Model]:
    """A stored audit's rows as a source, with the model of `draft` on them.

    The draft's reading of decimals and dates overrides the stored one. Its sheet, header row and encoding no longer
    apply. `completed` drafts the attributes of a spec that lists none.
    """
    stored = record.spec.reading or ReadOptions()
    options = replace(draft.reading, sheet=None, header_row=None, encoding=None).over(stored)
    has_cells = record.kept_its_reading(engine)
    source = _as_written(engine, record, is_remote) if has_cells else _as_typed(engine, record, is_remote)
    if source.is_sheet and (options.decimal or ".") != (stored.decimal or "."):
        raise AuditError("A rerun cannot change the decimal mark of a workbook. Audit the workbook itself again.")
    source.options = options
    source.conditions = list(_still_settled(engine, source, record.spec))
    model = resolve(engine, source, completed(engine, source, draft))
    if model.spec.reading and model.spec.reading.decimal == "," and not options.decimal:
        _refuse_guessed_marks(engine, source, record.spec)
    if not has_cells and _came_from_a_file(record):
        model.notices.extend(_doubts(record, model.spec))
    if any(condition.removed_earlier for condition in model.where.conditions) and model.where.tested:
        model.notices.append(("notice", _COUNTED_EARLIER))
    return source, model


def _still_settled(engine: Engine, source: Source, earlier: Spec) -> Iterator[Condition]:
    """The conditions that need no new test. One that now reads its cells differently must have removed no rows."""
    for condition in source.conditions:
        keys = _options_that_change(engine, source, earlier, condition)
        if not keys:
            yield condition
        elif condition.removed_earlier:
            reason = (
                f"the condition {condition.description} left out {plural(condition.removed_earlier, 'row')}, which "
                f"were never stored, and another {keys[0]} could keep other rows. Audit the source again."
            )
            raise SpecError(Problem(("where", condition.name), reason))


def _options_that_change(engine: Engine, source: Source, earlier: Spec, condition: Condition) -> list[str]:
    """The keys of `[reading]` whose new values may change how the condition reads its cells."""
    if not _reads_text(source, condition):
        return []
    of_numbers, of_dates = ["decimal"], ["date_order", "first_year"]
    is_of_dates = condition.bounds and condition.bounds.is_of_dates
    keys = of_numbers + of_dates if condition.formulas else of_dates if is_of_dates else of_numbers
    before = earlier.reading or ReadOptions()
    changed = [key for key in keys if getattr(source.options, key) != getattr(before, key)]
    if not changed or any(getattr(before, key) for key in changed):
        return changed
    # An option that is given for the first time may only say what the values showed.
    old, new = (_read_with(engine, source, earlier, condition, options) for options in (before, source.options))
    return [] if old and new and (old.column, old.formulas) == (new.column, new.formulas) else changed


def _refuse_guessed_marks(engine: Engine, source: Source, earlier: Spec) -> None:
    """Refuse a condition whose decimal mark is ambiguous, as a direct audit does, once another column has a comma."""
    for condition in source.conditions:
        read = _read_with(engine, source, earlier, condition, source.options)
        if read and read.mark_is_guessed:
            raise AuditError(
                f"Column {condition.name!r} under [where] could have either decimal mark, and others have a comma. "
                "Audit the source again, with --decimal . or --decimal ,"
            )


def _reads_text(source: Source, condition: Condition) -> bool:
    """Whether it parses text as numbers or dates. A list of values is matched as it is written."""
    names = {name for formula in condition.formulas for name in formula.operands}
    names |= {condition.name} if condition.bounds else set()
    return any(column.kind == "text" for column in source.columns if column.name in names)


def _read_with(
    engine: Engine, source: Source, earlier: Spec, condition: Condition, options: ReadOptions
) -> Condition | None:
    """The condition as it reads the stored rows under these options, or None if they leave that open."""
    spec = replace(earlier, where={condition.name: condition.rule})
    try:
        return conditions_for(engine, dataclasses.replace(source, conditions=[], options=options), spec, [])[0]
    except AuditError:
        return None


def _as_typed(engine: Engine, record: Record, is_remote: bool) -> Source:
    relation = f"({record.query(engine, 'queries/source_rows')}) AS stored"
    return Source(record.facts["source"], relation, record.model.source_columns, is_remote=is_remote)


def _as_written(engine: Engine, record: Record, is_remote: bool) -> Source:
    dialect, columns = engine.dialect, record.model.source_columns
    facts = engine.rows(f"SELECT part, column_name, written FROM {record.tables(engine)['cells']} WHERE id IS NULL")
    delimiter = next((row["written"] for row in facts if row["part"] == "delimiter"), None)
    is_file = delimiter is not None
    texts = {column.name for column in columns} if is_file else {row["column_name"] for row in facts}
    # Where a number stood for something else, it was kept as text.
    numbers = {row["column_name"] for row in facts if row["part"] == "number column"}
    restored = [_restored(column, column.name in texts, column.name in numbers) for column in columns]
    conditions = _earlier_conditions(engine, record)
    has_gaps = not is_remote and any(condition.removed_earlier for condition in conditions)
    row_column = record.model.where.row_column if has_gaps else None
    query = record.query(
        engine,
        "queries/source_rows",
        as_written=texts,
        cast_to={column.name: dialect.type_of(column.kind) for column in restored if column.name in numbers},
        in_source_order=not is_remote,
        row_column=row_column,
    )
    relation = f"({query}) AS stored"
    if is_file:
        # A file's cells are read many times, so they are stored once.
        relation = dialect.scratch_name("raw")
        with engine.explaining(f"Cannot read the rows of the audit {record.name}"):
            engine.rows(*dialect.create_scratch(relation, query))
    return Source(
        record.facts["source"],
        relation,
        restored,
        untyped=is_file,
        is_remote=is_remote,
        delimiter=delimiter or None,
        conditions=conditions,
        row_column=row_column,
    )


def _earlier_conditions(engine: Engine, record: Record) -> list[Condition]:
    """The stored audit's conditions, each with how many rows it removed. Those rows were not stored."""
    if not record.spec.where:
        return []
    steps = engine.rows(f"SELECT column_name, removed FROM {record.tables(engine)['funnel']} WHERE stage = 'where'")
    removed = {step["column_name"]: step["removed"] for step in steps}
    return [
        dataclasses.replace(condition, removed_earlier=removed[condition.name], is_settled=True)
        for condition in Condition.all_of(record.spec, record.model.columns)
    ]


def _restored(column: Column, is_text: bool, was_number: bool) -> Column:
    if was_number:
        return Column(column.name, "double" if column.kind == "decimal" else column.kind)
    return Column(column.name, "text") if is_text else column


def _came_from_a_file(record: Record) -> bool:
    """Going by its label."""
    label = record.facts["source"]
    return not (label.startswith(SOURCE_MARK) or label.endswith((" table", ".parquet")) or ", table " in label)


def _doubts(record: Record, spec: Spec) -> Iterator[Notice]:
    """The audit kept only the typed values, which may not be what the file says of a column in a new role."""
    for column in record.model.columns:
        role = _role(spec, column.name)
        if role not in (None, _role(record.spec, column.name)) and _may_differ(column, role):
            yield (
                "warning",
                f"Column {column.name!r} has a new role, but an earlier release stored this audit without the file's "
                "own spellings and decimal mark, so it may be misread. Audit the file again to be sure.",
            )


def _role(spec: Spec, column: str) -> str | None:
    attribute = (spec.attributes or {}).get(column)
    if column in number_columns(spec):
        return "amount"
    labels = (spec.id, spec.outcome.column, spec.truth and spec.truth.column, *spec.within, *spec.by, *spec.protected)
    return "label" if attribute or column in labels else None


def _may_differ(column: Column, role: str | None) -> bool:
    if role == "amount":
        return column.kind in ("text", "double")
    return column.kind in ("double", "date", "timestamp")
