"""What comparing two audits returns."""

from pathlib import Path
from typing import Any, NamedTuple

from markupsafe import Markup

from ..engines import Row
from ..findings.consistency.words import METRIC_WORDS
from ..findings.gaps.changes import MOST_CHANGES
from ..grammar import plural
from ..presentation.charts import Chart
from ..presentation.formatting import figure, listing
from ..presentation.layout import Block, Table, as_text
from ..presentation.notebook import styled
from ..presentation.templates import environment
from ..spec import Outcome


class Shown(NamedTuple):
    """What a comparison displays besides its keys."""

    # The gaps and the breakdowns together, in the order in which to read them.
    changes: list[Row]
    chart: Chart | None
    sides: list[Outcome]
    differences: list[Row]
    explained: list[list[Row]]


class Comparison(dict[str, Any]):
    """Two audits side by side. It is also the dict that `icx-sql compare --json` prints, with a key for each attribute.

    Attributes:
        answer: What the comparison shows, in a sentence or two.
        gaps: For each group: its `attribute` and `value`, its rows of `N_gaps` `before` and `after`, the `change` in
            its gap, or None if the two do not compare, and a `sentence`.
        gaps_by: The same for each breakdown, with its `by_column` and `by_value`, from `N_gaps_by`.
        gap_notes: What a reader of the gaps must also know.
        audits: The names of the two.
        in_both: How many ids are in both.
        became_flagged: How many of those are flagged only in the second.
        stopped_being_flagged: How many are flagged only in the first.
        sric: The share of them whose flag changed, or None if there are none.
        ids_with_other_values: How many of them seem to be another person, or None if no column can tell.
        metrics: Each audit's row of `N_metrics`.
        spec_differences: Each `setting` that differs, with its value `before` and `after` as JSON.
        first_became_flagged: The first 50 who became flagged, by id.
        first_stopped_being_flagged: The first 50 who stopped being flagged.
        warnings: Reasons to doubt that equal ids are the same person.
    """

    answer: str
    gaps: list[Row]
    gaps_by: list[Row]
    gap_notes: list[str]
    audits: list[str]
    in_both: int
    became_flagged: int
    stopped_being_flagged: int
    sric: float | None
    ids_with_other_values: int | None
    metrics: list[Row]
    spec_differences: list[Row]
    first_became_flagged: list[Row]
    first_stopped_being_flagged: list[Row]
    warnings: list[str]

    def __init__(self, shown: Shown, /, **parts: Any) -> None:
        super().__init__(parts)
        vars(self).update(parts)
        self._shown = shown

    def summary(self) -> str:
        """What `icx-sql compare` prints to standard output, which leaves out the warnings."""
        return as_text(self._blocks())

    def __repr__(self) -> str:
        return as_text([self._warnings(), *self._blocks()])

    def _repr_html_(self) -> str:
        return styled(comparison_html(self))

    def _warnings(self) -> Block:
        return [f"Warning: {warning}" for warning in self.warnings]

    def _blocks(self) -> list[Block]:
        gaps = [[row["sentence"]] for row in self._shown.changes[:MOST_CHANGES]]
        if rest := self._shown.changes[MOST_CHANGES:]:
            more = plural(len(rest), "more gap is", "more gaps are")
            gaps.append([f"{more} not listed here. The result as JSON has them all."])
        keys = list(METRIC_WORDS)
        if any(row["chance_consistency"] is not None for row in self.metrics):
            keys.insert(1, "chance_consistency")
        metrics = Table([["", *self.audits], *([key, *(figure(row[key]) for row in self.metrics)] for key in keys)])
        differences = [[value or "(not set)" for value in row.values()] for row in self.spec_differences]
        specs = Table([["setting", *self.audits], *differences], 40) if differences else ["The specs are the same."]
        flags = [f"SRIC {figure(self.sric)}: the share of the {plural(self.in_both, 'id')} in both whose flag changed."]
        for key in ("became_flagged", "stopped_being_flagged"):
            ids = [str(row["id"]) for row in self[f"first_{key}"]]
            listed = f": {listing(ids, len(ids), self[key])}" if ids else "."
            flags.append(f"{self[key]:,} {key.replace('_', ' ')}{listed}")
        return [[self.answer], *gaps, self.gap_notes, metrics, specs, flags]


def comparison_html(compared: Comparison, urls: Any = None) -> Markup:
    """For the site and for a notebook. Only the site has `urls`, and so links."""
    template = environment(Path(__file__).parent).get_template("comparison.html")
    return Markup(template.render(compared | compared._shown._asdict(), urls=urls))
