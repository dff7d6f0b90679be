"""Who is in none of the figures. A condition of `[where]` may list ids or amounts, so only its column is named."""

from ...engines import Reader
from ...grammar import plural
from ...storage.record import Record
from .figures import Filing

# The run's warnings that put the figures in doubt. They hold no id.
_DOUBTS = ("workers_repeat", "variable_too_large", "variable_too_small")


def left_out(reader: Reader, record: Record, filing: Filing) -> list[str]:
    """A sentence for each way to be left out, also where no one was."""
    workers = record.tables(reader)["workers"]
    (found,) = reader.rows(f"SELECT count(*) - count(basic) AS unpaid FROM {workers}")
    filters = [step for step in record.rows(reader, "funnel") if step["stage"] == "where" and step["removed"]]
    columns = ", ".join(dict.fromkeys(step["column_name"] for step in filters))
    others, unpaid, removed = filing.everyone.total["others"], found["unpaid"], sum(s["removed"] for s in filters)
    return [
        f"{plural(others, 'worker is', 'workers are')} of another or unknown sex: counted here, but in no gap, "
        "proportion or quartile band."
        if others
        else "No worker is of another or unknown sex.",
        f"{plural(unpaid, 'worker has no basic pay on record, and is', 'workers have no basic pay on record, and are')}"
        " in no figure."
        if unpaid
        else "Every worker has basic pay on record.",
        f"A filter on {columns} removed {plural(removed, 'row')}, before any figure was worked out."
        if removed
        else "No row of the source was filtered out.",
        *(notice["message"] for notice in record.notices(reader) if notice["code"] in _DOUBTS),
    ]
