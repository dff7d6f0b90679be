"""Find, in an audit's latest run, the people who were reviewed in earlier ones.

An id alone does not settle it: row numbers shift, ids restart, and the id column can change. So the stored values
of the person and of the rows around them, the witnesses, must agree too. In doubt, the review goes to no one.
"""

from collections import defaultdict
from collections.abc import Iterable

from ..engines import Reader
from ..storage.case import id_literal, id_spelling, written_values
from ..storage.record import Record
from .evidence import Cells, Evidence, Person, Values, comparable, find_rows

# A column such as the date of export changes for everyone. With up to this many, the ids still mean the same people.
MOST_RESTATED = 2
# If a source has lost most of its columns, this many must remain for its people to be recognised.
ENOUGH_COLUMNS = 4


class Roster:
    """Who holds some ids in this run."""

    def __init__(self, reader: Reader, record: Record, ids: Iterable[str]) -> None:
        self._record = record
        self._rows: dict[str, tuple[str, Values]] = {}
        literals = sorted({id_literal(reader, record, individual) for individual in ids})
        for start in range(0, len(literals), 1000):
            for individual, values in written_values(reader, record, literals[start : start + 1000]).items():
                self._rows[id_spelling(record, individual)] = str(individual), values

    def holder(self, individual: str) -> str | None:
        """The id as this run writes it, if anyone has it."""
        row = self._rows.get(id_spelling(self._record, individual))
        return row[0] if row else None

    def differences(self, evidence: Evidence, person: Person) -> set[str] | None:
        """The columns in which the holder of this person's id differs from them. None if there is no holder."""
        row = self._rows.get(id_spelling(self._record, person.id))
        if row is None:
            return None
        now = comparable(self._record, row[1])
        return {name for name, value in evidence.values(person).items() if now.get(name, value) != value}


def locate(reader: Reader, record: Record, reviewed: list[Evidence]) -> list[str | None]:
    """Each reviewed person's id in this run, or None."""
    earlier = {place: evidence for place, evidence in enumerate(reviewed) if not evidence.is_of_rows_in(record)}
    people = (person for evidence in earlier.values() for person in (evidence.person, *evidence.witnesses))
    roster = Roster(reader, record, [*(evidence.person.id for evidence in reviewed), *(p.id for p in people)])
    ids = [roster.holder(evidence.person.id) for evidence in reviewed]

    searches: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for place, evidence in earlier.items():
        if evidence.id_column != record.spec.id or not _enough_columns_remain(evidence, record):
            ids[place] = None
        elif evidence.id_column is None:
            ids[place] = ids[place] if _keeps_row_number(evidence, roster) else None
        elif _ids_still_hold(evidence, record, roster):
            ids[place] = ids[place] if _is_recognisable(evidence, record, roster) else None
            continue
        elif not _is_alone_and_unchanged(evidence, roster):
            ids[place] = None
        if ids[place] is None or roster.differences(evidence, evidence.person):
            searches[_columns_to_search(evidence, record)].append(place)

    present = {column.name for column in record.model.columns}
    for columns, places in searches.items():
        if present.issuperset(columns):
            followed = _follow(reader, record, list(columns), [reviewed[place] for place in places])
            for place, (is_there, individual) in zip(places, followed, strict=True):
                # If the person's old values are still in some row, the row at their id is not their corrected one.
                ids[place] = individual if is_there else ids[place]
    return ids


def _shared_columns(evidence: Evidence, record: Record) -> set[str]:
    """The columns that both runs have, without the outcome and the truth, which do not say who someone is."""
    spec = record.spec
    results = {spec.outcome.column, spec.truth.column if spec.truth else None}
    return {c.name for c in record.model.columns if c.name in evidence.columns and c.name not in results}


def _enough_columns_remain(evidence: Evidence, record: Record) -> bool:
    """With nothing left to compare, a stranger would show no difference."""
    remaining = {column.name for column in record.model.columns} & set(evidence.columns)
    if len(remaining) == len(evidence.columns):
        return True
    shared = len(_shared_columns(evidence, record))
    return shared >= ENOUGH_COLUMNS or (shared > 0 and 2 * len(remaining) >= len(evidence.columns))


def _is_alone_and_unchanged(evidence: Evidence, roster: Roster) -> bool:
    """The id holds the same values as before, and the ids around it have not mostly gone to other people."""
    if roster.differences(evidence, evidence.person) or evidence.person.copies != 1:
        return False
    found = (roster.differences(evidence, witness) for witness in evidence.witnesses)
    remaining = [differing for differing in found if differing is not None]
    return 2 * sum(bool(differing) for differing in remaining) <= len(remaining)


def _keeps_row_number(evidence: Evidence, roster: Roster) -> bool:
    """The rows around have not moved, and the person's own has at most one correction."""
    own = roster.differences(evidence, evidence.person)
    if own is None or any(roster.differences(evidence, witness) != set() for witness in evidence.witnesses):
        return False
    # Among identical rows, a shift would not show.
    if all(witness.cells == evidence.person.cells for witness in evidence.witnesses):
        return False
    return not own or (len(own) == 1 and len(evidence.columns) > 2 and evidence.person.copies == 1)


def _ids_still_hold(evidence: Evidence, record: Record, roster: Roster) -> bool:
    """Whether the ids around the person's belong to the same people as before."""
    columns = _shared_columns(evidence, record)
    found = (roster.differences(evidence, witness) for witness in evidence.witnesses)
    differences = [differing & columns for differing in found if differing is not None]
    restated = {name for name in columns if 2 * sum(name in each for each in differences) > len(differences)}
    if len(restated) > MOST_RESTATED or 2 * len(restated) >= len(columns):
        return False
    return bool(differences) and _most(differing <= restated for differing in differences)


def _is_recognisable(evidence: Evidence, record: Record, roster: Roster) -> bool:
    """Whether at least half of the person's values are as before. A single id may have gone to someone new."""
    own, columns = roster.differences(evidence, evidence.person), _shared_columns(evidence, record)
    return own is not None and len(own & columns) <= max(1, len(columns) / 2)


def _columns_to_search(evidence: Evidence, record: Record) -> tuple[str, ...]:
    """The evidence's columns, and the one that held the ids then, if it is now an ordinary column."""
    former = [c.name for c in record.model.columns if c.name == evidence.id_column and c.name != record.spec.id]
    return (*evidence.columns, *former)


def _follow(
    reader: Reader, record: Record, columns: list[str], reviewed: list[Evidence]
) -> list[tuple[bool, str | None]]:
    """For each person: whether any row has all their values, and its id if it is certain to be theirs."""

    def cells(evidence: Evidence, person: Person) -> Cells:
        return (*person.cells, person.id) if evidence.id_column in columns else person.cells

    wanted = {cells(evidence, person) for evidence in reviewed for person in (evidence.person, *evidence.witnesses)}
    found = find_rows(reader, record, columns, wanted)

    def certain_id(evidence: Evidence) -> str | None:
        own = found.get(cells(evidence, evidence.person))
        if own is None or own.copies > 1:
            return None
        if evidence.id_column in columns:
            return own.first_id
        # Another population can hold a lookalike, but it will not hold the witnesses as well, each as often as before.
        same_population = _most(w.cells in found and found[w.cells].copies == w.copies for w in evidence.witnesses)
        return own.first_id if evidence.person.copies == 1 and same_population else None

    return [(cells(evidence, evidence.person) in found, certain_id(evidence)) for evidence in reviewed]


def _most(answers: Iterable[bool]) -> bool:
    """At least two in three."""
    listed = list(answers)
    return 3 * sum(listed) >= 2 * len(listed)
