"""Does the rule itself fall harder on a group? It does where the attributes alone make a large gap."""

from ...engines import Row
from ...presentation.formatting import ratio
from ..gaps.leads import has_raw_gap, is_large
from ..gaps.names import own_side, reference_side
from ..gaps.verdicts import UNTESTED, Verdicts, advantage
from ..gaps.why import main_attributes, of_other_groups

MOST_GROUPS = 2
# Two sides surely differ on an attribute if their means are this many standard errors apart.
SURELY_APART = 3
# Each group's, by its column and its name.
ImpactRatios = dict[tuple[str, str], float]


def burdened(first: Row, verdicts: Verdicts) -> list[Row]:
    """Those against their own group come first, then that of the gap that leads, and then the surest."""

    def place(row: Row) -> tuple[bool, bool, float]:
        is_favoured = advantage(_of_the_rule(row, verdicts), verdicts.outcome) > 0
        return is_favoured, row is not verdicts.whole_of(first), row["raw_p_value"]

    return sorted((row for row in verdicts.gaps if _is_burdened(row, verdicts)), key=place)


def _of_the_rule(row: Row, verdicts: Verdicts) -> float:
    """What the attributes make of a raw gap. Another protected column is no part of a rule."""
    if row["verdict"] in UNTESTED:
        return float(row["raw_gap"])
    return float(row["raw_gap"] - row["gap"] - of_other_groups(row, verdicts))


def _is_burdened(row: Row, verdicts: Verdicts) -> bool:
    if row["verdict"] in UNTESTED:
        # The attributes all but tell its two sides apart.
        return has_raw_gap(row, verdicts)
    made = _of_the_rule(row, verdicts)
    if not is_large(made, row, verdicts) or row["gap_low"] <= row["gap"] + made <= row["gap_high"]:
        return False
    error = sum(1 / (row[f"{side}people"] or row[f"{side}individuals"]) for side in ("", "reference_")) ** 0.5
    differ = any(abs(own["difference_before"] or 0) > SURELY_APART * error for own in verdicts.balance_of(row))
    return differ or (has_raw_gap(row, verdicts) and made * row["raw_gap"] > 0)


def in_words(rows: list[Row], verdicts: Verdicts, impact_ratios: ImpactRatios) -> list[str]:
    """`rows` are the burdened."""
    if not rows:
        is_known = bool(verdicts.parts) and any(row["verdict"] not in UNTESTED for row in verdicts.gaps)
        return ["The attributes were not found to make any large gap between groups."] if is_known else []
    groups: dict[tuple[str, ...], str] = {}
    for row in rows:
        made, text, values = _of_the_rule(row, verdicts), own_side(row), [row["value"]]
        if advantage(made, verdicts.outcome) > 0:
            text, values = f"{reference_side(row, verdicts)} than on {text}", verdicts.references[row["attribute"]]
        impact = impact_ratios.get((row["attribute"], values[0])) if len(values) == 1 else None
        if impact is not None and made * row["raw_gap"] > 0:
            text += f" (impact ratio {ratio(impact)}{'' if groups else '; 1 is equal'})"
        if names := main_attributes(row, verdicts, made, without=list(verdicts.references)):
            text += f", through {names}"
        groups.setdefault((row["attribute"], *values), text)
    named = list(groups.values())[:MOST_GROUPS]
    if len(groups) > MOST_GROUPS:
        named.append(f"{len(groups) - MOST_GROUPS} more")
    return [f"It falls harder on {'; and on '.join(named)}."]
