"""What the templates show of each protected group: its outcomes, its flags and its errors."""

from ...engines import Row
from ...presentation import outcomes
from ...presentation.formatting import counted, percent
from ...spec import Outcome, Spec
from ..consistency.words import chance
from ..finding import Report, Request
from .words import PARITY_MEASURES, RATIO_WORDS, weighting

# How many groups of each protected column a page shows. The tables have them all.
MOST_GROUPS = 40


def groups(shown: Request | Report) -> Row:
    reader, record, spec = shown.reader, shown.record, shown.record.spec

    def largest(relation: str) -> dict[str, list[Row]]:
        by_attribute: dict[str, list[Row]] = {name: [] for name in spec.protected}
        for row in reader.rows(record.query(reader, "groups/largest_groups", relation=relation, most=MOST_GROUPS)):
            by_attribute.setdefault(row["attribute"], []).append(row)
        return by_attribute

    listed, parity = largest("groups"), largest("parity")
    for attribute, rows in parity.items():
        for row in rows:
            if not row["is_group"]:
                row["positive_rate"] = _pooled_rate(row, rows, listed[attribute], spec)
    amounts = largest("amounts") if spec.outcome.is_amount else {}
    return {
        "group_ranges": [_range(name, (amounts or listed)[name], spec.outcome) for name in spec.protected],
        "groups": listed,
        "parity": parity,
        "counted": counted(spec),
        "weighting": weighting(spec),
        "amounts": amounts,
        "chance": chance(record.metrics(reader)),
        "measures": [] if spec.outcome.is_amount else _measures(spec),
        "impact_ratio_meaning": RATIO_WORDS["impact_ratio"][1],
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


def _range(attribute: str, rows: list[Row], outcome: Outcome) -> str:
    """The groups at either end, leaving out those that are too small or not known."""
    key, shown = ("median", outcomes.amount) if outcome.is_amount else ("positive_rate", percent)
    known = [row for row in rows if row["value"] not in ("(missing)", "(unknown)") and row[key] is not None]
    ranked = sorted((row for row in known if not row["small_group"]), key=lambda row: row[key])
    if len(ranked) < 2:
        return f"By {attribute}, fewer than two known groups have 30 people, so any difference may be noise."
    least, most = ranked[0], ranked[-1]
    among = "" if len(ranked) == rows[0]["group_count"] else f", among {len(ranked)} known groups of 30 people or more"
    measure = f"the median {outcome.column}" if outcome.is_amount else outcomes.measure(outcome)
    return (
        f"By {attribute}{among}, {measure} runs from {shown(least[key])} ({least['value']}) "
        f"to {shown(most[key])} ({most['value']})."
    )


def _measures(spec: Spec) -> list[Row]:
    """The columns of `N_parity` that this audit has, each with the table that shows it."""
    given, withheld = outcomes.positive(spec.outcome), outcomes.negative(spec.outcome)
    meanings = {
        "demographic_parity": ("outcomes", f"The group's share with {given}, minus the reference group's."),
        "disparate_impact": ("outcomes", "The same share, divided by the reference group's."),
        "adverse_ratio": ("outcomes", f"The group's share with {withheld}, divided by the reference group's."),
        "unexpected_refusals": ("flags", RATIO_WORDS["unexpected_refusals"][1]),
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
