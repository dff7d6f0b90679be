"""UNCODED: this file goes once runs/rerun.py gives a code."""

from .. import problems
from ..errors import SpecError

__all__ = ["Problem", "SpecError"]


def Problem(key: problems.KeyPath, reason: str) -> problems.Problem:
    return problems.Problem.of_text(f"{'.'.join(key)}: {reason}").changed(key=key)
