"""Pack attributes' levels into bit masks, so that one instruction compares several attributes."""

from typing import NamedTuple

from .fields import WORD_BITS, Field


class MaskMember(NamedTuple):
    """The bits that one attribute has in a mask."""

    field: Field
    offset: int
    width: int


class Mask(NamedTuple):
    """Attributes of one weight, each with one bit set."""

    name: str
    weight: float
    members: list[MaskMember]

    @property
    def used(self) -> int:
        return sum(member.width for member in self.members)


def packed(widths: dict[Field, int]) -> list[Mask]:
    """Widest first, each attribute goes into the first mask of its weight that has room."""
    masks: list[Mask] = []
    for attribute in sorted(widths, key=lambda a: -widths[a]):
        width = widths[attribute]
        mask = next((m for m in masks if m.weight == attribute.weight and m.used + width <= WORD_BITS), None)
        if mask is None:
            mask = Mask(f"mask_{len(masks) + 1}", attribute.weight, [])
            masks.append(mask)
        mask.members.append(MaskMember(attribute, mask.used, width))
    return masks
