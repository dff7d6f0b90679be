"""What the templates show of the verdict: the gaps, their balance and breakdown, and the scorecard."""

from collections.abc import Mapping
from itertools import groupby

from ...engines import Reader, Row
from ...presentation.formatting import number_or_date
from ...storage.record import Record
from ..finding import Csv, Request
from ..listings import Listing, chosen_filters, table_listing
from .tables import TABLES
from .verdicts import VERDICTS, Verdicts, is_by_old_method, load_verdicts, standing
from .words import OLD_METHOD, POOR_BALANCE, VERDICT_MEANINGS, group_name, verdict_words, worded

# How many rows of each table a page or a report shows. The downloads have them all.
MOST_GAPS = 50
MOST_BALANCES = 5
MOST_TERMS = 300


def overview(request: Request) -> Row:
    return {"verdicts": verdict_words(load_verdicts(request.reader, request.record))}


def gaps(request: Request) -> Row:
    filters = chosen_filters(request, TABLES["gaps_by"].filters)
    return evidence(request.reader, request.record, filters) | {"filters": filters, "verdict_names": VERDICTS}


def gaps_file(request: Request, name: str) -> Csv:
    table = TABLES[name]
    rows = _filtered(request.record.rows(request.reader, name, table.order), chosen_filters(request, table.filters))
    return Csv(list(table.columns), ([row[column] for column in table.columns] for row in rows))


def matched_people(request: Request) -> Listing:
    worst_first = "difference DESC, id DESC" if request.record.spec.outcome.better == "lower" else "difference, id"
    return table_listing(request, "matches", TABLES["matches"].filters, worst_first)


def matches(request: Request) -> Row:
    is_outdated = is_by_old_method(request.record.rows(request.reader, "gaps"))
    return matched_people(request).page() | {"warning": OLD_METHOD if is_outdated else None}


def _filtered(rows: list[Row], filters: Mapping[str, str]) -> list[Row]:
    """Ignores a filter on a column that the rows lack. `worse` also matches where the reference group is worse off."""

    def has(row: Row, key: str, wanted: str) -> bool:
        return wanted == row.get(key, wanted) or (key == "verdict" and wanted == standing(row))

    return [row for row in rows if all(has(row, *pair) for pair in filters.items())]


def evidence(reader: Reader, record: Record, filters: Mapping[str, str]) -> Row:
    verdicts = load_verdicts(reader, record)
    whole, broken_down = _filtered(verdicts.gaps, filters), _filtered(verdicts.gaps_by, filters)
    present = {row["verdict"] for row in whole + broken_down}
    return {
        "verdicts": verdict_words(verdicts),
        "gaps": [worded(row, verdicts) for row in whole[:MOST_GAPS]],
        "gap_count": len(whole),
        "gaps_by": broken_down[:MOST_GAPS],
        "gaps_by_count": len(broken_down),
        "verdict_meanings": {name: meaning for name, meaning in VERDICT_MEANINGS.items() if name in present},
        "balance": [_balance(row, verdicts) for row in whole[:MOST_BALANCES]],
        "poor_balance": POOR_BALANCE,
        "scorecard": _scorecard(reader, record),
    }


def _balance(gap: Row, verdicts: Verdicts) -> Row:
    rows = sorted(verdicts.balance_of(gap), key=lambda row: -abs(row["difference_before"] or 0))
    return {"group": group_name(gap), "rows": rows}


def _scorecard(reader: Reader, record: Record) -> Row | None:
    terms = record.rows(reader, "scorecard", "position")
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
