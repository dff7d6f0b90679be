"""Turn a model into steps: prepare the rows, search, and publish the results."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

from ..dialects import Dialect
from ..version import FORMAT_VERSION, VERSION
from .layout import Census, Layout, Tuning
from .model import Field, Model
from .relations import AUDITS_TABLE, RELATIONS, ownership_mark
from .templates import purpose, render

StepKind = Literal["table", "batch", "view", "check", "drop", "result", "register", "setting"]


@dataclass(frozen=True)
class Step:
    """A named part of a run. Adjacent batches may run together. A check fails if its query has rows."""

    name: str
    kind: StepKind
    purpose: str
    select: str
    statements: list[str]

    def as_sql(self) -> str:
        return f"-- {self.name}: {self.purpose}\n" + "".join(f"{sql};\n" for sql in self.statements)


@dataclass(frozen=True)
class Search:
    """Queries against candidates. Both are conditions on the coded rows."""

    attributes: list[Field]
    prefix: str = ""
    queries: str = "TRUE"
    candidates: str = "TRUE"

    @property
    def everyone(self) -> bool:
        return self.queries == self.candidates == "TRUE"


class Names:
    """`names.scores` in a template is that relation's name in SQL."""

    def __init__(self, resolve: Callable[[str], str]) -> None:
        self._resolve = resolve

    def __getitem__(self, name: str) -> str:
        return self._resolve(name)


def result_names(dialect: Dialect, audit_name: str) -> Names:
    return Names(lambda relation: dialect.result_name(f"{audit_name}_{relation}"))


def as_sql(steps: Iterable[Step]) -> str:
    return "\n".join(step.as_sql() for step in steps)


