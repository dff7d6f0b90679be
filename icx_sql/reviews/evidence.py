"""What a reviewer saw, kept so that a later run can tell who was reviewed and what has changed."""

import math
from collections import Counter
from decimal import Decimal
from hashlib import sha256
from typing import Any, NamedTuple

import msgspec

from ..columns import Kind
from ..engines import Reader
from ..findings.comparators.queries import pairs_of, seeks_comparators
from ..storage.case import Case, id_literal, plain_number, written_cells, written_values
from ..storage.record import Record

# How many rows before the person and after them, in the order of ids, are stored with a review.
WITNESSES = 5
MOST_NAMED_COLUMNS = 3

Values = dict[str, str | None]
Cells = tuple[str | None, ...]


class Person(msgspec.Struct):
    id: str
    outcome: int | None
    # One for each of the evidence's columns.
    cells: Cells
    # How many audited rows had these cells, this one included. None if they were not counted.
    copies: int | None = None


class Evidence(msgspec.Struct):
    """Stored with reviews as JSON, so a new field needs a default."""

    fingerprint: str
    id_column: str | None
    # The source's other columns.
    columns: list[str]
    person: Person
    neighbours: list[Person]
    # The rows around the person. They show whether a later run's ids still mean the same people.
    witnesses: list[Person]
    # The consistency, and the least and the most that a tie-break could give.
    score: list[float | None]
    flagged: bool
    # Which run it was seen in.
    run: str = ""
    # For an amount. It counts everyone tied, so it can change while the listed neighbours stay.
    neighbours_amount: float | None = None
    # None if the audit did not look for any.
    comparators: list[Person] | None = None

    def values(self, person: Person) -> Values:
        return dict(zip(self.columns, person.cells, strict=True))

    def is_of_rows_in(self, record: Record) -> bool:
        """Whether that run audited the very same rows, under the same ids."""
        return (self.fingerprint, self.id_column) == (record.facts["fingerprint"], record.spec.id)

    def to_json(self) -> str:
        return msgspec.json.encode(self).decode()

    @staticmethod
    def from_json(text: str) -> "Evidence":
        return msgspec.json.decode(text, type=Evidence)


class Found(NamedTuple):
    copies: int
    first_id: str


def gather(reader: Reader, record: Record, case: Case) -> Evidence:
    columns = [column.name for column in record.model.source_columns if column.name != record.spec.id]

    def person(individual: Any, outcome: int | None, written: Values) -> Person:
        values = comparable(record, written)
        return Person(str(individual), outcome, tuple(values[name] for name in columns))

    own, scores = id_literal(reader, record, case.scores["id"]), record.tables(reader)["scores"]
    around = [
        id_literal(reader, record, row["id"])
        for side in (f"id < {own} ORDER BY id DESC", f"id > {own} ORDER BY id")
        for row in reader.rows(f"SELECT id FROM {scores} WHERE {side} LIMIT {WITNESSES}")
    ]
    pairs = _comparators(reader, record, case)
    return Evidence(
        record.facts["fingerprint"],
        record.spec.id,
        columns,
        person(case.scores["id"], case.scores["outcome"], case.values),
        [person(other.id, other.outcome, other.values) for other in case.neighbours],
        [person(other, None, values) for other, values in written_values(reader, record, around).items()],
        _score(case),
        bool(case.scores["flagged"]),
        run_of(record),
        _neighbours_amount(case),
        None if pairs is None else [person(other, None, values) for other, values in pairs.items()],
    )


def run_of(record: Record) -> str:
    """A text that changes each time that an audit is run."""
    facts = [str(record.facts[key]) for key in ("created_at", "fingerprint", "spec", "icx_sql_version")]
    return sha256("\n".join(facts).encode()).hexdigest()[:16]


def count_copies(reader: Reader, record: Record, evidence: Evidence) -> Evidence:
    """Fill in `copies`. It reads every row, so `gather` does not.

    If the audit was run again while the form was open, the rows that the reviewer saw are gone, and this run's count.
    """
    people, unfound = [evidence.person, *evidence.witnesses], None if evidence.is_of_rows_in(record) else 1
    if {column.name for column in record.model.columns}.issuperset(evidence.columns):
        found = find_rows(reader, record, evidence.columns, {person.cells for person in people})
        for person in people:
            person.copies = found[person.cells].copies if person.cells in found else unfound
    return evidence


