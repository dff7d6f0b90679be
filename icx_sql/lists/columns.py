"""The columns of a list of people, and their filters. What a user types reaches SQL only as a bound parameter."""

import math
import re
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from typing import Any, NamedTuple

from ..columns import NUMBER_KINDS, TIME_KINDS, Kind, fold_name
from ..errors import AuditError
from ..presentation.formatting import plain_number
from ..sources.readings import NUMBER
from ..storage.snapshot_reader import SnapshotReader, SnapshotRecord

OPERATORS = {
    "is": "is",
    "not": "is not",
    "contains": "contains",
    "min": "is at least",
    "max": "is at most",
    "missing": "is missing",
}
_SIGNS = {"is": "=", "not": "IS NOT", "min": ">=", "max": "<="}


class Condition(NamedTuple):
    sql: str
    parameters: tuple[Any, ...] = ()
    # Whether the table `tallies` has every column that it reads, so that a count need not read people's rows.
    is_tallied: bool = False
    # Whether it lists ids of `scores`, so that a query is quickest if it starts from them.
    lists_ids: bool = False


@dataclass
class ListColumn:
    name: str
    sql: str
    kind: Kind
    # Whether it holds numbers that are too long for SQLite, as text.
    is_long: bool = False
    # For an ordinal, its levels in order.
    levels: list[str] | None = None
    # For an ordinal, the SQL of a level's position.
    rank: str | None = None
    # Whether it holds fractions that a reader knows as percentages.
    is_share: bool = False

    @property
    def key(self) -> str:
        return self.rank or (f"{self.sql} COLLATE as_numbers" if self.is_long else self.sql)

    def condition(self, operator: str, typed: str) -> Condition:
        if operator not in OPERATORS:
            raise AuditError("filter_unknown_operator", operator=operator, known=list(OPERATORS))
        if operator == "missing":
            return Condition(f"coalesce(trim({self.sql}), '') = ''")
        if operator == "contains":
            return Condition(f"instr(folded({self.sql}), folded(?))", (typed,))
        sign = _SIGNS[operator]
        if self.kind in TIME_KINDS:
            # A day with no time stands for the whole day.
            written = str(_typed_time(typed, self.name))[: 10 if len(typed.strip()) <= 10 else 19]
            return Condition(f"substr({self.sql}, 1, {len(written)}) {sign} ?", (written,))
        if operator in ("min", "max") and (self.levels or self.kind not in NUMBER_KINDS):
            return self._level_condition(operator, typed)
        if self.is_long:
            if math.isnan(typed_number(typed, self.name)):
                raise AuditError("filter_not_a_number", label=self.name, text=typed)
            return Condition(f"{self.sql} COLLATE as_numbers {sign} ?", (plain_number(typed),))
        if self.kind in NUMBER_KINDS:
            typed = {"true": "1", "false": "0"}.get(typed.strip().lower(), typed)
            amount = typed_number(typed, self.name)
            if (percentage := self._percentage(typed)) is not None:
                return Condition(f"{self.sql} {sign} ?", (float(percentage / 100),))
            is_exact = plain_number(typed).lstrip("-").isdecimal() and abs(amount) < 2**63 - 1024
            return Condition(f"{self.sql} {sign} ?", (int(plain_number(typed)) if is_exact else amount,))
        return Condition(f"folded({self.sql}) {sign} folded(?)", (typed,))

    def as_read(self, operator: str, typed: str) -> str:
        """What a filter shows once it is applied. A share is a percentage, so no one need guess how 1 was taken."""
        percentage = self._percentage(typed) if operator in _SIGNS else None
        return typed if percentage is None else f"{percentage.normalize():f}%"

    def _percentage(self, typed: str) -> Decimal | None:
        """For a share, 90, 90% and 0.9 all give 90."""
        if not (self.is_share and re.fullmatch(NUMBER.pattern, plain_number(typed))):
            return None
        number = Decimal(plain_number(typed))
        return number if "%" in typed or abs(number) > 1 else number * 100

    def _level_condition(self, operator: str, typed: str) -> Condition:
        if not self.levels:
            raise AuditError("filter_unordered_column", column=self.name)
        order = [fold_name(level) for level in self.levels]
        if fold_name(typed) not in order:
            raise AuditError("filter_unknown_level", level=typed, column=self.name, known=order)
        return Condition(f"{self.rank} {_SIGNS[operator]} ?", (order.index(fold_name(typed)) + 1,))


def source_list_columns(reader: SnapshotReader, record: SnapshotRecord) -> dict[str, ListColumn]:
    """The source's columns. The keys are their names in `N_individuals`, and each `name` is that in `N_flagged`."""
    model, dialect, long_numbers = record.model, reader.dialect, reader.long_numbers(record)
    columns = {}
    for stored, shown in model.names_beside_scores.items():
        sql, kind = f"individuals.{dialect.quote(stored)}", model.stored[stored].kind
        if kind == "boolean":
            sql, kind = dialect.as_text(sql, kind), "text"
        columns[stored] = ListColumn(shown, sql, kind, stored in long_numbers)
    for field in model.attributes:
        if (column := columns.get(field.stored)) and field.attribute.order:
            column.levels, column.rank = [str(level) for level in field.attribute.order], f"codes.{field.slot}"
    return columns


def typed_number(text: str, label: str) -> float:
    try:
        return float(plain_number(text))
    except ValueError:
        raise AuditError("filter_not_a_number", label=label, text=text) from None


def _typed_time(text: str, label: str) -> datetime:
    try:
        return datetime.fromisoformat(text.strip())
    except ValueError:
        raise AuditError("filter_not_a_date", label=label, text=text) from None
