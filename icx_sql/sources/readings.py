"""The spellings of numbers that text is read in, and of dates in the ISO form that every engine reads."""

from dataclasses import replace

from ..columns import Reading

# No leading zeros and no more digits than a double holds: converting these loses nothing.
INTEGER = Reading("whole numbers", "integer", r"0|-?[1-9][0-9]{0,17}")
PLAIN_DECIMAL = Reading("decimal numbers", "double", r"-?(?:0|[1-9][0-9]{0,14})(?:\.[0-9]+)?(?:[eE][-+][0-9]+)?")
_EXPONENT = "(?:[eE][-+]?[0-9]{1,3})?"
NUMBER = Reading("numbers", "double", rf"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+){_EXPONENT}")
# pandas writes whole numbers so once their column has had a missing value.
WHOLE = Reading("whole numbers, such as 1.0", "integer", rf"(?:{INTEGER.pattern})(?:\.0)?", ((r"\.0", ""),))
# Ids stay exact beyond 18 digits, and still order as numbers.
LONG_IDS = (
    Reading("whole numbers", "integer", r"0|-?[1-9][0-9]{0,18}"),
    Reading("whole numbers", "decimal", r"0|-?[1-9][0-9]{0,37}", sql_type="DECIMAL(38, 0)"),
)
# These would be whole numbers too, if the point separated thousands.
EITHER_WAY = Reading("numbers such as 1.234", "double", r"-?(?:[1-9][0-9]{0,2}\.[0-9]{3}|[0-9]+)")

BOOLEAN = Reading("true or false", "boolean", "true|false")

_ISO_DAY = r"[0-9]{4}-[0-9]{2}-[0-9]{2}"
DATE = Reading("dates", "date", _ISO_DAY)
TIMESTAMP = Reading("timestamps", "timestamp", _ISO_DAY + r"(?:[T ][0-9]{2}:[0-9]{2}(?::[0-9]{2}(?:\.[0-9]+)?)?)?")

# Tried in this order.
LOSSLESS = (INTEGER, PLAIN_DECIMAL, DATE, TIMESTAMP)
SURVEYED = (*LOSSLESS, NUMBER, WHOLE, EITHER_WAY)

_SPACE = "[ \t\u00a0\u2009\u202f]"
_CURRENCY = r"(?:(?:US|R|A|C)?\$|[€£¥₹₩₽₺₪]|USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|SEK|NOK|DKK|PLN|kr|zł)"
# Removing this from a number leaves its unit.
NOT_UNIT = rf"[-−+0-9.,'’()]|{_SPACE}|[eE][-+0-9]"


def _formatted(name: str, mark: str, separator: str) -> Reading:
    groups = "|".join(rf"(?:{s}[0-9]{{2,3}})*{s}[0-9]{{3}}" for s in (separator, _SPACE, "['’]"))
    digits = rf"(?:(?:[1-9][0-9]{{0,2}}(?:{groups})|[0-9]+)(?:{mark}[0-9]*)?|{mark}[0-9]+){_EXPONENT}"
    before, after = rf"(?:{_CURRENCY}{_SPACE}*)?", rf"(?:{_SPACE}*(?:{_CURRENCY}|%))?"
    signed = rf"[-−+]?{before}{digits}|{before}(?:[-−]{digits}|{digits}-|\({digits}\))|\({before}{digits}{after}\)"
    # An accountant's zero is a dash beside the currency.
    signed += rf"|{_CURRENCY}{_SPACE}*-|-{_SPACE}*{_CURRENCY}"
    rewrites = (
        (rf"{_CURRENCY}|{_SPACE}|{separator}|[%'’)]", ""),
        ("[(−]", "-"),
        ("^(.*)-$", r"-\1"),
        ("^-$", "0"),
        (mark, "."),
    )
    return Reading(name, "double", rf"{_SPACE}*(?:{signed}){after}{_SPACE}*", rewrites)


# By decimal mark. Each takes thousands separators, a currency or percent sign, and an accountant's negatives.
FORMATTED = {
    ".": _formatted("numbers such as 1,234.5", r"\.", ","),
    ",": _formatted("numbers such as 1.234,5", ",", r"\."),
}


def with_dash_for_zero(reading: Reading) -> Reading:
    """Payrolls write a dash for a bonus that was not paid."""
    base = reading if reading in FORMATTED.values() else FORMATTED["."]
    pattern = rf"(?:{base.pattern}|{_SPACE}*[-–—]{_SPACE}*)"
    return replace(base, pattern=pattern, rewrites=(*base.rewrites, ("^[–—]$", "0")))
