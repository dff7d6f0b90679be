"""What the keys of one part of a spec require of each other. Each rule yields a key and what is wrong with it."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from ..errors import suggestion
from .types import Attribute, Bounds, Outcome, Protected
from .values import MISSING_GROUP, UNKNOWN_GROUP, Label, Tolerance, band_named, band_names, label_key

Mistakes = Iterator[tuple[str, str]]

_KEY_OWNERS = {
    "range": ("numeric",),
    "order": ("ordinal",),
    "edges": ("binned",),
    "ordered": ("binned",),
    "read_as": ("numeric", "binned"),
}
_NEEDED_LISTS = {"ordinal": ("order", '["low", "high"]'), "binned": ("edges", "[18, 65]")}


def attribute_mistakes(attribute: Attribute) -> Mistakes:
    for key, owners in _KEY_OWNERS.items():
        if getattr(attribute, key) and attribute.type not in owners:
            types = " or ".join(map(repr, owners))
            yield key, f"{key} belongs to the type {types}, not {attribute.type!r}. Remove it or change the type."
    if attribute.type in _NEEDED_LISTS and not (attribute.order or attribute.edges):
        key, example = _NEEDED_LISTS[attribute.type]
        yield key, f"the type {attribute.type!r} needs a list such as {key} = {example}."
    if attribute.range and attribute.range[0] >= attribute.range[1]:
        yield "range", "range must be [low, high], with low below high."
    yield from _edge_mistakes(attribute.edges)
    for key, what in (("order", "level"), ("read_as", "text")):
        if not _are_distinct(list(getattr(attribute, key) or ())):
            yield key, f"{key} must list each {what} once, with no blank one. Case and outer spaces are ignored."
    lists: dict[str, Sequence[Label]] = {"order": attribute.order or [], "read_as": list(attribute.read_as)}
    yield from _overlaps({**lists, "missing_values": attribute.missing_values})
    yield from _comparator_mistakes(attribute)


def _comparator_mistakes(attribute: Attribute) -> Mistakes:
    if attribute.better and attribute.type == "nominal":
        yield "better", "better needs an order, and a nominal has none. Make it ordinal, or remove better."
    if attribute.better and attribute.type == "binned" and not attribute.ordered:
        yield "better", "better needs an order. Set ordered = true, or remove better."
    try:
        tolerance = attribute.parsed_tolerance
    except ValueError as error:
        yield "tolerance", str(error)
        return
    if attribute.type == "nominal" and tolerance != Tolerance.of(0):
        yield "tolerance", "a nominal's levels are equal or not, so its tolerance can only be 0."
    if attribute.type == "ordinal" and (tolerance.is_percentage or tolerance.value != int(tolerance.value)):
        yield "tolerance", "an ordinal's tolerance is a whole number of steps, such as 1."


def outcome_mistakes(outcome: Outcome) -> Mistakes:
    ways = [key for key in ("positive", "at_least", "below", "better") if getattr(outcome, key) is not None]
    if len(ways) > 1:
        yield ways[1], f"{' and '.join(ways)} each say which outcomes are good. Keep only one."
    elif not ways and outcome.tolerance is None:
        others = "Or give a cut-off with at_least or below, or for an amount, better and tolerance."
        yield "positive", f"positive is missing from the spec. List the favourable values there. {others}"
    elif outcome.negative is not None and ways != ["positive"]:
        yield "negative", "negative goes with positive. To leave out a code among numbers, use missing_values."
    yield from _overlaps({"positive": outcome.positives, "negative": outcome.negatives})
    if outcome.tolerance is None:
        if outcome.is_amount:
            yield "tolerance", 'an amount needs a tolerance: a number in its units, or a percentage such as "10%".'
        return
    if not outcome.is_amount:
        yield "better", 'tolerance is for an amount, which needs better = "higher" or "lower".'
    try:
        if outcome.parsed_tolerance.value == 0:
            yield "tolerance", "an amount's tolerance must be above 0."
    except ValueError as error:
        yield "tolerance", str(error)


def truth_mistakes(truth: Outcome) -> Mistakes:
    if truth.is_amount or truth.tolerance is not None:
        key = "better" if truth.is_amount else "tolerance"
        yield key, "only the outcome can be an amount. Give the truth positive, at_least or below."
    elif truth.positive is None and not truth.is_number:
        yield "positive", "positive is missing from the spec. List the values there, or give at_least or below."
    else:
        yield from outcome_mistakes(truth)


def protected_mistakes(protected: Protected) -> Mistakes:
    yield from _edge_mistakes(protected.edges)
    if not _are_distinct([*protected.groups, MISSING_GROUP, UNKNOWN_GROUP]):
        yield "groups", f"each group needs a name of its own, and not {MISSING_GROUP} or {UNKNOWN_GROUP}."
    groups = {f"groups.{name}": values for name, values in protected.groups.items()}
    left_out = {"unknown": protected.unknown, "missing_values": protected.missing_values}
    yield from _overlaps({**groups, **left_out})
    yield from _overlaps({"privileged": protected.privileged, **left_out})

    names = [*protected.groups, *(band_names(protected.edges) if protected.edges else ())]
    group_of = {label_key(value): name for name, values in protected.groups.items() for value in values}
    for label in protected.privileged:
        if label_key(label) in map(label_key, names) or (protected.edges and band_named(label, protected.edges)):
            continue
        if label_key(label) in group_of:
            yield "privileged", f"{label!r} is part of the group {group_of[label_key(label)]!r}. Name the group."
        elif protected.edges:
            yield "privileged", f"{label!r} is not one of the bands. {suggestion(str(label), names)}"
        elif label_key(label) == UNKNOWN_GROUP and protected.unknown:
            yield "privileged", f"{UNKNOWN_GROUP} cannot be the reference group. Name a known one."


def bounds_mistakes(bounds: Bounds) -> Mistakes:
    try:
        low, high = bounds.ends
    except ValueError:
        yield "at_least" if bounds.at_least else "below", "each end is a number, or a date such as 2024-01-31."
        return
    if low is None and high is None:
        yield "at_least", "give at_least, below or both."
    elif low is not None and high is not None:
        if isinstance(bounds.at_least, str) != isinstance(bounds.below, str):
            yield "below", "at_least and below must both be numbers, or both be dates."
        elif low >= high:
            yield "below", "at_least must be less than below, or no row could meet both."


def _edge_mistakes(edges: list[float] | None) -> Mistakes:
    if any(left >= right for left, right in pairwise(edges or ())):
        yield "edges", "edges must rise, with no repeats."


def _are_distinct(labels: Sequence[Label]) -> bool:
    keys = set(map(label_key, labels))
    return len(keys) == len(labels) and "" not in keys


def _overlaps(lists: Mapping[str, Sequence[Label]]) -> Mistakes:
    """A value can mean only one thing."""
    first_list: dict[str, str] = {}
    for key, labels in lists.items():
        for label in labels:
            if (first := first_list.setdefault(label_key(label), key)) != key:
                yield key.partition(".")[0], f"{label!r} is in both {first} and {key}. Remove it from one."
