"""The public functions that run, open and compile an audit."""

from pathlib import Path
from typing import Any

from .compiler.model import Model
from .compiler.plan import Planner
from .dialects import Dialect
from .drafts.drafting import with_attributes
from .engines import DIALECTS, DuckDBStore, Location, Store, is_url, local_store, open_store, warehouse_of
from .errors import AuditError
from .migrations import migrated_audit
from .publication.dbt import dbt_project
from .publication.script import Measured, compile_script
from .results import Audit, warn_of_notices
from .runs import run as runner
from .runs.replacing import check_replacement, erase_replaced_rows, stored_as
from .runs.run import Progress, Run
from .sources.opening import opened
from .sources.resolution import resolve
from .sources.samples import table_like
from .sources.source import Source
from .spec import SpecLike
from .spec.loading import Draft, draft_spec


def audit(
    source: Any,
    spec: SpecLike,
    *,
    table: str | None = None,
    db: Location | None = None,
    schema: str | None = None,
    copy: bool = False,
    name: str | None = None,
    k: int | None = None,
    delta: float | None = None,
    situation: bool | None = None,
    scorecard: bool | None = None,
    threads: int | None = None,
    memory_limit: str | None = None,
    progress: Progress | None = None,
    **reading: Any,
) -> Audit:
    """Find everyone's nearest neighbours in `source`, and score how alike they were treated.

    `source` is a file's path, a pandas, Arrow or Polars table, a DuckDB relation or an Ibis table;
    with `table`, it is a DuckDB file or a warehouse's URL. `spec` is a TOML file's path, a dict or a
    `Spec`; `name`, `k`, `delta`, `situation` and `scorecard` override it. Results go to the DuckDB file `db`.
    Without one, those of a database source stay in that database, in `schema` if it is a warehouse,
    and any others in memory. `copy` fetches a remote table instead. `reading` settles an ambiguous file:
    `sheet`, `header_row`, `encoding`, `decimal`, `date_order` and `first_year`. Bad input raises `AuditError`.
    """
    draft = draft_spec(spec, name=name, k=k, delta=delta, situation=situation, scorecard=scorecard)
    if is_url(db) and db != source:
        raise AuditError("rows_not_in_warehouse")
    warehouse = None if copy else warehouse_of(source, schema)
    if warehouse and (db is None or is_url(db)):
        if threads or memory_limit:
            raise AuditError("limits_are_for_duckdb")
        store: Store = warehouse
    elif schema or is_url(db):
        raise AuditError("schema_is_for_warehouse" if schema else "copy_needs_local_db")
    else:
        store = local_store(source, table, db, threads=threads, memory_limit=memory_limit)
    if progress:
        progress("Reading the source", 0.0)
    with opened(store, source, table, reading, draft) as (engine, rows):
        model = resolve(engine, rows, with_attributes(engine, rows, draft))
        earlier = stored_as(engine, store, model.spec.name)
        if name is None:
            check_replacement(store, earlier, model, rows.label)
        Run(engine, rows, model, progress).complete()
        result = Audit(store, engine, model.spec.name)
    erase_replaced_rows(store, earlier, result._record)
    warn_of_notices(result)
    return result


def open_audit(db: Location, name: str | None = None, *, schema: str | None = None) -> Audit:
    """An audit that was stored earlier, in a DuckDB file or a warehouse. `name` picks one where there are several."""
    origin = open_store(db, schema)
    store, record = migrated_audit(origin, name)
    with store.reading() as engine:
        return Audit(store, engine, record.name, origin)


def compile_sql(
    source: Location,
    spec: SpecLike,
    *,
    table: str | None = None,
    name: str | None = None,
    dialect: str | None = None,
    schema: str | None = None,
    plain: bool = False,
    **reading: Any,
) -> str:
    """A script that builds the audit's tables with nothing but the database, and can be rerun as rows change.

    `dialect` is by default the source's own. For another, the source is a sample of the warehouse's `table`.
    `plain` compares all pairs, as the method defines it: the same results, for reading and for small tables.
    """
    model, measured, rows, target = _compilable(source, draft_spec(spec, name=name), table, dialect, schema, reading)
    relation = target.scratch_name("raw") if rows.load else rows.standalone or rows.relation
    return compile_script(Planner(model, target, relation), measured, runner.TUNING, rows.label, rows.load, plain)


def export_dbt(
    source: Location,
    spec: SpecLike,
    *,
    table: str | None = None,
    name: str | None = None,
    dialect: str | None = None,
    schema: str | None = None,
    ref: str | None = None,
    **reading: Any,
) -> dict[str, str]:
    """The files of a dbt project that builds the audit, by path."""
    draft = draft_spec(spec, name=name)
    model, measured, _, target = _compilable(source, draft, table, dialect, schema, reading, in_table=True)
    return dbt_project(model, target, measured, runner.TUNING, table or _stem(source), ref)


def _compilable(
    source: Location,
    draft: Draft,
    table: str | None,
    dialect: str | None,
    schema: str | None,
    reading: dict[str, Any],
    in_table: bool = False,
) -> tuple[Model, Measured, Source, Dialect]:
    if dialect is not None and dialect not in DIALECTS:
        raise AuditError("no_such_dialect", dialect=dialect, known=list(DIALECTS))
    warehouse = warehouse_of(source, schema)
    in_table |= dialect not in (None, "duckdb")
    is_sample = in_table and not warehouse and Path(source).suffix.lower() not in (".duckdb", ".db", ".ddb")
    store, source_table = warehouse or DuckDBStore(None), None if is_sample else table
    with opened(store, source, source_table, reading, draft, for_script=not in_table) as (engine, rows):
        if rows.is_sheet and not in_table:
            raise AuditError("no_script", source=rows.label)
        model = resolve(engine, rows, with_attributes(engine, rows, draft), rows_may_change=True)
        run = Run(engine, rows, model)
        if is_sample:
            model = table_like(engine, rows, model)
        elif in_table:
            # A warehouse's rows have no order to keep.
            model.keeps_row_order = False
        measured = run.measure()
        if is_sample:
            model.use_units(run.model.scale.mean_size)
        target = DIALECTS[dialect or engine.dialect.name](schema)
    if schema and not target.takes_schema:
        raise AuditError("schema_is_for_warehouse")
    if in_table and model.id is None:
        raise AuditError("needs_id")
    if is_sample or not isinstance(engine.dialect, type(target)):
        rows.load = None
        rows.label = table or _stem(source)
        rows.standalone = target.table_name(rows.label)
    return model, measured, rows, target


def _stem(source: Location) -> str:
    return Path(source).name.split(".")[0]
