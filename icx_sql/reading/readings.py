"""The spellings of numbers and dates that text is read in."""

from ..columns import Reading

# No leading zeros and no more digits than a double holds: converting these loses nothing.
INTEGER = Reading("whole numbers", "integer", r"0|-?[1-9][0-9]{0,17}")
PLAIN_DECIMAL = Reading("decimal numbers", "double", r"-?(?:0|[1-9][0-9]{0,14})(?:\.[0-9]+)?(?:[eE][-+][0-9]+)?")
NUMBER = Reading("numbers", "double", r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]{1,3})?")

_ISO_DAY = r"[0-9]{4}-[0-9]{2}-[0-9]{2}"
DATE = Reading("dates", "date", _ISO_DAY)
TIMESTAMP = Reading("timestamps", "timestamp", _ISO_DAY + r"(?:[T ][0-9]{2}:[0-9]{2}(?::[0-9]{2}(?:\.[0-9]+)?)?)?")

# Tried in this order.
LOSSLESS = (INTEGER, PLAIN_DECIMAL, DATE, TIMESTAMP)
ALL = (*LOSSLESS, NUMBER)
