"""Checks the gates of `--fail-if`, and sets the exit status."""

import click

from ..findings.gaps.verdicts import load_verdicts
from ..gates.checks import GateChecks
from ..gates.conditions import Gate
from ..gates.words import tripped_gate, unchecked
from ..process.exits import GATE_TRIPPED
from ..results import Audit
from .output import tell


def check_gates(result: Audit, gates: list[Gate]) -> None:
    with result._store.reading() as engine:
        verdicts = load_verdicts(engine, result._record)
        checks = GateChecks(engine, result._record, verdicts)
        trips = [tripped_gate(trip, checks, verdicts) for trip in checks.trips(gates)]
    if trips:
        tell("\n".join(f"Gate tripped: {trip}" for trip in trips))
        raise click.exceptions.Exit(GATE_TRIPPED)
    for warning in unchecked(gates, verdicts):
        tell(f"Warning: {warning}")
