"""New rows beside a stored audit, in words. A `row` is one of `Checked.details`."""

from collections.abc import Iterator
from typing import Any

from ..columns import TIME_KINDS
from ..compiler.fields import Field
from ..engines import Row
from ..grammar import plural
from ..presentation import outcomes
from ..presentation.amounts import mean_name
from ..presentation.formatting import figure, listing, number_or_date, percent
from ..presentation.layout import Block, Table
from ..presentation.units import Unit
from ..spec import Outcome, Spec
from .expected_words import Expectations, shared_note

# A terminal lists this many rows, and this many of each one's neighbours.
MOST_ROWS, MOST_NEIGHBOURS = 50, 10

CAUTION = (
    "This says what happened to similar people in the past. It does not recommend a decision: "
    "if past decisions were biased, following the neighbours repeats the bias. "
    "An expected figure follows the reference group, but keeps any bias in the attributes, such as an unfair grade."
)
UNUSUAL = "An unusual row is unlike the people in the audit, so their outcomes say less about it."
NO_ONE_NEAR = "No one in the audit is near enough to compare."


def takes_either_mark(spec: Spec, field: Field) -> bool:
    """Whether it is a number that the audit's file wrote with a decimal comma, and that the site shows with a point."""
    return not field.coding and field.kind not in TIME_KINDS and bool(spec.reading and spec.reading.decimal == ",")


def hint(spec: Spec, field: Field) -> str:
    """The help under a field of the site's form."""
    if field.role == "outcome":
        return "Optional: the proposed outcome."
    if field.coding:
        return ""
    kind = "A date, such as 2024-07-31" if field.kind in TIME_KINDS else "A number"
    if takes_either_mark(spec, field):
        kind += ", with a point or a comma before any decimals"
    if not field.attribute.range:
        return f"{kind}."
    low, high = (number_or_date(end, field.kind) for end in field.attribute.range)
    return f"{kind}. The audit's range is {low} to {high}."


def unusual_value(mark: Row, field: Field) -> str:
    """`mark` is a row of `check/unusual_values.sql`, and `field` has the audit's range."""
    name, kind, number = field.name, mark["kind"], mark["number"]
    if kind == "left out":
        return f"{name} is missing, and the audit leaves such rows out."
    if kind == "missing":
        return f"{name} is missing, as it was for no one in the audit."
    if kind == "clamped" and field.attribute.range:
        low, high = field.attribute.range
        side, end = ("below", low) if number < low else ("above", high)
        given, used = (number_or_date(value, field.kind) for value in (number, end))
        return f"{name} {given} is {side} the audit's range, so it counts as {used}."
    if kind == "empty level":
        return f"No one in the audit had {name} “{field.level_name(number)}”."
    if mark["written"] is None:
        return f"{name} was missing for everyone in the audit."
    return f"No one in the audit had {name} “{mark['written'].strip()[:80]}”, so it differs from everyone's."


def unmet(condition: str) -> str:
    return f"The audit kept only rows with {condition}, and this is not one."


def far(radius: float, usual: float | None) -> str:
    return f"Its neighbours reach out to a distance of {radius:.4g}, and 99% of the audit's to {usual:.4g} at most."


def past(spec: Spec, row: Row, unit: Unit) -> str:
    """What happened to the people who are most like this one."""
    count, outcome = len(row["neighbours"]), spec.outcome
    if not count:
        return "There is no one to compare this person with."
    who = f"the {count:,} most similar people in the audit" if count > 1 else "the most similar person in the audit"
    unlisted = row["closer"] + row["tied"] - count
    if outcome.is_amount:
        mean = mean_name(outcome)
        if unlisted and spec.ties == "share":
            who = f"the {count + unlisted:,} most similar people in the audit, counting everyone tied,"
        sentence = f"The {mean} {outcome.column} of {who} was {unit.amount(row['neighbours_amount'])}."
    elif unlisted and spec.ties == "share":
        share = percent(row["positive_share"], 0)
        sentence = f"Of the most similar people in the audit, {share} had {outcomes.positive(outcome)}."
    elif count == 1:
        had = outcomes.positive(outcome) if row["positive_share"] else outcomes.negative(outcome)
        sentence = f"The most similar person in the audit had {had}."
    else:
        sentence = f"Of {who}, {round(row['positive_share'] * count):,} had {outcomes.positive(outcome)}."
    if not unlisted:
        return sentence
    places = count - row["closer"]
    tie = f"{row['tied']:,} people tie for the last {'place' if places == 1 else f'{places:,} places'}"
    shared = f"They share {'it' if places == 1 else 'them'} equally, and the lowest ids are listed."
    rule = shared if spec.ties == "share" else "The lowest ids count."
    return f"{sentence} {tie}. {rule}"


def standing(spec: Spec, row: Row) -> str | None:
    """How the row's own outcome compares, if it has one."""
    written = (row["written_outcome"] or "").strip()
    if row["consistency"] is None:
        is_ignored = written and row["neighbours"]
        verb = "cannot compare" if spec.outcome.in_logarithms else "leaves out"
        return f"The audit {verb} {spec.outcome.column} “{written}”, so there is no score." if is_ignored else None
    own = f"{spec.outcome.column} “{written}”"
    if spec.outcome.is_amount:
        own = f"{spec.outcome.column} {written} ({outcomes.difference(row['difference'], spec.outcome)} from theirs)"
    flag = "below {:g}, so they are flagged" if row["flagged"] else "not below {:g}, so they are not flagged"
    return f"With {own}, this person's consistency is {row['consistency']:.4g}. That is {flag.format(spec.delta)}."


