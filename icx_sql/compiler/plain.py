"""A search as the method defines it: over all pairs."""

from collections.abc import Iterator

from .plan import Planner
from .searches import Search, scoring
from .steps import Step


def plain_steps(planner: Planner, search: Search) -> Iterator[Step]:
    build = planner.build.given(search.prefix, search=search)
    yield build.table("method/people")
    yield build.table("method/pairs", "method/nearest")
    yield build.table("method/neighbours")
    if search.finds == "scores":
        yield build.table("method/counts", *scoring(planner.spec))
