"""A check's scratch tables."""

import secrets
from collections.abc import Iterable, Mapping

from ..compiler.model import Model
from ..compiler.plan import Planner
from ..compiler.steps import Names
from ..engines import Engine


def scratch_names(engine: Engine, prefix: str, known: Mapping[str, str] = {}) -> Names:
    """Names for scratch tables, which start with `prefix`. The `known` tables exist already, and keep their names."""
    # Where scratch tables outlive a session, this name keeps them apart from those of any other check or run.
    dialect = engine.dialect.for_audit(f"check_{secrets.token_hex(8)}")
    engine.claim_scratch(dialect)
    return Names(lambda name: known.get(name) or dialect.scratch_name(f"{prefix}_{name}"))


def planner_for(engine: Engine, model: Model, prefix: str, known: Mapping[str, str] = {}, raw: str = "") -> Planner:
    return Planner(model, engine.dialect, raw, scratch_names(engine, prefix, known))


def execute(engine: Engine, statements: Iterable[str]) -> None:
    for statement in statements:
        engine.rows(statement)
