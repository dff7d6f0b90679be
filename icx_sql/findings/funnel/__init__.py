"""What became of every row of the source, and did some groups lose more rows than others?"""

from dataclasses import asdict

from ...compiler.tables import GROUP, ResultTable, count, text
from ...engines import Reader, Row
from ...storage.record import Record
from ..finding import Finding
from . import words
from .queries import load_funnel

# How many groups of each protected column a page shows. The table has them all.
MOST_GROUPS = 40

TABLES = {
    "funnel": ResultTable(
        "The way from the rows of the source to those that were audited, one step to a row.",
        ("funnel/funnel",),
        {
            "position": count("The order of the steps."),
            "stage": text("source, where or excluded."),
            "column_name": text("The column that the step looks at."),
            "description": text("The condition, or the reason for leaving rows out."),
            "removed": count("How many rows this step removed."),
            "remaining": count("How many are left after it. The last is the number audited."),
        },
        "position",
    ),
    "exclusions": ResultTable(
        "How many rows each protected group lost, and why.",
        ("funnel/exclusions",),
        {
            **GROUP,
            "reason": text("A reason that left anyone out."),
            "excluded": count("How many of the group's rows were left out for it."),
            "rows": count("How many of the group's rows met `[where]`."),
        },
        "attribute, value, reason",
        applies=lambda model: model.protected,
        filters=("attribute", "value"),
    ),
}


def _view(reader: Reader, record: Record) -> Row:
    found = load_funnel(reader, record)
    groups: dict[str, list[Row]] = {}
    for group in found.groups:
        shown = asdict(group) | {"excluded": group.excluded, "share": group.share}
        groups.setdefault(group.attribute, []).append(shown)
    steps = [
        step._asdict() | {"reason": row["description"] if row["stage"] == "excluded" else None}
        for step, row in zip(words.steps(found, record.spec), found.steps, strict=True)
    ]
    return {
        "funnel": {
            "steps": steps,
            "has_conditions": bool(record.spec.where),
            "groups": groups,
            "most_groups": MOST_GROUPS,
            "limits": words.EXCLUSION_LIMITS,
        },
        "exclusions": [{"reason": step["reason"], "people": step["removed"]} for step in steps if step["reason"]],
    }


FINDING = Finding(
    "funnel",
    TABLES,
    summary=words.summary,
    overview=lambda request: _view(request.reader, request.record),
    report=lambda report: _view(report.reader, report.record),
)
