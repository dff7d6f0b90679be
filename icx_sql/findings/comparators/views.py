"""What the templates show of comparators."""

from ...engines import Reader, Row
from ...spec import Spec
from ...storage.case import Case, protected_groups
from ...storage.record import Record
from ..finding import Report
from . import words
from .queries import comparator_shares, leading_pairs, none_sought, pairs_of, searches_without, seeks_comparators


def summary(reader: Reader, record: Record) -> Row | None:
    """None where the audit did not look for comparators."""
    if not seeks_comparators(record):
        return None
    return _words(record.spec) | {"shares": comparator_shares(reader, record)}


def for_report(report: Report) -> Row:
    """Each of the `pairs` is a table for the macro `side_by_side`."""
    reader, record, tables = report.reader, report.record, []
    for pair in leading_pairs(reader, record, report.most_cases) if seeks_comparators(record) else ():
        other = {"id": pair["comparator_id"], "values": pair["theirs"], "distance": pair["distance"]}
        others = [other | {"standings": pair["standings"]}]
        table = _table(reader, record, pair["attribute"], pair["id"], pair["own"], others)
        tables.append(table | {"value": pair["value"], "supported": pair["supported"]})
    return {"summary": summary(reader, record), "pairs": tables}


def of_case(reader: Reader, record: Record, case: Case) -> Row | None:
    """None where no comparator was looked for."""
    spec = record.spec
    if none_sought(record, case):
        return None
    found = pairs_of(reader, record, case)
    return _words(spec) | {
        "none_found": [words.none_found(search) for search in searches_without(record, found)],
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
        "meaning": words.meaning(spec.outcome, bool(spec.protected)),
        "key": words.STANDING_KEY,
        "limits": words.PAIR_LIMITS,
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
