"""One individual beside their neighbours, read from the stored tables."""

import json
import re
from dataclasses import dataclass, replace
from decimal import Decimal
from hashlib import sha256
from typing import Any

from ..engines import Reader, Row
from ..errors import AuditError
from .record import Record

_NUMBER = re.compile(r"-?[0-9]{1,131}(\.[0-9]{1,131})?([eE][-+][0-9]{1,2})?")


class UnknownIndividual(AuditError):
    pass


@dataclass
class Neighbour:
    """Someone near the individual, by one of the audit's searches."""

    id: Any
    # None for an amount.
    outcome: int | None
    distance: float
    # Their source columns as text, and each attribute's weighted share of the distance.
    values: dict[str, str | None]
    components: dict[str, float]


@dataclass
class Case:
    scores: Row
    values: dict[str, str | None]
    neighbours: list[Neighbour]

    @property
    def digest(self) -> str:
        """Equal only for the very same case, distances included. Stored reviews rely on it staying as it is."""

        def cells(values: dict[str, str | None]) -> dict[str, str | None]:
            return {name: _canonical(value) for name, value in values.items()}

        scores = [self.scores[key] for key in ("outcome", "consistency", "consistency_low", "consistency_high")]
        others = [[_canonical(str(n.id)), n.outcome, n.distance, cells(n.values)] for n in self.neighbours]
        seen = [scores, bool(self.scores["flagged"]), cells(self.values), others]
        return sha256(json.dumps(seen, sort_keys=True).encode()).hexdigest()[:32]


def _canonical(text: str | None) -> str | None:
    """Engines print a fraction's last digits differently."""
    if text and re.fullmatch(r"-?[0-9]+(\.[0-9]+([eE][-+]?[0-9]+)?|[eE][-+][0-9]+)", text):
        return f"{float(f'{float(text):.15g}'):.12g}"
    return text


def plain_number(number: Decimal) -> str:
    """Every digit, with no exponent and no zeros after the last decimal."""
    digits = f"{number:f}"
    return digits.rstrip("0").removesuffix(".") if "." in digits else digits


def id_spelling(record: Record, individual: Any) -> str:
    """One text for all the ways to write an id, such as 1007 and 1007.0."""
    text, column = str(individual), record.model.id
    if record.model.id_is_text or not _NUMBER.fullmatch(text):
        return text
    # A long id with an exponent has been through a double, and its digits could be someone else's.
    if "e" in text.lower() and abs(float(text)) >= 2**53 and not (column and column.kind == "double"):
        return text
    return plain_number(Decimal(text))


def id_literal(reader: Reader, record: Record, individual: Any) -> str:
    """An id as SQL; NULL for one that cannot be an id of this audit."""
    text = str(individual)
    if record.model.id_is_text:
        return "NULL" if "\0" in text else reader.dialect.string(text)
    if not _NUMBER.fullmatch(text):
        return "NULL"
    return reader.dialect.string(id_spelling(record, text)) if reader.dialect.quotes_numbers else text


def load_case(reader: Reader, record: Record, individual: Any) -> Case:
    tables, own = record.tables(reader), id_literal(reader, record, individual)
    scores = reader.rows(f"SELECT * FROM {tables['scores']} WHERE id = {own}")
    if not scores:
        left_out = reader.rows(f"SELECT reason FROM {tables['excluded']} WHERE id = {own}")
        cause = f"was left out of the audit: {left_out[0]['reason']}" if left_out else "is not in the audit"
        raise UnknownIndividual(f"The id {str(individual)!r} {cause}.")
    pairs = f"(SELECT * FROM {tables['neighbours']} WHERE id = {own})"
    values = written_values(reader, record, [own])[scores[0]["id"]]
    return Case(scores[0], values, neighbours_in(reader, record, pairs, "rank"))


def nearest_opposite(reader: Reader, record: Record, case: Case) -> list[Neighbour]:
    """One person, or no one if the audit did not flag the case."""
    own = id_literal(reader, record, case.scores["id"])
    return neighbours_in(reader, record, f"(SELECT * FROM {record.tables(reader)['opposite']} WHERE id = {own})", "id")


def neighbours_in(reader: Reader, record: Record, pairs: str, order: str) -> list[Neighbour]:
    """`pairs` is a relation of one id with its neighbour_id, neighbour_outcome and distance."""
    listed = reader.rows(f"SELECT * FROM {pairs} AS pairs ORDER BY {order}")
    if not listed:
        return []
    values = written_values(reader, record, [id_literal(reader, record, row["neighbour_id"]) for row in listed])
    components: dict[Any, dict[str, float]] = {row["neighbour_id"]: {} for row in listed}
    query = record.query(reader, "results/components", pairs=pairs)
    for row in reader.rows(f"SELECT neighbour_id, attribute, distance FROM ({query}) AS components"):
        components[row["neighbour_id"]][row["attribute"]] = row["distance"]
    return [
        Neighbour(other, row["neighbour_outcome"], row["distance"], values[other], components[other])
        for row in listed
        for other in [row["neighbour_id"]]
    ]


def blind_to_protected(record: Record, others: list[Neighbour]) -> list[Neighbour]:
    """Between groups, the distance leaves protected attributes out."""
    protected = record.model.protected_attributes
    return [
        replace(other, components={name: part for name, part in other.components.items() if name not in protected})
        for other in others
    ]


def named_groups(reader: Reader, record: Record, ids: list[Any]) -> dict[Any, dict[str, str]]:
    """Each person's group in those protected columns whose groups are not simply their values."""
    renaming = {
        name for name, p in record.spec.protected.items() if p.edges or p.groups or p.unknown or p.missing_values
    }
    return {
        individual: {name: group for name, group in groups.items() if name in renaming}
        for individual, groups in protected_groups(reader, record, ids).items()
    }


def protected_groups(reader: Reader, record: Record, ids: list[Any]) -> dict[Any, dict[str, str]]:
    """Each person's group in each protected column."""
    fields = record.model.protected
    if not fields or not ids:
        return {individual: {} for individual in ids}
    listed = ", ".join(id_literal(reader, record, individual) for individual in ids)
    rows = reader.rows(f"SELECT * FROM {record.tables(reader)['codes']} WHERE id IN ({listed})")
    return {row["id"]: {field.name: row[f"group_{field.number}"] for field in fields} for row in rows}


def written_cells(reader: Reader, record: Record) -> dict[str, str]:
    """For each source column, the SQL that reads it from `N_individuals` as text."""
    dialect, model = reader.dialect, record.model
    return {c.name: dialect.as_text(dialect.quote(model.stored_name(c.name)), c.kind) for c in model.columns}


def written_values(reader: Reader, record: Record, id_literals: list[str]) -> dict[Any, dict[str, str | None]]:
    if not id_literals:
        return {}
    cells = written_cells(reader, record)
    selected = ", ".join(f"{cell} AS icx_{position}" for position, cell in enumerate(cells.values()))
    individuals = record.tables(reader)["individuals"]
    rows = reader.rows(f"SELECT id, {selected} FROM {individuals} WHERE id IN ({', '.join(id_literals)})")
    found = {row["id"]: {name: row[f"icx_{position}"] for position, name in enumerate(cells)} for row in rows}
    for values in found.values():
        values |= {name: short_number(float(text)) for name in record.spec.derived if (text := values[name])}
    return found


def short_number(number: float) -> str:
    """A derived value has 17 digits that no one wrote. This keeps its whole part, and six digits at least."""
    return f"{number:.0f}" if 1e5 <= abs(number) < 1e15 else f"{number:.6g}"
