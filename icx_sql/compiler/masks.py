"""Pack attributes' levels into bit masks, so that one instruction compares several attributes."""

from dataclasses import dataclass, field

from .fields import Field

# The bits of a BIGINT that every engine can shift and add without touching the sign.
WORD_BITS = 62


@dataclass(frozen=True)
class MaskMember:
    """The bits that one attribute has in a mask."""

    field: Field
    offset: int
    width: int

    @property
    def last_code(self) -> int:
        return self.width - 1


@dataclass
class Mask:
    """Attributes of one weight, each with one bit set."""

    name: str
    weight: float
    members: list[MaskMember] = field(default_factory=list)

    @property
    def used(self) -> int:
        return sum(member.width for member in self.members)


def bits_for(levels: int) -> int:
    """One for each level, one for the missing value, and one for levels yet to appear."""
    return levels + 2


def packed(widths: dict[Field, int]) -> list[Mask]:
    """Widest first, each attribute goes into the first mask of its weight that has room."""
    masks: list[Mask] = []
    for attribute in sorted(widths, key=lambda a: -widths[a]):
        width = widths[attribute]
        mask = next((m for m in masks if m.weight == attribute.weight and m.used + width <= WORD_BITS), None)
        if mask is None:
            mask = Mask(f"mask_{len(masks) + 1}", attribute.weight)
            masks.append(mask)
        mask.members.append(MaskMember(attribute, mask.used, width))
    return masks
