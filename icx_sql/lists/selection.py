"""A filtered and ordered list of a snapshot's people: how many they are, a page of them, and one person's place."""

import sqlite3
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from ..columns import Kind
from ..compiler.tables import LATER_SCORE_COLUMNS, SCORE_COLUMNS
from ..engines import Row
from ..errors import AuditError
from ..findings.listings import Place
from ..findings.worklist import Worklist
from ..snapshot.aids import SCORE_ORDER
from ..spec import Spec
from ..storage.case import id_literal
from ..storage.snapshot_reader import SnapshotReader, SnapshotRecord
from .columns import Condition, ListColumn, source_list_columns
from .groups import Groups


class Key(NamedTuple):
    """One term of a list's order."""

    sql: str
    descending: bool = False


class Selection:
    """Starts as everyone, or as the flagged, and each `keep` narrows it. `spec` may try another delta.

    Until it is sorted, supported flags come first, and then the least consistent.
    """

    def __init__(self, reader: SnapshotReader, record: SnapshotRecord, spec: Spec, only_flagged: bool) -> None:
        self._reader, self._record, self.spec, self.only_flagged = reader, record, spec, only_flagged
        self._aids = {aid: reader.dialect.quote(name) for aid, name in record.aids.items()}
        self.groups = Groups(reader, record)
        self._is_own_delta = spec.delta == record.spec.delta
        if self._is_own_delta:
            flagged, self._band = "(listing.band < 2)", "listing.band"
        else:
            flagged = record.query(reader, "queries/listing_flagged", spec=spec)
            self._band = f"(CASE WHEN NOT {flagged} THEN 2 WHEN listing.unexpected THEN 0 ELSE 1 END)"

        self._sources = source_list_columns(reader, record)
        self.source_columns = [column.name for column in self._sources.values()]
        # The name of each optional score, such as `expected`. It differs if the source has a column of that name.
        self.later_names = self._later_score_names()
        self.columns = {column.name: column for column in self._columns(flagged)}
        self._conditions = [Condition(flagged, is_tallied=self._is_own_delta)] if only_flagged else []
        # The filters by review are kept apart, so that someone who has just been reviewed keeps their place.
        self._only_ids: str | None = None
        self._without_ids: str | None = None
        # An earlier release's export may have no `tie_break`.
        stored = reader.column_types(self._aids["listing"])
        self._by_score = [Key(f"listing.{name}") for name in SCORE_ORDER if name in stored]
        self._keys = [Key(self._band), *self._by_score, Key(self.columns["id"].key)]
        # Whether an index gives the list's order.
        self._is_indexed = self._is_own_delta

    def _later_score_names(self) -> dict[str, str]:
        """A score that the audit did not compute is NULL for everyone, and is left out."""
        has_scorecard = self._reader.rows(f"SELECT 1 FROM {self._record.tables(self._reader)['scorecard']} LIMIT 1")
        absent = () if has_scorecard else LATER_SCORE_COLUMNS
        return {score: name for score, name in self._record.model.later_score_names.items() if score not in absent}

    def _columns(self, flagged: str) -> list[ListColumn]:
        """The columns of `N_flagged`, in its order."""
        id_kind: Kind = "text" if self._record.model.id_is_text else "double"
        special = {
            "id": ListColumn("id", "listing.id", id_kind, "id" in self._reader.long_numbers(self._record)),
            "flagged": ListColumn("flagged", flagged, "double"),
        }
        outcome, shares = self.spec.outcome, {"consistency", "consistency_low", "consistency_high"}
        shares |= {"difference"} if outcome.in_logarithms else set() if outcome.is_amount else {"expected"}
        first = [
            special.get(name) or ListColumn(name, f"scores.{name}", "double", is_share=name in shares)
            for name in SCORE_COLUMNS
            if name != "tie_dependent" or self._is_own_delta
        ]
        derived = {"supported": f"({self._band} = 0)"}
        later = [
            ListColumn(name, derived.get(score, f"scores.{score}"), "double", is_share=score in shares)
            for score, name in self.later_names.items()
        ]
        return [*first, *self._sources.values(), *later]

    def column(self, name: str) -> ListColumn:
        if name not in self.columns:
            raise AuditError("filter_unknown_column", name=name, known=list(self.columns))
        return self.columns[name]

    def choices(self) -> dict[str, list[str]]:
        """The values found in each source column that has few. An ordinal's are in its order."""
        found: dict[str, list[str]] = {}
        for row in self._reader.rows(f"SELECT * FROM {self._aids['choices']} ORDER BY rowid"):
            found.setdefault(row["name"], []).append(row["value"])
        offered = {column.name: column.levels or found.get(stored) for stored, column in self._sources.items()}
        return {name: values for name, values in offered.items() if values}

    def keep(self, condition: Condition) -> None:
        self._conditions.append(condition)

    def keep_outcome(self, outcome: int) -> None:
        self.keep(Condition(f"listing.outcome = {outcome:d}", is_tallied=True))

    def keep_truth(self, truths: Sequence[int]) -> None:
        if not self.spec.truth:
            raise AuditError("filter_needs_truth")
        self.keep(Condition(f"listing.truth IN ({', '.join(f'{truth:d}' for truth in truths)})", is_tallied=True))

    def keep_supported(self, supported: bool) -> None:
        if "supported" not in self.later_names:
            raise AuditError("filter_needs_scorecard")
        self.keep(Condition(f"{self._band} {'=' if supported else '>'} 0", is_tallied=self._is_own_delta))

    def keep_worklist(self) -> None:
        """Those on the worklist. Where there is an outcome model, it must support their flag."""
        self.keep_outcome(0)
        band = "= 0" if "supported" in self.later_names else "< 2"
        # The unary plus stops SQLite from using a group's index, after which it would have to sort all its people.
        self.keep(Condition(f"{self._band} {band} AND +{self.worklist.members('listing')}", (), self._is_own_delta))

    @cached_property
    def worklist(self) -> Worklist:
        return Worklist.of(self._reader, self._record)

    def keep_ids(self, ids: Iterable[str]) -> None:
        self._only_ids = self._literals(ids)

    def drop_ids(self, ids: Iterable[str]) -> None:
        self._without_ids = self._literals(ids)

    def sort(self, name: str, descending: bool) -> None:
        """Missing values come last, whichever the direction."""
        column, by_id = self.column(name), self.columns["id"].key
        self._is_indexed = True
        if name == "id":
            self._keys = [Key(by_id, descending)]
        elif name == "consistency" and not descending:
            self._keys = [*self._by_score, Key(by_id)]
        else:
            self._keys = [Key(f"({column.key} IS NULL)"), Key(column.key, descending), Key(by_id)]
            self._is_indexed = False

    def total(self) -> int:
        if self._without_ids is None:
            return self._count(self._all_conditions())
        return self._count(self._conditions) - self._count([*self._conditions, _among(self._without_ids)])

    def count_among(self, ids: Iterable[str]) -> int:
        """How many of these people are in the list."""
        return self._count([*self._all_conditions(), _among(self._literals(ids))])

    def page(self, size: int, skipped: int) -> list[Row]:
        """The ids are found first, so that only one page of whole rows is read."""
        ending = f"{self._order()} LIMIT {size:d} OFFSET {skipped:d}"
        ids = [row[0] for row in self._select("listing.id", self._all_conditions(), ending, not self._is_indexed)]
        rows = self._select(self._cells(), [_among(", ".join("?" * len(ids)))._replace(parameters=tuple(ids))])
        by_id = {row[0]: dict(zip(self.columns, row, strict=True)) for row in rows}
        return [by_id[individual] for individual in ids]

    def every_row(self) -> sqlite3.Cursor:
        return self._select(self._cells(), self._all_conditions(), self._order(), not self._is_indexed)

    def row_of(self, individual: Any) -> Row:
        """Someone's columns, whether or not they are in the list."""
        row = self._select(self._cells(), [_among(self._literals([individual]))]).fetchone()
        return dict(zip(self.columns, row, strict=True))

    def place_of(self, individual: Any, passed_over: Collection[str] = ()) -> Place:
        """No one in `passed_over` is next."""
        own, conditions = _among(self._literals([individual])), self._all_conditions()
        free = Condition(f"listing.id NOT IN ({self._literals(passed_over)})")
        keys = self._select(", ".join(key.sql for key in self._keys), [*self._conditions, own]).fetchone()
        if keys is None:
            return Place(None, None, self._first([[*conditions, free]], backwards=False), self.total())
        # Given two bounds on one column, SQLite searches its index by the first. So the narrower one goes first.
        before, after = ([[side, *conditions] for side in self._beyond(keys, backwards)] for backwards in (True, False))
        ahead = sum(map(self._count, before))
        position = ahead + 1 if self._count([*conditions, own]) else None
        previous = self._first(before, backwards=True) if ahead else None
        following = self._first([[*part, free] for part in after], backwards=False)
        return Place(position, previous, following, self.total(), ahead)

    def _beyond(self, own: Sequence[Any], backwards: bool) -> list[Condition]:
        """Conditions that together match everyone after these values of the keys, or before them. Nearest first.

        Each is one range of an index. A single condition would scan everyone with the same score.
        """
        ranges = []
        for place, key in enumerate(self._keys):
            equal = [f"{earlier.sql} IS ?" for earlier in self._keys[:place]]
            sign = "<" if key.descending != backwards else ">"
            ranges.append(Condition(" AND ".join([*equal, f"{key.sql} {sign} ?"]), tuple(own[: place + 1])))
        if self._is_indexed:
            return ranges[::-1]
        parameters = tuple(value for part in ranges for value in part.parameters)
        return [Condition(f"({' OR '.join(part.sql for part in ranges)})", parameters)]

    def _first(self, ranges: list[list[Condition]], backwards: bool) -> Any:
        for conditions in ranges:
            ending = f"{self._order(backwards)} LIMIT 1"
            if row := self._select("listing.id", conditions, ending, not self._is_indexed).fetchone():
                return row[0]
        return None

    def _all_conditions(self) -> list[Condition]:
        only = [] if self._only_ids is None else [_among(self._only_ids)]
        without = [] if self._without_ids is None else [Condition(f"listing.id NOT IN ({self._without_ids})")]
        return [*self._conditions, *only, *without]

    def _literals(self, ids: Iterable[Any]) -> str:
        return ", ".join(id_literal(self._reader, self._record, individual) for individual in ids)

    def _cells(self) -> str:
        return ", ".join(column.sql for column in self.columns.values())

    def _order(self, backwards: bool = False) -> str:
        return "ORDER BY " + ", ".join(f"{k.sql} {'DESC' if k.descending != backwards else 'ASC'}" for k in self._keys)

    def _count(self, conditions: list[Condition]) -> int:
        if all(condition.is_tallied for condition in conditions):
            counted = self._run(f"SELECT sum(people) FROM {self._aids['tallies']} AS listing", conditions)
        else:
            counted = self._select("count(*)", conditions, reads_all=True)
        return int(counted.fetchone()[0] or 0)

    def _select(
        self, cells: str, conditions: list[Condition], end: str = "", reads_all: bool = False
    ) -> sqlite3.Cursor:
        """Joins only the tables that the query names."""
        text, stored = cells + end + "".join(c.sql for c in conditions), self._record.tables(self._reader)
        tables = {"listing": self._aids["listing"]}
        tables |= {name: stored[name] for name in ("scores", "individuals", "codes") if f"{name}." in text}
        # SQLite runs cross joins in the order written. To read everyone, it is quicker to start from a table that is
        # sorted by id than from `listing`.
        first, *others = reversed(tables) if reads_all and not self.only_flagged else tables
        if any(condition.lists_ids for condition in conditions):
            first, others = "scores", [name for name in tables if name != "scores"]
        joins = "".join(f" CROSS JOIN {tables[name]} AS {name} ON {name}.id = {first}.id" for name in others)
        return self._run(f"SELECT {cells} FROM {tables[first]} AS {first}{joins}", conditions, end)

    def _run(self, select: str, conditions: list[Condition], end: str = "") -> sqlite3.Cursor:
        where = " AND ".join(condition.sql for condition in conditions) or "1"
        parameters = [value for condition in conditions for value in condition.parameters]
        return self._reader.connection.execute(f"{select} WHERE {where} {end}", parameters)


def _among(literals: str) -> Condition:
    return Condition(f"scores.id IN ({literals})", lists_ids=True)
