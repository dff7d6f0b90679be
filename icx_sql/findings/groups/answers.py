"""Does the rule itself fall harder on a group, and do its errors? Each protected column gets a sentence."""

from collections.abc import Iterator

from ...compiler.fields import shown_group
from ...engines import Reader, Row
from ...presentation import outcomes
from ...presentation.charts import Chart, Line, chart
from ...presentation.formatting import listing, percent, ratio
from ...spec import Outcome, Spec
from ...spec.values import MISSING_GROUP, UNKNOWN_GROUP
from ...storage.record import Record
from ..gaps.leads import FOUR_FIFTHS
from ..gaps.verdicts import advantage

# How many of each protected column's largest groups are drawn.
MOST_DRAWN = 8
# Each protected column's groups.
Groups = dict[str, list[Row]]


def known_groups(reader: Reader, record: Record, relation: str | None = None) -> Groups:
    """All of them, largest first, without intersections. By default, from the table that has their outcomes."""
    relation = relation or ("amounts" if record.spec.outcome.is_amount else "groups")
    found: Groups = {name: [] for name in record.spec.protected}
    for row in reader.rows(record.query(reader, "groups/single_groups", relation=relation)):
        if row["value"] not in (MISSING_GROUP, UNKNOWN_GROUP):
            found[row["attribute"]].append(labelled(row, record))
    return found


def labelled(row: Row, record: Record) -> Row:
    return row | {"label": shown_group(record.model.protected, row["attribute"], row["value"])}


def on_outcomes(groups: Groups, outcome: Outcome) -> list[str]:
    sentences = []
    for attribute, rows in groups.items():
        measured, judged = _measured(rows, outcome), _judged(rows, outcome)
        among = ", among groups of 30 or more" if len(judged) < len(measured) else ""
        if len(judged) < 2:
            sentences.append(f"By {attribute}, it is unclear: fewer than two known groups have 30 people.")
        elif outcome.is_amount:
            sentences.append(f"By {attribute}{among}, {_on_amounts(judged, outcome)}")
        else:
            sentences.append(f"By {attribute}{among * (not _is_surely_below(judged[0]))}, {_on_rates(rows, outcome)}")
    return sentences


def _figure(row: Row, outcome: Outcome) -> float:
    return row["median" if outcome.is_amount else "positive_rate"]  # type: ignore[no-any-return]


def _measured(rows: list[Row], outcome: Outcome) -> list[Row]:
    return [row for row in rows if _figure(row, outcome) is not None]


def _is_surely_below(row: Row) -> bool:
    return row.get("impact_ratio_high") is not None and row["impact_ratio_high"] < FOUR_FIFTHS


def _judged(rows: list[Row], outcome: Outcome) -> list[Row]:
    """First those whose whole interval is below four fifths, the surest leading, and then the worst off.

    A small group counts only if it is one of the first.
    """
    judged = [row for row in _measured(rows, outcome) if not row["small_group"] or _is_surely_below(row)]
    judged.sort(key=lambda row: advantage(_figure(row, outcome), outcome))
    return sorted(judged, key=lambda row: row["impact_ratio_high"] if _is_surely_below(row) else FOUR_FIFTHS)


def _highest(rows: list[Row]) -> Row | None:
    """The group that the impact ratios are against. An audit of an early release has none."""
    return next((row for row in rows if abs((row.get("impact_ratio") or 0) - 1) < 1e-12), None)


def _on_rates(rows: list[Row], outcome: Outcome) -> str:
    judged = _judged(rows, outcome)
    lowest, highest = judged[0], _highest(rows) or judged[-1]
    if all(row["positive_rate"] == highest["positive_rate"] for row in judged):
        return f"no: {outcomes.measure(outcome)} is {percent(lowest['positive_rate'])} in every group."
    # Only a group of under 2% can be above the one that the ratios are against.
    highest = judged[-1] if highest is lowest else highest
    shares = (
        f"{outcomes.measure(outcome)} is {percent(lowest['positive_rate'])} for {lowest['label']}, against "
        f"{percent(highest['positive_rate'])} for {highest['label']}"
    )
    if lowest["impact_ratio"] is None or lowest["impact_ratio"] >= 1:
        return f"{shares}."
    impact = f"That is an impact ratio of {ratio(lowest['impact_ratio'])}"
    if _is_surely_below(lowest):
        others = [row["label"] for row in judged[1:] if _is_surely_below(row)]
        return f"yes: {shares}. {impact}." + (f" It falls harder on {listing(others, 3)} too." if others else "")
    if lowest["impact_ratio"] < FOUR_FIFTHS:
        highest_ratio = ratio(lowest["impact_ratio_high"])
        return f"{shares}. {impact}, which is below four fifths, but it could be as high as {highest_ratio}."
    return f"no group is below four fifths of the highest: {shares}. {impact}."


