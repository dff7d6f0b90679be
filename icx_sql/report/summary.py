"""An audit for a terminal, a notebook or a program: the verdict first, and then what lies behind it."""

from ..engines import Reader, Row
from ..findings import FINDINGS
from ..presentation import definition
from ..presentation.layout import Block
from ..storage.record import Record


def summary(reader: Reader, record: Record) -> list[Block]:
    people = _people(reader, record) if record.spec.person else None
    heading = definition.heading(record.name, record.spec, record.metrics(reader), people)
    return [[heading], *(block for finding in FINDINGS for block in finding.summary(reader, record))]


def summary_json(reader: Reader, record: Record) -> Row:
    return {key: value for finding in FINDINGS for key, value in finding.json(reader, record).items()}


def _people(reader: Reader, record: Record) -> int:
    """How many people the scored rows are of. A row that names no one is a person by itself."""
    tables = record.tables(reader)
    (row,) = reader.rows(
        f"SELECT count(DISTINCT person) + count(*) - count(person) AS people FROM {tables['codes']} AS codes "
        f"JOIN {tables['scores']} AS scores ON scores.id = codes.id WHERE consistency IS NOT NULL"
    )
    return int(row["people"])
