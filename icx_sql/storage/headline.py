"""What a summary needs, read together because opening a database is slow."""

from dataclasses import dataclass
from typing import Any

from ..engines import Reader, Row
from .amounts import worse_off_total
from .funnel import Funnel, load_funnel
from .pairs import seeks_comparators
from .record import Record
from .verdicts import Verdicts, load_verdicts

# How many groups of each protected column a summary lists. The tables have them all.
MOST_GROUPS = 8


@dataclass(frozen=True)
class Headline:
    metrics: Row
    # How many people the scored rows are of, if the spec has a `person`.
    people: int | None
    notices: list[Row]
    verdicts: Verdicts
    funnel: Funnel
    # The largest groups of each protected column: rows of `N_groups`, each with its row of `N_parity` or None
    # under "parity". For an amount they are rows of `N_amounts`.
    groups: list[Row]
    situation: list[Row]
    comparators: list[Row]
    # For an amount: how many are worse off by more than the tolerance, and by how much in all.
    worse_off: Row | None
    # Someone to look at first: a supported flag, or else any flag, if there is one.
    example_id: Any


def load_headline(reader: Reader, record: Record) -> Headline:
    tables, situation = record.tables(reader), record.spec.situation
    return Headline(
        metrics=record.metrics(reader),
        people=_people(reader, record) if record.spec.person else None,
        notices=reader.rows(f"SELECT * FROM {tables['notices']} ORDER BY severity DESC, message"),
        verdicts=load_verdicts(reader, record),
        funnel=load_funnel(reader, record),
        groups=_largest_groups(reader, record) if record.spec.protected else [],
        situation=reader.rows(f"SELECT * FROM {tables['situation_summary']} ORDER BY attribute") if situation else [],
        comparators=_comparator_shares(reader, record) if seeks_comparators(record) else [],
        worse_off=worse_off_total(reader, record) if record.spec.outcome.is_amount else None,
        example_id=_example_id(reader, record),
    )


def _people(reader: Reader, record: Record) -> int:
    """A row that names no one is a person by itself."""
    tables = record.tables(reader)
    (row,) = reader.rows(
        f"SELECT count(DISTINCT person) + count(*) - count(person) AS people FROM {tables['codes']} AS codes "
        f"JOIN {tables['scores']} AS scores ON scores.id = codes.id WHERE consistency IS NOT NULL"
    )
    return int(row["people"])


def _largest_groups(reader: Reader, record: Record) -> list[Row]:
    relation = "amounts" if record.spec.outcome.is_amount else "groups"
    groups = reader.rows(record.query(reader, "queries/largest_groups", relation=relation, most=MOST_GROUPS))
    if relation == "amounts":
        return groups
    parity = {(r["attribute"], r["value"]): r for r in reader.rows(f"SELECT * FROM {record.tables(reader)['parity']}")}
    return [
        row | {"parity": parity.get((row["attribute"], row["value"]))} for row in groups if not row["is_intersection"]
    ]


def _comparator_shares(reader: Reader, record: Record) -> list[Row]:
    table = record.tables(reader)["comparator_summary"]
    return reader.rows(f"SELECT * FROM {table} ORDER BY attribute, is_reference, refused DESC, value")


def _example_id(reader: Reader, record: Record) -> Any:
    supported = "coalesce(supported, FALSE) DESC, " if "scorecard" in record.relations else ""
    order = f"{supported}flagged DESC, flagged AND outcome = 0 DESC, id"
    return reader.rows(f"SELECT id FROM {record.tables(reader)['scores']} ORDER BY {order} LIMIT 1")[0]["id"]
