"""Define similarity, run the audit, and watch it."""

import re
from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from icx_sql import AuditError, Spec
from icx_sql.columns import Column
from icx_sql.demo import DEMOS, demo_files
from icx_sql.engines import DuckDBStore
from icx_sql.reading.opening import opened
from icx_sql.reading.options import read_options
from icx_sql.spec import load_spec
from icx_sql.starter import starting_model

from ..similarity import TYPES, filled_form, typed_spec
from ..tables import levels_of, preview
from ..views import Download, Missing, Page, Visit, see_other
from ..workspace import Job
from .uploading import choose, data_file, reading_of, without_folder

Levels = Callable[[Column], list[str] | None]


def define_for_audit(visit: Visit) -> Any:
    record, model = visit.record, visit.record.model
    individuals = record.tables(visit.reader)["individuals"]

    def levels(column: Column) -> list[str] | None:
        return levels_of(visit.reader, individuals, column, model.stored_name(column.name))

    return _define(visit, record.declared_spec, model.columns, levels, {"rows_of": record.name}, None)


def define_for_data(visit: Visit) -> Any:
    path, query, key = data_file(visit), visit.query, visit.path["data"]
    positives = [value for value in query.all("positive") if value.strip()]
    if not query.get("outcome") or not positives:
        return choose(visit, ("Choose the column of decisions, and at least one positive value.",))
    choices: dict[str, Any] = {
        "id": query.get("id") or None,
        "outcome": {"column": query.get("outcome"), "positive": positives},
        "protected": {column: {} for column in query.all("protected")},
    }
    if query.get("truth"):
        choices["truth"] = {"column": query.get("truth"), "positive": query.get("truth_positive").strip() or None}
    reading = reading_of(visit)
    try:
        with without_folder(path), opened(DuckDBStore(None), path, None, reading) as (engine, source):
            model = starting_model(engine, source, choices)
    except AuditError as error:
        return choose(visit, error.problems)

    spec = replace(model.spec, name=re.sub(r"\W+", "_", path.name.split(".")[0], flags=re.A)[:32].strip("_") or "audit")
    if key in DEMOS and (demo := load_spec(demo_files(key)[1])).outcome.column == spec.outcome.column:
        spec = replace(
            spec,
            attributes={name: a for name, a in (demo.attributes or {}).items() if name not in spec.protected},
            protected={name: demo.protected.get(name, group) for name, group in spec.protected.items()},
        )
    levels = preview(path, read_options(reading)).levels
    order = {"source": path.name, **reading}
    return _define(visit, spec, model.columns, lambda column: levels[column.name], order, path.parent)


def _define(
    visit: Visit, base: Spec, every_column: list[Column], levels: Levels, order: dict[str, Any], folder: Path | None
) -> Any:
    columns = [column for column in every_column if column.name not in (base.id, base.outcome.column)]
    jobs = visit.site.workspace.jobs if visit.site.workspace else {}
    taken = {*visit.site.audits, *(job.name.lower() for job in jobs.values() if job.state == "running")}
    here = {key: values for key, values in visit.query.values.items() if key != "job"}
    parts = ["-", "data", visit.path["data"]] if folder else [visit.record.name]
    url = visit.urls.page(*parts, "similarity", **here)
    errors: tuple[str, ...] = ()

    if visit.posted:
        form = visit.form
        try:
            spec = typed_spec(form, base, columns)
            if form.get("action") == "download":
                return Download(iter([spec.to_toml()]), f"{spec.name}.toml", "application/toml")
            if spec.name.lower() in taken:
                raise AuditError(f"name: there is already an audit called {spec.name!r}. Choose another name.")
            visit.workspace.start(job := Job(spec.name, url, form), order | {"spec": spec.to_dict()}, folder)
            return see_other(visit.urls.page("-", "run", job.id))
        except AuditError as error:
            errors = error.problems
    elif visit.author and (failed := jobs.get(visit.query.get("job"))):
        form, errors = failed.form, tuple(failed.errors)
    else:
        stem = re.sub(r"_\d{1,2}$", "", base.name) if base.name.lower() in taken else base.name
        names = (f"{stem[:32]}_{number}" if number > 1 else stem for number in count(1))
        fresh = replace(base, name=next(name for name in names if name.lower() not in taken))
        form = filled_form(fresh, columns, {column.name: levels(column) for column in columns})

    fields = {key: values for key, values in form.values.items() if not key.endswith("token")}
    data = {"columns": [column.name for column in columns], "fields": fields, "errors": errors}
    extras = {"form": form, "types": TYPES, "base": base, "url": url}
    return Page("similarity.html", data, 400 if errors and visit.posted else 200, extras)


def progress(visit: Visit) -> Any:
    job = visit.workspace.jobs.get(visit.path["job"])
    if job is None:
        raise Missing("There is no such run. If the site was restarted, look in the list of audits.")
    if job.state == "done" and not visit.wants_json:
        return see_other(visit.urls.page(job.name))
    if job.state == "failed" and not visit.wants_json:
        return see_other(f"{job.form_url}{'&' if '?' in job.form_url else '?'}job={job.id}")
    return Page(
        "progress.html",
        {"job": {key: getattr(job, key) for key in ("name", "state", "stage", "share", "warning", "errors")}},
    )
