"""The limits that a comparator must be within. `sql/method/formulas/limits.sql` has their formulas."""

from dataclasses import dataclass, replace

from .fields import Field
from .model import Model


@dataclass(frozen=True)
class Limit:
    """A candidate's value may exceed the query's by no more than the tolerance. A tolerance both ways is two limits."""

    name: str
    # The value is this coded column times the sign.
    column: str
    sign: int
    # In the column's units, and as a share of the query's value. One of them is 0.
    tolerance: float = 0
    share: float = 0
    # Whether a value exactly on the limit fails.
    is_strict: bool = False

    @property
    def value(self) -> str:
        return f"{self.name}_value"

    @property
    def most(self) -> str:
        """The column of a query's point with the largest value that a candidate may have."""
        return f"{self.name}_most"


def attribute_limits(attribute: Field) -> list[Limit]:
    """The limits in both directions. If the attribute has `better`, the first rules out those who are better."""
    written = attribute.attribute.parsed_tolerance
    tolerance, share = (0, written.value / 100) if written.is_percentage else (written.value, 0)
    above = Limit(f"above_{attribute.number}", attribute.unclamped, 1, float(tolerance), float(share))
    below = replace(above, name=f"below_{attribute.number}", sign=-1)
    return [below, above] if attribute.attribute.better == "lower" else [above, below]


def comparator_limits(model: Model) -> list[Limit]:
    limits = [_better_amount(model)] if model.scale.is_amount else []
    for attribute in model.limiting:
        # A nominal must be equal, so it is a stratum and needs no limit.
        if attribute.type != "nominal":
            limits += attribute_limits(attribute)[: 1 if attribute.attribute.better else 2]
    return limits


def unmeasured_limit(model: Model) -> Limit | None:
    """The first one-way limit on a value that the distance ignores or blurs: an amount, a band or a weight of 0."""
    if model.scale.is_amount:
        return _better_amount(model)
    measured = {attribute.number for attribute in model.unprotected if attribute.type in ("numeric", "ordinal")}
    unmeasured = [a for a in model.limiting if a.attribute.better and a.number not in measured]
    return attribute_limits(unmeasured[0])[0] if unmeasured else None


def _better_amount(model: Model) -> Limit:
    """A comparator's amount is better by more than the tolerance. The sign is set so that less is better."""
    scale, written = model.scale, model.spec.outcome.parsed_tolerance
    limit = Limit("amount", "amount", -scale.sign, is_strict=True)
    if not scale.is_relative:
        return replace(limit, tolerance=-scale.tolerance)
    # On the scale of logarithms, 10% better is 1.1 times as much, or 1.1 times as little.
    share = written.value / 100
    return replace(limit, share=-float(share if scale.sign > 0 else share / (1 + share)))
