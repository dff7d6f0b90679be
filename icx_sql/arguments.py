"""The types of arguments that several public functions take."""

import os
from typing import Any, Literal, Protocol, TypedDict


# Each library's tables are recognised by a method, so that no library or its stubs need be installed.
class _ArrowStream(Protocol):
    def __arrow_c_stream__(self) -> Any: ...


class _PandasFrame(Protocol):
    def iterrows(self) -> Any: ...


class _PolarsFrame(Protocol):
    def lazy(self) -> Any: ...


class _IbisTable(Protocol):
    def to_pyarrow(self) -> Any: ...


SourceLike = str | os.PathLike[str] | _ArrowStream | _PandasFrame | _PolarsFrame | _IbisTable


class ReadingKeywords(TypedDict, total=False):
    """The keys of a spec's `[reading]`, which `ReadOptions` describes."""

    sheet: str | None
    header_row: int | None
    encoding: str | None
    decimal: Literal[".", ","] | None
    date_order: Literal["dmy", "mdy"] | None
    first_year: int | None
