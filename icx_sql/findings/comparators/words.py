"""Comparators in words: what a pair is, how many people have one, and what that cannot show."""

from collections.abc import Iterator
from itertools import groupby

from ...engines import Reader, Row
from ...grammar import plural
from ...presentation import outcomes
from ...presentation.formatting import percent
from ...presentation.layout import Block, Table
from ...spec import Outcome, Spec
from ...storage.record import Record
from ..gaps.words import group_name
from .queries import comparator_shares, seeks_comparators

MOST_GROUPS = 8
PAIR_LIMITS = (
    "A pair is a file to pull, and no finding: any noisy process yields some, in the reference group too, and the "
    "files may hold reasons that the table lacks. Whether a group fares worse is for the verdict to say."
)
STANDING_KEY = (
    "Each mark is how the comparator stands to this person: worse, equal or within tolerance. No comparator is better "
    "by more than the tolerance. An attribute with no mark has no direction, so they may be better on it."
)


def details(reader: Reader, record: Record) -> Iterator[Block]:
    spec, shares = record.spec, comparator_shares(reader, record) if seeks_comparators(record) else []
    listed = [
        row
        for _, of_column in groupby(shares, lambda row: row["attribute"])
        for place, row in enumerate(of_column)
        if place < MOST_GROUPS or row["is_reference"]
    ]
    if not listed:
        return
    rest = len(shares) - len(listed)
    cut = [f"The table comparator_summary has {plural(rest, 'more group')}."] if rest else []
    yield Table(_share_table(listed, spec.outcome), 44)
    yield [" ".join([meaning(spec), PAIR_LIMITS, *cut])]


def meaning(spec: Spec) -> str:
    outcome = spec.outcome
    if outcome.is_amount:
        fared_better = f"whose {outcome.column} is {outcome.better} by more than {outcome.parsed_tolerance}"
    else:
        fared_better = f"had {outcomes.positive(outcome)}"
    return (
        f"A comparator is someone {'in the reference group ' if spec.protected else ''}who was no better qualified, "
        f"on the attributes that have a direction or a tolerance, yet {fared_better}."
    )


def none_found(attribute: str | None) -> str:
    search = f" by {attribute}" if attribute else ""
    unknown = f", as does an unknown {attribute}" if attribute else ""
    return f"No comparator{search} was found. A missing value on those attributes rules a pair out{unknown}."


def _share_table(rows: list[Row], outcome: Outcome) -> list[list[str]]:
    """`rows` are those of `N_comparator_summary`. For an amount, everyone is searched for."""
    sought = "people" if outcome.is_amount else outcomes.negative(outcome)
    table = [["group", sought, "with a comparator", "difference (95% interval)"]]
    for row in rows:
        group = group_name(row) if row["attribute"] else "everyone"
        found = f"{row['with_comparator']:,} ({percent(row['share'])})" if row["refused"] else "0"
        table.append([group + " (reference)" * row["is_reference"], f"{row['refused']:,}", found, _difference(row)])
    return table if rows[0]["attribute"] else [row[:3] for row in table]


def _difference(row: Row) -> str:
    if row["difference"] is None:
        return "" if row["is_reference"] else "n/a"
    middle, low, high = (outcomes.signed_hundredths(row[f"difference{end}"]) for end in ("", "_low", "_high"))
    return f"{middle} points ({low} to {high})"
