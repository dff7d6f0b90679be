"""Gather what each finding adds to a page that they share: the report, or the site's overview."""

from collections.abc import Callable, Mapping
from typing import Any

import jinja2
from markupsafe import Markup

from ..engines import Row


def sections(templates: jinja2.Environment, data: Mapping[str, Row], **shared: Any) -> Callable[[str], Markup]:
    """`data` has each finding's variables, by its name. The result renders every finding's macro of a given name."""
    existing = templates.list_templates()
    modules = [
        templates.get_template(template).make_module(shared | variables)
        for name, variables in data.items()
        if (template := f"{name}/sections.html") in existing
    ]
    return lambda macro: Markup("").join(getattr(module, macro)() for module in modules if hasattr(module, macro))
