"""Changes to a whole form: starting it, taking a TOML spec, and following a piece of advice."""

import re
import tomllib
from collections.abc import Callable
from itertools import count
from typing import Any

from icx_sql import load_spec
from icx_sql.spec.keys import COLUMN_KEYS, named_columns

from ..errors import SiteError
from ..forms import Form
from .entries import derived_names
from .fields import READING_KEYS, Columns, Field
from .subjects import Subject
from .to_form import column_fields, filled_form, guessed_fields, table_fields


def starting_form(subject: Subject, is_taken: Callable[[str], bool]) -> Form:
    name = subject.base["name"]
    stem = re.sub(r"_\d{1,2}$", "", name) if is_taken(name) else name
    names = (f"{stem[:32]}_{number}" if number > 1 else stem for number in count(1))
    form = filled_form(subject.base, subject.columns)
    form.values["name"] = [next(name for name in names if not is_taken(name))]
    if subject.why_undrafted:
        form.values["infer"] = [""]
    return form


def from_toml(form: Form, columns: Columns) -> tuple[Form, Columns]:
    """The form's name and its way of reading the file stay, unless the spec has its own."""
    try:
        written = tomllib.loads(form.get("toml").lstrip("\ufeff"))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise SiteError(f"This is not valid TOML: {error}.") from None
    if not written:
        raise SiteError("Paste a spec here first.")
    spec = load_spec(written).to_dict()
    columns = columns.adding(name for _, name in named_columns(spec)).with_derived(spec.get("derived", ()))
    filled = filled_form(spec, columns)
    unsaid = {"name"} - written.keys() | set(READING_KEYS) - spec.get("reading", {}).keys()
    return Form(filled.values | {key: form.all(key) for key in unsaid if form.all(key)}), columns


def with_formulas(form: Form, columns: Columns) -> tuple[Form, Columns]:
    """Each formula's name becomes a column of the form, so that it can be given any role."""
    widened = columns.with_derived(derived_names(form))
    values = dict(form.values)
    for place in range(len(columns.names), len(widened.names)):
        values = guessed_fields(Field(widened)["attributes"].of(place)) | values
    return Form(values), widened


def with_replacements(form: Form, before: Columns, now: Columns) -> Form:
    """A column that was chosen in place of a lost one also takes its place in each field that names it."""
    new_names = dict(zip(before.names, now.names, strict=False))
    named = (field.name for field in Field(before).naming_a_column(form))
    return Form(form.values | {name: [new_names[form.get(name)]] for name in named if form.get(name) in new_names})


def following(advice: Any, form: Form, columns: Columns) -> Form:
    """The form with a piece of advice applied."""
    place, keys = columns.place(advice.column), advice.keys
    if place is None or not (keys or advice.kind == "protected"):
        return form
    top, no_attribute = Field(columns), {f"use_{place}": [""]}
    section = "protected" if advice.kind == "protected" else advice.section
    ticked = {section: list(dict.fromkeys([*form.all(section), str(place)]))}
    if section in COLUMN_KEYS:
        fields = {section: [columns[place].name]} | no_attribute
    elif section in ("outcome", "pay"):
        fields = table_fields(top[section], keys, only_given=True)
    elif section == "where":
        fields = ticked | column_fields(top[section].of(place), keys[advice.column])
        # With one value left, the column tells no one apart.
        fields |= no_attribute if isinstance(kept := keys[advice.column], list) and len(kept) == 1 else {}
    elif section == "by":
        fields = ticked
    elif section == "protected":
        fields = ticked | column_fields(top[section].of(place), keys, only_given=True) | no_attribute
    else:
        fields = column_fields(top[section].of(place), keys, only_given=True)
    return Form(form.values | fields)
