"""One person's amount against their neighbours', in the column's own units."""

import re

from ...engines import Row
from ...grammar import plural
from ...presentation import outcomes
from ...presentation.amounts import mean_name, tolerance_text, tolerated_fall
from ...presentation.charts import Chart, Line, chart
from ...presentation.units import Unit
from ...spec import Outcome

_PAY = ("salary", "wage", "wages", "pay", "earnings", "compensation", "remuneration")
_COUNTS = ("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")


def is_pay(outcome: Outcome) -> bool:
    """By the last word of the column's name, so that `base_pay` and `AnnualSalary` are, and `pay_grade` is not."""
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+", outcome.column)
    return outcome.better == "higher" and bool(words) and words[-1].lower() in _PAY


def among_neighbours(view: Row, outcome: Outcome) -> Chart | None:
    """`view` is from `case_view`."""
    if not (amounts := view["comparison"]["amounts"]):
        return None
    own, mean, is_behind = amounts["own"], amounts["mean"], view["scores"]["outcome"] == 0
    lines = [
        Line("This person", outcomes.amount(own), dot=own, tone="worse" if is_behind else "plain"),
        Line(f"Their neighbours' {mean_name(outcome)}", outcomes.amount(mean), dot=mean, rings=amounts["others"]),
    ]
    title = f"The {outcome.column} of individual {view['scores']['id']} and their neighbours"
    return chart(title, lines, outcomes.amount, "Each ring is a listed neighbour.", zero=False)


def opening(scores: Row, outcome: Outcome, ties: str, unit: Unit) -> str:
    """How a person's amount compares with their neighbours'."""
    own, count, difference = unit.amount(scores["own_amount"]), scores["neighbour_count"], scores["difference"]
    if not count:
        return f"Their {outcome.column} is {own}, with no one near enough to compare."
    has_ties = ties == "share" and scores["closer"] + scores["tied"] > count
    count = scores["closer"] + scores["tied"] if has_ties else count
    nearest = "their nearest" if count == 1 else f"their {_COUNTS[count - 2] if count <= 10 else f'{count:,}'} nearest"
    nearest += ", counting everyone tied" * has_ties
    theirs = unit.amount(scores["neighbours_amount"])
    theirs = theirs if count == 1 else f"a {mean_name(outcome)} of {theirs}"
    if not difference:
        return f"Their {outcome.column} is level with that of {nearest}: {own} against {theirs}."
    size = _percentage(difference, outcome) if outcome.in_logarithms else unit.difference(difference)
    if is_pay(outcome):
        return f"Paid {size} {'less' if difference < 0 else 'more'} than {nearest}: {own} against {theirs}."
    way = "lower" if difference < 0 else "higher"
    return f"Their {outcome.column} is {size} {way} than that of {nearest}: {own} against {theirs}."


def _percentage(difference: float, outcome: Outcome) -> str:
    """A whole percentage, but with a decimal if it is near 0, near 100 or near the tolerance."""
    size = abs(100 * difference)
    edge = float(outcome.parsed_tolerance.value) if difference > 0 else 100 * tolerated_fall(outcome)
    return outcomes.size(difference, outcome) if size < 5 or size > 99 or abs(size - edge) < 1 else f"{size:.0f}%"


def arithmetic(scores: Row, outcome: Outcome, ties: str) -> str:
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
