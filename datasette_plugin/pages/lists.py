"""The lists that reviewers work through: the flagged, everyone, and the reviews."""

from collections.abc import Sequence
from typing import Any

from icx_sql import AuditError
from icx_sql.findings.listings import PAGE_ROWS, Pager
from icx_sql.lists import words
from icx_sql.lists.columns import OPERATORS
from icx_sql.reviews.log import STATUSES

from ..forms import Form
from ..responses import Download, Page, csv_download
from ..selection import REVIEW_FILTERS, UrlSelection, matching_reviews
from ..visit import Visit
from ..wording import sentences

_EXPORTED = ("id", "status", "note", "author", "created_at", "latest", "changed", "label", "reviewed_id", "attached")
# How many of the worklist the list of the flagged opens with.
WORKLIST_ROWS = 10


def people(visit: Visit) -> Page:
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
    is_opening = who == "flagged" and pager.page == 1 and not (errors or selection.address())
    worklist = _worklist(visit) if is_opening else None
    if visit.author and not visit.wants_json:
        visit.site.open_cases.leave(visit.record, visit.author)
    data = {
        "errors": errors,
        "delta": selection.spec.delta,
        "total": total,
        "reviewed": selection.count_among(selection.done),
        "outdated": selection.count_among(selection.outdated),
        **pager._asdict(),
        "rows": rows,
        "reviews": visit.latest_reviews(str(row["id"]) for row in rows),
        "worklist": worklist,
    }
    extras = {
        "who": who,
        "selection": selection,
        "words": words,
        "review_filters": REVIEW_FILTERS,
        "values_found": selection.choices(),
        "operators": OPERATORS,
        "outcome_column": model.names_beside_scores.get(model.outcome.stored, "id"),
    }
    return Page("individuals.html", data, 400 if errors else 200, extras)


def _worklist(visit: Visit) -> dict[str, Any]:
    selection = UrlSelection(visit, True, Form({"worklist": ["1"]}))
    total = selection.total()
    rows = selection.page(min(WORKLIST_ROWS, total), 0)
    reviews = visit.latest_reviews(str(row["id"]) for row in rows)
    return {"total": total, "reviewed": selection.count_among(selection.done), "rows": rows, "reviews": reviews}


def people_csv(visit: Visit) -> Download:
    selection = UrlSelection(visit, visit.path["who"] == "flagged")
    latest, outdated = selection.latest, selection.outdated
    # Programs read this file by position, so the review comes straight after the source's columns.
    names, place = list(selection.columns), len(selection.columns) - len(selection.later_names)

    def with_review(row: Sequence[Any]) -> list[Any]:
        review = latest.get(str(row[0]))
        marks = (review.status, int(review.id in outdated)) if review else ("", "")
        return [*row[:place], *marks, *row[place:]]

    header = [*names[:place], "review_status", "review_outdated", *names[place:]]
    return csv_download(f"{visit.record.name}_{selection.who}.csv", header, map(with_review, selection.every_row()))


def reviews(visit: Visit) -> Page:
    matching = matching_reviews(visit)
    pager = Pager.of(visit, len(matching))
    shown = visit.with_changes(pager.cut(matching))
    authors = sorted({review.author for review in visit.reviews}, key=str.casefold)
    data = {"reviews": [review.public() for review in shown], "total": len(matching), **pager._asdict()}
    return Page("reviews.html", data, extras={"statuses": STATUSES, "authors": authors})


def reviews_csv(visit: Visit) -> Download:
    reviews = visit.with_changes(matching_reviews(visit))
    rows = ([getattr(review, column) for column in _EXPORTED] for review in reviews)
    return csv_download(f"{visit.record.name}_reviews.csv", _EXPORTED, rows)
