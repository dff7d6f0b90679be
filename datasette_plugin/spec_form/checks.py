"""Try the form on the rows: the values found, the counts, and every mistake at its field."""

import json
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from icx_sql import AuditError, Spec, load_spec
from icx_sql.problems import Problem
from icx_sql.spec.keys import with_columns

from ..forms import Form
from .entries import derived_names
from .fields import LAYOUT_KEYS, UNANSWERED, Columns, Field
from .messages import Messages
from .subjects import Rows

# A column that cannot be read hides the mistakes after it, so the rows are tried again without it, up to this often.
MOST_TRIES = 4


@dataclass
class Check(Messages):
    # What `found_values` and `rehearse` gave, if they have been asked.
    found: Any = None
    counts: Any = None
    # Whether the counts leave out a setting that decides which rows are audited.
    is_provisional: bool = False


def with_values(check: Check, rows: Rows, form: Form, columns: Columns) -> Columns:
    """Find the columns' values. Another sheet or header may have other columns, which join the form's."""
    layout = {key: form.get(key).strip() for key in LAYOUT_KEYS}
    try:
        check.found = rows.values({key: value for key, value in layout.items() if value != UNANSWERED})
    except AuditError as error:
        if not check.mistakes.keys() & layout.keys():
            for cause in error.causes:
                check.report(cause, form, columns)
        return columns
    return columns.adding(check.found.columns)


def with_counts(check: Check, rows: Rows, typed: Spec | None, form: Form, columns: Columns) -> None:
    present = Columns([]).adding([*check.found.columns, *derived_names(form)])
    absent = {name for name in columns.names if present.place(name) is None}
    _report_absent(check, absent, form, columns)
    if typed is None:
        return
    mistaken = set(derived_names(form)) - set(typed.derived)
    spec = _without_columns(typed, absent | mistaken)
    has_outcome = not any(path[0] == "outcome" for path in check.left_out)
    for _ in range(MOST_TRIES):
        if spec is None:
            return
        try:
            check.counts = _rehearsed(rows, json.dumps(spec.to_dict() | {"name": "audit"}))
            break
        except AuditError as error:
            for cause in error.causes:
                check.report(cause, form, columns)
            rest = _without_columns(spec, {columns.spelled(_column_of(cause)) for cause in error.causes})
            spec = rest if rest != spec else None
    if check.counts is None or spec is None:
        return
    for cause in check.counts.causes:
        # While the outcome has a mistake, "" stands in as its positive value, and the warning about that is noise.
        is_expected = not has_outcome and (cause.code, cause.column) == ("no_positive_value", spec.outcome.column)
        if cause.severity != "notice" and not is_expected:
            check.report(cause, form, columns)
    if not has_outcome:
        others = {key: sizes for key, sizes in check.counts.outcomes.items() if key != "outcome"}
        check.counts = replace(check.counts, outcomes=others)
    _report_single_bands(check, columns)
    deciding = ("where", "outcome", "missing_values", *(() if spec.missing == "compare" else ("attributes",)))
    check.is_provisional = any(path[0] in deciding for path in check.left_out) or any(
        getattr(spec, key) != getattr(typed, key) for key in deciding
    )


@lru_cache(maxsize=16)
def _rehearsed(rows: Rows, spec_json: str) -> Any:
    """Many changes to the form, such as of the name, leave the counts as they were."""
    return rows.rehearse(load_spec(json.loads(spec_json)))


def _column_of(problem: Problem) -> str:
    is_of_column = len(problem.key) > 1 and problem.key[0] in ("derived", "where", "attributes", "protected")
    return problem.key[1] if is_of_column else problem.column or ""


def _report_single_bands(check: Check, columns: Columns) -> None:
    """Edges that put everyone in one band were probably typed as the file writes numbers, as 25.000 for 25000."""
    sizes = {("attributes", name, "edges"): bands for name, bands in check.counts.bands.items()}
    for name, groups in check.counts.groups.items():
        if any(group["value"].startswith("≥ ") for group in groups):
            sizes["protected", name, "edges"] = {group["value"]: group["people"] for group in groups if group["known"]}
    for path, bands in sizes.items():
        if len(filled := [band for band, people in bands.items() if people and band != "(missing)"]) == 1:
            message = f"Everyone is in the band {filled[0]}. Check the units, and write twenty-five thousand as 25000."
            check.add_at(Field(columns).at(path), message, is_mistake=False)


def _report_absent(check: Check, absent: set[str], form: Form, columns: Columns) -> None:
    for field in Field(columns).of_shape("column"):
        if (name := form.get(field.name)) in absent:
            check.add_at(field, f"This file has no column “{name}”. Choose the one that took its place.")
    for place, column in columns:
        if column.name in absent and columns.is_ticked(form, place):
            fix = "Choose the one that took its place, or untick it below."
            check.add(f"column_{place}", column.name, f"This file has no column “{column.name}”. {fix}")


def _without_columns(spec: Spec, names: set[str]) -> Spec | None:
    """None if the spec is not valid without them."""
    plain = with_columns(spec.to_dict(), lambda _, name: None if name in names else name)
    plain["derived"] = {name: formula for name, formula in spec.derived.items() if name not in names}
    try:
        return load_spec(plain)
    except AuditError:
        return None
