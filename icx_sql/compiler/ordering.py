"""The sort order of profiles: a Z-order curve that splits first where the split stands for the most distance."""

from itertools import groupby
from typing import NamedTuple

from ..spec.types import MAX_WEIGHT
from .fields import WORD_BITS, Field

MOST_HALVINGS = 30
# If at least `MANY_LIMITS` numbers limit comparators, the limits rule out more than the distance does. Those numbers
# are then split first, until a cell is `LIMIT_CELL` times their spread.
MANY_LIMITS, LIMIT_CELL = 3, 0.4


class Split(NamedTuple):
    """Some bits of a key: a nominal's whole code, or one halving of a number's scale."""

    importance: float
    width: int
    attribute: Field
    # Which halving it is. Depth 0 separates a missing number from the rest.
    depth: int = 0


class SortOrder:
    def __init__(self, attributes: list[Field], rows: int, has_limits: bool) -> None:
        words = _in_words(_chosen(attributes, rows, has_limits))
        # The attributes that are sorted on. For a number, how many times its scale is halved.
        self.bits = {split.attribute: split.depth for word in words for split in word}
        self.keys = {f"key_{number}": self._parts(word) for number, word in enumerate(words, start=1)}

    def _parts(self, word: list[Split]) -> list[tuple[str, int]]:
        """Some bits of each attribute's cell, and how far left they move to reach their place in the key."""
        moves, free = [], WORD_BITS
        for split in word:
            free -= split.width
            origin = self.bits[split.attribute] - split.depth
            moves.append((split.attribute, free - origin, (2**split.width - 1) << origin))
        # Adjacent bits of one attribute move together.
        return [
            (f"({attribute.cell} & {sum(mask for _, _, mask in alike)})", shift)
            for (attribute, shift), alike in groupby(moves, key=lambda move: move[:2])
        ]


def _chosen(attributes: list[Field], rows: int, has_limits: bool) -> list[Split]:
    """The most important splits: enough to tell the rows apart, and no more than fit two words."""
    splits = [split for attribute in attributes for split in _splits(attribute)]
    if has_limits and sum(a.scaled and a.attribute.limits_comparators for a in attributes) >= MANY_LIMITS:
        splits = [_for_limits(split) for split in splits]
    splits.sort(key=lambda split: (-split.importance, split.width, split.attribute.scaled))
    for_nominals = sum(split.width for split in splits if not split.attribute.scaled)
    room, chosen = min(2 * WORD_BITS, 5 * rows.bit_length() + for_nominals), []
    for split in splits:
        room -= split.width
        if room < 0:
            break
        chosen.append(split)
    return chosen


def _splits(attribute: Field) -> list[Split]:
    if not attribute.scaled:
        levels = attribute.common_levels if attribute.is_wide else attribute.levels
        return [Split(attribute.weight, (levels + 1).bit_length(), attribute)]
    # Where a few outliers stretch the scale, the first halvings separate hardly anyone. The spread caps their worth.
    spread = attribute.spread + 1e-9
    halvings = [
        Split(attribute.weight * (1.5 * min(spread, 2**-depth)), 1, attribute, depth)
        for depth in range(1, MOST_HALVINGS + 1)
    ]
    return [Split(attribute.weight, 1, attribute), *halvings] if attribute.may_be_missing else halvings


def _for_limits(split: Split) -> Split:
    """Move a limiting number's first halvings to the front. A limit rules a box out only if the box is narrow on it."""
    attribute = split.attribute
    if not (split.depth and attribute.attribute.limits_comparators):
        return split
    cell = 2**-split.depth / (attribute.spread + 1e-9)
    return split._replace(importance=2 * MAX_WEIGHT * (1 + cell)) if cell >= LIMIT_CELL else split


def _in_words(splits: list[Split]) -> list[list[Split]]:
    words: list[list[Split]] = [[]]
    for split in splits:
        if sum(earlier.width for earlier in words[-1]) + split.width > WORD_BITS:
            words.append([])
        words[-1].append(split)
    return words
