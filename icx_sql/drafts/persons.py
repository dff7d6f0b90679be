"""Propose `person`, where the rows with one value of an identifier are one person."""

from collections.abc import Iterator
from typing import NamedTuple

from ..columns import Column
from ..compiler import headers
from ..compiler.advice import FEWEST_PEOPLE
from ..compiler.templates import render
from ..problems import Problem
from .advice import Advice
from .sketch import Sketch
from .table import Table


class Candidate(NamedTuple):
    name: str
    # Why it may not be a person, or nothing.
    doubt: str
    people: int
    rows: int


def about_persons(table: Table, sketch: Sketch) -> Iterator[Advice]:
    """Of several, one that is named for people comes first, and then the fewest: a person may have several loans."""
    if "person" in sketch.plain:
        return
    protected = sketch.plain["protected"]
    traits = [c for c in table.columns if headers.lasts(c.name, is_protected=c.name in protected)]
    free = [c for c in table.columns if c.name not in sketch.taken and c.name not in sketch.attributes]
    found = [candidate for column in free if (candidate := _candidate(table, column, traits))]
    if not found:
        return
    name, doubt, people, rows = min(found, key=lambda c: (bool(c.doubt), not headers.is_person(c.name), c.people))
    cause = Problem("may_be_person" if doubt else "person_found", column=name, people=people, rows=rows, doubt=doubt)
    yield Advice(name, "person", cause, {"person": name}, "person", applied=not doubt)


def _candidate(table: Table, column: Column, traits: list[Column]) -> Candidate | None:
    name, contents = column.name, table.contents[column.name]
    if not FEWEST_PEOPLE <= contents.distinct < contents.present or column in traits or headers.is_shared(name):
        return None
    # Such as E00017, which is neither a word nor a number.
    is_code = contents.with_digits == contents.present and 2 * max(contents.fitting.values()) < contents.present
    is_key = headers.is_key(name) or (is_code and " " not in contents.example)
    if not (is_key or headers.is_person(name) or headers.is_full_name(name)):
        return None

    context = {"relation": table.source.relation, "column": column, "traits": traits}
    with table.engine.explaining("Cannot read the source"):
        (found,) = table.engine.rows(render("sources/repeats", table.engine.dialect, **context))
    is_proven = found["is_steady"] and found["is_telling"]
    if headers.is_person(name) and not found["is_steady"]:
        doubt = f"rows with one value differ in {' or '.join(trait.name for trait in traits)}"
    elif is_proven and headers.is_full_name(name):
        doubt = "two people can have one name"
    elif is_proven or (headers.is_person(name) and is_key):
        doubt = ""
    elif found["is_steady"] and (headers.is_person(name) or headers.is_bare_key(name)):
        doubt = "nothing shows that they are people"
    else:
        return None
    return Candidate(name, doubt, contents.distinct, contents.present)
