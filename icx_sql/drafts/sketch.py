"""A spec in the making, with the advice that has shaped it."""

from copy import deepcopy
from dataclasses import replace
from typing import Any

from ..spec.keys import named_columns
from ..spec.values import Label
from .advice import KEY_SECTIONS, Advice


class Sketch:
    def __init__(self, choices: dict[str, Any], answers: dict[str, bool]) -> None:
        self.plain = {"attributes": {}, "protected": {}, "where": {}, "outcome": {}, **deepcopy(choices)}
        self.advice: list[Advice] = []
        # Whether the tolerance of an amount is still to be chosen.
        self.needs_tolerance = False
        # Whether to keep each column that the user has answered for, and the columns that are still in doubt.
        self.answers = answers
        self.doubts: list[Advice] = []
        # Words among the outcome's numbers that only the user can explain. The draft skips their rows; an audit stops.
        self.unexplained: list[Label] = []

    @property
    def attributes(self) -> dict[str, dict[str, Any]]:
        attributes: dict[str, dict[str, Any]] = self.plain["attributes"]
        return attributes

    @property
    def taken(self) -> set[str]:
        """The columns that have another role than that of an attribute."""
        return {name for path, name in named_columns(self.plain) if path[0] not in ("attributes", "where")}

    def has_had(self, advice: Advice) -> bool:
        return any((a.column, a.sentence) == (advice.column, advice.sentence) for a in self.advice)

    def follow(self, advice: Advice) -> None:
        """Change the spec as the advice says, unless it is for the user to decide, and keep it."""
        is_kept = advice.column in self.attributes and self.answers.get(advice.column)
        if advice.leaves_out and (is_kept or list(self.attributes) == [advice.column]):
            # The user's answer comes first, and an audit needs one attribute.
            advice = replace(advice, applied=False, leaves_out=False, keys={})
        elif advice.leaves_out:
            advice = replace(advice, keys=self.attributes.pop(advice.column, advice.keys))
            self.advice = [a for a in self.advice if (a.section, a.column) != ("attributes", advice.column)]
        elif advice.applied and advice.section in KEY_SECTIONS:
            self.plain.update(advice.keys)
        elif advice.applied and advice.section == "where":
            self.plain["where"].update(advice.keys)
        elif advice.applied and advice.section == "outcome":
            self._add_to_outcome(advice)
        elif advice.applied:
            _merge(self.plain[advice.section].setdefault(advice.column, {}), advice.keys)
        self.advice.append(advice)

    def _add_to_outcome(self, advice: Advice) -> None:
        # The outcome has no list of missing values of its own.
        if advice.kind == "missing_values":
            _merge(self.plain, advice.keys)
        else:
            self.plain["outcome"].update(advice.keys, column=advice.column)


def _merge(keys: dict[str, Any], more: dict[str, Any]) -> None:
    missing = [*keys.get("missing_values", ()), *more.get("missing_values", ())]
    read_as = {**keys.get("read_as", {}), **more.get("read_as", {})}
    keys.update(more)
    if read_as:
        keys["read_as"] = read_as
    if missing:
        keys["missing_values"] = list(dict.fromkeys(missing))
    if keys.get("type") == "nominal":
        keys.pop("range", None)
        keys.pop("read_as", None)
