"""What a user can say about a source that would otherwise be ambiguous."""

from collections.abc import Mapping
from typing import Any

import msgspec

from ..errors import AuditError, suggestion
from ..spec.types import ReadOptions

__all__ = ["ReadOptions", "read_options"]


def read_options(given: Mapping[str, Any]) -> ReadOptions:
    known = ReadOptions.__struct_fields__
    for key in given:
        if key not in known:
            raise TypeError(f"Unexpected keyword argument {key!r}. {suggestion(key, known)}")
    try:
        return msgspec.convert(given, ReadOptions, strict=False)
    except msgspec.ValidationError as error:
        raise AuditError(f"{str(error).replace('`', '').replace('$.', '')}.") from None
