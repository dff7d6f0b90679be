"""Try the form on the rows: the values found, the counts, and every mistake at its field."""

import json
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

from icx_sql import AuditError, Spec, load_spec

from ..forms import Form
from . import wording
from .entries import derived_names
from .fields import COLUMN_KEYS, UNANSWERED, Columns, Messages
from .subjects import Rows
from .to_spec import Typed

# A column that cannot be read hides the mistakes after it, so the rows are tried again without it, this often.
MOST_TRIES = 4


@dataclass
class Check:
    mistakes: Messages = field(default_factory=dict)
    warnings: Messages = field(default_factory=dict)
    # What `found_values` and `rehearse` gave, if they have been asked.
    found: Any = None
    counts: Any = None
    # Whether the counts leave out a setting that decides which rows are audited.
    is_provisional: bool = False

    def add(self, message: str, form: Form, columns: Columns, is_mistake: bool = True) -> None:
        """A guess at how to read the file is a question to answer, and not only a warning."""
        place = wording.field_of(message, form, columns)
        said = (self.mistakes if is_mistake or wording.question_in(message) else self.warnings).setdefault(place, [])
        if (worded := wording.in_the_forms_words(message)) not in said:
            said.append(worded)


def with_values(check: Check, rows: Rows, form: Form, columns: Columns) -> Columns:
    """Find the columns' values. Another sheet or header may have other columns, which join the form's."""
    layout = {key: form.get(key).strip() for key in ("sheet", "header_row", "encoding")}
    try:
        check.found = rows.values({key: value for key, value in layout.items() if value != UNANSWERED})
    except AuditError as error:
        if not check.mistakes.keys() & layout.keys():
            for message in error.problems:
                check.add(message, form, columns)
        return columns
    return columns.adding(check.found.columns)


def with_counts(check: Check, rows: Rows, typed: Typed, form: Form, columns: Columns) -> None:
    present = Columns([]).adding([*check.found.columns, *derived_names(form)])
    absent = {name for name in columns.names if present.place(name) is None}
    _report_absent(check, absent, form, columns)
    if typed.spec is None:
        return
    mistaken = set(derived_names(form)) - set(typed.spec.derived)
    spec = _without_columns(typed.spec, absent | mistaken)
    has_outcome = not any(path[0] == "outcome" for path in typed.left_out)
    for _ in range(MOST_TRIES):
        if spec is None:
            return
        try:
            check.counts = _rehearsed(rows, json.dumps(spec.to_dict() | {"name": "audit"}))
            break
        except AuditError as error:
            for message in error.problems:
                check.add(message, form, columns)
            places = [wording.column_in(message, columns) for message in error.problems]
            rest = _without_columns(spec, {columns[place].name for place in places if place is not None})
            spec = rest if rest != spec else None
    if check.counts is None or spec is None:
        return
    # While the outcome has a mistake, the empty text stands in as its positive value. That never occurs.
    for severity, message in check.counts.notices:
        if severity != "notice" and not message.startswith("The positive value '' "):
            check.add(message, form, columns, is_mistake=severity == "error")
    if not has_outcome:
        others = {key: sizes for key, sizes in check.counts.outcomes.items() if key != "outcome"}
        check.counts = replace(check.counts, outcomes=others)
    _report_single_bands(check, columns)
    deciding = ("where", "outcome", "missing_values", *(() if spec.missing == "compare" else ("attributes",)))
    check.is_provisional = any(path[0] in deciding for path in typed.left_out) or any(
        getattr(spec, key) != getattr(typed.spec, key) for key in deciding
    )


@lru_cache(maxsize=16)
def _rehearsed(rows: Rows, spec_json: str) -> Any:
    """Many changes to the form, such as of the name, leave the counts as they were."""
    return rows.rehearse(load_spec(json.loads(spec_json)))


def _report_single_bands(check: Check, columns: Columns) -> None:
    """Edges that part no one were probably typed as the file writes numbers, such as 25.000 for 25000."""
    sizes = {f"edges_{columns.place(name)}": bands for name, bands in check.counts.bands.items()}
    for name, groups in check.counts.groups.items():
        if any(group["value"].startswith("≥ ") for group in groups):
            bands = {group["value"]: group["people"] for group in groups if group["known"]}
            sizes[f"protected_edges_{columns.place(name)}"] = bands
    for field_name, bands in sizes.items():
        if len(filled := [band for band, people in bands.items() if people and band != "(missing)"]) == 1:
            check.warnings[field_name] = [
                f"Everyone is in the band {filled[0]}. Check the units, and write twenty-five thousand as 25000."
            ]


def _report_absent(check: Check, absent: set[str], form: Form, columns: Columns) -> None:
    for field_name in ("outcome", "truth", *COLUMN_KEYS):
        if (name := form.get(field_name)) in absent:
            check.mistakes[field_name] = [f"This file has no column “{name}”. Choose the one that took its place."]
    for place, column in columns:
        is_listed = any(str(place) in form.all(key) for key in ("protected", "where", "within", "by"))
        if column.name in absent and (is_listed or form.get(f"use_{place}")):
            check.mistakes[f"column_{place}"] = [
                f"This file has no column “{column.name}”. Choose the one that took its place, or untick it below."
            ]


def _without_columns(spec: Spec, names: set[str]) -> Spec | None:
    """None if what is left is no spec."""
    plain = spec.to_dict()
    for key in ("derived", "where", "attributes", "protected"):
        if key in plain:
            plain[key] = {name: keys for name, keys in plain[key].items() if name not in names}
    for key in ("within", "by"):
        plain[key] = [name for name in plain.get(key, ()) if name not in names]
    for key in COLUMN_KEYS:
        if plain.get(key) in names:
            del plain[key]
    if spec.truth and spec.truth.column in names:
        del plain["truth"]
    try:
        return load_spec(plain)
    except AuditError:
        return None
