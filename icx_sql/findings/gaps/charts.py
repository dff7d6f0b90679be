"""The charts of the verdict."""

from collections.abc import Callable
from functools import partial
from typing import Literal

from ...engines import Row
from ...grammar import plural
from ...presentation import outcomes
from ...presentation.charts import Chart, Line, chart
from .names import label, own_side, reference_side, references
from .verdicts import UNTESTED, Verdicts, standing
from .why import named_parts, shown_parts
from .words import POOR_BALANCE

# A smaller share of a chart's width gets no bar of its own.
VISIBLE = 0.02


def gaps_chart(rows: list[Row], verdicts: Verdicts, most: int) -> Chart | None:
    """Rows of `N_gaps` or `N_gaps_by`. One that was not tested is not drawn, so that no one reads it as a result."""
    tested = [row for row in rows if row["verdict"] not in UNTESTED]
    if not tested:
        return None
    title = f"The gap among similar people in {outcomes.measure(verdicts.outcome)}"
    whole = verdicts.whole_of(tested[0])
    is_one_group = len(tested) > 1 and all(verdicts.whole_of(row) is whole for row in tested)
    lines = []
    for row in tested[:most]:
        name = _place(row) if is_one_group else own_side(row)
        verdict = "could be chance" if row["verdict"] == "inconclusive" else row["verdict"]
        if standing(row) != row["verdict"]:
            name += f", so {reference_side(row, verdicts)} is worse"
        figure, interval = (
            f"{outcomes.signed(row['gap'], verdicts.outcome)}, {verdict}",
            (row["gap_low"], row["gap_high"]),
        )
        lines.append(Line(name, figure, interval=interval, dot=row["gap"], tone=_tone(row)))
    key = ["Each line is the gap's likely range.", _sides(tested, verdicts)]
    if tested[most:]:
        key.append(f"{plural(len(tested) - most, 'more gap is', 'more gaps are')} not drawn.")
    return chart(f"{title}, for {own_side(whole)}" if is_one_group else title, lines, _ticks(verdicts), " ".join(key))


def _place(row: Row) -> str:
    return label(row["by_column"], row["by_value"]) if "by_column" in row else "All together"


def why_chart(row: Row, verdicts: Verdicts, most: int) -> Chart | None:
    """From the raw gap, through the `most` largest parts, to the gap that remains."""
    every = shown_parts(row, verdicts)
    if not every or row["verdict"] in UNTESTED:
        return None
    least = VISIBLE * max(abs(row["raw_gap"]), *map(abs, every.values()))
    parts = [(name, part) for name, part in named_parts(every) if abs(part) > least][:most]
    if abs(rest := sum(every.values()) - sum(part for _, part in parts)) > 1e-9 * least:
        parts.append(("the other attributes" if parts else "the attributes", rest))
    signed = partial(outcomes.signed, outcome=verdicts.outcome)
    left = row["raw_gap"]
    lines = [Line("Raw gap", signed(left), bar=(0, left))]
    for name, part in parts:
        lines.append(Line(f"Explained by {name}", signed(part), bar=(left, left - part), tone="faint"))
        left -= part
    remains = "Unexplained, and could be chance" if row["verdict"] == "inconclusive" else "Unexplained"
    interval = row["gap_low"], row["gap_high"]
    lines.append(Line(remains, signed(row["gap"]), bar=(0, row["gap"]), interval=interval, tone=_tone(row)))
    key = f"The lower bars add up to the raw gap. The thin line is the likely range. {_sides([row], verdicts)}"
    return chart(f"What makes up the raw gap, for {own_side(row)}", lines, _ticks(verdicts), key)


def balance_chart(gap: Row, rows: list[Row]) -> Chart:
    """`rows` are the gap's in `N_balance`."""
    lines = []
    for row in rows:
        before, after = row["difference_before"] or 0.0, row["difference_after"] or 0.0
        name = label(row["compared_on"], row["level"]) if row["level"] is not None else row["compared_on"]
        figure = f"{before:+z.2f}, then {after:+z.2f}"
        if row["level_after"] != row["level"]:
            figure += f" for {outcomes.quoted(row['level_after'][:20])}"
        if row["level"] is None and row["unmatched_share"] is not None:
            # An earlier release did not store the level, without which a sign would mislead.
            before, after = abs(before), abs(after)
            name, figure = f"{name} (either way)", f"{before:.2f}, then {after:.2f}"
        lines.append(
            Line(name, figure, dot=after, rings=[before], tone="worse" if abs(after) > POOR_BALANCE else "plain")
        )
    key = (
        "The ring is before weighting, and the dot after, in standard deviations. Right of 0, the group has more of "
        "it than the reference group."
    )
    return chart(f"How the two sides differ, for {own_side(gap)}", lines, lambda value: f"{value:g}", key)


def _tone(row: Row) -> Literal["worse", "plain", "faint"]:
    return "worse" if standing(row) == "worse" else "faint" if row["verdict"] == "inconclusive" else "plain"


def _sides(rows: list[Row], verdicts: Verdicts) -> str:
    side = "Above" if verdicts.outcome.better == "lower" else "Below"
    return f"{side} 0 is worse than {references(rows, verdicts)}."


def _ticks(verdicts: Verdicts) -> Callable[[float], str]:
    outcome = verdicts.outcome
    if outcome.is_amount and not outcome.has_relative_gaps:
        return lambda value: f"{value:,.10g}"
    return lambda value: f"{100 * value:,.10g}{'%' * outcome.is_amount}"
