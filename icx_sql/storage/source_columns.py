"""The columns of an audit's source, for someone who is choosing how to compare them."""

from ..columns import NUMBER_KINDS, TIME_KINDS, Column
from ..engines import Reader
from ..sources.preview import levels_of
from ..spec.loader import draft_spec
from .record import Record


class SourceColumn(Column):
    @property
    def is_number(self) -> bool:
        return self.kind in NUMBER_KINDS

    @property
    def is_time(self) -> bool:
        return self.kind in TIME_KINDS


def source_columns(record: Record) -> list[SourceColumn]:
    return [SourceColumn(column.name, column.kind) for column in record.model.columns]


def used_columns(record: Record) -> set[str]:
    """Those that the spec names, in any role or in a formula."""
    draft = draft_spec(record.spec)
    return {*(name for _, name in draft.named_columns()), *draft.operands, *draft.derived}


def stored_levels(reader: Reader, record: Record, column: SourceColumn) -> list[str] | None:
    """The column's distinct values among the audited rows, or None if it has too many."""
    return levels_of(reader, record.tables(reader)["individuals"], column, record.model.stored_name(column.name))
