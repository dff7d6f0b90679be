"""The currency or percent sign that the source wrote beside an amount."""

import re
from typing import NamedTuple

from ..engines import Reader
from ..spec import Spec
from ..spec.formulas import operands_of
from ..storage.record import Record
from . import outcomes

# An amount that is usually smaller than this, and has no currency, may be a rate. Rates cannot be added up.
LEAST_MONEY = 100


class Unit(NamedTuple):
    before: str = ""
    after: str = ""

    def amount(self, value: float) -> str:
        return f"{'-' * (value < 0)}{self.before}{outcomes.amount(abs(value))}{self.after}"

    def difference(self, value: float) -> str:
        """How far apart two amounts are."""
        return f"{outcomes.amount(abs(value))} points" if self.after == "%" else self.amount(abs(value))

    def adds_up(self, usual: float) -> bool:
        """Whether a total of amounts like this one means anything."""
        return self.after != "%" and (any(self) or abs(usual) >= LEAST_MONEY)


def _written_column(spec: Spec) -> str:
    """Pay that is worked out, as `salary / fte` is, has the currency of the column that its formula starts with."""
    column = spec.outcome.column
    while spec.pay and column in spec.derived:
        column = operands_of(spec.derived[column])[0]
    return column


def unit_of(reader: Reader, record: Record) -> Unit:
    """A column has one unit at most, so a few of its cells tell it."""
    if not record.spec.outcome.is_amount:
        return Unit()
    tables, column = record.tables(reader), reader.dialect.string(_written_column(record.spec))
    for row in reader.rows(
        f"SELECT written FROM {tables['cells']} WHERE part = 'cell' AND column_name = {column} "
        f"AND id IN (SELECT id FROM {tables['scores']} ORDER BY id LIMIT 20) ORDER BY id"
    ):
        if found := re.fullmatch(r"[-−+(\s]*([^-−+\d.,]*)[-−+]?[.,]?\d(?:.*\d)?\.?(\D*?)[-−)\s]*", row["written"]):
            unit = Unit(found[1], "%" if "%" in found[2] else found[2])
            if any(unit):
                return unit
    return Unit()
