"""The counts from the database by which a search is laid out."""

from dataclasses import dataclass, replace
from typing import Any, Self

from .fields import Field


@dataclass(frozen=True)
class Census:
    rows: int
    # The rows of `prepare/census.sql`, by field number.
    attributes: dict[int, dict[str, Any]]

    @classmethod
    def of(cls, rows: list[dict[str, Any]]) -> Self:
        return cls(rows[0]["individuals"], {row["position"]: row for row in rows})

    def for_any_rows(self, keeps_missing: bool) -> Self:
        """For a script, which may later run on rows with missing values and unique levels where today's have none."""
        worst = {"missing": keeps_missing, "lowest": -1}
        return replace(self, attributes={number: row | worst for number, row in self.attributes.items()})

    def narrowed(self, attribute: Field) -> Field:
        """The attribute with only the cases that the rows hold, which saves the search work."""
        found = self.attributes[attribute.number]
        return replace(
            attribute,
            may_be_missing=bool(found["missing"]),
            may_be_unique=found["lowest"] == -1,
            levels=0 if attribute.scaled else int(max(found["highest"] or 0, 0)),
            common_levels=max(found["common_levels"], 0),
            spread=found["spread"],
        )


@dataclass(frozen=True)
class Pilot:
    """The row of `search/pilot_counts.sql`: counts from a trial of the search on a few queries."""

    queries: int
    profiles: int
    compared: int
    within_reach: int

    @property
    def share_compared(self) -> float:
        return self.compared / max(self.queries * self.profiles, 1)
