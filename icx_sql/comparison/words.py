"""Two audits side by side: how each gap changed, and what a reader must know before trusting the comparison."""

from collections.abc import Iterator

from ..engines import Reader, Row
from ..findings.consistency.words import METRIC_WORDS
from ..findings.gaps.changes import change_sentence, gap_changes
from ..findings.gaps.verdicts import Verdicts, load_verdicts
from ..findings.gaps.words import ABSENCES, LIMITS, OLD_METHOD
from ..grammar import plural
from ..presentation import outcomes
from ..presentation.formatting import figure, listing
from ..presentation.layout import Table, as_text
from ..storage.record import Record
from .queries import compare

SHOWN_COLUMNS = 5
MOST_CHANGES = 10


def comparison_with_warnings(reader: Reader, first: Record, second: Record) -> Row:
    """What `icx-sql compare --json` prints."""
    summary, by_column = compare(reader, first, second)
    warnings = _warnings(first, second, summary["in_both"], summary["ids_with_other_values"], by_column)
    sides = {record.name: load_verdicts(reader, record) for record in (first, second)}
    before, after = (first.name, sides[first.name]), (second.name, sides[second.name])
    gaps = [row | {"sentence": change_sentence(row, before, after)} for row in gap_changes(before[1], after[1])]
    return {"gaps": gaps, "gap_notes": list(_gap_notes(sides))} | summary | {"warnings": list(warnings)}


def _gap_notes(sides: dict[str, Verdicts]) -> Iterator[str]:
    for absence in dict.fromkeys(verdicts.absence for verdicts in sides.values()):
        if absence:
            names = " and ".join(name for name, verdicts in sides.items() if verdicts.absence == absence)
            yield f"{names}: {ABSENCES[absence]}"
    if outdated := [name for name, verdicts in sides.items() if verdicts.by_old_method]:
        yield f"{' and '.join(outdated)}: {OLD_METHOD}"
    measures = dict.fromkeys(outcomes.measure(verdicts.outcome) for verdicts in sides.values() if verdicts.gaps)
    if measures:
        yield (
            f"Gaps are in {', and then in '.join(measures)}, against the reference group. A change in a gap is not "
            f"itself tested. {LIMITS}"
        )
    yield "The consistency metrics can all improve while a group is treated worse, so they cannot stand in for a gap."


def _warnings(
    first: Record, second: Record, in_both: int, mismatched: int | None, by_column: dict[str, int]
) -> Iterator[str]:
    if not in_both:
        yield "The audits have no id in common, so no flag can be compared."
        return
    if mismatched is None:
        yield "The audits share no column that describes a person, so equal ids may not be the same person."
    elif mismatched:
        commonest = sorted(by_column, key=lambda name: -by_column[name])
        columns = listing([f"{name} for {figure(by_column[name])}" for name in commonest], SHOWN_COLUMNS)
        yield (
            f"Equal ids may not be the same person. Of the {plural(in_both, 'id')} in both audits, "
            f"{plural(mismatched, 'holds', 'hold')} different values in the two: {columns}. "
            "Where an id stands for two different people, a change of its flag means nothing."
        )
    if first.spec.id != second.spec.id:
        yield "The audits take their ids from different columns, so equal ids may not be the same person."
    elif first.spec.id is None and first.facts["fingerprint"] != second.facts["fingerprint"]:
        yield "The ids are row numbers, and the two inputs differ, so equal ids may not be the same person."


def comparison_text(compared: Row) -> str:
    first, second = compared["audits"]
    metrics = [
        ["", first, second],
        *([key, *(figure(row[key]) for row in compared["metrics"])] for key in METRIC_WORDS),
    ]
    chances = [row["chance_consistency"] for row in compared["metrics"]]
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
