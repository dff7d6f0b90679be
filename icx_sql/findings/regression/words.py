"""The ordinary regression beside the verdict, and why the two may disagree."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from ...engines import Reader, Row
from ...grammar import plural
from ...presentation import outcomes
from ...presentation.layout import Block
from ...storage.record import Record
from ..gaps.verdicts import SIGNIFICANT, UNTESTED, Verdicts, load_verdicts
from ..gaps.words import group_name

MOST_GAPS, MOST_TERMS = 50, 300


class Regression(NamedTuple):
    terms: list[Row]
    # Why it could not be fitted, if it was tried.
    failure: str | None

    def term_of(self, gap: Row) -> Row | None:
        return next((t for t in self.terms if (t["attribute"], t["level"]) == (gap["attribute"], gap["value"])), None)


def load_regression(reader: Reader, record: Record) -> Regression:
    failures = [row["message"] for row in record.notices(reader) if row["code"] == "regression_not_fitted"]
    return Regression(record.rows(reader, "regression", "position"), failures[0] if failures else None)


def beside(gap: Row, regression: Regression, verdicts: Verdicts) -> str | None:
    """What the regression makes of a row of `N_gaps`. None where there is nothing to set side by side."""
    term = regression.term_of(gap)
    if term is None or gap["verdict"] in UNTESTED:
        return regression.failure
    if term["gap"] is None:
        return f"An ordinary regression has {term['note'].replace('No', 'no', 1)}"
    is_found, size = term["p_value"] < 0.05, verdicts.size(term["gap"])
    is_alike = gap["gap_low"] <= term["gap"] <= gap["gap_high"] or math.isclose(term["gap"], gap["gap"], rel_tol=0.1)
    if not is_found and gap["verdict"] not in SIGNIFICANT:
        return "An ordinary regression finds no gap either."
    if is_alike and is_found and gap["verdict"] in SIGNIFICANT:
        return f"An ordinary regression broadly agrees ({size})."
    if is_alike and not is_found:
        return f"An ordinary regression gives much the same gap ({size}), but cannot rule out chance."
    found = f"a gap of {outcomes.signed(term['gap'], verdicts.outcome)}" if is_found else "no gap"
    if is_alike and gap["p_value"] < 0.05:
        why = "it does not allow for testing several groups"
    elif gap["attribute"] in verdicts.overlapping:
        why = "it holds fixed another protected column that picks out much the same people"
    elif verdicts.ratios:
        why = f"it misses a rule on {verdicts.ratios_in_brief}, which this audit allows for"
    else:
        why = "unlike this audit it assumes straight lines, with no cut-offs or combinations"
    return f"An ordinary regression finds {found}, but {why}."


def view(reader: Reader, record: Record) -> Row:
    regression, verdicts, spec = load_regression(reader, record), load_verdicts(reader, record), record.spec
    if not regression.terms:
        return {"terms": [], "method": regression.failure}
    method = "logistic regression"
    if spec.outcome.is_amount:
        method = f"least squares on {'the logarithm of ' * spec.outcome.in_logarithms}{spec.outcome.column}"
    errors = f", with errors clustered by {spec.person}" if spec.person else ""
    errors = errors or ", with robust errors" * bool(spec.outcome.is_amount or spec.sample_weight)
    groups = [
        {"group": group_name(gap), "gap": gap, "term": term, "sentence": beside(gap, regression, verdicts)}
        for gap in verdicts.gaps[:MOST_GAPS]
        if (term := regression.term_of(gap))
    ]
    return {
        "method": f"It is {method}{errors}, fitted on {plural(regression.terms[0]['sample_size'], 'row')}. It has each "
        "number as it is, each level against the commonest, and each group against its reference group.",
        "groups": groups,
        "terms": regression.terms[:MOST_TERMS],
        "term_count": len(regression.terms),
    }


def details(reader: Reader, record: Record) -> Iterator[Block]:
    shown = view(reader, record)
    if shown["terms"]:
        sentences = [f"{row['group']}: {row['sentence']}" for row in shown["groups"][:10] if row["sentence"]]
        yield [f"The table regression holds an examiner's regression. {shown['method']}", *sentences]
