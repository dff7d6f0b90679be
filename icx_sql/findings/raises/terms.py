"""What a user can ask of a plan: a budget, a cap, and that it look at no one's group."""

import math
import re
from typing import NamedTuple

from ...errors import AuditError
from ...presentation.formatting import plain_number
from ...spec.values import PERCENTAGE, Tolerance


class Terms(NamedTuple):
    budget: float | None = None
    # The largest raise, as a fraction of a person's pay.
    cap: float | None = None
    blind: bool = False

    @classmethod
    def of(cls, budget: float | str | None, cap: float | str | None, blind: bool) -> "Terms":
        """From numbers, or from text as people type it."""
        return cls(None if budget is None else _budget(budget), None if cap is None else _cap(cap), bool(blind))


def _budget(written: float | str) -> float:
    budget = _number(written)
    if not 0 <= budget < math.inf:
        raise AuditError("bad_budget", found=str(written))
    return budget


def _cap(written: float | str) -> float:
    if re.match(PERCENTAGE, str(written)):
        return float(Tolerance.of(str(written)).value / 100)
    # A bare 10 could mean 10%, or that much money.
    if not 0 <= (cap := _number(written)) < 1:
        raise AuditError("bad_cap", found=str(written))
    return cap


def _number(written: float | str) -> float:
    try:
        return math.nan if "%" in str(written) else float(plain_number(str(written)))
    except ValueError:
        return math.nan
