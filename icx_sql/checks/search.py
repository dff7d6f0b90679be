"""Find the stored neighbours of new rows, with the audit's own search."""

import math
from dataclasses import replace
from typing import Any

from msgspec.structs import replace as changed

from ..compiler.census import Census
from ..compiler.layout import Layout
from ..compiler.model import Model
from ..compiler.plain import plain_steps
from ..compiler.plan import Planner
from ..compiler.pruned import PrunedSearch
from ..compiler.searches import Search, scoring
from ..engines import Engine, Row
from ..errors import AuditError
from ..runs import run as runner
from ..storage.record import Record
from .scratch import execute, planner_for

# Every way of finding the neighbours gives the same result. Up to this many new rows, scanning for a shortlist costs
# less than building a tree. Up to this many pairs, comparing them all is quickest.
SCANNED_ROWS, PLAIN_PAIRS = 50, 300_000
# The queries in a batch of the pruned search, at a small k.
BATCH_ROWS = 5_000
# The tables that all of a check's searches read.
_SHARED = ("prepared_rows", "levels", "matched_levels", "new_people", "spans")


class NeighbourFinder:
    def __init__(self, engine: Engine, record: Record, new_rows: str) -> None:
        """`new_rows` is a table with the columns of `check/prepared_rows.sql`."""
        self._engine, self._tables, self._stored_rows = engine, record.tables(engine), record.facts["audited_rows"]
        # Each attribute's row of `N_attributes`.
        self.scales = {row["attribute"]: row for row in engine.rows(f"SELECT * FROM {self._tables['attributes']}")}
        self.model = model = _with_every_range(record, self.scales)
        self._categories = [field for field in model.weighted + model.within if field.type == "nominal"]
        planner = planner_for(engine, model, "check", {"prepared_rows": new_rows})
        self._shared = {name: planner.scratch[name] for name in _SHARED}
        self.build = planner.build.given(r=self._tables, categories=self._categories, scales=self.scales)
        self._code_new_rows()
        scored = engine.count(f"{self._tables['scores']} WHERE radius IS NOT NULL")
        self.usual_radius: float | None = self.ask("check/usual_radius", scored=scored)[0]["radius"]

    def ask(self, template: str, **context: Any) -> list[Row]:
        return self._engine.rows(self.build.select(template, **context))

    def neighbours(self) -> tuple[list[Row], list[Row]]:
        """The rows of `check/results.sql` and of `check/new_neighbours.sql`."""
        results, listed = [], []
        searched = f"{self._shared['new_people']} WHERE lacking_field IS NULL"
        # There is one search, unless some ordinals have levels that are not in their order.
        searches = self._engine.rows(f"SELECT unranked, count(*) AS n FROM {searched} GROUP BY unranked")
        for number, search in enumerate(searches):
            planner, counts = self._search(f"search_{number}", search["unranked"], search["n"])
            ties, _ = scoring(self.model.spec)
            results += self._engine.rows(planner.build.select(*counts, ties, "check/results"))
            listed += self._engine.rows(planner.build.select("check/new_neighbours"))
        return results, listed

    def _code_new_rows(self) -> None:
        table, model = self.build.table, self.model
        ordinals = [a for a in model.weighted if a.type == "ordinal" and self.scales[a.name]["missing"]]
        free_below = 0 if model.id_is_text else self._free_ids(self._engine.count(self._shared["prepared_rows"]))
        steps = [
            table("check/levels"),
            table("check/matched_levels"),
            table("check/new_people", free_below=free_below, ordinals_with_missing=ordinals),
            table("method/spans", t={"attributes": self._tables["attributes"]}),
        ]
        self._engine.run_all(steps)
        self._refuse_merged_strata()
        held = self._engine.rows(
            f"SELECT DISTINCT field FROM {self._shared['matched_levels']} WHERE holder IS NOT NULL"
        )
        self._recoded = [a for a in model.weighted if {"field": a.number} in held]

    def _refuse_merged_strata(self) -> None:
        """The audit stores only the number that `read_as` gives, which two strata can share."""
        for field in (field for field in self.model.within if field.stand_ins):
            shared = f"FROM {self._shared['levels']} WHERE field = {field.number} GROUP BY folded HAVING count(*) > 1"
            if self._engine.rows(f"SELECT folded {shared}"):
                raise AuditError("merged_strata", column=field.name)

    def _free_ids(self, needed: int) -> int:
        """A number such that the `needed` whole numbers just below it are no one's id."""
        top = 0
        while self._engine.count(f"{self._tables['codes']} WHERE id BETWEEN {top - needed} AND {top}"):
            top = 2 * (top - needed - 1)
        return top

    def _search(self, prefix: str, unranked: str, queries: int) -> tuple[Planner, list[str]]:
        """Run one search. Returns the planner that names its tables, and any template still needed for `counts`."""
        engine, model = self._engine, self.model
        planner = planner_for(engine, model, prefix, self._shared)
        search = replace(planner.searches.all[0], queries="is_new", candidates="NOT is_new", also_finds=("counts",))
        planner.build = build = planner.build.given(r=self._tables, search=search, usual_radius=self.usual_radius)
        engine.run(build.table("check/queries", unranked_key=unranked))
        fields = [a for a in model.weighted if str(a.number) in unranked.split()]
        stored = build.select("check/stored_people", recoded=self._recoded, unranked=fields)
        execute(engine, engine.dialect.create_scratch(planner.scratch["stored_people"], stored, "VIEW"))

        candidates, pairs = "stored_people", queries * self._stored_rows
        if queries <= SCANNED_ROWS:
            engine.run(build.table("check/shortlist"))
            candidates, pairs = "shortlist", queries * engine.count(planner.scratch["shortlist"])
        engine.run(build.table("check/coded", candidates=candidates))
        if model.scale.is_amount and engine.rows(build.select("method/amount_problems")):
            raise AuditError("new_amount_too_large", column=model.outcome.name)
        if pairs <= PLAIN_PAIRS:
            engine.run_all(plain_steps(planner, search))
            return planner, ["method/counts"]
        self._descend(planner, search, queries)
        return planner, []

    def _descend(self, planner: Planner, search: Search, queries: int) -> None:
        engine, tuning, spec = self._engine, runner.TUNING, planner.spec
        engine.run(planner.build.table("prepare/attributes"))
        census = Census.of(engine.rows(planner.census_query(tuning.rare_people)))
        layout = Layout(search, spec, census, engine.dialect, tuning, engine.workers)
        # The layout assumes that every row is a query. Here only the new ones are.
        layout.batches = min(layout.batches, math.ceil(layout.batches_for(queries, BATCH_ROWS)))
        pruned = PrunedSearch(planner, search, layout)
        with engine.configured(dict(engine.dialect.search_settings)):
            engine.run_all(runner.scheduled((*pruned.tree(), *pruned.descent()), self._stored_rows))


def _with_every_range(record: Record, scales: dict[str, Row]) -> Model:
    """The audit's model with a range for every number. Its spec has none for one that never varied, or was missing."""
    attributes = dict(record.spec.attributes or {})
    for name, attribute in attributes.items():
        if attribute.type == "numeric":
            attributes[name] = changed(attribute, range=(scales[name]["low"] or 0.0, scales[name]["high"] or 0.0))
    return Model(changed(record.spec, attributes=attributes), record.model.columns)
