"""The filing in words, for the summary, the terminal and the reports."""

from collections.abc import Iterator

from ...engines import Reader
from ...grammar import plural
from ...presentation.formatting import listing, to_a_tenth
from ...presentation.layout import Block, Table
from ...storage.record import Record
from .figures import Filing, load_filing

MOST_NAMED = 8
SIGN = "A gap is men's pay less women's, as a percentage of men's, so it is above 0 where women get less."


def assessment(filing: Filing) -> str:
    """How many categories need assessment, and which."""
    if not filing.categories:
        return "The spec names no category of worker, so none was checked for a gap of 5%."
    if not filing.to_assess:
        return "No category of worker has a gap of 5% or more."
    names = listing([str(category.name) for category in filing.to_assess], MOST_NAMED)
    verb = "needs" if len(filing.to_assess) == 1 else "need"
    among = plural(len(filing.categories), "category", "categories")
    return f"Of {among}, {len(filing.to_assess):,} {verb} assessment for a gap of 5% or more: {names}."


def headline(filing: Filing) -> str:
    gap = filing.everyone.total["mean_pay_gap"]
    overall = "cannot be worked out" if gap is None else f"is {to_a_tenth(gap)}"
    return f"The gender pay gap {overall}. {assessment(filing)}"


def in_a_line(reader: Reader, record: Record) -> str:
    """For the summary. Empty without a filing."""
    filing = load_filing(reader, record)
    return headline(filing) if filing else ""


def details(reader: Reader, record: Record) -> Iterator[Block]:
    if not (filing := load_filing(reader, record)):
        return
    yield [f"The statutory gaps, of mean pay. {SIGN} Variable pay is among those who receive any."]
    rows = [["category", "women", "men", "basic", "variable", "total", "unexplained", "needs assessment"]]
    for category in (filing.everyone, *filing.categories):
        basic, total = category.basic, category.total
        name = "(everyone)" if category.name is None else category.name
        gaps = [*map(category.gap, ("basic", "variable", "total")), to_a_tenth(basic["unexplained_gap"])]
        rows.append([name, f"{total['women']:,}", f"{total['men']:,}", *gaps, "yes" * total["needs_assessment"]])
    yield Table(rows)
