"""The subqueries that lead from a batch of queries to the candidates that they are compared with."""

from .assembly import Part
from .layout import Layout
from .searches import Search


class Descent:
    """A query's reach is guessed, in one round or several, and then it descends with the shortest."""

    def __init__(self, search: Search, layout: Layout, takes_turns: bool = False) -> None:
        self._layout, self._takes_turns, self._round = layout, takes_turns, 0
        self.parts = [Part("search/reaches")]
        # The names of the parts that hold pairs.
        self.compared = self._descend(search) if layout.tree else [self._add("search/all_pairs", "candidate_pairs")]
        if layout.has_pools:
            self.compared.append(self._add("search/rare_level_pairs", "rare_level_pairs"))

    def _descend(self, search: Search) -> list[str]:
        layout = self._layout
        # Whoever is beside a query may be beyond its limits, or be its own person.
        if search.limits or search.has_persons:
            for height in range(1, len(layout.tree)):
                self._look_further(height)
        if layout.promising and len(layout.tree) > 1:
            self._try_promising_boxes(*layout.promising)
        if self._takes_turns:
            return self._compare_in_turns()
        return [self._compare(self._down("reaches", layout.tree, from_roots=True), "candidate_pairs")]

    def _compare_in_turns(self) -> list[str]:
        reaching = self._next_round()
        self._add(
            "search/leaves_by_pass", "leaves_by_pass", kept=self._down(reaching, self._layout.tree, from_roots=True)
        )
        self._keep_last()
        compared = self._compare(self._add("search/leaves_of_pass", reaching=reaching, is_first=True))
        first = self._add("search/first_pass_pairs", compared=compared)
        self._keep_last()
        self._add("search/shorter_reaches", "reaches", reaching=reaching, compared=first)
        return [
            first,
            self._compare(self._add("search/leaves_of_pass", reaching="reaches", is_first=False), "candidate_pairs"),
        ]

    def _look_further(self, height: int) -> None:
        reaching = self._next_round()
        levels = self._layout.tree[:height]
        self._shorten(reaching, self._add("search/leaves_within_limits", reaching=reaching, levels=levels))

    def _try_promising_boxes(self, box_count: int, leaf_count: int) -> None:
        reaching, (leaves, *upper) = self._next_round(), self._layout.tree
        kept = self._down(reaching, upper, from_roots=True)
        best = self._add("search/closest_boxes", kept=kept, reaching=reaching, count=box_count)
        kept = self._down(best, [leaves], from_roots=False)
        self._shorten(reaching, self._add("search/closest_boxes", kept=kept, reaching=reaching, count=leaf_count))

    def _next_round(self) -> str:
        """The reaches so far are read more than once, and give up their name to the next round's."""
        self._round += 1
        self.parts[-1] = self.parts[-1]._replace(alias=f"reaches_{self._round}", once=True)
        return self.parts[-1].name

    def _down(self, above: str, levels: list[str], from_roots: bool) -> str:
        for boxes in reversed(levels):
            above = self._add(
                "search/boxes_within_reach", above=above, boxes=boxes, is_root=from_roots and boxes == levels[-1]
            )
        return above

    def _shorten(self, reaching: str, leaves: str) -> None:
        self._add("search/shorter_reaches", "reaches", reaching=reaching, compared=self._compare(leaves))

    def _compare(self, leaves: str, name: str = "") -> str:
        return self._add("search/candidate_pairs", name, leaves=leaves)

    def _keep_last(self) -> None:
        self.parts[-1] = self.parts[-1]._replace(once=True)

    def _add(self, template: str, name: str = "", **context: object) -> str:
        name = name or f"{template.removeprefix('search/')}_{len(self.parts)}"
        self.parts.append(Part(template, name, context=context))
        return name
