"""An audit of an amount, such as pay or an interest rate, in the column's own units."""

import re

from ..engines import Row
from ..grammar import plural
from ..spec import Outcome
from . import outcomes
from .formatting import percent

# What an audit of an amount lacks, and why.
ABSENT = {
    "parity": "There are no parity measures or ratios, because an amount has no rates of yes and no to compare.",
    "situation": "There are no situation tests, because they count negative outcomes, and an amount has none.",
    "opposite": "There are no reasons and no nearest opposite outcome, because an amount has no opposite.",
    "chance": "There is no chance consistency, because it is worked out from rates of yes and no.",
    "fixout": "FixOut repairs a model of a yes-or-no outcome, so it does not apply to an amount.",
}
ALL_ABSENT = (
    "An amount has no yes or no, and no hidden threshold makes one, so there are no parity measures, ratios, situation "
    "tests, nearest opposites, chance consistency or FixOut."
)
QUARTILES = {
    "lower_quartile": "lowest",
    "lower_middle_quartile": "second",
    "upper_middle_quartile": "third",
    "upper_quartile": "highest",
}
_PAY = ("salary", "wage", "wages", "pay", "earnings", "compensation", "remuneration")
_COUNTS = ("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")


def is_pay(outcome: Outcome) -> bool:
    """By the last word of the column's name, so that `base_pay` and `AnnualSalary` are, and `pay_grade` is not."""
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+", outcome.column)
    return outcome.better == "higher" and bool(words) and words[-1].lower() in _PAY


def mean_name(outcome: Outcome) -> str:
    return "geometric mean" if outcome.in_logarithms else "mean"


def tolerance_text(outcome: Outcome) -> str:
    """A percentage is a ratio, so a smaller fall than rise reaches it."""
    tolerance = outcome.parsed_tolerance
    if not tolerance.is_percentage:
        return str(tolerance)
    return f"{tolerance} (that much more, or {outcomes.hundredths(_tolerated_fall(outcome))}% less)"


def _tolerated_fall(outcome: Outcome) -> float:
    percentage = float(outcome.parsed_tolerance.value)
    return percentage / (100 + percentage)


def opening(scores: Row, outcome: Outcome) -> str:
    """How a person's amount compares with their neighbours'."""
    own, count, difference = outcomes.amount(scores["own_amount"]), scores["neighbour_count"], scores["difference"]
    if not count:
        return f"Their {outcome.column} is {own}, with no one near enough to compare."
    nearest = "their nearest" if count == 1 else f"their {_COUNTS[count - 2] if count <= 10 else f'{count:,}'} nearest"
    theirs = outcomes.amount(scores["neighbours_amount"])
    theirs = theirs if count == scores["closer"] + scores["tied"] == 1 else f"a {mean_name(outcome)} of {theirs}"
    if not difference:
        return f"Their {outcome.column} is level with that of {nearest}: {own} against {theirs}."
    size = _distance_from_neighbours(difference, outcome)
    if is_pay(outcome):
        return f"Paid {size} {'less' if difference < 0 else 'more'} than {nearest}: {own} against {theirs}."
    way = "lower" if difference < 0 else "higher"
    return f"Their {outcome.column} is {size} {way} than that of {nearest}: {own} against {theirs}."


def _distance_from_neighbours(difference: float, outcome: Outcome) -> str:
    """A percentage is whole, unless that would hide it, or on which side of the tolerance it lies."""
    if not outcome.in_logarithms:
        return outcomes.amount(abs(difference))
    size = abs(100 * difference)
    edge = float(outcome.parsed_tolerance.value) if difference > 0 else 100 * _tolerated_fall(outcome)
    return outcomes.size(difference, outcome) if size < 5 or size > 99 or abs(size - edge) < 1 else f"{size:.0f}%"


def shortfall(scores: Row, outcome: Outcome) -> list[str]:
    """Nothing for someone who is no worse off than their neighbours."""
    if not scores["shortfall"]:
        return []
    way = "more" if outcome.better == "higher" else "less"
    return [f"{outcomes.amount(scores['shortfall'])} {way} would bring them to their neighbours' level."]


def support(scores: Row, outcome: Outcome, who: str) -> str:
    estimate = f"it expects {outcomes.amount(scores['expected'])} for {who}"
    way = "lower" if scores["difference"] < 0 else "higher"
    if scores["supported"]:
        return (
            f"The flag is supported, because the scorecard too finds it {way} by more than the tolerance: {estimate}."
        )
    return (
        f"The flag is not supported, because the scorecard does not find it {way} by more than the tolerance: "
        f"{estimate}."
    )


def arithmetic(scores: Row, outcome: Outcome, ties: str) -> str:
    """How the score comes about, in enough detail to recompute it."""
    if not scores["neighbour_count"]:
        return "With no neighbour there is no score."
    own, theirs, tolerance = scores["own_amount"], scores["neighbours_amount"], outcome.parsed_tolerance
    score = f"{scores['consistency']:.4g}"
    if tolerance.is_percentage:
        formula = f"|ln({own:.8g} / {theirs:.8g})| / (2 × ln {(1 + tolerance.value / 100).normalize():f})"
    else:
        formula = f"|{own:.8g} - {theirs:.8g}| / (2 × {tolerance})"
    sentence = f"With a tolerance of {tolerance_text(outcome)}, the score is max(0, 1 - {formula}) = {score}."
    places = scores["neighbour_count"] - scores["closer"]
    if scores["tied"] == places:
        return sentence
    rule = "The lowest ids count" if ties == "first" else "They all count in the mean, in equal parts"
    return (
        f"{sentence} {scores['tied']:,} people tie at distance {scores['radius']:.4g} for {plural(places, 'place')}. "
        f"{rule}. The lowest ids are listed, and {plural(scores['tied'] - places, 'more is', 'more are')} not."
    )


def worse_off(total: Row, outcome: Outcome) -> str:
    """`total` is that of `stored.amounts.worse_off_total`."""
    beyond = f"worse off than their neighbours by more than the tolerance of {tolerance_text(outcome)}"
    if not total["people"]:
        return f"No one is {beyond}."
    change = "adding" if outcome.better == "higher" else "taking off"
    who = plural(total["people"], *(("row is", "rows are") if total.get("are_rows") else ("person is", "people are")))
    return (
        f"{who} {beyond}, counting every group. Bringing each to their "
        f"neighbours' level would mean {change} {outcomes.amount(total['shortfall'])} of {outcome.column} in all."
    )


def raw_gap(fraction: float | None) -> str:
    return "n/a" if fraction is None else f"{outcomes.signed_hundredths(fraction)}%"


def amount_table(rows: list[Row], counted: str) -> list[list[str]]:
    """`rows` are those of `N_amounts`, and `counted` is the heading of their counts."""
    table = [["group", counted, "mean", "gap", "median", "gap", *QUARTILES.values()]]
    for row in rows:
        cells = [f"{row['attribute']} = {row['value']}{' (reference)' if row['is_reference'] else ''}"]
        cells.append(f"{row['individuals']:,}")
        for average in ("mean", "median"):
            cells += [outcomes.amount(row[average]), "" if row["is_reference"] else raw_gap(row[f"{average}_gap"])]
        table.append(cells + [percent(row[quartile]) for quartile in QUARTILES])
    return table


def amount_note(outcome: Outcome) -> str:
    return (
        f"These figures of {outcome.column} are raw: they allow for no attribute. Each gap is a share of the reference "
        "group's figure. The last four are the group's share of each quarter of the people, from the lowest amounts up."
    )
