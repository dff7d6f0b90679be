"""Conditions on an audit's results, such as `pcs < 0.9` or `verdict = worse`, that fail a pipeline."""

import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from ..engines import Reader, Row
from ..errors import AuditError, suggestion
from .record import Record
from .verdicts import SIGNIFICANT, UNTESTED, VERDICTS, Verdicts

_SIGNS: dict[str, Callable[[Any, Any], bool]] = {
    "<=": operator.le,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
    "=": operator.eq,
}
_METRICS = (
    *("consistency", "licc", "pcs", "bcc", "bcc_penalty"),
    *("individuals", "flagged_negative", "flagged_positive", "unscored", "excluded"),
    *("tie_dependent", "tie_dependent_flagged", "supported", "chance_consistency"),
)
PARITY_COLUMNS = (
    "demographic_parity",
    "disparate_impact",
    "equal_opportunity",
    "predictive_equality",
    "equal_accuracy",
    "false_discovery",
)
# The relation that holds each measure.
_RELATIONS = {
    **dict.fromkeys(_METRICS, "metrics"),
    **dict.fromkeys((*PARITY_COLUMNS, "adverse_ratio", "unexpected_refusals"), "parity"),
    **dict.fromkeys(("verdict", "gap", "gap_low", "gap_high", "raw_gap"), "gaps"),
    "impact_ratio": "groups",
}


@dataclass(frozen=True)
class Gate:
    measure: str
    sign: str
    limit: float | str

    @staticmethod
    def parse(text: str) -> "Gate":
        parts = re.fullmatch(rf"\s*(\w+)\s*({'|'.join(_SIGNS)})\s*(.*?)\s*", text)
        if parts and parts[1].lower() == "verdict":
            verdict = parts[3].strip("'\"").lower().replace("_", " ")
            if parts[2] not in ("=", "==", "!=") or verdict not in VERDICTS:
                raise AuditError(f"--fail-if {text!r}: write verdict, = or !=, and one of {', '.join(VERDICTS)}.")
            return Gate("verdict", parts[2], verdict)
        if not parts or not re.fullmatch(r"[-+]?[0-9]*\.?[0-9]+(e[-+]?[0-9]+)?", parts[3]):
            raise AuditError(
                f'--fail-if {text!r} is not a condition. Write a metric, a sign and a number: "pcs < 0.9". '
                'Or write "verdict = worse".'
            )
        measure = parts[1].lower()
        if measure not in _RELATIONS:
            is_flags = "flag" in measure and "tie" not in measure
            hint = "licc counts the flagged." if is_flags else suggestion(measure, _RELATIONS)
            raise AuditError(f"--fail-if: there is no metric {parts[1]!r}. {hint}")
        return Gate(measure, parts[2], float(parts[3]))

    def __str__(self) -> str:
        return f"{self.measure} {self.sign} {self.limit if isinstance(self.limit, str) else format(self.limit, 'g')}"

    @property
    def relation(self) -> str:
        return _RELATIONS[self.measure]

    def rows(self, reader: Reader, record: Record, verdicts: Verdicts) -> list[Row]:
        """The rows of its relation on which it may trip."""
        if self.measure == "verdict":
            return verdicts.gaps + [row for row in verdicts.gaps_by if row["verdict"] in SIGNIFICANT]
        if self.relation == "gaps":
            return [row for row in verdicts.gaps if self.measure == "raw_gap" or row["verdict"] not in UNTESTED]
        known = "WHERE known" if self.relation == "groups" else ""
        order = record.relations[self.relation].order
        return reader.rows(f"SELECT * FROM {record.tables(reader)[self.relation]} {known} ORDER BY {order}")

    def check(self, metrics: Row, rows: list[Row]) -> "Trip | None":
        """Why the gate trips on the row of `N_metrics`, or on its `rows`. What cannot be measured does not pass."""
        if metrics["positives"] == 0:
            return Trip(self, "no positive outcome", [])
        defined = [row for row in ([metrics] if self.relation == "metrics" else rows) if row[self.measure] is not None]
        if not defined:
            return Trip(self, "undefined", [])
        meeting = [row for row in defined if _SIGNS[self.sign](row[self.measure], self.limit)]
        return Trip(self, "condition met", meeting) if meeting else None


@dataclass(frozen=True)
class Trip:
    gate: Gate
    cause: Literal["no positive outcome", "undefined", "condition met"]
    # The rows that meet the condition.
    rows: list[Row]
