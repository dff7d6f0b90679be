"""What the columns of the result tables mean."""

from ..compiler.relations import LATER_SCORE_COLUMNS, SCORE_COLUMNS
from .findings import PARITY_MEASURES
from .rates import RATIO_WORDS

_PAIR = {"id": SCORE_COLUMNS["id"], "neighbour_id": "The neighbour's id."}
_METRICS = {
    "individuals": "How many people have a score.",
    "consistency": "The mean consistency.",
    "licc": "How many are flagged.",
    "pcs": "The share not flagged.",
    "bcc": "The mean consistency, with each flagged person counted as 0.",
    "bcc_penalty": "The mean consistency, with each flagged person counted as the penalty.",
}
_GROUP = {"attribute": "The protected column.", "value": "The group."}
_RATIOS = {key: meaning for key, (_, meaning) in RATIO_WORDS.items()}
_GAP = {
    **_GROUP,
    "individuals": "How many rows the group has.",
    "people": "How many people those are.",
    "compared": "How many of the rows have counterparts in the reference group.",
    "raw_gap": "The group minus the reference group, allowing for no attribute.",
    "gap": "The same among similar people: each member against what such people get in the reference group.",
    "gap_low": "The lower end of the gap's 95% interval.",
    "gap_high": "Its upper end.",
    "p_value": "The chance of a gap this large if there were none.",
    "p_adjusted": "The same after Holm's correction. A verdict of worse or better needs less than 0.05.",
    "verdict": "worse, better, inconclusive, not comparable or too few. Inconclusive does not mean fair.",
    "worse_off": "The group that this gap shows to fare worse, which may be a reference group that the audit chose.",
    "raw_p_value": "The chance of a raw gap this large if outcomes were shuffled between the two groups.",
    "effective_matches": "How many people of equal weight the counterparts amount to.",
    "shortfall": "What it would take to close the gap: an amount, or a number of positive outcomes.",
}
_COMPARATOR = {
    "attribute": "The protected column whose reference group was searched.",
    "id": SCORE_COLUMNS["id"],
    "comparator_id": "Someone who fared better and was no better qualified.",
}
# By relation, then by column.
COLUMN_MEANINGS = {
    "scores": SCORE_COLUMNS | LATER_SCORE_COLUMNS,
    "flagged": SCORE_COLUMNS,
    "metrics": {
        **_METRICS,
        "supported": "How many flags the scorecard supports.",
        "chance_consistency": "The consistency to expect if the outcomes were shuffled.",
    },
    "sweep": _METRICS,
    "groups": {
        **_METRICS,
        "individuals": "How many people are in the group.",
        "small": "Fewer than 30 people.",
        "privileged": "Whether it is part of the reference group.",
        "impact_ratio": _RATIOS["impact_ratio"],
        "impact_ratio_high": "The upper end of its 95% interval.",
    },
    "parity": {
        "value": "The group, or (all) for everyone outside the reference group.",
        **{key: meaning for key, (_, meaning) in PARITY_MEASURES.items()},
        **{key: _RATIOS[key] for key in ("adverse_ratio", "unexpected_refusals")},
    },
    "gaps": _GAP,
    "gaps_by": {
        **_GAP,
        "by_column": "The column that the gap is broken down by.",
        "by_value": "Its value.",
        "reference_gap": "How far the reference group's people with that value stand from what the scorecard expects.",
    },
    "matches": {
        **_GROUP,
        "matched_outcome": "What the scorecard expects for such a person in the reference group.",
        "correction": "How far the group's counterparts fare above what the scorecard expects for them.",
        "difference": "The person's outcome, minus the other two.",
        "weight": "How much the person counts in the gap, which is the weighted mean of the differences.",
    },
    "balance": {
        **_GROUP,
        "compared_on": "The attribute of the distance.",
        "difference_before": "The group's mean minus the reference group's, in standard deviations.",
        "difference_after": "The same, with both sides weighted as in the gap.",
        "unmatched_share": "For a category: the share of the counterparts that would have to change level.",
        "unseen_share": "For a category: the share of the group whose level no one in the reference group has.",
    },
    "scorecard": {
        "term": "intercept, knot, missing, level or group.",
        "knot": "A value of a number. Between two knots, points follow a straight line.",
        "points": "What the term adds to a person's total.",
    },
    "funnel": {
        "stage": "source, where or excluded.",
        "removed": "How many rows this step removed.",
        "remaining": "How many are left after it.",
    },
    "exclusions": {
        **_GROUP,
        "excluded": "How many of the group's rows were left out for this reason.",
        "rows": "How many of the group's rows met the conditions.",
    },
    "amounts": {
        **_GROUP,
        "mean_gap": "The group's mean minus the reference group's, as a share of the reference group's.",
        "median_gap": "The same for medians.",
        "lower_quartile": "The group's share of the quarter of people with the lowest amounts.",
        "upper_quartile": "The group's share of the quarter with the highest.",
    },
    "comparators": {**_COMPARATOR, "rank": "1 for the nearest."},
    "comparator_summary": {
        **_GROUP,
        "refused": "How many of the group a comparator was sought for.",
        "with_comparator": "How many of them have one.",
        "difference": "That share minus the reference group's.",
    },
    "comparator_components": {
        **_COMPARATOR,
        "standing": "How the comparator stands to the person: worse, equal or within tolerance.",
    },
    "excluded": {"reason": "Why the row was left out."},
    "neighbours": {
        **_PAIR,
        "rank": "1 for the nearest.",
        "distance": "The sum of the attributes' weighted differences.",
        "neighbour_outcome": SCORE_COLUMNS["outcome"],
    },
    "components": {
        **_PAIR,
        "value": "The individual's value.",
        "neighbour_value": "The neighbour's value.",
        "distance": "What this attribute adds to the pair's distance.",
    },
}
