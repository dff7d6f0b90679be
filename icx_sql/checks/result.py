"""What a check returns."""

from collections import defaultdict
from decimal import Decimal
from typing import TYPE_CHECKING, Any, NotRequired, TypedDict, cast

from ..engines import Engine, Row
from ..presentation import outcomes
from ..presentation.formatting import listing
from ..presentation.layout import as_html, as_text
from ..presentation.spreadsheets import csv_chunks
from ..problems import PYTHON, Problem
from ..spec import Spec
from ..storage.record import Record
from . import words
from .expected import expected_by_place
from .expected_words import Expectations
from .new_rows import NewRows
from .search import NeighbourFinder

if TYPE_CHECKING:
    import pandas
    import pyarrow

# The figures of a row that was compared with no one.
_EMPTY = ("radius", "positive_share", "neighbours_amount", "difference", "outcome", "consistency", "flagged")
_NO_RESULT: Row = dict.fromkeys(_EMPTY) | {"closer": 0, "tied": 0}


class CheckedRow(TypedDict):
    """One new row beside its nearest individuals in the audit.

    Attributes:
        id: Its value in the audit's id column. Without that column, its row number.
        neighbours: The ids of its `k` nearest, by distance and then id. `within` and `max_distance` can leave fewer.
        radius: The distance to the last of them.
        positive_share: The share of them with a positive outcome, under the audit's rule for ties. None for an amount.
        neighbours_amount: Only for an amount: theirs.
        difference: Only for an amount: the row's own, set against theirs.
        consistency: As in the audit, or None if the row has no outcome.
        flagged: The same.
        unusual: Whether the row is unlike the people in the audit.
        expected: The amount, or the chance of a positive outcome, for such a person in the reference group. None
            without an outcome model. `expected_note`, in `details`, says why it is absent or doubtful.
        expected_low: Only for an amount: the lower end of the range that holds 80% of such people.
        expected_high: Its upper end.
    """

    id: Any
    neighbours: list[Any]
    radius: float | None
    positive_share: float | None
    neighbours_amount: NotRequired[float | None]
    difference: NotRequired[float | None]
    consistency: float | None
    flagged: bool | None
    unusual: bool
    expected: float | None
    expected_low: NotRequired[float | None]
    expected_high: NotRequired[float | None]


class Checked(list[CheckedRow]):
    """The list that `icx-sql check --json` prints, in the source's order, or by id for a warehouse's table.

    Attributes:
        details: The same rows with more keys: the `values` read, the neighbours' `distances`, the `reasons` for
            `unusual` and others.
        notices: What was noticed in reading the rows, each with the columns of `N_notices`.
    """

    def __init__(self, spec: Spec, details: list[Row], notices: list[Row], expectations: Expectations) -> None:
        self._expectations = expectations
        self._spec, self._keys, self.details, self.notices = spec, words.result_keys(spec), details, notices
        super().__init__(cast(CheckedRow, {key: row[key] for key in self._keys}) for row in details)

    def summary(self) -> str:
        """What is expected, and what happened to similar people, in plain words."""
        return as_text(words.summary(self._spec, self.details, self._expectations))

    def to_pyarrow(self) -> "pyarrow.Table":
        """The rows as an Arrow table."""
        import pyarrow

        return pyarrow.table({key: [row[key] for row in self.details] for key in self._keys})

    def to_pandas(self) -> "pandas.DataFrame":
        """The rows as a pandas frame."""
        return self.to_pyarrow().to_pandas()

    def to_csv(self) -> str:
        """The rows as CSV that is safe to open in a spreadsheet. It adds `unusual_because` and `expected_note`."""
        return "".join(csv_chunks(*words.spreadsheet(self._spec, self.details)))

    def _repr_html_(self) -> str:
        return as_html(words.summary(self._spec, self.details, self._expectations))


def gather(engine: Engine, record: Record, rows: NewRows, finder: NeighbourFinder) -> Checked:
    spec, (results, listed) = record.spec, finder.neighbours()
    expected, why_none = expected_by_place(engine, record, finder)
    nothing_expected = dict.fromkeys(words.expected_keys(spec)) | {"expected_note": why_none}
    by_place, neighbours = {row.pop("place"): row for row in results}, defaultdict(list)
    for row in listed:
        neighbours[row["place"]].append(row)
    unusual_values, details = _unusual_values(finder), []
    for place, own in rows.by_place.items():
        found, reasons = _NO_RESULT | by_place.get(place, {}), unusual_values[place]
        reasons += [words.unmet(condition) for condition, places in rows.meeting.items() if place not in places]
        if found.pop("is_far", False):
            reasons.append(words.far(found["radius"], finder.usual_radius))
        elif place in by_place and found["radius"] is None:
            reasons.append(words.NO_ONE_NEAR)
        details.append(
            {
                "id": _plain(own["own_id"]),
                "neighbours": [_plain(row["neighbour_id"]) for row in neighbours[place]],
                "distances": [row["distance"] for row in neighbours[place]],
                **found,
                "written_outcome": own["values"][spec.outcome.column],
                "values": own["values"],
                "unusual": bool(reasons),
                "reasons": reasons,
                **expected.get(place, nothing_expected),
            }
        )
    notices = list(map(PYTHON.row, [*rows.notices, *_about_outcomes(spec, details, finder)]))
    return Checked(spec, details, notices, Expectations.of(engine, record))


def _unusual_values(finder: NeighbourFinder) -> defaultdict[int, list[str]]:
    """Why each row is unusual, by its place. A column that is both an attribute and under `within` is named once."""
    reasons, fields = defaultdict(list), {field.number: field for field in finder.model.fields}
    seen = set()
    for value in sorted(finder.ask("check/unusual_values"), key=lambda value: value["field"]):
        field = fields[value["field"]]
        fact = value["place"], field.name, "unseen" if value["kind"] == "empty level" else value["kind"]
        if fact not in seen:
            seen.add(fact)
            reasons[value["place"]].append(words.unusual_value(value, field))
    return reasons


def _about_outcomes(spec: Spec, details: list[Row], finder: NeighbourFinder) -> list[Problem]:
    """Warn of new outcomes, such as "pending", which count as negative unless the spec lists the negative ones."""
    if spec.outcome.is_number or spec.outcome.negatives or all(row["outcome"] != 0 for row in details):
        return []
    unseen = sorted(row["written"] for row in finder.ask("check/unseen_outcomes"))
    found = listing([f"“{value.strip()[:80]}”" for value in unseen], 5)
    positive = outcomes.quoted(spec.outcome.positives)
    return [Problem("unseen_outcomes", column=spec.outcome.column, found=found, positive=positive)] if unseen else []


def _plain(individual: Any) -> Any:
    """An id as Python would have it. A long whole number is stored as a decimal."""
    is_whole = isinstance(individual, Decimal) and individual == individual.to_integral_value()
    return int(individual) if is_whole else individual
