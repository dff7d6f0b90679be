"""The files of Stata, SAS and SPSS."""

import json
import mmap
from collections import Counter
from pathlib import Path
from typing import Any

from ..engines import DuckDBEngine
from ..errors import AuditError
from .frames import frame_source
from .source import Source

READERS = {"Stata": "read_dta", "SAS": "read_sas7bdat", "SAS transport": "read_xport", "SPSS": "read_sav"}
_TRANSPORT_MEMBER = b"HEADER RECORD*******MEMB"
# A longer order would swamp its notice.
_MOST_LABELS_SHOWN = 12


def read_statistical(engine: DuckDBEngine, path: Path, label: str, kind: str, encoding: str | None) -> Source:
    import pyreadstat

    if kind == "SAS transport":
        _check_one_table(path, label)
    try:
        frame, about = getattr(pyreadstat, READERS[kind])(str(path), encoding=encoding)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, OverflowError) as error:
        raise AuditError(
            f"Cannot read {label} as a {kind} file ({error}). "
            "If its text is the cause, name the encoding with --encoding. If it is damaged, export it again."
        ) from None

    categories: dict[str, list[str] | None] = {}
    notices = []
    for name in frame.columns:
        values = frame[name]
        if labels := _distinct_labels(about.variable_value_labels.get(name, {}), values):
            frame[name] = values.map({code: labels.get(code, _spelled(code)) for code in values.dropna().unique()})
            message = f"Column {name!r} is read as its value labels."
            # An amount may have a label for one code only, such as "Refused" for 99.
            if values.dropna().isin(list(labels)).all():
                order = list(labels.values())
                # Only SPSS says whether codes have an order. Stata numbers races just as it numbers grades.
                categories[name] = order if about.variable_measure.get(name) == "ordinal" else None
                if categories[name] is None and 2 < len(order) <= _MOST_LABELS_SHOWN:
                    listed = json.dumps(order, ensure_ascii=False)
                    message += f' If they are ranked, declare it {{ type = "ordinal", order = {listed} }}.'
            notices.append(message)
        elif values.dtype.kind == "f":
            frame[name] = _narrowed(values, about.readstat_variable_types[name])
    source = frame_source(engine, frame)
    source.label, source.categories = label, categories
    source.notices += [("notice", message) for message in notices]
    return source


def _distinct_labels(labels: dict[Any, str], values: Any) -> dict[Any, str]:
    """In the order of their codes; none if no value has one. Codes that share a label stay apart."""
    # Stata's labelled missing values, such as .a, have letters for codes.
    is_text = any(isinstance(value, str) for value in values.dropna().head(1))
    labels = {code: text for code, text in labels.items() if isinstance(code, str) == is_text and text.strip()}
    if not values.isin(list(labels)).any():
        return {}
    uses = Counter(labels.values())
    return {code: text if uses[text] == 1 else f"{text} ({_spelled(code)})" for code, text in sorted(labels.items())}


def _spelled(code: Any) -> str:
    return code if isinstance(code, str) else str(code).removesuffix(".0")


def _narrowed(values: Any, stored_as: str) -> Any:
    """Every number arrives as a double, which would make the id 7 into 7.0, and a single 0.1 into 0.10000000149."""
    present = values.dropna()
    if ((present % 1 == 0) & (present.abs() <= 2**53)).all():
        return values.astype("Int64")
    return values.astype("float32") if stored_as == "float" else values


def _check_one_table(path: Path, label: str) -> None:
    """The reader would take a second table for more rows of the first."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        if content.find(_TRANSPORT_MEMBER) != content.rfind(_TRANSPORT_MEMBER):
            raise AuditError(f"{label} is a SAS transport file with several tables. Export the one to audit by itself.")
