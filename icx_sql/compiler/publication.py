"""The steps that replace an audit's relations and its row of `icx_audits`."""

import json
from dataclasses import replace
from typing import Any

from ..dialects import Dialect
from ..version import FORMAT_VERSION, VERSION
from .assembly import Assembler
from .plan import Planner
from .relations import AUDITS_TABLE, RELATIONS, SCORE_COLUMNS, RelationInfo, ownership_mark
from .steps import Names, Step, result_names
from .templates import purpose, render

# The format of a row whose audit is halfway through being switched. Readers pass over it.
UNFINISHED = 0
_RESULT_CONTEXT: dict[str, Any] = {"pairs": None, "first_score_columns": SCORE_COLUMNS}


class Publication:
    def __init__(self, planner: Planner, source_label: str) -> None:
        self.planner, self.dialect, self.name = planner, planner.dialect, planner.spec.name
        self._label = source_label
        self._final = result_names(self.dialect, self.name)
        self._register = self.dialect.result_name(AUDITS_TABLE)

    @property
    def _build(self) -> Assembler:
        return self.planner.build

    def guard(self) -> Step:
        names = [f"{self.name}_{relation}" for relation in RELATIONS]
        return self._build.check("ownership", "results/guard", relation_names=names, mark=ownership_mark(self.name))

    def format_check(self) -> Step:
        return self._build.check("format", "results/format", audits=self._register, known=FORMAT_VERSION)

    def namesake_check(self) -> Step:
        return self._build.check("namesake", "results/namesake", audits=self._register)

    def create_register(self) -> Step:
        create = self.dialect.create_register(self._register, self.audit_row(""), "icx-sql: one row for each audit.")
        return Step(f"{AUDITS_TABLE} table", "register", "The list of this database's audits.", "", create)

    def replacement(self, guard: Step) -> list[Step]:
        """Everything up to the audit's new row."""
        drops = []
        for relation, info in reversed(RELATIONS.items()):
            drops += self.dialect.drop_result(info.kind, f"{self.name}_{relation}")
        drop = Step("replace", "drop", "Remove the earlier audit of this name.", "", drops)
        # A guard that is no query of the catalogue reads the list of audits, which must exist by then.
        checks = [guard, self.create_register()] if guard.kind == "check" else [self.create_register(), guard]
        checks += [self.format_check(), self.namesake_check()]
        if self.dialect.transactional:
            return [*checks, drop, *map(self._final_result, RELATIONS)]

        tables = [relation for relation, info in RELATIONS.items() if info.kind == "TABLE"]
        staged = Names(lambda relation: self.dialect.staged_name(f"new_{relation}"))
        renames = [self.dialect.rename(staged[relation], self._final[relation]) for relation in tables]
        return [
            *(replace(self.result(relation, staged), table=staged[relation]) for relation in tables),
            *checks,
            self.register("", UNFINISHED),
            drop,
            Step("switch", "register", "Give the new tables their names.", "", renames),
            *(self._final_result(relation) for relation in RELATIONS if relation not in tables),
        ]

    def _final_result(self, relation: str) -> Step:
        in_view = Names(lambda other: self.dialect.name_in_view(f"{self.name}_{other}"))
        return self.result(relation, self._final, in_view if RELATIONS[relation].kind == "VIEW" else None)

    def result(self, relation: str, names: Names, reading: Names | None = None) -> Step:
        """`reading` names the results that it reads, where `names` will not do."""
        info = RELATIONS[relation]
        templates = self._templates(relation, info)
        select = self._build.select(*templates, r=reading or names, relation=relation, info=info, **_RESULT_CONTEXT)
        comment = f"{ownership_mark(self.name)} {info.description}"
        statements = self.dialect.create_result(info.kind, names[relation], select, comment)
        return Step(f"{self.name}_{relation}", "result", info.description, select, statements, templates=templates)

    def _templates(self, relation: str, info: RelationInfo) -> tuple[str, ...]:
        model, is_amount = self.planner.model, self.planner.model.scale.is_amount
        has = {
            "scorecard": model.has_scorecard,
            "gaps": model.has_gaps,
            "yes or no": not is_amount,
            "groups and an amount": is_amount and bool(model.protected),
            "comparators": bool(self.planner.searches.comparisons),
        }
        if info.needs and not has[info.needs]:
            return ("results/empty",)
        if is_amount and info.for_amount:
            return (info.for_amount,)
        return info.templates or (f"results/{relation}",)

    def audit_row(self, sql_that_ran: str, format_version: int = FORMAT_VERSION) -> str:
        return self._build.select(
            "results/audits",
            format_version=format_version,
            version=VERSION,
            source_label=self._label,
            declared_json=json.dumps(self.planner.spec.to_dict()),
            columns_json=json.dumps({column.name: column.kind for column in self.planner.model.columns}),
            sql_that_ran=sql_that_ran,
        )

    def register(self, sql_that_ran: str, format_version: int = FORMAT_VERSION) -> Step:
        template, row = "results/audits", self.audit_row(sql_that_ran, format_version)
        statements = self.dialect.replace_registered(self._register, self.name, row)
        return Step(AUDITS_TABLE, "register", purpose(template), row, statements, templates=(template,))


def newer_format_query(dialect: Dialect) -> str:
    return render("results/format", dialect, audits=dialect.result_name(AUDITS_TABLE), known=FORMAT_VERSION)
