"""What values cannot show is put to the user: whether a column came before the outcome, or was worked out from it."""

from collections.abc import Mapping
from typing import Any, NoReturn

from ..columns import fold_name
from ..errors import AuditError
from ..spec.problems import Problem, SpecError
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
                raise AuditError(f"There is no column {given!r} to {key.replace('_', ' ')}. Check its spelling.")
            if answers.setdefault(name, key == "keep") != (key == "keep"):
                raise AuditError(f"Column {name!r} cannot be both kept and left out. Say one or the other.")
    return answers


def ask_about(doubts: list[Advice]) -> NoReturn:
    """Keeping a copy of the outcome would hide a gap, and leaving out a cause of it would make one up."""
    raise SpecError(*map(_question, doubts))


def _question(doubt: Advice) -> Problem:
    name = doubt.column
    question = f"{doubt.sentence} Was it fixed before the outcome, or worked out from it? A verdict may turn on that."
    how = (
        f"Answer with --keep {name!r} if it came first, or else --leave-out {name!r}. "
        "In Python, list it under the spec's key `keep` or `leave_out`. Or list the [attributes] yourself."
    )
    return Problem(("keep", name), question, f"{question} {how}")
