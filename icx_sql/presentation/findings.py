"""What an audit found about everyone, or about a group, in words."""

from typing import NamedTuple

from ..engines import Row
from ..grammar import plural
from ..spec import Outcome
from .formatting import figure

METRIC_WORDS = {
    "consistency": ("Consistency", "The average share of a person's neighbours who got the same outcome."),
    "licc": ("Flagged (LICC)", "How many {counted} have a consistency below {delta}."),
    "pcs": ("Not flagged (PCS)", "The share of {counted} not flagged."),
    "bcc": ("Balanced (BCC)", "Average consistency, with each flagged person counted as 0."),
    "bcc_penalty": ("BCC with penalty", "Average consistency, with each flagged person counted as {penalty}."),
}
PARITY_MEASURES = {
    "demographic_parity": ("Demographic parity", "The difference in rates of positive outcomes."),
    "disparate_impact": ("Disparate impact", "The ratio of those rates."),
    "equal_opportunity": ("Equal opportunity", "The difference in true-positive rates, TP / (TP + FN)."),
    "predictive_equality": ("Predictive equality", "The difference in false-positive rates, FP / (FP + TN)."),
    "equal_accuracy": ("Equal accuracy", "The difference in the share of correct decisions."),
    "false_discovery": ("False discovery", "The difference in FP / (FP + TP)."),
}
SITUATION_LIMITS = (
    "Each is a case to read. Their number is no evidence about a group, because chance and real differences between "
    "the groups produce some where no one is treated worse."
)


class Metric(NamedTuple):
    key: str
    title: str
    value: str
    meaning: str


def five_metrics(metrics: Row, outcome: Outcome | None = None, counted: str = "people") -> list[Metric]:
    """What chance alone would give stands beside consistency, if `metrics` has it."""
    values = {"delta": f"{metrics['delta']:g}", "penalty": f"{metrics['penalty']:g}", "counted": counted}
    meanings = {key: meaning.format(**values) for key, (_, meaning) in METRIC_WORDS.items()}
    if outcome and outcome.is_amount:
        meanings["consistency"] = (
            f"How near a person's {outcome.column} is to their neighbours', on average: 1 if it is the same, "
            f"0.5 at the tolerance of {outcome.parsed_tolerance}, and 0 from twice as far."
        )
    meanings["consistency"] = " ".join([meanings["consistency"], *chance(metrics)])
    return [Metric(key, title, figure(metrics[key]), meanings[key]) for key, (title, _) in METRIC_WORDS.items()]


def chance(metrics: Row) -> list[str]:
    if metrics.get("chance_consistency") is None:
        return []
    return [f"Chance alone, with the outcomes shuffled, would give {figure(metrics['chance_consistency'])}."]


def leads(metrics: Row) -> list[str]:
    """Which flags to read first. `metrics` is the stored row, because support is counted at the audit's own delta."""
    if metrics.get("supported") is None or not metrics["licc"]:
        return []
    counted = (
        f"Of {plural(metrics['licc'], 'flag')}, {plural(metrics['supported'], 'is', 'are')} supported: the scorecard, "
        "a model of everyone's outcomes, finds the outcome unexpected too."
    )
    return [f"{counted} Read those first, since chance alone produces flags." if metrics["supported"] else counted]


def caveats(metrics: Row, outcome: Outcome | None = None) -> list[str]:
    """What a reader of the metrics must also know."""
    lines = [left_out(metrics)]
    if not (outcome and outcome.is_amount):
        lines.append(tie_breaks(metrics))
        if metrics["positives"] in (0, metrics["individuals"] + metrics["unscored"]):
            side = "positive" if metrics["positives"] else "negative"
            lines.insert(0, f"Every outcome counts as {side}, so these scores say nothing. Check the positive value.")
    if metrics["unscored"]:
        lines.append(f"{plural(metrics['unscored'], 'person has', 'people have')} no neighbour, and so no score.")
    return lines


def left_out(metrics: Row) -> str:
    return f"{plural(metrics['excluded'], 'row')} left out."


def tie_breaks(metrics: Row) -> str:
    people = metrics["tie_dependent"]
    if not people:
        return "No flag depends on a tie-break."
    sentence = (
        f"For {plural(people, 'person', 'people')}, being flagged depends on a tie-break: "
        "among equally near neighbours, one choice would flag them and another would not."
    )
    flagged = metrics["tie_dependent_flagged"]
    if people == 1:
        return f"{sentence} That person is {'flagged' if flagged else 'not flagged'}."
    return f"{sentence} Of these, {plural(flagged, 'is', 'are')} flagged."


def situation_summary(row: Row) -> str:
    return (
        f"Situation testing by {row['attribute']}: {row['cases']:,} of {plural(row['tested'], 'test')} of people "
        f"outside the reference group with a negative outcome {'is' if row['cases'] == 1 else 'are'} significant. "
        f"{SITUATION_LIMITS}"
    )
