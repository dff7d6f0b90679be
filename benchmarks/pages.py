"""The site on 1,000,000 rows against 10,000, and under concurrent readers."""

import random
import statistics
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
from measure import ICX_SQL, once, print_table
from workloads import scaled

READERS, VISITS = 20, 25


def pages(data: Path, scratch: Path) -> None:
    small, large = (visit(*scaled(data, scratch, rows), rows, scratch) for rows in (10_000, 1_000_000))
    rows = [
        [page, f"{small[page] * 1e3:.1f} ms", f"{large[page] * 1e3:.1f} ms", f"{large[page] / small[page]:.2f}"]
        for page in ("Overview", "One individual", "Flagged")
    ]
    rows.append(["First start", f"{small['start']:.0f} s", f"{large['start']:.0f} s", ""])
    rows.append([f"Errors, {READERS} readers × {VISITS} pages", small["errors"], large["errors"], ""])
    print_table("The site", ["Median", "10,000 rows", "1,000,000 rows", "Ratio"], rows)


def visit(source: Path, spec: Path, rows: int, scratch: Path) -> dict[str, float]:
    db, draw = scratch / f"site_{rows}.duckdb", random.Random(0)
    once([ICX_SQL, "audit", source, "--spec", spec, "--db", db])
    paths = {
        "Overview": lambda: f"/audit?delta={draw.randint(1, 20) / 20}",
        "One individual": lambda: f"/audit/individual/{draw.randint(1, rows)}",
        "Flagged": lambda: "/audit/flagged",
    }
    started = time.perf_counter()
    with subprocess.Popen(
        [ICX_SQL, "serve", db, "--port", "0"], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as server:
        try:
            site = next(line.strip() for line in server.stdout if line.strip().endswith("/-/icx"))
            results = {"start": time.perf_counter() - started}
            with httpx.Client(timeout=60, trust_env=False) as client:
                for title, path in paths.items():
                    answers = [client.get(site + path()).raise_for_status() for _ in range(40)]
                    results[title] = statistics.median(answer.elapsed.total_seconds() for answer in answers)
                urls = [site + draw.choice(list(paths.values()))() for _ in range(READERS * VISITS)]
                with ThreadPoolExecutor(READERS) as pool:
                    results["errors"] = sum(answer.status_code != 200 for answer in pool.map(client.get, urls))
        finally:
            server.terminate()
    return results
