"""The gap that leads, in sentences that a reader can repeat."""

from ...engines import Row
from ...presentation import outcomes
from .leads import is_only_raw, share_left, surest_size
from .names import label, own_side, reference_side, side_of_verdict
from .verdicts import SIGNIFICANT, UNTESTED, Verdicts, advantage, standing
from .why import of_other_groups, why
from .words import group_name, label_of, raw_figures, why_untested

NO_GAP = "No gap was found among similar people"


def headline(row: Row, verdicts: Verdicts) -> str:
    if _raw_gap_leads(row, verdicts):
        return _raw_headline(row, verdicts)
    if row["verdict"] in SIGNIFICANT:
        return _gap_headline(row, verdicts)
    if row["verdict"] in UNTESTED:
        return "No group could be compared with similar people."
    return "No group was found to fare worse than similar people."


def reasons(row: Row, verdicts: Verdicts) -> list[str]:
    """What follows the headline: why the raw gap is as it is, and what is known of the rest."""
    if row["verdict"] in UNTESTED:
        return [f"{group_name(row)}: {why_untested(row, verdicts)}"]
    if _raw_gap_leads(row, verdicts):
        rest = _gap_headline(row, verdicts) if row["verdict"] in SIGNIFICANT else _what_may_hide(row, verdicts)
        return [why(row, verdicts, with_figures=False), rest]
    if row["verdict"] in SIGNIFICANT:
        return [why(row, verdicts), f"That leaves {verdicts.size(row['gap'])} unexplained, unlikely to be chance."]
    raw = f"Their raw gap is {verdicts.size(row['raw_gap'])} ({raw_figures(row, verdicts)})."
    return [_what_may_hide(row, verdicts), raw]


def _raw_gap_leads(row: Row, verdicts: Verdicts) -> bool:
    return standing(row) != "worse" and is_only_raw(row, verdicts)


def _good_outcome(verdicts: Verdicts) -> str:
    return f"the good outcome ({outcomes.positive(verdicts.outcome)})"


def _gap_headline(row: Row, verdicts: Verdicts) -> str:
    outcome, gap, there = verdicts.outcome, row["gap"], " there" if "by_column" in row else ""
    ends = surest_size(row), max(abs(row["gap_low"]), abs(row["gap_high"]))
    likely = " to ".join(verdicts.size(end, unit=outcome.is_amount) for end in ends)
    if outcome.is_amount:
        way = "lower" if gap < 0 else "higher"
        found, than = f"{outcome.column} was {verdicts.size(gap)} {way}", "for"
    else:
        way = "fewer" if gap < 0 else "more"
        found, than = f"{outcomes.hundredths(gap)} {way} in 100 had {_good_outcome(verdicts)}", "among"
    opening = f"People with {side_of_verdict(row, verdicts)} fare {standing(row)}"
    if standing(row) != row["verdict"]:
        others = label(row["attribute"], label_of(row))
        return f"{opening}: {than} similar people with {others}{there}, {found} (likely {likely} {way})."
    others = reference_side(row, verdicts)
    return f"{opening}: {found} than {than} similar people with {others}{there} (likely {likely} {way})."


def _raw_headline(row: Row, verdicts: Verdicts) -> str:
    outcome, raw_gap = verdicts.outcome, row["raw_gap"]
    if outcome.is_amount:
        found = f"{'lower' if raw_gap < 0 else 'higher'} {outcome.column}"
    else:
        found = f"{_good_outcome(verdicts)} {'less' if raw_gap < 0 else 'more'} often"
    if row["verdict"] in UNTESTED:
        ending = "Too few of them are alike to compare similar people."
    elif abs(of_other_groups(row, verdicts)) > abs(raw_gap) / 2:
        ending = "Most of that goes with the other protected groups that they are in."
    elif share_left(row) <= 0.5:
        way = "fall harder on" if advantage(raw_gap, outcome) < 0 else "favour"
        opening = "Among similar people it is the other way" if row["verdict"] in SIGNIFICANT else NO_GAP
        ending = f"{opening}, but the attributes themselves {way} them."
    else:
        ending = "These rows cannot tell whether similar people are treated differently."
    others = f"people with {reference_side(row, verdicts)}"
    return f"People with {own_side(row)} had {found} than {others}: {raw_figures(row, verdicts)}. {ending}"


def _what_may_hide(row: Row, verdicts: Verdicts) -> str:
    """Of an inconclusive gap."""
    worst, best = (
        f"{verdicts.size(end)} {'worse' if advantage(end, verdicts.outcome) < 0 else 'better'}"
        for end in sorted((row["gap_low"], row["gap_high"]), key=lambda end: advantage(end, verdicts.outcome))
    )
    several = "" if row["gap_low"] <= 0 <= row["gap_high"] else " Among several tests, that could still be chance."
    return (
        f"Among similar people, those with {own_side(row)} likely fare between {worst} and {best}, which is "
        f"inconclusive.{several}"
    )
