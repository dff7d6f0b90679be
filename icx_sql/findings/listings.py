"""A list that can be filtered, paged and downloaded, at a cost that does not grow with the audit."""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..engines import Row
from .finding import Csv, Request

PAGE_ROWS = 50
# Counting every row would slow a page down, so a count stops this far beyond the page that is open.
COUNTED_AHEAD = 1_000


class Pager(NamedTuple):
    """Which page of a list is open, counted from 1."""

    page: int
    pages: int

    @staticmethod
    def of(request: Request, total: int) -> "Pager":
        pages = max(1, math.ceil(total / PAGE_ROWS))
        return Pager(min(_page_in_url(request), pages), pages)

    @property
    def skipped(self) -> int:
        return (self.page - 1) * PAGE_ROWS

    def cut(self, rows: list[Any]) -> list[Any]:
        return rows[self.skipped : self.skipped + PAGE_ROWS]


class Place(NamedTuple):
    """Where someone stands among a list's people, counted from 1, and the ids on either side.

    Someone who is not in the list has no position, and their `next` is the first of it.
    """

    position: int | None
    previous: Any
    next: Any
    total: int
    # How many rows come before them. It is set even when their review has just taken them off the list.
    ahead: int = 0
    # Whether the count stopped at `total`.
    has_more: bool = False


def place_among(ids: Sequence[Any], individual: Any, passed_over: Collection[str] = ()) -> Place:
    """A person with several rows stands at their first. No one in `passed_over` is next."""
    rows, people = list(map(str, ids)), list(dict.fromkeys(ids))
    ahead = rows.index(str(individual)) if str(individual) in rows else None
    position = 0 if ahead is None else people.index(ids[ahead]) + 1
    following = next((other for other in people[position:] if str(other) not in passed_over), None)
    return Place(position or None, people[position - 2] if position > 1 else None, following, len(people), ahead or 0)


def _page_in_url(request: Request) -> int:
    wanted = request.parameter("page")[:12]
    return max(int(wanted), 1) if wanted.isdecimal() else 1


@dataclass
class Listing:
    """`rows` is a query with no order, whose parameters are `parameters`."""

    request: Request
    rows: str
    order: str
    parameters: Sequence[Any] = ()
    # To save time: given n, a query of fewer rows that still has the first n.
    leading: Callable[[int], str] | None = None

    def page(self) -> Row:
        reader, most = self.request.reader, _page_in_url(self.request) * PAGE_ROWS + COUNTED_AHEAD
        leading = self.leading or (lambda count: self.rows)
        counting = f"SELECT count(*) AS n FROM ({leading(most + 1)} LIMIT {most + 1})"
        total = reader.rows(counting, self.parameters)[0]["n"]
        pager = Pager.of(self.request, total)
        ending = f"ORDER BY {self.order} LIMIT {PAGE_ROWS} OFFSET {pager.skipped}"
        rows = reader.rows(f"{leading(pager.page * PAGE_ROWS)} {ending}", self.parameters)
        return {"rows": rows, "total": min(total, most), "has_more": total > most, **pager._asdict()}

    def place_of(self, individual: Any, passed_over: Collection[str] = ()) -> Place:
        """It reads more and more of the list, until it has come to the person who is next."""
        reader, most = self.request.reader, COUNTED_AHEAD
        is_listed = reader.rows(f"SELECT 1 FROM ({self.rows}) WHERE id = ? LIMIT 1", [*self.parameters, individual])
        while True:
            first = f"{self.leading(most) if self.leading else self.rows} ORDER BY {self.order} LIMIT {most}"
            ids = [row[0] for row in reader.connection.execute(f"SELECT id FROM ({first})", self.parameters)]
            place = place_among(ids, individual, passed_over)
            if len(ids) < most:
                return place
            if place.next is not None and (place.position or not is_listed):
                return place._replace(has_more=True)
            most *= 8

    def csv(self) -> Csv:
        cursor = self.request.reader.connection.execute(f"{self.rows} ORDER BY {self.order}", self.parameters)
        return Csv([column[0] for column in cursor.description], cursor)


def chosen_filters(request: Request, columns: Sequence[str]) -> dict[str, str]:
    """The value that the URL asks for in each of these columns."""
    return {column: request.parameter(column) for column in columns if request.parameter(column)}


def table_listing(
    request: Request, table: str, filters: Sequence[str], order: str = "rowid", condition: str = "1"
) -> Listing:
    """One of the audit's tables, filtered on these columns as the URL asks."""
    chosen = chosen_filters(request, filters)
    conditions = " AND ".join([condition, *(f"{column} = ?" for column in chosen)])
    rows = f"SELECT * FROM {request.record.tables(request.reader)[table]} WHERE {conditions}"
    return Listing(request, rows, order, list(chosen.values()))
