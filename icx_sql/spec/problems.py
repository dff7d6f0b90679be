"""What is wrong with a spec, and at which of its keys."""

from typing import NamedTuple

from ..errors import AuditError, without_passwords

# The keys that lead to a value, such as ("attributes", "income", "range"). Empty for the spec as a whole.
KeyPath = tuple[str, ...]


class Problem(NamedTuple):
    path: KeyPath
    # Without the key's name, to stand beside a form's field.
    reason: str
    # How a list of problems words it, if not as the path and then the reason.
    sentence: str | None = None

    def __str__(self) -> str:
        return self.sentence or (f"{'.'.join(self.path)}: {self.reason}" if self.path else self.reason)


class SpecError(AuditError):
    """Mistakes in a spec. `by_key` has each one's reason, filed under the path of its key."""

    def __init__(self, *problems: Problem | str) -> None:
        super().__init__(*map(str, problems))
        self.by_key: dict[KeyPath, list[str]] = {}
        for problem in problems:
            path, reason = ((), problem) if isinstance(problem, str) else (problem.path, problem.reason)
            self.by_key.setdefault(path, []).append(without_passwords(reason))
