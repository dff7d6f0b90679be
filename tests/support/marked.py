"""People whose values can be searched for in the bytes of any file."""

import csv
import os
import random
import shutil
import string
import subprocess
import tempfile
from pathlib import Path

SPEC = {"id": "id", "k": 3, "scorecard": False, "outcome": {"column": "y", "positive": 1}}
SPEC["attributes"] = {"age": "numeric", "town": "nominal"}
_TEMPORARY_FOLDERS = []


def marked_people(seed, count=30):
    """Random text hardly compresses, and DuckDB stores a column as it is if one of its values is very long."""
    draw = random.Random(seed)

    def text(length):
        return "".join(draw.choices(string.ascii_letters, k=length))

    towns = [text(20) for _ in range(3)]
    return [
        {
            "id": text(20),
            "age": draw.randint(20, 60),
            "town": draw.choice(towns),
            "remark": text(20_000 if number == 0 else 20),
            "y": number % 2,
        }
        for number in range(count)
    ]


def as_csv(rows, path):
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return path


def holding(rows, *folders):
    """The names of the files, hidden ones too, that hold the start of any of these people's values."""
    values = "\n".join({row[column][:8] for row in rows for column in ("id", "town", "remark")})
    # In another process: by closing a file, this one would drop the locks of a site that it is running.
    search = ["grep", "-r", "-l", "-a", "-F", "-e", values, *folders]
    found = subprocess.run(search, capture_output=True, text=True, env=os.environ | {"LC_ALL": "C"}, check=False)
    assert found.stderr == ""
    return {Path(line).name for line in found.stdout.splitlines()}


def own_temporary_folder(folder, monkeypatch):
    """For this process, and those that it starts."""
    folder.mkdir()
    # Hand on Jinja's cache, or each test's processes would spend seconds compiling the templates again.
    for cache in _TEMPORARY_FOLDERS[-1].glob("_jinja2-cache-*") if _TEMPORARY_FOLDERS else ():
        shutil.copytree(cache, folder / cache.name)
    _TEMPORARY_FOLDERS.append(folder)
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder
