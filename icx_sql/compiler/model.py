"""A spec joined to a source's columns: what the templates are written against."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from ..columns import NUMBER_KINDS, Column, fold_name, without_clashes
from ..spec import Attribute, Label, Spec
from .relations import SCORE_COLUMNS

Role = Literal["attribute", "within", "outcome", "truth", "protected"]
Coding = Literal["nominal", "rank", "verdict", "group"]
Notice = tuple[str, str]

_CODINGS: dict[str, Coding] = {
    "nominal": "nominal",
    "ordinal": "rank",
    "outcome": "verdict",
    "truth": "verdict",
    "within": "group",
    "protected": "group",
}
# How exports write a column that its database holds as true and false.
_BOOLEANS = {**dict.fromkeys(("t", "y", "yes"), "true"), **dict.fromkeys(("f", "n", "no"), "false")}


@dataclass(eq=False)
class Field:
    """One use of a column. A column that is both an attribute and protected is two fields."""

    number: int
    role: Role
    column: Column
    # The column's name in `N_individuals`.
    stored: str
    # Its order of levels, or its positive or privileged values.
    labels: list[Label]
    attribute: Attribute

    def __post_init__(self) -> None:
        self.name, self.kind = self.column.name, self.column.kind
        self.type, self.weight = self.attribute.type, self.attribute.weight
        # How its text becomes a code, or None for a number.
        self.coding = _CODINGS.get(self.type if self.role == "attribute" else self.role)
        # Whether it is compared by difference, and not by equality.
        self.scaled = self.type in ("numeric", "ordinal") or self.attribute.ordered
        # Its name in the coded rows. Stored audits rely on this staying as it is.
        hint = re.sub(r"[^a-z0-9]+", "_", self.name.lower())[:16].strip("_")
        self.slot = self.role if self.coding == "verdict" else f"{self.role[0]}{self.number}_{hint}"

    @property
    def fixed_range(self) -> tuple[float, float] | None:
        """The ends of the scale, unless the data sets them."""
        if self.attribute.order:
            return 1, len(self.attribute.order)
        if self.attribute.edges and self.attribute.ordered:
            return 1, len(self.attribute.edges) + 1
        return self.attribute.range


class Model:
    """The spec must have its attributes, and name columns exactly as the source does."""

    def __init__(self, spec: Spec, columns: list[Column], notices: list[Notice] | None = None) -> None:
        self.spec = spec
        self.columns = columns
        self.notices = notices or []
        self._by_name = {column.name: column for column in columns}
        self.id = self._by_name[spec.id] if spec.id is not None else None
        self.id_is_text = self.id is not None and self.id.kind not in NUMBER_KINDS

        # An id column that is called `id` is stored once.
        others = [column for column in columns if column is not self.id or column.name.lower() != "id"]
        self.stored = dict(zip(without_clashes([c.name for c in others], {"id"}), others, strict=True))
        self._stored_names = {column.name: name for name, column in self.stored.items()}

        self.fields: list[Field] = []
        self.attributes = [
            self._add("attribute", name, attribute.order or [], attribute)
            for name, attribute in (spec.attributes or {}).items()
        ]
        self.within = [self._add("within", name, []) for name in spec.within]
        self.outcome = self._add("outcome", spec.outcome.column, spec.outcome.positives)
        self.truth = spec.truth and self._add("truth", spec.truth.column, spec.truth.positives)
        self.protected = [self._add("protected", name, p.privileged) for name, p in spec.protected.items()]

    def _add(self, role: Role, name: str, labels: list[Label], attribute: Attribute | None = None) -> Field:
        column, stored = self._by_name[name], self.stored_name(name)
        field = Field(len(self.fields) + 1, role, column, stored, labels, attribute or Attribute("nominal"))
        self.fields.append(field)
        return field

    def stored_name(self, column: str) -> str:
        return self._stored_names.get(column, "id")

    def names_beside(self, result_columns: Iterable[str]) -> dict[str, str]:
        """What each stored column is called in a relation that also has these columns."""
        return dict(zip(self.stored, without_clashes(list(self.stored), set(result_columns)), strict=True))

    @property
    def names_beside_scores(self) -> dict[str, str]:
        return self.names_beside(SCORE_COLUMNS)

    @property
    def weighted(self) -> list[Field]:
        """The attributes that count, by name, so that the order of columns cannot change a sum."""
        return sorted((a for a in self.attributes if a.weight > 0), key=lambda a: fold_name(a.name))

    @property
    def tested(self) -> list[Field]:
        """The protected columns that get situation tests."""
        return self.protected if self.spec.situation else []

    @property
    def unprotected(self) -> list[Field]:
        """The attributes of a situation test's distance."""
        return [attribute for attribute in self.weighted if attribute.name not in self.spec.protected]

    @property
    def labelled(self) -> list[Field]:
        return [field for field in self.fields if field.coding]

    @property
    def declared(self) -> list[tuple[int, int, str]]:
        """Each value that the spec names: its field, its place in the list, and its text."""
        return [
            (
                field.number,
                place,
                _BOOLEANS.get(str(label).lower(), str(label)) if field.kind == "boolean" else str(label),
            )
            for field in self.fields
            for place, label in enumerate(field.labels, start=1)
        ]
