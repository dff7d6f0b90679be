"""The first sketch of a spec, from the user's choices, a preset, and the text of each column."""

from collections.abc import Iterator, Mapping
from typing import Any

import msgspec

from ..columns import Column
from ..compiler.derived import derived_columns
from ..compiler.headers import characteristic, is_row_counter, is_seldom_lawful, is_shared
from ..errors import AuditError
from ..grammar import plural
from ..problems import Problem
from ..sources.inference import attribute_for, check_attribute_count, counts_the_rows, looks_like_id
from ..sources.names import with_source_names
from ..spec import load_spec
from ..spec.loading import draft_spec
from . import outcomes, words
from .advice import Advice
from .answers import ANSWER_KEYS, answers_in
from .frequencies import check_rows_are_people
from .persons import about_persons
from .preset import Preset
from .sample_weights import about_sample_weights
from .sketch import Sketch
from .table import Table, draft_for_reading

# Until the amounts have been read and their spread is known.
_SOME_TOLERANCE = 1


def first_sketch(
    table: Table, choices: Mapping[str, Any], preset: Preset | None, is_unread: bool
) -> tuple[Table, Sketch]:
    """Also gives the table without the rows that the sketch's conditions leave out. `is_unread` is as for `draft`."""
    sketch = Sketch(_with_source_names(table, choices, preset), answers_in(table, choices))
    for advice in preset.advice_on(table, sketch.plain["outcome"]["column"]) if preset else ():
        if advice.section == "where" and advice.column not in sketch.plain["where"]:
            sketch.follow(advice)
    if sketch.plain["where"]:
        table = table.meeting(draft_for_reading(sketch.plain))
    _choose_outcome(table, sketch, preset)
    if preset:
        _follow_preset(table, sketch, preset)
    if not is_unread:
        _propose_id(table, sketch)
    for propose in (about_persons, about_sample_weights, _about_broken_ids):
        for advice in propose(table, sketch):
            sketch.follow(advice)
    check_rows_are_people(table, sketch)
    if not preset:
        _infer_attributes(table, sketch)
    for name in [name for name in sketch.attributes if sketch.answers.get(name) is False]:
        cause = Problem("answered_to_leave_out", column=name)
        sketch.follow(Advice(name, "may_be_outcome", cause, sketch.attributes.pop(name), leaves_out=True))
    if not sketch.attributes:
        raise AuditError("no_attribute_left")
    for column in table.columns:
        for advise in (_about_groups,) if is_unread else (_about_words, _about_groups):
            for advice in advise(table, sketch, column):
                sketch.follow(advice)
    return table, sketch


def _with_source_names(table: Table, choices: Mapping[str, Any], preset: Preset | None) -> dict[str, Any]:
    """The choices as a checked spec would have them, but for an outcome that may say no more than its column."""
    given = msgspec.to_builtins(choices.get("outcome") or {})
    outcome = {key: value for key, value in given.items() if value not in (None, [])}
    if "column" not in outcome:
        if not (known := preset and preset.outcome_in(table)):
            lacking = "The source has no column of decisions that the preset knows. " if preset else ""
            raise AuditError("no_outcome_column", cause=lacking)
        outcome["column"] = known.column
    any_outcome = {"column": outcome["column"], "positive": True}
    keys = {key: value for key, value in choices.items() if key not in ("attributes", *ANSWER_KEYS)}
    spec = with_source_names(draft_spec(keys, outcome=any_outcome), table.source)
    return {**spec.to_dict(), "outcome": {**outcome, "column": spec.outcome.column}}


def _choose_outcome(table: Table, sketch: Sketch, preset: Preset | None) -> None:
    outcome = sketch.plain["outcome"]
    known = preset.outcome_in(table) if preset else None
    if known and outcome == {"column": known.column}:
        sketch.follow(known)
        return
    # A derived outcome has no values until the rows are prepared.
    column = None if outcome["column"] in sketch.plain.get("derived", ()) else table.column(outcome["column"])
    if "positive" in outcome:
        for advice in outcomes.about_decisions(table, column, outcome) if column and "negative" not in outcome else ():
            sketch.follow(advice)
        return
    if not {"at_least", "below", "better"} & set(outcome):
        if column:
            outcomes.check_is_amount(table, column)
        name = outcome["column"]
        outcome["better"] = (preset and preset.direction_of(name)) or outcomes.direction_of(name)
    if "better" in outcome and "tolerance" not in outcome:
        outcome["tolerance"], sketch.needs_tolerance = _SOME_TOLERANCE, True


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
        raise AuditError("needs_id")


def _about_broken_ids(table: Table, sketch: Sketch) -> Iterator[Advice]:
    """What would have been the id, but for values that repeat or are missing."""
    for column in () if "id" in sketch.plain else table.columns:
        found = table.contents[column.name]
        is_free = column.name not in sketch.taken and column.name not in sketch.attributes
        if is_free and looks_like_id(column, found) and found.distinct < table.rows and not is_shared(column.name):
            repeats, empty = found.present - found.distinct, table.rows - found.present
            faults = [f"repeats an earlier value in {plural(repeats, 'row')}"] if repeats else []
            faults += [f"is empty in {plural(empty, 'row')}"] if empty else []
            consequence = Problem("rows_count_as_people") if repeats else ""
            cause = Problem("broken_id", column=column.name, faults=faults, consequence=consequence)
            yield Advice(column.name, "identifier", cause, section="id", applied=False)


def _infer_attributes(table: Table, sketch: Sketch) -> None:
    spec = load_spec({**sketch.plain, "attributes": None})
    taken = sketch.taken | {advice.column for advice in sketch.advice if advice.leaves_out}
    # What the spec calls missing says nothing of whether a column holds numbers.
    contents = table.without(spec.missing_values).contents
    for column in table.columns + derived_columns(spec):
        name = column.name
        # A condition that leaves a column one value leaves it nothing to add.
        if name in taken or (name in spec.where and name in contents and contents[name].distinct < 2):
            continue
        guess = attribute_for(spec, column, contents, table.source.categories)
        if isinstance(guess, Problem):
            sketch.follow(Advice(name, "identifier", guess, {"type": "nominal"}, leaves_out=True))
        else:
            sketch.attributes[name] = msgspec.to_builtins(guess)
    check_attribute_count(len(sketch.attributes))


def _about_words(table: Table, sketch: Sketch, column: Column) -> Iterator[Advice]:
    outcome = sketch.plain["outcome"]
    if column.name == outcome["column"] and "positive" not in outcome and column.kind == "text":
        found = table.without(sketch.plain.get("missing_values", [])).words(column)
        if len(found) <= words.MOST_WORDS:
            sketch.unexplained = [word.label for word in found if not words.means_unknown(word)]
            yield from words.about_outcome(column, found)
    elif keys := sketch.attributes.get(column.name):
        already = [*sketch.plain.get("missing_values", ()), *keys.get("missing_values", ()), *keys.get("read_as", ())]
        yield from words.about_attribute(table, column, keys["type"] == "numeric", already)


def _about_groups(table: Table, sketch: Sketch, column: Column) -> Iterator[Advice]:
    if sketch.plain["protected"].get(column.name) == {}:
        yield from words.about_groups(table.without(sketch.plain.get("missing_values", [])), column)
    if column.name in sketch.attributes and characteristic(column.name) and not is_seldom_lawful(column.name):
        cause = Problem("often_protected", column=column.name, topic=characteristic(column.name))
        yield Advice(column.name, "protected", cause, applied=False)
