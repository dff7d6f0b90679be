"""How much an attribute that is missing would have to matter, to erase a gap."""

import math

from ...engines import Row
from ...presentation.formatting import percent
from ..gaps.leads import lead
from ..gaps.names import side_of_verdict
from ..gaps.verdicts import SIGNIFICANT, Verdicts, standing
from ..gaps.why import COMBINATIONS, grouped_parts

MOST_GAPS = 10


def firmness(gap: Row, verdicts: Verdicts) -> str | None:
    """To erase a gap, an attribute's part would have to equal it. None if there is no gap, or no parts are stored."""
    if gap["verdict"] not in SIGNIFICANT:
        return None
    parts = grouped_parts(gap, verdicts)
    strongest = next((name for name in parts if name != COMBINATIONS and name not in verdicts.references), None)
    if strongest is None:
        return None
    size = math.log1p(gap["gap"]) if verdicts.outcome.in_logarithms else gap["gap"]
    times = _times(abs(size / parts[strongest]) if parts[strongest] else math.inf)
    return (
        f"To explain it away, a missing attribute would have to matter {times} as much as {strongest}, the strongest "
        "here."
    )


def _times(multiple: float) -> str:
    if multiple > 10:
        return "over ten times"
    if multiple < 0.95:
        return f"only {percent(multiple, 0)}"
    shown = f"{multiple:.{1 if multiple < 1.95 else 0}f}".removesuffix(".0")
    return {"1": "just", "2": "twice"}.get(shown, f"{shown} times")


def of_each_gap(verdicts: Verdicts) -> list[Row]:
    """The gaps that were found, with the one that leads first."""
    if not verdicts.gaps:
        return []
    first = lead(verdicts)
    gaps = [first, *(row for row in verdicts.gaps + verdicts.gaps_by if row is not first)]
    return [
        {
            "gap": f"People with {side_of_verdict(row, verdicts)} fare {standing(row)} than similar "
            f"people, by {verdicts.size(row['gap'])}.",
            "sentence": sentence,
            "robustness": row["robustness"],
        }
        for row in gaps
        if (sentence := firmness(row, verdicts))
    ][:MOST_GAPS]