def totals(spec: Spec, rows: list[Row]) -> str:
    sentence = f"{plural(len(rows), 'new row')} checked against the audit {spec.name!r}."
    if scored := [row for row in rows if row["consistency"] is not None]:
        flagged = plural(sum(row["flagged"] for row in scored), "is", "are")
        sentence += f" Of {len(scored):,} with an outcome to compare, {flagged} flagged."
    return f"{sentence} {plural(sum(row['unusual'] for row in rows), 'is', 'are')} unusual."


def past_heading(outcome: Outcome) -> str:
    return f"Neighbours' {outcome.column}" if outcome.is_amount else f"Neighbours with {outcomes.positive(outcome)}"


def past_figure(row: Row, unit: Unit) -> str:
    mean = row.get("neighbours_amount")
    return percent(row["positive_share"], 0) if mean is None else unit.amount(mean)


def sentences(spec: Spec, row: Row, expectations: Expectations) -> list[list[str]]:
    """Two paragraphs. An amount's range is the answer, so it comes before the neighbours."""
    of_neighbours = [past(spec, row, expectations.unit), *filter(None, [standing(spec, row)])]
    expected, has_range = expectations.sentences(row), row.get("expected_low") is not None
    return [expected, of_neighbours] if has_range else [of_neighbours, expected]


def notes(row: Row, said: str | None) -> list[str]:
    """For a row of a list. `said` is the note that all its rows share."""
    return [*row["reasons"], *[row["expected_note"]] * (row["expected_note"] not in (None, said))]


def summary(spec: Spec, rows: list[Row], expectations: Expectations) -> list[Block]:
    body = _one_row(spec, rows[0], expectations) if len(rows) == 1 else _many_rows(spec, rows, expectations)
    return [*body, [UNUSUAL] * any(row["unusual"] for row in rows) + [CAUTION]]


def _one_row(spec: Spec, row: Row, expectations: Expectations) -> Iterator[Block]:
    yield [f"New row {row['id']}, checked against the audit {spec.name!r}."]
    yield from sentences(spec, row, expectations)
    if row["neighbours"]:
        listed = zip(row["neighbours"], row["distances"], strict=True)
        yield Table([["Neighbour", "Distance"], *([str(other), figure(distance)] for other, distance in listed)])
    yield [f"Unusual: {reason}" for reason in row["reasons"]]


def _many_rows(spec: Spec, rows: list[Row], expectations: Expectations) -> Iterator[Block]:
    yield [totals(spec, rows), *expectations.key(rows)]
    shown, outcome, headings = rows[:MOST_ROWS], spec.outcome, expectations.headings(rows)
    is_scored = any(row["consistency"] is not None for row in shown)
    scores = [outcome.column, "Consistency"] * is_scored
    table = [["id", *headings, past_heading(outcome), *scores, "Note", "Neighbours"]]
    for row in shown:
        own = [row["written_outcome"] or "", figure(row["consistency"])] * is_scored
        marks = [expectations.mark(row), *(word for word in ("flagged", "unusual") if row[word])]
        expected, note = expectations.figures(row) if headings else [], ", ".join(filter(None, marks))
        neighbours = listing(list(map(str, row["neighbours"])), MOST_NEIGHBOURS)
        table.append([_text(row["id"]), *expected, past_figure(row, expectations.unit), *own, note, neighbours])
    if shown:
        yield Table(table)
    if rest := len(rows) - len(shown):
        more = plural(rest, "more row is", "more rows are")
        yield [f"{more} not listed here. The result as JSON or CSV has them all."]
    said = shared_note(rows)
    yield [f"{_text(row['id'])}: {' '.join(notes(row, said))}" for row in shown if notes(row, said)]


def result_keys(spec: Spec) -> list[str]:
    return [*_neighbour_keys(spec), *expected_keys(spec)]


def expected_keys(spec: Spec) -> list[str]:
    return ["expected", "expected_low", "expected_high"] if spec.outcome.is_amount else ["expected"]


def _neighbour_keys(spec: Spec) -> list[str]:
    amounts = ["neighbours_amount", "difference"] if spec.outcome.is_amount else []
    return ["id", "neighbours", "radius", "positive_share", *amounts, "consistency", "flagged", "unusual"]


def spreadsheet(spec: Spec, rows: list[Row]) -> tuple[list[str], Iterator[list[Any]]]:
    """The header and the rows of a download."""
    keys = [*_neighbour_keys(spec), "unusual_because", *expected_keys(spec), "expected_note"]
    written = (
        row | {"neighbours": "; ".join(map(str, row["neighbours"])), "unusual_because": " ".join(row["reasons"])}
        for row in rows
    )
    return keys, ([row[key] for key in keys] for row in written)


def _text(individual: Any) -> str:
    return "(no id)" if individual is None else str(individual)
