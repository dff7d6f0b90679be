"""What is said of a column when a spec is drafted."""

from dataclasses import dataclass, field
from typing import Any, Literal

Section = Literal["attributes", "protected", "outcome", "where", "by", "person", "sample_weight"]
# These sections are one key each, which names a column.
KEY_SECTIONS = ("person", "sample_weight")
# `docs/init.md` says when each is given.
AdviceKind = Literal[
    "person",
    "sample_weight",
    "identifier",
    "names",
    "gives_outcome_away",
    "settles_outcome",
    "protected",
    "stands_in",
    "codes",
    "missing_values",
    "read_as",
    "order",
    "range",
    "bands",
    "unknown",
    "look_alikes",
    "negative",
    "amount",
    "direction",
    "breakdown",
    "weight",
    "preset",
]


@dataclass(frozen=True)
class Advice:
    column: str
    kind: AdviceKind
    sentence: str
    # The keys that it proposes for the column. For a column that is left out, those that would bring it back.
    keys: dict[str, Any] = field(default_factory=dict)
    # The part of the spec that the keys belong to.
    section: Section = "attributes"
    # Whether the drafted spec follows it already. If not, it is for the user to decide.
    applied: bool = True
    # Whether it says why the column is not an attribute.
    leaves_out: bool = False
