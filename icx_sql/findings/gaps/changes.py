"""How each gap changed from one audit to another."""

from collections.abc import Sequence

from ...compiler.fields import Field, shown_group
from ...engines import Row
from ...grammar import plural
from ...presentation import outcomes
from ...presentation.charts import Chart, Line, chart
from ...spec import Outcome
from .verdicts import UNTESTED, Verdicts, advantage, standing
from .words import group_name, worse_off_label

# An audit's name and its verdicts.
Side = tuple[str, Verdicts]
# How many changes are drawn, or put in sentences.
MOST_CHANGES = 10
_KEYS = ("attribute", "value", "by_column", "by_value")


def _obstacle(attribute: str, first: Verdicts, second: Verdicts) -> str | None:
    """Why two audits' gaps in this protected column cannot be set on one scale, or None if they can."""
    if not (first.gaps and second.gaps):
        return None
    if len({tuple(side.references[attribute]) for side in (first, second) if attribute in side.references}) > 1:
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


def _is_tested(gap: Row | None) -> bool:
    return gap is not None and gap["verdict"] not in UNTESTED


def _is_worse(gap: Row | None) -> bool:
    return gap is not None and standing(gap) == "worse"


def gap_changes(first: Verdicts, second: Verdicts, protected: Sequence[Field] = ()) -> list[Row]:
    """Each gap and each breakdown in two audits. `protected` are the columns of both, which say how to name a band.

    The widest that is worse in the second leads. Then come those that were worse and were not tested again, the rest
    that were worse, and all others.
    """
    before, after = (
        {tuple(row[key] for key in _KEYS if key in row): row for row in side.gaps + side.gaps_by}
        for side in (first, second)
    )
    changes = []
    for key in after | before:
        row, old, new = dict(zip(_KEYS, key, strict=False)), before.get(key), after.get(key)
        obstacle = _obstacle(row["attribute"], first, second)
        change = after[key]["gap"] - before[key]["gap"] if _is_tested(old) and _is_tested(new) else None
        row |= {"group": group_name(row | {"value": shown_group(protected, row["attribute"], row["value"])})}
        changes.append(
            row | {"change": None if obstacle else change, "obstacle": obstacle, "before": old, "after": new}
        )

    def place(row: Row) -> tuple[int, float]:
        if _is_worse(row["after"]):
            return 0, -abs(row["after"]["gap"])
        if _is_worse(row["before"]):
            return 1 + _is_tested(row["after"]), -abs(row["before"]["gap"])
        return 3 + 2 * ("by_column" in row) + (row["change"] is None), advantage(row["change"] or 0.0, second.outcome)

    return sorted(changes, key=place)


def by_table(changes: list[Row]) -> Row:
    """The changes of whole groups and those of breakdowns, under the names of their tables."""
    return {
        "gaps": [row for row in changes if "by_column" not in row],
        "gaps_by": [row for row in changes if "by_column" in row],
    }


def answer(changes: list[Row], first: Side, second: Side) -> str:
    """What a comparison opens with. `changes` come from `gap_changes`."""
    (old_name, _), (new_name, _) = first, second
    worse = [row for row in changes if _is_worse(row["after"])]
    untested = [row for row in changes if _is_worse(row["before"]) and not _is_tested(row["after"])]
    if worse:
        lead = worse[0]
        adverb = "still " if _is_worse(lead["before"]) else "now " if _is_tested(lead["before"]) else ""
        if lead["obstacle"] or (_is_worse(lead["before"]) and _who(lead, "before") != _who(lead, "after")):
            adverb = ""
        sentence = f"In {new_name}, {_who(lead, 'after')} {adverb}fares worse than similar people"
        rest = f" In all, {len(worse):,} gaps are worse there." if worse[1:] else ""
        if untested:
            rest += f" It did not measure {plural(len(untested), 'gap that was', 'gaps that were')} worse before."
        return f"{sentence}: {_course(lead, first, second)}.{rest}"
    if untested:
        return (
            f"In {old_name}, {_who(untested[0], 'before')} fared worse than similar people. That gap was not measured "
            f"in {new_name}, so it may remain."
        )
    if changes and _is_worse((lead := changes[0])["before"]):
        gap, outcome = lead["after"], second[1].outcome
        sentence = f"In {new_name}, {_who(lead, 'before')} is no longer shown to fare worse than similar people"
        # The end of the interval on the side of the earlier gap.
        end = gap["gap_low" if lead["before"]["gap"] < 0 else "gap_high"]
        may_remain = not lead["obstacle"] and end * lead["before"]["gap"] > 0
        doubt = f" A gap of up to {outcomes.size(end, outcome)} may remain." if may_remain else ""
        return f"{sentence}: {_course(lead, first, second)}.{doubt}"
    tested = [name for name, side in (first, second) if any(map(_is_tested, side.gaps + side.gaps_by))]
    if len(tested) == 1:
        return f"Only {tested[0]} tested a gap, and it does not show that a group fares worse than similar people."
    if tested:
        return f"Neither {old_name} nor {new_name} shows that a group fares worse than similar people."
    return f"Neither {old_name} nor {new_name} tested a gap between groups."


