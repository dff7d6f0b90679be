"""A list of people, or of reviews, as its URL describes it."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

from icx_sql.lists.selection import Selection
from icx_sql.reviews.log import STATUSES, Review

from .errors import SiteError
from .forms import Form
from .visit import Visit

# The keys of a list's URL. A link to one person carries them, so that next and previous stay in the same list.
_SINGLE = ("delta", "worklist", "outcome", "truth", "supported", "compared", "situation", "review", "sort", "desc")
_REPEATED = (("attribute", "group"), ("by", "by_value"), ("column", "op", "value"))
REVIEW_FILTERS = {
    "to_do": "To do: unreviewed or outdated",
    "unreviewed": "Unreviewed",
    "outdated": "Outdated: the case has changed",
    **{status: status.capitalize() for status in STATUSES},
}
_TRUTHS = {"0": [0], "1": [1], "known": [0, 1]}


class UrlSelection(Selection):
    def __init__(self, visit: Visit, only_flagged: bool, query: Form | None = None) -> None:
        self._visit, self._query = visit, query or visit.query
        super().__init__(visit.reader, visit.record, visit.tried_spec(self._query), only_flagged)
        self.latest = visit.latest
        self.who = "flagged" if only_flagged else "individuals"
        if (outcome := self._query.get("outcome")) in ("0", "1"):
            self.keep_outcome(int(outcome))
        if truth := self._chosen("truth", _TRUTHS):
            self.keep_truth(_TRUTHS[truth])
        if supported := self._chosen("supported", ("0", "1")):
            self.keep_supported(supported == "1")
        if self._chosen("worklist", ("1",)):
            self.keep_worklist()
        self._keep_by_group()
        if review := self._chosen("review", REVIEW_FILTERS):
            self._keep_by_review(review)
        for column, operator, typed in self._query.together("column", "op", "value"):
            self.keep(self.column(column).condition(operator, typed))
        if self._query.get("sort") or self._query.get("desc"):
            self.sort(self._query.get("sort") or "consistency", bool(self._query.get("desc")))

    def _chosen(self, key: str, choices: Iterable[str]) -> str:
        value = self._query.get(key)
        if value and value not in choices:
            raise SiteError(f"{key}: {value!r} is not one of {', '.join(choices)}.")
        return value

    def _keep_by_group(self) -> None:
        """Several groups of one column widen the list, and groups of different columns narrow it."""
        for column, values in self._query.grouped("attribute", "group").items():
            self.keep(self.groups.members(column, values))
        for column, values in self._query.grouped("by", "by_value").items():
            self.keep(self.groups.breakdown(column, values))
        if attribute := self._query.get("compared"):
            self.keep(self.groups.compared(attribute))
        if attribute := self._query.get("situation"):
            self.keep(self.groups.significant(attribute))

    def _keep_by_review(self, wanted: str) -> None:
        if wanted == "unreviewed":
            self.drop_ids(self.latest)
        elif wanted == "to_do":
            self.drop_ids(self.done)
        elif wanted == "outdated":
            self.keep_ids(self.outdated)
        else:
            self.keep_ids(individual for individual, review in self.latest.items() if review.status == wanted)

    @cached_property
    def outdated(self) -> set[str]:
        """Those whose case has changed since their latest review."""
        return {review.id for review in self._visit.with_changes(self.latest.values()) if review.changed}

    @property
    def done(self) -> set[str]:
        """Those whose latest review still holds."""
        return self.latest.keys() - self.outdated

    def address(self) -> dict[str, Any]:
        """The query that opens this list."""
        query: dict[str, Any] = {key: self._query.get(key) for key in _SINGLE if self._query.get(key)}
        for keys in _REPEATED:
            query |= dict(zip(keys, map(list, zip(*self._query.together(*keys), strict=True)), strict=False))
        return query

    def carried(self) -> dict[str, Any]:
        """The query of a link from this list to one of its people."""
        return self.address() | ({} if self.only_flagged else {"list": self.who})


def matching_reviews(visit: Visit) -> list[Review]:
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
