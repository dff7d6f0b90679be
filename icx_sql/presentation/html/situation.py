"""What the templates show of the situation tests."""

from ...engines import Reader, Row
from ...storage.record import Record
from .. import findings


def situation_summary(reader: Reader, record: Record) -> list[Row]:
    rows = reader.rows(f"SELECT * FROM {record.tables(reader)['situation_summary']} ORDER BY attribute")
    return [row | {"sentence": findings.situation_summary(row)} for row in rows]
