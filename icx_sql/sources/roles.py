"""Roles that one column cannot have together, whether it has them itself or through a formula."""

from collections.abc import Iterator

from ..compiler.model import Model, Notice
from ..spec import Spec
from ..spec.derived import origins, with_operands

# The spec's key, the column that it names, and what is wrong.
Clash = tuple[str, str, str]


def clashes(spec: Spec) -> Iterator[Clash]:
    yield from _with_the_outcome(spec)
    for key, names in (("attributes", spec.attributes or {}), ("within", spec.within)):
        if spec.person is not None and spec.person in names:
            why = "No one is compared with their own rows, so it cannot also say who is similar"
            yield key, spec.person, f"{spec.person!r} says which rows are one person. {why}. Remove it there."


def _with_the_outcome(spec: Spec) -> Iterator[Clash]:
    outcome = spec.outcome.column
    for key, name in (("person", spec.person), ("sample_weight", spec.sample_weight)):
        if name == outcome:
            yield key, outcome, f"{outcome!r} is the outcome, so it cannot also be the {key}. Choose another column."
    found = []
    for key, names in (("attributes", spec.attributes or {}), ("within", spec.within), ("by", spec.by)):
        so = "a gap cannot be broken down by it" if key == "by" else "it cannot also say who is similar"
        for name in names:
            if name == outcome:
                found.append((key, name, f"{name!r} is the outcome, so {so}. Remove it there."))
            elif outcome in with_operands(spec.derived, [name]):
                cause = f"{name!r} is derived from the outcome, {outcome!r}, and would hide every gap"
                found.append((key, name, f"{cause}, so {so}. Remove it there."))
    yield from found
    sharing = _sharing_the_outcomes_origins(spec)
    if not found and origins(spec.derived, outcome) <= origins(spec.derived, *sharing):
        cause = f"the outcome, {outcome!r}, can be worked out from {' and '.join(map(repr, sharing))}"
        key = "attributes" if sharing[0] in (spec.attributes or {}) else "within"
        yield key, sharing[0], f"{cause}, which would hide every gap. Remove {'one' if sharing[1:] else 'it'}."


def _sharing_the_outcomes_origins(spec: Spec) -> list[str]:
    """Of the columns that say who is similar."""
    own = origins(spec.derived, spec.outcome.column)
    return [
        name for name in dict.fromkeys([*(spec.attributes or {}), *spec.within]) if own & origins(spec.derived, name)
    ]


def why_not_inferred(spec: Spec, name: str) -> str | None:
    """For a column with no role of its own, which a formula may tie to one that has."""
    own = origins(spec.derived, name)
    for rule in filter(None, (spec.outcome, spec.truth)):
        if own & origins(spec.derived, rule.column):
            return f"is tied by a formula to {rule.column!r}"
    for protected in spec.protected:
        if origins(spec.derived, protected) <= own:
            return f"stands in for the protected column {protected!r}"
    return None


def doubts(model: Model) -> Iterator[Notice]:
    for name in _sharing_the_outcomes_origins(model.spec):
        yield (
            "warning",
            f"Column {name!r} says who is similar, and is tied by a formula to the outcome, {model.outcome.title}. "
            "If it is part of what was decided, it hides part of each gap, so remove it.",
        )
    for name, protected in model.protected_attributes.items():
        if name != protected:
            yield (
                "warning",
                f"Column {name!r} is tied by a formula to the protected column {protected!r}, so it is treated as "
                "protected: it counts towards neighbours, but cannot explain a gap between groups.",
            )
