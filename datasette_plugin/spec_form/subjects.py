"""What a form defines an audit of: an uploaded table, or the rows of a stored audit."""

import json
import re
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from icx_sql import AuditError, Spec, demos, found_values, load_spec, rehearse, starting_spec
from icx_sql.problems import Problem
from icx_sql.spec.keys import named_columns
from icx_sql.storage.source_columns import SourceColumn, source_columns

from ..served import Served
from ..uploads import without_folder
from ..workspace import Workspace
from .fields import LAYOUT_KEYS, Columns
from .messages import is_about_reading

# These encodings are detected afresh in each file. Any other was given by the user, and is kept.
_FOUND_ENCODINGS = ("utf8", "utf16", "cp1252", "windows1252")


@dataclass(frozen=True)
class Upload:
    path: Path

    def values(self, reading: dict[str, Any]) -> Any:
        with without_folder(self.path):
            return _values_of_file(self.path, **{key: str(reading[key]) for key in LAYOUT_KEYS if reading.get(key)})

    def rehearse(self, spec: Spec) -> Any:
        with without_folder(self.path):
            return rehearse(self.path, spec)

    def starting_spec(self, **arguments: Any) -> Any:
        with without_folder(self.path):
            if isinstance(start := _starting_spec(self.path, json.dumps(arguments)), tuple):
                raise AuditError(*start)
            return start


@dataclass(frozen=True)
class StoredRows:
    workspace: Workspace
    name: str
    # With the name, it tells this run of the audit from any other.
    created_at: str

    def values(self, reading: dict[str, Any]) -> Any:
        return _values_of_audit(self)

    def rehearse(self, spec: Spec) -> Any:
        with self.workspace.borrowed() as (db, schema):
            return rehearse(db, spec, rows_of=self.name, schema=schema)


Rows = Upload | StoredRows
# Neither an upload nor a run changes, and each check of the form needs the values again.
_values_of_file = lru_cache(maxsize=8)(found_values)


@lru_cache(maxsize=32)
def _starting_spec(path: Path, arguments_json: str) -> Any:
    """The draft, or the causes of its error: a failed draft is slow too, and `lru_cache` keeps no exception."""
    try:
        return starting_spec(path, **json.loads(arguments_json))
    except AuditError as error:
        return error.causes


@lru_cache(maxsize=8)
def _values_of_audit(rows: StoredRows) -> Any:
    with rows.workspace.borrowed() as (db, schema):
        return found_values(db, rows_of=rows.name, schema=schema)


@dataclass
class Subject:
    # The spec that the form starts from, as a plain dict. With no outcome, the form starts empty.
    base: dict[str, Any]
    columns: Columns
    # None where they cannot be counted: in an export, and for someone who is not signed in.
    rows: Rows | None
    size: int
    advice: list[Any] = field(default_factory=list)
    # What stopped the draft, if one was tried.
    why_undrafted: tuple[Problem, ...] = ()
    # The audit whose definition is being run on a new file.
    earlier: Served | None = None

    @property
    def source_names(self) -> list[str]:
        return [name for name in self.columns.names if name not in self.base.get("derived", ())]


def of_audit(served: Served, workspace: Workspace | None) -> Subject:
    record = served.record
    base = record.declared_spec.to_dict()
    rows = StoredRows(workspace, record.name, str(record.facts["created_at"])) if workspace else None
    return Subject(base, _in_form_order(source_columns(record), base), rows, record.facts["source_rows"])


