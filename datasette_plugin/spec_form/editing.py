"""Changes to a whole form: starting it, taking a TOML spec, and following a piece of advice."""

import re
import tomllib
from collections.abc import Callable
from itertools import count
from typing import Any

from icx_sql import AuditError, load_spec

from ..forms import Form
from . import entries, to_form
from .fields import AUDITS_CHOICE, COLUMN_KEYS, Columns
from .subjects import Subject

# The fields that programs have always posted. Each was cleared by leaving it out.
_FIRST_FIELDS = re.compile(
    r"name|k|delta|ties|missing|max_distance|situation|within|(use|type|weight|range|edges|ordered|order)_\d+"
)


def starting_form(subject: Subject, is_taken: Callable[[str], bool]) -> Form:
    name = subject.base["name"]
    stem = re.sub(r"_\d{1,2}$", "", name) if is_taken(name) else name
    names = (f"{stem[:32]}_{number}" if number > 1 else stem for number in count(1))
    form = to_form.filled_form(subject.base, subject.columns)
    form.values["name"] = [next(name for name in names if not is_taken(name))]
    if subject.is_draft:
        form.values["infer"] = [""]
    return form


def posted_form(posted: Form, subject: Subject) -> Form:
    """Without its tokens and its button. A program's form that has no outcome takes the rest from the subject."""
    values = {key: own for key, own in posted.values.items() if not key.endswith("token") and key != "action"}
    if "outcome" in values:
        return Form(values)
    rest = to_form.filled_form(subject.base, subject.columns).values
    return Form({key: own for key, own in rest.items() if not _FIRST_FIELDS.fullmatch(key)} | values)


def fields_for_programs(form: Form) -> dict[str, list[str]]:
    """A protected column with no reference group leaves the choice to the audit, as in a spec."""
    return form.values | {key: [AUDITS_CHOICE] for key in _references(form) if not form.get(key)}


def from_toml(text: str, form: Form, columns: Columns) -> tuple[Form, Columns]:
    """The form's name and its way of reading the file stay, unless the spec has its own."""
    try:
        written = tomllib.loads(text.lstrip("\ufeff"))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise AuditError(f"This is not valid TOML: {error}.") from None
    if not written:
        raise AuditError("Paste a spec here first.")
    spec = load_spec(written).to_dict()
    columns = columns.adding(to_form.named_columns(spec)).with_derived(spec.get("derived", ()))
    filled = to_form.filled_form(spec, columns)
    unsaid = {"name"} - written.keys() | entries.READING.keys() - spec.get("reading", {}).keys()
    return Form(filled.values | {key: form.all(key) for key in unsaid if form.all(key)}), columns


def with_formulas(form: Form, columns: Columns) -> tuple[Form, Columns]:
    """Each formula's name becomes a column of the form, so that it can be given any role."""
    widened = columns.with_derived(entries.derived_names(form))
    values = dict(form.values)
    for place, column in list(widened)[len(columns.names) :]:
        values = to_form.attribute_fields(place, column, {"type": "numeric", "weight": 1}) | values
    return Form(values), widened


def following(advice: Any, form: Form, columns: Columns) -> Form:
    """The same form, if the advice proposes nothing that it lacks."""
    place, keys = columns.place(advice.column), advice.keys
    if place is None or not (keys or advice.kind == "protected"):
        return form
    if advice.section in COLUMN_KEYS:
        return Form(form.values | {advice.section: [columns[place].name], f"use_{place}": [""]})
    if advice.section == "outcome":
        return Form(form.values | to_form.outcome_fields("outcome", keys))
    if advice.section == "where":
        section, fields = "where", to_form.where_fields(place, columns[place], keys[advice.column])
    elif advice.section == "by":
        section, fields = "by", {}
    elif "protected" in (advice.section, advice.kind):
        section, fields = "protected", to_form.protected_fields(place, columns[place], keys) | {f"use_{place}": [""]}
    else:
        return Form(form.values | to_form.attribute_fields(place, columns[place], keys) | {f"use_{place}": ["on"]})
    return Form(form.values | fields | {section: list(dict.fromkeys([*form.all(section), str(place)]))})


def _references(form: Form) -> list[str]:
    return [key for key in form.values if re.fullmatch(r"reference_\d+", key)]
