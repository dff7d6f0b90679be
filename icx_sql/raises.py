"""Plan the raises for a stored audit, and audit the raised pay."""

import secrets
from collections.abc import Iterator
from typing import TYPE_CHECKING

from .engines import Engine, Row, Store
from .findings.raises import words
from .findings.raises.plan import Plan, load_plan
from .findings.raises.tables import RAISE
from .findings.raises.terms import Terms
from .presentation.layout import Block, as_html, as_text
from .presentation.spreadsheets import csv_chunks
from .runs.run import Run
from .spec.loader import draft_spec
from .storage.record import stored_record
from .stored_rows import resolve_stored

if TYPE_CHECKING:
    import pandas
    import pyarrow

_WHICH_GAP = ("attribute", "value", "by_column", "by_value")
_FIGURES = ("gap", "gap_low", "gap_high", "verdict", "worse_off")


class Raises(list[Row]):
    """The rows of the CSV that `icx-sql raises` writes: `id`, `own_amount`, `raise`, `new_amount` and `cost`.

    Those who were furthest below what is expected come first.

    Attributes:
        cost: What the raises cost in all.
        gaps: Each row of `N_gaps` and `N_gaps_by`, with its `gap`, `gap_low`, `gap_high`, `verdict` and `worse_off`.
            The same names with `_after` are from an audit of the raised pay.
        filing: What the raises would leave to file, in words. Empty if there is no filing, or no raise.
    """

    def __init__(self, plan: Plan, gaps: list[Row], filing: str) -> None:
        super().__init__(plan.rows())
        self.cost, self.gaps, self.filing = plan.total("cost"), gaps, filing
        self._summary: list[Block] = words.summary(plan, gaps, filing)

    def summary(self) -> str:
        """The cost, the gaps before and after, and what a smaller budget would buy."""
        return as_text(self._summary)

    def to_pyarrow(self) -> "pyarrow.Table":
        """The rows as an Arrow table."""
        import pyarrow

        return pyarrow.table({key: [row[key] for row in self] for key in RAISE})

    def to_pandas(self) -> "pandas.DataFrame":
        """The rows as a pandas frame."""
        return self.to_pyarrow().to_pandas()

    def to_csv(self) -> str:
        """The rows as CSV that is safe to open in a spreadsheet."""
        return "".join(csv_chunks(list(RAISE), (list(row.values()) for row in self)))

    def _repr_html_(self) -> str:
        return as_html(self._summary)


def plan_raises(store: Store, name: str, terms: Terms) -> Raises:
    with store.reading() as engine, engine.explaining("The raises could not be planned"):
        plan = load_plan(engine, stored_record(engine, store.label, name), terms)
        before = plan.verdicts.gaps + plan.verdicts.gaps_by
        after, statutory = _audited_again(store, engine, plan) if plan.places else (before, [])
        filing = words.left_to_file(plan.record.rows(engine, "statutory"), statutory) if statutory else ""
        return Raises(plan, list(_side_by_side(before, after)), filing)


def _audited_again(store: Store, engine: Engine, plan: Plan) -> tuple[list[Row], list[Row]]:
    """The gaps of the raised pay, by models that are fitted afresh. Nothing is stored."""
    # Where scratch tables outlive a session, this name keeps them apart from those of any other run.
    draft = draft_spec(plan.record.spec, name=f"raises_{secrets.token_hex(8)}")
    with engine.working():
        rows, model = resolve_stored(store, engine, plan.record, draft)
        model.raises = plan.query
        return Run(engine, rows, model).gaps()


def _side_by_side(before: list[Row], after: list[Row]) -> Iterator[Row]:
    later = {tuple(map(row.get, _WHICH_GAP)): row for row in after}
    for row in before:
        raised = later[tuple(map(row.get, _WHICH_GAP))]
        yield {key: row.get(key) for key in _WHICH_GAP + _FIGURES} | {f"{key}_after": raised[key] for key in _FIGURES}
