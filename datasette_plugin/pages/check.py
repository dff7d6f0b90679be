"""Set new rows beside the audit's people: one person from a form, or many from a file."""

import json
import math
from functools import lru_cache
from pathlib import Path
from typing import Any

from icx_sql import AuditError
from icx_sql.checks import words as checks
from icx_sql.storage.case import id_literal, id_spelling, protected_groups, written_values
from icx_sql.storage.snapshot_reader import reading
from icx_sql.storage.source_columns import SourceColumn, stored_levels

from .. import forms, uploads
from ..checker import check_in_child
from ..spreadsheet import csv_download
from ..views import Download, Missing, Page, Visit, see_other
from ..workspace import Workspace
from .individuals import PAGE_ROWS, page_number
from .uploading import reading_of


def check(visit: Visit) -> Any:
    if not visit.posted:
        return _page(visit)
    if "value_1" in visit.form.values:
        return _one_person(visit)
    try:
        key = uploads.save(visit.workspace.uploads, visit.form, visit.record.name)
    except AuditError as error:
        return _page(visit, upload_errors=error.problems)
    as_json = "json" if visit.wants_json else None
    return see_other(visit.urls.page(visit.record.name, "check", key, _format=as_json))


def many(visit: Visit) -> Page:
    spec, path = visit.record.spec, _upload(visit)
    data: dict[str, Any] = {"file": path.name, "reading": reading_of(visit), "errors": (), "caution": checks.CAUTION}
    try:
        answer = _checked_file(visit, path)
    except AuditError as error:
        return Page("checked.html", data | {"errors": error.problems}, 400)
    only = visit.query.get("only") if visit.query.get("only") in ("flagged", "unusual") else ""
    rows = [row for row in answer["rows"] if not only or row[only]]
    pages = max(1, math.ceil(len(rows) / PAGE_ROWS))
    page = page_number(visit, pages)
    data |= {
        "summary": checks.totals(spec, answer["rows"]),
        "notices": answer["notices"],
        "only": only,
        "total": len(rows),
        "page": page,
        "pages": pages,
        "rows": rows[(page - 1) * PAGE_ROWS : page * PAGE_ROWS],
    }
    return Page("checked.html", data, extras={"words": checks, "outcome": spec.outcome})


def download(visit: Visit) -> Download:
    rows = _checked_file(visit, _upload(visit))["rows"]
    return csv_download(f"{visit.record.name}-check.csv", *checks.spreadsheet(visit.record.spec, rows))


def _one_person(visit: Visit) -> Page:
    record, reader, fields = visit.record, visit.reader, _fields(visit)
    person = {field["name"]: visit.form.get(field["key"]) for field in fields}
    try:
        answer = _run(visit.workspace, json.dumps({"name": record.name, "person": person}))
    except Missing:
        raise
    except AuditError as error:
        return _page(visit, error.problems)
    row = answer["rows"][0]
    stored = written_values(reader, record, [id_literal(reader, record, other) for other in row["neighbours"]])
    by_id = {id_spelling(record, other): values for other, values in stored.items()}
    groups = {id_spelling(record, other): own for other, own in protected_groups(reader, record, [*stored]).items()}
    neighbours = [
        {
            "id": other,
            "distance": distance,
            "values": {name: values.get(name) for name in (*person, *record.spec.protected)},
            "groups": groups.get(id_spelling(record, other), {}),
        }
        for other, distance in zip(row["neighbours"], row["distances"], strict=True)
        # The pages can be a moment behind an audit that has just been replaced.
        for values in [by_id.get(id_spelling(record, other), {})]
    ]
    sentences = list(filter(None, [checks.past(record.spec, row), checks.standing(record.spec, row)]))
    result = {"row": row, "sentences": sentences, "neighbours": neighbours, "notices": answer["notices"]}
    return _page(visit, result=result)


def _page(visit: Visit, errors: tuple[str, ...] = (), upload_errors: tuple[str, ...] = (), result: Any = None) -> Page:
    fields = []
    for field in _fields(visit):
        own = [error for error in errors if error.startswith(f"Column {field['name']!r} ")]
        fields.append(field | {"value": visit.form.get(field["key"]), "errors": own})
    data = {
        "fields": fields,
        "errors": errors,
        "upload_errors": upload_errors,
        "result": result,
        "caution": checks.CAUTION,
        "limit_mb": forms.MAX_UPLOAD_MB,
    }
    return Page("check.html", data, 400 if errors or upload_errors else 200, {"words": checks})


def _fields(visit: Visit) -> list[dict[str, Any]]:
    return _fields_of(visit.served.path, visit.record.name, _version(visit))


@lru_cache(maxsize=16)
def _fields_of(snapshot: Path, name: str, version: str) -> list[dict[str, Any]]:
    """Finding a large audit's values takes seconds, and they change only with its `version`."""
    with reading(snapshot) as reader:
        record = next(record for record in reader.records() if record.name == name)
        model, fields = record.model, dict[str, dict[str, Any]]()

        def ask_for(*used: Any) -> None:
            for field in (given for own in used for given in model.inputs_of(own)):
                offered = [str(level) for level in field.attribute.order or field.attribute.read_as]
                if field.coding and not offered and not (field is model.outcome and record.spec.outcome.is_number):
                    offered = stored_levels(reader, record, SourceColumn(field.name, field.kind)) or []
                hint = checks.hint(record.spec, field)
                fields.setdefault(field.name, {"name": field.name, "offered": offered, "hint": hint})

        ask_for(*model.attributes, *model.within)
        if (person := record.spec.person) and person not in record.spec.derived:
            hint = "Optional: if they are in the audit, their own rows are passed over."
            fields.setdefault(person, {"name": person, "offered": [], "hint": hint})
        ask_for(model.outcome)
    return [{"key": f"value_{number}", **field} for number, field in enumerate(fields.values(), start=1)]


def _version(visit: Visit) -> str:
    return str([visit.record.facts[key] for key in ("created_at", "fingerprint", "spec")])


def _upload(visit: Visit) -> Path:
    path = uploads.find(visit.workspace.uploads, visit.path["upload"])
    if path is None:
        raise Missing(f"This upload is gone: uploads are kept for {uploads.KEPT_DAYS} days. Upload the file again.")
    return path


def _checked_file(visit: Visit, path: Path) -> dict[str, Any]:
    order = {"name": visit.record.name, "file": str(path), "reading": reading_of(visit), "version": _version(visit)}
    with uploads.without_folder(path):
        return _remembered(visit.workspace, json.dumps(order))


def _run(workspace: Workspace, order: str) -> dict[str, Any]:
    # DuckDB lets no one read while an audit writes, nor write while a check reads.
    if any(job.is_active for job in workspace.jobs.values()):
        raise AuditError("An audit is running on this database. Check again when it has finished.")
    return workspace.runner.in_turn(lambda: check_in_child(workspace.location | json.loads(order)))


# An upload never changes, and each page of its results needs them again.
_remembered = lru_cache(maxsize=2)(_run)
