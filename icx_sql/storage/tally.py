"""How many of an audit's gaps have each verdict, for a list of audits."""

from collections import Counter

from ..engines import Reader
from .record import Record
from .verdicts import VERDICTS, standing


def verdict_counts(reader: Reader, record: Record) -> dict[str, dict[str, int]]:
    """Of the gaps and of their breakdowns, worst first. Empty where an audit has none."""

    def counted(relation: str) -> dict[str, int]:
        if relation not in record.relations:
            return {}
        counts = Counter(map(standing, reader.rows(f"SELECT * FROM {record.tables(reader)[relation]}")))
        return {verdict: counts[verdict] for verdict in VERDICTS if counts[verdict]}

    return {"verdicts": counted("gaps"), "verdicts_by": counted("gaps_by") if record.spec.by else {}}
