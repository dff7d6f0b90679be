"""Hold a stored audit to its gates. A gate passes only if what it asks was measured, and is within bounds."""

import math
from collections.abc import Iterator
from typing import Literal, NamedTuple

from ..compiler.verdict import FEWEST_PEOPLE
from ..engines import Reader, Row
from ..errors import AuditError
from ..findings import TABLES
from ..findings.funnel.queries import exclusions_by_group
from ..findings.gaps.verdicts import SIGNIFICANT, UNTESTED, Verdicts, advantage
from ..spec.values import MISSING_GROUP, UNKNOWN_GROUP
from ..storage.record import Record
from .conditions import OTHER_END, Gate, require_sense

# New York City's rule for bias audits (6 RCNY 5-301) lets an auditor leave out a group of under 2% of the rows.
# Here such a group still trips a gate, but only on significant evidence.
MINOR_ONE_IN = 50
# A raw gap in a breakdown counts at face value if both sides have this many people.
ENOUGH_PEOPLE = 30
# A group counts as not measured if the audited share of its rows is under this fraction of another group's share.
LEAST_KEPT = 0.8
SHOWN_VALUES = 10
_NOT_ONE_GROUP = ("(all)", MISSING_GROUP, UNKNOWN_GROUP)

Cause = Literal["no positive outcome", "undefined", "condition met", "not measured", "one group", "left out"]


class Trip(NamedTuple):
    gate: Gate
    cause: Cause
    # The groups that it is about. A row that was read from the reference group's side names the other under `against`.
    rows: list[Row]


