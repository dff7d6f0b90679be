"""The tables that sum up everyone's scores."""

from ...compiler.tables import SCORE_COLUMNS, ResultTable, count, number

FIVE_METRICS = {
    "consistency": number("The mean consistency."),
    "licc": count("How many are flagged."),
    "pcs": number("The share not flagged."),
    "bcc": number("The mean consistency, with each flagged person counted as 0."),
    "bcc_penalty": number("The mean consistency, with each flagged person counted as the penalty."),
}
FLAGS_BY_OUTCOME = {
    "flagged_negative": count("How many of the flagged have a negative outcome."),
    "flagged_positive": count("How many have a positive one."),
}
UNSCORED = {"unscored": count("How many have no neighbour, and so no score.")}
SETTINGS = {"k": count("How many neighbours count."), "delta": number("A consistency below this is flagged.")}

TABLES = {
    "distribution": ResultTable(
        "How many individuals have each score.",
        {
            **{key: SCORE_COLUMNS[key] for key in ("outcome", "consistency", "consistency_low", "consistency_high")},
            "individuals": count("How many have these."),
            "unexpected": count("For how many of them the outcome model expected the other outcome."),
        },
        "consistency NULLS LAST, outcome, consistency_low, consistency_high",
    ),
    "metrics": ResultTable(
        "The five metrics of the whole audit, in one row.",
        {
            "individuals": count("How many have a score."),
            **SETTINGS,
            "penalty": number("What a flagged person counts as in `bcc_penalty`."),
            **FIVE_METRICS,
            "positives": count("How many audited rows have a positive outcome."),
            **FLAGS_BY_OUTCOME,
            "tie_dependent": count("How many would be flagged by one tie-break and not by another."),
            **UNSCORED,
            "excluded": count("How many rows were left out."),
            "tie_dependent_flagged": count("How many of the tie-dependent are flagged."),
            "supported": count("How many flags the outcome model supports."),
            "chance_consistency": number("The consistency to expect if outcomes were shuffled. Empty for an amount."),
        },
        "k",
        query=("method/metrics", "consistency/metrics"),
    ),
}
