"""A whole plan as one script, for a database that has nothing of ours installed."""

from dataclasses import replace
from hashlib import sha256

from ..version import VERSION
from .layout import Census, Layout, Tuning
from .plan import Planner, Step, as_sql
from .publication import Publication
from .relations import RELATIONS


def compile_script(planner: Planner, census: Census, tuning: Tuning, label: str, load: str | None) -> str:
    dialect, name, publication = planner.dialect, planner.spec.name, Publication(planner, label)
    probes = dialect.probes(name, RELATIONS)
    guard = Step("ownership", "register", "Stop if a name is taken.", "", probes) if probes else publication.guard()
    steps = []
    if load:
        steps.append(
            Step("raw", "table", "The file's cells.", load, dialect.create_scratch(planner.scratch["raw"], load))
        )
    tune = [dialect.setting(*pair) for pair in dialect.search_settings]
    steps += [*planner.prepare(), Step("tune", "setting", "Run the search as it is written.", "", tune)]
    steps += searches(planner, census, tuning)
    steps.append(
        Step("reset", "setting", "Back to the defaults.", "", [f"RESET {k}" for k, _ in dialect.search_settings])
    )
    steps += planner.summarise()
    made = [planner.scratch[step.name] for step in steps if step.kind == "table" and not step.name.endswith("points")]
    steps.append(
        Step("finished", "check", "Stop if a client carried on after an error.", "", dialect.require_scratch(made))
    )
    steps += publication.replacement(guard)
    if not dialect.transactional:
        staged = [Step(f"new_{relation}", "table", "", "", []) for relation in RELATIONS]
        steps.insert(0, replace(planner.drop_scratch(steps + staged), purpose="Clear what a failed run left."))
    digest = sha256(as_sql(steps).encode()).hexdigest()
    steps.append(publication.register(f"-- The script from `icx-sql compile` whose header gives the digest {digest}"))
    steps.append(planner.drop_scratch(steps))

    header = (
        f"-- The audit {name}, compiled by icx-sql {VERSION} for {dialect.name}.\n"
        "-- Ranges and levels are found afresh on every run, so it stays exact when the rows change.\n"
        f"-- Digest: {digest}\n"
    )
    opening, closing = ("".join(f"{sql};\n" for sql in part) for part in dialect.script_frame())
    return f"{header}\n{opening}\n{as_sql(step for step in steps if step.statements)}\n{closing}"


def searches(planner: Planner, census: Census, tuning: Tuning) -> list[Step]:
    """For any rows: later ones may have missing values and rare levels where today's have none."""
    every = {attribute.number for attribute in planner.model.attributes}
    census = replace(census, with_missing=every if planner.spec.missing == "compare" else set(), with_loners=every)
    steps = []
    for search in planner.searches():
        layout = Layout(search.attributes, census, planner.spec.k, planner.dialect, tuning, 1)
        steps += [*planner.tree(search, layout), *planner.descent(search, layout)]
    return steps
