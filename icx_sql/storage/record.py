"""An audit's row in `icx_audits`."""

import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import msgspec

from ..columns import Column
from ..compiler.model import Model
from ..compiler.publication import UNFINISHED, newer_format_query
from ..compiler.relations import AUDITS_TABLE, RELATIONS, RelationInfo
from ..compiler.steps import Names, result_names
from ..compiler.templates import render
from ..engines import Engine, Reader, Row
from ..errors import AuditError, suggestion
from ..spec import Spec

# How the source of an audit made by FixOut begins.
SOURCE_MARK = "FixOut's test rows of "
_FACTS = (
    "name, format_version, created_at, source, spec, declared_spec, source_columns, fingerprint, "
    "source_rows, audited_rows, excluded_rows, icx_sql_version, engine_version"
)


@dataclass
class Record:
    facts: Row

    @property
    def name(self) -> str:
        return str(self.facts["name"])

    @property
    def relations(self) -> dict[str, RelationInfo]:
        """The relations that this audit has, given the format in which it was stored."""
        return {name: info for name, info in RELATIONS.items() if info.since <= self.facts["format_version"]}

    @property
    def has_old_verdict(self) -> bool:
        """Format 2 has gaps that were found by matching, which could accuse the innocent."""
        return bool(self.facts["format_version"] == 2)

    @cached_property
    def spec(self) -> Spec:
        """The spec that ran, with every attribute and range filled in."""
        mean_size = json.loads(self.facts["spec"])["outcome"].get("mean_size")
        return msgspec.json.decode(self.facts["spec"], type=Spec).in_units(mean_size)

    @cached_property
    def declared_spec(self) -> Spec:
        """The same, with only the ranges that its author fixed."""
        return msgspec.json.decode(self.facts["declared_spec"], type=Spec)

    @cached_property
    def model(self) -> Model:
        kinds = json.loads(self.facts["source_columns"])
        return Model(self.spec, [Column(name, kind) for name, kind in kinds.items()])

    def tables(self, reader: Reader) -> Names:
        return result_names(reader.dialect, self.name)

    def query(self, reader: Reader, template: str, **context: Any) -> str:
        """A template that reads this audit's stored tables."""
        defaults = {"model": self.model, "spec": self.spec, "r": self.tables(reader), "relations": self.relations}
        return render(template, reader.dialect, **defaults | context)

    def metrics(self, reader: Reader) -> Row:
        if self.facts["format_version"] == 1:
            # Its table of metrics lacks `tie_dependent_flagged`, so the row is worked out again from its scores.
            return reader.rows(self.query(reader, "method/metrics"))[0]
        return reader.rows(f"SELECT * FROM {self.tables(reader)['metrics']}")[0]


def read_records(reader: Reader) -> list[Record]:
    if too_new := reader.rows(newer_format_query(reader.dialect)):
        raise AuditError(too_new[0]["message"])
    table = reader.dialect.result_name(AUDITS_TABLE)
    return [
        Record(row)
        for row in reader.rows(f"SELECT {_FACTS} FROM {table} WHERE format_version > {UNFINISHED} ORDER BY name")
    ]


def stored_records(engine: Engine, label: str) -> list[Record]:
    with engine.explaining(f"Cannot read the audits in {label}"):
        return read_records(engine) if engine.has_table(AUDITS_TABLE) else []


def choose_record(records: list[Record], name: str | None, where: str) -> Record:
    names = [record.name for record in records]
    if not records:
        raise AuditError(f"{where} holds no audit. `icx-sql audit` makes one.")
    if name is None:
        # FixOut's three audits do not make the choice ambiguous.
        own = [record for record in records if not record.facts["source"].startswith(SOURCE_MARK)]
        records = own or [record for record in records if record.name.endswith("_fixout_ensemble")] or records
    if name is None and len(records) > 1:
        raise AuditError(f"{where} holds several audits: {', '.join(names)}. Pick one with --name.")
    for record in records:
        if name is None or record.name.lower() == name.lower():
            return record
    raise AuditError(f"{where} has no audit named {name!r}. {suggestion(name or '', names)}")
