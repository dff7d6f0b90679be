"""How the formulas of `[derived]` depend on each other, and on the source's columns."""

from collections.abc import Iterable, Iterator, Mapping
from graphlib import CycleError, TopologicalSorter

from ..columns import fold_name
from .formulas import MAX_TERMS, operands_of, parse, terms_of
from .rules import Mistakes

MAX_DERIVED = 100
# How many formulas may stand one upon another.
MAX_CHAIN = 8
# PostgreSQL would cut a longer name short.
MAX_NAME_BYTES = 63


def name_mistake(name: str) -> str | None:
    if not name or name != name.strip() or not name.isprintable() or len(name.encode()) > MAX_NAME_BYTES:
        return f"give it a name of up to {MAX_NAME_BYTES} bytes, on one line, with no space at either end."
    if name.lower().startswith("icx_"):
        return "names that start with icx_ are kept for the audit's own columns. Choose another."
    return None


def formula_mistake(formula: str) -> str | None:
    try:
        return None if operands_of(formula) else f"the formula {formula[:200]!r} uses no column. Name at least one."
    except ValueError as error:
        return str(error)


def dependency_mistakes(derived: Mapping[str, str]) -> Mistakes:
    """The formulas must parse. As with any column, they may name each other without regard to case."""
    names: dict[str, str] = {}
    for name in derived:
        if (first := names.setdefault(fold_name(name), name)) != name:
            yield name, f"{first!r} is derived already, and case and spacing are ignored. Rename one."
    terms = {
        name: [names.get(fold_name(term)) if isinstance(term, str) else None for term in terms_of(parse(formula))]
        for name, formula in derived.items()
    }
    try:
        order = list(TopologicalSorter({name: filter(None, own) for name, own in terms.items()}).static_order())
    except CycleError as error:
        circle = error.args[1][::-1]
        yield circle[0], f"the formula is circular: {' needs '.join(map(repr, circle))}. Use other columns in one."
        return
    # Engines write the formulas that one uses out in full.
    size: dict[str, int] = {}
    chain: dict[str, int] = {}
    for name in order:
        size[name] = sum(size[term] if term else 1 for term in terms[name])
        chain[name] = 1 + max(chain[term] if term else 0 for term in terms[name])
        if size[name] > MAX_TERMS or chain[name] > MAX_CHAIN:
            limits = f"at most {MAX_TERMS} columns and numbers, in at most {MAX_CHAIN} layers"
            yield name, f"with the formulas that it uses, a formula may have {limits}. Simplify them."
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
