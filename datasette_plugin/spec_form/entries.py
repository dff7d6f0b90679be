"""Each kind of entry in the form: how a spec's value is written in it, and read back. Empty reads as None."""

import math
import re
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from typing import Any, NamedTuple

from icx_sql import AuditError
from icx_sql.presentation.definition import formula_line
from icx_sql.presentation.formatting import number_or_date
from icx_sql.storage.source_columns import SourceColumn

from ..forms import Form

# The form shows a time that is too far from 1970 to be written as a date as its number of seconds.
_BEYOND_DATES = 6e10
# A name, which may be in back quotes, and a formula, which may be in a spec's double quotes.
_FORMULA_LINE = re.compile(r'(?:`((?:[^`]|``)+)`|([^=]+?))\s*=\s*("?)(.*)\3')
_PLAIN_NUMBER = "Write it like 0.5 or 25000, with no unit and no thousands mark."


class Entry(NamedTuple):
    write: Callable[[Any, SourceColumn], list[str]]
    # Raises AuditError, in the form's words.
    read: Callable[[Form, str, SourceColumn], Any]


def _typed(write: Callable[[Any, SourceColumn], str], read: Callable[[str, SourceColumn], Any]) -> Entry:
    def read_field(form: Form, field: str, column: SourceColumn) -> Any:
        return read(text, column) if (text := form.get(field).strip()) else None

    return Entry(lambda value, column: ["" if value is None else write(value, column)], read_field)


def _number(text: str, how: str = _PLAIN_NUMBER) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise AuditError(f"“{text}” is not a number. {how}")
    return int(value) if value.is_integer() and abs(value) < 2**53 else value


def _number_entry(how: str) -> Entry:
    """`how` is said of a mistake. Its example must be one that the key would take."""
    return _typed(_written, lambda text, _: _number(text, how))


def _tolerance(text: str, column: SourceColumn) -> float | str:
    try:
        number = _number(text.removesuffix("%"))
    except AuditError:
        raise AuditError(
            f"“{text}” is neither a percentage nor a number. Write a percentage like 5%. "
            "A plain number, like 500, is in the column's own units."
        ) from None
    return text if text.endswith("%") else number


def _is_date(text: str) -> bool:
    try:
        return bool(datetime.fromisoformat(text))
    except ValueError:
        return False


def _number_or_date(text: str, column: SourceColumn) -> float | str:
    """A date stays text. A column is known to hold dates only once it has been read as such."""
    if _is_date(text) and (column.is_time or not text.isdigit()):
        return text
    if not column.is_time:
        return _number(text)
    with suppress(AuditError):
        if abs(seconds := _number(text)) >= _BEYOND_DATES:
            return seconds
    raise AuditError(f"“{text}” is not a date. Write it like 2024-07-31.")


def _points(text: str, column: SourceColumn, how: str) -> list[Any]:
    if re.search(r"\d,\d", text):
        raise AuditError(
            f"“{text}” can be read in two ways. "
            "Put a comma and a space between numbers, and no comma inside one: 25000, 40000.5"
        )
    try:
        points = [_number_or_date(part.strip(), column) for part in re.split("[,;]", text) if part.strip()]
    except AuditError:
        raise AuditError(f"“{text}” cannot be read. {how}") from None
    return [datetime.fromisoformat(point) if isinstance(point, str) else point for point in points]


def _range(text: str, column: SourceColumn) -> list[Any]:
    values, example = ("dates", "2020-01-01, 2024-07-31") if column.is_time else ("plain numbers", "0, 20")
    how = f"A range is two {values}, the low end and the high end, with a comma and a space between: {example}"
    if len(ends := _points(text, column, how)) != 2:
        raise AuditError(how)
    return ends


def _edges(text: str, column: SourceColumn) -> list[Any]:
    values, example = ("dates", "2020-01-01, 2024-07-31") if column.is_time else ("plain numbers", "25, 40, 65")
    how = f"Give the {values} at which a new band starts, with a comma and a space between: {example}"
    return _points(text, column, how)


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.split("\n") if line.strip()]


def _pairs(text: str) -> dict[str, float]:
    pairs = {}
    for line in _lines(text):
        written, sign, number = (part.strip() for part in line.rpartition("="))
        if not (written and sign):
            raise AuditError(f"“{line}” needs a text, then = and its number, like: over 60 = 65")
        if written in pairs:
            raise AuditError(f"“{written}” is listed twice. Remove one.")
        pairs[written] = _number(number, "Put one plain number after the =, like: over 60 = 65")
    return pairs


def derived_names(form: Form) -> list[str]:
    """Also those whose formulas have mistakes."""
    return [_derived_name(match) for match in map(_FORMULA_LINE.fullmatch, _lines(form.get("derived"))) if match]


