"""Everyone who is tied at a case's radius. The case itself lists only k people."""

from icx_sql.findings.listings import Pager
from icx_sql.findings.situation.queries import situation_tests
from icx_sql.storage.case import id_literal, written_values

from ..errors import NotFound, SiteError
from ..responses import Page
from ..visit import Visit
from .individual import find_case

SIDES = ("own_group", "privileged")


def tied(visit: Visit) -> Page:
    reader, record, case = visit.reader, visit.record, find_case(visit)
    attribute, side = visit.query.get("attribute") or None, visit.query.get("side") or None
    listed, is_pooled = case.neighbours, False
    if attribute or side:
        if side not in SIDES:
            raise SiteError(f"side: choose one of {', '.join(SIDES)}.")
        tests = {test.result["attribute"]: test for test in situation_tests(reader, record, case)}
        if attribute not in tests:
            raise NotFound(f"This person has no situation test by {attribute or ''!r}.")
        listed = tests[attribute].privileged if side == "privileged" else tests[attribute].own_group
        is_pooled = tests[attribute].result["value"] is None

    radius = listed[-1].distance if listed else None
    people = []
    if radius is not None:
        query = record.query(
            reader,
            "cases/tied",
            own=id_literal(reader, record, case.scores["id"]),
            radius=radius,
            field=next((field for field in record.model.tested if field.name == attribute), None),
            privileged=side == "privileged",
        )
        collation = "COLLATE as_numbers" if "id" in reader.long_numbers(record) else ""
        people = reader.rows(f"{query} ORDER BY c.id {collation}")

    pager = Pager.of(visit, len(people))
    shown = pager.cut(people)
    values = written_values(reader, record, [id_literal(reader, record, row["id"]) for row in shown])
    listed_ids = {other.id for other in listed}
    closer = sum(other.distance != radius for other in listed)
    # An amount's `outcome` is against each person's own neighbours, so two people's cannot be compared.
    is_amount = record.spec.outcome.is_amount
    data = {
        "id": case.scores["id"],
        "attribute": attribute,
        "side": side,
        "radius": radius,
        "closer": closer,
        "places": len(listed) - closer,
        "tied": len(people),
        "tied_same": None if is_amount else sum(row["outcome"] == case.scores["outcome"] for row in people),
        **pager._asdict(),
        "rows": [row | {"listed": row["id"] in listed_ids, "values": values[row["id"]]} for row in shown],
    }
    return Page("tied.html", data, extras={"case": case, "is_pooled": is_pooled})
