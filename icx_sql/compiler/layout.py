"""The shape of a pruned search: its points, tree and batches. It affects speed, never results."""

import math
from dataclasses import dataclass

from ..dialects import Dialect
from ..spec import Spec
from .census import Census, Pilot
from .fields import WORD_BITS
from .masks import Mask, MaskMember, packed
from .ordering import SortOrder
from .searches import Search

MAX_ROOTS, MAX_BATCHES, STRIPE_LEAVES = 24, 1024, 16
# A first reach comes from a run of this many adjacent leaves, or of this many profiles for each neighbour if more.
RUN_LEAVES, RUN_PER_NEIGHBOUR = 3, 10
# To shorten a long reach, a query looks into this many of the leaves' parents, and then into this many leaves.
CLOSEST_PARENTS, CLOSEST_LEAVES = 4, 6
# Below this many pairs times attributes, even comparing everyone is quick.
WORTH_A_PILOT = 4e10
PILOT_QUERIES = 64
# The tree is used only if it leaves less than this share of all pairs. Each pair costs twice as much through it.
TREE_PAYS_BELOW = 0.3
# Further than any two people can be apart.
NO_LIMIT = 1e30


@dataclass(frozen=True)
class Tuning:
    leaf_size: int = 32
    fan_out: int = 10
    # With fewer rows than this, planning a descent takes longer than comparing all pairs.
    smallest_tree: int = 1_500
    # The queries in a batch, at a small k. A batch's memory grows with k, so it then gets fewer.
    batch_rows: int = 32_000
    # In a nominal with many levels, one held by at most this many people is rare.
    rare_people: int = 200
    # Up to this many batches, each reads all the candidates, since filtering them would save nothing.
    few_batches: int = 4


