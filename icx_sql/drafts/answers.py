"""What values cannot show is put to the user: whether a column came before the outcome, or was worked out from it."""

from collections.abc import Mapping
from typing import Any, NoReturn

from ..columns import fold_name
from ..errors import AuditError, SpecError
from ..problems import Problem
from ..spec.values import as_list
from .advice import Advice
from .table import Table

# Beside the keys of a spec, a draft takes these lists of columns.
ANSWER_KEYS = ("keep", "leave_out")


def answers_in(table: Table, choices: Mapping[str, Any]) -> dict[str, bool]:
    """For each column that the user has answered for, whether to keep it."""
    names = {fold_name(name): name for name in [*(c.name for c in table.columns), *(choices.get("derived") or ())]}
    answers: dict[str, bool] = {}
    for key in ANSWER_KEYS:
        for given in as_list(choices.get(key) or []):
            if (name := names.get(fold_name(str(given)))) is None:
                raise AuditError("no_column_for_answer", name=given, answer=key.replace("_", " "))
            if answers.setdefault(name, key == "keep") != (key == "keep"):
                raise AuditError("kept_and_left_out", column=name)
    return answers


def ask_about(doubts: list[Advice]) -> NoReturn:
    """Keeping a copy of the outcome would hide a gap, and leaving out a cause of it would make one up."""
    raise SpecError(*(Problem("open_cause", ("keep", own.column), own.column, doubt=own.cause) for own in doubts))
