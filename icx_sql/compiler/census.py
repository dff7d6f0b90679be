"""The counts from the database by which a search is laid out."""

from dataclasses import dataclass, replace
from typing import Any, Self


@dataclass(frozen=True)
class Census:
    """What the prepared rows hold, by field number."""

    rows: int
    # The highest code of each attribute that is compared by equality, and the highest that is not rare.
    levels: dict[int, int]
    common_levels: dict[int, int]
    with_missing: set[int]
    # The attributes with a level that only one row has.
    with_unique: set[int]
    spreads: dict[int, float]

    @classmethod
    def of(cls, rows: list[dict[str, Any]]) -> Self:
        """From the rows of `prepare/census.sql`."""
        return cls(
            rows=rows[0]["individuals"],
            levels={row["position"]: int(min(max(row["highest"] or 0, 0), 2**31)) for row in rows},
            common_levels={row["position"]: max(row["common_levels"], 0) for row in rows},
            with_missing={row["position"] for row in rows if row["missing"]},
            with_unique={row["position"] for row in rows if row["lowest"] == -1},
            spreads={row["position"]: row["spread"] for row in rows},
        )

    def for_any_rows(self, keeps_missing: bool) -> Self:
        """For a script, which may later run on rows with missing values and unique levels where today's have none."""
        every = set(self.levels)
        return replace(self, with_missing=every if keeps_missing else set(), with_unique=every)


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
