"""A search through a tree, which gives what `plain.py` gives and skips most pairs."""

from collections.abc import Iterator
from dataclasses import replace

from .assembly import Assembler, Part
from .descent import Descent
from .layout import Layout
from .plan import Planner
from .searches import Search, scoring
from .steps import Step


class PrunedSearch:
    def __init__(self, planner: Planner, search: Search, layout: Layout) -> None:
        self._spec, self._dialect, self._layout = search.under(planner.spec), planner.dialect, layout
        self._search = search
        self._build = planner.build.given(search.prefix, search=search, layout=layout, spec=self._spec)
        # Who takes part is a subquery, unless it is worth a table.
        self._people = [] if search.unseen_limit else ["method/people"]
        # The tables that each batch leaves, and those that it frees, so that no table ever holds every pair.
        self._found = ["neighbours", *(["scores"] if search.finds == "scores" else []), *search.also_finds]
        self._passing = ["distances"] if self._dialect.materialized else ["pairs_within_reach", "distances"]
        # With `person`, neighbours are listed without shells, and comparators need no more than that list.
        self._has_shells = search.finds == "scores" or not search.has_persons
        self._passing += ["shells"] if self._has_shells else []
        # Some steps have another form for people with several rows.
        self._folder = "search/persons" if search.has_persons else "search"

    def tree(self) -> Iterator[Step]:
        build, alike = self._build, [Part("search/merged_rows")]
        if self._search.has_persons:
            alike = [Part("search/merged_rows", "merged_by_person"), Part("search/persons/merged_rows")]
        if self._layout.has_pools:
            alike[-1] = alike[-1]._replace(alias="unpooled")
            alike.append(Part("search/with_pools", "merged_rows", context={"rows": "unpooled"}))
        if self._search.unseen_limit:
            contenders = Part("search/possible_comparators", "people", context={"people": "everyone"})
            yield build.table(Part("method/people", "everyone"), contenders)
        yield build.table(*self._people, *alike, "search/sort_keys", "search/profiles")
        yield build.table("search/points")
        below = None
        for boxes in self._layout.tree:
            nodes = Part("search/parent_boxes" if below else "search/leaf_boxes", "nodes")
            yield build.table(nodes, Part("search/boxes", boxes), children=below)
            below = boxes

    def pilot_query(self) -> str:
        queries, descent = Part("search/pilot_queries", "queries", once=True), Descent(self._search, self._layout)
        return self._build.select(queries, *descent.parts, "search/pilot_counts", rounds=descent.compared)

    def descent(self) -> Iterator[Step]:
        build, numbers = self._build, range(1, self._layout.batches + 1)
        yield build.table(*self._people, "search/members")
        yield build.table(f"{self._folder}/lowest_ids")
        served = ["points", "profiles", "lowest_ids", "members", *([] if self._people else ["people"])]
        if self._search.has_persons and self._has_shells:
            yield build.table("search/persons/other_rows")
            served.append("other_rows")
        for number in numbers:
            yield from (replace(step, batch=number) for step in self._batch(self._for_batch(number)))
        yield from map(build.drop, served)
        if len(numbers) > 1:
            for name in self._found:
                yield from self._together(name, numbers)

    def _for_batch(self, number: int) -> Assembler:
        own = [*self._passing, *self._found] if self._layout.batches > 1 else []
        build = self._build.given(in_batch=self._layout.in_batch(number))
        return replace(build, renamed={name: f"{name}_{number}" for name in own})

    def _batch(self, build: Assembler) -> Iterator[Step]:
        descent = Descent(self._search, self._layout, self._layout.takes_turns)
        near = Part("search/pairs_within_reach", once=True, context={"rounds": descent.compared})
        parts = [Part("search/queries"), *descent.parts, near]
        if not self._dialect.materialized:
            # This engine would repeat the descent wherever `near` is read, so that becomes a table.
            yield build.table(*parts)
            parts = parts[:1]
        yield build.table(*parts, Part("search/pairs_to_measure", once=True), *self._measuring())
        if self._has_shells:
            yield build.table(*self._without_own_rows(), "search/shells")
        yield build.table("search/query_rows", f"{self._folder}/neighbours")
        if self._search.finds == "scores":
            yield build.table("search/query_rows", "search/counts", *scoring(self._spec))
        yield from (build.table("search/query_rows", f"search/{name}") for name in self._search.also_finds)
        yield from map(build.drop, self._passing)

    def _measuring(self) -> list[Part]:
        measured = Part("search/distances")
        return [measured] if self._search.has_persons else self._counted_once(measured)

    def _without_own_rows(self) -> list[Part]:
        if not self._search.has_persons:
            return []
        return [Part("search/query_rows"), *self._counted_once(Part("search/persons/distances_to_others"))]

    def _counted_once(self, pairs: Part) -> list[Part]:
        if not self._layout.has_pools:
            return [pairs]
        counted = Part("search/without_double_counts", pairs.name, context={"pairs": "with_pools"})
        return [Part(pairs.template, "with_pools", once=True), counted]

    def _together(self, name: str, numbers: range) -> Iterator[Step]:
        union = "\nUNION ALL ".join(f"SELECT * FROM {self._for_batch(n).table_name(name)}" for n in numbers)
        step_name, whole, purpose = self._build.step_name(name), self._build.table_name(name), "The batches together."
        if len(numbers) <= self._dialect.most_batches_in_view:
            yield Step(step_name, "view", purpose, union, self._dialect.create_scratch_view(whole, union), whole)
        else:
            yield Step(step_name, "table", purpose, union, self._dialect.create_scratch(whole, union), whole)
            yield from (replace(self._for_batch(n).drop(name), batch=n) for n in numbers)
