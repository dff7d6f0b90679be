"""The errors and the warnings that users see. `problems/` has their messages."""

from importlib import import_module
from typing import Any

from .problems import PYTHON, KeyPath, Problem, Wording


class AuditError(Exception):
    """Something the user can fix. `problems` has one message for each cause, and `causes` has the same as data.

    Raise it with a code and its values, as in `AuditError("no_such_sheet", sheet=name, …)`, or with several problems.
    """

    def __init__(self, *causes: Problem | str, **values: Any) -> None:
        # A user's own code can raise it with a sentence, as it can any exception.
        causes = tuple(Problem.of_text(c) if isinstance(c, str) and not c.isidentifier() else c for c in causes)
        self._set([cause if isinstance(cause, Problem) else Problem(cause, **values) for cause in causes])

    def _set(self, causes: list[Problem]) -> None:
        self.causes = tuple(causes)
        self.problems = self.args = tuple(map(PYTHON.sentence, causes))

    def replace(self, old: str, new: str) -> None:
        """Replace some text wherever a value has it, such as the path of a temporary file."""
        self._set([cause.replacing(old, new) for cause in self.causes])

    def worded(self, wording: Wording) -> str:
        sentences = [wording.sentence(cause) for cause in self.causes]
        if len(sentences) == 1:
            return sentences[0]
        return f"{len(sentences)} problems:" + "".join(f"\n  - {sentence}" for sentence in sentences)

    def __str__(self) -> str:
        return self.worded(PYTHON)

    def __reduce__(self) -> tuple[Any, ...]:
        # By default, unpickling would call the class with the sentences in `args`.
        return Exception.__new__, (type(self), *self.args), vars(self)


class SpecError(AuditError):
    """Mistakes in a spec."""

    @property
    def by_key(self) -> dict[KeyPath, list[str]]:
        """Each one's reason, under the path of its key."""
        reasons: dict[KeyPath, list[str]] = {}
        for cause in self.causes:
            reasons.setdefault(cause.key, []).append(PYTHON.reason(cause))
        return reasons


class ModelError(AuditError, ValueError):
    """scikit-learn expects a ValueError of an estimator."""


class AuditWarning(UserWarning):
    """The audit runs, but something in the data suggests a mistake. `cause` has its message as data."""

    def __init__(self, cause: Problem | str) -> None:
        self.cause = cause if isinstance(cause, Problem) else Problem.of_text(cause, "warning")
        super().__init__(PYTHON.sentence(self.cause))


class SlowRunWarning(AuditWarning):
    """Given before a search that will take long, or that may not fit in the memory or on the disk."""


def needed(module: str, extra: str) -> Any:
    """A module that one of the package's extras installs."""
    try:
        return import_module(module)
    except ImportError:
        raise AuditError("extra_not_installed", module=module, extra=extra) from None