class Layout:
    def __init__(
        self, search: Search, spec: Spec, census: Census, dialect: Dialect, tuning: Tuning, workers: int
    ) -> None:
        self._search, self._k, self._dialect, self._tuning = search, spec.k, dialect, tuning
        self.furthest = NO_LIMIT if search.max_distance is None else search.max_distance
        # This many profiles hold k people besides any query.
        self.needed = spec.k if search.finds != "scores" or search.has_persons else spec.k + 1
        self.attributes = [census.narrowed(attribute) for attribute in search.attributes]
        self.order = SortOrder(self.attributes, census.rows, bool(search.limits))
        self._choose_points()
        self._choose_precision(dialect)
        self._choose_tree(census, tuning)
        self._workers = workers if self.tree else 1
        # Without a tree all pairs are compared, so pools would save nothing.
        self.has_pools = bool(self.wide and self.tree)
        # Until a pilot has counted the profiles, there may be as many as rows.
        self._profiles = self._rows = census.rows
        self._set_batches(self._batches_by_size())

        self.pilot_stride = None
        count = len(self.attributes)
        if self.tree and (census.rows**2 * count > WORTH_A_PILOT or count > 24):
            # An odd stride does not keep landing on the same place in the leaves.
            self.pilot_stride = (census.rows // PILOT_QUERIES | 1) + 2

    def _choose_points(self) -> None:
        self.numbers = [a for a in self.attributes if a.scaled]
        self.nullable = [a for a in self.numbers if a.may_be_missing]
        self.wide = [a for a in self.attributes if a.is_wide]
        widths = {a: a.bits for a in self.attributes if not a.scaled and not a.is_wide}
        self.masks = packed(widths | dict.fromkeys(self.nullable, 2))
        self.wide_masks = [Mask(f"wide_{a.number}", a.weight, [MaskMember(a, 0, WORD_BITS)]) for a in self.wide]
        self.all_masks = self.masks + self.wide_masks
        self.masked_nominals = [member for mask in self.masks for member in mask.members if not member.field.scaled]
        # `codes` are the coded columns that a point keeps unchanged. `point_columns` are all that locate it.
        self.codes = list(dict.fromkeys([*self._search.strata, *(a.slot for a in self.wide)]))
        self.point_columns = [*self.codes, *(a.slot for a in self.numbers), *(mask.name for mask in self.all_masks)]
        self.point_columns += [limit.most for limit in self._search.limits]
        self.point_columns += ["query_person", "query_person_bits"] if self._search.has_persons else []

    def _choose_precision(self, dialect: Dialect) -> None:
        # Beside a very heavy attribute, single precision cannot tell light ones apart.
        weights = [a.weight for a in self.attributes]
        single = dialect.has_fast_floats and max(weights) <= 200 * min(weights) and min(weights) > 1e-6
        self.real = "FLOAT" if single else dialect.double
        # Each operation of an estimate errs by at most one unit in the last place. This allows four times that.
        operations = 2 * len(self.numbers) + len(self.all_masks) + len(self.wide) + 8
        self.tolerance = 4 * operations * (2.0**-24 if single else 2.0**-53)
        self.widening = 1 + self.tolerance

    def _choose_tree(self, census: Census, tuning: Tuning) -> None:
        # Nominals cost next to nothing to compare, so the more numbers there are, the more a small leaf saves.
        nominals = len(self.attributes) - len(self.numbers)
        mostly_numbers = len(self.numbers) >= 6 and len(self.numbers) > 2 * nominals
        self.leaf_size = tuning.leaf_size // 2 if mostly_numbers else tuning.leaf_size
        self.fan_out = tuning.fan_out
        if limits := self._dialect.tree_limits:
            self.leaf_size, self.fan_out = min(self.leaf_size, limits[0]), min(self.fan_out, limits[1])
        # With many numbers, too, a first reach is long and a pair is costly, so it pays to shorten the reach halfway.
        self.two_passes = mostly_numbers and bool(self._dialect.materialized)
        self.run_leaves = max(RUN_LEAVES, math.ceil(RUN_PER_NEIGHBOUR * (self._k + 1) / self.leaf_size))
        if self._search.limits:
            # Only some of a run's candidates are within a query's limits.
            self.run_leaves *= 4
        self.merged_runs = 1
        leaves, roots = max(census.rows / self.leaf_size, 1), min(MAX_ROOTS, 2 * self.fan_out)
        height = 1 + max(0, math.ceil(math.log(leaves / roots, self.fan_out)))
        # The tables of boxes, from the leaves up.
        self.tree = [f"boxes_{number}" for number in range(1, height + 1) if census.rows >= tuning.smallest_tree]

    @property
    def sort_columns(self) -> dict[str, float]:
        """Each column of the sort order, with a factor that makes a difference in it outweigh any in the next."""
        columns = [*self._search.strata, *self.order.keys]
        return {name: 2.0 ** (WORD_BITS * min(len(columns) - 1 - place, 3)) for place, name in enumerate(columns)}

    @property
    def in_ranges(self) -> bool:
        """Whether each batch is one stretch of the sort order, and reads only the candidates that it needs."""
        return self.batches > self._tuning.few_batches and self._dialect.numbers_densely

    def in_batch(self, number: int) -> str:
        """The condition on `profile` of a batch, from 1. Together they cover any number, since a table may grow."""
        if self.batches == 1:
            return "TRUE"
        if not self.in_ranges:
            # Some stretches take longer than others, so a few batches get stripes from all along the order.
            return f"{self._dialect.divide('profile', STRIPE_LEAVES * self.leaf_size)} % {self.batches} = {number - 1}"
        size = math.ceil(self._profiles / self.batches)
        start = f"profile > {(number - 1) * size}"
        return start if number == self.batches else f"{start} AND profile <= {number * size}"

    def adapt(self, pilot: Pilot) -> float:
        """Size the batches by the pilot's counts. Returns about how many terms the search will compute."""
        share, near = pilot.share_compared, pilot.within_reach / max(pilot.queries, 1)
        if share > TREE_PAYS_BELOW:
            # Sorting did not bring similar rows together. Drop the tree, and take first reaches from longer runs.
            run = self.run_leaves * self.leaf_size
            self.tree, self.merged_runs = [], math.ceil(2 * math.sqrt(pilot.profiles * (self._k + 1)) / run)
            share, near = 0.5, near / self.merged_runs
        terms_per_pair = len(self.numbers) + 2 * len(self.all_masks) + len(self.wide) + 4
        work = share * pilot.profiles**2 * terms_per_pair
        # Each batch holds a few million pairs within reach at most, and moves the progress bar within seconds.
        needed = max(near * pilot.profiles / 4e6, min(work / 4e9, pilot.profiles / 2048))
        # A search with no one in it still makes its tables, in one round of batches.
        self._profiles = max(pilot.profiles, 1)
        self._set_batches(max(self._batches_by_size(), needed / self._dialect.batch_scale))
        return work

    def batches_for(self, queries: int, batch_rows: int) -> float:
        return queries * max(1, (self._k + 1) / 12) / batch_rows / self._dialect.batch_scale

    def _batches_by_size(self) -> float:
        return self.batches_for(self._rows if self._search.has_persons else self._profiles, self._tuning.batch_rows)

    def _set_batches(self, batches: float) -> None:
        # The workers run a round of batches at a time. Each round has a fixed cost, so their number may round down.
        rounds = min(batches, MAX_BATCHES) / self._workers
        self.batches = self._workers * (round(rounds) or math.ceil(rounds))
