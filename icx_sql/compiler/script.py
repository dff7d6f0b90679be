"""A whole plan as one script, for a database that has nothing of ours installed."""

from dataclasses import replace
from hashlib import sha256

from ..dialects import DuckDBDialect
from ..version import VERSION
from .layout import Census, Layout, Tuning
from .model import Model
from .plan import Planner, Step, as_sql


def compile_script(model: Model, census: Census, tuning: Tuning, label: str, relation: str, load: str | None) -> str:
    dialect = DuckDBDialect()
    steps = []
    if load:
        relation = dialect.scratch_name("raw")
        steps.append(Step("raw", "table", "The file's cells, as text.", load, dialect.create_scratch(relation, load)))
    planner = Planner(model, dialect, relation)
    steps += [planner.guard(), *planner.prepare()]
    tune = [
        f"SET {key} = {value if value.isalnum() else dialect.string(value)}" for key, value in dialect.search_settings
    ]
    steps.append(Step("tune", "setting", "Run the search as it is written.", "", tune))
    for search in planner.searches():
        layout = Layout(search.attributes, for_any_rows(model, census), model.spec.k, dialect, tuning, 1)
        steps += [*planner.tree(search, layout), *planner.descent(search, layout)]
    steps.append(
        Step("reset", "setting", "Back to the defaults.", "", [f"RESET {key}" for key, _ in dialect.search_settings])
    )
    steps += planner.summarise()
    scratch_names = [
        planner.scratch[step.name] for step in steps if step.kind == "table" and not step.name.endswith("points")
    ]
    finished = dialect.require_scratch(scratch_names)
    steps += [Step("finished", "check", "Stop if a client carried on after an error.", "", finished)]
    steps += [planner.drop_results(), *planner.results()]
    digest = sha256(as_sql(steps).encode()).hexdigest()
    steps += planner.register(label, f"-- The script from `icx-sql compile` whose header gives the digest {digest}")
    steps.append(planner.drop_scratch(steps))

    header = (
        f"-- The audit {model.spec.name}, compiled by icx-sql {VERSION} for {dialect.name}.\n"
        "-- Ranges and levels are found afresh on every run, so it stays exact when the rows change.\n"
        f"-- Digest: {digest}\n"
    )
    opening, closing = ("".join(f"{sql};\n" for sql in part) for part in dialect.script_frame())
    return f"{header}\n{opening}\n{as_sql(steps)}\n{closing}"


def for_any_rows(model: Model, census: Census) -> Census:
    """A script may later meet missing values and rare levels where today's rows have none."""
    every = {attribute.number for attribute in model.attributes}
    return replace(census, with_missing=every if model.spec.missing == "compare" else set(), with_loners=every)
