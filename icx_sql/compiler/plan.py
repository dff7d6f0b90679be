"""Turn a model into the steps that prepare the rows, search, and sum up, all in scratch tables."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal

from ..dialects import Dialect
from .layout import Layout, Tuning
from .model import Field, Model
from .templates import purpose, render

StepKind = Literal["table", "batch", "view", "check", "drop", "result", "register", "setting"]

# Scratch tables and their templates, in waves: the tables of one wave do not read each other.
_PREPARATION = (
    {"source": "2_source"},
    {"levels": "3_levels", "fingerprint": "3_fingerprint"},
    {"coded": "4_coded"},
    {"attributes": "5_attributes", "group_names": "9_groups"},
)
SUMMARIES = (
    {"tallies": "0_tallies", "opposite": "opposite"},
    {"parity": "parity", "groups": "groups", "sweep": "sweep", "comparisons": "0_comparisons"},
)


@dataclass(frozen=True)
class Step:
    """A named part of a run. A check fails if its query has rows."""

    name: str
    kind: StepKind
    purpose: str
    select: str
    statements: list[str]
    # Whether it may run at the same time as the step before.
    alongside: bool = False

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


def _together(steps: Iterable[Step]) -> Iterator[Step]:
    return (replace(step, alongside=number > 0) for number, step in enumerate(steps))


class Planner:
    def __init__(self, model: Model, dialect: Dialect, source_relation: str, scratch: Names | None = None) -> None:
        self.model, self.spec, self.dialect = model, model.spec, dialect.for_audit(model.spec.name)
        own = scratch or Names(self.dialect.scratch_name)
        self.scratch = Names(lambda name: source_relation if name == "raw" else own[name])

    def select(self, template: str, **context: Any) -> str:
        defaults = {"t": self.scratch}
        return render(template, self.dialect, model=self.model, spec=self.spec, **defaults | context)

    def prepare(self) -> Iterator[Step]:
        if any(column.may_have_strays for column in self.model.columns):
            yield self.check("strays", purpose("1_prepare/1_strays"), self.select("1_prepare/1_strays"))
        for wave in _PREPARATION:
            yield from _together(self._table(name, f"1_prepare/{template}") for name, template in wave.items())
        record = self._table("record", "1_prepare/7_record", spec_pieces=self._spec_pieces())
        yield from _together([self._table("notices", "1_prepare/6_notices"), record])
        errors = f"SELECT message FROM {self.scratch['notices']} WHERE severity = 'error'"
        yield self.check("problems", "Stop if the data cannot be audited.", errors)

    def census_query(self, tuning: Tuning) -> str:
        return self.select("1_prepare/8_census", rare_people=tuning.rare_people)

    def searches(self) -> Iterator[Search]:
        yield Search(self.model.weighted)
        for field in self.model.tested:
            for side, condition in (("unprivileged", "NOT privileged"), ("privileged", "privileged")):
                codes = f"SELECT code FROM {self.scratch['group_names']} WHERE field = {field.number} AND {condition}"
                prefix = f"{side}_{field.number}_"
                yield Search(self.model.unprotected, prefix, "outcome = 0", f"{field.slot} IN ({codes})")

    def tree(self, search: Search, layout: Layout) -> Iterator[Step]:
        for name, template in (("spans", "1_spans"), ("profiles", "2_profiles"), ("points", "3_points")):
            yield self._search_table(search, layout, name, template)
        for level in range(1, layout.levels + 1):
            yield self._search_table(search, layout, f"boxes_{level}", "4_boxes", level=level)

    def pilot_query(self, search: Search, layout: Layout) -> str:
        return self._search_table(search, layout, "pilot", "5_pilot", stride=layout.pilot_stride).select

    def descent(self, search: Search, layout: Layout) -> Iterator[Step]:
        table = partial(self._search_table, search, layout)
        in_batch = f"{self.dialect.divide('run', layout.merged_runs)} % {layout.batches} = "
        batches = []
        for batch in range(layout.batches):
            context = {"in_batch": f"{in_batch}{batch}", "near": None}
            if not self.dialect.materialized:
                yield (near := table(f"near_{batch + 1}", "5_near", **context))
                context["near"] = self.scratch[near.name]
            batches.append(replace(table(f"shells_{batch + 1}", "6_shells", **context), kind="batch"))
        yield from _together([*batches, table("members", "7_members")])
        yield Step(
            f"{search.prefix}tree",
            "drop",
            "Free the points.",
            "",
            [self.dialect.drop("TABLE", self.scratch[f"{search.prefix}points"])],
        )
        union = "\nUNION ALL ".join(f"SELECT * FROM {self.scratch[batch.name]}" for batch in batches)
        name = f"{search.prefix}shells"
        yield Step(
            name, "view", "The batches together.", union, self.dialect.create_scratch_view(self.scratch[name], union)
        )
        scores, neighbours = table("scores", "9_scores"), table("neighbours", "8_neighbours")
        yield from [neighbours, scores] if self.spec.ties == "first" else _together([neighbours, scores])

    def _search_table(self, search: Search, layout: Layout, name: str, template: str, **context: Any) -> Step:
        names = Names(lambda name: self.scratch[name if name in ("coded", "attributes") else search.prefix + name])
        return self._table(
            search.prefix + name, f"2_search/{template}", t=names, search=search, layout=layout, **context
        )

    def summarise(self) -> Iterator[Step]:
        for wave in SUMMARIES:
            yield from _together(self._table(name, f"3_results/{template}") for name, template in wave.items())

    def drop_scratch(self, steps: list[Step]) -> Step:
        kinds = {"table": "TABLE", "batch": "TABLE", "view": "VIEW"}
        drops = [self.dialect.drop(kinds[s.kind], self.scratch[s.name]) for s in steps[::-1] if s.kind in kinds]
        return Step("tidy", "drop", "Remove the scratch tables.", "", drops)

    def _table(self, name: str, template: str, **context: Any) -> Step:
        select = self.select(template, **context)
        return Step(name, "table", purpose(template), select, self.dialect.create_scratch(self.scratch[name], select))

    def check(self, name: str, why: str, select: str) -> Step:
        return Step(name, "check", why, select, [self.dialect.raise_if_any(select)])

    def _spec_pieces(self) -> list[tuple[str, int]]:
        """The spec as JSON, cut where SQL fills in the range of the attribute at a position (0 for none)."""
        plain = self.spec.to_dict()
        observed = [a for a in self.model.attributes if a.type == "numeric" and not a.attribute.range]
        for attribute in observed:
            plain["attributes"][attribute.name]["range"] = "\0"
        pieces = json.dumps(plain).split(json.dumps("\0"))
        return list(zip(pieces, [*(a.number for a in observed), 0], strict=True))
