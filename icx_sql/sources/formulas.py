"""What a formula requires of its columns: numbers, or one date taken from another."""

from collections.abc import Iterable, Iterator, Mapping

from ..compiler.derived import Formula
from ..problems import Problem
from ..spec.formulas import Expression, Operation


def formula_problems(formulas: Iterable[Formula], words: Mapping[str, str]) -> Iterator[Problem]:
    """`words` has an example from each column of text in which nothing is a number or a date."""
    for formula in formulas:
        for name, operand in formula.operands.items():
            if name in words or operand.column.kind == "other":
                holds = f"text, such as {words[name][:60]!r}" if name in words else "neither numbers nor dates"
                yield Problem("formula_uses_text", column=formula.name, operand=name, holds=holds)
                break
        else:
            if date := next(_misused_dates(formula, formula.expression), None):
                yield Problem("formula_misuses_dates", column=formula.name, operand=date)


def _misused_dates(formula: Formula, part: Expression) -> Iterator[Expression]:
    if formula.is_date(part):
        yield part
    elif isinstance(part, Operation):
        sign, *sides = part
        if sign != "-" or not all(map(formula.is_date, sides)):
            for side in sides:
                yield from _misused_dates(formula, side)
