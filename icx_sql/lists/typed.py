"""Numbers and dates as someone types them, to filter by or to try in a spec. `label` names the field in an error."""

from datetime import datetime

from ..errors import AuditError


def number(text: str, label: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise AuditError(f"{label}: {text!r} is not a number. Write it like 0.5 or 25000.") from None


def moment(text: str, label: str) -> datetime:
    try:
        return datetime.fromisoformat(text.strip())
    except ValueError:
        raise AuditError(f"{label}: {text!r} is not a date. Write it like 2024-07-31.") from None
