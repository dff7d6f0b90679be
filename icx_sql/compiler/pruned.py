"""A search through a tree. It gives the same tables as `plain.py`, and skips most pairs."""

from collections.abc import Iterator
from dataclasses import replace

from .assembly import Assembler, Part
from .descent import Descent
from .layout import Layout
from .plan import Planner
from .searches import Search, scoring
from .steps import Step, StepKind


class PrunedSearch:
    def __init__(self, planner: Planner, search: Search, layout: Layout) -> None:
        self._spec, self._dialect, self._search, self._layout = planner.spec, planner.dialect, search, layout
        self._build = planner.build.given(search.prefix, search=search, layout=layout)
        # `people` is a subquery of each step that reads it, unless `possible_comparators` stores it as a table.
        self._people = [] if search.unmeasured_limit else ["method/people"]
        # Each batch keeps its results and drops its temporary tables, so that no table ever holds every pair.
        self._results = ["neighbours", *(["scores"] if search.finds == "scores" else []), *search.also_finds]
        self._temporary = ["distances"] if self._dialect.materialized else ["pairs_within_reach", "distances"]
        # With `person`, neighbours are listed without shells, and comparators need no more than that list.
        self._has_shells = search.finds == "scores" or not search.has_persons
        self._temporary += ["shells"] if self._has_shells else []
        # With `person`, some steps have a template of the same name in another folder.
        self._folder = "search/persons" if search.has_persons else "search"

    def tree(self) -> Iterator[Step]:
        build, merged = self._build, [Part("search/merged_rows")]
        if self._search.has_persons:
            merged = [Part("search/merged_rows", "merged_by_person"), Part("search/persons/merged_rows")]
        if self._layout.has_pools:
            merged[-1] = merged[-1]._replace(alias="unpooled")
            merged.append(Part("search/with_pools", "merged_rows"))
        if self._search.unmeasured_limit:
            yield build.table(Part("method/people", "everyone"), Part("search/possible_comparators", "people"))
        yield build.table(*self._people, *merged, "search/sort_keys", "search/profiles")
        yield build.table("search/points")
        below = None
        for boxes in self._layout.tree:
            yield build.table("search/nodes", Part("search/boxes", boxes), children=below)
            below = boxes

    def pilot_query(self) -> str:
        """A trial of the search on a few queries, from all along the sort order."""
        build = self._build.given(in_batch=f"profile % {self._layout.pilot_stride} = 1")
        queries, descent = Part("search/queries", once=True), Descent(self._search, self._layout)
        return build.select(queries, *descent.parts, "search/pilot_counts", pair_lists=descent.pair_lists)

    def descent(self) -> Iterator[Step]:
        build, numbers = self._build, range(1, self._layout.batches + 1)
        yield build.table(*self._people, "search/members")
        yield build.table(f"{self._folder}/lowest_ids")
        finished = ["points", "profiles", "lowest_ids", "members", *([] if self._people else ["people"])]
        if self._search.has_persons and self._has_shells:
            yield build.table("search/persons/other_rows")
            finished.append("other_rows")
        for number in numbers:
            yield from (replace(step, batch=number) for step in self._batch(self._for_batch(number)))
        yield from map(build.drop, finished)
        if len(numbers) > 1:
            for name in self._results:
                yield from self._union_of_batches(name, numbers)

    def _for_batch(self, number: int) -> Assembler:
        own = [*self._temporary, *self._results] if self._layout.batches > 1 else []
        build = self._build.given(in_batch=self._layout.in_batch(number))
        return replace(build, renamed={name: f"{name}_{number}" for name in own})

    def _batch(self, build: Assembler) -> Iterator[Step]:
        descent = Descent(self._search, self._layout, self._layout.two_passes)
        within_reach = Part("search/pairs_within_reach", once=True, context={"pair_lists": descent.pair_lists})
        parts = [Part("search/queries"), *descent.parts, within_reach]
        if not self._dialect.materialized:
            # This engine would repeat the descent wherever the pairs are read, so they are stored.
            yield build.table(*parts)
            parts = parts[:1]
        distances, to_others = [Part("search/distances")], []
        if self._search.has_persons:
            to_others = [Part("search/query_rows"), *self._counted_once("search/persons/distances_to_others")]
        else:
            distances = self._counted_once("search/distances")
        yield build.table(*parts, Part("search/pairs_to_measure", once=True), *distances)
        if self._has_shells:
            yield build.table(*to_others, "search/shells")
        yield build.table("search/query_rows", f"{self._folder}/neighbours")
        if self._search.finds == "scores":
            yield build.table("search/query_rows", "search/counts", *scoring(self._spec))
        yield from (build.table("search/query_rows", f"search/{name}") for name in self._search.also_finds)
        yield from map(build.drop, self._temporary)

    def _counted_once(self, template: str) -> list[Part]:
        if not self._layout.has_pools:
            return [Part(template)]
        return [
            Part(template, "with_double_counts", once=True),
            Part("search/without_double_counts", Part(template).name),
        ]

    def _union_of_batches(self, name: str, numbers: range) -> Iterator[Step]:
        union = "\nUNION ALL ".join(f"SELECT * FROM {self._for_batch(n).table_name(name)}" for n in numbers)
        step_name, whole, purpose = self._build.step_name(name), self._build.table_name(name), "The batches together."
        kind: StepKind = "view" if len(numbers) <= self._dialect.most_batches_in_view else "table"
        yield Step(step_name, kind, purpose, union, self._dialect.create_scratch(whole, union, kind.upper()), whole)
        if kind == "table":
            yield from (replace(self._for_batch(n).drop(name), batch=n) for n in numbers)
