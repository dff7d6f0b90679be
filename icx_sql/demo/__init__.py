"""Public data sets that ship with the package. `CREDITS.md` beside this file gives their terms."""

from pathlib import Path
from typing import NamedTuple


class Demo(NamedTuple):
    title: str
    credit: str


DEMOS = {
    "german": Demo(
        "German credit: 1,000 loan applicants rated good or bad",
        "Hofmann, Statlog (German Credit), UCI, doi:10.24432/C5NC77, CC BY 4.0.",
    ),
    "compas": Demo("COMPAS: risk scores of 6,172 defendants", "ProPublica's COMPAS analysis, 2016."),
    "adult": Demo(
        "Adult: incomes of 48,842 people in the US census",
        "Becker and Kohavi, Adult, UCI, doi:10.24432/C5XW20, CC BY 4.0.",
    ),
}


def demo_files(name: str) -> tuple[Path, Path]:
    """The data and its spec."""
    folder = Path(__file__).parent
    return folder / f"{name}.csv.gz", folder / f"{name}.toml"
