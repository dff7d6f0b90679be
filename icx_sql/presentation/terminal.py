"""A comparison, a FixOut run and a case, as plain text."""

from collections.abc import Iterator
from typing import Any

from ..engines import Reader, Row
from ..grammar import plural
from ..storage.case import Case, Comparator, named_groups, nearest_opposite, situation_tests
from ..storage.pairs import Pair, pairs_of, seeks_comparators
from ..storage.reasons import reasons
from ..storage.record import Record
from ..storage.reference_neighbours import reference_neighbours
from . import amounts, cases, comparators, findings
from .formatting import figure, listing, shown
from .layout import Block, Table, as_text, filled, grid
from .repairs import MODEL_TITLES, repair_figures, repair_verdict, suggestion_text

MOST_CHANGES = 10
# As many as fit side by side.
MOST_PAIRS = 3


def comparison_text(compared: Row) -> str:
    first, second = compared["audits"]
    before, after = map(findings.five_metrics, compared["metrics"])
    metrics = [["", first, second], *([a.key, a.value, b.value] for a, b in zip(before, after, strict=True))]
    chances = [row.get("chance_consistency") for row in compared["metrics"]]
    if chances != [None, None]:
        metrics.insert(2, ["chance_consistency", *map(figure, chances)])
    differences = [[row[key] or "(not set)" for key in row] for row in compared["spec_differences"]]
    shared = plural(compared["in_both"], "id")
    lines = [f"SRIC {figure(compared['sric'])}: the share of the {shared} in both whose flag changed."]
    for key in ("became_flagged", "stopped_being_flagged"):
        ids = [str(row["id"]) for row in compared[f"first_{key}"]]
        listed = f": {listing(ids, len(ids), compared[key])}" if ids else "."
        lines.append(f"{compared[key]:,} {key.replace('_', ' ')}{listed}")
    specs = Table([["setting", first, second], *differences], 40) if differences else ["The specs are the same."]
    gaps = [[row["sentence"]] for row in compared["gaps"][:MOST_CHANGES]]
    if rest := compared["gaps"][MOST_CHANGES:]:
        gaps.append([f"{plural(len(rest), 'more gap is', 'more gaps are')} not listed here. --json has them all."])
    return as_text([*gaps, compared["gap_notes"], Table(metrics), specs, lines])


def repair_text(repair: Row) -> str:
    heading = f"FixOut {repair['name']!r}: {repair['model']}, explained by {repair['explainer'].upper()}."
    features = [["feature", "before", "rank", "after", "rank"]] + [
        [
            f"* {row['feature']}" if row["sensitive"] else row["feature"],
            *(cell for m in ("before", "after") for cell in (f"{row[f'contribution_{m}']:.4f}", str(row[f"rank_{m}"]))),
        ]
        for row in repair["contributions"]
        if row["sensitive"] or row["in_top_before"] or row["in_top_after"]
    ]
    parts = [
        filled([heading, *repair_verdict(repair)]),
        *(filled([line]) for line in repair["gap_sentences"]),
        filled([f"WARNING: {warning}" for warning in repair["warnings"]]),
        f"Contributions (* is sensitive):\n{grid(features, 40)}",
        grid([[f"On {repair['test_rows']:,} test rows", *MODEL_TITLES.values()], *repair_figures(repair)], 50),
        filled([suggestion_text(row) for row in repair["suggestions"]]),
    ]
    return "\n\n".join(filter(None, parts))


def case_text(reader: Reader, record: Record, case: Case) -> str:
    spec, scores = record.spec, case.scores
    status = ("flagged and supported" if scores.get("supported") else "flagged") if scores["flagged"] else "not flagged"
    paragraphs = [
        f"Individual {scores['id']}: {status}, consistency {figure(scores['consistency'])} (delta {spec.delta:g}).",
        cases.opening(case, spec),
        *cases.support(scores, spec),
    ]
    other_outcome = "" if spec.outcome.is_amount else ", or is the other outcome"
    key = f"* adds to the distance{other_outcome}. (Brackets): not part of the distance."
    notes = [key, cases.working(scores, spec)]
    found = list(_case_findings(reader, record, case))
    neighbours = _side_by_side(reader, record, case, case.neighbours, "neighbour")
    further = [*_reference_neighbours(reader, record, case), *_comparators(reader, record, case)]
    return as_text([paragraphs, neighbours, notes, found, *further])


def _side_by_side(reader: Reader, record: Record, case: Case, others: list[Comparator], title: str) -> Table:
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
        yield [cases.in_reference_group(found, record.spec.outcome)]
        if found.people:
            yield _side_by_side(reader, record, case, found.people, "reference")
    if any(found.people for found in searches):
        yield [cases.REFERENCE_LIMITS]


def _group_rows(reader: Reader, record: Record, ids: list[Any]) -> list[list[str]]:
    """A code or an age does not say which group the spec puts it in."""
    groups = named_groups(reader, record, ids)
    return [[f"(group by {name})", *(groups[individual][name] for individual in ids)] for name in groups[ids[0]]]


def _comparators(reader: Reader, record: Record, case: Case) -> Iterator[Block]:
    spec = record.spec
    if not seeks_comparators(record) or (case.scores["outcome"] and not spec.outcome.is_amount):
        return
    found = pairs_of(reader, record, case)
    searches: list[str | None] = [*spec.protected] or [None]
    none_found = [comparators.none_found(search) for search in searches if search not in found]
    yield [comparators.meaning(spec.outcome, bool(spec.protected)), *none_found]
    for search, pairs in found.items():
        groups = _group_rows(reader, record, [case.scores["id"], *(pair.id for pair in pairs[:MOST_PAIRS])])
        yield Table(_pair_rows(record, case, search, pairs[:MOST_PAIRS]) + groups)
        if rest := pairs[MOST_PAIRS:]:
            yield [f"Further comparators: {', '.join(str(pair.id) for pair in rest)}."]
    if found:
        yield [comparators.STANDING_KEY, comparators.PAIR_LIMITS]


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
        basis = " from the listed neighbours only" if cases.unlisted(case.scores) else ""
        yield f"Reasons{basis}, weakest value first, with strengths: {listed}."
    for other in nearest_opposite(reader, record, case):
        differing = [name for name in record.spec.attributes or {} if other.components[name] > 0]
        listed = "; ".join(f"{n} is {shown(other.values[n])}, not {shown(case.values[n])}" for n in differing)
        where = listed or "nothing adds to the distance"
        yield f"Nearest opposite outcome: {other.id}, at {other.distance:.4f}, where {where}."
    for test in situation_tests(reader, record, case):
        own, privileged = (", ".join(str(other.id) for other in side) for side in (test.own_group, test.privileged))
        yield f"{cases.situation(test)} Own group: {own or 'none'}. Reference group: {privileged or 'none'}."
