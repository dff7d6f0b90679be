"""Read the pairs of a person and a comparator: one person's, or everyone's with the strongest evidence first."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ...engines import Reader, Row
from ...storage.case import Case, id_literal, written_values
from ...storage.record import Record

# People outside the reference group, then those whose flag the scorecard supports, and then the closest pairs.
ORDER = "is_reference, supported DESC, distance, {id}, {attribute}, rank"
PAIR_ORDER = ORDER.format(id="id", attribute="attribute")


@dataclass
class Pair:
    id: Any
    distance: float
    # The comparator's source columns as text, and how they stand on each attribute with a direction or a tolerance.
    values: dict[str, str | None]
    standings: dict[str, str]


def seeks_comparators(record: Record) -> bool:
    return bool(record.model.limiting)


def none_sought(record: Record, case: Case) -> bool:
    """Someone with a positive outcome needs no comparator."""
    return not seeks_comparators(record) or bool(case.scores["outcome"] and not record.spec.outcome.is_amount)


def searches_without(record: Record, found: dict[str | None, list[Pair]]) -> list[str | None]:
    """The protected columns whose search found no one. With none, there is one search of everyone."""
    searches: list[str | None] = [*record.spec.protected] or [None]
    return [search for search in searches if search not in found]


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


def comparator_shares(reader: Reader, record: Record) -> list[Row]:
    return record.rows(reader, "comparator_summary", "attribute, is_reference, refused DESC, value")


def leading_pairs(reader: Reader, record: Record, most: int) -> list[Row]:
    """The nearest comparator of each of the first few people outside the reference group."""
    # Each protected column has a search of its own, so one person can lead several times.
    query, searches = record.query(reader, "comparators/pairs"), len(record.spec.protected) or 1
    by_person: dict[Any, Row] = {}
    for pair in reader.rows(f"{query} WHERE NOT is_reference ORDER BY {PAIR_ORDER} LIMIT {most * searches:d}"):
        by_person.setdefault(pair["id"], pair)
    return with_details(reader, record, list(by_person.values())[:most])


def with_details(reader: Reader, record: Record, pairs: Sequence[Row]) -> list[Row]:
    """Adds both people's source columns as text, and how the comparator stands on each attribute."""
    if not pairs:
        return []
    people, comparators = ({id_literal(reader, record, row[key]) for row in pairs} for key in ("id", "comparator_id"))
    values = written_values(reader, record, sorted(people | comparators))
    standings: dict[tuple[Any, Any], dict[str, str]] = {}
    for row in reader.rows(
        f"SELECT id, comparator_id, compared_on, standing FROM {record.tables(reader)['comparator_components']} "
        f"WHERE id IN ({', '.join(sorted(people))}) AND standing IS NOT NULL"
    ):
        standings.setdefault((row["id"], row["comparator_id"]), {})[row["compared_on"]] = row["standing"]
    return [
        row
        | {
            "own": values[row["id"]],
            "theirs": values[row["comparator_id"]],
            "standings": standings.get((row["id"], row["comparator_id"]), {}),
        }
        for row in pairs
    ]


def with_further_ranks(snapshot: Reader, record: Record, nearest: str) -> str:
    """Every pair of the people in `nearest`, which is a query of the snapshot's pairs.

    No pair comes before its person's nearest. So the first n pairs are among those of the first n people.
    """
    return (
        "SELECT * FROM (SELECT own.attribute, value, own.id, pairs.rank, pairs.comparator_id, pairs.distance, "
        f"is_reference, supported FROM ({nearest}) AS own CROSS JOIN {record.tables(snapshot)['comparators']} AS pairs "
        "ON pairs.id = own.id AND pairs.attribute IS own.attribute)"
    )
