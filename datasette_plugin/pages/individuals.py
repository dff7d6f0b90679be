"""The flagged, or everyone."""

import math
from collections.abc import Iterator
from typing import Any

from icx_sql import AuditError
from icx_sql.lists import words as listings
from icx_sql.lists.columns import OPERATORS
from icx_sql.presentation import outcomes

from ..filters import choices
from ..forms import Form
from ..selection import UrlSelection, repeated
from ..spreadsheet import csv_download
from ..views import Download, Page, Visit

PAGE_ROWS = 50


def listing(visit: Visit) -> Page:
    who, model = visit.path["who"], visit.record.model
    errors: tuple[str, ...] = ()
    try:
        selection = UrlSelection(visit, who == "flagged")
    except AuditError as error:
        # The page comes back with what was typed, and no rows.
        selection, errors = UrlSelection(visit, who == "flagged", Form()), error.problems
        selection.keep_ids([])

    total = selection.total()
    pages = max(1, math.ceil(total / PAGE_ROWS))
    page = page_number(visit, pages)
    skipped = (page - 1) * PAGE_ROWS
    # Asking for more than there are would search to the end of the table.
    rows = selection.page(min(PAGE_ROWS, total - skipped), skipped)
    latest = [selection.latest[str(row["id"])] for row in rows if str(row["id"]) in selection.latest]
    data = {
        "errors": errors,
        "delta": selection.spec.delta,
        "total": total,
        "reviewed": selection.count_among(selection.latest),
        "outdated": selection.count_among(selection.outdated),
        "page": page,
        "pages": pages,
        "rows": rows,
        "reviews": {review.id: review.public() for review in visit.with_changes(latest)},
    }
    is_sorted = not {"sort", "desc"}.isdisjoint(selection.address())
    extras = {
        "who": who,
        "selection": selection,
        "choices": choices(selection, visit.query),
        "values_found": selection.choices(),
        "explanation": listings.explanation(selection.spec, "supported" in selection.later_names, is_sorted),
        "figures": listings.figures(selection.spec, selection.later_names),
        "amount": outcomes.amount,
        "operators": OPERATORS,
        "typed_filters": repeated(visit.query, "column", "op", "value"),
        "outcome_column": model.names_beside_scores.get(model.outcome.stored, "id"),
    }
    return Page("individuals.html", data, 400 if errors else 200, extras)


def page_number(visit: Visit, pages: int) -> int:
    wanted = visit.query.get("page")[:12]
    return min(max(int(wanted), 1), pages) if wanted.isdecimal() else 1


def download(visit: Visit) -> Download:
    selection = UrlSelection(visit, visit.path["who"] == "flagged")
    latest, outdated = selection.latest, selection.outdated
    # The release's columns keep their places, so the scores that came later follow its last.
    first = len(selection.columns) - len(selection.later_names)

    def rows() -> Iterator[list[Any]]:
        for row in selection.every_row():
            review = latest.get(str(row[0]))
            status, is_outdated = (review.status, int(review.id in outdated)) if review else ("", "")
            yield [*row[:first], status, is_outdated, *row[first:]]

    names = list(selection.columns)
    header = [*names[:first], "review_status", "review_outdated", *names[first:]]
    return csv_download(f"{visit.record.name}_{selection.who}.csv", header, rows())
