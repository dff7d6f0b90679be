"""What a plan is made of: named steps, and the names of the relations that they make."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Literal

from ..dialects import ReaderDialect

StepKind = Literal["table", "view", "check", "drop", "result", "register", "setting"]


@dataclass(frozen=True)
class Step:
    """A named part of a run. A check fails if its query has rows."""

    name: str
    kind: StepKind
    purpose: str
    select: str
    statements: list[str]
    # The scratch table that it makes or drops. A step without one is never run in parallel, and uses the engine's main
    # connection.
    table: str = ""
    # The templates that it is made from, in order.
    templates: tuple[str, ...] = ()
    # The batch of a search that it belongs to, from 1. No batch waits for another.
    batch: int = 0

    def must_follow(self, earlier: "Step") -> bool:
        if self.batch and earlier.batch and self.batch != earlier.batch:
            return False
        return earlier.table in self.select or (self.kind == "drop" and self.table in earlier.table + earlier.select)

    def alone(self) -> "Step":
        return replace(self, table="")

    def as_sql(self) -> str:
        return f"-- {self.name}: {self.purpose}\n" + "".join(f"{sql};\n" for sql in self.statements)


class Names:
    """`names.scores` in a template is that relation's name in SQL."""

    def __init__(self, resolve: Callable[[str], str]) -> None:
        self._resolve = resolve

    def __getitem__(self, name: str) -> str:
        return self._resolve(name)


def result_names(dialect: ReaderDialect, audit_name: str) -> Names:
    return Names(lambda relation: dialect.result_name(f"{audit_name}_{relation}"))


def as_sql(steps: Iterable[Step]) -> str:
    return "\n".join(step.as_sql() for step in steps)


def not_dropped(steps: list[Step]) -> list[Step]:
    """The steps whose tables no later step drops."""
    dropped = {step.name for step in steps if step.kind == "drop"}
    return [step for step in steps if step.name not in dropped]