class GateChecks:
    def __init__(self, reader: Reader, record: Record, verdicts: Verdicts) -> None:
        self._reader, self._record, self._verdicts = reader, record, verdicts
        self._outcome, self._metrics = record.spec.outcome, record.metrics(reader)
        self._groups = [row for row in self._rows("groups") if row["known"]]
        self._exclusions = exclusions_by_group(reader, record)
        # Sizes before exclusions, so that a group does not become minor because most of it was left out.
        self._sizes = {(group.attribute, group.value): group.rows for group in self._exclusions}
        self._everyone = record.facts["audited_rows"] + record.facts["excluded_rows"]

    def trips(self, gates: list[Gate]) -> list[Trip]:
        # Check again with the spec that ran, since the run may have drafted its tolerance.
        require_sense(gates, self._record.spec)
        if not self._outcome.is_amount and self._metrics["positives"] == self._record.facts["audited_rows"]:
            raise AuditError("gate_on_one_outcome", found=self.values_found())
        return [trip for gate in gates for trip in self._trips_of(gate)]

    def values_found(self) -> str:
        name = self._outcome.column
        column = self._reader.dialect.quote(self._record.model.stored_name(name))
        rows = self._reader.rows(
            f"SELECT {column} AS found FROM {self._record.tables(self._reader)['individuals']} "
            f"GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT {SHOWN_VALUES}"
        )
        found = [f"{row['found']:g}" if isinstance(row["found"], float) else repr(row["found"]) for row in rows]
        return f"The commonest values of {name!r} are {', '.join(found)}."

    def _rows(self, relation: str) -> list[Row]:
        return self._record.rows(self._reader, relation, TABLES[relation].order)

    def _trips_of(self, gate: Gate) -> Iterator[Trip]:
        if self._metrics["positives"] == 0:
            yield Trip(gate, "no positive outcome", [])
            return
        counted, unmeasured = self._gaps(gate) if gate.relation == "gaps" else self._rates(gate)
        if not counted and not unmeasured:
            yield Trip(gate, "undefined", [])
            return
        found: dict[Cause, list[Row]] = {
            "condition met": [met for row in counted if (met := self._meeting(gate, row))],
            "not measured": unmeasured,
        }
        if gate.relation != "metrics":
            found |= {"one group": self._columns_with_one_group(), "left out": self._groups_left_out()}
        yield from (Trip(gate, cause, rows) for cause, rows in found.items() if rows)

    def _rates(self, gate: Gate) -> tuple[list[Row], list[Row]]:
        """The rows that have the measure, and those that lack it though they should have it."""
        if gate.relation == "metrics":
            return [self._metrics] if self._metrics[gate.measure] is not None else [], []
        rows = self._groups if gate.relation == "groups" else self._rows("parity")
        counted = [row for row in rows if row[gate.measure] is not None]
        return counted, [row for row in rows if counted and row[gate.measure] is None and not self._is_minor(row)]

    def _gaps(self, gate: Gate) -> tuple[list[Row], list[Row]]:
        """Returns the same two lists as `_rates`. Only significant breakdowns count: chance moves some of many."""
        gaps, breakdowns = self._verdicts.gaps, self._verdicts.gaps_by
        if gate.measure == "raw_gap":
            rows = [row for row in gaps + breakdowns if row["raw_gap"] is not None]
            doubtful = [row for row in rows if self._has_doubtful_raw_gap(row)]
            return [row for row in rows if not self._has_doubtful_raw_gap(row)] + _raw_significant(doubtful), []
        significant = [row for row in breakdowns if row["verdict"] in SIGNIFICANT]
        if gate.measure == "verdict" and gate.guards(self._outcome) != "adverse":
            return gaps + significant, []
        tested = [row for row in gaps if row["verdict"] not in UNTESTED]
        untested, parts = ([row for row in table if row["verdict"] in UNTESTED] for table in (gaps, breakdowns))
        # If any gap was tested, excuse a tiny group or a breakdown that was not, unless its raw gap is significant.
        excused = [row for row in untested if tested and (self._is_minor(row) or row["people"] < FEWEST_PEOPLE)]
        suspect = _raw_significant(excused) + _raw_significant(parts)
        unmeasured = [row for row in untested if row not in excused]
        return tested + significant, unmeasured + [r for r in suspect if advantage(r["raw_gap"], self._outcome) < 0]

    def _has_doubtful_raw_gap(self, row: Row) -> bool:
        if row["verdict"] in SIGNIFICANT:
            return False
        if "by_column" in row:
            return bool(min(row["people"], row["reference_people"]) < ENOUGH_PEOPLE)
        return self._is_minor(row)

    def _meeting(self, gate: Gate, row: Row) -> Row | None:
        """The row if it meets the condition. If the audit chose the reference group, the reversed row is tried too."""
        sides = [row]
        reference = self._chosen_reference(row) if gate.relation in ("gaps", "parity") else None
        if reference is not None and gate.guards(self._outcome) == "adverse":
            sides.append(row | {"value": reference, "against": row["value"]} | self._from_other_side(gate, row))
        is_minor = gate.relation in ("groups", "parity") and self._is_minor(row)
        for side in sides:
            values = [side[gate.measure], *(_interval(side, gate.measure) if is_minor else ())]
            if all(map(gate.is_met_by, values)):
                return side
        return None

    def _chosen_reference(self, row: Row) -> str | None:
        protected = self._record.spec.protected[row["attribute"]]
        return None if protected.privileged or row["value"] in _NOT_ONE_GROUP else protected.chosen_reference

    def _from_other_side(self, gate: Gate, row: Row) -> Row:
        name, opposite = gate.measure, gate.measure_for(self._outcome).from_other_side
        if name == "verdict":
            return {name: "worse" if row["worse_off"] is not None else row[name]}
        if gate.relation == "gaps":
            return {name: opposite(row[OTHER_END.get(name, name)])}
        low, high = _interval(row, name)
        return {name: opposite(row[name]), f"{name}_low": opposite(high), f"{name}_high": opposite(low)}

    def _is_minor(self, row: Row) -> bool:
        if size := self._sizes.get((row["attribute"], row["value"])):
            return bool(size * MINOR_ONE_IN < self._everyone)
        return bool(row["individuals"] * MINOR_ONE_IN < self._record.facts["audited_rows"])

    def _columns_with_one_group(self) -> list[Row]:
        compared = {row["attribute"] for row in self._groups if not row["privileged"]}
        return [{"attribute": name} for name in self._record.spec.protected if name not in compared]

    def _groups_left_out(self) -> list[Row]:
        """The groups that lost far more of their rows than another group did, by more than chance."""
        groups = [g for g in self._exclusions if g.value not in _NOT_ONE_GROUP and not self._is_minor(vars(g))]
        lost = []
        for group in groups:
            most_kept = max(1 - other.share for other in groups if other.attribute == group.attribute)
            missing = (most_kept - (1 - group.share)) * group.rows
            # The square root of a number of rows is at least two standard deviations of any count of them.
            if 1 - group.share < LEAST_KEPT * most_kept and missing > math.sqrt(group.rows):
                lost.append(vars(group))
        return lost


def _interval(row: Row, measure: str) -> tuple[float, float]:
    """An end that is NULL is unbounded. An impact ratio has only its upper end, which is the one that matters."""
    low, high = row.get(f"{measure}_low", row[measure]), row[f"{measure}_high"]
    return -math.inf if low is None else low, math.inf if high is None else high


def _raw_significant(rows: list[Row]) -> list[Row]:
    """Those whose raw gap is significant at 5%, with Bonferroni's correction for how many were looked at."""
    tests = [row for row in rows if row["raw_p_value"] is not None]
    return [row for row in tests if row["raw_p_value"] * len(tests) < 0.05]
