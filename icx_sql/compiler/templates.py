"""Render the SQL templates in `sql/` and in the findings' packages. `sql/README.md` says what a template can use."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache, partial
from importlib.resources import files
from types import SimpleNamespace
from typing import Any

import jinja2
from jinja2.runtime import Context

from ..dialects import DuckDBDialect, ReaderDialect
from .notices import notice

# A longer chain of terms would overflow an engine's parser, so it is bracketed in parts.
LONGEST_CHAIN = 32
_LOADER = jinja2.FileSystemLoader([str(files("icx_sql.sql")), str(files("icx_sql") / "findings")])
DialectClass = Callable[[], ReaderDialect]


def render(template: str, dialect: ReaderDialect, **context: Any) -> str:
    kind: DialectClass = type(dialect)
    text = _environment(kind).get_template(f"{template}.sql").render(d=dialect, **context)
    return dialect.finish(text.strip())


@cache
def purpose(template: str) -> str:
    """The comment that opens a template."""
    text = _LOADER.get_source(jinja2.Environment(), f"{template}.sql")[0]
    return re.sub(r"\s+", " ", text[text.index("{#") + 2 : text.index("#}")]).strip()


@cache
def attribute_kind(name: str, dialect: DialectClass = DuckDBDialect) -> SimpleNamespace:
    """The settings and macros of a file in `sql/kinds/`. It takes any that it lacks from the kind it is compared as."""
    own = vars(_environment(dialect).get_template(f"kinds/{name}.sql").module)
    inherited = {} if own["compared_as"] == name else vars(attribute_kind(own["compared_as"], dialect))
    return SimpleNamespace(**inherited | own)


class CompiledTemplates(jinja2.FileSystemBytecodeCache):
    def dump_bytecode(self, bucket: Any) -> None:
        # The cache only saves time, so a full disk is no reason to stop.
        with suppress(OSError):
            super().dump_bytecode(bucket)


@cache
def _environment(dialect: DialectClass) -> jinja2.Environment:
    """One for each dialect, so that a file of macros is loaded once and needs no context from its importer."""
    environment = jinja2.Environment(
        loader=_LOADER,
        bytecode_cache=CompiledTemplates(pattern="icx_sql_%s.cache"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.globals.update(
        d=dialect(),
        notice=notice,
        kind_of=lambda field: attribute_kind(field.attribute_kind, dialect),
        sum_over=partial(_over, "\n    + "),
        bits_over=partial(_over, " | "),
        any_over=partial(_over, " OR "),
        union_over=lambda items, caller: "UNION ALL\n".join(map(caller, items)),
        concatenation_over=lambda items, first, caller: dialect().concatenated(
            [first, *(caller(item).strip() for item in items)]
        ),
    )
    environment.filters.update(sql=_literal, name=_identifier, values=_values, summed=_summed)
    # As in dbt, any template can call any macro. With shared globals, a macro can call those that are loaded later.
    for name in environment.list_templates(filter_func=lambda name: "/formulas/" in name):
        module = environment.get_template(name).make_module(environment.globals, shared=True)
        environment.globals.update({key: macro for key, macro in vars(module).items() if not key.startswith("_")})
    return environment


# With the context as an argument, Jinja cannot work a filter out in advance and cache one dialect's spelling.
@jinja2.pass_context
def _literal(context: Context, value: str | bool | float | None) -> str:
    dialect: ReaderDialect = context["d"]
    if value is None:
        return "NULL"
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    return dialect.string(value) if isinstance(value, str) else dialect.number(value)


@jinja2.pass_context
def _identifier(context: Context, name: str) -> str:
    dialect: ReaderDialect = context["d"]
    return dialect.quote(name)


@jinja2.pass_context
def _values(context: Context, rows: Iterable[Iterable[Any]], numbered: bool = False) -> str:
    """Rows of literals, in which an integer stays an integer. `numbered` puts each row's place, from 1, in front."""
    rows = [(place, *row) for place, row in enumerate(rows, start=1)] if numbered else rows
    lines = (", ".join(str(value) if type(value) is int else _literal(context, value) for value in row) for row in rows)
    return "(VALUES\n" + ",\n".join(f"    ({line})" for line in lines) + "\n  )"


def _over(operator: str, items: Iterable[Any], caller: Callable[[Any], str]) -> str:
    """The body of a `call` block for each item, joined by an operator."""
    return _chain([caller(item).strip() for item in items], operator)


def _summed(block: str) -> str:
    """The sum of a block's lines. An indented line continues the one before."""
    return _chain(re.split(r"\n(?! )", block.strip()), "\n    + ")


def _chain(terms: list[str], operator: str) -> str:
    if len(terms) > LONGEST_CHAIN:
        starts = range(0, len(terms), LONGEST_CHAIN)
        terms = [_chain(terms[start : start + LONGEST_CHAIN], operator) for start in starts]
    return f"({operator.join(terms) or 0})"
