"""Between a spec and the form that edits it. Fields are numbered by column, so that any name is safe."""

import re
from collections.abc import Callable
from typing import Any

from icx_sql import Attribute, AuditError, Spec
from icx_sql.columns import NUMBER_KINDS, TIME_KINDS, Column
from icx_sql.spec.loading import draft_spec
from icx_sql.wording import number_or_date

from .forms import Form
from .views import moment, number

TYPES = {
    "numeric": "Number or date",
    "nominal": "Category",
    "ordinal": "Ordered levels",
    "binned": "Number in bands",
}
_SETTINGS = ("name", "k", "delta", "ties", "missing", "max_distance")


def filled_form(spec: Spec, columns: list[Column], levels: dict[str, list[str] | None]) -> Form:
    values = {key: "" if getattr(spec, key) is None else str(getattr(spec, key)) for key in _SETTINGS}
    values["situation"] = "on" if spec.situation else ""
    for place, column in enumerate(columns):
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
        values |= {f"{key}_{place}": value for key, value in fields.items()}
    within = [str(place) for place, column in enumerate(columns) if column.name in spec.within]
    return Form({key: [value] for key, value in values.items()} | {"within": within})


def typed_spec(form: Form, base: Spec, columns: list[Column]) -> Spec:
    """`base` with the form's changes. All the problems are reported together."""
    problems: list[str] = []

    def checked(read: Callable[..., Any], *arguments: Any) -> Any:
        try:
            return read(*arguments)
        except AuditError as error:
            problems.extend(error.problems)

    spec: dict[str, Any] = base.to_dict() | {key: form.get(key).strip() or None for key in _SETTINGS}
    problems += [f"{key}: fill this in." for key in ("name", "k") if spec[key] is None]
    spec |= {key: checked(_number, spec[key], key) for key in ("k", "delta", "max_distance") if spec[key]}
    spec["situation"] = bool(form.get("situation"))
    spec["within"] = [column.name for place, column in enumerate(columns) if str(place) in form.all("within")]
    used = {place: column for place, column in enumerate(columns) if form.get(f"use_{place}")}
    spec["attributes"] = {column.name: checked(_attribute, form, place, column) for place, column in used.items()}
    if not used:
        problems.append("Tick at least one column to measure similarity on.")
    draft = draft_spec(spec)
    if problems := problems or [problem.removeprefix("attributes.") for problem in draft.problems]:
        raise AuditError(*problems)
    return draft.spec()


def _attribute(form: Form, place: int, column: Column) -> dict[str, Any]:
    def typed(key: str) -> str:
        return form.get(f"{key}_{place}").strip()

    def points(key: str) -> list[Any]:
        if re.search(r"\d,\d", typed(key)):
            raise AuditError(
                f"{column.name}: {typed(key)!r} can be read in two ways. "
                "Put a comma and a space between numbers, and no comma inside one: 25000, 40000.5"
            )
        read = moment if column.kind in TIME_KINDS else _number
        return [read(part.strip(), column.name) for part in re.split("[,;]", typed(key)) if part.strip()]

    attribute = {"type": typed("type"), "weight": _number(typed("weight") or "1", f"The weight of {column.name}")}
    if typed("type") == "numeric" and typed("range"):
        if len(ends := points("range")) != 2:
            raise AuditError(f"{column.name}: a range is two values, the low and the high end.")
        return attribute | {"range": ends}
    if typed("type") == "binned":
        return attribute | {"edges": points("edges") or None, "ordered": bool(typed("ordered"))}
    if typed("type") == "ordinal":
        return attribute | {"order": [line.strip() for line in typed("order").splitlines() if line.strip()] or None}
    return attribute


def _number(text: str, label: str) -> float:
    value = number(text, label)
    return int(value) if value.is_integer() and abs(value) < 2**53 else value
