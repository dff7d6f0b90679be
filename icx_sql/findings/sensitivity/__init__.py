"""Would the flags survive another k or delta?"""

from ...compiler.tables import COPIED, ResultTable
from ...engines import Reader, Row
from ...presentation.formatting import percent
from ...spec import Spec
from ...storage.record import Record
from ..consistency.tables import FIVE_METRICS, SETTINGS
from ..consistency.words import chance
from ..finding import Finding, Request, Tab


def _sweep(reader: Reader, record: Record) -> Row:
    """Up to a dozen values of k, spread from 1 to the audit's."""
    spec = record.spec
    shown = sorted({1 + round(step * (spec.k - 1) / 11) for step in range(12)})
    table = record.tables(reader)["sweep"]
    rows = reader.rows(f"SELECT * FROM {table} WHERE k IN ({', '.join(map(str, shown))}) ORDER BY k, delta")
    by_chance = chance(record.metrics(reader))
    return {"k": spec.k, "delta": spec.delta, "rows": rows, "chance": by_chance, "range": _range(rows, spec)}


def _range(rows: list[Row], spec: Spec) -> str | None:
    """How far the share flagged moves with k alone, and with delta alone."""
    scored = [row for row in rows if row["pcs"] is not None]
    if not scored:
        return None
    nearest = min((row["delta"] for row in scored), key=lambda delta: abs(delta - spec.delta))
    by_k = [row for row in scored if row["delta"] == nearest]
    by_delta = [row for row in scored if row["k"] == spec.k and abs(row["delta"] - nearest) < 0.201]

    def span(rows: list[Row], key: str) -> str:
        shares = sorted(1 - row["pcs"] for row in rows)
        least, most = percent(shares[0]), percent(shares[-1])
        flagged = f"stays at {least}" if least == most else f"runs between {least} and {most}"
        return f"the share flagged {flagged} as {key} goes from {rows[0][key]:g} to {rows[-1][key]:g}."

    with_k = f" At a delta of {nearest:g}, {span(by_k, 'k')}" if len(by_k) > 1 else ""
    return f"With the audit's k of {spec.k}, {span(by_delta, 'delta')}{with_k}"


def _page(request: Request) -> Row:
    others = [record.name for record in request.audits if record.name != request.record.name]
    return {"sweep": _sweep(request.reader, request.record), "others": others}


FINDING = Finding(
    "sensitivity",
    {
        "sweep": ResultTable(
            "The five metrics at each k up to the audit's, and each delta in steps of 0.05.",
            SETTINGS | FIVE_METRICS,
            "k, delta",
            query=COPIED,
        )
    },
    report=lambda report: {"sweep": _sweep(report.reader, report.record)},
    pages={"sensitivity": _page},
    tabs=[Tab("sensitivity", "Sensitivity")],
    reads_other_audits=True,
)
