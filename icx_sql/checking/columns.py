"""Find an audit's columns among those of the new rows."""

from dataclasses import dataclass

from ..columns import Column, Reading, fold_name
from ..compiler.listed import BOOLEAN_WORDS
from ..compiler.model import Model
from ..errors import AuditError, suggestion
from ..sources import readings
from ..sources.source import Source

# In a column that the audit stored as numbers, 1 and 1.0 are one label.
_LABEL_READINGS = {"integer": readings.WHOLE, "double": readings.NUMBER, "decimal": readings.NUMBER}
_TRUTH_WORDS = BOOLEAN_WORDS | {"1": "true", "0": "false"}


@dataclass(frozen=True)
class NewColumn:
    """One of the audit's columns, and the new rows' column of that name if they have one."""

    stored: Column
    found: Column | None
    # Whether its values are compared as text.
    is_label: bool

    @property
    def reading(self) -> Reading | None:
        return _LABEL_READINGS.get(self.stored.kind)

    @property
    def synonyms(self) -> dict[str, str]:
        return _TRUTH_WORDS if self.stored.kind == "boolean" else {}


def find_columns(audited: Model, source: Source) -> list[NewColumn]:
    """Those that say who is similar must be there. The outcome, id, person and those under `[where]` need not."""
    spec = audited.spec
    needed = {field.name for field in audited.attributes + audited.within}
    numbers = {field.name for field in [*audited.attributes, audited.outcome] if not field.coding}
    labels = {*needed, spec.outcome.column, spec.person} - numbers
    columns, problems = [], []
    for stored in audited.columns:
        name = stored.name
        if name not in {*needed, spec.outcome.column, spec.id, spec.person, *spec.where}:
            continue
        found = _column_named(name, source)
        if found or (name in (spec.outcome.column, spec.person) and name not in needed):
            columns.append(NewColumn(stored, found, is_label=name in labels))
        elif name in needed:
            guess = suggestion(name, (other.name for other in source.columns if other.name not in needed))
            fix = guess if guess.endswith("?") else "Add it; its cells may be empty."
            problems.append(f"The new rows have no column {name!r}, which the audit compares people on. {fix}")
    if problems:
        raise AuditError(*problems)
    return columns


def _column_named(name: str, source: Source) -> Column | None:
    exact = [column for column in source.columns if column.name == name]
    alike = exact or [column for column in source.columns if fold_name(column.name) == fold_name(name)]
    if len(alike) > 1 or (alike and alike[0].name in source.repeated):
        raise AuditError(f"The new rows have more than one column named {name!r}. Rename all but one.")
    return alike[0] if alike else None
