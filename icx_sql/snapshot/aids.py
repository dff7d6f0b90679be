"""Tables that only a snapshot has, so that a page of a long list need not read every row.

`listing` has one narrow row for each person, in the order of the lists. `tallies` counts its rows by group, flag and
outcome. `choices` has the values of each source column that has few. `pairs` has each person's nearest
comparator, in the order of their page.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from ..engines import Engine
from ..findings.comparators.queries import ORDER, seeks_comparators
from ..sources.preview import levels_of
from ..storage.record import Record
from ..storage.snapshot_reader import SnapshotReader, SnapshotRecord
from .table import Table, table_from

# The columns of `listing` that put the furthest behind first. The usual order is `band`, these, and `id`.
SCORE_ORDER = ("score", "tie_break")


def aid_tables(engine: Engine, record: Record, id_types: Mapping[str, str]) -> list[Table]:
    """All but `choices`. They are computed in the audit's own database, which is much faster than SQLite."""
    names, people = SnapshotRecord(record.facts).aids, f"({record.query(engine, 'queries/listing')})"
    order = ", ".join(["band", *SCORE_ORDER, "id"])
    listing = table_from(engine, names["listing"], people, order, id_types)
    # SQLite ends each index with the primary key, so one group's people are in order too.
    groups = [column for column in listing.columns if column.startswith("group_")]
    indexes = ["id", ", ".join([*SCORE_ORDER, "id", "unexpected"]), *groups]
    tallied = _tallied_columns(listing.columns)
    tables = [
        replace(listing, key=order, indexes=indexes, rows=record.facts["audited_rows"]),
        table_from(engine, names["tallies"], f"({tallies_query(people, listing.columns)})", tallied),
    ]
    if seeks_comparators(record):
        # The order must be the one that SQLite would give, also to numbers that it holds as text.
        dialect, is_text = engine.dialect, record.model.id_is_text or id_types.get("id") == "TEXT"
        by_id = dialect.by_code_point(dialect.to_text("id")) if is_text else "id"
        order = ORDER.format(id=by_id, attribute=dialect.by_code_point("attribute"))
        pairs = table_from(engine, names["pairs"], f"({record.query(engine, 'comparators/pairs')})", order, id_types)
        tables.append(replace(pairs, indexes=["value", "supported"]))
    return tables


def tallies_query(listing: str, columns: Iterable[str]) -> str:
    tallied = _tallied_columns(columns)
    return f"SELECT {tallied}, count(*) AS people FROM {listing} AS listing GROUP BY {tallied}"


def _tallied_columns(columns: Iterable[str]) -> str:
    return ", ".join(column for column in columns if column not in ("id", *SCORE_ORDER))


def store_choices(snapshot: SnapshotReader, record: SnapshotRecord, engine: Engine | None = None) -> None:
    """The audit's own tables must be in the snapshot already."""
    choices = snapshot.dialect.quote(record.aids["choices"])
    snapshot.connection.execute(f"CREATE TABLE {choices} (name TEXT, value TEXT)")
    for (name, column), original in zip(record.model.stored.items(), Record(record.facts).model.stored, strict=True):
        # The audit's own database is faster, but only these kinds read the same there as in the snapshot.
        if engine and column.kind in ("text", "integer", "boolean"):
            levels = levels_of(engine, record.tables(engine)["individuals"], column, original)
        else:
            levels = levels_of(snapshot, record.tables(snapshot)["individuals"], column, name)
        snapshot.connection.executemany(f"INSERT INTO {choices} VALUES (?, ?)", [(name, v) for v in levels or ()])
