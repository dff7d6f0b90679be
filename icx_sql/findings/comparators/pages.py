"""The pairs of a person and someone who fared better and was no better qualified."""

from collections.abc import Iterator
from decimal import Decimal
from itertools import islice
from typing import Any

from ...engines import Row
from ..finding import Csv, Missing, Request
from ..listings import Listing, chosen_filters
from . import views
from .queries import PAIR_ORDER, seeks_comparators, with_details, with_further_ranks

NOT_SOUGHT = (
    "This audit did not look for comparators, because no attribute has a direction or a tolerance. "
    "Say which way is better on at least one, and run it again."
)
_PAIR_COLUMNS = ("attribute", "value", "is_reference", "id", "supported", "rank", "comparator_id", "distance")
# How many pairs of a download are looked up at once.
_BATCH = 500


def listing(request: Request) -> Row:
    summary = views.summary(request.reader, request.record)
    if summary is None:
        return {"summary": None, "reason": NOT_SOUGHT, "rows": [], "total": 0}
    page = _pairs(request).page()
    rows = with_details(request.reader, request.record, page["rows"])
    return {"summary": summary, **page, "rows": rows, "reviews": request.latest_reviews(str(row["id"]) for row in rows)}


def download(request: Request) -> Csv:
    """One pair to a row, with both people's values."""
    record = request.record
    if not seeks_comparators(record):
        raise Missing(NOT_SOUGHT)
    columns, latest, (names, cursor) = views.shown_columns(record.spec), request.latest_reviews(), _pairs(request).csv()
    deciding = {a.name for a in record.model.attributes if a.attribute.limits_comparators}
    parts = {"own": "person", "theirs": "comparator", "standings": "standing"}
    cells = [(name, part) for name in columns for part in parts if part != "standings" or name in deciding]

    numbers = {column.name for column in record.model.columns if column.kind in ("integer", "decimal", "double")}

    def cell(pair: dict[str, Any], name: str, part: str) -> Any:
        # As text, a negative number would be taken for a formula, and be given an apostrophe.
        text = pair[part].get(name)
        return Decimal(text) if text and name in numbers and part != "standings" else text

    def rows() -> Iterator[list[Any]]:
        while batch := [dict(zip(names, row, strict=True)) for row in islice(cursor, _BATCH)]:
            for pair in with_details(request.reader, record, batch):
                review = latest.get(str(pair["id"]))
                values = (cell(pair, name, part) for name, part in cells)
                yield [*(pair[key] for key in _PAIR_COLUMNS), review["status"] if review else "", *values]

    header = [*_PAIR_COLUMNS, "review_status", *(f"{name} ({parts[part]})" for name, part in cells)]
    return Csv(header, rows())


def _pairs(request: Request) -> Listing:
    filters = chosen_filters(request, ("attribute", "value"))
    conditions = ["1", *(f"{column} = ?" for column in filters)]
    if request.parameter("supported"):
        conditions.append("supported = 1")
    table = request.reader.dialect.quote(request.record.aids["pairs"])
    nearest, parameters = f"SELECT * FROM {table} WHERE {' AND '.join(conditions)}", list(filters.values())
    return (
        _AllRanks(request, nearest, parameters)
        if request.parameter("all")
        else Listing(request, nearest, "rowid", parameters)
    )


class _AllRanks(Listing):
    def __init__(self, request: Request, nearest: str, parameters: list[str]) -> None:
        super().__init__(request, with_further_ranks(request.reader, request.record, nearest), PAIR_ORDER, parameters)
        self._nearest = nearest

    def leading(self, count: int) -> str:
        first_people = f"{self._nearest} ORDER BY rowid LIMIT {count:d}"
        return with_further_ranks(self.request.reader, self.request.record, first_people)
