"""What a check returns."""

from collections import defaultdict
from decimal import Decimal
from typing import TYPE_CHECKING, Any

from ..engines import Row
from ..presentation.layout import as_html, as_text
from ..presentation.spreadsheets import csv_chunks
from ..spec import Spec
from ..storage.record import Record
from . import words as checks
from .reading import NewRows
from .searching import NeighbourFinder

if TYPE_CHECKING:
    import pandas
    import pyarrow

# What a row has if it was not searched.
_NO_RESULT: Row = {
    **dict.fromkeys(
        ("radius", "positive_share", "neighbours_amount", "difference", "outcome", "consistency", "flagged")
    ),
    **dict.fromkeys(("closer", "tied"), 0),
}


class Checked(list[Row]):
    """A dict for each new row, as `icx-sql check --json` prints it. `docs/check.md` describes the keys."""

    def __init__(self, spec: Spec, details: list[Row], notices: list[Row]) -> None:
        super().__init__({key: row[key] for key in checks.result_keys(spec)} for row in details)
        self._spec = spec
        # The same rows with more keys, such as `distances` and `reasons`.
        self.details = details
        self.notices = notices

    def summary(self) -> str:
        """What happened to similar people, in plain words."""
        return as_text(checks.summary(self._spec, self.details))

    def to_dicts(self) -> list[Row]:
        return list(self)

    def to_pyarrow(self) -> "pyarrow.Table":
        import pyarrow

        return pyarrow.table({key: [row[key] for row in self] for key in checks.result_keys(self._spec)})

    def to_pandas(self) -> "pandas.DataFrame":
        return self.to_pyarrow().to_pandas()

    def to_csv(self) -> str:
        """Text that a spreadsheet opens as data."""
        return "".join(csv_chunks(*checks.spreadsheet(self._spec, self.details)))

    def _repr_html_(self) -> str:
        return as_html(checks.summary(self._spec, self.details))


def gather(record: Record, rows: NewRows, finder: NeighbourFinder) -> Checked:
    results, listed = finder.neighbours()
    by_place, neighbours = {row["place"]: row for row in results}, defaultdict(list)
    for row in listed:
        neighbours[row["place"]].append(row)
    reasons = _unusual_values(finder)
    for condition, places in rows.unmet.items():
        for place in places:
            reasons[place].append(checks.unmet(condition))

    details = []
    for place, own_id in rows.ids.items():
        found = _NO_RESULT | by_place.get(place, {})
        if found.pop("is_far", False):
            reasons[place].append(checks.far(found["radius"], finder.usual_radius))
        elif place in by_place and found["radius"] is None:
            reasons[place].append(checks.NO_ONE_NEAR)
        found.pop("place", None)
        details.append(
            {
                "id": _plain(own_id),
                "neighbours": [_plain(row["neighbour_id"]) for row in neighbours[place]],
                "distances": [row["distance"] for row in neighbours[place]],
                **found,
                "written_outcome": rows.outcomes[place],
                "unusual": bool(reasons[place]),
                "reasons": reasons[place],
            }
        )
    notices = [*rows.notices, *_about_outcomes(record.spec, details, finder)]
    return Checked(record.spec, details, [{"severity": severity, "message": text} for severity, text in notices])


def _unusual_values(finder: NeighbourFinder) -> defaultdict[int, list[str]]:
    """Why each row is unusual, by its place. A column that is both an attribute and under `within` is named once."""
    reasons, fields = defaultdict(list), {field.number: field for field in finder.model.fields}
    seen = set()
    for value in sorted(finder.ask("check/unusual_values"), key=lambda value: value["field"]):
        field = fields[value["field"]]
        fact = value["place"], field.name, "unseen" if value["kind"] == "empty level" else value["kind"]
        if fact not in seen:
            seen.add(fact)
            reasons[value["place"]].append(checks.unusual_value(value, field))
    return reasons


def _about_outcomes(spec: Spec, details: list[Row], finder: NeighbourFinder) -> list[tuple[str, str]]:
    """Unless the spec lists the negative outcomes, "pending" or a misspelt word would pass for one."""
    if spec.outcome.is_number or spec.outcome.negatives or all(row["outcome"] != 0 for row in details):
        return []
    strange = sorted(row["written"] for row in finder.ask("check/unseen_outcomes"))
    return [("warning", checks.strange_outcomes(spec.outcome, strange))] if strange else []


def _plain(individual: Any) -> Any:
    """A long whole number is stored as a decimal."""
    is_whole = isinstance(individual, Decimal) and individual == individual.to_integral_value()
    return int(individual) if is_whole else individual
