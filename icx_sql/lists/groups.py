"""The people of a group, named as the audit's tables name it."""

import json
from collections.abc import Sequence

from ..compiler.fields import Field
from ..errors import AuditError, suggestion
from ..spec.values import band_names
from ..storage.snapshot_reader import SnapshotReader, SnapshotRecord
from .columns import Condition

# The two sides of a protected column. `N_parity` calls the second `(all)` too.
REFERENCE, OTHERS = "(reference)", "(all)"
# A column with more groups than this offers the largest.
MOST_OFFERED = 200


class Groups:
    def __init__(self, reader: SnapshotReader, record: SnapshotRecord) -> None:
        self._reader, self._record = reader, record
        model = record.model
        self._table = record.tables(reader)["groups"]
        self.protected = {field.name: field for field in model.protected}
        self.breakdowns = {field.name: field for field in model.by}
        self._intersections = {
            f"{first.name} × {second.name}": (first, second) for first, second in model.intersections
        }

    def members(self, attribute: str, values: Sequence[str]) -> Condition:
        """Those in any of these groups of a protected column, or of an intersection of two."""
        if attribute in self.protected:
            group = _group(self.protected[attribute])
        elif attribute in self._intersections:
            group = " || ' × ' || ".join(map(_group, self._intersections[attribute]))
        elif attribute in self.breakdowns:
            return self.breakdown(attribute, values)
        else:
            raise AuditError(f"There is no protected column {attribute!r}. {suggestion(attribute, self.protected)}")
        return _any_of(group, [name for value in values for name in self._meant_by(attribute, value)])

    def breakdown(self, column: str, values: Sequence[str]) -> Condition:
        """Those with any of these values of a `by` column."""
        if column not in self.breakdowns:
            raise AuditError(f"The gaps are not broken down by {column!r}. {suggestion(column, self.breakdowns)}")
        return _any_of(_group(self.breakdowns[column]), values)

    def compared(self, attribute: str) -> Condition:
        """Those with a row in `N_matches`."""
        return Condition(f"listing.compared_{self._protected(attribute).number}", is_tallied=True)

    def significant(self, attribute: str) -> Condition:
        """Those whose situation test is significant."""
        tests = self._record.tables(self._reader)["situation"]
        significant = f"SELECT id FROM {tests} WHERE significant = 1 AND attribute = ?"
        return Condition(f"scores.id IN ({significant})", (self._protected(attribute).name,), lists_ids=True)

    def names(self, attribute: str) -> list[str]:
        """The groups of a protected column or an intersection. Bands come in their order."""
        largest = f"SELECT value FROM {self._table} WHERE attribute = ? ORDER BY individuals DESC LIMIT {MOST_OFFERED}"
        found = [row["value"] for row in self._reader.rows(largest, [attribute])]
        edges = attribute in self.protected and self._record.spec.protected[attribute].edges
        bands = [band for band in band_names(edges) if band in found] if edges else []
        return bands + _sorted([name for name in found if name not in bands])

    def breakdown_values(self, column: str) -> list[str]:
        people = self._reader.dialect.quote(self._record.aids["tallies"])
        found = f"SELECT DISTINCT {_group(self.breakdowns[column])} AS value FROM {people} AS listing"
        return _sorted([row["value"] for row in self._reader.rows(f"{found} LIMIT {MOST_OFFERED}")])

    def _protected(self, attribute: str) -> Field:
        if attribute not in self.protected:
            raise AuditError(f"There is no protected column {attribute!r}. {suggestion(attribute, self.protected)}")
        return self.protected[attribute]

    def _meant_by(self, attribute: str, value: str) -> list[str]:
        """A group that really has the name of a side keeps it."""
        groups = f"SELECT value FROM {self._table} WHERE attribute = ?"
        if self._reader.rows(f"{groups} AND value = ?", [attribute, value]):
            return [value]
        if value not in (REFERENCE, OTHERS):
            raise AuditError(f"{attribute} has no group {value!r}. {suggestion(value, self.names(attribute))}")
        side = self._reader.rows(f"{groups} AND privileged = ?", [attribute, value == REFERENCE])
        # As in `N_parity`, people of unknown group are on neither side.
        return [row["value"] for row in side if row["value"] != "(unknown)"]


def _group(field: Field) -> str:
    return f"listing.group_{field.number}"


def _any_of(group: str, names: Sequence[str]) -> Condition:
    if len(names) == 1:
        return Condition(f"{group} = ?", (names[0],), is_tallied=True)
    # The plus keeps SQLite on the table's order. Through the index, it would sort all of these groups' people.
    return Condition(f"+{group} IN (SELECT value FROM json_each(?))", (json.dumps(list(names)),), is_tallied=True)


def _sorted(names: list[str]) -> list[str]:
    """`(missing)` and `(unknown)` come last."""
    return sorted(names, key=lambda name: (name.startswith("("), name.casefold()))
