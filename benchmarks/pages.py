"""The site on 1,000,000 rows against 10,000, under concurrent readers, and starting beside the first release."""

import io
import os
import random
import statistics
import subprocess
import sys
import tarfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx
from features import DIRECTIONS
from measure import HERE, once, print_table, whole_audit
from release import RELEASE, unpack_release
from workloads import Workloads

REQUESTS, READERS, VISITS = 40, 20, 25
SIZES = (10_000, 1_000_000)
# Each further protected column would add minutes of searching, and no kind of page.
PROTECTED = {"sex": {"privileged": ["Male"]}}
# Each request draws its own `delta` and `id`, so that no cache can answer it.
PAGES = {
    "Overview": "/audit?delta={delta}",
    "One individual": "/audit/individual/{id}",
    "Flagged": "/audit/flagged",
    "Groups": "/audit/groups",
    "Gaps": "/audit/gaps",
    "Comparators": "/audit/comparators",
    "Comparators, every rank": "/audit/comparators?all=1",
    "Reviews": "/audit/reviews",
    "The form to check a row": "/audit/check",
    "Runs": "/-/runs",
}


@dataclass
class Site:
    client: httpx.Client
    rows: int
    seconds_to_start: float

    def get(self, page: str) -> httpx.Response:
        path = PAGES[page].format(delta=random.randint(1, 20) / 20, id=random.randint(1, self.rows))
        return self.client.get(f"/-/icx{path}")

    def errors_under_load(self, visits: int) -> int:
        with ThreadPoolExecutor(READERS) as pool:
            answers = pool.map(self.get, random.choices(list(PAGES), k=READERS * visits))
            return sum(answer.status_code != 200 for answer in answers)


def pages(tables: Workloads) -> None:
    random.seed(0)
    rows, requests, visits = [], tables.size(REQUESTS), tables.size(VISITS)
    released = release_starts(tables)
    with serving(tables, SIZES[0]) as small, serving(tables, SIZES[1]) as large:
        for page in PAGES:
            turns = [[site.get(page).raise_for_status().elapsed for site in (small, large)] for _ in range(requests)]
            first, second = (statistics.median(side).total_seconds() * 1e3 for side in zip(*turns, strict=True))
            rows.append([page, f"{first:.1f} ms", f"{second:.1f} ms", f"{second / first:.2f}"])
        ours = [small.seconds_to_start, large.seconds_to_start]
        rows.append(["First start", *(f"{seconds:.1f} s" for seconds in ours), ""])
        rows.append([f"First start of {RELEASE}", *(f"{seconds:.1f} s" for seconds in released), ""])
        rows.append([f"First start ÷ {RELEASE}'s", *(f"{a / b:.2f}" for a, b in zip(ours, released, strict=True)), ""])
        errors = [site.errors_under_load(visits) for site in (small, large)]
        rows.append([f"Errors, {READERS} readers × {VISITS} pages", *errors, ""])
    print_table("The site", ["Page", "10,000 rows", "1,000,000 rows", "Ratio"], rows)


@contextmanager
def serving(tables: Workloads, rows: int) -> Iterator[Site]:
    """An audit with something on every page, and a visitor who is signed in."""
    db = tables.scratch / f"site_{rows}.duckdb"
    changes = {"by": ["workclass"], "attributes": DIRECTIONS["scaled"], "protected": PROTECTED}
    whole_audit(*tables.varied(tables.scaled(rows), "site", **changes), "--db", db)()
    with (
        started(db) as (link, seconds),
        httpx.Client(base_url=link.split("/-/")[0], timeout=120, trust_env=False) as client,
    ):
        client.get(link, follow_redirects=True).raise_for_status()
        yield Site(client, tables.size(rows), seconds)


def release_starts(tables: Workloads) -> list[float]:
    """On its own audits of the same rows. They have no matches and no comparators, so it has less to copy."""
    folder, times = str(unpack_release_with_site(tables.scratch / "release_with_site")), []
    for rows in SIZES:
        db = tables.scratch / f"release_site_{rows}.duckdb"
        workload = tables.varied(tables.scaled(rows), "release_site", protected=PROTECTED)
        whole_audit(*workload, "--db", db, PYTHONPATH=folder)()
        with started(db, PYTHONPATH=folder) as (_, seconds):
            times.append(seconds)
    return times


def unpack_release_with_site(folder: Path) -> Path:
    unpack_release(folder)
    archive = subprocess.check_output(["git", "archive", f"{RELEASE}:datasette_plugin"], cwd=HERE.parent)
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder / "datasette_icx_sql", filter="data")
    # This also compiles it, which an installation would have done.
    where = [sys.executable, "-c", "import datasette_icx_sql.server as server; print(server.__file__)"]
    imported = once(where, str(folder.parent), PYTHONPATH=str(folder))[1]
    assert imported.startswith(str(folder)), f"Python would run {imported}, and not the release."
    return folder


@contextmanager
def started(db: Path, **variables: str) -> Iterator[tuple[str, float]]:
    """A site's sign-in link, and the seconds until it printed that."""
    serve, began = [sys.executable, "-m", "icx_sql", "serve", db, "--port", "0"], time.perf_counter()
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
    with subprocess.Popen(serve, cwd=db.parent, env=os.environ | variables, **streams) as server:
        try:
            link = next(word for line in server.stdout for word in line.split() if "/sign-in" in word)
            yield link, time.perf_counter() - began
        finally:
            server.terminate()
