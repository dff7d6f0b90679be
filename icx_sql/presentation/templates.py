"""Jinja, set up so that users' text is always escaped."""

import re
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from ..compiler.templates import CompiledTemplates
from ..grammar import plural
from . import amounts, outcomes
from .charts import axis_end, place
from .formatting import figure, percent, ratio, shown

_SHARED, _FINDINGS = Path(__file__).with_name("html"), Path(__file__).parents[1] / "findings"


@cache
def environment(*more_templates: Path) -> jinja2.Environment:
    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader([*more_templates, _SHARED, _FINDINGS]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        bytecode_cache=CompiledTemplates(pattern="icx_sql_%s.cache"),
    )
    pages.filters.update(figure=figure, plural=plural, shown=shown, percent=percent, g=_short, ratio=ratio)
    pages.filters.update(points=_points, signed=_signed, p_value=_p_value, wrappable=_wrappable)
    pages.filters.update(axis_end=axis_end, place=place)
    pages.globals.update(outcomes=outcomes, amount_words=amounts)
    return pages


def stylesheet() -> str:
    return "".join((_SHARED / name).read_text(encoding="utf-8") for name in ("style.css", "print.css"))


def _short(value: Any) -> str:
    # Adding 0 turns -0.0 into 0.0.
    return "n/a" if value is None else f"{round(value, 4) + 0:.10g}"


def _points(difference: float | None) -> str:
    """A difference of two shares, in percentage points."""
    return "n/a" if difference is None else outcomes.signed_hundredths(difference)


def _signed(value: float | None, decimals: int = 2) -> str:
    return "n/a" if value is None else f"{round(value, decimals) + 0:+,.{decimals}f}"


def _p_value(chance: float | None) -> str:
    """One that is just under the level of a verdict must not read as that level."""
    if chance is None:
        return "n/a"
    return "<0.001" if chance < 0.001 else "<0.05" if 0.0495 <= chance < 0.05 else f"{chance:.3f}"


def _wrappable(name: str) -> str:
    """A browser takes a long name with underscores for one word, and would break it anywhere."""
    if not re.search(r"\w{21}", name):
        return name
    return Markup('<span title="{}">{}</span>').format(name, Markup("_<wbr>").join(name.split("_")))
