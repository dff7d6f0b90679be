"""What a user can say about a source that would otherwise be ambiguous."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from ..errors import AuditError, suggestion


class ReadOptions(Struct, frozen=True):
    """`docs/files.md` describes each."""

    sheet: str | None = None
    header_row: Annotated[int, Meta(ge=1, le=1_000_000)] | None = None
    encoding: str | None = None
    decimal: Literal[".", ","] | None = None
    date_order: Literal["dmy", "mdy"] | None = None
    first_year: Annotated[int, Meta(ge=1000, le=9000)] | None = None


def read_options(given: Mapping[str, Any]) -> ReadOptions:
    known = ReadOptions.__struct_fields__
    for key in given:
        if key not in known:
            raise TypeError(f"Unexpected keyword argument {key!r}. {suggestion(key, known)}")
    try:
        return msgspec.convert(given, ReadOptions, strict=False)
    except msgspec.ValidationError as error:
        raise AuditError(f"{str(error).replace('`', '').replace('$.', '')}.") from None
