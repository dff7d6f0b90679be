"""The spec as typed objects. `docs/spec.md` describes every key."""

from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

MAX_K = 2_000
MAX_ATTRIBUTES = 600
# Every pair of them is an intersection.
MAX_PROTECTED = 20
MAX_DECLARED_LEVELS = 10_000
MAX_WEIGHT = 1e6

Label = bool | int | float | str
AttributeType = Literal["numeric", "nominal", "ordinal", "binned"]
Number = Annotated[float, Meta(ge=-1e300, le=1e300)]
Labels = Annotated[list[Label], Meta(min_length=1, max_length=MAX_DECLARED_LEVELS)]


class Outcome(Struct, frozen=True):
    """A column of decisions, or of what really happened, and its favourable values."""

    column: str
    positive: Label | Labels

    @property
    def positives(self) -> list[Label]:
        return self.positive if isinstance(self.positive, list) else [self.positive]


class Attribute(Struct, frozen=True, omit_defaults=True):
    """How one column counts towards the distance."""

    type: AttributeType
    weight: Annotated[float, Meta(ge=0, le=MAX_WEIGHT)] = 1.0
    range: tuple[Number, Number] | None = None
    order: Labels | None = None
    edges: Annotated[list[Number], Meta(min_length=1, max_length=MAX_DECLARED_LEVELS)] | None = None
    ordered: bool = False


class Protected(Struct, frozen=True, omit_defaults=True):
    """A column to report on. With no privileged values, the largest group is the reference."""

    privileged: list[Label] = []


class Spec(Struct, frozen=True, kw_only=True):
    """Who counts as similar, and when a decision is flagged."""

    name: str = "audit"
    id: str | None = None
    k: Annotated[int, Meta(ge=1, le=MAX_K)] = 5
    delta: Annotated[float, Meta(ge=0, le=1)] = 0.5
    penalty: Annotated[float, Meta(ge=-1, le=0)] = -1.0
    ties: Literal["share", "first"] = "share"
    missing: Literal["compare", "drop", "error"] = "compare"
    within: list[str] = []
    max_distance: Annotated[float, Meta(ge=0, le=1e9)] | None = None
    situation: bool = False
    outcome: Outcome
    truth: Outcome | None = None
    attributes: dict[str, Attribute] | None = None
    protected: dict[str, Protected] = {}

    def to_dict(self) -> dict[str, Any]:
        """The same structure as the TOML file, with unset keys left out."""
        plain = msgspec.to_builtins(self)
        return {key: value for key, value in plain.items() if value is not None and value not in ([], {})}

    def to_toml(self) -> str:
        from .writing import spec_toml

        return spec_toml(self.to_dict())
