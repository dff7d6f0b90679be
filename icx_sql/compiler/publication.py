"""The steps that replace an audit's relations and its row of `icx_audits`."""

import json

from ..dialects import Dialect
from ..version import FORMAT_VERSION, VERSION
from .plan import SUMMARIES, Names, Planner, Step, result_names
from .relations import AUDITS_TABLE, RELATIONS, ownership_mark
from .templates import purpose, render

# The format of a row whose audit is halfway through being switched. Readers pass over it.
UNFINISHED = 0


class Publication:
    def __init__(self, planner: Planner, source_label: str) -> None:
        self.planner, self.dialect, self.name = planner, planner.dialect, planner.spec.name
        self._label = source_label
        self._final = result_names(self.dialect, self.name)
        self._register = self.dialect.result_name(AUDITS_TABLE)

    def guard(self) -> Step:
        names = [f"{self.name}_{relation}" for relation in RELATIONS]
        select = self.planner.select("3_results/0_guard", relation_names=names, mark=ownership_mark(self.name))
        return self.planner.check("ownership", purpose("3_results/0_guard"), select)

    def format_check(self) -> Step:
        return self.planner.check("format", purpose("3_results/0_format"), newer_format_query(self.dialect))

    def create_register(self) -> Step:
        create = self.dialect.create_register(self._register, self.audit_row(""), "icx-sql: one row for each audit.")
        return Step(f"{AUDITS_TABLE} table", "register", "The list of this database's audits.", "", create)

    def replacement(self, guard: Step) -> list[Step]:
        """Everything up to the audit's new row."""
        drops = [self.dialect.drop(info.kind, self._final[relation]) for relation, info in reversed(RELATIONS.items())]
        drop = Step("replace", "drop", "Remove the earlier audit of this name.", "", drops)
        checks = [guard, self.create_register(), self.format_check()]
        if self.dialect.transactional:
            return [*checks, drop, *(self.result(relation, self._final) for relation in RELATIONS)]

        tables = [relation for relation, info in RELATIONS.items() if info.kind == "TABLE"]
        staged = Names(lambda relation: self.planner.scratch[f"new_{relation}"])
        renames = [self.dialect.rename(staged[relation], self._final[relation]) for relation in tables]
        return [
            *(self.result(relation, staged) for relation in tables),
            *([checks[1], guard, checks[2]] if guard.kind != "check" else checks),
            self.register("", UNFINISHED),
            drop,
            Step("switch", "register", "Give the new tables their names.", "", renames),
            *(self.result(relation, self._final) for relation in RELATIONS if relation not in tables),
        ]

    def result(self, relation: str, names: Names) -> Step:
        (kind, description, order), template = RELATIONS[relation], f"3_results/{relation}"
        if any(relation in wave for wave in SUMMARIES):
            select = f"SELECT * FROM {self.planner.scratch[relation]} {self.dialect.stored_order(order)}"
        else:
            select = self.planner.select(template, r=names, pairs=None)
        comment = f"{ownership_mark(self.name)} {description}"
        statements = self.dialect.create_result(kind, names[relation], select, comment)
        return Step(f"{self.name}_{relation}", "result", purpose(template), select, statements)

    def audit_row(self, sql_that_ran: str, format_version: int = FORMAT_VERSION) -> str:
        return self.planner.select(
            "3_results/audits",
            format_version=format_version,
            version=VERSION,
            source_label=self._label,
            declared_json=json.dumps(self.planner.spec.to_dict()),
            columns_json=json.dumps({column.name: column.kind for column in self.planner.model.columns}),
            sql_that_ran=sql_that_ran,
        )

    def register(self, sql_that_ran: str, format_version: int = FORMAT_VERSION) -> Step:
        row = self.audit_row(sql_that_ran, format_version)
        statements = self.dialect.replace_registered(self._register, self.name, row)
        return Step(AUDITS_TABLE, "register", purpose("3_results/audits"), row, statements)


def newer_format_query(dialect: Dialect) -> str:
    return render("3_results/0_format", dialect, audits=dialect.result_name(AUDITS_TABLE), known=FORMAT_VERSION)
