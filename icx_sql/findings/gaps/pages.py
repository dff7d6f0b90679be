"""What the templates show of the verdict: the gaps, their balance and breakdown, and the scorecard."""

import math
from collections.abc import Mapping
from itertools import groupby, islice

from ...engines import Reader, Row
from ...presentation import outcomes
from ...presentation.formatting import number_or_date, percent
from ...storage.record import Record
from ..finding import Csv, Request
from ..listings import Listing, chosen_filters, table_listing
from . import others, plain
from .charts import balance_chart, gaps_chart, why_chart
from .leads import lead
from .tables import TABLES
from .verdicts import UNTESTED, VERDICTS, Verdicts, load_verdicts, standing
from .words import (
    ABSENCES,
    OLD_METHOD,
    POOR_BALANCE,
    VERDICT_MEANINGS,
    cost_of_plan,
    group_name,
    paragraph,
    verdict_words,
    worded,
)

# How many rows of each table a page or a report shows. The downloads have them all.
MOST_GAPS = 50
MOST_CHARTS = 4
MOST_PARTS = 10
MOST_TERMS = 300
NONE_SHOWN = "No whole group's gap meets these filters."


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
    verdicts, page = load_verdicts(request.reader, request.record), matched_people(request).page()
    rows = [
        row | {"shown": _in_own_units(row, verdicts), "group": group_name(verdicts.labelled(row))}
        for row in page["rows"]
    ]
    return page | {"rows": rows, "warning": OLD_METHOD if verdicts.by_old_method else None}


def _in_own_units(match: Row, verdicts: Verdicts) -> list[str]:
    """A person's outcome, what similar people get, and for an amount the difference."""
    outcome, theirs = verdicts.outcome, match["matched_outcome"] + match["correction"]
    own, difference = theirs + match["difference"], match["difference"]
    if not outcome.is_amount:
        side = outcomes.positive(outcome) if own > 0.5 else outcomes.negative(outcome)
        # The correction can take an estimate just past 0 or 1.
        return [side.removeprefix(outcome.column).strip(), percent(min(max(theirs, 0.001), 0.999), 0)]
    if outcome.in_logarithms:
        own, theirs, difference = math.exp(own), math.exp(theirs), math.expm1(difference)
    return [verdicts.unit.amount(own), verdicts.unit.amount(theirs), outcomes.difference(difference, outcome)]


def _filtered(rows: list[Row], filters: Mapping[str, str]) -> list[Row]:
    """Ignores a filter on a column that the rows lack. `worse` also matches where the reference group is worse off."""

    def has(row: Row, key: str, wanted: str) -> bool:
        return wanted == row.get(key, wanted) or (key == "verdict" and wanted == standing(row))

    return [row for row in rows if all(has(row, *pair) for pair in filters.items())]


def evidence(reader: Reader, record: Record, filters: Mapping[str, str]) -> Row:
    verdicts = load_verdicts(reader, record)
    whole, broken_down = _filtered(verdicts.gaps, filters), _filtered(verdicts.gaps_by, filters)
    present = {row["verdict"] for row in whole + broken_down}
    explained = (why_chart(row, verdicts, MOST_PARTS) for row in whole + broken_down)
    return {
        "opening": _opening(verdicts, whole, bool(filters)),
        "verdicts": verdict_words(verdicts, MOST_GAPS),
        "gaps": [_listed(row, verdicts) for row in whole[:MOST_GAPS]],
        "breakdown_leads": bool(verdicts.gaps) and "by_column" in lead(verdicts),
        "gap_count": len(whole),
        "gaps_by": [_listed(row, verdicts) for row in broken_down[:MOST_GAPS]],
        "gaps_by_count": len(broken_down),
        "charts": {
            "gaps": gaps_chart(whole, verdicts, MOST_GAPS) if whole[1:] else None,
            "gaps_by": gaps_chart(broken_down, verdicts, MOST_GAPS),
        },
        "verdict_meanings": {name: meaning for name, meaning in VERDICT_MEANINGS.items() if name in present},
        "reasons": list(islice(filter(None, explained), MOST_CHARTS)),
        "balance": [_balance(row, verdicts) for row in whole[:MOST_CHARTS] if row["verdict"] != "too few"],
        "poor_balance": POOR_BALANCE,
        "scorecard": _scorecard(reader, record),
    }


def _opening(verdicts: Verdicts, shown: list[Row], is_filtered: bool) -> list[str]:
    if verdicts.absence:
        return [ABSENCES[verdicts.absence]]
    if is_filtered:
        return [paragraph(worded(row, verdicts) | {"notes": []}) for row in shown[:MOST_CHARTS]] or [NONE_SHOWN]
    first = lead(verdicts)
    return [
        plain.headline(first, verdicts),
        " ".join(plain.reasons(first, verdicts) + others.in_a_line(first, verdicts) + cost_of_plan(verdicts)),
    ]


def _listed(row: Row, verdicts: Verdicts) -> Row:
    """`remarks` are what a table of the figures does not say."""
    gap = worded(row, verdicts)
    remarks = [gap["sentence"]] if row["verdict"] in UNTESTED else gap["notes"]
    return gap | {"name": group_name(row), "remarks": remarks}


def _balance(gap: Row, verdicts: Verdicts) -> Row:
    rows = sorted(verdicts.balance_of(gap), key=lambda row: -abs(row["difference_before"] or 0))
    return {"group": group_name(gap), "rows": rows, "chart": balance_chart(gap, rows[:MOST_PARTS])}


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
