"""Jinja, set up so that users' text is always escaped."""

from pathlib import Path
from typing import Any

import jinja2

from .. import wording

HERE = Path(__file__).parent


def environment(*more_templates: Path) -> jinja2.Environment:
    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader([*more_templates, HERE / "templates"]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    pages.filters.update(figure=wording.figure, plural=wording.plural, shown=wording.shown, percent=_percent, g=_short)
    return pages


def stylesheet() -> str:
    return (HERE / "style.css").read_text(encoding="utf-8")


def _percent(share: float | None) -> str:
    return "n/a" if share is None else f"{share:.1%}"


def _short(value: Any) -> str:
    return "n/a" if value is None else f"{round(value, 4) + 0:.10g}"
