"""The flagged, or everyone."""

import math

from icx_sql import AuditError
from icx_sql.reviews import mark_changed

from ..selection import OPERATORS, REVIEW_FILTERS, Selection
from ..spreadsheet import csv_download
from ..views import Download, Page, Visit

PAGE_ROWS = 50


def listing(visit: Visit) -> Page:
    who, query, reader, record = visit.path["who"], visit.query, visit.reader, visit.record
    typed = dict(query.values)
    errors: tuple[str, ...] = ()
    try:
        selection = Selection(visit, who == "flagged")
        ordered = selection.ordered()
    except AuditError as error:
        # The page comes back with what was typed, and no rows.
        query.values, errors = {}, error.problems
        selection = Selection(visit, who == "flagged")
        selection.conditions.append("0")
        ordered, query.values = selection.ordered(), typed

    total = reader.rows(selection.select("count(*) AS n"), selection.parameters)[0]["n"]
    pages = max(1, math.ceil(total / PAGE_ROWS))
    page = page_number(visit, pages)
    rows = reader.rows(f"{ordered} LIMIT {PAGE_ROWS} OFFSET {(page - 1) * PAGE_ROWS}", selection.parameters)
    listed = {str(row["id"]) for row in rows}
    latest = [review for review in visit.served.reviews.of(record.name) if review.latest and review.id in listed]
    data = {
        "errors": errors,
        "delta": selection.spec.delta,
        "total": total,
        "page": page,
        "pages": pages,
        "rows": rows,
        "reviews": {review.id: review for review in mark_changed(reader, record, latest)},
    }
    extras = {
        "who": who,
        "selection": selection,
        "operators": OPERATORS,
        "review_filters": REVIEW_FILTERS,
        "typed_filters": [f for f in zip(*map(query.all, ("column", "op", "value")), strict=False) if f[0]],
        "outcome_column": record.model.names_beside_scores.get(record.model.outcome.stored, "id"),
    }
    return Page("individuals.html", data, 400 if errors else 200, extras)


def page_number(visit: Visit, pages: int) -> int:
    wanted = visit.query.get("page")[:12]
    return min(max(int(wanted), 1), pages) if wanted.isdecimal() else 1


def download(visit: Visit) -> Download:
    selection = Selection(visit, visit.path["who"] == "flagged")
    rows = visit.reader.connection.execute(selection.ordered(), selection.parameters)
    header = [*selection.columns, "review_status"]
    reviewed = ((*row, selection.statuses.get(str(row[0]), "")) for row in rows)
    return csv_download(f"{visit.record.name}_{visit.path['who']}.csv", header, reviewed)
