"""Choose the reference group of each protected column that has no privileged value."""

import math

from ..compiler.plan import Planner, References
from ..engines import Engine, Row
from ..scorecard import allowing_for_attributes
from ..spec import Spec
from ..storage.record import stored_records
from ..storage.series import definition


def choose_references(engine: Engine, planner: Planner, audited_rows: int) -> References:
    """An earlier choice is kept, so that the gaps of a series compare, unless it would hide who is worse off."""
    model, references = planner.model, References({}, set())
    earlier = _earlier_choices(engine, model.spec)
    with engine.explaining("The reference groups could not be chosen"):
        standings = engine.rows(planner.build.select("prepare/reference_candidates"))
    has_choice = len(standings) > len({row["field"] for row in standings})
    if model.has_scorecard and has_choice:
        standings = allowing_for_attributes(engine, planner, audited_rows, standings)
    for field in model.choosing_reference:
        if groups := {row["value"]: row for row in standings if row["field"] == field.number}:
            candidates, before = _Candidates(groups, model.scale.sign), earlier.get(field.name, "")
            references.groups[field.name] = best = max(groups, key=candidates.at_worst)
            if before in groups and before != best and candidates.worse_off(best) <= candidates.worse_off(before):
                references.groups[field.name] = before
                references.kept.add(field.name)
    return references


def _earlier_choices(engine: Engine, spec: Spec) -> dict[str, str]:
    """Those that the spec gives, or else those of the latest stored audit with its definition."""
    wanted = definition(spec)
    series = [record for record in stored_records(engine, "the database") if definition(record.spec) == wanted]
    in_order = [*(record.spec for record in sorted(series, key=lambda record: record.facts["created_at"])), spec]
    return {
        name: protected.chosen_reference
        for each in in_order
        for name, protected in each.protected.items()
        if protected.chosen_reference is not None
    }


class _Candidates:
    """One column's rows of `prepare/reference_candidates.sql`, by group."""

    def __init__(self, standings: dict[str, Row], sign: int) -> None:
        self._means = {group: sign * row["mean"] for group, row in standings.items()}
        # About as many standard errors as a difference needs to be significant among that many pairs.
        errors = math.sqrt(1.96**2 + 2 * math.log(max(math.comb(len(standings), 2), 1)))
        self._margins = {group: errors * row["spread"] / math.sqrt(row["size"]) for group, row in standings.items()}

    def at_worst(self, group: str) -> float:
        """How well the group fares even if it was lucky. Where none stands out, this favours the largest."""
        # Rounded, so that a tie goes to the first group on every engine.
        return float(f"{self._means[group] - self._margins[group]:.9g}")

    def worse_off(self, reference: str) -> set[str]:
        """Roughly, whom the gaps against this reference would show to fare worse."""
        return {
            group if mean < self._means[reference] else reference
            for group, mean in self._means.items()
            if abs(mean - self._means[reference]) > math.hypot(self._margins[group], self._margins[reference])
        }
