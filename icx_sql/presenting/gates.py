"""Why a gate tripped, and what one that passed could not check."""

from ..stored.gates import Gate, Trip
from ..stored.verdicts import UNTESTED, Verdicts
from .formatting import listing
from .verdicts import ABSENCES, group_name, uneven_exclusions

MOST_NAMED = 10
_NEEDS = {
    "parity": " Parity needs a protected column and a yes-or-no outcome, and error rates a [truth].",
    "groups": " It needs a protected column and a yes-or-no outcome.",
}


def tripped_gate(trip: Trip, verdicts: Verdicts | None = None) -> str:
    gate = trip.gate
    if trip.cause == "no positive outcome":
        return f"{gate}: no outcome is positive, so the scores say nothing. Check the positive value."
    if trip.cause == "undefined":
        needs = _NEEDS.get(gate.relation, "")
        if gate.relation == "gaps" and verdicts:
            needs = f" {ABSENCES[verdicts.absence]}" if verdicts.absence else " No group could be tested."
        return f"{gate}: {gate.measure} is undefined for this audit.{needs}"
    found = [
        (row["verdict"] if gate.measure == "verdict" else f"{row[gate.measure]:.6g}")
        + ("" if gate.relation == "metrics" else f" for {group_name(row)}")
        for row in trip.rows
    ]
    return f"{gate}: it is {listing(found, MOST_NAMED)}."


def unchecked(gates: list[Gate], verdicts: Verdicts) -> list[str]:
    """A gate on the gaps says nothing of a group that could not be tested, or of people who were left out."""
    if not any(gate.relation == "gaps" for gate in gates):
        return []
    notes = [f"{group_name(row)}: {note}" for row in verdicts.gaps for note in uneven_exclusions(row, verdicts)]
    if untested := [f"{group_name(row)} ({row['verdict']})" for row in verdicts.gaps if row["verdict"] in UNTESTED]:
        notes.insert(
            0, f"No gap was tested for {listing(untested, MOST_NAMED)}, so passing a gate says nothing about them."
        )
    return notes
