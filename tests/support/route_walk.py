"""Addresses for every route of a Datasette, made from its router's patterns so that a new route is among them."""

from itertools import product
from re import _parser as syntax


def addresses(datasette, examples):
    """A list for each route. `examples` has values for named groups, and others get what their own pattern spells."""
    found = []
    for pattern, _ in datasette._routes():
        named = {number: examples[name] for name, number in pattern.groupindex.items() if name in examples}
        paths = [path for path in _spellings(syntax.parse(pattern.pattern), named) if pattern.match(path)]
        assert paths, f"Add an example for a group of {pattern.pattern}"
        found.append(list(dict.fromkeys(paths)))
    return found


def _spellings(parsed, named):
    return ["".join(parts) for parts in product(*(_choices(kind, value, named) for kind, value in parsed))]


def _choices(kind, value, named):
    match kind:
        case syntax.LITERAL:
            return [chr(value)]
        case syntax.AT:
            return [""]
        case syntax.SUBPATTERN:
            return named.get(value[0]) or _spellings(value[3], named)
        case syntax.BRANCH:
            return [text for branch in value[1] for text in _spellings(branch, named)]
        case syntax.MAX_REPEAT | syntax.MIN_REPEAT:
            least, _, repeated = value
            if least == 0 and list(repeated) == [(syntax.LITERAL, ord("/"))]:
                # An optional slash leads to the same view.
                return [""]
            return [text * max(least, 1) for text in _spellings(repeated, named)] + [""] * (least == 0)
    return ["." if kind == syntax.ANY else "x"]
