"""What a user can say about a source that would otherwise be ambiguous."""

from collections.abc import Mapping
from typing import Any

import msgspec

from ..errors import AuditError
from ..problems import suggestion
from ..spec.keys import ROOT
from ..spec.types import ReadOptions

__all__ = ["ReadOptions", "read_options"]


def read_options(given: Mapping[str, Any]) -> ReadOptions:
    keys, values = ROOT.children["reading"].children, {}
    for name, value in given.items():
        if name not in keys:
            raise TypeError(f"Unexpected keyword argument {name!r}. {suggestion(name, keys)}")
        try:
            # The site gives a number as text.
            values[name] = msgspec.convert(value, keys[name].type, strict=False)
        except msgspec.ValidationError:
            wanted = keys[name].wanted
            raise AuditError("bad_option", key=("reading", name), name=name, found=repr(value), wanted=wanted) from None
    return ReadOptions(**values)