class Planner:
    def __init__(self, model: Model, dialect: Dialect, source_relation: str) -> None:
        self.model, self.spec, self.dialect = model, model.spec, dialect
        self.scratch = Names(lambda name: source_relation if name == "raw" else dialect.scratch_name(name))

    def select(self, template: str, **context: Any) -> str:
        defaults = {"t": self.scratch, "r": result_names(self.dialect, self.spec.name)}
        return render(template, self.dialect, model=self.model, spec=self.spec, **defaults | context)

    def guard(self) -> Step:
        names = [f"{self.spec.name}_{relation}" for relation in RELATIONS]
        select = self.select("3_results/0_guard", relation_names=names, mark=ownership_mark(self.spec.name))
        return self._check("ownership", purpose("3_results/0_guard"), select)

    def prepare(self) -> Iterator[Step]:
        if any(column.reading for column in self.model.columns):
            yield self._check("strays", purpose("1_prepare/1_strays"), self.select("1_prepare/1_strays"))
        for template in ("2_source", "3_levels", "4_coded", "5_attributes", "6_notices"):
            yield self._table(template[2:], f"1_prepare/{template}")
        errors = f"SELECT message FROM {self.scratch['notices']} WHERE severity = 'error'"
        yield self._check("problems", "Stop if the data cannot be audited.", errors)
        yield self._table("record", "1_prepare/7_record", spec_pieces=self._spec_pieces())
        yield self._table("groups", "1_prepare/9_groups")

    def census_query(self) -> str:
        return self.select("1_prepare/8_census")

    def search(self, census: Census, tuning: Tuning, workers: int) -> Iterator[Step]:
        for search in (Search(self.model.weighted), *self._situation_searches()):
            yield from self._search(
                search, Layout(search.attributes, census, self.spec.k, self.dialect, tuning, workers)
            )

    def _situation_searches(self) -> Iterator[Search]:
        for field in self.model.tested:
            for side, condition in (("unprivileged", "NOT privileged"), ("privileged", "privileged")):
                codes = f"SELECT code FROM {self.scratch['groups']} WHERE field = {field.number} AND {condition}"
                prefix = f"{side}_{field.number}_"
                yield Search(self.model.unprotected, prefix, "outcome = 0", f"{field.slot} IN ({codes})")

    def summarise(self) -> Iterator[Step]:
        yield self._table("tallies", "3_results/0_tallies")
        yield self._table("comparisons", "3_results/0_comparisons")

    def _search(self, search: Search, layout: Layout) -> Iterator[Step]:
        def own(name: str) -> str:
            return name if name in ("coded", "attributes") else search.prefix + name

        def table(name: str, template: str, kind: StepKind = "table", **context: Any) -> Step:
            names = Names(lambda name: self.scratch[own(name)])
            context |= {"t": names, "search": search, "layout": layout}
            return self._table(own(name), f"2_search/{template}", kind, **context)

        yield table("spans", "1_spans")
        yield table("profiles", "2_profiles")
        yield table("points", "3_points")
        for level in range(1, layout.levels + 1):
            yield table(f"boxes_{level}", "4_boxes", level=level)

        batches = [f"shells_{batch + 1}" for batch in range(layout.batches)]
        for batch, name in enumerate(batches):
            yield table(name, "6_shells", "batch", in_batch=f"run % {layout.batches} = {batch}")
        union = "\nUNION ALL ".join(f"SELECT * FROM {self.scratch[own(name)]}" for name in batches)
        statements = self.dialect.create_scratch_view(self.scratch[own("shells")], union)
        yield Step(own("shells"), "view", "The batches together.", union, statements)

        yield table("members", "7_members")
        last = [table("scores", "9_scores"), table("neighbours", "8_neighbours")]
        yield from reversed(last) if self.spec.ties == "first" else last

    def results(self) -> Iterator[Step]:
        for relation, (kind, description, _) in RELATIONS.items():
            template, name = f"3_results/{relation}", f"{self.spec.name}_{relation}"
            select = self.select(template, pairs=None)
            comment = f"{ownership_mark(self.spec.name)} {description}"
            statements = self.dialect.create_result(kind, self.dialect.result_name(name), select, comment)
            yield Step(name, "result", purpose(template), select, statements)

    def drop_results(self) -> Step:
        names = result_names(self.dialect, self.spec.name)
        drops = [self.dialect.drop(info.kind, names[relation]) for relation, info in reversed(RELATIONS.items())]
        return Step("replace", "drop", "Remove the earlier audit of this name.", "", drops)

    def drop_scratch(self, steps: list[Step]) -> Step:
        kinds = {"table": "TABLE", "batch": "TABLE", "view": "VIEW"}
        drops = [self.dialect.drop(kinds[s.kind], self.scratch[s.name]) for s in steps[::-1] if s.kind in kinds]
        return Step("tidy", "drop", "Remove the scratch tables.", "", drops)

    def audit_row(self, source_label: str, sql_that_ran: str) -> str:
        return self.select(
            "3_results/audits",
            format_version=FORMAT_VERSION,
            version=VERSION,
            source_label=source_label,
            declared_json=json.dumps(self.spec.to_dict()),
            columns_json=json.dumps({column.name: column.kind for column in self.model.columns}),
            sql_that_ran=sql_that_ran,
        )

    def register(self, source_label: str, sql_that_ran: str) -> list[Step]:
        table, row = self.dialect.result_name(AUDITS_TABLE), self.audit_row(source_label, sql_that_ran)
        create = self.dialect.create_register(table, self.audit_row("", ""), "icx-sql: one row for each audit.")
        replace = self.dialect.replace_registered(table, self.spec.name, row)
        return [
            Step(f"{AUDITS_TABLE} table", "register", "The list of this database's audits.", "", create),
            self.format_check(),
            Step(AUDITS_TABLE, "register", purpose("3_results/audits"), row, replace),
        ]

    def format_check(self) -> Step:
        select = newer_format_query(self.dialect)
        return self._check("format", purpose("3_results/0_format"), select)

    def _table(self, name: str, template: str, kind: StepKind = "table", **context: Any) -> Step:
        select = self.select(template, **context)
        return Step(name, kind, purpose(template), select, self.dialect.create_scratch(self.scratch[name], select))

    def _check(self, name: str, why: str, select: str) -> Step:
        return Step(name, "check", why, select, [self.dialect.raise_if_any(select)])

    def _spec_pieces(self) -> list[tuple[str, int]]:
        """The spec as JSON, cut where SQL fills in the range of the attribute at a position (0 for none)."""
        plain = self.spec.to_dict()
        observed = [a for a in self.model.attributes if a.type == "numeric" and not a.attribute.range]
        for attribute in observed:
            plain["attributes"][attribute.name]["range"] = "\0"
        pieces = json.dumps(plain).split(json.dumps("\0"))
        return list(zip(pieces, [*(a.number for a in observed), 0], strict=True))


def newer_format_query(dialect: Dialect) -> str:
    return render("3_results/0_format", dialect, audits=dialect.result_name(AUDITS_TABLE), known=FORMAT_VERSION)
