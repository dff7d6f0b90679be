"""What the templates show of each protected group: its outcomes, its flags and its errors."""

from ...engines import Row
from ...presentation import outcomes
from ...presentation.formatting import counted
from ...spec import Spec
from ..consistency.words import chance
from ..finding import Report, Request
from . import answers
from .words import PARITY_MEASURES, RATIO_WORDS, four_fifths, weighting

# How many groups of each protected column a page shows. The tables have them all.
MOST_GROUPS = 40


def groups(shown: Request | Report) -> Row:
    reader, record, spec = shown.reader, shown.record, shown.record.spec

    def largest(relation: str) -> dict[str, list[Row]]:
        by_attribute: dict[str, list[Row]] = {name: [] for name in spec.protected}
        for row in reader.rows(record.query(reader, "groups/largest_groups", relation=relation, most=MOST_GROUPS)):
            by_attribute.setdefault(row["attribute"], []).append(answers.labelled(row, record))
        return by_attribute

    listed, parity = largest("groups"), largest("parity")
    for attribute, rows in parity.items():
        for row in rows:
            if not row["is_group"]:
                row["positive_rate"] = _pooled_rate(row, rows, listed[attribute], spec)
    amounts = largest("amounts") if spec.outcome.is_amount else {}
    known = answers.known_groups(reader, record)
    has_errors = spec.truth and not spec.outcome.is_amount
    compared = answers.known_groups(reader, record, "parity") if has_errors else {}
    return {
        "group_ranges": answers.on_outcomes(known, spec.outcome),
        "group_errors": list(answers.on_errors(compared, known, spec)),
        "group_chart": answers.outcomes_chart(known, spec.outcome),
        "groups": listed,
        "parity": parity,
        "counted": counted(spec),
        "weighting": weighting(spec),
        "amounts": amounts,
        "chance": chance(record.metrics(reader)),
        "measures": [] if spec.outcome.is_amount else _measures(spec),
        "impact_ratio_meaning": four_fifths(spec),
    }


def _pooled_rate(pooled: Row, parity: list[Row], groups: list[Row], spec: Spec) -> float | None:
    """The rate of all groups outside the reference group. No table holds it, and with weights the counts give none."""
    if not spec.sample_weight:
        return float(pooled["positives"] / pooled["individuals"])
    # Any one group's rate, less its difference from the reference group, is the reference group's.
    rate_of = {row["value"]: row["positive_rate"] for row in groups}
    for row in parity:
        if row["value"] in rate_of and None not in (row["demographic_parity"], pooled["demographic_parity"]):
            rate = rate_of[row["value"]] - row["demographic_parity"] + pooled["demographic_parity"]
            return round(float(rate), 12)
    return None


def _measures(spec: Spec) -> list[Row]:
    """The columns of `N_parity` that are shown, each with its table.

    `disparate_impact` would be a second impact ratio, and `unexpected_refusals` would pass flags off as a test.
    """
    given, withheld = outcomes.positive(spec.outcome), outcomes.negative(spec.outcome)
    meanings = {
        "demographic_parity": ("outcomes", f"The group's share with {given}, minus the reference group's."),
        "adverse_ratio": ("outcomes", f"The group's share with {withheld}, divided by the reference group's."),
    }
    if spec.truth:
        good, bad = outcomes.positive(spec.truth), outcomes.negative(spec.truth)
        meanings |= {
            "equal_opportunity": ("errors", f"Among people with {good}, the share with {given}."),
            "predictive_equality": ("errors", f"Among people with {bad}, the share with {given}."),
            "equal_accuracy": ("errors", f"The share whose {spec.outcome.column} agrees with {spec.truth.column}."),
            "false_discovery": ("errors", f"Among people with {given}, the share with {bad}."),
        }
    words = PARITY_MEASURES | RATIO_WORDS
    return [{"key": key, "title": words[key][0], "meaning": text, "table": t} for key, (t, text) in meanings.items()]
