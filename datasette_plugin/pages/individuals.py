"""The flagged, or everyone."""

from collections.abc import Sequence
from typing import Any

from icx_sql import AuditError
from icx_sql.findings.listings import PAGE_ROWS, Pager
from icx_sql.lists import words
from icx_sql.lists.columns import OPERATORS
from icx_sql.presentation import outcomes

from ..filters import choices
from ..forms import Form
from ..responses import Download, Page, csv_download
from ..selection import UrlSelection, repeated
from ..visit import Visit
from ..wording import sentences


def listing(visit: Visit) -> Page:
    who, model = visit.path["who"], visit.record.model
    errors: Sequence[str] = ()
    try:
        selection = UrlSelection(visit, who == "flagged")
    except AuditError as error:
        # The page comes back with what was typed, and no rows.
        selection, errors = UrlSelection(visit, who == "flagged", Form()), sentences(error)
        selection.keep_ids([])

    total = selection.total()
    pager = Pager.of(visit, total)
    # Asking for more than there are would search to the end of the table.
    rows = selection.page(min(PAGE_ROWS, total - pager.skipped), pager.skipped)
    data = {
        "errors": errors,
        "delta": selection.spec.delta,
        "total": total,
        "reviewed": selection.count_among(selection.latest),
        "outdated": selection.count_among(selection.outdated),
        **pager._asdict(),
        "rows": rows,
        "reviews": visit.latest_reviews(str(row["id"]) for row in rows),
    }
    is_sorted = not {"sort", "desc"}.isdisjoint(selection.address())
    extras = {
        "who": who,
        "selection": selection,
        "choices": choices(selection, visit.query),
        "values_found": selection.choices(),
        "explanation": words.explanation(selection.spec, "supported" in selection.later_names, is_sorted),
        "figures": words.figures(selection.spec, selection.later_names),
        "amount": outcomes.amount,
        "operators": OPERATORS,
        "typed_filters": repeated(visit.query, "column", "op", "value"),
        "outcome_column": model.names_beside_scores.get(model.outcome.stored, "id"),
    }
    return Page("individuals.html", data, 400 if errors else 200, extras)


def download(visit: Visit) -> Download:
    selection = UrlSelection(visit, visit.path["who"] == "flagged")
    latest, outdated = selection.latest, selection.outdated

    def with_review(row: Sequence[Any]) -> list[Any]:
        review = latest.get(str(row[0]))
        return [*row, review.status, int(review.id in outdated)] if review else [*row, "", ""]

    header = [*selection.columns, "review_status", "review_outdated"]
    return csv_download(f"{visit.record.name}_{selection.who}.csv", header, map(with_review, selection.every_row()))
