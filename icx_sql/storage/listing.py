"""Tables that only a snapshot has, so that a list of people need not read every row.

`listing` has one narrow row for each person, in the order of the lists. `tallies` counts those who are alike in it.
`choices` has the values of each source column that has few.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from ..engines import Engine, Reader
from ..sources.preview import levels_of
from .record import Record
from .snapshot_reader import SnapshotReader, SnapshotRecord
from .snapshot_table import Table, table_from


def score_order(record: Record) -> list[str]:
    """The columns of `listing` that put the least consistent first. The usual order is `band`, these, and `id`."""
    return ["score", "tie_break"] if record.spec.outcome.is_amount else ["score"]


class Listing:
    """Reads those tables. An export by an earlier release lacks them, so there they are worked out on the spot."""

    def __init__(self, reader: SnapshotReader, record: SnapshotRecord) -> None:
        self._reader, self._record = reader, record
        self.is_stored = bool(reader.rows("SELECT 1 FROM sqlite_master WHERE name = ?", [record.aids["listing"]]))
        quote = reader.dialect.quote
        self.people = quote(record.aids["listing"]) if self.is_stored else f"({_people(reader, record)})"
        self.tallies = quote(record.aids["tallies"]) if self.is_stored else None

    def choices(self) -> dict[str, list[str]]:
        """The values found in each column of `N_individuals` that has few, in their natural order."""
        if not self.is_stored:
            return _choices(self._reader, self._record)
        found: dict[str, list[str]] = {}
        table = self._reader.dialect.quote(self._record.aids["choices"])
        for row in self._reader.rows(f"SELECT name, value FROM {table} ORDER BY rowid"):
            found.setdefault(row["name"], []).append(row["value"])
        return found


def listing_tables(engine: Engine, record: Record, id_types: Mapping[str, str]) -> list[Table]:
    """`listing` and `tallies`, which the audit's own database works out much sooner than SQLite would."""
    if record.facts["format_version"] == 1:
        return []
    aids, people = SnapshotRecord(record.facts).aids, f"({_people(engine, record)})"
    listing = _indexed(table_from(engine, aids["listing"], people, _order(record), id_types), record)
    alike = _alike(listing.columns, record)
    tallies = table_from(engine, aids["tallies"], f"({_tallies(people, alike)})", alike)
    return [replace(listing, rows=record.facts["audited_rows"]), tallies]


def finish_listing(engine: Engine, snapshot: SnapshotReader, record: SnapshotRecord) -> None:
    """The audit's own tables must be in the snapshot already."""
    if record.facts["format_version"] == 1:
        _store_listing_of_format_1(snapshot, record)
    choices = snapshot.dialect.quote(record.aids["choices"])
    snapshot.connection.execute(f"CREATE TABLE {choices} (name TEXT, value TEXT)")
    found = [(name, value) for name, values in _choices(snapshot, record, engine).items() for value in values]
    snapshot.connection.executemany(f"INSERT INTO {choices} VALUES (?, ?)", found)


def _store_listing_of_format_1(snapshot: SnapshotReader, record: SnapshotRecord) -> None:
    """Its query runs only on SQLite."""
    execute, people = snapshot.connection.execute, _people(snapshot, record)
    columns = {column[0]: "" for column in execute(f"SELECT * FROM ({people}) LIMIT 0").description}
    # Ids are joined, so every table holds them in the same way.
    columns["id"] = snapshot.column_types(record.tables(snapshot)["scores"])["id"]
    listing = _indexed(Table(record.aids["listing"], columns), record)
    execute(listing.definition)
    execute(f"INSERT INTO {listing.quoted} SELECT * FROM ({people}) ORDER BY {listing.key}")
    for definition in listing.index_definitions:
        execute(definition)
    tallies = snapshot.dialect.quote(record.aids["tallies"])
    execute(f"CREATE TABLE {tallies} AS {_tallies(listing.quoted, _alike(columns, record))}")


def _order(record: Record) -> str:
    return ", ".join(["band", *score_order(record), "id"])


def _indexed(listing: Table, record: Record) -> Table:
    # SQLite ends each index with the primary key, so one group's people are in order too.
    groups = [column for column in listing.columns if column.startswith("group_")]
    by_score = ", ".join([*score_order(record), "id", "unexpected"])
    return replace(listing, key=_order(record), indexes=["id", by_score, *groups])


def _alike(columns: Iterable[str], record: Record) -> str:
    return ", ".join(column for column in columns if column not in ("id", *score_order(record)))


def _tallies(people: str, alike: str) -> str:
    return f"SELECT {alike}, count(*) AS people FROM {people} AS listing GROUP BY {alike}"


def _people(reader: Reader, record: Record) -> str:
    return record.query(
        reader, "queries/listing_format_1" if record.facts["format_version"] == 1 else "queries/listing"
    )


def _choices(snapshot: SnapshotReader, record: SnapshotRecord, engine: Engine | None = None) -> dict[str, list[str]]:
    found, original_names = {}, Record(record.facts).model.stored
    for (name, column), original in zip(record.model.stored.items(), original_names, strict=True):
        # The audit's own database scans a column sooner, but it spells only these kinds just as the snapshot does.
        if engine and column.kind in ("text", "integer", "boolean"):
            with engine.explaining(f"Cannot read {record.name}_individuals"):
                found[name] = levels_of(engine, record.tables(engine)["individuals"], column, original)
        else:
            found[name] = levels_of(snapshot, record.tables(snapshot)["individuals"], column, name)
    return {name: levels for name, levels in found.items() if levels}
