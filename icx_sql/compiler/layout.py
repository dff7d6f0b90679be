"""The shape of a search: sort keys, bit masks, tree and batches. It affects speed, never results."""

import math
from dataclasses import dataclass, field
from itertools import groupby

from ..dialects import Dialect
from .model import Field

# Bits of a BIGINT that every engine can shift and add without touching the sign.
WORD_BITS = 62
MAX_ROOTS = 24


@dataclass(frozen=True)
class Tuning:
    leaf_size: int = 32
    fan_out: int = 10
    # With fewer rows than this, planning a descent takes longer than comparing all pairs.
    smallest_tree: int = 1_500
    # At k = 5. A batch's memory grows with k, so its rows shrink to match.
    batch_rows: int = 32_000


@dataclass(frozen=True)
class Census:
    """What the prepared rows hold, by field number."""

    rows: int
    # The highest code of each attribute that is compared by equality.
    levels: dict[int, int]
    with_missing: set[int]
    with_loners: set[int]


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
        self.masks = self._masks()
        self.key_numbers: dict[Field, int] = {}
        self.keys = self._keys(census.rows)

        # Beside a very heavy attribute, single precision cannot tell light ones apart.
        weights = [a.weight for a in attributes]
        single = dialect.has_fast_floats and max(weights) <= 200 * min(weights) and min(weights) > 1e-6
        self.real = "FLOAT" if single else dialect.double
        # Each operation of an estimate errs by at most one unit in the last place; this is four times that.
        operations = 2 * len(self.numbers) + len(self.masks) + len(self.wide) + 8
        self.tolerance = 4 * operations * (2.0**-24 if single else 2.0**-53)

        self.leaf_size, self.fan_out = tuning.leaf_size, tuning.fan_out
        self.run_leaves = max(3, math.ceil(4 * (k + 1) / self.leaf_size))
        leaves = census.rows / self.leaf_size
        roots = min(MAX_ROOTS, 2 * self.fan_out)
        self.levels = 1 + max(0, math.ceil(math.log(max(leaves, 1) / roots, self.fan_out)))
        if census.rows < tuning.smallest_tree:
            self.levels = 0

        batches = math.ceil(census.rows * max(k + 1, 6) / 6 / tuning.batch_rows)
        self.batches = workers * math.ceil(batches / workers) if self.levels else batches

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

    def _keys(self, rows: int) -> list[Key]:
        """Bits in falling order of the distance that they stand for: whole codes, and halves of ranges."""
        # (importance, width, attribute, depth); depth 0 of a number is the bit that says it is missing.
        splits: list[tuple[float, int, Field, int]] = []
        for attribute, levels in self._levels.items():
            # Levels of a few rows each would scatter everything sorted after them.
            if attribute not in self.wide or rows > 64 * levels:
                splits.append((attribute.weight, (levels + 1).bit_length(), attribute, 0))
        for attribute in self.numbers:
            depths = range(0 if attribute in self.nullable else 1, 31)
            splits += [(attribute.weight * min(1, 1.5 / 2**depth), 1, attribute, depth) for depth in depths]
        splits.sort(key=lambda split: (-split[0], split[1]))

        words: list[list[tuple[Field, int, int, int]]] = [[]]
        free, budget = (
            WORD_BITS,
            min(
                2 * WORD_BITS,
                5 * rows.bit_length() + sum(width for _, width, attribute, _ in splits if not attribute.scaled),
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
