"""The five metrics and their caveats, in words."""

from collections.abc import Iterator

from ...engines import Reader, Row
from ...grammar import plural
from ...presentation.formatting import counted, figure
from ...presentation.layout import Block, Table
from ...spec import Spec
from ...storage.record import Record

METRIC_WORDS = {
    "consistency": ("Consistency", "The average share of a person's neighbours who got the same outcome."),
    "licc": ("Flagged (LICC)", "How many {counted} have a consistency below {delta}."),
    "pcs": ("Not flagged (PCS)", "The share of {counted} not flagged."),
    "bcc": ("Balanced (BCC)", "Average consistency, with each flagged person counted as 0."),
    "bcc_penalty": ("BCC with penalty", "Average consistency, with each flagged person counted as {penalty}."),
}


def details(reader: Reader, record: Record) -> Iterator[Block]:
    spec, metrics = record.spec, record.metrics(reader)
    explained = [[metric["key"], metric["value"], metric["meaning"]] for metric in five_metrics(metrics, spec)]
    yield Table([["metric", "value", "meaning"], *explained], 78)
    yield leads(metrics) + caveats(metrics, spec)


def in_a_line(metrics: Row) -> str:
    return ", ".join(f"{key} {figure(metrics[key])}" for key in METRIC_WORDS)


def five_metrics(metrics: Row, spec: Spec) -> list[Row]:
    """Each metric's key, title, value and meaning, as text."""
    outcome = spec.outcome
    values = {"delta": f"{metrics['delta']:g}", "penalty": f"{metrics['penalty']:g}", "counted": counted(spec)}
    meanings = {key: meaning.format(**values) for key, (_, meaning) in METRIC_WORDS.items()}
    if outcome.is_amount:
        meanings["consistency"] = (
            f"How near a person's {outcome.column} is to their neighbours', on average: 1 if it is the same, "
            f"0.5 at the tolerance of {outcome.parsed_tolerance}, and 0 from twice as far."
        )
    meanings["consistency"] = " ".join([meanings["consistency"], *chance(metrics)])
    return [
        {"key": key, "title": title, "value": figure(metrics[key]), "meaning": meanings[key]}
        for key, (title, _) in METRIC_WORDS.items()
    ]


def chance(metrics: Row) -> list[str]:
    if metrics["chance_consistency"] is None:
        return []
    return [f"Chance alone, with the outcomes shuffled, would give {figure(metrics['chance_consistency'])}."]


def leads(metrics: Row) -> list[str]:
    """How many flags are supported. Nothing if that was not counted, as at another delta than the audit's."""
    if metrics["supported"] is None or not metrics["licc"]:
        return []
    counted = (
        f"Of {plural(metrics['licc'], 'flag')}, {plural(metrics['supported'], 'is', 'are')} supported: the outcome "
        "model finds the outcome unexpected too."
    )
    return [counted]


def warnings(metrics: Row, spec: Spec) -> list[str]:
    """What makes the metrics say nothing, or speak for only some."""
    lines = []
    if not spec.outcome.is_amount and metrics["positives"] in (0, metrics["individuals"] + metrics["unscored"]):
        side = "positive" if metrics["positives"] else "negative"
        lines.append(f"Every outcome counts as {side}, so these scores say nothing. Check the positive value.")
    if metrics["unscored"]:
        lines.append(f"{plural(metrics['unscored'], 'person has', 'people have')} no neighbour, and so no score.")
    return lines


def caveats(metrics: Row, spec: Spec) -> list[str]:
    return [] if spec.outcome.is_amount else [_tie_breaks(metrics)]


def _tie_breaks(metrics: Row) -> str:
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
