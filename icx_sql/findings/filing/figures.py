"""The statutory figures, read from the stored tables."""

import math
from dataclasses import dataclass, replace
from itertools import groupby

from ...engines import Reader, Row
from ...errors import AuditError
from ...presentation.formatting import to_a_tenth
from ...storage.record import Record
from .tables import TABLES

# An average of fewer people than this can give away what one of them is paid.
FEWEST_IN_AN_AVERAGE = 3


@dataclass(frozen=True)
class Category:
    """One category of worker, or everyone."""

    # None for everyone.
    name: str | None
    # Its rows of `N_statutory`.
    basic: Row
    variable: Row
    total: Row
    # Its rows of `N_hourly_gaps`, where it has them.
    eu_hourly: Row | None
    uk_hourly: Row | None
    # Whether a figure rests on so few of a sex that it could reveal a person's pay.
    may_reveal: bool
    # The components whose gaps have been taken out for that reason.
    withheld: tuple[str, ...] = ()

    def for_publication(self) -> "Category":
        """Beside a worker's own pay or their answer, a gap that rests on one or two people gives their pay away."""
        if not self.may_reveal:
            return self
        has_few = any(_are_few(self.basic[sex]) for sex in ("women", "men"))
        withheld = ("variable", "total", "eu_hourly", *["basic"] * has_few)
        rows: Row = {name: _without_gaps(row) for name in withheld if (row := getattr(self, name))}
        return replace(self, withheld=withheld, **rows)

    def gap(self, component: str) -> str:
        """Its mean gap. One that is just under 5% must not read as 5%."""
        row = getattr(self, component)
        gap, is_judged = row["mean_pay_gap"], component == "total" and self.name is not None
        if is_judged and not row["needs_assessment"] and 0.0495 <= abs(gap or 0) < 0.05:
            return f"{math.trunc(round(1e4 * gap, 6)) / 100:.2f}%"
        return "withheld" if component in self.withheld else to_a_tenth(gap)


@dataclass(frozen=True)
class Filing:
    everyone: Category
    categories: list[Category]
    # The categories that need assessment, the widest gap first.
    to_assess: list[Category]
    # Rows of `N_quartiles`, the lowest band first.
    eu_quartiles: list[Row]
    uk_quartiles: list[Row]
    # Those that a gap is explained by.
    attributes: list[str]

    def for_publication(self) -> "Filing":
        categories, to_assess = ([own.for_publication() for own in some] for some in (self.categories, self.to_assess))
        return replace(self, categories=categories, to_assess=to_assess)


def _are_few(people: int) -> bool:
    return 0 < people < FEWEST_IN_AN_AVERAGE


def _without_gaps(row: Row) -> Row:
    """Gaps are a row's only fractions."""
    return {column: None if isinstance(value, float) else value for column, value in row.items()}


def require_filing(record: Record) -> None:
    if not record.model.sex:
        raise AuditError("filing_needs_sex" if record.spec.pay else "filing_needs_pay", name=record.name)


def stored_rows(reader: Reader, record: Record, table: str) -> list[Row]:
    return record.rows(reader, table, TABLES[table].order)


def load_filing(reader: Reader, record: Record) -> Filing | None:
    """None if the spec does not say who are women and who are men."""
    if not record.model.sex:
        return None
    rows = stored_rows(reader, record, "statutory") + stored_rows(reader, record, "hourly_gaps")
    rows.sort(key=lambda row: (row["category"] is not None, row["category"] or ""))
    everyone, *categories = (
        _category(name, {row["component"]: row for row in own})
        for name, own in groupby(rows, lambda row: row["category"])
    )
    to_assess = [category for category in categories if category.total["needs_assessment"]]
    to_assess.sort(key=lambda category: -round(abs(category.total["mean_pay_gap"]), 9))
    quartiles = stored_rows(reader, record, "quartiles")
    eu, uk = ([row for row in quartiles if row["component"] == basis] for basis in ("total", "uk_hourly"))
    return Filing(everyone, categories, to_assess, eu, uk, [a.name for a in record.model.unprotected])


def _category(name: str | None, rows: dict[str, Row]) -> Category:
    variable = rows["variable"]
    counts = (variable[column] for column in ("women", "men", "women_receiving", "men_receiving"))
    may_reveal = any(map(_are_few, counts))
    # SQLite has no true and false.
    for component in ("basic", "variable", "total"):
        rows[component]["needs_assessment"] = bool(rows[component]["needs_assessment"])
    return Category(
        name, rows["basic"], variable, rows["total"], rows.get("eu_hourly"), rows.get("uk_hourly"), may_reveal
    )
