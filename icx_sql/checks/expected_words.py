"""What a new row would get in the reference group, in words. A `row` is one of `Checked.details`."""

from typing import NamedTuple, Self

from ..compiler.fields import shown_group
from ..engines import Reader, Row
from ..findings.gaps.names import MOST_NAMED, label
from ..grammar import plural
from ..presentation import outcomes
from ..presentation.formatting import percent
from ..presentation.units import Unit, unit_of
from ..spec import Outcome
from ..storage.record import Record

# The share of such people whom an amount's range holds.
COVERAGE = 0.8

NO_MODEL = "There is no expected figure, because this audit has no outcome model."
LEFT_OUT = "There is no expected figure for a row that the audit would leave out."


def too_few(fewest: int) -> str:
    return f"There is no expected figure, because the reference group has fewer than {fewest} people."


def no_peers(column: str) -> str:
    return f"There is no expected figure, because too few in the reference group have this {column}."


def few_peers(column: str, peers: int) -> str:
    if peers:
        return f"The expected figure rests on only {plural(peers, 'person', 'people')} with this {column}."
    return f"The expected figure rests on no one with this {column} in the reference group, so it may be far off."


def shared_note(rows: list[Row]) -> str | None:
    """The note of all the rows, if they have the same one, so that it can be said once."""
    notes = {row["expected_note"] for row in rows}
    return notes.pop() if len(notes) == 1 else None


def against_range(row: Row) -> str | None:
    if (own := row.get("own_amount")) is None:
        return None
    return "below" if own < row["expected_low"] else "above" if own > row["expected_high"] else "in"


class Expectations(NamedTuple):
    outcome: Outcome
    unit: Unit
    # The reference groups, as they read after "people". Empty if no column is protected.
    reference: str

    @classmethod
    def of(cls, reader: Reader, record: Record) -> Self:
        groups = f"{record.tables(reader)['groups']} WHERE privileged AND NOT is_intersection"
        rows, sides = reader.rows(f"SELECT attribute, value FROM {groups}"), []
        for column in record.spec.protected:
            own = [shown_group(record.model.protected, column, r["value"]) for r in rows if r["attribute"] == column]
            named = " or ".join(label(column, value) for value in sorted(own))
            sides.append(named if 0 < len(own) <= MOST_NAMED else f"{column} in the reference group")
        return cls(record.spec.outcome, unit_of(reader, record), f"with {' and '.join(sides)}" if sides else "")

    @property
    def range_name(self) -> str:
        return "fair range" if self.reference else "usual range"

    @property
    def people(self) -> str:
        return f"such people {self.reference or 'in the audit'}"

    def sentences(self, row: Row) -> list[str]:
        if row["expected"] is None:
            return [row["expected_note"]]
        expected, *ends = self.figures(row)
        if self.outcome.is_amount:
            said = [
                f"The {self.range_name} of {self.outcome.column} is {ends[0]}, and {expected} is expected.",
                f"That range holds {COVERAGE:.0%} of {self.people}.",
            ]
        else:
            said = [f"For {self.people}, the expected chance of {outcomes.positive(self.outcome)} is {expected}."]
        if side := against_range(row):
            said[1] += f" This person's {self.unit.amount(row['own_amount'])} is {side} it."
        return [*said, *filter(None, [row["expected_note"]])]

    def key(self, rows: list[Row]) -> list[str]:
        """What the columns of a list mean."""
        if self.outcome.is_amount:
            meaning = f"Each {self.range_name} holds {COVERAGE:.0%} of {self.people}."
        else:
            meaning = f"The expected chance is that of {outcomes.positive(self.outcome)} for {self.people}."
        return [*[meaning] * bool(self.headings(rows)), *filter(None, [shared_note(rows)])]

    def headings(self, rows: list[Row]) -> list[str]:
        if all(row["expected"] is None for row in rows):
            return []
        return ["Expected", self.range_name.capitalize()] if self.outcome.is_amount else ["Expected chance"]

    def figures(self, row: Row) -> list[str]:
        """One for each heading."""
        if not self.outcome.is_amount:
            return [percent(row["expected"], 0)]
        if row["expected"] is None:
            return ["n/a", "n/a"]
        expected, low, high = (self.unit.amount(row[key]) for key in ("expected", "expected_low", "expected_high"))
        return [expected, f"{low} to {high}"]

    def mark(self, row: Row) -> str | None:
        """For a row whose own amount is outside its range."""
        side = against_range(row)
        return f"{side} range" if side in ("below", "above") else None
