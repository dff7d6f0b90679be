"""Spellings of dates other than ISO, which DuckDB's strptime reads."""

from functools import cache

from ..columns import Kind, Reading

# With no first year given, a year of two digits is read only if it lies in these.
RECENT_YEARS = range(2000, 2040)
# Stands in for the option `first_year`, to find columns that would be dates if it were given.
SOME_FIRST_YEAR = 1950
DATE_ORDERS = ("dmy", "mdy")

_GAP, _SMALL, _MONTH = "[-/., ]{1,2}", "[0-9]{1,2}", "[A-Za-z]{3,9}"
_DAY = f"{_SMALL}(?:st|nd|rd|th)?"
_CLOCK = rf"(?:T|,? +){_SMALL}:[0-9]{{2}}(?::[0-9]{{2}}(?:\.[0-9]{{1,9}})?)?(?: ?[AaPp][Mm])?"
_ZONE = " ?(?:Z|UTC|GMT|[-+][0-9]{2}(?::?[0-9]{2})?)"
_CLOCKS = [" %H:%M:%S", " %H:%M", " %H:%M:%S.%f", " %I:%M:%S %p", " %I:%M %p"]
_TIMES: dict[str, tuple[Kind, str, list[str]]] = {
    "dates": ("date", "", [""]),
    "dates and times": ("timestamp", f"(?:{_CLOCK})?", ["", *_CLOCKS]),
    "times with a zone": ("timestamp", _CLOCK + _ZONE, [f"{clock}%z" for clock in _CLOCKS]),
}
_ORDERS = {None: ("", []), "dmy": (", day first", ["%d %m %Y"]), "mdy": (", month first", ["%m %d %Y"])}

COMPACT = Reading("dates such as 20240731", "date", "(?:19|20)[0-9]{6}", (), ("%Y%m%d",))
# With a year of two digits, Dec-11 could be a day. With a point, 2011.12 is a number.
MONTHS = Reading(
    "months, each as its first day",
    "date",
    f"{_MONTH}(?:{_GAP})?[12][0-9]{{3}}|[12][0-9]{{3}}(?:[-/M][0-9]{{2}}|[-/ ]{_MONTH})|{_SMALL}[-/][12][0-9]{{3}}",
    (
        ("^ +| +$", ""),
        ("^([0-9]+)M([0-9])", r"\1 \2"),
        ("^([A-Za-z]+)([0-9])", r"\1 \2"),
        (_GAP, " "),
        (r"Sept\b", "Sep"),
    ),
    ("%b %Y", "%B %Y", "%m %Y", "%Y %m", "%Y %b", "%Y %B"),
)


@cache
def date_readings(order: str | None, first_year: int | None) -> tuple[Reading, ...]:
    """With no order, only the spellings in which day and month cannot be confused."""
    years = range(first_year, first_year + 100) if first_year else RECENT_YEARS
    centuries = {c: "|".join(f"{y % 100:02}" for y in years if y // 100 == c) for c in {y // 100 for y in years}}
    year = f"(?:[12][0-9]{{3}}|{'|'.join(centuries[c] for c in sorted(centuries))})"
    title, numeric = _ORDERS[order]
    days = [
        f"[12][0-9]{{3}}{_GAP}(?:{_SMALL}|{_MONTH}){_GAP}{_SMALL}",
        f"{_DAY}(?:{_GAP})?{_MONTH}(?:{_GAP})?{year}",
        f"{_MONTH}{_GAP}{_DAY}{_GAP}{year}",
        *[f"{_SMALL}{_GAP}{_SMALL}{_GAP}{year}"] * len(numeric),
    ]
    # These leave the date's three parts, separated by spaces, and then the time.
    rewrites = (
        ("^ +| +$", ""),
        ("([0-9])(?:st|nd|rd|th)", r"\1"),
        ("^([0-9]+)([A-Za-z]+)([0-9]+)", r"\1 \2 \3"),
        (f"^([0-9A-Za-z]+){_GAP}([0-9A-Za-z]+){_GAP}([0-9]+)", r"\1 \2 \3"),
        ("([0-9])(?:T|,? +)([0-9]+:)", r"\1 \2"),
        (r"Sept\b", "Sep"),
        (r"(\.[0-9]{6})[0-9]+", r"\1"),
        ("([0-9]) ?([AaPp][Mm])", r"\1 \2"),
        (" ?(?:Z|UTC|GMT)$", "+00"),
        (" ([-+][0-9:]+)$", r"\1"),
        *((rf"^({_SMALL}|{_MONTH}) (\w+) ({centuries[c]})\b", rf"\1 \2 {c}\3") for c in sorted(centuries)),
    )
    forms = [*numeric, "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%Y %m %d", "%Y %b %d"]
    readings = tuple(
        Reading(
            name + title + (f", with years from {first_year}" if first_year else ""),
            kind,
            f"(?:{'|'.join(days)}){time}",
            rewrites,
            tuple(form + clock for form in forms for clock in clocks),
        )
        for name, (kind, time, clocks) in _TIMES.items()
    )
    return (*readings, MONTHS)
