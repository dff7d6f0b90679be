"""What the templates show of comparators."""

from ...engines import Reader, Row
from ...spec import Spec
from ...storage.case import Case, protected_groups
from ...storage.pair_list import comparator_shares, leading_pairs
from ...storage.pairs import pairs_of, seeks_comparators
from ...storage.record import Record
from .. import comparators


def summary(reader: Reader, record: Record) -> Row | None:
    """None where the audit did not look for comparators."""
    if not seeks_comparators(record):
        return None
    return _words(record.spec) | {"shares": comparator_shares(reader, record)}


def leading(reader: Reader, record: Record, most: int) -> list[Row]:
    """Each is a table for the `side_by_side` macro."""
    tables = []
    for pair in leading_pairs(reader, record, most):
        other = {"id": pair["comparator_id"], "values": pair["theirs"], "distance": pair["distance"]}
        others = [other | {"standings": pair["standings"]}]
        table = _table(reader, record, pair["attribute"], pair["id"], pair["own"], others)
        tables.append(table | {"value": pair["value"], "supported": pair["supported"]})
    return tables


def of_case(reader: Reader, record: Record, case: Case) -> Row | None:
    """None where no comparator was looked for."""
    spec = record.spec
    if not seeks_comparators(record) or (case.scores["outcome"] and not spec.outcome.is_amount):
        return None
    found = pairs_of(reader, record, case)
    searches: list[str | None] = [*spec.protected] or [None]
    return _words(spec) | {
        "none_found": [comparators.none_found(search) for search in searches if search not in found],
        "tables": [
            _table(reader, record, search, case.scores["id"], case.values, [vars(pair) for pair in pairs])
            for search, pairs in found.items()
        ],
    }


def shown_columns(spec: Spec) -> list[str]:
    """The outcome, the attributes that decide who is a comparator, and then the other columns that the spec uses."""
    attributes = spec.attributes or {}
    deciding = [name for name, attribute in attributes.items() if attribute.limits_comparators]
    return list(dict.fromkeys([spec.outcome.column, *deciding, *attributes, *spec.within, *spec.protected]))


def _words(spec: Spec) -> Row:
    return {
        "meaning": comparators.meaning(spec.outcome, bool(spec.protected)),
        "key": comparators.STANDING_KEY,
        "limits": comparators.PAIR_LIMITS,
    }


def _table(reader: Reader, record: Record, search: str | None, individual: object, own: Row, others: list[Row]) -> Row:
    spec = record.spec
    groups = protected_groups(reader, record, [individual, *(other["id"] for other in others)])
    outcome, *columns = shown_columns(spec)
    return {
        "attribute": search,
        "id": individual,
        "own": own,
        "others": others,
        "outcome_column": outcome,
        "is_amount": spec.outcome.is_amount,
        "columns": columns,
        "protected": list(spec.protected),
        "groups": {str(person): named for person, named in groups.items()},
    }
