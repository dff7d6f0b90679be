"""Where the site keeps its uploads and its log of runs, and how a removal erases them. No site need be running."""

import json
import re
import secrets
import shutil
import sqlite3
from collections.abc import Set
from contextlib import closing
from hashlib import sha256
from pathlib import Path
from typing import Any

from ..errors import AuditError

_TAG_LENGTH = 8


def runs_beside(db: Path) -> Path:
    return db.with_suffix(".runs.sqlite")


def uploads_beside(db: Path) -> Path:
    return db.with_suffix(".uploads")


def new_upload_key(audit: str | None) -> str:
    """The name of an upload's folder. For rows to check against `audit`, it starts with a digest of that name."""
    return (_tag(audit) if audit else secrets.token_hex(_TAG_LENGTH // 2)) + secrets.token_hex(12)


def is_upload_key(key: str) -> bool:
    return bool(re.fullmatch(r"[0-9a-f]{32}", key))


def forget_runs(db: Path, present: Set[str], removed: Set[str] | None) -> None:
    """Delete the uploads of the `removed` audits, and what their runs' forms and messages hold.

    With None, do so for all but the `present` ones. Names are in lower case.
    """

    def is_gone(name: str | None) -> bool:
        return name is not None and (name.lower() not in present if removed is None else name.lower() in removed)

    log = runs_beside(db)
    try:
        with closing(sqlite3.connect(log if log.exists() else ":memory:", timeout=10)) as connection:
            stored = connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'runs'").fetchall()
            jobs = [json.loads(job) for (job,) in connection.execute("SELECT job FROM runs")] if stored else []
            runs = [job for job in jobs if job["kind"] == "run"]
            own = [job for job in runs if is_gone(job["name"]) or is_gone(job["rows_of"])]

            keys = {folder.name for folder in uploads_beside(db).glob("*") if is_upload_key(folder.name)}
            if removed is None:
                unwanted = {key for key in keys if key[:_TAG_LENGTH] not in map(_tag, present)}
            else:
                unwanted = {key for key in keys if key[:_TAG_LENGTH] in map(_tag, removed)}
            unwanted |= {job["upload"] for job in own if job["upload"]}
            unwanted -= {job["upload"] for job in runs if _needs_its_upload(job, present, removed or set())}
            for key in unwanted & keys:
                shutil.rmtree(uploads_beside(db) / key)

            for job in runs:
                if job in own or job["upload"] in unwanted:
                    emptied = json.dumps(job | {"form": {}, "errors": [], "warning": ""})
                    connection.execute("UPDATE runs SET job = ? WHERE id = ?", (emptied, job["id"]))
            connection.commit()
            connection.execute("VACUUM")
    except sqlite3.Error as error:
        raise AuditError("side_file_not_erased", file=log.name, reason=error) from None


def _needs_its_upload(job: dict[str, Any], present: Set[str], removed: Set[str]) -> bool:
    name = job["name"].lower()
    if job["status"] in ("queued", "running"):
        return name not in removed
    return job["status"] == "finished" and name in present


def _tag(audit: str) -> str:
    return sha256(audit.lower().encode()).hexdigest()[:_TAG_LENGTH]
