"""The functions that list, remove and erase a database's audits."""

import shlex
from collections.abc import Callable, Mapping, Set
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from .compiler.steps import Step
from .compiler.tables import AUDITS_TABLE, ResultTable
from .engines import Engine, Location, Row, Store, Warehouse, open_store
from .errors import AuditError
from .findings import TABLES
from .findings.gaps.tally import verdict_counts
from .findings.repairs.queries import own_repair_tables, repair_name
from .migrations import migrated
from .reviews.attachment import current_evidence
from .reviews.evidence import Evidence
from .reviews.log import Reviews
from .snapshot_files import erase_from_snapshot
from .storage.ownership import foreign_tables
from .storage.record import Record, choose_record, stored_records
from .storage.site_files import forget_runs

_LISTED = ("name", "created_at", "source", "source_rows", "audited_rows", "format_version", "icx_sql_version")


@dataclass
class Removal:
    """What removing an audit takes, and what it leaves."""

    audits: list[str]
    # The kind of each table and view, by its name, in the order in which they are dropped.
    relations: dict[str, str] = field(default_factory=dict)
    # Tables and views that have the name of one of the audit's, but that it did not create.
    kept: list[str] = field(default_factory=list)
    # The FixOut run whose own tables go too, if any do.
    fixout_run: str | None = None


def list_audits(db: Location, *, schema: str | None = None) -> list[Row]:
    """The audits in a DuckDB file or a warehouse, by name: when each ran, on what, its consistency and its verdicts."""
    store = open_store(db, schema)
    with store.reading() as engine:
        records = stored_records(engine, store.label)
    with migrated(store, records, with_rows=False).reading() as engine:
        return [_listed(engine, record) for record in records]


def remove_audit(
    db: Location, name: str, *, schema: str | None = None, confirm: Callable[[Removal], bool] | None = None
) -> Removal | None:
    """Drop an audit, and erase its rows from the database's file and from the files that icx-sql keeps beside it.

    Its reviews keep their status, note, author and time. Its source, exports and reports are not touched.
    A FixOut run's own tables go with the audit of its ensemble, and `N_fixout` names the whole run.
    `confirm` is shown what will go. If it returns False, nothing is removed, and the result is None.
    """
    store = open_store(db, schema)
    # No lock is held while someone thinks about the question.
    with store.reading() as engine:
        try:
            shown = _named(engine, store.label, name)
        except AuditError as error:
            raise AuditError(f"{error} If a removal was cut short, `icx-sql purge` erases what it left.") from None
        planned = _plan(engine, shown)
    if confirm and not confirm(planned):
        return None
    with store.erasing() as engine:
        engine.check_writable()
        reviewed: dict[int, Evidence] = {}
        for record in shown:
            # An audit that has lost a table must still be removed. Its reviews then go by what they stored.
            with suppress(AuditError, *engine.failures):
                reviewed |= current_evidence(engine, record, Reviews(store.home or Path()))
        with engine.publishing():
            records = _named(engine, store.label, name)
            if records != shown:
                raise AuditError(f"The audit {name!r} has just been run again, so nothing was removed.")
            removal, dialect = _plan(engine, records), engine.dialect
            statements = [sql for table, kind in removal.relations.items() for sql in dialect.drop_result(kind, table)]
            # The rows go last, so that a removal which stops halfway on Spark can be repeated.
            statements += [dialect.unregister(dialect.result_name(AUDITS_TABLE), audit) for audit in removal.audits]
            with engine.explaining("Cannot drop what a crashed run left"):
                for audit in removal.audits:
                    engine.claim_scratch(dialect.for_audit(audit))
            engine.run(Step("remove", "drop", "Remove the audit.", "", statements))
        _erase(store, engine, {audit.lower() for audit in removal.audits}, reviewed)
    return removal


def purge(db: Location, *, schema: str | None = None) -> None:
    """Erase whatever is left of audits that the database no longer has."""
    store = open_store(db, schema)
    with store.erasing() as engine:
        _erase(store, engine, None, {})


def _erase(store: Store, engine: Engine, removed: Set[str] | None, reviewed: Mapping[int, Evidence]) -> None:
    """`removed` has names in lower case. None stands for every audit that is not there."""
    home, records = store.home or Path(), stored_records(engine, store.label)
    present, reviews = {record.name.lower() for record in records}, Reviews(home)

    def forget_reviewed() -> None:
        for audit in reviews.audits() - present if removed is None else reviews.audits() & removed:
            reviews.forget(audit, reviewed)

    # The reviews follow the snapshot, from which a site could still add to them. One failure does not stop the rest.
    problems: list[str] = []
    for erase in (
        partial(erase_from_snapshot, home, records),
        forget_reviewed,
        partial(forget_runs, home, present, removed),
        engine.erase_dropped,
    ):
        try:
            erase()
        except (AuditError, OSError) as error:
            problems.append(str(error))
        except KeyboardInterrupt:
            problems.append("Erasing them was interrupted.")
            break
    if problems:
        done = "The audit's tables are dropped, but some of its values remain. " if removed else ""
        schema = ["--schema", store.schema] if isinstance(store, Warehouse) and store.schema else []
        command = shlex.join(["icx-sql", "purge", store.address, *schema])
        raise AuditError(f"{done}{' '.join(problems)} To try again, run: {command}")


def _listed(engine: Engine, record: Record) -> Row:
    try:
        metrics = engine.rows(f"SELECT * FROM {record.tables(engine)['metrics']}")
    except engine.failures:
        # An audit whose table is lost, or replaced by another, must still be listed, so that it can be removed.
        metrics = []
    verdicts: Row
    try:
        verdicts = verdict_counts(engine, record)
    except engine.failures:
        verdicts = {"verdicts": {}, "verdicts_by": {}, "by_old_method": False}
    return {
        **{key: record.facts[key] for key in _LISTED},
        "outcome": record.spec.outcome.column,
        "protected": list(record.spec.protected),
        "k": record.spec.k,
        **{key: metrics[0].get(key) if metrics else None for key in ("consistency", "chance_consistency", "licc")},
        **verdicts,
        "fixout_run": _run_of(record),
    }


def _run_of(record: Record) -> str | None:
    return f"{name}_fixout" if (name := repair_name(record)) else None


def _named(engine: Engine, label: str, name: str) -> list[Record]:
    """The audit of this name, or else the audits of the FixOut run of this name."""
    records = stored_records(engine, label)
    return (
        [record for record in records if record.name == name]
        or [record for record in records if record.name.lower() == name.lower()][:1]
        or [record for record in records if (_run_of(record) or " ").lower() == name.lower()]
        or [choose_record(records, name, label)]
    )


def _plan(engine: Engine, records: list[Record]) -> Removal:
    removal = Removal([record.name for record in records])

    def take(owner: str, relations: dict[str, ResultTable]) -> None:
        foreign = foreign_tables(engine, owner, list(relations))
        removal.kept += foreign
        # Each view reads only the relations before it.
        removal.relations |= {table: info.kind for table, info in reversed(relations.items()) if table not in foreign}

    for record in records:
        take(record.name, {f"{record.name}_{relation}": table for relation, table in TABLES.items()})
        if (run := _run_of(record)) and (tables := own_repair_tables(record)):
            removal.fixout_run = run
            take(run, tables)
    return removal
