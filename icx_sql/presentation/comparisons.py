"""Two audits side by side: how each gap changed, and what a reader must know before trusting the comparison."""

from collections.abc import Iterator

from ..engines import Reader, Row
from ..grammar import plural
from ..spec import Outcome
from ..storage.comparison import compare
from ..storage.record import Record
from ..storage.verdicts import UNTESTED, Verdicts, advantage, gap_changes, load_verdicts, same_scale, standing
from . import outcomes
from .formatting import figure, listing
from .verdicts import ABSENCES, LIMITS, OLD_METHOD, group_name

SHOWN_COLUMNS = 5


def comparison_with_warnings(reader: Reader, first: Record, second: Record) -> Row:
    """What `icx-sql compare --json` prints."""
    summary, by_column = compare(reader, first, second)
    warnings = _warnings(first, second, summary["in_both"], summary["ids_with_other_values"], by_column)
    sides = {record.name: load_verdicts(reader, record) for record in (first, second)}
    before, after = (first.name, sides[first.name]), (second.name, sides[second.name])
    gaps = [row | {"sentence": change_sentence(row, before, after)} for row in gap_changes(before[1], after[1])]
    return {"gaps": gaps, "gap_notes": list(_gap_notes(sides))} | summary | {"warnings": list(warnings)}


def change_sentence(change: Row, first: tuple[str, Verdicts], second: tuple[str, Verdicts]) -> str:
    """A row of `gap_changes`, and each audit's name and verdicts."""
    (first_name, before), (second_name, after) = first, second
    standings = (
        f"In {first_name} {_result(change['before'], before.outcome)}; "
        f"in {second_name} {_result(change['after'], after.outcome)}."
    )
    if (moved := change["change"]) is not None:
        way = "against this group" if advantage(moved, after.outcome) < 0 else "in this group's favour"
        movement = "is unchanged" if abs(moved) < 1e-9 else f"moved by {outcomes.movement(moved, after.outcome)} {way}"
        return f"{group_name(change)}: the gap among similar people {movement}. {standings}"
    why = ""
    if change["before"] and change["after"]:
        if before.references[change["attribute"]] != after.references[change["attribute"]]:
            why = ", because the reference groups differ"
        elif not same_scale(before.outcome, after.outcome):
            why = ", because the outcomes are measured differently"
        elif before.by_old_method != after.by_old_method:
            why = ", because the methods differ"
    return f"{group_name(change)}: no change in the gap among similar people can be given{why}. {standings}"


def _result(row: Row | None, outcome: Outcome) -> str:
    if row is None:
        return "it was not measured"
    if row["verdict"] in UNTESTED:
        return f"the verdict is {row['verdict']}, with a raw gap of {outcomes.signed(row['raw_gap'], outcome)}"
    interval = outcomes.interval(row["gap_low"], row["gap_high"], outcome)
    so = f", so the reference group ({row['worse_off']}) fares worse" if standing(row) != row["verdict"] else ""
    return f"it is {outcomes.signed(row['gap'], outcome)} ({interval}), {row['verdict']}{so}"


def _gap_notes(sides: dict[str, Verdicts]) -> Iterator[str]:
    for absence in dict.fromkeys(verdicts.absence for verdicts in sides.values()):
        if absence:
            names = " and ".join(name for name, verdicts in sides.items() if verdicts.absence == absence)
            yield f"{names}: {ABSENCES[absence]}"
    if outdated := [name for name, verdicts in sides.items() if verdicts.by_old_method]:
        yield f"{' and '.join(outdated)}: {OLD_METHOD}"
    measures = dict.fromkeys(outcomes.measure(verdicts.outcome) for verdicts in sides.values() if verdicts.gaps)
    if measures:
        yield (
            f"Gaps are in {', and then in '.join(measures)}, against the reference group. A change in a gap is not "
            f"itself tested. {LIMITS}"
        )
    yield "The consistency metrics can all improve while a group is treated worse, so they cannot stand in for a gap."


def _warnings(
    first: Record, second: Record, in_both: int, mismatched: int | None, by_column: dict[str, int]
) -> Iterator[str]:
    if not in_both:
        yield "The audits have no id in common, so no flag can be compared."
        return
    if mismatched is None:
        yield "The audits share no column that describes a person, so equal ids may not be the same person."
    elif mismatched:
        commonest = sorted(by_column, key=lambda name: -by_column[name])
        columns = listing([f"{name} for {figure(by_column[name])}" for name in commonest], SHOWN_COLUMNS)
        yield (
            f"Equal ids may not be the same person. Of the {plural(in_both, 'id')} in both audits, "
            f"{plural(mismatched, 'holds', 'hold')} different values in the two: {columns}. "
            "Where an id stands for two different people, a change of its flag means nothing."
        )
    if first.spec.id != second.spec.id:
        yield "The audits take their ids from different columns, so equal ids may not be the same person."
    elif first.spec.id is None and first.facts["fingerprint"] != second.facts["fingerprint"]:
        yield "The ids are row numbers, and the two inputs differ, so equal ids may not be the same person."
