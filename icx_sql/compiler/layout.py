"""The shape of a search: sort keys, bit masks, tree and batches. It affects speed, never results."""

import math
from dataclasses import dataclass, field
from itertools import groupby

from ..dialects import Dialect
from .model import Field

# Bits of a BIGINT that every engine can shift and add without touching the sign.
WORD_BITS = 62
MAX_ROOTS = 24
MAX_BATCHES = 512
# Below this many pairs times attributes, even comparing everyone is quick.
WORTH_A_PILOT = 4e10
PILOT_QUERIES = 64
# A pair costs about twice as much in a descent as in a plain product, and the boxes cost too.
TREE_PAYS_BELOW = 0.3


@dataclass(frozen=True)
class Tuning:
    leaf_size: int = 32
    fan_out: int = 10
    # With fewer rows than this, planning a descent takes longer than comparing all pairs.
    smallest_tree: int = 1_500
    # At a small k. A batch's memory grows with k, so its rows shrink to match.
    batch_rows: int = 32_000
    # In a nominal with many levels, one held by at most this many people is rare.
    rare_people: int = 200
    # The first guess at a radius looks at this many leaves, or at this many profiles for each neighbour.
    run_leaves: int = 3
    run_per_neighbour: int = 10


@dataclass(frozen=True)
class Census:
    """What the prepared rows hold, by field number."""

    rows: int
    # The highest code of each attribute that is compared by equality.
    levels: dict[int, int]
    with_missing: set[int]
    with_loners: set[int]
    # The highest code that is not rare.
    common_levels: dict[int, int]
    spreads: dict[int, float]


@dataclass(frozen=True)
class Pilot:
    """Counts from a trial of the descent on a few queries."""

    queries: int
    profiles: int
    compared: int
    near: int

    @property
    def share_compared(self) -> float:
        return self.compared / max(self.queries * self.profiles, 1)


@dataclass(frozen=True)
class MaskMember:
    field: Field
    offset: int
    width: int


@dataclass
class Mask:
    """Attributes of one weight, each with one bit set. In a shared mask, several codes have the same bit."""

    name: str
    weight: float
    shared: bool
    members: list[MaskMember] = field(default_factory=list)

    @property
    def used(self) -> int:
        return sum(member.width for member in self.members)


@dataclass(frozen=True)
class KeyPart:
    field: Field
    mask: int
    shift: int


@dataclass
class Key:
    name: str
    parts: list[KeyPart] = field(default_factory=list)


