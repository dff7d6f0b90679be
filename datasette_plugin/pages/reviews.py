"""Every review of an audit."""

import math

from icx_sql.reviews.log import STATUSES, Review

from ..spreadsheet import csv_download
from ..views import Download, Page, Visit
from .individuals import PAGE_ROWS, page_number

_EXPORTED = ("id", "status", "note", "author", "created_at", "latest", "changed", "label", "reviewed_id", "attached")


def listing(visit: Visit) -> Page:
    reviews = _matching(visit)
    pages = max(1, math.ceil(len(reviews) / PAGE_ROWS))
    page = page_number(visit, pages)
    shown = visit.with_changes(reviews[(page - 1) * PAGE_ROWS : page * PAGE_ROWS])
    authors = sorted({review.author for review in visit.reviews}, key=str.casefold)
    data = {"reviews": [review.public() for review in shown], "total": len(reviews), "page": page, "pages": pages}
    return Page("reviews.html", data, extras={"statuses": STATUSES, "authors": authors})


def download(visit: Visit) -> Download:
    reviews = visit.with_changes(_matching(visit))
    rows = ([getattr(review, column) for column in _EXPORTED] for review in reviews)
    return csv_download(f"{visit.record.name}_reviews.csv", _EXPORTED, rows)


def _matching(visit: Visit) -> list[Review]:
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
