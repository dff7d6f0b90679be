"""What a review keeps of its person once the audit is removed: enough to know them again, and none of their values.

A digest of one value, or of one short row, could be undone by trying every possibility. So an id leaves only a few
bits, which many ids share, and a row is only ever digested together with a second one.
"""

import json
from collections import defaultdict
from hashlib import sha256

import msgspec

from ..engines import Reader
from ..storage.case import id_spelling, load_case
from ..storage.record import Record
from .evidence import Evidence, gather

_PREFIX = "removed "


class Trace(msgspec.Struct, frozen=True):
    """Stored with reviews as JSON, so a new field needs a default."""

    # The source's columns, other than the id.
    columns: tuple[str, ...] = ()
    # A digest of the person's row with each of the rows around it.
    pairs: tuple[str, ...] = ()

    @staticmethod
    def of(evidence: Evidence | None) -> "Trace":
        return Trace(tuple(evidence.columns), _pairs(evidence, tuple(evidence.columns))) if evidence else Trace()


def hint_of(individual: str) -> str:
    """What replaces an id: 20 bits of its digest. An engine may write 1007 as 1007.0, so both give the same."""
    return _PREFIX + sha256(individual.removesuffix(".0").encode()).hexdigest()[:5]


def recognise(reader: Reader, record: Record, sought: list[tuple[str, Trace, str]]) -> list[str | None]:
    """For each hint with its trace and its case's digest, the id of that person in this run, or None."""
    hints, holders = {hint for hint, _, _ in sought}, defaultdict(list)
    for row in reader.rows(f"SELECT id FROM {record.tables(reader)['scores']}") if sought else ():
        if (hint := hint_of(individual := id_spelling(record, row["id"]))) in hints:
            holders[hint].append(individual)

    def is_theirs(individual: str, trace: Trace, digest: str) -> bool:
        case = load_case(reader, record, individual)
        return case.digest == digest or not set(trace.pairs).isdisjoint(
            _pairs(gather(reader, record, case), trace.columns)
        )

    return [
        next((individual for individual in holders[hint] if is_theirs(individual, trace, digest)), None)
        for hint, trace, digest in sought
    ]


def _pairs(evidence: Evidence, columns: tuple[str, ...]) -> tuple[str, ...]:
    own, *others = (
        [person.id.removesuffix(".0"), *map(evidence.values(person).get, columns)]
        for person in (evidence.person, *evidence.witnesses)
    )
    return tuple(sorted(sha256(json.dumps([own, other]).encode()).hexdigest()[:16] for other in others))
