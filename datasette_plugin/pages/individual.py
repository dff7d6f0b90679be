"""One individual beside their neighbours, those who are tied with them, and the review of their case."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from itsdangerous import BadSignature

from icx_sql import AuditError
from icx_sql.findings.cases import words as cases
from icx_sql.findings.cases.amounts import among_neighbours
from icx_sql.findings.cases.reference_neighbours import groups_outside_reference, reference_neighbours
from icx_sql.findings.cases.views import case_view, reference_view
from icx_sql.findings.finding import Missing
from icx_sql.findings.listings import Pager
from icx_sql.findings.situation.queries import situation_tests
from icx_sql.presentation.units import unit_of
from icx_sql.reviews.evidence import Evidence, count_copies, gather
from icx_sql.reviews.identity import locate
from icx_sql.reviews.log import STATUSES, Overtaken
from icx_sql.storage.case import Case, UnknownIndividual, id_literal, load_case, written_values

from ..errors import NotFound, SiteError
from ..queues import Queue
from ..responses import Page, see_other
from ..visit import Visit
from ..wording import sentences

# Searching the reference group reads every row. Above this many, the page shows a link that starts the search.
MOST_ROWS_UNASKED = 200_000
_SIDES = ("own_group", "privileged")


def individual(visit: Visit) -> Any:
    record, shown = visit.record, _evidence_in_form(visit)
    case = _case_in_form(visit, shown) if visit.posted else _find_case(visit)
    is_saving = visit.posted and "keep" not in visit.form.values
    if case is None:
        if not is_saving:
            raise NotFound("The audit was run again after you opened this case, and its person cannot be found.")
        _save_review(visit, None, shown)
        return see_other(visit.urls.page(record.name, "reviews", unplaced=1))

    own, queue = case.scores["id"], Queue.of(visit)
    errors: Sequence[str] = ()
    status = 200
    if is_saving:
        try:
            return _save_and_move(visit, queue, case, shown)
        except AuditError as error:
            errors, status = sentences(error), 409 if isinstance(error, Overtaken) else 400
            # The page shows any review that a colleague has just saved.
            vars(visit).pop("reviews", None)
    if visit.author and not visit.wants_json:
        visit.site.open_cases.take(record, visit.author, str(own))
    selection, place, colleague = queue.selection, queue.place_of(own, ()), visit.open_elsewhere().get(str(own))

    # With a tried delta, the flag and its support may differ from the stored ones.
    listed, supported = selection.row_of(own), selection.later_names.get("supported")
    flags = {"flagged": bool(listed["flagged"]), "supported": bool(listed[supported]) if supported else None}
    reviews = visit.with_changes(review for review in visit.reviews if review.attached and review.id == str(own))
    data: dict[str, Any] = case_view(visit.reader, record, case, visit.query.all("accepted")) | {
        **flags,
        "support": cases.support(case.scores | flags, selection.spec, unit_of(visit.reader, record)),
        "reference_neighbours": _reference_neighbours(visit, case),
        "delta": selection.spec.delta,
        "previous": place.previous,
        "next": place.next,
        "position": place.position,
        "total": place.total,
        "has_more": place.has_more,
        "open_elsewhere": colleague,
        "reviews": [review.public() for review in reviews],
        "errors": errors,
    }
    extras = {
        "view": data,
        "chart": among_neighbours(data, record.spec.outcome),
        "queue": queue,
        "back": visit.urls.page_with(queue.back_to(place), record.name, queue.page),
        "next_free": _next_free(visit, queue, own) if colleague else None,
        # A row number may go to someone else, so it cannot say whom a draft is about.
        "draft_about": own if record.spec.id else case.row_digest,
        "opened_test": _opened_test(data["situation_tests"], visit.query.get("test") or visit.query.get("situation")),
        "words": cases,
        "statuses": STATUSES,
        "is_overtaken": status == 409,
        "form_state": _form_state(visit, case, is_warned=status == 409) if visit.author else {},
    }
    return Page("individual.html", data, status, extras)


def _save_and_move(visit: Visit, queue: Queue, case: Case, shown: Evidence | None) -> Any:
    """Whoever is next is chosen before the review can move this person in the list."""
    own, open_cases, following = case.scores["id"], visit.site.open_cases, None
    if "onwards" in visit.form.values:
        with open_cases.lock:
            if (following := _next_free(visit, queue, own)) is not None:
                open_cases.take(visit.record, visit.author or "", str(following))
    _save_review(visit, case, shown)
    if following is not None:
        return see_other(visit.urls.individual(visit.record.name, following, **queue.carried()))
    if "onwards" in visit.form.values:
        return see_other(visit.urls.page_with(queue.address, visit.record.name, queue.page))
    return see_other(visit.urls.individual(visit.record.name, own, **queue.carried()) + "#review")


def _next_free(visit: Visit, queue: Queue, own: Any) -> Any:
    """The next in the list whom no colleague has open, or has dealt with."""
    theirs = [review for review in visit.latest.values() if review.author != visit.author and not queue.is_of_reviews]
    dealt_with = {review.id for review in visit.with_changes(theirs) if not review.changed}
    return queue.place_of(own, dealt_with | visit.open_elsewhere().keys()).next


def _reference_neighbours(visit: Visit, case: Case) -> list[dict[str, Any]] | None:
    """None until they are asked for, in a large audit."""
    reader, record = visit.reader, visit.record
    rows_to_read = record.facts["audited_rows"] * len(groups_outside_reference(reader, record, case))
    if rows_to_read > MOST_ROWS_UNASKED and visit.query.get("reference") != "1":
        return None
    return [reference_view(reader, record, case, found) for found in reference_neighbours(reader, record, case)]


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


def _case_in_form(visit: Visit, shown: Evidence | None) -> Case | None:
    """The person whom the form showed. A rerun may since have given them another id, or have lost them."""
    reader, record, seen = visit.reader, visit.record, visit.form.get("seen")
    if shown and not shown.is_of_rows_in(record):
        (own,) = locate(reader, record, [count_copies(reader, record, shown)])
        if own is not None:
            return load_case(reader, record, own)
        with suppress(Missing):
            return case if (case := _find_case(visit)).digest == seen else None
        return None
    case = _find_case(visit)
    return case if shown or record.spec.id or seen in ("", case.digest) else None


def _save_review(visit: Visit, case: Case | None, shown: Evidence | None) -> None:
    """Store the evidence that the form showed, since a rerun may have changed the case."""
    reader, record, form, evidence = visit.reader, visit.record, visit.form, shown
    seen = form.get("seen", case.digest if case else "")[:64]
    if case and seen == case.digest:
        evidence = gather(reader, record, case)
        if shown:
            # These can change while the digest stays the same.
            evidence.run, evidence.neighbours_amount = shown.run, shown.neighbours_amount
            evidence.comparators = shown.comparators
    evidence = evidence and count_copies(reader, record, evidence)
    note = "\n".join(part for part in (form.get("note"), form.get("reasons")) if part)
    # Without a case, later reviews under this id are of someone else.
    known = int(form.get("known")[:18]) if case and form.get("known").isdecimal() else None
    individual, author = str(case.scores["id"]) if case else _id_in_url(visit), visit.author or ""
    visit.served.reviews.add(record.name, individual, form.get("status"), note, author, seen, evidence, known)


def _evidence_in_form(visit: Visit) -> Evidence | None:
    try:
        signed_digest, text = visit.site.datasette.unsign(visit.form.get("evidence"), "icx-evidence")
    except BadSignature:
        return None
    return Evidence.from_json(text) if signed_digest == visit.form.get("seen") else None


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


def _id_in_url(visit: Visit) -> str:
    return visit.path.get("id") or visit.query.get("id").strip()


def _find_case(visit: Visit) -> Case:
    """An id may itself end in `.json`, so the path is first tried as it stands."""
    written = _id_in_url(visit)
    if written.endswith(".json"):
        with suppress(UnknownIndividual):
            return load_case(visit.reader, visit.record, written)
        written, visit.wants_json = written.removesuffix(".json"), True
    try:
        return load_case(visit.reader, visit.record, written)
    except UnknownIndividual as error:
        raise Missing(*error.causes) from None
