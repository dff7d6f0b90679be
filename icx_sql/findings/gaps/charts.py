"""The charts of the verdict."""

from collections.abc import Callable
from functools import partial
from typing import Literal

from ...engines import Row
from ...grammar import plural
from ...presentation import outcomes
from ...presentation.charts import Chart, Line, chart
from .plain import label, own_side
from .verdicts import UNTESTED, Verdicts, standing
from .why import named_parts, shown_parts
from .words import POOR_BALANCE

# A smaller share of a chart's width gets no bar of its own.
VISIBLE = 0.02


def gaps_chart(rows: list[Row], verdicts: Verdicts, most: int) -> Chart | None:
    """Rows of `N_gaps` or `N_gaps_by`. One that was not tested is not drawn, so that no one reads it as a result."""
    tested = [row for row in rows if row["verdict"] not in UNTESTED]
    lines = [
        Line(
            own_side(row) if len({(r["attribute"], r["value"]) for r in tested}) > 1 else _place_or_group(row),
            f"{outcomes.signed(row['gap'], verdicts.outcome)}, {row['verdict']}",
            interval=(row["gap_low"], row["gap_high"]),
            dot=row["gap"],
            tone=_tone(row),
        )
        for row in tested[:most]
    ]
    if not lines:
        return None
    subject = ""
    if all(verdicts.whole_of(row) is verdicts.whole_of(tested[0]) for row in tested):
        subject = f", for {own_side(verdicts.whole_of(tested[0]))}"
    more = f" {plural(len(tested) - most, 'more gap is', 'more gaps are')} not drawn." if tested[most:] else ""
    title = f"The gap among similar people in {outcomes.measure(verdicts.outcome)}{subject}"
    return chart(title, lines, _ticks(verdicts), f"Each line is the gap's likely range. {_sides(verdicts)}{more}")


def _place_or_group(row: Row) -> str:
    return label(row["by_column"], row["by_value"]) if "by_column" in row else "Everyone"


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
        lines.append(Line(f"Goes with {name}", signed(part), bar=(left, left - part), tone="faint"))
        left -= part
    remains = "Left among similar people" + " (inconclusive)" * (row["verdict"] == "inconclusive")
    interval = row["gap_low"], row["gap_high"]
    lines.append(Line(remains, signed(row["gap"]), bar=(0, row["gap"]), interval=interval, tone=_tone(row)))
    key = f"The lower bars add up to the raw gap. The thin line is the likely range. {_sides(verdicts)}"
    return chart(f"What makes up the raw gap, for {own_side(row)}", lines, _ticks(verdicts), key)


def balance_chart(gap: Row, rows: list[Row]) -> Chart:
    """`rows` are the gap's in `N_balance`."""
    lines = []
    for row in rows:
        before, after = row["difference_before"] or 0.0, row["difference_after"] or 0.0
        name = label(row["compared_on"], row["level"]) if row["level"] is not None else row["compared_on"]
        figure = f"{before:+.2f}, then {after:+.2f}"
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


def _sides(verdicts: Verdicts) -> str:
    return f"{'Right' if verdicts.outcome.better == 'lower' else 'Left'} of 0 is worse than the reference group."


def _ticks(verdicts: Verdicts) -> Callable[[float], str]:
    outcome = verdicts.outcome
    if outcome.is_amount and not outcome.has_relative_gaps:
        return lambda value: f"{value:,.10g}"
    return lambda value: f"{100 * value:,.10g}{'%' * outcome.is_amount}"
