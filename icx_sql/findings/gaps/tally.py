"""An audit's verdicts in a few words, for a list of audits."""

from ...engines import Reader, Row
from ...storage.record import Record
from .verdicts import SIGNIFICANT, counts, is_by_old_method


def verdict_counts(reader: Reader, record: Record) -> Row:
    """How many of the gaps and of their breakdowns have each verdict, worst first."""
    gaps, gaps_by = record.rows(reader, "gaps"), record.rows(reader, "gaps_by") if record.spec.by else []
    return {"verdicts": counts(gaps), "verdicts_by": counts(gaps_by), "by_old_method": is_by_old_method(gaps)}


def tally(verdicts: dict[str, int], verdicts_by: dict[str, int], by_old_method: bool) -> str:
    """Such as "1 inconclusive; in breakdowns, 1 worse". Of the breakdowns, only the significant are counted."""
    overall = ", ".join(f"{gaps:,} {verdict}" for verdict, gaps in verdicts.items()) or "no verdict"
    parts = ", ".join(f"{gaps:,} {verdict}" for verdict, gaps in verdicts_by.items() if verdict in SIGNIFICANT)
    text = f"{overall}; in breakdowns, {parts}" if parts else overall
    return f"{text} (old method: run it again)" if by_old_method and verdicts else text
