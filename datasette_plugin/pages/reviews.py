"""Every review of an audit."""

from icx_sql.findings.listings import Pager
from icx_sql.reviews.log import STATUSES, Review

from ..responses import Download, Page, csv_download
from ..visit import Visit

_EXPORTED = ("id", "status", "note", "author", "created_at", "latest", "changed", "label", "reviewed_id", "attached")


def listing(visit: Visit) -> Page:
    reviews = _matching(visit)
    pager = Pager.of(visit, len(reviews))
    shown = visit.with_changes(pager.cut(reviews))
    authors = sorted({review.author for review in visit.reviews}, key=str.casefold)
    data = {"reviews": [review.public() for review in shown], "total": len(reviews), **pager._asdict()}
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
