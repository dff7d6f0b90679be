"""A person's nearest people in the reference group. No table holds them, so each search reads every row."""

from dataclasses import dataclass
from functools import partial

from ...engines import Reader
from ...storage.case import Case, Neighbour, id_literal, neighbours_in, protected_groups
from ...storage.record import Record
from ...storage.snapshot_reader import SnapshotReader


@dataclass
class ReferenceNeighbours:
    attribute: str
    # The person's own group.
    value: str
    people: list[Neighbour]
    # Those people's amounts, if the outcome is one.
    amounts: list[float]


def groups_outside_reference(reader: Reader, record: Record, case: Case) -> dict[str, str]:
    """By protected column, the person's group where it is known and is not the reference."""
    own, text = case.scores["id"], reader.dialect.string
    groups = protected_groups(reader, record, [own])[own]
    if not groups or not record.model.unprotected:
        return {}
    theirs = " OR ".join(f"(attribute = {text(name)} AND value = {text(group)})" for name, group in groups.items())
    outside = reader.rows(
        f"SELECT attribute FROM {record.tables(reader)['groups']} "
        f"WHERE known AND NOT privileged AND NOT is_intersection AND ({theirs})"
    )
    return {name: group for name, group in groups.items() if {"attribute": name} in outside}


def reference_neighbours(reader: Reader, record: Record, case: Case) -> list[ReferenceNeighbours]:
    own, searches = id_literal(reader, record, case.scores["id"]), []
    ids_are_long = isinstance(reader, SnapshotReader) and "id" in reader.long_numbers(record)
    query = partial(record.query, reader, "cases/reference_neighbours", own=own, ids_are_long=ids_are_long)
    for attribute, group in groups_outside_reference(reader, record, case).items():
        field = next(field for field in record.model.protected if field.name == attribute)
        found = reader.rows(query(field=field, among=None))
        ids = [id_literal(reader, record, row["neighbour_id"]) for row in found]
        people = neighbours_in(reader, record, query(field=field, among=ids), between_groups=True) if ids else []
        amounts = [row["neighbour_amount"] for row in found if record.spec.outcome.is_amount]
        searches.append(ReferenceNeighbours(attribute, group, people, amounts))
    return searches
