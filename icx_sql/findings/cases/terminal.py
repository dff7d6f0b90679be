"""One case as plain text, for `icx-sql show`."""

from collections.abc import Iterator
from typing import Any

from ...engines import Reader
from ...presentation import amounts
from ...presentation.formatting import figure, shown
from ...presentation.layout import Block, Table, as_text
from ...storage.case import Case, Neighbour, named_groups, nearest_opposite
from ...storage.record import Record
from ..comparators import words as comparator_words
from ..comparators.queries import Pair, none_sought, pairs_of, searches_without
from ..situation.queries import situation_tests
from ..situation.words import of_test
from . import words
from .reasons import reasons
from .reference_neighbours import reference_neighbours

# As many as fit side by side.
MOST_PAIRS = 3


def case_text(reader: Reader, record: Record, case: Case) -> str:
    spec, scores = record.spec, case.scores
    status = ("flagged and supported" if scores["supported"] else "flagged") if scores["flagged"] else "not flagged"
    paragraphs = [
        f"Individual {scores['id']}: {status}, consistency {figure(scores['consistency'])} (delta {spec.delta:g}).",
        words.opening(case, spec),
        *words.support(scores, spec),
    ]
    other_outcome = "" if spec.outcome.is_amount else ", or is the other outcome"
    key = f"* adds to the distance{other_outcome}. (Brackets): not part of the distance."
    notes = [key, words.working(scores, spec)]
    found = list(_case_findings(reader, record, case))
    neighbours = _side_by_side(reader, record, case, case.neighbours, "neighbour")
    further = [*_reference_neighbours(reader, record, case), *_comparators(reader, record, case)]
    return as_text([paragraphs, neighbours, notes, found, *further])


def _side_by_side(reader: Reader, record: Record, case: Case, others: list[Neighbour], title: str) -> Table:
    spec, scores = record.spec, case.scores

    def plain_row(name: str) -> list[str]:
        return [name, shown(case.values[name]), *(shown(other.values[name]) for other in others)]

    rows = [
        ["", "this person", *(f"{title} {rank}" for rank in range(1, len(others) + 1))],
        ["id", str(scores["id"]), *(str(other.id) for other in others)],
        ["distance", "", *(f"{other.distance:.4f}" for other in others)],
    ]
    differing = {spec.outcome.column: [other.outcome not in (None, scores["outcome"]) for other in others]}
    for attribute in record.model.attributes:
        if attribute.weight > 0 and all(attribute.name in other.components for other in others):
            differing[attribute.name] = [other.components[attribute.name] > 0 for other in others]
    for name, differs in differing.items():
        label, own, *cells = plain_row(name)
        rows.append([label, own, *(f"* {c}" if mark else c for c, mark in zip(cells, differs, strict=True))])
    for name in dict.fromkeys([*(spec.attributes or {}), *spec.within, *spec.protected]):
        if name not in differing:
            rows.append([f"({name})", *plain_row(name)[1:]])
    return Table(rows + _group_rows(reader, record, [scores["id"], *(other.id for other in others)]))


def _reference_neighbours(reader: Reader, record: Record, case: Case) -> Iterator[Block]:
    searches = reference_neighbours(reader, record, case)
    for found in searches:
        yield [words.in_reference_group(found, record.spec.outcome)]
        if found.people:
            yield _side_by_side(reader, record, case, found.people, "reference")
    if any(found.people for found in searches):
        yield [words.REFERENCE_LIMITS]


def _group_rows(reader: Reader, record: Record, ids: list[Any]) -> list[list[str]]:
    """A code or an age does not say which group the spec puts it in."""
    groups = named_groups(reader, record, ids)
    return [[f"(group by {name})", *(groups[individual][name] for individual in ids)] for name in groups[ids[0]]]


def _comparators(reader: Reader, record: Record, case: Case) -> Iterator[Block]:
    spec = record.spec
    if none_sought(record, case):
        return
    found = pairs_of(reader, record, case)
    none_found = map(comparator_words.none_found, searches_without(record, found))
    yield [comparator_words.meaning(spec.outcome, bool(spec.protected)), *none_found]
    for search, pairs in found.items():
        groups = _group_rows(reader, record, [case.scores["id"], *(pair.id for pair in pairs[:MOST_PAIRS])])
        yield Table(_pair_rows(record, case, search, pairs[:MOST_PAIRS]) + groups)
        if rest := pairs[MOST_PAIRS:]:
            yield [f"Further comparators: {', '.join(str(pair.id) for pair in rest)}."]
    if found:
        yield [comparator_words.STANDING_KEY, comparator_words.PAIR_LIMITS]


def _pair_rows(record: Record, case: Case, search: str | None, pairs: list[Pair]) -> list[list[str]]:
    spec = record.spec
    rows = [
        [f"by {search}" if search else "", "this person", *(f"comparator {n}" for n in range(1, len(pairs) + 1))],
        ["id", str(case.scores["id"]), *(str(pair.id) for pair in pairs)],
        ["distance", "", *(f"{pair.distance:.4f}" for pair in pairs)],
    ]
    for name in dict.fromkeys([spec.outcome.column, *(spec.attributes or {}), *spec.within, *spec.protected]):
        marks = [f" ({pair.standings[name]})" if name in pair.standings else "" for pair in pairs]
        cells = [shown(pair.values[name]) + mark for pair, mark in zip(pairs, marks, strict=True)]
        rows.append([name, shown(case.values[name]), *cells])
    return rows


def _case_findings(reader: Reader, record: Record, case: Case) -> Iterator[str]:
    if record.spec.outcome.is_amount:
        yield amounts.ABSENT["opposite"]
        return
    if ranked := reasons(record, case):
        listed = "; ".join(f"{r.attribute} = {shown(r.value)} ({r.strength:.3f})" for r in ranked)
        basis = " from the listed neighbours only" if words.unlisted(case.scores) else ""
        yield f"Reasons{basis}, weakest value first, with strengths: {listed}."
    for other in nearest_opposite(reader, record, case):
        differing = [name for name in record.spec.attributes or {} if other.components[name] > 0]
        listed = "; ".join(f"{n} is {shown(other.values[n])}, not {shown(case.values[n])}" for n in differing)
        where = listed or "nothing adds to the distance"
        yield f"Nearest opposite outcome: {other.id}, at {other.distance:.4f}, where {where}."
    for test in situation_tests(reader, record, case):
        own, privileged = (", ".join(str(other.id) for other in side) for side in (test.own_group, test.privileged))
        yield f"{of_test(test)} Own group: {own or 'none'}. Reference group: {privileged or 'none'}."
