"""Why a gate tripped, and what one that passed could not check."""

from ..engines import Row
from ..findings.gaps.verdicts import UNTESTED, Verdicts
from ..findings.gaps.words import ABSENCES, group_name, uneven_exclusions
from ..presentation import outcomes
from ..presentation.formatting import listing, percent
from .checks import GateChecks, Trip
from .conditions import DIGITS, Gate

MOST_NAMED = 10
_NEEDS = {
    "parity": " Parity needs a protected column and a yes-or-no outcome, and error rates a [truth].",
    "groups": " It needs a protected column and a yes-or-no outcome.",
}


def tripped_gate(trip: Trip, checks: GateChecks, verdicts: Verdicts) -> str:
    gate = trip.gate
    match trip.cause:
        case "no positive outcome":
            why = f"no outcome is positive, so the scores say nothing. {checks.values_found()}"
        case "undefined":
            needs = _NEEDS.get(gate.relation, "")
            if gate.relation == "gaps" and verdicts.absence:
                needs = f" {ABSENCES[verdicts.absence]}"
            why = f"{gate.measure} is undefined for this audit.{needs}"
        case "not measured":
            why = f"it could not be measured for {listing([_unmeasured(r, verdicts) for r in trip.rows], MOST_NAMED)}."
        case "one group":
            columns = listing([row["attribute"] for row in trip.rows], MOST_NAMED)
            why = f"no one is in a known group of {columns} outside the reference group, so nothing was compared."
        case "left out":
            shares = [f"{percent(row['share'], 0)} of the rows of {group_name(row)}" for row in trip.rows]
            why = (
                f"{listing(shares, MOST_NAMED)} were left out, far more than of another group, so it was not measured."
            )
        case "condition met":
            why = f"it is {listing([_found(gate, row) for row in trip.rows], MOST_NAMED)}."
            outcome = verdicts.outcome
            if "gap" in gate.measure and outcome.is_amount and not outcome.has_relative_gaps:
                why += f" Gaps are in the units of {outcome.column}, as the tolerance is."
    return f"{gate}: {why}"


def _found(gate: Gate, row: Row) -> str:
    value = row[gate.measure]
    if not isinstance(value, str):
        # A value just beyond its limit must not be printed as the limit itself.
        value = format(value, ".6g" if gate.is_met_by(float(f"{value:.6g}")) else f".{DIGITS}g")
    against = f" (the reference group, against {row['against']})" if "against" in row else ""
    return value if gate.relation == "metrics" else f"{value} for {group_name(row)}{against}"


def _unmeasured(row: Row, verdicts: Verdicts) -> str:
    if "verdict" not in row:
        return group_name(row)
    return (
        f"{group_name(row)} ({row['verdict']}, with a raw gap of {outcomes.signed(row['raw_gap'], verdicts.outcome)})"
    )


def unchecked(gates: list[Gate], verdicts: Verdicts) -> list[str]:
    """A gate on the gaps that passes says nothing of a group too small to test, or of people who were left out."""
    if not any(gate.relation == "gaps" for gate in gates):
        return []
    notes = [f"{group_name(row)}: {note}" for row in verdicts.gaps for note in uneven_exclusions(row, verdicts)]
    if untested := [f"{group_name(row)} ({row['verdict']})" for row in verdicts.gaps if row["verdict"] in UNTESTED]:
        notes.insert(
            0, f"No gap was tested for {listing(untested, MOST_NAMED)}, so passing a gate says nothing about them."
        )
    return notes
