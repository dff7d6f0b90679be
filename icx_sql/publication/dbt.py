"""A plan as a dbt project: a model for each step, and a test for each check."""

import json
import re
from collections.abc import Iterator
from typing import Any

from ..compiler.model import Model
from ..compiler.plan import Planner
from ..compiler.steps import Names, Step
from ..compiler.tables import AUDITS_TABLE
from ..dialects import Dialect
from ..errors import AuditError
from ..findings import TABLES
from ..version import VERSION
from .replacement import Publication
from .script import Measured, pruned_searches, validity

# Marks each end of a piece of dbt's own Jinja while the SQL is rendered. No spec or name can contain it.
_EDGE = "\0"
_KEYED = ("individuals", "scores", "flagged", "excluded")


def dbt_project(model: Model, dialect: Dialect, measured: Measured, table: str, ref: str | None) -> dict[str, str]:
    """Its files by path. They read the model `ref`, or else `table` as a source."""
    name, (*schema, identifier) = model.spec.name.lower(), table.split(".")
    if not re.fullmatch(r"[a-z_]\w*", name, re.ASCII):
        raise AuditError("bad_dbt_name", name=name)
    origin = f"ref({ref!r})" if ref else f"source('{name}_input', 'decisions')"
    scratch, results = Names(lambda step: _ref(f"{name}_work_{step}")), Names(lambda step: _ref(f"{name}_{step}"))
    planner = Planner(model, dialect, f"{_EDGE}{{{{ {origin} }}}}{_EDGE}", scratch)
    planner.use(measured.scorecard)
    planner.refer_to(measured.references)
    publication, files = Publication(planner, ref or table), {}

    def write(path: str, step: Step, after: list[str], **config: Any) -> None:
        arguments = ", ".join(f"{key}={value!r}" for key, value in config.items())
        lines = [f"{{{{ config({arguments}) }}}}"] if config else []
        lines += [f"-- depends_on: {_jinja(model)}" for model in after]
        files[path] = "\n".join([*lines, _jinja(f"-- {step.purpose}\n{step.select}\n")])

    session = [dialect.setting(*pair) for pair in dialect.session_settings]
    # Shared settings would reach every model that runs at the same time.
    tuned = session if dialect.shares_settings else session + [dialect.setting(*p) for p in dialect.search_settings]
    analyse = dialect.analyse("{{ this }}")
    searching = pruned_searches(planner, measured)
    for step in (*planner.prepare(), *searching, *planner.summarise()):
        if step.kind == "check":
            write(f"tests/{name}/{name}_{step.name}.sql", step, [])
        elif step.kind != "drop":
            # dbt skips whatever depends on a model whose test fails.
            gate = [scratch["notices"]] if step.name == "profiles" else []
            settings = {"pre_hook": tuned if step in searching else session, "post_hook": analyse}
            config = {"materialized": "view"} if step.kind == "view" else {"materialized": "table", **settings}
            write(f"models/{name}/work/{name}_work_{step.name}.sql", step, gate, **config)
    for relation, info in TABLES.items():
        step = publication.result(relation, results)
        write(f"models/{name}/{name}_{relation}.sql", step, [scratch["scores"]], materialized=info.kind.lower())

    # This gives the list of audits the same schema and quoting as the model.
    register = f"{{{{ this.replace_path(identifier='{AUDITS_TABLE}') }}}}"
    own_row = "SELECT * FROM {{ this }}"
    hooks = dialect.create_register(register, own_row, "icx-sql: one row for each audit.")
    hooks += dialect.replace_registered(register, model.spec.name, own_row)
    row = publication.register(f"-- The dbt models named {name}_*")
    write(f"models/{name}/{name}_record.sql", row, [results[r] for r in TABLES], materialized="table", post_hook=hooks)

    properties: dict[str, Any] = {"version": 2, "models": list(_described(name))}
    if not ref:
        located = {"schema": schema[-1] if schema else "{{ target.schema }}", "quoting": {"identifier": True}}
        located |= {"database": schema[0]} if len(schema) > 1 else {}
        properties["sources"] = [
            {"name": f"{name}_input", **located, "tables": [{"name": "decisions", "identifier": identifier}]}
        ]
    # JSON is YAML.
    files[f"models/{name}/schema.yml"] = json.dumps(properties, indent=2) + "\n"
    files["dbt_project.yml"] = (
        f"# Written by icx-sql {VERSION}.\n{validity(measured, '#')}"
        f"name: icx_{name}\nconfig-version: 2\nprofile: default\n"
    )
    return files


def _ref(model: str) -> str:
    return f"{_EDGE}{{{{ ref('{model}') }}}}{_EDGE}"


def _jinja(sql: str) -> str:
    """Only what lies between edges is Jinja. Braces in users' text stay text."""
    parts = sql.split(_EDGE)
    return "".join(part if n % 2 else re.sub(r"\{(?=[{%#])", "{{ '{' }}", part) for n, part in enumerate(parts))


def _described(name: str) -> Iterator[dict[str, Any]]:
    for relation, info in TABLES.items():
        columns: dict[str, dict[str, Any]] = {key: {"description": c.meaning} for key, c in info.columns.items()}
        if "flagged" in columns:
            columns["flagged"]["data_tests"] = ["not_null"]
        if relation in _KEYED:
            columns["id"]["data_tests"] = ["unique", "not_null"]
        if relation == "neighbours":
            known = {"relationships": {"arguments": {"to": f"ref('{name}_scores')", "field": "id"}}}
            columns["neighbour_id"]["data_tests"] = ["not_null", known]
        listed = [{"name": column, **entry} for column, entry in columns.items()]
        yield {"name": f"{name}_{relation}", "description": info.description, "columns": listed}
