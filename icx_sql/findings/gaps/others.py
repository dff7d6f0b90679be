"""Every gap but the one that leads, in a line or two."""

from collections.abc import Iterator

from ...engines import Row
from ...presentation import outcomes
from ...presentation.formatting import listing
from .leads import surest_size
from .names import MOST_NAMED, references, side_of_verdict
from .verdicts import SIGNIFICANT, UNTESTED, Verdicts, standing
from .words import label_of


def other_gaps(first: Row, verdicts: Verdicts) -> list[Row]:
    """The other groups, and the breakdowns that say something that their whole does not."""
    whole = verdicts.whole_of(first)

    def adds_a_finding(row: Row) -> bool:
        own = verdicts.whole_of(row)
        if own["verdict"] != row["verdict"] or (own is whole and whole is not first):
            return True
        return bool(surest_size(row) > abs(own["gap"]))

    found = [row for row in verdicts.gaps_by if row is not first and row["verdict"] in SIGNIFICANT]
    rows = [row for row in verdicts.gaps if row is not whole] + list(filter(adds_a_finding, found))
    return sorted(rows, key=lambda row: -surest_size(row) if row["verdict"] in SIGNIFICANT else 0)


def in_a_line(first: Row, verdicts: Verdicts) -> list[str]:
    lines, rows, kinds = list(_whole_and_places(first, verdicts)), other_gaps(first, verdicts), []
    for verdict in (*SIGNIFICANT, "inconclusive", *UNTESTED):
        if names := [_named(row, verdicts) for row in rows if standing(row) == verdict]:
            kinds.append(f"{'too few people' if verdict == 'too few' else verdict} for {listing(names, MOST_NAMED)}")
    return [*lines, f"Others, compared with {references(rows, verdicts)}: {'; '.join(kinds)}."] if kinds else lines


def _named(row: Row, verdicts: Verdicts) -> str:
    name = side_of_verdict(row, verdicts)
    if row["verdict"] not in SIGNIFICANT:
        return name
    against = f" against {outcomes.quoted(label_of(row))}" if standing(row) != row["verdict"] else ""
    return f"{name} ({verdicts.size(row['gap'])}{against})"


def _whole_and_places(first: Row, verdicts: Verdicts) -> Iterator[str]:
    """The whole, where a breakdown leads. Where the whole leads, any breakdown in which most of its gap vanishes."""

    def size(gap: float) -> str:
        return verdicts.size(gap) + (" the other way" if gap * first["gap"] < 0 else "")

    whole = verdicts.whole_of(first)
    if whole is not first and whole["verdict"] not in UNTESTED:
        doubt = ", which is inconclusive" if whole["verdict"] == "inconclusive" else ""
        yield f"Over every {first['by_column']} together, the unexplained gap is {size(whole['gap'])}{doubt}."
    if whole is not first or whole["verdict"] not in SIGNIFICANT:
        return
    tested = [row for row in verdicts.breakdowns_of(whole) if row["verdict"] not in UNTESTED]
    for column in sorted({row["by_column"] for row in tested}):
        places = [row for row in tested if row["by_column"] == column]
        compared = sum(row["compared"] for row in places)
        mean = sum(row["gap"] * row["compared"] for row in places) / compared
        is_smaller = mean / whole["gap"] < 0.5 and not whole["gap_low"] <= mean <= whole["gap_high"]
        if is_smaller and compared >= whole["compared"] / 2:
            yield (
                f"Within each {column}, though, the gap averages {size(mean)}. If {column} is a fair reason, add it "
                "to the attributes."
            )
