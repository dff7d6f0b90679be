"""How a source is to be read: the user's options, and what the spec asks of a reader."""

from collections.abc import Mapping, Set
from dataclasses import dataclass
from typing import Any

import msgspec

from ..engines import DuckDBEngine
from ..errors import AuditError
from ..problems import suggestion
from ..spec.keys import ROOT
from ..spec.types import ReadOptions, Spec
from .filters import Keep


@dataclass
class Request:
    """What the reader of a file is given."""

    engine: DuckDBEngine
    options: ReadOptions
    # The columns that the spec names, after `fold_name`.
    wanted: Set[str]
    # Whether a compiled script will read the file again, with DuckDB alone.
    for_script: bool
    keep: Keep | None
    # None if there is no spec yet, or it has mistakes.
    spec: Spec | None
    # Whether `options.encoding` comes from the spec, and so may have been found in another file.
    is_encoding_stored: bool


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
