"""What does the ordinary regression say? `scorecard/examiner.py` fits it."""

from ...compiler.tables import ResultTable, count, number, text
from ..finding import Finding
from . import words

TABLE = ResultTable(
    "The regression that an examiner would run, term by term. Empty in a script or dbt, or if it cannot be fitted.",
    {
        "position": count("The order of the terms."),
        "attribute": text("The column that the term is of. Empty for the intercept."),
        "level": text("A level, a group or `(missing)`. Empty for a number. A reference level has no row."),
        "estimate": number("In log-odds; or in the amount, or its logarithm."),
        "standard_error": number("That of the estimate."),
        "p_value": number("The chance of an estimate this large if the term did nothing."),
        "odds_ratio": number("For a yes or no: how many times the odds of a positive outcome."),
        "gap": number("For a group: the term's mean effect on its members, in the units of `N_gaps`."),
        "sample_size": count("How many rows the regression was fitted on."),
        "note": text("Why the term has no estimate."),
    },
    "position",
    applies=lambda model: model.has_scorecard,
    filters=("attribute",),
)

FINDING = Finding(
    "regression",
    {"regression": TABLE},
    details=words.details,
    report=lambda report: {"regression": words.view(report.reader, report.record)},
)
