"""An audit's row in `icx_audits`."""

import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import msgspec

from .columns import Column
from .compiler.model import Model
from .compiler.plan import Names, result_names
from .compiler.publication import UNFINISHED, newer_format_query
from .compiler.relations import AUDITS_TABLE
from .compiler.templates import render
from .engines import Reader, Row
from .errors import AuditError, suggestion
from .spec import Spec

# How the source of an audit made by FixOut begins.
SOURCE_MARK = "FixOut's test rows of "
_FACTS = (
    "name, format_version, created_at, source, spec, declared_spec, source_columns, fingerprint, "
    "source_rows, audited_rows, excluded_rows, icx_sql_version, engine_version"
)


@dataclass(frozen=True)
class Headline:
    """What a summary needs, read together because opening a database is slow."""

    metrics: Row
    notices: list[Row]
    # For each protected column: all its unprivileged values together, and its situation tests.
    parity: list[Row]
    situation: list[Row]
    # The attribute and value of each privileged group.
    privileged: list[Row]
    # Someone to look at first: flagged, if anyone is.
    example_id: Any


@dataclass
class Record:
    facts: Row

    @property
    def name(self) -> str:
        return str(self.facts["name"])

    @cached_property
    def spec(self) -> Spec:
        """The spec that ran, with every attribute and range filled in."""
        return msgspec.json.decode(self.facts["spec"], type=Spec)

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
        defaults = {"model": self.model, "spec": self.spec, "r": self.tables(reader)}
        return render(template, reader.dialect, **defaults | context)

    def headline(self, reader: Reader) -> Headline:
        tables = self.tables(reader)
        return Headline(
            reader.rows(f"SELECT * FROM {tables['metrics']}")[0],
            reader.rows(f"SELECT * FROM {tables['notices']} ORDER BY severity DESC, message"),
            reader.rows(f"SELECT * FROM {tables['parity']} WHERE value = '(all)' ORDER BY attribute"),
            reader.rows(f"SELECT * FROM {tables['situation_summary']} ORDER BY attribute"),
            reader.rows(f"SELECT attribute, value FROM {tables['groups']} WHERE privileged AND NOT is_intersection"),
            reader.rows(f"SELECT id FROM {tables['scores']} ORDER BY flagged DESC, id LIMIT 1")[0]["id"],
        )


def read_records(reader: Reader) -> list[Record]:
    if too_new := reader.rows(newer_format_query(reader.dialect)):
        raise AuditError(too_new[0]["message"])
    table = reader.dialect.result_name(AUDITS_TABLE)
    return [
        Record(row)
        for row in reader.rows(f"SELECT {_FACTS} FROM {table} WHERE format_version > {UNFINISHED} ORDER BY name")
    ]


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
