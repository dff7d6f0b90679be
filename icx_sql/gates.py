"""Conditions on an audit's results, such as `pcs < 0.9`, that fail a pipeline."""

import operator
import re
from dataclasses import dataclass

from .errors import AuditError, suggestion
from .results import Audit
from .wording import PARITY_MEASURES

_SIGNS = {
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
    *("individuals", "flagged_negative", "flagged_positive", "tie_dependent", "unscored", "excluded"),
)


@dataclass(frozen=True)
class Gate:
    measure: str
    sign: str
    limit: float

    @staticmethod
    def parse(text: str) -> "Gate":
        parts = re.fullmatch(rf"\s*(\w+)\s*({'|'.join(_SIGNS)})\s*([-+]?[0-9]*\.?[0-9]+(?:e[-+]?[0-9]+)?)\s*", text)
        if not parts:
            raise AuditError(
                f'--fail-if {text!r} is not a condition. Write a metric, a sign and a number: "pcs < 0.9".'
            )
        measure, known = parts[1].lower(), [*_METRICS, *PARITY_MEASURES]
        if measure not in known:
            hint = "licc counts the flagged." if "flag" in measure else suggestion(measure, known)
            raise AuditError(f"--fail-if: there is no metric {parts[1]!r}. {hint}")
        return Gate(measure, parts[2], float(parts[3]))

    def tripped(self, audit: Audit) -> str | None:
        """Why the gate trips, if it does. What cannot be measured does not pass."""
        rows = (audit.metrics if self.measure in _METRICS else audit.parity).to_dicts()
        defined = [row for row in rows if row[self.measure] is not None]
        condition = f"{self.measure} {self.sign} {self.limit:g}"
        if not audit._headline.metrics["positives"]:
            return f"{condition}: no outcome is positive, so the scores say nothing. Check the positive value."
        if not defined:
            needs = "" if self.measure in _METRICS else " Parity needs a protected column, and error rates a [truth]."
            return f"{condition}: {self.measure} is undefined for this audit.{needs}"
        found = [
            f"{row[self.measure]:.6g}" + (f" for {row['attribute']} = {row['value']}" if "attribute" in row else "")
            for row in defined
            if _SIGNS[self.sign](row[self.measure], self.limit)
        ]
        return f"{condition}: it is {', '.join(found)}." if found else None