def _who(change: Row, time: str) -> str:
    """Those who fare worse, as the subject of a sentence."""
    gap, name = change[time], change["group"]
    if standing(gap) != gap["verdict"]:
        return f"the reference group ({worse_off_label(gap)}), against {name},"
    return f"{name}," if "," in name and "by_column" in change else str(name)


def _course(change: Row, first: Side, second: Side) -> str:
    """From where to where a gap went. It was tested in the second audit."""
    (old_name, before), (_, after) = first, second
    now = f"the gap in {outcomes.measure(after.outcome)} is {outcomes.signed(change['after']['gap'], after.outcome)}"
    if not _is_tested(change["before"]):
        return f"{now}, and was not measured in {old_name}"
    if change["obstacle"]:
        return f"{now}, which cannot be set against that of {old_name}, because {change['obstacle']}"
    return f"{now}, and was {outcomes.signed(change['before']['gap'], before.outcome)} in {old_name}"


def changes_chart(changes: list[Row], first: Side, second: Side) -> Chart | None:
    """None if no gap can be drawn. One that was not tested has no mark, so that no one reads it as a result."""
    drawn = [row for row in changes if not row["obstacle"] and (_is_tested(row["before"]) or _is_tested(row["after"]))]
    if not drawn:
        return None
    outcome = (second[1] if second[1].gaps else first[1]).outcome

    def line(change: Row) -> Line:
        old, new = (change[time] if _is_tested(change[time]) else None for time in ("before", "after"))
        figures = (outcomes.signed(gap["gap"], outcome, unit=False) if gap else "not measured" for gap in (old, new))
        return Line(
            f"{change['group']}: {_verdict(new)}" if new else change["group"],
            " → ".join(figures),
            interval=(new["gap_low"], new["gap_high"]) if new else None,
            dot=new["gap"] if new else None,
            rings=[old["gap"]] if old else [],
            tone="worse" if _is_worse(new) else "plain",
        )

    cut = f" These are the first {MOST_CHANGES} of {len(drawn):,} gaps." if drawn[MOST_CHANGES:] else ""
    return chart(
        f"The gap in {outcomes.measure(outcome)}{'' if outcome.is_amount else ', in points'}, before and after",
        [line(change) for change in drawn[:MOST_CHANGES]],
        lambda value: outcomes.signed(value, outcome, unit=False),
        f"A ring is {first[0]}. A dot is {second[0]}, with its 95% interval and its verdict.{cut}",
    )


def change_sentence(change: Row, first: Side, second: Side) -> str:
    """A row of `gap_changes` in full."""
    (first_name, before), (second_name, after) = first, second
    standings = (
        f"In {first_name} {_result(change['before'], before.outcome)}; "
        f"in {second_name} {_result(change['after'], after.outcome)}."
    )
    if (moved := change["change"]) is not None:
        way = "against this group" if advantage(moved, after.outcome) < 0 else "in this group's favour"
        movement = "is unchanged" if abs(moved) < 1e-9 else f"moved by {outcomes.movement(moved, after.outcome)} {way}"
        return f"{change['group']}: the gap among similar people {movement}. {standings}"
    why = f", because {change['obstacle']}" if change["obstacle"] and change["before"] and change["after"] else ""
    return f"{change['group']}: no change in the gap among similar people can be given{why}. {standings}"


def _result(row: Row | None, outcome: Outcome) -> str:
    if row is None:
        return "it was not measured"
    if row["verdict"] in UNTESTED:
        return f"the verdict is {row['verdict']}, with a raw gap of {outcomes.signed(row['raw_gap'], outcome)}"
    interval = outcomes.interval(row["gap_low"], row["gap_high"], outcome)
    return f"it is {outcomes.signed(row['gap'], outcome)} ({interval}), {_verdict(row)}"


def _verdict(row: Row) -> str:
    so = f", so the reference group ({worse_off_label(row)}) fares worse" if standing(row) != row["verdict"] else ""
    return f"{row['verdict']}{so}"
