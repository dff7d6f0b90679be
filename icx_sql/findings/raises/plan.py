"""A plan of raises for a stored audit."""

from dataclasses import dataclass
from functools import cached_property

from ...engines import Reader, Row
from ...errors import AuditError
from ...problems import Problem
from ...storage.record import Record
from ..gaps import words
from ..gaps.verdicts import Verdicts, load_verdicts
from .tables import RAISE
from .terms import Terms

# The smaller budgets that are shown beside a plan, as shares of its cost.
SMALLER = (0.25, 0.5, 0.75)


@dataclass
class Plan:
    reader: Reader
    record: Record
    verdicts: Verdicts
    terms: Terms

    @property
    def query(self) -> str:
        return self.record.query(self.reader, "raises/plan", terms=self.terms)

    def rows(self, limit: int | None = None) -> list[Row]:
        """Those who were furthest behind come first."""
        columns = ", ".join(map(self.reader.dialect.quote, RAISE))
        ending = "" if limit is None else f" LIMIT {limit:d}"
        return self.reader.rows(f"SELECT {columns} FROM ({self.query}) AS plan ORDER BY difference, id{ending}")

    @cached_property
    def places(self) -> list[Row]:
        """The rows of `totals.sql`, the dearest first."""
        return self.reader.rows(self.record.query(self.reader, "raises/totals", plan=self.query))

    def total(self, figure: str) -> float:
        return float(sum(place[figure] for place in self.places))

    @cached_property
    def full(self) -> "Plan":
        """The plan that closes every gap."""
        return self if self.terms == Terms() else self._under(Terms())

    @cached_property
    def without_budget(self) -> "Plan":
        terms = self.terms._replace(budget=None)
        return self if terms == self.terms else self.full if terms == Terms() else self._under(terms)

    def smaller(self) -> list["Plan"]:
        budgets = (float(f"{share * self.total('cost'):.2g}") for share in SMALLER)
        return [self._under(self.terms._replace(budget=budget)) for budget in budgets if budget]

    def _under(self, terms: Terms) -> "Plan":
        return Plan(self.reader, self.record, self.verdicts, terms)


def why_no_plan(record: Record, verdicts: Verdicts) -> Problem | None:
    if record.spec.outcome.better != "higher":
        return Problem("raises_need_pay", name=record.name)
    if verdicts.absence:
        return Problem("raises_need_verdict", why=words.ABSENCES[verdicts.absence])
    if verdicts.by_old_method:
        return Problem("raises_need_verdict", why=words.OLD_METHOD)
    if verdicts.is_survey:
        return Problem("raises_of_a_sample")
    return None if verdicts.plan else Problem("raises_need_money", column=record.spec.outcome.column)


def load_plan(reader: Reader, record: Record, terms: Terms) -> Plan:
    verdicts = load_verdicts(reader, record)
    if problem := why_no_plan(record, verdicts):
        raise AuditError(problem)
    return Plan(reader, record, verdicts, terms)
