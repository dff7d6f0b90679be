"""Uploaded files. They lie beside the database for a few days, so that a form outlasts a restart."""

import re
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from icx_sql import AuditError
from icx_sql.files import PRIVATE_FOLDER, create_private
from icx_sql.storage.site_files import is_upload_key, new_upload_key

from .errors import NotFound, SiteError
from .forms import Form

KEPT_DAYS = 7


def save(uploads: Path, form: Form, audit: str | None = None) -> str:
    """Keep the form's file, and return the key that finds it. Removing `audit` deletes it."""
    if form.file is None or not form.file.file_name:
        raise SiteError("Choose a file first.")
    # The browser's name for the file loses its folders, and any character that is not safe in a path.
    written = re.split(r"[/\\]", form.file.file_name.decode(errors="replace"))[-1]
    folder = uploads / new_upload_key(audit)
    discard_old(uploads)
    try:
        uploads.mkdir(PRIVATE_FOLDER, exist_ok=True)
        folder.mkdir(PRIVATE_FOLDER)
        create_private(path := folder / (re.sub(r"[^\w. -]", "_", written)[-60:].strip(". ") or "upload.csv"))
        form.file.file_object.seek(0)
        with path.open("wb") as target:
            shutil.copyfileobj(form.file.file_object, target)
    except OSError as error:
        discard(uploads, folder.name)
        raise SiteError(f"The file could not be kept in {uploads.name}: {error.strerror or error}.") from None
    return folder.name


def find(uploads: Path, key: str) -> Path:
    if is_upload_key(key) and (path := next((uploads / key).glob("*"), None)):
        return path
    raise NotFound(f"This upload is gone: uploads are kept for {KEPT_DAYS} days. Upload the file again.")


def discard(uploads: Path, key: str) -> None:
    if is_upload_key(key):
        shutil.rmtree(uploads / key, ignore_errors=True)


def discard_old(uploads: Path) -> None:
    with suppress(OSError):
        for folder in uploads.iterdir():
            if folder.stat().st_mtime < time.time() - KEPT_DAYS * 24 * 3600:
                discard(uploads, folder.name)


@contextmanager
def without_folder(path: Path) -> Iterator[None]:
    """Messages name the file as the user knows it."""
    try:
        yield
    except AuditError as error:
        error.replace(str(path), path.name)
        raise