def _derived_name(line: re.Match[str]) -> str:
    return line[2] or line[1].replace("``", "`")


def _formulas(text: str) -> dict[str, str]:
    formulas = {}
    for line in _lines(text):
        if not (match := _FORMULA_LINE.fullmatch(line)):
            raise AuditError(f"“{line}” needs a name, then = and its formula, like: to_value = loan / value")
        if (name := _derived_name(match)) in formulas:
            raise AuditError(f"“{name}” has two formulas. Remove one.")
        formulas[name] = match[4]
    return formulas


def _picked(form: Form, field: str, column: SourceColumn) -> list[str] | None:
    """The ticked values, and any that were typed beside them."""
    ticked = [value.replace("\r\n", "\n") for value in form.all(field)]
    return list(dict.fromkeys([*ticked, *_lines(form.get(f"more_{field}"))])) or None


def _written(value: Any, column: SourceColumn | None = None) -> str:
    """Text, such as a percentage or a date, is shown as it is."""
    return value if isinstance(value, str) else number_or_date(value, "double")


def _written_points(points: list[float], column: SourceColumn) -> str:
    return ", ".join(number_or_date(point, column.kind) for point in points)


def _written_labels(labels: Any, column: SourceColumn) -> list[str]:
    return [] if labels is None else [str(label) for label in (labels if isinstance(labels, list) else [labels])]


TEXT = _typed(_written, lambda text, _: text)
NUMBER = _number_entry(_PLAIN_NUMBER)
TOLERANCE = _typed(_written, _tolerance)
BOUND = _typed(_written, _number_or_date)
EDGES = _typed(_written_points, _edges)
RANGE = _typed(_written_points, _range)
LINES = _typed(lambda labels, _: "\n".join(map(str, labels)), lambda text, _: _lines(text))
PAIRS = _typed(
    lambda pairs, _: "\n".join(f"{text} = {_written(number)}" for text, number in pairs.items()),
    lambda text, _: _pairs(text),
)
FORMULAS = _typed(
    lambda formulas, _: "\n".join(formula_line(*pair) for pair in formulas.items()), lambda text, _: _formulas(text)
)
TICK = _typed(lambda ticked, _: "on" if ticked else "", lambda text, _: True)
ON_OR_OFF = _typed(lambda on, _: "on" if on else "off", lambda text, _: text == "on")
VALUES = Entry(_written_labels, _picked)

# The entry of each key, by the part of the spec that has it.
SETTINGS = {
    **dict.fromkeys(("name", "ties", "missing"), TEXT),
    "k": _number_entry("Give a whole number, like 5."),
    "delta": _number_entry("Give one from 0 to 1, like 0.5."),
    "penalty": _number_entry("Give one from -1 to 0, like -0.5."),
    "max_distance": _number_entry("Give one from 0 to 1, like 0.2."),
    "missing_values": LINES,
    "derived": FORMULAS,
    "situation": TICK,
    "scorecard": ON_OR_OFF,
}
READING = {
    **dict.fromkeys(("sheet", "encoding", "decimal", "date_order"), TEXT),
    "header_row": _number_entry("Give the number of the row that names the columns, like 3."),
    "first_year": _number_entry("Give a year, like 1940."),
}
OUTCOME = {
    **dict.fromkeys(("positive", "negative"), VALUES),
    **dict.fromkeys(("at_least", "below"), NUMBER),
    "better": TEXT,
    "tolerance": TOLERANCE,
}
ATTRIBUTE = {
    "type": TEXT,
    "weight": _number_entry("Write 2 to make the column count double, or 0.5 for half."),
    "range": RANGE,
    "order": LINES,
    "edges": EDGES,
    "ordered": TICK,
    "missing_values": VALUES,
    "read_as": PAIRS,
    "better": TEXT,
    "tolerance": TOLERANCE,
}
PROTECTED = {"edges": EDGES, "unknown": VALUES, "missing_values": VALUES, "chosen_reference": TEXT}
BOUNDS = {"at_least": BOUND, "below": BOUND}

# The keys that each choice unfolds. What is typed under another choice is kept, but not read.
OUTCOME_WAYS = {
    "values": ("positive", "negative"),
    "at_least": ("at_least",),
    "below": ("below",),
    "amount": ("better", "tolerance"),
}
TYPE_KEYS = {
    "numeric": ("range", "read_as", "better"),
    "nominal": (),
    "ordinal": ("order", "better"),
    "binned": ("edges", "ordered", "read_as", "better"),
}
KEYS_OF_EVERY_TYPE = ("type", "weight", "missing_values", "tolerance")
# For the keys that belong to no column.
NO_COLUMN = SourceColumn("", "text")
