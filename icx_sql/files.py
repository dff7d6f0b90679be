"""Write a file so that it appears whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from .errors import AuditError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a path beside `path` to write to. That file takes the place of `path` only if the block ends well."""
    if path.exists() and not path.is_file():
        # A device or a pipe, such as /dev/stdout, has no contents to keep.
        yield path
        return
    if path.exists() and not os.access(path, os.W_OK):
        raise AuditError(f"{path} is read-only, so it is not replaced. Choose another name.")
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".icx-sql-{secrets.token_hex(8)}.part")
    try:
        yield draft
        with draft.open("r+b") as file:
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        raise AuditError(f"Cannot write {path}: {error.strerror or error}. It is left as it was.") from None
    finally:
        with suppress(OSError):
            draft.unlink()


def write_whole(path: Path, content: str | bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)


def write_new_files(files: Mapping[Path, str]) -> None:
    """Write files that do not exist yet, with their folders. If one fails, none is left."""
    folders: list[Path] = []
    written: list[Path] = []
    try:
        for path, text in files.items():
            for folder in reversed(path.parents):
                if not folder.exists():
                    folder.mkdir()
                    folders.append(folder)
            write_whole(path, text)
            written.append(path)
    except BaseException:
        for path in written:
            path.unlink(missing_ok=True)
        for folder in reversed(folders):
            # One that someone else has put a file in stays.
            with suppress(OSError):
                folder.rmdir()
        raise
