"""Was each person treated like those most similar to them? The five metrics, and how many are flagged."""

from collections.abc import Callable
from typing import Literal

from ...engines import Reader, Row
from ...presentation.charts import Chart, Line, chart
from ...spec import Spec
from ...storage.record import Record
from ..finding import Finding, Request, Tab
from . import words
from .tables import TABLES


def at_a_glance(reader: Reader, record: Record, spec: Spec, link: Callable[[int], str] | None = None) -> Row:
    """`spec` is the audit's own, or a copy with another delta or penalty. `link` leads to a tenth's people."""
    metrics = record.metrics(reader)
    if spec != record.spec:
        metrics |= reader.rows(record.query(reader, "method/metrics", spec=spec))[0]
    if spec.delta != record.spec.delta:
        # Supported flags were counted only at the audit's own delta.
        metrics["supported"] = None
    bars = {row["tenth"]: row for row in reader.rows(record.query(reader, "consistency/histogram", spec=spec))}
    return {
        "metrics": metrics,
        "leads": words.leads(metrics),
        "explained": words.five_metrics(metrics, spec),
        "in_a_line": words.in_a_line(metrics),
        "score_warnings": words.warnings(metrics, spec),
        "caveats": words.caveats(metrics, spec),
        "histogram": [bars.get(tenth, {"tenth": tenth, "individuals": 0, "flagged": 0}) for tenth in range(11)],
        "scores_chart": _chart([bars[tenth] for tenth in sorted(bars)], link),
        "audited_with": {"delta": record.spec.delta, "penalty": record.spec.penalty},
    }


def _chart(bars: list[Row], link: Callable[[int], str] | None) -> Chart:
    lines = []
    for bar in bars:
        tenth, people, flagged = bar["tenth"], bar["individuals"], bar["flagged"]
        label = "1" if tenth == 10 else f"{tenth / 10:g} to under {(tenth + 1) / 10:g}"
        label += ", flagged" if flagged == people else f", {flagged:,} flagged" * bool(flagged)
        tone: Literal["worse", "plain"] = "worse" if flagged else "plain"
        lines.append(Line(label, f"{people:,}", bar=(0, people), tone=tone, link=link(tenth) if link else None))
    return chart("How many have each consistency", lines, "{:,.10g}".format)


def _overview(request: Request) -> Row:
    spec = request.tried_spec()
    delta = None if spec.delta == request.record.spec.delta else spec.delta
    return at_a_glance(request.reader, request.record, spec, lambda tenth: request.links.scoring(tenth, delta))


FINDING = Finding(
    "consistency",
    TABLES,
    details=words.details,
    json=lambda reader, record: record.metrics(reader),
    overview=_overview,
    report=lambda report: at_a_glance(report.reader, report.record, report.record.spec),
    # The site itself serves these two lists, from which reviewers work.
    tabs=[Tab("flagged", "Flagged"), Tab("individuals", "Everyone")],
)
