"""The steps that replace an audit's relations and its row of `icx_audits`."""

import json
from dataclasses import replace

from ..compiler.plan import Planner
from ..compiler.steps import Names, Step, result_names
from ..compiler.tables import AUDITS_TABLE, ownership_mark
from ..compiler.templates import purpose
from ..findings import TABLES
from ..version import FORMAT_VERSION, UNFINISHED, VERSION


class Publication:
    def __init__(self, planner: Planner, source_label: str) -> None:
        self.planner, self.dialect, self.name = planner, planner.dialect, planner.spec.name
        self._label = source_label
        self._final = result_names(self.dialect, self.name)
        self._register = self.dialect.result_name(AUDITS_TABLE)

    def guard(self) -> Step:
        """Refuse to replace a table that this audit did not create."""
        names, mark = [f"{self.name}_{relation}" for relation in TABLES], ownership_mark(self.name)
        return self.planner.build.check("results/guard", "ownership", relation_names=names, mark=mark)

    def register_checks(self) -> list[Step]:
        """Refuse a database of a later release, and a name that differs from a stored one only in case."""
        return [
            self.planner.build.check("results/format", audits=self._register, known=FORMAT_VERSION),
            self.planner.build.check("results/namesake", audits=self._register),
        ]

    def replacement(self, is_script: bool = False) -> list[Step]:
        """The steps that drop the earlier results and create the new ones. `register` must follow them."""
        create = self.dialect.create_register(self._register, self.audit_row(""), "icx-sql: one row for each audit.")
        register = Step(f"{AUDITS_TABLE} table", "register", "The list of this database's audits.", "", create)
        if is_script and (probes := self.dialect.probes(self.name, TABLES)):
            # These read the list of audits, so that is created first.
            checks = [register, Step("ownership", "register", "Stop if a name is taken.", "", probes)]
        else:
            checks = [self.guard(), register]
        checks += self.register_checks()
        drops = []
        for relation, info in reversed(TABLES.items()):
            drops += self.dialect.drop_result(info.kind, f"{self.name}_{relation}")
        drop = Step("replace", "drop", "Remove the earlier audit of this name.", "", drops)
        if self.dialect.transactional:
            return [*checks, drop, *map(self._final_result, TABLES)]

        # With no transactions, build the tables under other names, and mark the audit unfinished during the swap.
        tables = [relation for relation, info in TABLES.items() if info.kind == "TABLE"]
        staged = Names(lambda relation: self.dialect.staged_name(f"new_{relation}"))
        renames = [self.dialect.rename(staged[relation], self._final[relation]) for relation in tables]
        return [
            *(replace(self.result(relation, staged), table=staged[relation]) for relation in tables),
            *checks,
            self.register("", UNFINISHED),
            drop,
            Step("switch", "register", "Give the new tables their names.", "", renames),
            *(self._final_result(relation) for relation in TABLES if relation not in tables),
        ]

    def _final_result(self, relation: str) -> Step:
        in_view = Names(lambda other: self.dialect.name_in_view(f"{self.name}_{other}"))
        return self.result(relation, self._final, in_view if TABLES[relation].kind == "VIEW" else None)

    def result(self, relation: str, names: Names, reading: Names | None = None) -> Step:
        """Create one result under `names`. It reads the other results under `reading`, if that is given."""
        table, model = TABLES[relation], self.planner.model
        templates = table.query if table.applies(model) else ("results/empty",)
        select = self.planner.build.select(*templates, r=reading or names, relation=relation, table=table)
        comment = f"{ownership_mark(self.name)} {table.description}"
        statements = self.dialect.create_result(table.kind, names[relation], select, comment)
        return Step(f"{self.name}_{relation}", "result", table.description, select, statements, templates=templates)

    def audit_row(self, sql_that_ran: str, format_version: int = FORMAT_VERSION) -> str:
        return self.planner.build.select(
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
