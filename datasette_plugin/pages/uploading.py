"""Bring a table, and say what its columns are."""

import re
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from icx_sql import AuditError
from icx_sql.demo import DEMOS, demo_files
from icx_sql.reading.opening import is_workbook
from icx_sql.reading.options import ReadOptions, read_options
from icx_sql.reading.workbooks import sheet_names
from icx_sql.spec import load_spec

from .. import forms
from ..tables import preview
from ..views import Missing, Page, Visit, see_other


def bring(visit: Visit) -> Any:
    workspace = visit.workspace
    errors: tuple[str, ...] = ()
    if visit.posted:
        folder = workspace.uploads / secrets.token_hex(16)
        try:
            if visit.form.file is None or not visit.form.file.file_name:
                raise AuditError("Choose a file first.")
            # Only a harmless likeness of the browser's name for the file is used.
            written = re.split(r"[/\\]", visit.form.file.file_name.decode(errors="replace"))[-1]
            path = folder / (re.sub(r"[^\w. -]", "_", written)[-60:].strip(". ") or "upload.csv")
            folder.mkdir()
            visit.form.save_file(path)
            return see_other(visit.urls.page("-", "data", folder.name))
        except AuditError as error:
            shutil.rmtree(folder, ignore_errors=True)
            errors = error.problems
    demos = {key: demo._asdict() for key, demo in DEMOS.items()}
    return Page("new.html", {"demos": demos, "limit_mb": forms.MAX_UPLOAD_MB, "errors": errors}, 400 if errors else 200)


def choose(visit: Visit, errors: tuple[str, ...] = ()) -> Page:
    path = data_file(visit)
    table, sheets = None, []
    try:
        with without_folder(path):
            sheets = sheet_names(path, path.name) if is_workbook(path) else []
            table = preview(path, read_options(reading_of(visit)))
    except AuditError as error:
        errors = error.problems
    if visit.path["data"] in DEMOS and "outcome" not in visit.query.values:
        spec = load_spec(demo_files(visit.path["data"])[1])
        visit.query.values = {
            "outcome": [spec.outcome.column],
            "positive": [str(value) for value in spec.outcome.positives],
            "id": [spec.id or ""],
            "protected": list(spec.protected),
            "truth": [spec.truth.column if spec.truth else ""],
            "truth_positive": [str(spec.truth.positives[0]) if spec.truth else ""],
        }
    data = {"file": path.name, "preview": table, "sheets": sheets, "reading": reading_of(visit), "errors": errors}
    return Page("choose.html", data, 400 if errors else 200)


def reading_of(visit: Visit) -> dict[str, str]:
    return {key: visit.query.get(key) for key in ReadOptions.__struct_fields__ if visit.query.get(key).strip()}


def data_file(visit: Visit) -> Path:
    """The file behind a token. The route lets through only letters and digits."""
    key, uploads = visit.path["data"], visit.workspace.uploads
    found = demo_files(key)[0] if key in DEMOS else next((uploads / key[:32]).glob("*"), None)
    if found is None:
        raise Missing("This upload is gone: uploads last only until the site is restarted. Upload the file again.")
    return found


@contextmanager
def without_folder(path: Path) -> Iterator[None]:
    """Messages name the file as the user knows it."""
    try:
        yield
    except AuditError as error:
        raise AuditError(*(problem.replace(str(path), path.name) for problem in error.problems)) from None
