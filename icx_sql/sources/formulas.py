"""What a formula requires of its columns: numbers, or one date taken from another."""

from collections.abc import Iterable, Iterator, Mapping

from ..compiler.derived import Formula
from ..spec.formulas import Expression, Operation
from ..spec.problems import Problem


def formula_problems(formulas: Iterable[Formula], words: Mapping[str, str]) -> Iterator[Problem]:
    """`words` has an example from each column of text in which nothing is a number or a date."""
    for formula in formulas:
        path = ("derived", formula.name)
        for name, operand in formula.operands.items():
            if name in words or operand.column.kind == "other":
                holds = f"text, such as {words[name][:60]!r}" if name in words else "neither numbers nor dates"
                fix = "Use another column, or make it a numeric attribute and give its numbers in read_as."
                yield Problem(path, f"the formula uses {name!r}, which holds {holds}. {fix}")
                break
        else:
            if date := next(_misused_dates(formula, formula.expression), None):
                fix = "A formula can only take one date from another, which gives days, as in (ended - began) / 7."
                yield Problem(path, f"the formula uses the dates in {date!r} as a number. {fix}")


def _misused_dates(formula: Formula, part: Expression) -> Iterator[Expression]:
    if formula.is_date(part):
        yield part
    elif isinstance(part, Operation):
        sign, *sides = part
        if sign != "-" or not all(map(formula.is_date, sides)):
            for side in sides:
                yield from _misused_dates(formula, side)
