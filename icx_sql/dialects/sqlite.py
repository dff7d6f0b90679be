"""SQLite's spelling. It only ever reads results, from the site's snapshot."""

from fractions import Fraction

from ..columns import Kind
from .base import Dialect


class SQLiteDialect(Dialect):
    name = "sqlite"
    text = "TEXT"

    def number(self, value: float) -> str:
        # SQLite can misread a decimal's last bit, but it divides correctly.
        ratio = Fraction(repr(float(value)))
        if max(abs(ratio.numerator), ratio.denominator) < 2**53:
            return f"({ratio.numerator}.0 / {ratio.denominator})"
        return super().number(value)

    def as_text(self, value: str, kind: Kind) -> str:
        if kind == "boolean":
            return f"CASE {value} WHEN 1 THEN 'true' WHEN 0 THEN 'false' END"
        if kind in ("double", "decimal"):
            return self.to_text(f"CASE WHEN {value} = {self.whole(value)} THEN {self.whole(value)} ELSE {value} END")
        return self.to_text(value)

    def whole(self, value: str) -> str:
        # floor() is an optional extra, and no template asks for the whole part of a negative number.
        return f"CAST({value} AS INTEGER)"
