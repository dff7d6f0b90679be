"""How each gap changed from one audit to another."""

from ...engines import Row
from ...presentation import outcomes
from ...spec import Outcome
from .verdicts import UNTESTED, Verdicts, advantage, standing
from .words import group_name


def _obstacle(attribute: str, first: Verdicts, second: Verdicts) -> str | None:
    """Why two audits' gaps in this protected column cannot be subtracted, or None if they can."""
    if first.references[attribute] != second.references[attribute]:
        return "the reference groups differ"
    if not _same_scale(first.outcome, second.outcome):
        return "the outcomes are measured differently"
    return "the methods differ" if first.by_old_method != second.by_old_method else None


def _same_scale(first: Outcome, second: Outcome) -> bool:
    if first.is_amount or second.is_amount:
        # Gaps in percent compare across columns. Gaps in a column's own units do not.
        units = [(o.better, o.in_logarithms, None if o.has_relative_gaps else o.column) for o in (first, second)]
        return units[0] == units[1]
    # Two columns of decisions compare, such as a model's before and after. One column with another `positive` does not.
    readings = [({*map(str, o.positives)}, o.at_least is None, o.below is None) for o in (first, second)]
    return first.column != second.column or readings[0] == readings[1]


def gap_changes(first: Verdicts, second: Verdicts) -> list[Row]:
    """Each group's gap in two audits. Those that are worse in the second lead, by how far they have fallen."""
    before, after = ({(row["attribute"], row["value"]): row for row in side.gaps} for side in (first, second))
    changes = []
    for attribute, value in after | before:
        old, new = before.get((attribute, value)), after.get((attribute, value))
        change = None
        if old and new and old["verdict"] not in UNTESTED and new["verdict"] not in UNTESTED:
            change = None if _obstacle(attribute, first, second) else new["gap"] - old["gap"]
        changes.append({"attribute": attribute, "value": value, "change": change, "before": old, "after": new})

    def place(row: Row) -> tuple[bool, bool, float]:
        is_worse = bool(row["after"]) and standing(row["after"]) == "worse"
        return not is_worse, row["change"] is None, advantage(row["change"] or 0.0, second.outcome)

    return sorted(changes, key=place)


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
    obstacle = change["before"] and change["after"] and _obstacle(change["attribute"], before, after)
    why = f", because {obstacle}" if obstacle else ""
    return f"{group_name(change)}: no change in the gap among similar people can be given{why}. {standings}"


def _result(row: Row | None, outcome: Outcome) -> str:
    if row is None:
        return "it was not measured"
    if row["verdict"] in UNTESTED:
        return f"the verdict is {row['verdict']}, with a raw gap of {outcomes.signed(row['raw_gap'], outcome)}"
    interval = outcomes.interval(row["gap_low"], row["gap_high"], outcome)
    so = f", so the reference group ({row['worse_off']}) fares worse" if standing(row) != row["verdict"] else ""
    return f"it is {outcomes.signed(row['gap'], outcome)} ({interval}), {row['verdict']}{so}"
