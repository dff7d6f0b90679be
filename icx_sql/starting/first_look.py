"""The first sketch of a spec, from the user's choices, a preset, and the text of each column."""

from collections.abc import Iterator, Mapping
from typing import Any

import msgspec

from ..columns import Column
from ..compiler.headers import characteristic, is_row_counter, is_seldom_lawful
from ..errors import AuditError
from ..sources.inference import counts_the_rows, infer_attribute, looks_like_id
from ..sources.naming import with_source_names
from ..sources.resolution import NEEDS_ID
from ..spec.loading import draft_spec
from . import outcomes, words
from .advice import Advice
from .persons import about_persons
from .preset import Preset
from .sample_weights import about_sample_weights
from .sketch import Sketch
from .table import Table, counted

# Until the amounts have been read and their spread is known.
_SOME_TOLERANCE = 1


def first_sketch(table: Table, choices: Mapping[str, Any], preset: Preset | None) -> tuple[Table, Sketch]:
    """Also gives the table without the rows that the sketch's conditions leave out."""
    sketch = Sketch(_with_source_names(table, choices, preset))
    for advice in preset.advice_on(table) if preset else ():
        if advice.section == "where" and advice.column not in sketch.plain["where"]:
            sketch.follow(advice)
    if sketch.plain["where"]:
        table = table.meeting(sketch.plain["where"])
    _choose_outcome(table, sketch, preset)
    if preset:
        _follow_preset(table, sketch, preset)
    _propose_id(table, sketch)
    for propose in (about_persons, about_sample_weights):
        for advice in propose(table, sketch):
            sketch.follow(advice)
    if not preset:
        _infer_attributes(table, sketch)
    if not sketch.attributes:
        raise AuditError("No column is left to measure similarity with. List some under [attributes].")
    for column in table.columns:
        for advice in _about_column(table, sketch, column):
            sketch.follow(advice)
    return table, sketch


def _with_source_names(table: Table, choices: Mapping[str, Any], preset: Preset | None) -> dict[str, Any]:
    """The choices as a checked spec would have them, but for an outcome that may say no more than its column."""
    given = msgspec.to_builtins(choices.get("outcome") or {})
    outcome = {key: value for key, value in given.items() if value not in (None, [])}
    if "column" not in outcome:
        if not (known := preset and preset.outcome_in(table)):
            lacking = "The source has no column of decisions that the preset knows. " if preset else ""
            raise AuditError(f"{lacking}Name the column of decisions or amounts, with --outcome.")
        outcome["column"] = known.column
    any_outcome = {"column": outcome["column"], "positive": True}
    spec = with_source_names(draft_spec({**choices, "attributes": None}, outcome=any_outcome), table.source)
    return {**spec.to_dict(), "outcome": {**outcome, "column": spec.outcome.column}}


def _choose_outcome(table: Table, sketch: Sketch, preset: Preset | None) -> None:
    outcome = sketch.plain["outcome"]
    column = table.column(outcome["column"])
    known = preset.outcome_in(table) if preset else None
    if known and outcome == {"column": known.column}:
        sketch.follow(known)
        return
    if "positive" in outcome:
        for advice in () if "negative" in outcome else outcomes.about_decisions(table, column, outcome):
            sketch.follow(advice)
        return
    if not {"at_least", "below", "better"} & set(outcome):
        outcomes.check_is_amount(table, column)
        outcome["better"] = outcomes.likely_direction(column.name)
    if "better" in outcome and "tolerance" not in outcome:
        outcome["tolerance"], sketch.needs_tolerance = _SOME_TOLERANCE, True
    if 0 < len(found := table.words(column)) <= words.MOST_WORDS and column.kind == "text":
        sentence = f"The outcome {column.name!r} has {counted(found)} among its numbers. Those rows are left out."
        keys = {"missing_values": [word.label for word in found]}
        sketch.follow(Advice(column.name, "missing_values", sentence, keys, "outcome"))


def _follow_preset(table: Table, sketch: Sketch, preset: Preset) -> None:
    """The user's own choices come first."""
    taken = sketch.taken
    for advice in preset.advice_on(table):
        if advice.section == "protected":
            is_free = advice.column not in taken or sketch.plain["protected"].get(advice.column) == {}
        else:
            is_free = advice.section == "attributes" and advice.column not in taken
        if is_free:
            sketch.follow(advice)


def _propose_id(table: Table, sketch: Sketch) -> None:
    if "id" in sketch.plain:
        return
    taken = sketch.taken | set(sketch.attributes)
    unique = [c for c in table.columns if c.name not in taken and table.contents[c.name].distinct == table.rows]
    ids = [c for c in unique if looks_like_id(c, table.contents[c.name]) and not is_row_counter(c.name)]
    # A file's rows have numbers already. A warehouse's have none, so there a count of them is of use.
    if table.source.is_remote:
        ids += [column for column in unique if counts_the_rows(column, table.contents[column.name])]
    if ids:
        sketch.plain["id"] = ids[0].name
    elif table.source.is_remote:
        raise AuditError(NEEDS_ID)


def _infer_attributes(table: Table, sketch: Sketch) -> None:
    taken = sketch.taken | {advice.column for advice in sketch.advice if advice.leaves_out}
    for column in table.columns:
        # A condition that leaves a column one value leaves it nothing to add.
        if column.name in taken or (column.name in sketch.plain["where"] and table.contents[column.name].distinct < 2):
            continue
        guess = infer_attribute(column, table.contents[column.name], table.source.categories)
        if isinstance(guess, str):
            sentence = f"Column {column.name!r} {guess}, so it is not an attribute."
            sketch.follow(Advice(column.name, "identifier", sentence, {"type": "nominal"}, leaves_out=True))
        else:
            sketch.attributes[column.name] = msgspec.to_builtins(guess)


def _about_column(table: Table, sketch: Sketch, column: Column) -> Iterator[Advice]:
    if sketch.plain["protected"].get(column.name) == {}:
        yield from words.about_groups(table, column)
    keys = sketch.attributes.get(column.name)
    if keys is None:
        return
    already = [*sketch.plain.get("missing_values", ()), *keys.get("missing_values", ()), *keys.get("read_as", ())]
    yield from words.about_attribute(table, column, keys["type"] == "numeric", already)
    if column.name in sketch.attributes and characteristic(column.name) and not is_seldom_lawful(column.name):
        sentence = (
            f"Column {column.name!r} is about {characteristic(column.name)}, which the law often protects. "
            "If it should not bear on this decision, move it to [protected]."
        )
        yield Advice(column.name, "protected", sentence, applied=False)
