"""Guess the attributes when the spec lists none."""

import re

from ..columns import NUMBER_KINDS, TIME_KINDS, Column
from ..spec import Attribute
from . import readings
from .survey import Contents

_ID_NAME = re.compile(r"(?i:(^|[\W_])(id|uuid|guid|ssn|email)$|^(id[\W_]|index$|row$|unnamed|column_\d+$))|[a-z]I[dD]$")
_SERIAL_NAME = re.compile(r"(?i)(^|[\W_])(no|nr|num|number|key|ref|reference|code)\.?$|#")
_POSTCODE_NAME = re.compile(r"(?i)(^|[\W_])(zip|post(al)?[\W_]?code|zipcode|plz)([\W_]|$)")
# In fewer rows than this, any column may happen to have no repeats.
ENOUGH_ROWS = 20


def looks_like_id(column: Column, contents: Contents) -> bool:
    mostly_unique = contents.distinct > 0.9 * contents.present
    if _ID_NAME.search(column.name):
        return contents.distinct > 0.5 * contents.present
    return mostly_unique and contents.present >= ENOUGH_ROWS and bool(_SERIAL_NAME.search(column.name))


def infer_attribute(column: Column, contents: Contents) -> Attribute | str:
    """The attribute that a column makes, or why it makes none."""
    if looks_like_id(column, contents):
        return "looks like an identifier"
    if _POSTCODE_NAME.search(column.name):
        return Attribute("nominal")
    if column.kind in NUMBER_KINDS + TIME_KINDS or _holds_numbers(contents):
        return Attribute("numeric")
    if contents.mean_length > 40 and contents.distinct > 0.5 * contents.present:
        return "looks like free text"
    if contents.present >= ENOUGH_ROWS and contents.distinct > 0.9 * contents.present:
        return "looks like an identifier or free text"
    return Attribute("nominal")


def _holds_numbers(contents: Contents) -> bool:
    """Nearly all is enough: a stray word should be reported, not turn amounts into categories."""
    if not contents.present:
        return False
    # Whole numbers with leading zeros are codes, and only the most lenient reading takes them.
    is_code = contents.fitting[readings.NUMBER] > contents.fitting[readings.PLAIN_DECIMAL] and bool(
        re.fullmatch(r"0[0-9]+", contents.example)
    )
    return not is_code and max(contents.fitting.values()) >= 0.8 * contents.present
