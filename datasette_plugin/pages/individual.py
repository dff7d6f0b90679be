"""One individual beside their neighbours, those who are tied with them, and the review of their case."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from itsdangerous import BadSignature

from icx_sql import AuditError
from icx_sql.findings.cases import words as cases
from icx_sql.findings.cases.reference_neighbours import groups_outside_reference, reference_neighbours
from icx_sql.findings.cases.views import case_view, side_by_side
from icx_sql.findings.finding import Missing
from icx_sql.findings.listings import PAGE_ROWS, Pager
from icx_sql.findings.situation.queries import situation_tests
from icx_sql.reviews.evidence import Evidence, count_copies, gather
from icx_sql.reviews.log import STATUSES, Overtaken
from icx_sql.storage.case import Case, UnknownIndividual, id_literal, load_case, written_values

from ..errors import NotFound, SiteError
from ..forms import Form
from ..responses import Page, see_other
from ..selection import UrlSelection
from ..visit import Visit
from ..wording import sentences

# Searching the reference group reads every row. Above this many, the page shows a link that starts the search.
MOST_ROWS_UNASKED = 200_000
_SIDES = ("own_group", "privileged")


def individual(visit: Visit) -> Any:
    record, case = visit.record, _find_case(visit)
    own = case.scores["id"]
    selection, list_problems = _list_in_url(visit)
    place = selection.place_of(own)
    errors: Sequence[str] = ()
    status = 200
    if visit.posted and "keep" not in visit.form.values:
        try:
            _save_review(visit, case)
        except AuditError as error:
            errors, status = sentences(error), 409 if isinstance(error, Overtaken) else 400
            # The page shows any review that a colleague has just saved.
            del visit.reviews
        else:
            if "onwards" in visit.form.values and place.next is not None:
                return see_other(visit.urls.individual(record.name, place.next, **selection.carried()))
            return see_other(visit.urls.individual(record.name, own, **selection.carried()) + "#review")

    # With a tried delta, the flag and its support may differ from the stored ones.
    listed, supported = selection.row_of(own), selection.later_names.get("supported")
    flags = {"flagged": bool(listed["flagged"]), "supported": bool(listed[supported]) if supported else None}
    reviews = visit.with_changes(review for review in visit.reviews if review.attached and review.id == str(own))
    data: dict[str, Any] = case_view(visit.reader, record, case, visit.query.all("accepted")) | {
        **flags,
        "support": cases.support(case.scores | flags, selection.spec),
        "reference_neighbours": _reference_neighbours(visit, case),
        "delta": selection.spec.delta,
        "previous": place.previous,
        "next": place.next,
        "position": place.position,
        "total": selection.total(),
        "reviews": [review.public() for review in reviews],
        "errors": errors,
    }
    back = selection.address() | {"page": place.ahead // PAGE_ROWS + 1 if place.ahead >= PAGE_ROWS else None}
    extras = {
        "selection": selection,
        "list_problems": list_problems,
        "back": visit.urls.page_with(back, record.name, selection.who),
        "opened_test": _opened_test(data["situation_tests"], visit.query.get("test") or visit.query.get("situation")),
        "reference_limits": cases.REFERENCE_LIMITS,
        "statuses": STATUSES,
        "is_overtaken": status == 409,
        "form_state": _form_state(visit, case, is_warned=status == 409) if visit.author else {},
    }
    return Page("individual.html", data, status, extras)


def _reference_neighbours(visit: Visit, case: Case) -> list[dict[str, Any]] | None:
    """None until they are asked for, in a large audit."""
    reader, record = visit.reader, visit.record
    rows_to_read = record.facts["audited_rows"] * len(groups_outside_reference(reader, record, case))
    if rows_to_read > MOST_ROWS_UNASKED and visit.query.get("reference") != "1":
        return None
    return [
        {
            "attribute": found.attribute,
            "value": found.value,
            "sentence": cases.in_reference_group(found, record.spec.outcome),
            "comparison": side_by_side(reader, record, case, found.people),
        }
        for found in reference_neighbours(reader, record, case)
    ]


def _list_in_url(visit: Visit) -> tuple[UrlSelection, Sequence[str]]:
    """The list that the case was opened from. Invalid filters are dropped and reported, so the case still opens."""
    only_flagged = visit.query.get("list") != "individuals"
    try:
        return UrlSelection(visit, only_flagged), ()
    except AuditError as error:
        return UrlSelection(visit, only_flagged, Form({"delta": [visit.query.get("delta")]})), sentences(error)


def _opened_test(tests: list[dict[str, Any]], wanted: str) -> str | None:
    """Where `#situation` leads: to the test that the address names, or else to the first that is significant."""
    ranked = sorted(tests, key=lambda test: (test["attribute"] != wanted, not test["significant"]))
    return ranked[0]["attribute"] if ranked else None


def _form_state(visit: Visit, case: Case, is_warned: bool) -> dict[str, Any]:
    """The form's hidden fields: what the reviewer is shown, and the last review that they can know of."""
    shown = [case.digest, gather(visit.reader, visit.record, case).to_json()]
    known = max((review.number for review in visit.reviews), default=0)
    return {
        "seen": case.digest,
        "evidence": visit.site.datasette.sign(shown, "icx-evidence"),
        # It advances only once the reviewer has been warned of a colleague's review, and not after another error.
        "known": known if is_warned else visit.form.get("known", str(known)),
    }


def _save_review(visit: Visit, case: Case) -> None:
    """Store the evidence that the form showed. A rerun may since have changed the case, or given its id away."""
    reader, record, form = visit.reader, visit.record, visit.form
    seen = form.get("seen", case.digest)[:64]
    evidence = shown = _evidence_in_form(visit, seen)
    if seen == case.digest:
        evidence = gather(reader, record, case)
        if shown:
            # These can change while the digest stays the same.
            evidence.run, evidence.neighbours_amount = shown.run, shown.neighbours_amount
            evidence.comparators = shown.comparators
    evidence = evidence and count_copies(reader, record, evidence)
    note = "\n".join(part for part in (form.get("note"), form.get("reasons")) if part)
    known = int(form.get("known")[:18]) if form.get("known").isdecimal() else None
    individual, author = str(case.scores["id"]), visit.author or ""
    visit.served.reviews.add(record.name, individual, form.get("status"), note, author, seen, evidence, known)


def _evidence_in_form(visit: Visit, digest: str) -> Evidence | None:
    try:
        signed_digest, text = visit.site.datasette.unsign(visit.form.get("evidence"), "icx-evidence")
    except BadSignature:
        return None
    return Evidence.from_json(text) if signed_digest == digest else None


def tied(visit: Visit) -> Page:
    """Everyone who is tied at a case's radius. The case itself lists only k people."""
    reader, record, case = visit.reader, visit.record, _find_case(visit)
    attribute, side = visit.query.get("attribute") or None, visit.query.get("side") or None
    listed, is_pooled = case.neighbours, False
    if attribute or side:
        if side not in _SIDES:
            raise SiteError(f"side: choose one of {', '.join(_SIDES)}.")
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


def _find_case(visit: Visit) -> Case:
    """An id may itself end in `.json`, so the path is first tried as it stands."""
    written = visit.path.get("id") or visit.query.get("id").strip()
    if written.endswith(".json"):
        with suppress(UnknownIndividual):
            return load_case(visit.reader, visit.record, written)
        written, visit.wants_json = written.removesuffix(".json"), True
    try:
        return load_case(visit.reader, visit.record, written)
    except UnknownIndividual as error:
        raise Missing(*error.causes) from None
