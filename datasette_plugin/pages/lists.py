"""The lists that reviewers work through: the flagged, everyone, and the reviews."""

from collections.abc import Sequence
from typing import Any

from icx_sql import AuditError
from icx_sql.findings.listings import PAGE_ROWS, Pager
from icx_sql.lists import words
from icx_sql.lists.columns import OPERATORS
from icx_sql.reviews.log import STATUSES, Review

from ..forms import Form
from ..responses import Download, Page, csv_download
from ..selection import REVIEW_FILTERS, UrlSelection
from ..visit import Visit
from ..wording import sentences

_EXPORTED = ("id", "status", "note", "author", "created_at", "latest", "changed", "label", "reviewed_id", "attached")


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
    matching = _matching_reviews(visit)
    pager = Pager.of(visit, len(matching))
    shown = visit.with_changes(pager.cut(matching))
    authors = sorted({review.author for review in visit.reviews}, key=str.casefold)
    data = {"reviews": [review.public() for review in shown], "total": len(matching), **pager._asdict()}
    return Page("reviews.html", data, extras={"statuses": STATUSES, "authors": authors})


def reviews_csv(visit: Visit) -> Download:
    reviews = visit.with_changes(_matching_reviews(visit))
    rows = ([getattr(review, column) for column in _EXPORTED] for review in reviews)
    return csv_download(f"{visit.record.name}_reviews.csv", _EXPORTED, rows)


def _matching_reviews(visit: Visit) -> list[Review]:
    query = visit.query
    # Part of a name will do, unless it is someone's whole name: Ann's reviews are not Anna's.
    author, authors = query.get("author").casefold(), {review.author.casefold() for review in visit.reviews}
    wanted = {author} if author in authors else {name for name in authors if author in name}
    reviews = [
        review
        for review in visit.reviews
        if query.get("status") in ("", review.status)
        and review.author.casefold() in wanted
        and (review.latest or not query.get("latest"))
    ]
    if query.get("changed"):
        return [review for review in visit.with_changes(reviews) if review.changed]
    return reviews
