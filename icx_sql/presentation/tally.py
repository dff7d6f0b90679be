"""An audit's verdicts in a few words, for a list of audits."""

from ..storage.verdicts import SIGNIFICANT


def tally(verdicts: dict[str, int], verdicts_by: dict[str, int], by_old_method: bool) -> str:
    """Such as "1 inconclusive; in breakdowns, 1 worse". Of the breakdowns, only the significant are counted."""
    overall = ", ".join(f"{gaps:,} {verdict}" for verdict, gaps in verdicts.items()) or "no verdict"
    parts = ", ".join(f"{gaps:,} {verdict}" for verdict, gaps in verdicts_by.items() if verdict in SIGNIFICANT)
    counts = f"{overall}; in breakdowns, {parts}" if parts else overall
    return f"{counts} (old method: run it again)" if by_old_method and verdicts else counts
