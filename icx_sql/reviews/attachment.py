"""Put stored reviews on the people of an audit's latest run, and say what has changed in their cases."""

from functools import cache
from typing import Any

from ..engines import Reader
from ..storage.case import Case, load_case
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
    review.attached, review.changed, review.label = False, True, f"case changed since: {reason}"


def describe_changes(reader: Reader, record: Record, reviews: list[Review]) -> list[Review]:
    """Follows `attach`. It loads each case, so a page calls it only for the reviews that it shows."""

    @cache
    def case_of(individual: str) -> Case:
        return load_case(reader, record, individual)

    run = run_of(record)
    for review in reviews:
        if review.attached and review.evidence:
            is_of_this_run = review.evidence.run == run
            changed = [] if is_of_this_run else changes(reader, review.evidence, record, case_of(review.id))
            review.changed = bool(changed)
            review.label = f"case changed since: {', '.join(changed)}" if changed else ""
        elif review.attached:
            review.changed = review.case_digest != case_of(review.id).digest
            review.label = "case changed since, if only in its distances" if review.changed else ""
    return reviews


def mark_changed(reader: Reader, record: Record, reviews: list[Review]) -> list[Review]:
    """Find whose each review is in this run, and say what has changed since."""
    return describe_changes(reader, record, attach(reader, record, reviews))


def add_missing_evidence(reader: Reader, record: Record, log: Reviews) -> None:
    """A review may have only a digest. While a case still has that digest, it is what the reviewer saw."""
    for review in attach(reader, record, [review for review in log.of(record.name) if review.evidence is None]):
        if review.attached and (case := load_case(reader, record, review.id)).digest == review.case_digest:
            log.add_evidence(review.number, count_copies(reader, record, gather(reader, record, case)))


def current_evidence(reader: Reader, record: Record, log: Reviews) -> dict[int, Evidence]:
    """Each reviewed person's rows in this run, by the review's number. `Reviews.forget` takes it."""
    attached = [review for review in attach(reader, record, log.of(record.name)) if review.attached]
    return {review.number: gather(reader, record, load_case(reader, record, review.id)) for review in attached}
