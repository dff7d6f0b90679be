"""What the templates show of the verdict: the gaps, their balance and breakdown, and the scorecard."""

from collections.abc import Mapping
from itertools import groupby
from typing import Any

from ...engines import Reader, Row
from ...storage.record import Record
from ...storage.verdicts import Verdicts, load_verdicts, standing
from ..formatting import number_or_date
from ..verdicts import POOR_BALANCE, VERDICT_MEANINGS, Finding, finding, group_name, verdict_words

# How many rows of each table a page or a report shows. The downloads have them all.
MOST_GAPS = 50
MOST_BALANCES = 5
MOST_TERMS = 300


def verdict(verdicts: Verdicts) -> Row:
    """The sentences that a page or a report opens with."""
    words = verdict_words(verdicts)
    return {
        "absence": verdicts.absence,
        "warning": words.warning,
        "findings": [_worded(found) for found in words.findings],
        "breakdowns": [_worded(found) for found in words.breakdowns],
        "notes": words.notes,
        "references": verdicts.references,
    }


def gaps(reader: Reader, record: Record, filters: Mapping[str, str] | None = None) -> dict[str, Any]:
    """`filters` give the value that a column must have, in each table that has that column."""
    verdicts = load_verdicts(reader, record)

    def has(row: Row, key: str, wanted: str) -> bool:
        return wanted == row.get(key, wanted) or (key == "verdict" and wanted == standing(row))

    def kept(rows: list[Row]) -> list[Row]:
        return [row for row in rows if all(has(row, *pair) for pair in (filters or {}).items())]

    whole, broken_down = kept(verdicts.gaps), kept(verdicts.gaps_by)
    present = {row["verdict"] for row in whole + broken_down}
    return {
        "verdicts": verdict(verdicts),
        "gaps": [_worded(finding(row, verdicts)) for row in whole[:MOST_GAPS]],
        "gap_count": len(whole),
        "gaps_by": broken_down[:MOST_GAPS],
        "gaps_by_count": len(broken_down),
        "verdict_meanings": {name: meaning for name, meaning in VERDICT_MEANINGS.items() if name in present},
        "balance": [_balance(row, verdicts) for row in whole[:MOST_BALANCES]],
        "poor_balance": POOR_BALANCE,
        "scorecard": _scorecard(reader, record) if "scorecard" in record.relations else None,
    }


def _worded(found: Finding) -> Row:
    return found.row | {
        "group": found.group,
        "standing": found.verdict,
        "sentence": found.sentence,
        "notes": found.notes,
    }


def _balance(gap: Row, verdicts: Verdicts) -> Row:
    rows = [row for row in verdicts.balance if (row["attribute"], row["value"]) == (gap["attribute"], gap["value"])]
    return {"group": group_name(gap), "rows": sorted(rows, key=lambda row: -abs(row["difference_before"] or 0))}


def _scorecard(reader: Reader, record: Record) -> Row | None:
    terms = reader.rows(f"SELECT * FROM {record.tables(reader)['scorecard']} ORDER BY position")
    if not terms:
        return None
    kinds = {column.name: column.kind for column in record.model.columns}
    for term in terms:
        if term["level"] is not None:
            term["applies_to"] = term["level"]
        elif term["knot"] is not None:
            term["applies_to"] = number_or_date(_rounded(term["knot"]), kinds[term["attribute"]])
        else:
            term["applies_to"] = {"intercept": "everyone", "missing": "(missing)"}.get(term["term"], "any other")

    spans = []
    of_values = [term for term in terms if term["term"] in ("knot", "level")]
    for attribute, own in groupby(of_values, lambda term: term["attribute"]):
        ranked = sorted(own, key=lambda term: term["points"])
        span = ranked[-1]["points"] - ranked[0]["points"]
        spans.append({"attribute": attribute, "least": ranked[0], "most": ranked[-1], "span": span})
    return {
        "unit": _unit_of_points(record),
        "attributes": sorted(spans, key=lambda row: -row["span"]),
        "terms": terms[:MOST_TERMS],
        "term_count": len(terms),
    }


def _rounded(knot: float) -> float:
    return round(knot, 4) if abs(knot) >= 1 else float(f"{knot:.4g}")


def _unit_of_points(record: Record) -> str:
    outcome = record.spec.outcome
    if not outcome.is_amount:
        return "the natural logarithm of their odds of a positive outcome, so 0.7 more points about double the odds"
    if outcome.in_logarithms:
        return f"the natural logarithm of their expected {outcome.column}, so 0.1 more points add about 10%"
    return f"their expected {outcome.column}"
