"""How many of an audit's gaps have each verdict, for a list of audits."""

from ..engines import Reader
from .record import Record
from .verdicts import VERDICTS


def verdict_counts(reader: Reader, record: Record) -> dict[str, dict[str, int]]:
    """Of the gaps and of their breakdowns, worst first. Empty where an audit has none."""

    def counted(relation: str) -> dict[str, int]:
        if relation not in record.relations:
            return {}
        rows = reader.rows(f"SELECT verdict, count(*) AS n FROM {record.tables(reader)[relation]} GROUP BY verdict")
        return {row["verdict"]: row["n"] for row in sorted(rows, key=lambda row: VERDICTS.index(row["verdict"]))}

    return {"verdicts": counted("gaps"), "verdicts_by": counted("gaps_by") if record.spec.by else {}}
