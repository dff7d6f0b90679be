"""Turn the model of a sample file into that of the warehouse table from which it was exported."""

from dataclasses import replace

from ..columns import Column, Reading
from ..compiler.conditions import Condition
from ..compiler.listed import BOOLEAN_WORDS
from ..compiler.model import Model
from ..engines import Engine
from .conditions import formulas_on
from .readings import NUMBER
from .source import Source
from .survey import survey


def table_like(engine: Engine, sample: Source, model: Model) -> Model:
    """The table is taken to hold real numbers and dates where a file has text that spells them."""

    def in_table(column: Column) -> Column:
        reading = column.reading or column.reading_if_all_fit
        stand_ins = model.stand_ins.get(column.name)
        if stand_ins and reading and _has_words(engine, sample, column, reading):
            # So the table holds text there too.
            return column
        if reading and sample.untyped:
            return Column(column.name, reading.kind)
        if column.kind == "text" and _has_only_boolean_words(engine, sample, column):
            # Booleans and text are exported alike, so the table may hold either.
            return replace(column, kind="other")
        return column

    columns = [in_table(column) for column in model.columns]
    texts = {column.name for column in columns if column.kind in ("text", "other")}
    by_name = {column.name: column for column in columns}
    return Model(
        model.spec,
        columns,
        band_readings={name: reading for name, reading in model.band_readings.items() if name in texts},
        conditions=[_condition_in_table(c, by_name) for c in model.where.conditions],
    )


def _condition_in_table(condition: Condition, columns: dict[str, Column]) -> Condition:
    formulas = formulas_on(condition, lambda operand: _as_tested(operand, columns[operand.name], as_number=True))
    column = _as_tested(condition.column, columns[condition.name], as_number=condition.bounds is not None)
    return replace(condition, column=column, formulas=formulas)


def _as_tested(in_sample: Column, in_table: Column, as_number: bool) -> Column:
    """Plain numbers are read by way of text, which suits a table that has words among them and one that has none."""
    is_text = in_table.reading or (as_number and (in_sample.reading is NUMBER or in_table.kind in ("text", "other")))
    return in_sample if is_text else in_table


def _has_words(engine: Engine, sample: Source, column: Column, reading: Reading) -> bool:
    found = survey(engine, sample.relation, [Column(column.name, "text")], [reading])[column.name]
    return found.count(reading) < found.present


def _has_only_boolean_words(engine: Engine, sample: Source, column: Column) -> bool:
    words = ", ".join(map(engine.dialect.string, ["true", "false", *BOOLEAN_WORDS]))
    test = f"bool_and(lower(trim({engine.dialect.cell(column)})) IN ({words}))"
    return bool(engine.rows(f"SELECT {test} AS only_those FROM {sample.relation}")[0]["only_those"])
