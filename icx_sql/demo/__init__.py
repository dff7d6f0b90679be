"""Public data sets that ship with the package. `CREDITS.md` beside this file gives their terms."""

from pathlib import Path
from typing import NamedTuple


class Demo(NamedTuple):
    title: str
    credit: str
    source: Path
    spec: Path


def demo_files(name: str) -> tuple[Path, Path]:
    """The data and its spec."""
    folder = Path(__file__).parent
    return folder / f"{name}.csv.gz", folder / f"{name}.toml"


_DESCRIPTIONS = {
    "german": (
        "German credit: 1,000 loan applicants rated good or bad",
        "Hofmann, Statlog (German Credit), UCI, doi:10.24432/C5NC77, CC BY 4.0.",
    ),
    "boston": (
        "Boston mortgages: 2,380 applications approved or denied in 1990",
        "Munnell, Browne, McEneaney and Tootell, Mortgage Lending in Boston, Federal Reserve Bank of Boston, 1992; "
        "Stock and Watson's extract.",
    ),
    "compas": ("COMPAS: risk scores of 6,172 defendants", "ProPublica's COMPAS analysis, 2016."),
    "adult": (
        "Adult: incomes of 48,842 people in the US census",
        "Becker and Kohavi, Adult, UCI, doi:10.24432/C5XW20, CC BY 4.0.",
    ),
    "wages": (
        "Wages: weekly pay of 28,155 men in the US, in 1988",
        "US Census Bureau, Current Population Survey, March 1988; Bierens and Ginther's extract.",
    ),
}
DEMOS = {name: Demo(*words, *demo_files(name)) for name, words in _DESCRIPTIONS.items()}
