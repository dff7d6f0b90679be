"""The verdict in sentences that a reader can repeat."""

from ...engines import Row
from ...presentation import outcomes
from ...presentation.formatting import listing
from .leads import is_only_raw, share_left, surest_size
from .verdicts import SIGNIFICANT, UNTESTED, Verdicts, advantage, standing
from .why import why
from .words import group_name, is_band, label_of, raw_figures, why_untested

MOST_NAMED = 3


def label(attribute: str, value: str) -> str:
    return f"{attribute} {value if is_band(value) else outcomes.quoted(value)}"


def own_side(row: Row) -> str:
    return label(row["attribute"], label_of(row)) + _place(row)


def reference_side(row: Row, verdicts: Verdicts) -> str:
    values = verdicts.reference_labels(row)
    if len(values) == 1:
        return label(row["attribute"], values[0])
    named = outcomes.quoted([*values]) if 0 < len(values) <= MOST_NAMED else "in the reference group"
    return f"{row['attribute']} {named}"


def side_of_verdict(row: Row, verdicts: Verdicts) -> str:
    """The group that a verdict is about. That is the reference group where it fares worse."""
    return label(row["attribute"], verdicts.shown(row["attribute"], row["worse_off"] or row["value"])) + _place(row)


def _place(row: Row) -> str:
    return f" and {label(row['by_column'], row['by_value'])}" if "by_column" in row else ""


def headline(row: Row, verdicts: Verdicts) -> str:
    """The answer, given the gap that leads."""
    if standing(row) != "worse" and is_only_raw(row, verdicts):
        return _raw_headline(row, verdicts)
    if row["verdict"] in SIGNIFICANT:
        return _gap_headline(row, verdicts)
    if row["verdict"] in UNTESTED:
        return "No group could be compared with similar people."
    return "No group was found to fare worse than similar people."


def _gap_headline(row: Row, verdicts: Verdicts) -> str:
    outcome, gap, there = verdicts.outcome, row["gap"], " there" * ("by_column" in row)
    size = verdicts.size(gap) if outcome.is_amount else f"{outcomes.hundredths(gap)} percentage points"
    furthest = max(abs(row["gap_low"]), abs(row["gap_high"]))
    likely = f"(likely {verdicts.size(surest_size(row), unit=False)} to {verdicts.size(furthest, unit=False)})"
    if outcome.is_amount:
        found = f"{outcome.column} was {size} {'lower' if gap < 0 else 'higher'}"
    else:
        found = f"had {outcomes.positive(outcome)} {size} {'less' if gap < 0 else 'more'} often"
    opening = f"People with {side_of_verdict(row, verdicts)} fare {standing(row)}"
    if standing(row) != row["verdict"]:
        others = f"similar people with {label(row['attribute'], label_of(row))}{there}"
        return f"{opening}: {f'for {others},' if outcome.is_amount else others} {found} {likely}."
    others = f"similar people with {reference_side(row, verdicts)}{there}"
    if outcome.is_amount:
        return f"{opening}: their {found} than for {others} {likely}."
    return f"{opening}: they {found} than {others} {likely}."


def _raw_headline(row: Row, verdicts: Verdicts) -> str:
    outcome, is_lower, others = verdicts.outcome, row["raw_gap"] < 0, f"people with {reference_side(row, verdicts)}"
    if outcome.is_amount:
        found = f"{'lower' if is_lower else 'higher'} {outcome.column}"
    else:
        found = f"{outcomes.positive(outcome)} {'less' if is_lower else 'more'} often"
    if row["verdict"] in UNTESTED:
        ending = "and too few of them are alike to compare similar people"
    elif share_left(row) <= 0.5:
        ending = (
            f"but differences in their attributes account for {'most of ' * (row['gap'] / row['raw_gap'] > 0.1)}that"
        )
    else:
        ending = "and these rows cannot tell whether similar people are treated differently"
    return f"People with {own_side(row)} had {found} than {others} ({raw_figures(row, verdicts)}), {ending}."


def reasons(row: Row, verdicts: Verdicts) -> list[str]:
    """What follows the headline: why the raw gap is as it is, and what an inconclusive gap may hide."""
    if row["verdict"] in UNTESTED:
        return [f"{group_name(row)}: {why_untested(row, verdicts)}"]
    is_raw = standing(row) != "worse" and is_only_raw(row, verdicts)
    if row["verdict"] in SIGNIFICANT:
        return [why(row, verdicts, with_figures=not is_raw), *[_gap_headline(row, verdicts)] * is_raw]
    if is_raw:
        return [why(row, verdicts, with_figures=False), _what_may_hide(row, verdicts)]
    raw = f"Their raw gap is {verdicts.size(row['raw_gap'])} ({raw_figures(row, verdicts)})."
    return [_what_may_hide(row, verdicts), raw]


def _what_may_hide(row: Row, verdicts: Verdicts) -> str:
    """Of an inconclusive gap."""
    worst, best = (
        f"{verdicts.size(end)} {'worse' if advantage(end, verdicts.outcome) < 0 else 'better'}"
        for end in sorted((row["gap_low"], row["gap_high"]), key=lambda end: advantage(end, verdicts.outcome))
    )
    several = "" if row["gap_low"] <= 0 <= row["gap_high"] else " Among several tests, that could still be chance."
    return (
        f"Among similar people no gap was found (inconclusive): those with {own_side(row)} likely fare between "
        f"{worst} and {best}.{several}"
    )


def other_groups(first: Row, verdicts: Verdicts) -> list[str]:
    """Every gap but the one that leads, in a line. Of the breakdowns, only those that add a finding are named."""
    whole, lines = verdicts.whole_of(first), []
    if whole is not first and whole["verdict"] not in UNTESTED:
        gap = verdicts.size(whole["gap"]) + " the other way" * (whole["gap"] * first["gap"] < 0)
        doubt = ", which is inconclusive" * (whole["verdict"] == "inconclusive")
        lines.append(f"Over every {first['by_column']} together, the gap among similar people is {gap}{doubt}.")
    rest = [row for row in verdicts.gaps if row is not whole]
    rest += [
        row
        for row in verdicts.gaps_by
        if row is not first
        and standing(row) == "worse"
        and (verdicts.whole_of(row)["worse_off"] != row["worse_off"] or verdicts.whole_of(row) is whole is not first)
    ]
    kinds = []
    for verdict in (*SIGNIFICANT, "inconclusive", *UNTESTED):
        names = [
            side_of_verdict(row, verdicts) + _by_how_much(row, verdicts) for row in rest if standing(row) == verdict
        ]
        if names:
            kinds.append(f"{'too few people' if verdict == 'too few' else verdict} for {listing(names, MOST_NAMED)}")
    return lines + [f"Other groups: {'; '.join(kinds)}."] * bool(kinds)


def _by_how_much(row: Row, verdicts: Verdicts) -> str:
    against = f" against {outcomes.quoted(label_of(row))}" if standing(row) != row["verdict"] else ""
    return f" ({verdicts.size(row['gap'])}{against})" if row["verdict"] in SIGNIFICANT else ""
