"""Those whose amount is worse than their neighbours' by more than the tolerance."""

from ...columns import without_clashes
from ...engines import Reader, Row
from ...errors import AuditError
from ...storage.record import Record

_FIGURES = ["own_amount", "neighbours_amount", "difference", "shortfall", "expected", "supported"]


def worse_off_total(reader: Reader, record: Record) -> Row:
    """How many `people` they are, and the sum of their `shortfall`."""
    return reader.rows(record.query(reader, "shortfalls/worse_off", total=True))[0]


def worse_off_columns(record: Record) -> list[str]:
    return ["id", *_figure_names(record).values(), *record.model.stored]


def worse_off(reader: Reader, record: Record) -> list[Row]:
    if not record.spec.outcome.is_amount:
        raise AuditError("no_shortfalls", name=record.name)
    return reader.rows(record.query(reader, "shortfalls/worse_off", total=False, figures=_figure_names(record)))


def _figure_names(record: Record) -> dict[str, str]:
    """The source's columns keep their names, so a figure of the same name gets a suffix."""
    taken = {name.lower() for name in record.model.stored}
    return dict(zip(_FIGURES, without_clashes(_FIGURES, taken, "_audit"), strict=True))
