"""Every review of an audit."""

import math

from icx_sql.reviews import STATUSES, Review, mark_changed

from ..spreadsheet import csv_download
from ..views import Download, Page, Visit
from .individuals import PAGE_ROWS, page_number

_EXPORTED = ("id", "status", "note", "author", "created_at", "latest", "changed")


def listing(visit: Visit) -> Page:
    reviews = _matching(visit)
    pages = max(1, math.ceil(len(reviews) / PAGE_ROWS))
    page = page_number(visit, pages)
    shown = mark_changed(visit.reader, visit.record, reviews[(page - 1) * PAGE_ROWS : page * PAGE_ROWS])
    data = {"reviews": shown, "total": len(reviews), "page": page, "pages": pages}
    return Page("reviews.html", data, extras={"statuses": STATUSES})


def download(visit: Visit) -> Download:
    reviews = mark_changed(visit.reader, visit.record, _matching(visit))
    rows = ([getattr(review, column) for column in _EXPORTED] for review in reviews)
    return csv_download(f"{visit.record.name}_reviews.csv", _EXPORTED, rows)


def _matching(visit: Visit) -> list[Review]:
    query = visit.query
    reviews = [
        review
        for review in visit.served.reviews.of(visit.record.name)
        if query.get("status") in ("", review.status)
        and query.get("author").casefold() in review.author.casefold()
        and (review.latest or not query.get("latest"))
    ]
    if query.get("changed"):
        return [review for review in mark_changed(visit.reader, visit.record, reviews) if review.changed]
    return reviews
