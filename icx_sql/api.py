"""The functions that the package exports."""

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from . import runner
from .compiler.script import compile_script
from .engines import DuckDBStore, Engine
from .errors import AuditWarning
from .reading.opening import open_source
from .reading.resolution import resolve
from .reading.source import Source
from .results import Audit
from .runner import Progress, Run
from .spec import SpecLike
from .spec.loading import draft_spec

Location = str | os.PathLike[str]


def audit(
    source: Any,
    spec: SpecLike,
    *,
    table: str | None = None,
    db: Location | None = None,
    name: str | None = None,
    k: int | None = None,
    delta: float | None = None,
    situation: bool | None = None,
    threads: int | None = None,
    memory_limit: str | None = None,
    progress: Progress | None = None,
) -> Audit:
    """Find everyone's nearest neighbours in `source`, and score how alike they were treated.

    `source` is a file's path, a pandas, Arrow or Polars table, a DuckDB relation or an Ibis table;
    with `table`, it is a DuckDB file. `spec` is a TOML file's path, a dict or a `Spec`; `name`, `k`,
    `delta` and `situation` override it. Results go to the DuckDB file `db`. Without one, those of a
    database source stay in that database, and any others in memory. Bad input raises `AuditError`.
    """
    draft = draft_spec(spec, name=name, k=k, delta=delta, situation=situation)
    in_source = db is None and table is not None and isinstance(source, str | os.PathLike)
    store = DuckDBStore(source if in_source else db, threads, memory_limit)
    if progress:
        progress("Reading the source", 0.0)
    with opened(store, source, table) as (engine, rows):
        model = resolve(engine, rows, draft)
        Run(engine, rows, model, progress).complete()
        result = Audit(store, engine, model.spec.name)
    for notice in result._headline.notices:
        if notice["severity"] == "warning":
            warnings.warn(notice["message"], AuditWarning, stacklevel=2)
    return result


def open_audit(db: Location, name: str | None = None) -> Audit:
    """An audit that was stored earlier. `name` picks one where there are several."""
    store = DuckDBStore(db)
    with store.reading() as engine:
        return Audit(store, engine, name)


def compile_sql(source: Location, spec: SpecLike, *, table: str | None = None, name: str | None = None) -> str:
    """A script that builds the audit's tables with nothing but the database, and can be rerun as rows change."""
    draft = draft_spec(spec, name=name)
    with opened(DuckDBStore(None), source, table) as (engine, rows):
        model = resolve(engine, rows, draft, rows_may_change=True)
        census = Run(engine, rows, model).prepare()
    return compile_script(model, census, runner.TUNING, rows.label, rows.standalone or rows.relation, rows.load)


@contextmanager
def opened(store: DuckDBStore, source: Any, table: str | None) -> Iterator[tuple[Engine, Source]]:
    with store.writing() as engine, engine.working(), open_source(engine, source, table) as rows:
        yield engine, rows
