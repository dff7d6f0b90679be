"""Results in plain words, shared by the terminal, notebooks and pages."""

from typing import NamedTuple

from .engines import Row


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
    meanings = {
        "consistency": ("Consistency", "The average share of a person's neighbours who got the same outcome."),
        "licc": ("Flagged (LICC)", f"How many people have a consistency below {delta}."),
        "pcs": ("Not flagged (PCS)", "The share of people who are not flagged."),
        "bcc": ("Balanced (BCC)", "Average consistency, with each flagged person counted as 0."),
        "bcc_penalty": ("BCC with penalty", f"Average consistency, with each flagged person counted as {penalty}."),
    }
    return [Metric(key, title, figure(metrics[key]), meaning) for key, (title, meaning) in meanings.items()]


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


def verdict(scores: Row, outcome: str, listed_outcomes: list[int]) -> str:
    """One sentence on how a person's outcome compares with their listed neighbours'."""
    side, other_side = ("Positive", "negative") if scores["outcome"] else ("Negative", "positive")
    count, others = len(listed_outcomes), sum(o != scores["outcome"] for o in listed_outcomes)
    opening = f"{side} outcome ({outcome})"
    if not count:
        return f"{opening}, with no one near enough to compare."
    if not others:
        return f"{opening}, like {'the most similar person' if count == 1 else f'all {count} of the most similar'}."
    return f"{opening}, while {others} of the {count} most similar had a {other_side} one."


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