class Layout:
    def __init__(
        self, attributes: list[Field], census: Census, k: int, dialect: Dialect, tuning: Tuning, workers: int
    ) -> None:
        self.numbers = [a for a in attributes if a.scaled]
        self.nullable = [a for a in self.numbers if a.number in census.with_missing]
        self.with_loners = [a for a in attributes if a.number in census.with_loners]
        self._levels = {a: census.levels[a.number] for a in attributes if not a.scaled}
        # Too many levels for a bit each: points carry the code itself.
        self.wide = [a for a, levels in self._levels.items() if levels + 2 > WORD_BITS]
        self.common_levels = {a: census.common_levels[a.number] for a in self.wide}
        self.masks = self._masks()
        self.key_numbers: dict[Field, int] = {}
        self.keys = self._keys(census)

        # Beside a very heavy attribute, single precision cannot tell light ones apart.
        weights = [a.weight for a in attributes]
        single = dialect.has_fast_floats and max(weights) <= 200 * min(weights) and min(weights) > 1e-6
        self.real = "FLOAT" if single else dialect.double
        # Each operation of an estimate errs by at most one unit in the last place; this is four times that.
        operations = 2 * len(self.numbers) + len(self.masks) + len(self.wide) + 8
        self.tolerance = 4 * operations * (2.0**-24 if single else 2.0**-53)

        # Nominals cost next to nothing, so the more numbers a pair has, the more a tight box is worth.
        mostly_numbers = len(self.numbers) >= 6 and len(self.numbers) > 2 * len(self._levels)
        self.leaf_size, self.fan_out = tuning.leaf_size // (2 if mostly_numbers else 1), tuning.fan_out
        self.run_leaves = max(tuning.run_leaves, math.ceil(tuning.run_per_neighbour * (k + 1) / self.leaf_size))
        leaves = census.rows / self.leaf_size
        roots = min(MAX_ROOTS, 2 * self.fan_out)
        self.levels = 1 + max(0, math.ceil(math.log(max(leaves, 1) / roots, self.fan_out)))
        if census.rows < tuning.smallest_tree:
            self.levels = 0

        self.merged_runs = 1
        self._batch_scale = dialect.batch_scale
        self._k, self._workers = k, workers if self.levels else 1
        self._share_out(census.rows * max(1, (k + 1) / 12) / tuning.batch_rows / dialect.batch_scale)

        # What one pair costs, in arithmetic terms.
        self.terms = len(self.numbers) + 2 * len(self.masks) + len(self.wide) + 4
        is_costly = census.rows**2 * len(attributes) > WORTH_A_PILOT or len(attributes) > 24
        # Odd, so that it does not fall in step with the leaves.
        self.pilot_stride = (census.rows // PILOT_QUERIES | 1) + 2 if is_costly and self.levels else None

    def _share_out(self, batches: float) -> None:
        # Each round has a cost of its own, so batches stretch by up to a half to save one.
        rounds = min(batches, MAX_BATCHES) / self._workers
        self.batches = self._workers * (round(rounds) or math.ceil(rounds))

    def adapt(self, pilot: Pilot) -> float:
        """Fit the batches to what the pilot found. Returns the terms that the search will compute."""
        share, near = pilot.share_compared, pilot.near / max(pilot.queries, 1)
        if share > TREE_PAYS_BELOW:
            # Sorting did not bring the similar together, so first guesses need more candidates.
            run = self.run_leaves * self.leaf_size
            self.levels, self.merged_runs = 0, math.ceil(2 * math.sqrt(pilot.profiles * (self._k + 1)) / run)
            share, near = 0.5, near / self.merged_runs
        work = share * pilot.profiles**2 * self.terms
        # Each batch holds a few million near pairs at most, and moves the progress bar within seconds.
        needed = max(near * pilot.profiles / 4e6, min(work / 4e9, pilot.profiles / 2048))
        self._share_out(max(self.batches, needed / self._batch_scale))
        return work

    def _masks(self) -> list[Mask]:
        # One bit for each level, one for the missing value, and one for levels yet to appear.
        widths = {a: levels + 2 for a, levels in self._levels.items() if a not in self.wide}
        widths |= dict.fromkeys(self.nullable, 2)
        masks: list[Mask] = []
        for attribute in sorted(widths, key=lambda a: -widths[a]):
            width = widths[attribute]
            mask = next((m for m in masks if m.weight == attribute.weight and m.used + width <= WORD_BITS), None)
            if mask is None:
                masks.append(mask := Mask(f"mask_{len(masks) + 1}", attribute.weight, shared=False))
            mask.members.append(MaskMember(attribute, mask.used, width))
        for attribute in self.wide:
            member = MaskMember(attribute, 0, WORD_BITS)
            masks.append(Mask(f"mask_{len(masks) + 1}", attribute.weight, True, [member]))
        return masks

    def _keys(self, census: Census) -> list[Key]:
        """Bits in falling order of the distance that they stand for: whole codes, and halves of ranges."""
        # (importance, width, attribute, depth); depth 0 of a number is the bit that says it is missing.
        splits: list[tuple[float, int, Field, int]] = []
        for attribute, levels in self._levels.items():
            # Rare levels sort as one: apart, they would scatter everything sorted after them.
            splits.append(
                (attribute.weight, (self.common_levels.get(attribute, levels) + 1).bit_length(), attribute, 0)
            )
        for attribute in self.numbers:
            depths = range(0 if attribute in self.nullable else 1, 31)
            # Halving a range that a few outliers stretch separates hardly anyone, so it waits its turn.
            spread = census.spreads[attribute.number] + 1e-9
            splits += [
                (attribute.weight * (1.5 * min(spread, 2**-depth) if depth else 1), 1, attribute, depth)
                for depth in depths
            ]
        splits.sort(key=lambda split: (-split[0], split[1]))

        words: list[list[tuple[Field, int, int, int]]] = [[]]
        free, budget = (
            WORD_BITS,
            min(
                2 * WORD_BITS,
                5 * census.rows.bit_length() + sum(width for _, width, attribute, _ in splits if not attribute.scaled),
            ),
        )
        for _, width, attribute, depth in splits:
            budget -= width
            if budget < 0:
                break
            if width > free:
                words.append([])
                free = WORD_BITS
            free -= width
            words[-1].append((attribute, width, depth, free))
            if attribute.scaled:
                self.key_numbers[attribute] = depth

        keys: list[Key] = []
        for word in words:
            keys.append(key := Key(f"key_{len(keys) + 1}"))
            moves = []
            for attribute, width, depth, target in word:
                origin = self.key_numbers[attribute] - depth if attribute.scaled else 0
                moves.append((attribute, target - origin, (2**width - 1) << origin))
            for (attribute, shift), alike in groupby(moves, key=lambda move: move[:2]):
                key.parts.append(KeyPart(attribute, sum(move[2] for move in alike), shift))
        return keys
