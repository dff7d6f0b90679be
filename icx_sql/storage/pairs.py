"""One person's comparators: those who fared better and were no better qualified."""

from dataclasses import dataclass
from typing import Any

from ..engines import Reader
from .case import Case, id_literal, written_values
from .record import Record


@dataclass
class Pair:
    id: Any
    distance: float
    # The comparator's source columns as text, and how they stand on each attribute with a direction or a tolerance.
    values: dict[str, str | None]
    standings: dict[str, str]


def seeks_comparators(record: Record) -> bool:
    return "comparators" in record.relations and any(a.attribute.limits_comparators for a in record.model.attributes)


def pairs_of(reader: Reader, record: Record, case: Case) -> dict[str | None, list[Pair]]:
    """The comparators that each search found, nearest first, by the search's protected column."""
    tables, own = record.tables(reader), id_literal(reader, record, case.scores["id"])
    listed = reader.rows(f"SELECT * FROM {tables['comparators']} WHERE id = {own} ORDER BY attribute, rank")
    if not listed:
        return {}
    values = written_values(reader, record, [id_literal(reader, record, row["comparator_id"]) for row in listed])
    standings: dict[Any, dict[str, str]] = {other: {} for other in values}
    for row in reader.rows(
        f"SELECT * FROM {tables['comparator_components']} WHERE id = {own} AND standing IS NOT NULL"
    ):
        standings[row["comparator_id"]][row["compared_on"]] = row["standing"]
    found: dict[str | None, list[Pair]] = {}
    for row in listed:
        other = row["comparator_id"]
        found.setdefault(row["attribute"], []).append(Pair(other, row["distance"], values[other], standings[other]))
    return found
