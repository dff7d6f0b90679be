"""The pairs of a person and someone who fared better and was no better qualified."""

from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from icx_sql.presentation.html import pairs
from icx_sql.storage.pair_list import PAIR_ORDER, with_details, with_further_ranks
from icx_sql.storage.pairs import seeks_comparators
from icx_sql.storage.reviews import Review

from ..links import Links
from ..listings import Listing, chosen_filters, group_choices
from ..spreadsheet import csv_download
from ..views import Download, Missing, Page, Visit

NOT_SOUGHT = (
    "This audit did not look for comparators, because no attribute has a direction or a tolerance. "
    "Say which way is better on at least one, and run it again."
)
_PAIR_COLUMNS = ("attribute", "value", "is_reference", "id", "supported", "rank", "comparator_id", "distance")
# How many pairs of a download are looked up at once.
_BATCH = 500


def listing(visit: Visit) -> Page:
    summary = pairs.summary(visit.reader, visit.record)
    if summary is None:
        return Page("pair_list.html", {"summary": None, "reason": NOT_SOUGHT, "rows": [], "total": 0})
    data, latest = _pairs(visit).page(), _latest_reviews(visit)
    data["rows"] = with_details(visit.reader, visit.record, data["rows"])
    listed = {str(row["id"]) for row in data["rows"]} & latest.keys()
    data["reviews"] = {review.id: review.public() for review in visit.with_changes([latest[key] for key in listed])}
    extras = {"links": Links(visit), "choices": group_choices(visit, with_reference=True)}
    return Page("pair_list.html", {"summary": summary, **data}, extras=extras)


def download(visit: Visit) -> Download:
    """One pair to a row, with both people's values."""
    record = visit.record
    if not seeks_comparators(record):
        raise Missing(NOT_SOUGHT)
    columns, latest, cursor = pairs.shown_columns(record.spec), _latest_reviews(visit), _pairs(visit).every_row()
    deciding = {a.name for a in record.model.attributes if a.attribute.limits_comparators}
    parts = {"own": "person", "theirs": "comparator", "standings": "standing"}
    cells = [(name, part) for name in columns for part in parts if part != "standings" or name in deciding]

    numbers = {column.name for column in record.model.columns if column.kind in ("integer", "decimal", "double")}

    def cell(pair: dict[str, Any], name: str, part: str) -> Any:
        # As text, a negative number would be taken for a formula, and be given an apostrophe.
        text = pair[part].get(name)
        return Decimal(text) if text and name in numbers and part != "standings" else text

    def rows() -> Iterator[list[Any]]:
        names = [column[0] for column in cursor.description]
        while batch := [dict(zip(names, row, strict=True)) for row in cursor.fetchmany(_BATCH)]:
            for pair in with_details(visit.reader, record, batch):
                review = latest.get(str(pair["id"]))
                values = (cell(pair, name, part) for name, part in cells)
                yield [*(pair[key] for key in _PAIR_COLUMNS), review.status if review else "", *values]

    header = [*_PAIR_COLUMNS, "review_status", *(f"{name} ({parts[part]})" for name, part in cells)]
    return csv_download(f"{record.name}_comparators.csv", header, rows())


def _pairs(visit: Visit) -> Listing:
    filters = chosen_filters(visit, "attribute", "value")
    # An earlier export has the further ranks in this table too.
    conditions = ["rank = 1", *(f"{column} = ?" for column in filters)]
    if visit.query.get("supported"):
        conditions.append("supported = 1")
    table = visit.reader.dialect.quote(visit.served.record.aids["pairs"])
    nearest, parameters = f"SELECT * FROM {table} WHERE {' AND '.join(conditions)}", list(filters.values())
    return (
        _AllRanks(visit, nearest, parameters)
        if visit.query.get("all")
        else Listing(visit, nearest, "rowid", parameters)
    )


class _AllRanks(Listing):
    def __init__(self, visit: Visit, nearest: str, parameters: list[str]) -> None:
        super().__init__(visit, with_further_ranks(visit.reader, visit.record, nearest), PAIR_ORDER, parameters)
        self._nearest = nearest

    def leading(self, count: int) -> str:
        first_people = f"{self._nearest} ORDER BY rowid LIMIT {count:d}"
        return with_further_ranks(self.visit.reader, self.visit.record, first_people)


def _latest_reviews(visit: Visit) -> dict[str, Review]:
    return {review.id: review for review in visit.reviews if review.latest and review.attached}
