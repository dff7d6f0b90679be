"""Render the templates in `sql/`."""

import re
from functools import cache
from importlib.resources import files
from typing import Any

import jinja2
from jinja2.runtime import Context

from ..dialects import Dialect


@jinja2.pass_context
def _literal(context: Context, value: str | float) -> str:
    dialect: Dialect = context["d"]
    return dialect.string(value) if isinstance(value, str) else dialect.number(value)


@jinja2.pass_context
def _identifier(context: Context, name: str) -> str:
    dialect: Dialect = context["d"]
    return dialect.quote(name)


def _combined(terms: list[str], operator: str, gap: str = " ") -> str:
    # A chain of hundreds of terms would overflow an engine's parser, so long ones are grouped.
    if len(terms) > 32:
        terms = [_combined(terms[start : start + 32], operator, gap) for start in range(0, len(terms), 32)]
    return "(" + f"{gap}{operator} ".join(terms) + ")"


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(str(files("icx_sql.sql"))),
        bytecode_cache=jinja2.FileSystemBytecodeCache(pattern="icx_sql_%s.cache"),
        extensions=["jinja2.ext.do"],
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters.update(
        sql=_literal, name=_identifier, combined=_combined, summed=lambda terms: _combined(terms, "+", "\n    ")
    )
    return environment


def render(template: str, dialect: Dialect, **context: Any) -> str:
    return dialect.finish(_environment().get_template(f"{template}.sql").render(d=dialect, **context).strip())


@cache
def purpose(template: str) -> str:
    """The comment that opens a template."""
    text = (files("icx_sql.sql") / f"{template}.sql").read_text(encoding="utf-8")
    return re.sub(r"\s+", " ", text[text.index("{#") + 2 : text.index("#}")]).strip()
