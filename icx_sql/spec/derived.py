"""How the formulas of `[derived]` depend on each other, and on the source's columns."""

from collections.abc import Iterable, Iterator, Mapping
from graphlib import CycleError, TopologicalSorter

from ..columns import fold_name
from ..errors import SpecError
from ..problems import Problem
from .formulas import MAX_TERMS, operands_of, parse, terms_of

# The longest chain of formulas in which each uses the next.
MAX_CHAIN = 8
# PostgreSQL would cut a longer name short.
MAX_NAME_BYTES = 63


def formula_mistake(name: str, formula: object) -> Problem | None:
    """What is wrong with one line of `[derived]`, taken by itself."""
    if not isinstance(formula, str) or "\0" in formula or formula != formula.encode(errors="replace").decode():
        return Problem("formula_not_text")
    if not name or name != name.strip() or not name.isprintable() or len(name.encode()) > MAX_NAME_BYTES:
        return Problem("bad_formula_name", limit=MAX_NAME_BYTES)
    if name.lower().startswith("icx_"):
        return Problem("reserved_formula_name")
    try:
        return None if operands_of(formula) else Problem("formula_without_column", formula=formula)
    except SpecError as error:
        return error.causes[0]


def dependency_mistakes(derived: Mapping[str, str]) -> Iterator[Problem]:
    """The formulas must parse. As with any column, they may name each other without regard to case."""
    names: dict[str, str] = {}
    for name in derived:
        if (first := names.setdefault(fold_name(name), name)) != name:
            yield Problem("derived_twice", column=name, first=first)
    terms = {
        name: [names.get(fold_name(term)) if isinstance(term, str) else None for term in terms_of(parse(formula))]
        for name, formula in derived.items()
    }
    try:
        order = list(TopologicalSorter({name: filter(None, own) for name, own in terms.items()}).static_order())
    except CycleError as error:
        circle = error.args[1][::-1]
        yield Problem("circular_formula", column=circle[0], circle=circle)
        return
    # Engines inline each formula wherever another uses it, so the size that counts is the expanded one.
    size: dict[str, int] = {}
    chain: dict[str, int] = {}
    for name in order:
        size[name] = sum(size[term] if term else 1 for term in terms[name])
        chain[name] = 1 + max(chain[term] if term else 0 for term in terms[name])
        if size[name] > MAX_TERMS or chain[name] > MAX_CHAIN:
            yield Problem("formulas_too_large", column=name, terms=MAX_TERMS, layers=MAX_CHAIN)
            return


def with_operands(derived: Mapping[str, str], names: Iterable[str]) -> list[str]:
    """These columns and all that they are worked out from, each after those that it needs."""

    def walk(name: str) -> Iterator[str]:
        for operand in operands_of(derived[name]) if name in derived else ():
            yield from walk(operand)
        yield name

    return list(dict.fromkeys(found for name in names for found in walk(name)))


def origins(derived: Mapping[str, str], *names: str) -> set[str]:
    """The source's columns behind these. One that is not derived is its own origin."""
    return set(with_operands(derived, names)) - set(derived)
