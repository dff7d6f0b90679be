"""What the templates and the terminal show of one case."""

from collections.abc import Sequence

from ...engines import Reader, Row
from ...storage.case import Case, Neighbour, beside, id_literal, load_case, neighbours_in
from ...storage.record import Record
from ..comparators import pages as comparators
from ..finding import Report
from ..situation.queries import situation_tests
from ..situation.words import of_test
from . import words
from .reasons import reasons


def first_to_read(reader: Reader, record: Record, most: int) -> list[Row]:
    """The id and flag of each. Supported flags lead, and then those who fared worse, the most unlike others first."""
    # An amount's score stops at 0, however far the person is from their neighbours.
    furthest = "abs(difference) DESC" if record.spec.outcome.is_amount else "consistency"
    order = f"flagged DESC, coalesce(supported, FALSE) DESC, outcome, {furthest}, radius, id"
    return reader.rows(f"SELECT id, flagged FROM {record.tables(reader)['scores']} ORDER BY {order} LIMIT {most:d}")


def for_report(report: Report) -> Row:
    reader, record = report.reader, report.record
    flagged = [row["id"] for row in first_to_read(reader, record, report.most_cases) if row["flagged"]]
    cases = [case_view(reader, record, load_case(reader, record, individual)) for individual in flagged]
    return {"cases": cases, "metrics": record.metrics(reader)}


def case_view(reader: Reader, record: Record, case: Case, accepted: Sequence[str] = ()) -> Row:
    """`accepted` are the reasons that a reviewer has set aside as fair."""
    ranked, own = reasons(record, case), id_literal(reader, record, case.scores["id"])
    left = [reason for reason in ranked if reason.attribute not in accepted]
    # Only a flagged person has a nearest opposite.
    nearest = f"SELECT *, 1 AS rank FROM {record.tables(reader)['opposite']} WHERE id = {own}"
    opposite = neighbours_in(reader, record, nearest)
    return {
        "reasons": ranked,
        "weakest": [reason.attribute for reason in left if reason.strength == left[0].strength],
        "accepted": list(accepted),
        "opposite": side_by_side(reader, record, case, opposite) if opposite else None,
        "situation_tests": [
            {
                **test.result,
                "sentence": of_test(test),
                "own_group": side_by_side(reader, record, case, test.own_group),
                "privileged": side_by_side(reader, record, case, test.privileged),
            }
            for test in situation_tests(reader, record, case)
        ],
        "pairs": comparators.of_case(reader, record, case),
        "scores": case.scores,
        "verdict": words.opening(case, record.spec),
        "support": words.support(case.scores, record.spec),
        "unlisted": words.unlisted(case.scores),
        "arithmetic": words.arithmetic(case.scores, record.spec),
        "comparison": side_by_side(reader, record, case, case.neighbours) | {"amounts": _amounts(reader, record, case)},
    }


def side_by_side(reader: Reader, record: Record, case: Case, others: list[Neighbour]) -> Row:
    spec = record.spec
    measured = others[0].components if others else spec.attributes or {}
    compared = [a.name for a in record.model.attributes if a.weight > 0 and a.name in measured]
    context = [c.name for c in record.model.columns if c.name not in (*compared, spec.id, spec.outcome.column)]
    context.sort(key=lambda name: name not in spec.protected)
    table = beside(reader, record, case.scores["id"], case.values, others)
    return table | {"outcome": case.scores["outcome"], "attributes": compared, "context": context}


def _amounts(reader: Reader, record: Record, case: Case) -> Row | None:
    """The amounts that a chart of a person among their neighbours needs."""
    own, mean = case.scores["own_amount"], case.scores["neighbours_amount"]
    if own is None or mean is None:
        return None
    ids = ", ".join(id_literal(reader, record, other.id) for other in case.neighbours)
    listed = reader.rows(f"SELECT own_amount FROM {record.tables(reader)['scores']} WHERE id IN ({ids}) ORDER BY 1")
    others = [row["own_amount"] for row in listed]
    return {"own": own, "mean": mean, "others": others, "low": min(own, mean, *others), "high": max(own, mean, *others)}
