"""The verdict on each group, in words that claim no more than its row shows."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from ...compiler.verdict import FAR_APART, FEWEST_PEOPLE, MOST_UNSEEN
from ...engines import Reader, Row
from ...grammar import plural
from ...presentation import outcomes
from ...presentation.amounts import mean_name
from ...presentation.formatting import listing, percent
from ...presentation.layout import Block
from ...spec import Outcome
from ...storage.record import Record
from .verdicts import SIGNIFICANT, UNTESTED, VERDICTS, Absence, Verdicts, advantage, load_verdicts, standing

# Shares left out that differ by this much, and by this many people, can change a gap.
UNEVEN_SHARE, UNEVEN_PEOPLE = 0.05, 5
# A standardised difference beyond this is commonly taken as poor balance.
POOR_BALANCE = 0.25

VERDICT_MEANINGS = {
    "worse": "The group fares worse than similar people in the reference group, by more than chance would explain.",
    "inconclusive": "No gap is established, and none is ruled out. The interval says how large one could be.",
    "better": "The group fares better than similar people in the reference group, by more than chance would explain.",
    "not comparable": "The reference group has too few people like this group's for a gap to be measured.",
    "too few": f"The group or the reference group has fewer than {FEWEST_PEOPLE} people, so nothing is tested.",
}
LIMITS = (
    "A gap is not proof of discrimination, nor is the lack of one proof of equal treatment. People are similar only "
    "in the attributes chosen: one that is left out, or one that is itself biased, can change the answer."
)
OLD_METHOD = (
    "This verdict came from the old method of an earlier release, which could find a gap where there is none. "
    "Before you rely on it, run the audit again."
)
ABSENCES: dict[Absence, str] = {
    "not fitted": "An earlier release stored this audit, so it must be rerun to have a verdict.",
    "no protected column": (
        "There is no verdict on any group, because the spec names no protected column. Add one under [protected]."
    ),
    "scorecard off": (
        "There is no verdict on any group, because the scorecard that it rests on is off. "
        "To have one, run the audit again with the scorecard on."
    ),
    "only protected attributes": (
        "There is no verdict on any group, because every attribute is protected, and so nothing says who is similar."
    ),
    "warehouse": (
        "There is no verdict on any group, because its scorecard is fitted on rows that must leave the warehouse. "
        "To allow that, set scorecard = true in the spec."
    ),
    "no other group": "There is no verdict, because no one is in a known group outside the reference group.",
}


class WordedGap(NamedTuple):
    """A row of `N_gaps` or `N_gaps_by`, in words."""

    row: Row
    # Such as "race = Black", and one of `VERDICTS`.
    group: str
    verdict: str
    # The gap among similar people, its interval and the raw gap, or why there is no gap.
    sentence: str
    # What a reader of that sentence must also know.
    notes: list[str]

    @property
    def text(self) -> str:
        return " ".join([f"{self.group}: {self.verdict}.", self.sentence, *self.notes])


class VerdictWords(NamedTuple):
    # Worst first.
    findings: list[WordedGap]
    # The significant rows of `N_gaps_by`. `breakdown` words any other.
    breakdowns: list[WordedGap]
    # What was not listed, who is on neither side, and the limits of any gap. With no findings: why there are none.
    notes: list[str]
    # What must be read before any of them.
    warning: str | None = None


def summary(reader: Reader, record: Record) -> Iterator[Block]:
    verdict = verdict_words(load_verdicts(reader, record))
    if verdict.warning:
        yield [verdict.warning]
    yield from ([found.text] for found in verdict.findings + verdict.breakdowns)
    yield verdict.notes


def json(reader: Reader, record: Record) -> Row:
    if not record.spec.protected:
        return {}
    verdicts = load_verdicts(reader, record)
    gaps = [row | {"sentence": worded(row, verdicts).text} for row in verdicts.gaps]
    return {"gaps": gaps, "no_verdict": ABSENCES[verdicts.absence] if verdicts.absence else None}


def verdict_words(verdicts: Verdicts, most: int = 10) -> VerdictWords:
    """With more than `most` gaps, the significant ones are listed before any other, and the rest are counted."""
    if verdicts.absence:
        return VerdictWords([], [], [ABSENCES[verdicts.absence]])
    chosen = sorted(verdicts.gaps, key=lambda row: row["verdict"] not in SIGNIFICANT)
    notes = [f"Not listed here: {_counted(chosen[most:])}. The table of gaps has them all."] if chosen[most:] else []
    listed = sorted(chosen[:most], key=lambda row: VERDICTS.index(standing(row)))
    significant = [row for row in verdicts.gaps_by if row["verdict"] in SIGNIFICANT]
    if verdicts.gaps_by:
        columns = " and ".join(sorted({row["by_column"] for row in verdicts.gaps_by}))
        notes.append(f"Broken down by {columns}: {_counted(verdicts.gaps_by)}. The table gaps_by has them all.")
    notes += [
        f"{plural(people, 'person has', 'people have')} no known {attribute}, and so "
        f"{'is' if people == 1 else 'are'} on neither side of its gaps."
        for attribute, people in verdicts.unknown.items()
    ]
    return VerdictWords(
        [worded(row, verdicts) for row in listed],
        [breakdown(row, verdicts) for row in significant[:most]],
        [*notes, LIMITS],
        OLD_METHOD if verdicts.by_old_method else None,
    )


def _counted(rows: list[Row]) -> str:
    counts = Counter(map(standing, rows))
    kinds = ", ".join(f"{counts[verdict]:,} “{verdict}”" for verdict in VERDICTS if counts[verdict])
    return f"{plural(len(rows), 'gap')} ({kinds})"


def group_name(row: Row) -> str:
    place = f", where {row['by_column']} = {row['by_value']}" if "by_column" in row else ""
    return f"{row['attribute']} = {row['value']}{place}"


def reference_group(values: list[str]) -> str:
    return f"the reference group ({listing(values, 5)})" if values else "the reference group"


def worded(row: Row, verdicts: Verdicts) -> WordedGap:
    """A row of `N_gaps`."""
    if row["verdict"] in UNTESTED:
        return _untested(row, verdicts)
    notes = [*uneven_exclusions(row, verdicts), *_repeats(row), *_doubt(row, verdicts)]
    notes += [*_coverage(row, verdicts.is_survey), *_imbalance(row, verdicts), *_shortfall(row, verdicts)]
    return _tested(row, verdicts, notes)


def breakdown(row: Row, verdicts: Verdicts) -> WordedGap:
    """A row of `N_gaps_by`."""
    if row["verdict"] in UNTESTED:
        return _untested(row, verdicts)
    notes = [*_place(row, verdicts), *_repeats(row), *_doubt(row, verdicts), *_coverage(row, verdicts.is_survey)]
    notes += _shortfall(row, verdicts)
    return _tested(row, verdicts, notes)


def _tested(row: Row, verdicts: Verdicts, notes: list[str]) -> WordedGap:
    """It is headed by the group that fares worse, if there is one."""
    sentence = _gap_sentence(row, verdicts)
    if standing(row) == row["verdict"]:
        return WordedGap(row, group_name(row), row["verdict"], sentence, notes)
    if "by_column" not in row:
        notes = [
            *notes,
            f"For what closing the gap would take, audit again with {row['value']} as the privileged group.",
        ]
    return WordedGap(row, group_name(row | {"value": row["worse_off"]}), "worse", sentence, notes)


def _gap_sentence(row: Row, verdicts: Verdicts) -> str:
    outcome, gap = verdicts.outcome, row["gap"]
    there = " there" if "by_column" in row and not verdicts.by_old_method else ""
    whose = f" for {row['value']}" if standing(row) != row["verdict"] else ""
    return (
        f"Among similar people, {outcomes.measure(outcome)} is {outcomes.size(gap, outcome)} "
        f"{'lower' if gap < 0 else 'higher'}{whose} ({outcomes.interval(row['gap_low'], row['gap_high'], outcome)}) "
        f"than in {reference_group(verdicts.references[row['attribute']])}{there}; the raw gap is {_raw(row, outcome)}."
    )


def _raw(row: Row, outcome: Outcome) -> str:
    gap = outcomes.signed(row["raw_gap"], outcome)
    if outcome.is_amount:
        means = " against ".join(outcomes.amount(row[side]) for side in ("own_mean", "reference_mean"))
        return f"{gap} (a {mean_name(outcome)} of {means})"
    return f"{gap} ({percent(row['own_mean'])} against {percent(row['reference_mean'])})"


def _untested(row: Row, verdicts: Verdicts) -> WordedGap:
    reference, outcome = reference_group(verdicts.references[row["attribute"]]), verdicts.outcome
    unseen = [b for b in _balance_of(row, verdicts) if (b["unseen_share"] or 0) > MOST_UNSEEN]
    apart = [b for b in _balance_of(row, verdicts) if abs(b["difference_before"] or 0) > FAR_APART]
    if verdicts.by_old_method:
        why = "Nothing was tested."
    elif row["verdict"] == "too few":
        why = (
            f"With {plural(_people(row), 'person', 'people')} against {_people(row, 'reference_'):,} in "
            f"{reference}, nothing is tested: each side needs {FEWEST_PEOPLE}."
        )
    elif unseen:
        why = (
            f"Nothing is tested, because {percent(unseen[0]['unseen_share'])} of the group have a value of "
            f"{unseen[0]['compared_on']} that no one in {reference} has. A coarser column would allow a test."
        )
    elif apart:
        why = (
            f"Nothing is tested, because the attributes, above all {apart[0]['compared_on']}, all but separate this "
            f"group from {reference}."
        )
    else:
        why = (
            f"Nothing is tested, because the attributes or `within` leave fewer than {FEWEST_PEOPLE} people on one "
            f"side with counterparts on the other."
        )
    notes = []
    if row["raw_gap"] is not None:
        notes.append(
            f"The raw gap in {outcomes.measure(outcome)}, which allows for no attribute, is {_raw(row, outcome)}."
        )
    return WordedGap(row, group_name(row), row["verdict"], why, notes)


def _doubt(row: Row, verdicts: Verdicts) -> Iterator[str]:
    """How large a gap an inconclusive row could hide, and why it may be inconclusive although its interval lacks 0."""
    if row["verdict"] != "inconclusive":
        return
    outcome = verdicts.outcome
    worst, best = sorted((row["gap_low"], row["gap_high"]), key=lambda end: advantage(end, outcome))
    if advantage(worst, outcome) < 0:
        yield f"A gap of up to {outcomes.size(worst, outcome)} against this group is not ruled out."
    else:
        yield f"A gap of up to {outcomes.size(best, outcome)} in this group's favour is not ruled out."
    if row["gap_low"] <= 0 <= row["gap_high"] or verdicts.by_old_method:
        return
    table = verdicts.gaps_by if "by_column" in row else verdicts.gaps
    tests = plural(sum(other["p_value"] is not None for other in table), "test")
    if row["attribute"] in verdicts.chosen:
        tests += " and for the choice of the reference group"
    yield (
        f"The interval excludes 0, but it is for this gap alone: after Holm's correction for {tests}, "
        f"p is {row['p_adjusted']:.3f}."
    )


def uneven_exclusions(row: Row, verdicts: Verdicts) -> Iterator[str]:
    """A gap says nothing of those who were left out, which matters where the two sides lost unequal shares."""
    groups = [group for group in verdicts.exclusions if group.attribute == row["attribute"]]
    own = next((group for group in groups if group.value == row["value"]), None)
    theirs = [group for group in groups if group.value in verdicts.references[row["attribute"]]]
    if own is None or not theirs:
        return
    excluded, rows = sum(group.excluded for group in theirs), sum(group.rows for group in theirs)
    if abs(own.share - excluded / rows) >= max(UNEVEN_SHARE, UNEVEN_PEOPLE / own.rows):
        yield (
            f"{own.excluded:,} of this group's {own.rows:,} rows were left out ({percent(own.share)}), against "
            f"{percent(excluded / rows)} of the reference group's. The gap does not count them, and could be very "
            "different if it did."
        )


def _people(row: Row, side: str = "") -> int:
    """Rows of one person count once. Where people were not counted, each row is one."""
    return int(row[f"{side}people"] or row[f"{side}individuals"])


def _place(row: Row, verdicts: Verdicts) -> Iterator[str]:
    if row["by_column"] not in verdicts.compared_on:
        yield (
            "Against similar people of the reference group anywhere, its own people there stand at "
            f"{outcomes.signed(row['reference_gap'], verdicts.outcome)}."
        )


def _repeats(row: Row) -> Iterator[str]:
    if _people(row) < row["individuals"]:
        yield f"The group is {plural(_people(row), 'person', 'people')}, with {row['individuals']:,} rows."


def _balance_of(row: Row, verdicts: Verdicts) -> list[Row]:
    return [b for b in verdicts.balance if (b["attribute"], b["value"]) == (row["attribute"], row["value"])]


def _coverage(row: Row, is_survey: bool) -> Iterator[str]:
    if row["compared"] < row["individuals"]:
        rows = " rows" if _people(row) < row["individuals"] else ""
        yield (
            f"Only {row['compared']:,} of the {row['individuals']:,}{rows} have counterparts in the reference group"
            f"{' and a sample weight above 0' if is_survey else ''}, and the gap speaks for them alone."
        )


def _least_balanced(row: Row, verdicts: Verdicts) -> list[Row]:
    """The attributes on which the group still differs markedly from its counterparts, the furthest first."""
    poor = [b for b in _balance_of(row, verdicts) if abs(b["difference_after"] or 0) > POOR_BALANCE]
    return sorted(poor, key=lambda b: -abs(b["difference_after"]))


def _imbalance(row: Row, verdicts: Verdicts) -> Iterator[str]:
    if poor := _least_balanced(row, verdicts):
        yield (
            f"The group still differs from its counterparts on {listing([b['compared_on'] for b in poor], 3)}, by "
            f"up to {abs(poor[0]['difference_after']):.2f} standard deviations, so the gap leans on the scorecard's "
            "correction for that."
        )


def _shortfall(row: Row, verdicts: Verdicts) -> Iterator[str]:
    outcome, closing = verdicts.outcome, "Closing the gap in the sample" if verdicts.is_survey else "Closing the gap"
    if row["verdict"] != "worse" or not row["shortfall"]:
        return
    if outcome.is_amount:
        counted = ("row", "rows") if _people(row) < row["individuals"] else ("person", "people")
        change = "adding" if outcome.better == "higher" else "taking off"
        yield (
            f"{closing} would mean {change} about {outcomes.amount(abs(row['shortfall']))} of {outcome.column} "
            f"in all, over {plural(row['compared'], *counted)}."
        )
    else:
        people = max(round(row["shortfall"]), 1)
        yield f"{closing} would take about {people:,} more with {outcomes.positive(outcome)}."