def drafted(upload: Upload, key: str, choices: dict[str, Any], reading: dict[str, Any], **options: Any) -> Subject:
    """What `init` makes of the choices, with its `options`. A demo, which `key` names, keeps its own definition."""
    demo = load_spec(demos()[key].spec).to_dict() if key in demos() else {}
    is_demo = demo and not options["preset"] and demo["outcome"]["column"] == choices["outcome"]["column"]
    if is_demo:
        choices = {own: demo[own] for own in ("id", "truth") if own in demo} | choices
    try:
        start = upload.starting_spec(choices=choices, **options, **reading)
    except AuditError as error:
        return _undrafted(upload, choices, reading, error)
    base, advice = start.spec.to_dict() | {"name": _name_of(upload.path)}, start.advice
    if is_demo:
        protected = base.get("protected", {})
        base["attributes"] = {name: keys for name, keys in demo["attributes"].items() if name not in protected}
        base["protected"] = {name: demo.get("protected", {}).get(name, keys) for name, keys in protected.items()}
        advice = []
    columns = _in_form_order([SourceColumn(name, kind) for name, kind in start.kinds.items()], base)
    return Subject(base, columns, upload, upload.values(base.get("reading", {})).rows, advice=advice)


def _undrafted(upload: Upload, choices: dict[str, Any], reading: dict[str, Any], error: AuditError) -> Subject:
    """What stops a draft, such as a column that cannot be read, is mended in the form. So the form must still open."""
    subject = blank(upload, reading)
    fits = "outcome" in choices and all(subject.columns.find(name) for _, name in named_columns(choices))
    # These are asked on the page before the form.
    if not fits or any(cause.code == "open_cause" or is_about_reading(cause) for cause in error.causes):
        raise error
    keys = {key: value for key, value in choices.items() if key not in ("keep", "leave_out")}
    return replace(subject, base=subject.base | keys, why_undrafted=error.causes)


def blank(upload: Upload, reading: dict[str, Any]) -> Subject:
    found = upload.values(reading)
    base = {"name": _name_of(upload.path), "reading": reading}
    return Subject(base, Columns().adding(found.columns), upload, found.rows)


def repeated(upload: Upload, earlier: Served, reading: dict[str, Any]) -> Subject:
    """A stored definition, with the ranges that it ran with, for a new file."""
    base = earlier.record.spec.to_dict() | {"name": _name_of(upload.path)}
    base["reading"], found = _layout_that_fits(upload, base, reading)
    before = Columns(source_columns(earlier.record))
    columns = Columns(SourceColumn(name, old.kind if (old := before.find(name)) else "text") for name in found.columns)
    # A column that has gone keeps its kind, for whichever one takes its place.
    gone = (before.find(name) for _, name in named_columns(base) if not columns.find(name))
    lost = dict.fromkeys(filter(None, gone))
    columns = Columns([*(column for _, column in columns), *lost]).with_derived(base.get("derived", ()))
    return Subject(base, columns, upload, found.rows, earlier=earlier)


def _layout_that_fits(upload: Upload, base: dict[str, Any], given: dict[str, Any]) -> tuple[dict[str, Any], Any]:
    """A new file's header may be elsewhere, so it is looked for. If several sheets have tables, the user is asked."""
    stored = {key: value for key, value in base.get("reading", {}).items() if key != "sheet"}
    if re.sub(r"[\W_]", "", stored.get("encoding", "")).lower().startswith(_FOUND_ENCODINGS):
        del stored["encoding"]
    fitting, failure = [], None
    for forgotten in (("header_row",), ()):
        reading = {key: value for key, value in stored.items() if key not in forgotten} | given
        try:
            found = upload.values(reading)
        except AuditError as error:
            failure = error
            continue
        if Columns().adding(found.columns).find(base["outcome"]["column"]):
            return reading, found
        fitting.append((reading, found))
    if failure and not fitting:
        raise failure
    return fitting[0]


def _in_form_order(columns: list[SourceColumn], spec: dict[str, Any]) -> Columns:
    """The id and the outcome come last in each list of columns, since they seldom have another role."""
    return Columns(sorted(columns, key=lambda column: column.name in (spec.get("id"), spec["outcome"]["column"])))


def _name_of(path: Path) -> str:
    return re.sub(r"\W+", "_", path.name.split(".")[0], flags=re.A)[:32].strip("_") or "audit"
