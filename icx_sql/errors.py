"""The error and the warnings that users see."""

import re
from collections.abc import Iterable
from difflib import get_close_matches
from importlib import import_module
from typing import Any


class AuditError(Exception):
    """Something the user can fix. `problems` has one sentence or two for each cause."""

    def __init__(self, *problems: str) -> None:
        self.problems = tuple(map(without_passwords, problems))
        super().__init__(*self.problems)

    def __str__(self) -> str:
        if len(self.problems) == 1:
            return self.problems[0]
        return f"{len(self.problems)} problems:" + "".join(f"\n  - {p}" for p in self.problems)


class ModelError(AuditError, ValueError):
    """scikit-learn expects a ValueError of an estimator."""


class AuditWarning(UserWarning):
    """The audit runs, but something in the data suggests a mistake."""


class SlowRunWarning(AuditWarning):
    """Given before a search that will take long, or that may not fit in the memory or on the disk."""


def without_passwords(message: str) -> str:
    """A connection string given in the wrong place would be quoted like any other bad value."""
    return re.sub(r"(?i)(://[^\s:/@]*:)\S+(?=@)|(\b(?:password|token)=)(?:'[^']*'|[^\s&;]+)", r"\1\2…", message)


def suggestion(name: str, known: Iterable[str]) -> str:
    """The nearest known name as a question, or failing that the first few known names."""
    by_folded = {option.casefold(): option for option in known}
    if nearest := get_close_matches(name.casefold(), by_folded, n=1):
        return f"Did you mean {by_folded[nearest[0]]!r}?"
    options = list(by_folded.values())
    return f"Choose from: {', '.join(options[:20])}{', …' if len(options) > 20 else '.'}" if options else ""


def needed(module: str, extra: str) -> Any:
    """A module that one of the package's extras installs."""
    try:
        return import_module(module)
    except ImportError:
        raise AuditError(f"This needs {module}. Install it with: pip install 'icx-sql[{extra}]'") from None
