"""Two audits side by side: how each gap changed, and what a reader must know before trusting the comparison."""

from collections.abc import Iterator

from ..engines import Reader
from ..findings.consistency.words import five_metrics
from ..findings.gaps.changes import answer, by_table, change_sentence, changes_chart, gap_changes
from ..findings.gaps.verdicts import Verdicts, load_verdicts
from ..findings.gaps.words import ABSENCES, LIMITS, OLD_METHOD
from ..grammar import plural
from ..presentation import outcomes
from ..presentation.formatting import figure, listing
from ..storage.record import Record
from . import queries, settings
from .result import Comparison, Shown

SHOWN_COLUMNS = 5


def comparison_with_warnings(reader: Reader, first: Record, second: Record) -> Comparison:
    sides = {record.name: load_verdicts(reader, record) for record in (first, second)}
    before, after = (first.name, sides[first.name]), (second.name, sides[second.name])
    counts = queries.count_changes(reader, first, second)
    mismatched, by_column = queries.mismatches(reader, first, second)
    changes = [
        row | {"sentence": change_sentence(row, before, after)}
        for row in gap_changes(before[1], after[1], first.model.protected + second.model.protected)
    ]
    metrics, differences = [first.metrics(reader), second.metrics(reader)], queries.spec_differences(first, second)
    return Comparison(
        Shown(
            changes,
            changes_chart(changes, before, after),
            [first.spec.outcome, second.spec.outcome],
            settings.differences(differences, first, second),
            [five_metrics(metrics[0], first.spec), five_metrics(metrics[1], second.spec)],
        ),
        answer=answer(changes, before, after),
        **by_table(changes),
        gap_notes=list(_gap_notes(sides)),
        audits=[first.name, second.name],
        **counts,
        ids_with_other_values=mismatched,
        metrics=metrics,
        spec_differences=differences,
        first_became_flagged=queries.first_changes(reader, first, second, now_flagged=True),
        first_stopped_being_flagged=queries.first_changes(reader, first, second, now_flagged=False),
        warnings=list(_warnings(first, second, counts["in_both"], mismatched, by_column)),
    )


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
