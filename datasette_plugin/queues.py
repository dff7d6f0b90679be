"""The list that a case was opened from, which its links to other cases follow."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from icx_sql import AuditError
from icx_sql.findings.comparators.pages import listed_pairs
from icx_sql.findings.gaps.pages import matched_people
from icx_sql.findings.listings import PAGE_ROWS, Place, place_among
from icx_sql.findings.situation.queries import listed_tests

from .forms import Form
from .selection import UrlSelection, matching_reviews
from .urls import list_filters
from .visit import Visit
from .wording import sentences

# Given someone's id, and the ids that cannot be next.
Finder = Callable[[Any, Collection[str]], Place]


def _among_reviews(visit: Visit) -> Finder:
    return partial(place_among, [review.id for review in matching_reviews(visit) if review.attached])


# By its page: what a list's people are called, and how to find one's place. `UrlSelection` has the other two lists.
_LISTS: dict[str, tuple[str, Callable[[Visit], Finder]]] = {
    "comparators": ("with a comparator", lambda visit: listed_pairs(visit).place_of),
    "matches": ("behind the gap", lambda visit: matched_people(visit).place_of),
    "situation": ("with a situation test", lambda visit: listed_tests(visit).place_of),
    "reviews": ("with a review", _among_reviews),
    # The neighbours of a new row are in no list.
    "check": ("", lambda visit: partial(place_among, [])),
}


@dataclass
class Queue:
    page: str
    label: str
    # The query that opens the list.
    address: dict[str, Any]
    place_of: Finder
    # It has the flags at any delta that is being tried.
    selection: UrlSelection
    # Why the list's filters were set aside, so that the case still opens.
    problems: Sequence[str] = ()

    @staticmethod
    def of(visit: Visit) -> "Queue":
        page, problems = visit.query.get("list"), list[str]()
        only_flagged, unfiltered = page != "individuals", Form({"delta": [visit.query.get("delta")]})
        try:
            if page in _LISTS:
                (label, finder), selection = _LISTS[page], UrlSelection(visit, False, unfiltered)
                return Queue(page, label, list_filters(visit.query), finder(visit), selection)
            selection = UrlSelection(visit, only_flagged)
        except AuditError as error:
            selection, problems = UrlSelection(visit, only_flagged, unfiltered), sentences(error)
        label = "flagged" if only_flagged else ""
        if "worklist" in selection.address():
            label = "on the worklist"
        return Queue(selection.who, label, selection.address(), selection.place_of, selection, problems)

    @property
    def is_filtered(self) -> bool:
        return bool(self.address.keys() - {"delta", "sort", "desc", "worklist", "all"})

    @property
    def is_of_reviews(self) -> bool:
        """Whether its people were chosen for having a review."""
        return self.page == "reviews" or self.address.get("review", "to_do") not in ("to_do", "unreviewed")

    def carried(self) -> dict[str, Any]:
        """The query of a link to another case."""
        return self.address | ({} if self.page == "flagged" else {"list": self.page})

    def back_to(self, place: Place) -> dict[str, Any]:
        """The query of the list's page that has this place."""
        return self.address | {"page": place.ahead // PAGE_ROWS + 1 if place.ahead >= PAGE_ROWS else None}
