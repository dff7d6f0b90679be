"""Every pair of a person and a comparator, with the strongest evidence first."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from ..engines import Engine, Reader, Row
from .case import id_literal, written_values
from .pairs import seeks_comparators
from .record import Record
from .snapshot_reader import SnapshotReader, SnapshotRecord
from .snapshot_table import Table, table_from

# People outside the reference group, then those whose flag the scorecard supports, and then the closest pairs.
_ORDER = "is_reference, supported DESC, distance, {id}, {attribute}, rank"
PAIR_ORDER = _ORDER.format(id="id", attribute="attribute")


def comparator_shares(reader: Reader, record: Record) -> list[Row]:
    table = record.tables(reader)["comparator_summary"]
    return reader.rows(f"SELECT * FROM {table} ORDER BY attribute, is_reference, refused DESC, value")


def leading_pairs(reader: Reader, record: Record, most: int) -> list[Row]:
    """The nearest comparator of each of the first few people outside the reference group."""
    # Each protected column has a search of its own, so one person can lead several times.
    query, searches = record.query(reader, "queries/pairs"), len(record.spec.protected) or 1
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


def pair_tables(engine: Engine, record: Record, id_types: Mapping[str, str]) -> list[Table]:
    """A snapshot keeps each person's nearest pair in order, so that a page of pairs need not sort them all."""
    if not seeks_comparators(record):
        return []
    dialect, name = engine.dialect, SnapshotRecord(record.facts).aids["pairs"]
    # The order must be the one that SQLite would give, also to numbers that it holds as text.
    is_text = record.model.id_is_text or id_types.get("id") == "TEXT"
    by_id = dialect.by_code_point(dialect.to_text("id")) if is_text else "id"
    order = _ORDER.format(id=by_id, attribute=dialect.by_code_point("attribute"))
    table = table_from(engine, name, f"({record.query(engine, 'queries/pairs')})", order, id_types)
    with engine.explaining(f"Cannot read {record.name}_comparators"):
        counted = engine.rows(f"SELECT count(*) AS n FROM {record.tables(engine)['comparators']} WHERE rank = 1")
    return [replace(table, rows=counted[0]["n"], indexes=["value", "supported"])]


def with_further_ranks(snapshot: SnapshotReader, record: Record, nearest: str) -> str:
    """Every pair of the people in `nearest`, which is a query of the snapshot's pairs.

    No pair comes before its person's nearest. So the first n pairs are among those of the first n people.
    """
    return (
        "SELECT * FROM (SELECT own.attribute, value, own.id, pairs.rank, pairs.comparator_id, pairs.distance, "
        f"is_reference, supported FROM ({nearest}) AS own CROSS JOIN {record.tables(snapshot)['comparators']} AS pairs "
        "ON pairs.id = own.id AND pairs.attribute IS own.attribute)"
    )
