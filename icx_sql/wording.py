"""Results in plain words, shared by the terminal, notebooks and pages."""

from datetime import datetime, timedelta
from typing import NamedTuple

from .case import Case
from .columns import TIME_KINDS, Kind
from .engines import Row
from .spec import Attribute, Spec

METRIC_WORDS = {
    "consistency": ("Consistency", "The average share of a person's neighbours who got the same outcome."),
    "licc": ("Flagged (LICC)", "How many people have a consistency below {delta}."),
    "pcs": ("Not flagged (PCS)", "The share of people who are not flagged."),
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


class Metric(NamedTuple):
    key: str
    title: str
    value: str
    meaning: str


def plural(count: int, noun: str, nouns: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else nouns or noun + 's'}"


def figure(value: float | None) -> str:
    return "n/a" if value is None else f"{value:,}" if isinstance(value, int) else f"{value:.4f}"


def five_metrics(metrics: Row) -> list[Metric]:
    delta, penalty = f"{metrics['delta']:g}", f"{metrics['penalty']:g}"
    return [
        Metric(key, title, figure(metrics[key]), meaning.format(delta=delta, penalty=penalty))
        for key, (title, meaning) in METRIC_WORDS.items()
    ]


def caveats(metrics: Row) -> list[str]:
    """What a reader of the metrics must also know."""
    ties = metrics["tie_dependent"]
    lines = [
        f"{plural(metrics['excluded'], 'row')} left out.",
        f"{plural(ties, 'flag depends', 'flags depend')} on a tie-break"
        + (": among equally near neighbours, one choice would flag the person and another would not." if ties else "."),
    ]
    if metrics["positives"] in (0, metrics["individuals"] + metrics["unscored"]):
        side = "positive" if metrics["positives"] else "negative"
        lines.insert(0, f"Every outcome counts as {side}, so these scores say nothing. Check the positive value.")
    if metrics["unscored"]:
        lines.append(f"{plural(metrics['unscored'], 'person has', 'people have')} no neighbour, and so no score.")
    return lines


def shown(value: str | None) -> str:
    return value if value and value.strip() else "(missing)"


def verdict(case: Case, outcome_column: str) -> str:
    """One sentence on how a person's outcome compares with their listed neighbours'."""
    own, count = case.scores["outcome"], len(case.neighbours)
    others = [shown(other.values[outcome_column]) for other in case.neighbours if other.outcome != own]
    opening = f"{'Positive' if own else 'Negative'} outcome, “{shown(case.values[outcome_column])}”"
    if not count:
        return f"{opening}, with no one near enough to compare."
    if not others:
        return f"{opening}, like {'the most similar person' if count == 1 else f'all {count} of the most similar'}."
    theirs = f"“{others[0]}”" if len(set(others)) == 1 else f"a {'negative' if own else 'positive'} one"
    who = "the most similar person" if count == 1 else f"{len(others)} of the {count} most similar"
    return f"{opening}, while {who} got {theirs}."


def comparison(attribute: Attribute, kind: Kind) -> str:
    """How an attribute counts towards the distance."""
    if attribute.order:
        return "By steps along the order " + " < ".join(map(str, attribute.order))
    if attribute.edges:
        cuts = ", ".join(number_or_date(edge, kind) for edge in attribute.edges)
        return f"In bands cut at {cuts}: " + ("by steps between bands" if attribute.ordered else "the same or not")
    if attribute.range:
        low, high = (number_or_date(end, kind) for end in attribute.range)
        return f"By the difference, on a scale from {low} to {high}"
    return "The same or not" if attribute.type == "nominal" else "By the difference; no two values differ"


def number_or_date(value: float, kind: Kind) -> str:
    if kind in TIME_KINDS and -6e10 < value < 2.5e11:
        return str(datetime(1970, 1, 1) + timedelta(seconds=value)).removesuffix(" 00:00:00")
    return repr(float(value)).removesuffix(".0")


def rules(spec: Spec) -> list[str]:
    """The rest of the definition of similarity."""
    positives = " or ".join(f"“{value}”" for value in spec.outcome.positives)
    lines = [
        f"The outcome is {spec.outcome.column}, where {positives} is positive.",
        f"Each person is compared with the {plural(spec.k, 'other person', 'other people')} nearest to them.",
        {
            "share": "People who tie for the last places share them equally.",
            "first": "Where people tie for the last places, the lowest ids take them.",
        }[spec.ties],
        {
            "compare": "Two missing values are the same; a missing value differs fully from any other.",
            "drop": "Rows with a missing value are left out.",
            "error": "No value may be missing.",
        }[spec.missing],
    ]
    if spec.within:
        lines.append(f"Only people with the same {' and '.join(spec.within)} are compared.")
    if spec.max_distance is not None:
        lines.append(f"No one further away than {spec.max_distance:g} is a neighbour.")
    if spec.protected:
        roles = (f"{n} ({'also' if n in (spec.attributes or {}) else 'not'} in the distance)" for n in spec.protected)
        lines.append(f"Protected: {', '.join(roles)}.")
    return lines


def arithmetic(scores: Row, ties: str) -> str:
    """How the score comes about, in enough detail to recompute it."""
    count, closer, tied = scores["neighbour_count"], scores["closer"], scores["tied"]
    if not count:
        return "With no neighbour there is no score."
    score, places = f"{scores['consistency']:.4g}", count - closer
    listed_share = f"{round(scores['consistency'] * count)} / {count} = {score}"
    if tied == places:
        return f"No tie affects who the neighbours are. The share with the same outcome is {listed_share}."
    rule = (
        f"The lowest ids take {'it' if places == 1 else 'them'}, which gives {listed_share}."
        if ties == "first"
        else f"They share {'it' if places == 1 else 'them'} equally: "
        f"({scores['closer_same']} + {places} × {scores['tied_same']}/{tied}) / {count} = {score}. "
        "Of the tied, the lowest ids are listed."
    )
    return (
        f"{plural(closer, 'person is', 'people are')} closer than {scores['radius']:.4g} "
        f"({scores['closer_same']} with the same outcome). {tied:,} tie at that distance "
        f"({scores['tied_same']:,} with the same outcome) for {plural(places, 'place')}. {rule} "
        f"Tie-breaks give from {scores['consistency_low']:.4g} to {scores['consistency_high']:.4g}."
    )


def situation(test: Row) -> str:
    """One row of `N_situation`."""
    if test["difference"] is None:
        return f"By {test['attribute']}: one side has no one near enough to compare."
    return (
        f"By {test['attribute']}: {test['own_negative_rate']:.0%} of the most similar unprivileged people had a "
        f"negative outcome, against {test['privileged_negative_rate']:.0%} of the most similar privileged. "
        f"The 95% interval for the difference is {test['ci_low']:+.2f} to {test['ci_high']:+.2f}"
        + (", which is above zero." if test["significant"] else ", so this is no evidence of worse treatment.")
    )


def situation_summary(row: Row) -> str:
    return (
        f"Situation testing by {row['attribute']}: {row['cases']:,} of {row['tested']:,} unprivileged refusals are "
        f"significant. In the mirror image, {row['mirror_cases']:,} of {row['mirror_tested']:,} privileged ones are."
    )


def parity(row: Row, privileged: list[Row]) -> str:
    """The row of `N_parity` for all of a column's unprivileged values together."""
    if not row["privileged_individuals"]:
        return f"By {row['attribute']}: no one is in the privileged group."
    names = sorted(group["value"] for group in privileged if group["attribute"] == row["attribute"])
    return (
        f"By {row['attribute']}: {row['positives'] / row['individuals']:.1%} of the unprivileged had a positive "
        f"outcome, against {row['privileged_positives'] / row['privileged_individuals']:.1%} of the privileged "
        f"({', '.join(names[:5])}{', …' * (len(names) > 5)})."
    )
