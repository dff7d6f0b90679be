"""A list of individuals as its URL describes it, turned into SQL. Typed text only ever becomes a parameter."""

import json
from typing import Any

from icx_sql import AuditError
from icx_sql.columns import NUMBER_KINDS, TIME_KINDS, Kind, fold_name
from icx_sql.compiler.relations import SCORE_COLUMNS
from icx_sql.errors import suggestion
from icx_sql.reviews import STATUSES

from .views import Visit, moment, number

OPERATORS = {
    "is": "is",
    "not": "is not",
    "contains": "contains",
    "min": "is at least",
    "max": "is at most",
    "missing": "is missing",
}
_SIGNS = {"is": "=", "not": "IS NOT", "min": ">=", "max": "<="}
REVIEW_FILTERS = ("unreviewed", *STATUSES)
# What travels with a link to one individual, so that next and previous stay in the same list.
CARRIED = ("delta", "outcome", "review", "column", "op", "value")


class Selection:
    def __init__(self, visit: Visit, only_flagged: bool) -> None:
        self._visit, record, query = visit, visit.record, visit.query
        model, dialect = record.model, visit.reader.dialect
        self.spec = visit.tried_spec()
        flagged = record.query(visit.reader, "4_reading/is_flagged", spec=self.spec)

        # Each column's SQL and kind, by the name that `N_flagged` gives it.
        self.columns: dict[str, tuple[str, Kind]] = {name: (f"scores.{name}", "double") for name in SCORE_COLUMNS}
        self.columns["id"] = "scores.id", "text" if model.id_is_text else "double"
        self.columns["flagged"] = f"coalesce({flagged}, 0)", "double"
        if self.spec.delta != record.spec.delta:
            del self.columns["tie_dependent"]
        self.source_columns = list(model.names_beside_scores.values())
        for stored, shown in model.names_beside_scores.items():
            value, kind = f"individuals.{dialect.quote(stored)}", model.stored[stored].kind
            self.columns[shown] = (dialect.as_text(value, kind), "text") if kind == "boolean" else (value, kind)

        self._orders = {model.names_beside_scores.get(a.stored): a.labels for a in model.attributes if a.labels}
        self.parameters: list[Any] = []
        self.conditions = [flagged if only_flagged else "1 = 1"]
        if query.get("outcome") in ("0", "1"):
            # The plus keeps SQLite on the index that gives the order.
            self.conditions.append(f"+scores.outcome = {query.get('outcome')}")
        self.statuses = {r.id: r.status for r in visit.served.reviews.of(record.name) if r.latest}
        if review := query.get("review"):
            self._keep_reviewed(review)
        self.filters = [f for f in zip(*map(query.all, ("column", "op", "value")), strict=False) if f[0]]
        for column, operator, typed in self.filters:
            self._keep(column, operator, typed)

    def _known(self, column: str) -> tuple[str, Kind]:
        if column not in self.columns:
            raise AuditError(f"There is no column {column!r}. {suggestion(column, self.columns)}")
        return self.columns[column]

    def _keep_reviewed(self, review: str) -> None:
        if review not in REVIEW_FILTERS:
            raise AuditError(f"There is no review status {review!r}. {suggestion(review, REVIEW_FILTERS)}")
        negation = "NOT" if review == "unreviewed" else ""
        self.conditions.append(f"CAST(scores.id AS TEXT) {negation} IN (SELECT value FROM json_each(?))")
        self.parameters.append(json.dumps([id for id, status in self.statuses.items() if negation or status == review]))

    def _keep(self, column: str, operator: str, typed: str) -> None:
        value, kind = self._known(column)
        if operator not in OPERATORS:
            raise AuditError(f"There is no comparison {operator!r}. {suggestion(operator, OPERATORS)}")
        if operator == "missing":
            self.conditions.append(f"coalesce(trim({value}), '') = ''")
        elif operator == "contains":
            self.conditions.append(f"instr(folded({value}), folded(?))")
            self.parameters.append(typed)
        elif kind in TIME_KINDS:
            # A day with no time stands for the whole day.
            written = str(moment(typed, column))[: 10 if len(typed.strip()) <= 10 else 19]
            self.conditions.append(f"substr({value}, 1, {len(written)}) {_SIGNS[operator]} ?")
            self.parameters.append(written)
        elif operator in ("min", "max") and (column in self._orders or kind not in NUMBER_KINDS):
            self._keep_levels(column, value, operator, typed)
        elif kind in NUMBER_KINDS:
            typed = {"true": "1", "false": "0"}.get(typed.strip().lower(), typed)
            self.conditions.append(f"{value} {_SIGNS[operator]} ?")
            amount = number(typed, column)
            is_exact = typed.strip().lstrip("-").isdecimal() and abs(amount) < 2**63 - 1024
            self.parameters.append(int(typed) if is_exact else amount)
        else:
            self.conditions.append(f"folded({value}) {_SIGNS[operator]} folded(?)")
            self.parameters.append(typed)

    def _keep_levels(self, column: str, value: str, operator: str, typed: str) -> None:
        if column not in self._orders:
            raise AuditError(f"{column} holds text in no particular order. Use “is” or “contains”.")
        order = [fold_name(str(level)) for level in self._orders[column]]
        if fold_name(typed) not in order:
            raise AuditError(f"{typed!r} is not a level of {column}. {suggestion(typed, order)}")
        place = order.index(fold_name(typed))
        self.conditions.append(f"folded({value}) IN (SELECT folded(value) FROM json_each(?))")
        levels = [str(level) for level in self._orders[column]]
        self.parameters.append(json.dumps(levels[place:] if operator == "min" else levels[: place + 1]))

    def select(self, cells: str, *more_conditions: str) -> str:
        tables = self._visit.record.tables(self._visit.reader)
        conditions = " AND ".join([*self.conditions, *more_conditions])
        joined = f"CROSS JOIN {tables['individuals']} AS individuals ON individuals.id = scores.id"
        needs_join = "individuals." in cells + conditions
        return f"SELECT {cells} FROM {tables['scores']} AS scores {joined if needs_join else ''} WHERE {conditions}"

    def ordered(self) -> str:
        """Every column of every matching row."""
        query, quote = self._visit.query, self._visit.reader.dialect.quote
        cells = ", ".join(f"{value} AS {quote(name)}" for name, (value, _) in self.columns.items())
        key = self._known(query.get("sort") or "consistency")[0]
        return f"{self.select(cells)} ORDER BY {key} {'DESC' if query.get('desc') else 'ASC'} NULLS LAST, scores.id"

    def carried(self) -> dict[str, Any]:
        return {key: self._visit.query.all(key) for key in CARRIED if any(self._visit.query.all(key))}
