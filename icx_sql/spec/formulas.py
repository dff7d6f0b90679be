"""The formulas of `[derived]`. Each is parsed into a tree, so none of its text ever reaches SQL."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from ..errors import SpecError

MAX_LENGTH = 2_000
MAX_DEPTH = 20
# Columns and numbers. An engine's parser would overflow on a much longer chain of them.
MAX_TERMS = 64

_BARE_NAME = r"[^\W\d]\w*"
_TOKEN = re.compile(
    rf"(?P<column>{_BARE_NAME}|`(?:[^`]|``)+`)"
    r"|(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)"
    r"|(?P<sign>\S)"
)


class Operation(NamedTuple):
    """One of + - * /. A leading minus is a subtraction from 0."""

    sign: str
    left: "Expression"
    right: "Expression"


# Text is a column's name.
Expression = Operation | str | float


def column_in_formula(name: str) -> str:
    """The name as a formula writes it: in back quotes, unless it is one plain word."""
    return name if re.fullmatch(_BARE_NAME, name) else "`" + name.replace("`", "``") + "`"


@lru_cache(maxsize=1024)
def parse(formula: str) -> Expression:
    """A mistake raises `SpecError`, which does not know the formula's key."""
    if len(formula) > MAX_LENGTH:
        raise SpecError("formula_too_long", count=len(formula), what="characters", limit=MAX_LENGTH)
    tokens = list(_TOKEN.finditer(formula))
    if (terms := sum(token.lastgroup != "sign" for token in tokens)) > MAX_TERMS:
        raise SpecError("formula_too_long", count=terms, what="columns and numbers", limit=MAX_TERMS)
    if not tokens:
        raise SpecError("formula_empty")
    return _Parser(formula, tokens).whole()


def terms_of(expression: Expression) -> Iterator[str | float]:
    """Its columns and numbers, from left to right."""
    if isinstance(expression, Operation):
        yield from terms_of(expression.left)
        yield from terms_of(expression.right)
    else:
        yield expression


def operands_of(formula: str) -> list[str]:
    """The columns that it names, each once."""
    return list(dict.fromkeys(term for term in terms_of(parse(formula)) if isinstance(term, str)))


def renamed(formula: str, names: Mapping[str, str]) -> str:
    """The same formula, with other names for some of its columns."""

    def respelled(token: re.Match[str]) -> str:
        old = _name_in(token[0])
        return column_in_formula(names[old]) if token["column"] and names.get(old, old) != old else token[0]

    return _TOKEN.sub(respelled, formula)


def _name_in(written: str) -> str:
    return written[1:-1].replace("``", "`") if written.startswith("`") else written


class _Parser:
    def __init__(self, formula: str, tokens: list[re.Match[str]]) -> None:
        self._formula, self._tokens = formula, tokens

    def whole(self) -> Expression:
        expression = self._sum(0)
        if self._tokens:
            raise self._unexpected("one of + - * /")
        return expression

    def _sum(self, depth: int) -> Expression:
        expression = self._product(depth)
        while sign := self._take("+", "-"):
            expression = Operation(sign, expression, self._product(depth))
        return expression

    def _product(self, depth: int) -> Expression:
        expression = self._factor(depth)
        while sign := self._take("*", "/"):
            expression = Operation(sign, expression, self._factor(depth))
        return expression

    def _factor(self, depth: int) -> Expression:
        if depth > MAX_DEPTH:
            raise SpecError("formula_too_deep", limit=MAX_DEPTH)
        if self._take("-"):
            return Operation("-", 0.0, self._factor(depth + 1))
        if self._take("("):
            expression = self._sum(depth + 1)
            if not self._take(")"):
                raise self._unexpected("a closing bracket")
            return expression
        if not self._tokens or self._tokens[0]["sign"]:
            raise self._unexpected("a column or a number")
        token = self._tokens.pop(0)
        if token["column"]:
            return _name_in(token[0])
        if float(token[0]) > 1e300:
            raise SpecError("formula_number_too_large", number=token[0])
        return float(token[0])

    def _take(self, *signs: str) -> str | None:
        return self._tokens.pop(0)[0] if self._tokens and self._tokens[0][0] in signs else None

    def _unexpected(self, wanted: str) -> SpecError:
        token = self._tokens[0] if self._tokens else None
        found = f"has {token[0][:40]!r} at character {token.start() + 1}," if token else "ends"
        return SpecError("formula_syntax", formula=self._formula, found=found, wanted=wanted)
