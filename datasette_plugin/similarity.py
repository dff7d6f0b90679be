"""Between a spec and the form that edits it. Fields are numbered by column, so that any name is safe."""

import re
from datetime import datetime
from typing import Any

from icx_sql import Attribute, AuditError, Spec
from icx_sql.columns import NUMBER_KINDS, TIME_KINDS, Column
from icx_sql.spec.loading import draft_spec
from icx_sql.wording import number_or_date

from .forms import Form

TYPES = {
    "numeric": "Number or date",
    "nominal": "Category",
    "ordinal": "Ordered levels",
    "binned": "Number in bands",
}
_SETTINGS = ("name", "k", "delta", "ties", "missing", "max_distance")


def filled_form(spec: Spec, columns: list[Column], levels: dict[str, list[str] | None]) -> Form:
    values = {key: "" if getattr(spec, key) is None else str(getattr(spec, key)) for key in _SETTINGS}
    for number, column in enumerate(columns):
        guess = Attribute("numeric" if column.kind in NUMBER_KINDS + TIME_KINDS else "nominal")
        attribute = (spec.attributes or {}).get(column.name, guess)
        fields = {
            "use": "" if attribute is guess else "on",
            "type": attribute.type,
            "weight": number_or_date(attribute.weight, "double"),
            "range": ", ".join(number_or_date(end, column.kind) for end in attribute.range or ()),
            "edges": ", ".join(number_or_date(edge, column.kind) for edge in attribute.edges or ()),
            "ordered": "on" if attribute.ordered else "",
            "order": "\n".join(map(str, attribute.order or levels[column.name] or ())),
        }
        values |= {f"{key}_{number}": value for key, value in fields.items()}
    within = [str(number) for number, column in enumerate(columns) if column.name in spec.within]
    return Form({key: [value] for key, value in values.items()} | {"within": within})


def typed_spec(form: Form, base: Spec, columns: list[Column]) -> Spec:
    """`base` with the form's changes. Text that is not a number is passed on for validation to name."""
    spec = base.to_dict() | {key: form.get(key).strip() or None for key in _SETTINGS}
    spec |= {key: _number(str(spec[key])) for key in ("k", "delta", "max_distance") if spec[key]}
    spec["within"] = [column.name for number, column in enumerate(columns) if str(number) in form.all("within")]
    spec["attributes"] = {
        column.name: _attribute(form, number) for number, column in enumerate(columns) if form.get(f"use_{number}")
    }
    problems = [f"{key}: fill this in." for key in ("name", "k") if spec[key] is None]
    if not spec["attributes"]:
        raise AuditError(*problems, "Tick at least one column to measure similarity on.")
    draft = draft_spec(spec)
    if problems := problems + [problem.removeprefix("attributes.") for problem in draft.problems]:
        raise AuditError(*problems)
    return draft.spec()


def _attribute(form: Form, number: int) -> dict[str, Any]:
    def typed(key: str) -> str:
        return form.get(f"{key}_{number}").strip()

    def numbers(key: str) -> list[Any] | None:
        return [_number(part.strip()) for part in re.split("[,;]", typed(key)) if part.strip()] or None

    extra: dict[str, dict[str, Any]] = {
        "numeric": {"range": numbers("range")},
        "binned": {"edges": numbers("edges"), "ordered": bool(typed("ordered"))},
        "ordinal": {"order": [line.strip() for line in typed("order").splitlines() if line.strip()] or None},
    }
    return {"type": typed("type"), "weight": _number(typed("weight") or "1"), **extra.get(typed("type"), {})}


def _number(text: str) -> Any:
    for convert in (int, float, datetime.fromisoformat):
        try:
            return convert(text)
        except ValueError:
            continue
    return text