def _on_amounts(judged: list[Row], outcome: Outcome) -> str:
    worst, best = judged[0], judged[-1]
    median = outcomes.amount(worst["median"])
    if worst["median"] == best["median"]:
        return f"the median {outcome.column} is {median} in every group."
    end, side = ("lowest", "below") if outcome.better == "higher" else ("highest", "above")
    against = f"against {outcomes.amount(best['median'])} for {best['label']}"
    if advantage(worst["median_gap"] or 0, outcome) < 0:
        against = f"which is {outcomes.hundredths(worst['median_gap'])}% {side} that of {_reference(judged)}"
    return f"the median {outcome.column} is {end} for {worst['label']}: {median}, {against}."


def _reference(rows: list[Row]) -> str:
    names = [row["label"] for row in rows if row.get("privileged") or row.get("is_reference")]
    return f"the reference group ({', '.join(names)})" if 0 < len(names) < 4 else "the reference group"


def outcomes_chart(groups: Groups, outcome: Outcome) -> Chart | None:
    lines, total = [], 0
    for attribute, rows in groups.items():
        measured, highest = _measured(rows, outcome), _highest(rows)
        # Those that the sentence names are drawn too, however many are larger.
        named = [*_judged(rows, outcome)[:1], highest]
        drawn = measured[:MOST_DRAWN] + [row for row in measured[MOST_DRAWN:] if row in named]
        drawn.sort(key=lambda row: advantage(_figure(row, outcome), outcome))
        lines += [_line(attribute, row, highest, outcome) for row in drawn]
        total += len(measured)
    if not lines:
        return None
    key = []
    if any(line.rings for line in lines):
        key.append("The ratio is the impact ratio. A bar that ends before its ring is below four fifths.")
    if outcome.is_amount:
        key.append("Each percentage is against the reference group.")
    if any(line.tone == "faint" for line in lines):
        key.append("A grey group is so small that its figure is mostly noise.")
    if len(lines) < total:
        key.append(f"These are {len(lines)} of the {total:,} groups.")
    if outcome.is_amount:
        return chart(f"The median {outcome.column} of each group", lines, outcomes.amount, " ".join(key))
    return chart(f"The share of each group with {outcomes.positive(outcome)}", lines, "{:.3g}%".format, " ".join(key))


def _line(attribute: str, row: Row, highest: Row | None, outcome: Outcome) -> Line:
    if outcome.is_amount:
        length, figure = row["median"], outcomes.amount(row["median"])
        figure += "" if row["median_gap"] is None else f" ({outcomes.signed_percentage(row['median_gap'])})"
    else:
        length, figure = 100 * row["positive_rate"], percent(row["positive_rate"])
        figure += "" if row["impact_ratio"] is None else f" (ratio {ratio(row['impact_ratio'])})"
    return Line(
        f"{attribute} = {row['label']}" + (f" (only {row['individuals']})" if row["small_group"] else ""),
        figure,
        bar=(0, length),
        rings=[100 * FOUR_FIFTHS * highest["positive_rate"]] if highest else [],
        tone="worse" if _is_surely_below(row) else "faint" if row["small_group"] else "plain",
    )


def on_errors(parity: Groups, groups: Groups, spec: Spec) -> Iterator[str]:
    """The error that harms a person is always given. The one that favours them is given if it too differs."""
    if spec.truth is None:
        return
    given, withheld = outcomes.positive(spec.outcome), outcomes.negative(spec.outcome)
    # Each is who can suffer it, what they wrongly get, its measure, that measure's sign, and its two counts.
    harms = outcomes.positive(spec.truth), withheld, "equal_opportunity", -1, "false_negatives", "true_positives"
    favours = outcomes.negative(spec.truth), given, "predictive_equality", 1, "false_positives", "true_negatives"
    for attribute, rows in parity.items():
        clauses: list[str] = []
        for who, what, key, sign, wrong, right in (harms, favours):
            compared = [row for row in rows if not row["small"] and row[key] is not None]
            if not compared:
                continue
            # A group that surely fares worse leads. Otherwise it is the one whose interval lies furthest from 0.
            row = min(compared, key=lambda r: (r[f"{key}_high"] >= 0, min(r[f"{key}_high"], -r[f"{key}_low"])))
            is_clear = row[f"{key}_high"] < 0 or row[f"{key}_low"] > 0
            if clauses and not is_clear:
                continue
            shares = [
                percent(row[side + wrong] / (row[side + wrong] + row[side + right])) for side in ("", "privileged_")
            ]
            size = f"{outcomes.hundredths(row[key])} points {'higher' if sign * row[key] > 0 else 'lower'}"
            reference = _reference(groups[attribute])
            # With weights, the counts do not give the shares.
            against = f"{shares[0]} for {row['label']}, against {shares[1]} for {reference}"
            against = f"{size} for {row['label']} than for {reference}" if spec.sample_weight else against
            doubt = "" if is_clear else " Chance could explain that."
            among = "Among" if clauses else "among"
            clauses.append(f"{among} people with {who}, the share who got {what} is {against}.{doubt}")
        yield f"By {attribute}, {' '.join(clauses) or 'there are too few people to compare.'}"
