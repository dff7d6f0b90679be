"""What is said of a column when a spec is drafted."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

from ..problems import PYTHON, Problem
from ..spec.toml_text import toml_line

Section = Literal["attributes", "protected", "outcome", "where", "by", "id", "person", "sample_weight", "pay"]
# These sections are one key each, which names a column.
KEY_SECTIONS = ("person", "sample_weight")
# `docs/reference/python.md` lists these too. `problems/advice.toml` and `drafts.toml` have the reasons.
AdviceKind = Literal[
    "person",
    "sample_weight",
    "identifier",
    "names",
    "gives_outcome_away",
    "may_be_outcome",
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
    "pay",
    "weight",
    "preset",
]
# Kinds that never need a warning: they are seldom mistaken, or change no verdict.
_SAFE = ("identifier", "amount", "unknown", "pay")
# A spec's comments have the rest of the advice on `[pay]`.
_SAID_OF_PAY = (
    *("pay_held_back", "no_filing_unread", "would_stop"),
    *("which_sexes", "which_variable", "variable_found", "no_variable", "fte_unclear", "time_unclear"),
)


@dataclass(frozen=True)
class Advice:
    column: str
    kind: AdviceKind
    # The reason, which `sentence` has in words.
    cause: Problem
    # The keys that it proposes for the column. For a column that is left out, those that would bring it back.
    keys: dict[str, Any] = field(default_factory=dict)
    # The part of the spec that the keys belong to.
    section: Section = "attributes"
    # Whether the drafted spec follows it already. If not, it is for the user to decide.
    applied: bool = True
    # Whether it says why the column is not an attribute.
    leaves_out: bool = False
    sentence: str = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "sentence", PYTHON.sentence(self.cause))


def notices_of(advice: list[Advice], is_unread: bool = False) -> Iterator[Problem]:
    """What the draft did. In a draft that no one reads, a guess is a warning."""
    for piece in advice:
        is_open = piece.section == "outcome" and piece.kind == "missing_values" and not piece.applied
        is_guess = is_unread and piece.kind not in _SAFE
        severity = "warning" if piece.section == "id" or is_open or is_guess else "notice"
        if piece.leaves_out:
            yield Problem("left_out", column=piece.column, severity=severity, reason=piece.cause)
        elif piece.kind == "pay":
            if piece.section != "pay" or piece.cause.code in _SAID_OF_PAY:
                yield piece.cause
        elif piece.applied and piece.kind not in ("preset", "weight"):
            keys = ", ".join(toml_line(key, value) for key, value in piece.keys.items())
            yield Problem("drafted", column=piece.column, severity=severity, reason=piece.cause, keys=keys)
        elif is_open or piece.section in ("id", *KEY_SECTIONS):
            yield piece.cause.changed(severity=severity)
