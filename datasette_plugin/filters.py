"""The drop-down filters above a list of people. Every filter that is in the URL is shown."""

from collections.abc import Iterable
from dataclasses import dataclass

from icx_sql.lists.groups import OTHERS, REFERENCE
from icx_sql.presentation import outcomes

from .forms import Form
from .selection import REVIEW_FILTERS, UrlSelection, repeated

_SIDES = {REFERENCE: "The reference group", OTHERS: "All outside the reference group"}


@dataclass
class Choice:
    label: str
    key: str
    # Each value with its label.
    options: dict[str, str]
    chosen: str
    # For a group, the hidden field that names its column, such as ("attribute", "sex").
    column: tuple[str, str] | None = None

    def __post_init__(self) -> None:
        self.options = {"": "Any", **self.options}
        self.options.setdefault(self.chosen, self.chosen)


def choices(selection: UrlSelection, query: Form) -> list[Choice]:
    spec, groups = selection.spec, selection.groups
    found: list[Choice] = []

    def offer(label: str, key: str, options: dict[str, str], is_usual: object = True) -> None:
        if is_usual or query.get(key):
            found.append(Choice(label, key, options, query.get(key)))

    offer("Outcome", "outcome", _outcome_options(selection))
    offer("Flag", "supported", {"1": "Supported", "0": "Not supported"}, "supported" in selection.later_names)
    offer("Review", "review", REVIEW_FILTERS)
    for attribute, chosen, label in _per_column(groups.protected, repeated(query, "attribute", "group")):
        is_breakdown = attribute in groups.breakdowns and attribute not in groups.protected
        options = _same(groups.breakdown_values(attribute) if is_breakdown else groups.names(attribute))
        if attribute in groups.protected:
            options |= {side: words for side, words in _SIDES.items() if side not in options}
        found.append(Choice(label, "group", options, chosen, ("attribute", attribute)))
    usual = [column for column in groups.breakdowns if column not in query.all("attribute") + list(groups.protected)]
    for column, chosen, label in _per_column(usual, repeated(query, "by", "by_value")):
        values = groups.breakdown_values(column) if column in groups.breakdowns else []
        found.append(Choice(label, "by_value", _same(values), chosen, ("by", column)))
    truths = {"1": outcomes.positive(spec.truth), "0": outcomes.negative(spec.truth)} if spec.truth else {}
    offer("What happened", "truth", truths | {"known": "Is known"}, spec.truth)
    offer("Significant test by", "situation", _same(groups.protected), spec.situation)
    offer("Compared in the gap for", "compared", _same(groups.protected), is_usual=False)
    return found


def _outcome_options(selection: UrlSelection) -> dict[str, str]:
    outcome = selection.spec.outcome
    if outcome.is_amount:
        return {"0": "Worse off", "1": "Level or better off"}
    if selection.only_flagged:
        return {"0": "Unexpected refusals", "1": "Unexpected approvals"}
    return {"0": outcomes.negative(outcome), "1": outcomes.positive(outcome)}


def _per_column(usual: Iterable[str], given: list[tuple[str, ...]]) -> list[tuple[str, str, str]]:
    """A column, the value chosen and a label: once for each usual column, and again for each further value."""
    listed = []
    for column in dict.fromkeys([*usual, *(column for column, _ in given)]):
        first, *more = [value for named, value in given if named == column] or [""]
        listed += [(column, first, column), *((column, value, f"or {column}") for value in more)]
    return listed


def _same(values: Iterable[str]) -> dict[str, str]:
    return {value: value for value in values}
