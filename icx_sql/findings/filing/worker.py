"""One worker's pay beside the averages by sex in their category, as Article 7 of the EU's directive asks."""

from typing import NamedTuple

from ...engines import Reader, Row
from ...errors import AuditError
from ...presentation.units import Unit, unit_of
from ...spec.values import MISSING_GROUP
from ...storage.case import id_literal
from ...storage.record import Record
from ..finding import Missing
from .figures import FEWEST_IN_AN_AVERAGE

_PEERS = {None: "all workers", MISSING_GROUP: "the workers with no category on record"}
LABELS = {
    "basic": "Basic pay a year, at full time",
    "variable": "Variable pay in the year, for those who get any",
    "total": "Total pay a year, at full time",
    "basic_hourly": "Basic pay an hour",
    "total_hourly": "Total pay an hour",
}
# Each of these, beside basic pay, would give the variable pay away.
WITH_VARIABLE_PAY = ("variable", "total", "total_hourly")


class Side(NamedTuple):
    """What may be shown, by the keys of `LABELS`. A withheld figure is absent, so no template can let it out."""

    figures: dict[str, str]
    # Why any are absent.
    reason: str = ""


def worker_answer(reader: Reader, record: Record, worker: object) -> Row:
    """The variables of `worker.html`."""
    literal, unit = id_literal(reader, record, worker), unit_of(reader, record)
    found = reader.rows(f"SELECT * FROM {record.tables(reader)['workers']} WHERE id = {literal}")
    if not found:
        raise Missing("unknown_worker", id=str(worker))
    if found[0]["basic"] is None:
        raise AuditError("worker_without_pay", id=str(worker))
    own, rows = found[0], reader.rows(record.query(reader, "filing/worker", worker=literal))
    by_whose = {row["whose"]: row for row in rows}
    sides = {sex: _side(sex, by_whose.get(sex), unit) for sex in ("women", "men")}
    has_only_basic = any("basic" in figures and "total" not in figures for figures, _ in sides.values())
    return {
        "peers": _PEERS.get(own["category"], f"the workers in your category ({own['category']})"),
        "labels": {key: text for key, text in LABELS.items() if "hourly" not in key or own["full_time_hours"]},
        "lead": "basic" if has_only_basic else "total",
        "own": _written(by_whose["own"], unit),
        "fte": own["fte"],
        "as_paid": unit.amount(own["total"] * own["fte"]),
        "sides": sides,
    }


def _written(averages: Row, unit: Unit) -> dict[str, str]:
    return {key: "none" if averages[key] is None else unit.amount(averages[key]) for key in LABELS}


def _side(sex: str, averages: Row | None, unit: Unit) -> Side:
    few = f"Fewer than {FEWEST_IN_AN_AVERAGE}"
    if averages is None or not averages["colleagues"]:
        return Side({}, f"None of these colleagues are {sex}.")
    if averages["colleagues"] < FEWEST_IN_AN_AVERAGE:
        return Side({}, f"{few} of these colleagues are {sex}, so an average could reveal what one of them is paid.")
    figures = _written(averages, unit)
    if 0 < averages["colleagues_receiving"] < FEWEST_IN_AN_AVERAGE:
        return Side(
            {key: text for key, text in figures.items() if key not in WITH_VARIABLE_PAY},
            f"{few} of the {sex} among these colleagues receive variable pay, so an average that includes it could "
            "reveal what one of them gets.",
        )
    return Side(figures)
