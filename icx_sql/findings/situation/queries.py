"""Read the situation tests: one person's, or everyone's."""

from dataclasses import dataclass

from ...engines import Reader, Row
from ...storage.case import Case, Neighbour, id_literal, neighbours_in
from ...storage.record import Record
from ..finding import Request
from ..listings import Listing, table_listing
from .tables import TABLES


@dataclass
class SituationTest:
    """A row of `N_situation`, with the people behind its two rates."""

    result: Row
    own_group: list[Neighbour]
    privileged: list[Neighbour]


def listed_tests(request: Request) -> Listing:
    condition = "difference IS NOT NULL" if request.parameter("all") else "significant = 1"
    table = TABLES["situation"]
    return table_listing(request, "situation", table.filters, table.indexes[0], condition)


def situation_tests(reader: Reader, record: Record, case: Case) -> list[SituationTest]:
    tables, own = record.tables(reader), id_literal(reader, record, case.scores["id"])

    def side(attribute: str, condition: str) -> list[Neighbour]:
        test = f"id = {own} AND attribute = {reader.dialect.string(attribute)} AND {condition}"
        pairs = f"SELECT * FROM {tables['situation_neighbours']} WHERE {test}"
        return neighbours_in(reader, record, pairs, between_groups=True)

    return [
        SituationTest(row, side(row["attribute"], "NOT privileged"), side(row["attribute"], "privileged"))
        for row in reader.rows(f"SELECT * FROM {tables['situation']} WHERE id = {own} ORDER BY attribute")
    ]
