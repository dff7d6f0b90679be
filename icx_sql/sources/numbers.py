"""Find how numbers are written in a column that also holds the spec's listed values, or that stays text."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from ..columns import Column, Reading
from ..compiler.listed import keys_of, missing_values_of
from ..compiler.templates import render
from ..engines import Engine
from ..spec import Label
from ..spec.types import ReadOptions
from .conventions import Conventions, survey_further
from .source import Source
from .survey import survey


def without_listed(engine: Engine, source: Source, listed: Mapping[str, Sequence[Label]]) -> Source:
    """The source with these values of its text columns emptied."""
    texts = [column.name for column in source.columns if column.kind == "text" and listed.get(column.name)]
    if not texts:
        return source
    context = {"columns": source.columns, "keys": {name: keys_of(listed[name]) for name in texts}}
    query = render("sources/unlisted", engine.dialect, relation=source.relation, **context)
    return replace(source, relation=f"({query}) AS unlisted")


def band_readings(conventions: Conventions, source: Source, typed: list[Column]) -> dict[str, Reading]:
    """For each protected column that has `edges` and is stored as text. Its notices join those of `conventions`."""
    engine, spec = conventions.engine, conventions.spec
    texts = {column.name for column in typed if column.kind == "text"}
    listed = {
        name: [*missing_values_of(spec, name), *p.unknown, *(v for values in p.groups.values() for v in values)]
        for name, p in spec.protected.items()
        if p.edges and name in texts
    }
    if not listed:
        return {}
    settled = ReadOptions(decimal=conventions.mark, date_order=conventions.order)  # type: ignore[arg-type]
    plain = replace(without_listed(engine, source, listed), options=source.options.over(settled))
    columns = [column for column in source.columns if column.name in listed]
    contents = survey(engine, plain.relation, columns)
    survey_further(engine, plain, contents, listed)
    own = Conventions(engine, plain, spec, contents, amounts=listed)
    found = {column.name: own.widened(own.amount(column, may_be_compact_dates=False)) for column in columns}
    conventions.notices += own.notices
    return found
