"""Was each person treated like those most similar to them? The five metrics, and how many are flagged."""

from ...engines import Reader, Row
from ...spec import Spec
from ...storage.record import Record
from ..finding import Finding, Tab
from . import words
from .tables import TABLES


def at_a_glance(reader: Reader, record: Record, spec: Spec) -> Row:
    """`spec` is the audit's own, or a copy with another delta or penalty."""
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
        "caveats": words.caveats(metrics, spec),
        "histogram": [bars.get(tenth, {"tenth": tenth, "individuals": 0, "flagged": 0}) for tenth in range(11)],
        "audited_with": {"delta": record.spec.delta, "penalty": record.spec.penalty},
    }


FINDING = Finding(
    "consistency",
    TABLES,
    summary=words.summary,
    json=lambda reader, record: record.metrics(reader),
    overview=lambda request: at_a_glance(request.reader, request.record, request.tried_spec()),
    report=lambda report: at_a_glance(report.reader, report.record, report.record.spec),
    # The site itself serves these two lists, from which reviewers work.
    tabs=[Tab("flagged", "Flagged"), Tab("individuals", "Everyone")],
)
