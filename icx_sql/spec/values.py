"""The values that a spec writes: labels, tolerances, bands and dates."""

import datetime as dt
import re
import unicodedata
from decimal import Decimal
from itertools import pairwise
from typing import NamedTuple

Label = bool | int | float | str

# These groups are counted, but are on neither side of a gap.
MISSING_GROUP, UNKNOWN_GROUP = "(missing)", "(unknown)"
PERCENTAGE = r"^\s*([0-9]{1,9}(\.[0-9]{0,12})?|\.[0-9]{1,12})\s*%\s*$"
_OUTER_SPACES = re.compile(r"^[\s\ufeff\u200b]+|[\s\ufeff\u200b]+$")


class Tolerance(NamedTuple):
    """A difference that is immaterial. `value` has the digits that the spec wrote, and is 10 for 10%."""

    value: Decimal
    is_percentage: bool = False

    @classmethod
    def of(cls, written: float | str | None) -> "Tolerance":
        """From a checked spec, in which text is a `PERCENTAGE`. No tolerance is one of 0."""
        if isinstance(written, str):
            return cls(Decimal(written.strip().removesuffix("%")), is_percentage=True)
        return cls(Decimal(number_text(written or 0)))

    def __str__(self) -> str:
        return f"{self.value:f}{'%' if self.is_percentage else ''}"


def as_list(labels: Label | list[Label] | None) -> list[Label]:
    if labels is None:
        return []
    return labels if isinstance(labels, list) else [labels]


def folded(label: Label) -> str:
    """As the macro of this name in `sql/prepare/formulas/text.sql`: trimmed, normalised and without case."""
    lowered = unicodedata.normalize("NFC", _OUTER_SPACES.sub("", str(label)).lower())
    return lowered.replace("ß", "ss").replace("ς", "σ").replace("i\u0307", "i")


def label_key(label: Label) -> str:
    """Equal for labels that match the same cells. As in the macro `label`, 1, 1.0 and true are one."""
    text = folded(label)
    return {"true": "1", "false": "0"}.get(text) or re.sub(r"^(-?[0-9]+)[.,]0{1,2}$", r"\1", text)


def number_text(number: float) -> str:
    return repr(float(number)).removesuffix(".0")


def band_names(edges: list[float]) -> list[str]:
    cuts = [number_text(edge) for edge in edges]
    return [f"< {cuts[0]}", *(f"{low} to < {high}" for low, high in pairwise(cuts)), f"≥ {cuts[-1]}"]


def band_named(label: Label, edges: list[float]) -> str | None:
    """The band that a label names. It may have `>=` for `≥`, and any spacing."""
    typed = re.sub(r"\s", "", label_key(label)).replace(">=", "≥")
    return next((name for name in band_names(edges) if name.replace(" ", "") == typed), None)


def seconds(moment: dt.date) -> float:
    """A date or a time as the number that it is compared as. Without a zone, it is in UTC."""
    if not isinstance(moment, dt.datetime):
        moment = dt.datetime.combine(moment, dt.time())
    return moment.replace(tzinfo=moment.tzinfo or dt.UTC).timestamp()
