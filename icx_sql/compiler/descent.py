"""The subqueries that lead from a batch of queries, down the tree, to the pairs whose distance is estimated."""

from .assembly import Part
from .layout import CLOSEST_LEAVES, CLOSEST_PARENTS, Layout
from .searches import Search


class Descent:
    """Each query gets a reach, which some rounds may shorten. Then it is paired with everyone within that reach.

    The methods that add a subquery return its name, for the next one to read.
    """

    def __init__(self, search: Search, layout: Layout, two_passes: bool = False) -> None:
        self._layout, self._round = layout, 0
        self.parts = [Part("search/reaches")]
        # The names of the subqueries that together hold the pairs.
        self.pair_lists: list[str] = []
        if layout.tree:
            self._descend(search, two_passes)
        else:
            self.pair_lists.append(self._add("search/all_pairs", "candidate_pairs"))
        if layout.has_pools:
            self.pair_lists.append(self._add("search/rare_level_pairs", "rare_level_pairs"))

    def _descend(self, search: Search, two_passes: bool) -> None:
        tree = self._layout.tree
        # The candidates sorted beside a query may all be beyond its limits, or be its own person.
        if search.limits or search.has_persons:
            for height in range(1, len(tree)):
                self._shorten_from_levels(tree[:height])
        # A query that is no candidate may be sorted far from its neighbours, and then its first reach is long.
        if not search.everyone and len(tree) > 1:
            self._shorten_from_closest_boxes()
        leaves = self._first_pass() if two_passes else self._go_down("reaches", tree)
        self.pair_lists.append(self._add("search/candidate_pairs", "candidate_pairs", leaves=leaves))

    def _first_pass(self) -> str:
        """Compare the closer leaves, and shorten the reaches. Returns the leaves that are left for a second pass."""
        reaches = self._next_round()
        leaves = self._go_down(reaches, self._layout.tree)
        self._add("search/leaves_by_pass", "leaves_by_pass", once=True, leaves=leaves)
        leaves = self._add("search/leaves_of_pass", reaches=reaches, is_first=True)
        pairs = self._add("search/first_pass_pairs", once=True, pairs=self._pair_with(leaves))
        self.pair_lists.append(pairs)
        self._shorten(reaches, pairs)
        return self._add("search/leaves_of_pass", reaches="reaches", is_first=False)

    def _shorten_from_levels(self, levels: list[str]) -> None:
        reaches = self._next_round()
        leaves = self._add("search/leaves_within_limits", reaches=reaches, levels=levels)
        self._shorten(reaches, self._pair_with(leaves))

    def _shorten_from_closest_boxes(self) -> None:
        reaches, (lowest, *upper) = self._next_round(), self._layout.tree
        parents = self._go_down(reaches, upper)
        parents = self._add("search/closest_boxes", boxes=parents, reaches=reaches, count=CLOSEST_PARENTS)
        leaves = self._go_down(parents, [lowest])
        leaves = self._add("search/closest_boxes", boxes=leaves, reaches=reaches, count=CLOSEST_LEAVES)
        self._shorten(reaches, self._pair_with(leaves))

    def _next_round(self) -> str:
        """Number the latest reaches, so that the shorter ones can take the name `reaches`."""
        self._round += 1
        self.parts[-1] = self.parts[-1]._replace(alias=f"reaches_{self._round}", once=True)
        return self.parts[-1].name

    def _go_down(self, above: str, levels: list[str]) -> str:
        for boxes in reversed(levels):
            is_root = boxes == self._layout.tree[-1]
            above = self._add("search/boxes_within_reach", above=above, boxes=boxes, is_root=is_root)
        return above

    def _pair_with(self, leaves: str) -> str:
        return self._add("search/candidate_pairs", leaves=leaves)

    def _shorten(self, reaches: str, pairs: str) -> None:
        self._add("search/shorter_reaches", "reaches", reaches=reaches, pairs=pairs)

    def _add(self, template: str, name: str = "", once: bool = False, **context: object) -> str:
        name = name or f"{template.removeprefix('search/')}_{len(self.parts)}"
        self.parts.append(Part(template, name, once, context))
        return name
