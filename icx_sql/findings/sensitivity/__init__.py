"""Would the verdict survive a missing attribute, and the flags another k or delta?"""

from collections.abc import Iterator

from ...compiler.tables import COPIED, ResultTable
from ...engines import Reader, Row
from ...presentation.formatting import percent
from ...presentation.layout import Block
from ...spec import Spec
from ...storage.record import Record
from ..consistency.tables import FIVE_METRICS, SETTINGS
from ..consistency.words import chance
from ..finding import Finding, Report, Request, Tab
from ..gaps.verdicts import SIGNIFICANT, load_verdicts
from ..gaps.words import ABSENCES
from ..regression.words import view
from .firmness import of_each_gap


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


def _view(shown: Request | Report) -> Row:
    verdicts = load_verdicts(shown.reader, shown.record)
    if verdicts.absence:
        no_firmness = ABSENCES[verdicts.absence]
    elif not verdicts.parts and any(row["verdict"] in SIGNIFICANT for row in verdicts.gaps + verdicts.gaps_by):
        no_firmness = "An earlier release stored this audit. Run it again to learn how firm its gaps are."
    else:
        no_firmness = "No gap was found among similar people, so there is none for a missing attribute to erase."
    return {"firmness": of_each_gap(verdicts), "no_firmness": no_firmness, "sweep": _sweep(shown.reader, shown.record)}


def _page(request: Request) -> Row:
    return _view(request) | {"regression": view(request.reader, request.record)}


def _details(reader: Reader, record: Record) -> Iterator[Block]:
    yield [
        f"{row['gap']} {row['sentence']} Its robustness value is {percent(row['robustness'])}."
        for row in of_each_gap(load_verdicts(reader, record))
    ]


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
    details=_details,
    report=_view,
    pages={"sensitivity": _page},
    tabs=[Tab("sensitivity", "Sensitivity")],
)