def changes(reader: Reader, evidence: Evidence, record: Record, case: Case) -> list[str]:
    """What differs from what the reviewer saw. Distances, the neighbours' order and new columns do not count."""
    before, now = evidence.values(evidence.person), comparable(record, case.values)
    shared = [name for name in evidence.columns if name in now]
    differing = [name for name in shared if before[name] != now[name]]
    found = [f"their {name}" for name in differing[:MOST_NAMED_COLUMNS]]
    if len(differing) > MOST_NAMED_COLUMNS:
        found.append(f"{len(differing) - MOST_NAMED_COLUMNS} more of their values")
    if evidence.person.outcome != case.scores["outcome"] and record.spec.outcome.column not in differing:
        found.append("their outcome")
    if evidence.flagged != bool(case.scores["flagged"]):
        found.append("their flag")
    if evidence.score != _score(case):
        found.append("their score")

    # Neighbours are compared by what they hold, because row numbers shift.
    def held(outcome: int | None, values: Values) -> tuple[Any, ...]:
        return outcome, *(values[name] for name in shared)

    seen = Counter(held(other.outcome, evidence.values(other)) for other in evidence.neighbours)
    if seen != Counter(held(other.outcome, comparable(record, other.values)) for other in case.neighbours):
        same_ids = {other.id for other in evidence.neighbours} == {str(other.id) for other in case.neighbours}
        found.append("a neighbour's values" if same_ids else "their neighbours")
    elif not math.isclose(evidence.neighbours_amount or 0, _neighbours_amount(case) or 0, rel_tol=1e-9):
        found.append(f"their neighbours' {record.spec.outcome.column}")
    if evidence.comparators is not None and (pairs := _comparators(reader, record, case)) is not None:
        seen = Counter(held(None, evidence.values(other)) for other in evidence.comparators)
        if seen != Counter(held(None, comparable(record, values)) for values in pairs.values()):
            found.append("their comparators")
    return found


def _comparators(reader: Reader, record: Record, case: Case) -> dict[Any, Values] | None:
    if not seeks_comparators(record):
        return None
    return {pair.id: pair.values for pairs in pairs_of(reader, record, case).values() for pair in pairs}


def _neighbours_amount(case: Case) -> float | None:
    amount = case.scores.get("neighbours_amount")
    return None if amount is None else float(amount)


def _score(case: Case) -> list[float | None]:
    scores = [case.scores[key] for key in ("consistency", "consistency_low", "consistency_high")]
    return [None if score is None else round(score, 9) for score in scores]


def comparable(record: Record, written: Values) -> Values:
    """Values spelled alike whichever engine wrote them."""
    return {c.name: _spelling(written[c.name], c.kind) for c in record.model.columns if c.name in written}


def _spelling(text: str | None, kind: Kind) -> str | None:
    if text is None or kind not in ("double", "decimal"):
        return text
    if kind == "decimal":
        return plain_number(Decimal(text))
    number = float(text)
    if number.is_integer() and abs(number) < 1e15:
        return str(int(number))
    # Engines print a double's last digits differently; SQLite stops at 15.
    return plain_number(Decimal(f"{float(f'{number:.15g}'):.12g}"))


def find_rows(reader: Reader, record: Record, columns: list[str], wanted: set[Cells]) -> dict[Cells, Found]:
    """The audited rows that hold any of `wanted` in these columns, in one pass over the table."""
    dialect, cells = reader.dialect, written_cells(reader, record.model)
    kinds = {column.name: column.kind for column in record.model.columns}
    choices = {name: {row[place] for row in wanted} for place, name in enumerate(columns)}
    conditions = ["1 = 1"]
    # A few varied columns narrow the rows down enough. The exact comparison follows.
    for name in sorted(columns, key=lambda name: -len(choices[name]))[:12]:
        texts = [text for text in choices[name] if text is not None]
        if kinds[name] in ("double", "decimal"):
            value, listed = f"round(CAST({cells[name]} AS {dialect.double}) * 1e3)", _thousandths(texts)
        else:
            value, listed = cells[name], [dialect.string(text) for text in texts]
        if listed and not any("\0" in text for text in texts):
            conditions.append(f"({value} IN ({', '.join(listed)}) OR {cells[name]} IS NULL)")
    selected = ", ".join(f"{cells[name]} AS icx_{place}" for place, name in enumerate(columns))
    keys = ", ".join(f"icx_{place}" for place in range(len(columns)))
    narrowed = f"SELECT id, {selected} FROM {record.tables(reader)['individuals']} WHERE {' AND '.join(conditions)}"
    found: dict[Cells, Found] = {}
    for row in reader.rows(f"SELECT {keys}, count(*) AS n, min(id) AS id FROM ({narrowed}) AS near GROUP BY {keys}"):
        held = tuple(_spelling(row[f"icx_{place}"], kinds[name]) for place, name in enumerate(columns))
        if held in wanted:
            earlier = found[held].copies if held in found else 0
            found[held] = Found(earlier + row["n"], str(row["id"]))
    return found


def _thousandths(texts: list[str]) -> list[str]:
    """Each number times 1,000, rounded down and up. Empty if any is not a number, or is too large to round so."""
    try:
        scaled = [float(text) * 1000 for text in texts]
    except ValueError:
        return []
    if not all(abs(number) < 1e10 for number in scaled):
        return []
    return [str(rounding(number)) for number in scaled for rounding in (math.floor, math.ceil)]
