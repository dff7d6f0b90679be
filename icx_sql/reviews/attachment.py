"""Put stored reviews on the people of an audit's latest run, and say what has changed in their cases."""

from dataclasses import replace
from typing import Any

from ..engines import Reader
from ..storage.case import load_case
from ..storage.record import Record
from .evidence import Evidence, changes, count_copies, gather, run_of
from .identity import Roster, locate
from .log import Review, Reviews
from .traces import recognise


def attach(reader: Reader, record: Record, reviews: list[Review]) -> list[Review]:
    """Put each review on its person's id in this run, or on no one's. `reviews` are newest first."""
    located = iter(locate(reader, record, [review.evidence for review in reviews if review.evidence]))
    traced = iter(recognise(reader, record, [(r.reviewed_id, r.trace, r.case_digest) for r in reviews if r.trace]))
    roster = Roster(reader, record, [review.reviewed_id for review in reviews])
    people: set[Any] = set()
    for review in reviews:
        holder = roster.holder(review.reviewed_id)
        if review.evidence:
            own = next(located)
        elif review.trace:
            own = next(traced)
            review.reviewed_id = review.reviewed_id if own is None else own
        elif holder is not None and record.spec.id is None:
            # A row number may be someone else's by now, so the case's digest must match too.
            own = holder if load_case(reader, record, holder).digest == review.case_digest else None
        else:
            own = holder
        if own is None:
            _detach(review, is_id_in_use=holder is not None)
        else:
            review.id = own
        # Two reviews that are on no one are of one person if they have the same id and values.
        told_apart_by = review.evidence.person.cells if review.evidence else review.trace
        person = own if review.attached else (review.reviewed_id, told_apart_by)
        review.latest = person not in people
        people.add(person)
    return reviews


def _detach(review: Review, is_id_in_use: bool) -> None:
    if review.trace:
        reason = "the audit was removed, and this person is not back"
    elif is_id_in_use:
        review.id, reason = f"formerly {review.reviewed_id}", "this id may be someone else's"
    else:
        reason = "no one in the audit has this id"
    review.attached, review.label = False, f"case changed since: {reason}"


def change_since(reader: Reader, record: Record, review: Review) -> str:
    """The label of a review that has been through `attach`. It loads the case, so a page asks only for those shown."""
    if not review.attached or (review.evidence and review.evidence.run == run_of(record)):
        return review.label
    case = load_case(reader, record, review.id)
    if review.evidence is None:
        return "" if review.case_digest == case.digest else "case changed since, if only in its distances"
    changed = changes(reader, review.evidence, record, case)
    return f"case changed since: {', '.join(changed)}" if changed else ""


def mark_changed(reader: Reader, record: Record, reviews: list[Review]) -> list[Review]:
    """Find whose each review is in this run, and say what has changed since."""
    return [replace(review, label=change_since(reader, record, review)) for review in attach(reader, record, reviews)]


def add_missing_evidence(reader: Reader, record: Record, log: Reviews) -> None:
    """A review may have only a digest. While a case still has that digest, it is what the reviewer saw."""
    for review in attach(reader, record, [review for review in log.of(record.name) if review.evidence is None]):
        if review.attached and (case := load_case(reader, record, review.id)).digest == review.case_digest:
            log.add_evidence(review.number, count_copies(reader, record, gather(reader, record, case)))


def current_evidence(reader: Reader, record: Record, log: Reviews) -> dict[int, Evidence]:
    """Each reviewed person's rows in this run, by the review's number. `Reviews.forget` takes it."""
    attached = [review for review in attach(reader, record, log.of(record.name)) if review.attached]
    return {review.number: gather(reader, record, load_case(reader, record, review.id)) for review in attached}
