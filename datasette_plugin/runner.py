"""Do the site's runs, removals and checks one at a time, since DuckDB has one writer."""

import json
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

from tqdm import tqdm

from icx_sql import AuditError
from icx_sql.problems import Problem

from .errors import SiteError
from .jobs import Job, JobLog, Status, now
from .wording import reason, sentences

_PREPARING = "Preparing the pages"
_UNEXPECTED = "The run stopped unexpectedly, perhaps out of memory. Try again."
_REASONS: dict[Status, str] = {
    "cancelled": "This was cancelled, and nothing was changed.",
    "interrupted": "The site was stopped before this had finished, and nothing was changed.",
}


class Runner:
    def __init__(self, log: JobLog, refresh: Callable[[], None], run_of: Callable[[str], str | None]) -> None:
        """`refresh` brings the snapshot up to date, and `run_of` finds an audit's `created_at` in it."""
        self._log, self._refresh, self._run_of = log, refresh, run_of
        self.jobs = {job.id: job for job in log.read()}
        self._left_over = [job for job in self.jobs.values() if job.is_active]
        self._lock = threading.RLock()
        self._queue = ThreadPoolExecutor(1)
        self._workers: dict[str, subprocess.Popen[str]] = {}
        # The status that each job which was told to stop will end with.
        self._stopped: dict[str, Status] = {}

    def settle_left_over(self) -> None:
        """End the jobs that a killed site left open. The database shows whether each took effect."""
        while self._left_over:
            job = self._left_over.pop()
            self._end(job, "finished" if job.status == "running" and self._took_effect(job) else "interrupted")

    def reread_ended(self) -> None:
        """A removal erases its audit's forms and messages in the log. Erase them in memory too."""
        with self._lock:
            for logged in self._log.read():
                if (job := self.jobs.get(logged.id)) and not job.is_active and not logged.is_active:
                    job.form, job.errors, job.warning = logged.form, logged.errors, logged.warning

    def start(self, job: Job, order: dict[str, Any], folder: Path | None = None) -> Job:
        """Queue the job, unless a double click already has: then that one is returned."""
        with self._lock:
            for other in self.jobs.values():
                if other.is_active and other.name.lower() == job.name.lower():
                    if (other.kind, other.form_url, other.form) == (job.kind, job.form_url, job.form):
                        return other
                    raise SiteError(f"A {other.kind} of {other.name!r} is under way. Wait for it, or cancel it.")
            self.jobs = self.jobs | {job.id: job}
            self._log.write(job)
            self._queue.submit(self._run, job, order, folder)
        return job

    def check(self, order: dict[str, Any]) -> dict[str, Any]:
        """Wait for a check of new rows. DuckDB lets no one read while a job writes, nor write while a check reads."""
        if any(job.is_active for job in self.jobs.values()):
            raise SiteError("An audit is running on this database. Check again when it has finished.")
        for news in self._queue.submit(lambda: list(_news_from(_start_worker(order)))).result():
            if "rows" in news:
                return news
            if "errors" in news:
                raise AuditError(*map(Problem.of_row, news["error_rows"]))
        raise SiteError("The check stopped unexpectedly, perhaps out of memory. Try again, or with fewer rows.")

    def stop(self, job: Job, status: Status = "cancelled") -> None:
        with self._lock:
            if job.status == "queued":
                self._end(job, status)
            elif (worker := self._workers.get(job.id)) and worker.stdin:
                self._stopped[job.id], job.stage, job.time_left = status, "Stopping", ""
                # The worker stops when its input ends, which also happens if this process is killed.
                with suppress(OSError):
                    worker.stdin.close()

    def show_preparing(self, share: float, started: float) -> None:
        with self._lock:
            for job in self.jobs.values():
                if job.stage == _PREPARING:
                    job.share, job.time_left = share, _time_left(share, started)

    def close(self) -> None:
        for job in reversed(self.jobs.values()):
            if job not in self._left_over:
                self.stop(job, "interrupted")
        self._queue.shutdown(cancel_futures=True)

    def _run(self, job: Job, order: dict[str, Any], folder: Path | None) -> None:
        try:
            with self._lock:
                if job.status != "queued":
                    return
                if job.rows_of and not self._run_of(job.rows_of):
                    raise SiteError(f"The audit “{job.rows_of}” was removed, and its rows with it.")
                if job.kind == "run" and self._has_new_run(job):
                    raise SiteError(f"There is already an audit called “{job.name}”. Choose another name.")
                job.status, job.stage = "running", "Starting"
                self._log.write(job)
                worker = self._workers[job.id] = _start_worker(order, folder)
            started = time.monotonic()
            for news in _news_from(worker):
                if job.id not in self._stopped:
                    vars(job).update(news)
                    job.time_left = _time_left(job.share, started)
            job.stage, job.time_left = _PREPARING, ""
            try:
                self._refresh()
            except AuditError as error:
                done = ["It was carried out, but the site cannot show that yet."] if worker.returncode == 0 else []
                job.errors = job.errors or [*done, *sentences(error)]
                raise
            # A worker that is stopped or killed may already have committed.
            if worker.returncode == 0 or (not job.errors and self._took_effect(job)):
                self._end(job, "finished")
            else:
                self._end(job, self._stopped.get(job.id, "failed"))
        except Exception as error:
            # Whatever went wrong, the job must not go on saying that it is running.
            job.errors = job.errors or [reason(error)]
            self._end(job, "failed")

    def _took_effect(self, job: Job) -> bool:
        """Whether a job that was cut short had already committed."""
        if job.kind == "run":
            return self._has_new_run(job)
        if is_gone := not self._run_of(job.name):
            job.warning = "The removal was cut short. Run `icx-sql purge`, to be sure that its rows are erased."
        return is_gone

    def _has_new_run(self, job: Job) -> bool:
        """Whether an audit has the job's name, other than the one that it is to replace."""
        return self._run_of(job.name) not in (None, job.replaces)

    def _end(self, job: Job, status: Status) -> None:
        with self._lock:
            if status == "finished":
                job.share = 1.0
            else:
                job.errors = job.errors or [_REASONS.get(status, _UNEXPECTED)]
            job.status, job.stage, job.time_left, job.ended_at = status, status.capitalize(), "", now()
            self._workers.pop(job.id, None)
            self._log.write(job)


def _start_worker(order: dict[str, Any], folder: Path | None = None) -> subprocess.Popen[str]:
    # The work gets its own process, so that a crash spares the site. Besides, a process loses its lock on a file
    # when it closes any handle on it, as this one does each time that it copies the database.
    command = [sys.executable, "-P", "-m", "datasette_icx_sql.worker"]
    worker = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, cwd=folder)
    print(json.dumps(order), file=worker.stdin, flush=True)
    return worker


def _news_from(worker: subprocess.Popen[str]) -> Iterator[dict[str, Any]]:
    """Until it has ended. A worker that is killed may leave half a line."""
    with worker:
        yield from (json.loads(line) for line in worker.stdout or () if line.startswith("{") and line.endswith("\n"))
        worker.wait()


def _time_left(share: float, started: float) -> str:
    """Such as "about 01:30 left", at the pace so far. Empty until a tenth is done."""
    if share < 0.1:
        return ""
    return f"about {tqdm.format_interval((time.monotonic() - started) * (1 - share) / share)} left"
