"""A long run shows its share and its time left, on a clock that the test sets."""

import io
import re
import sys
from types import SimpleNamespace

import pytest

from datasette_icx_sql import runner
from datasette_icx_sql.jobs import Job, JobLog
from icx_sql.cli import output


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=0.0, monotonic=lambda: clock.now)
    for module in (output, runner):
        monkeypatch.setattr(module, "time", clock)
    return clock


def run_for_128_seconds(clock, until):
    with output.progress_bar() as progress:
        for second in range(until + 1):
            clock.now = second
            progress("Searching", second / 128)


def test_a_log_gets_a_line_every_few_seconds(clock, capsys):
    run_for_128_seconds(clock, until=12)
    lines = capsys.readouterr().err.splitlines()
    assert (len(lines), lines[0], lines[2]) == (3, "Searching: 2%, 02:06 left", "Searching: 9%, 01:56 left")


def test_a_terminal_gets_a_bar(clock, monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    monkeypatch.setattr(sys, "stderr", terminal := Terminal())
    run_for_128_seconds(clock, until=2)
    drawn = terminal.getvalue().split("\r")[1]
    assert re.fullmatch(r"Searching +2%\|.*\| 00:00, \? left", drawn)


@pytest.mark.parametrize(("share", "words"), [(0.05, ""), (0.25, "about 01:30 left")])
def test_the_site_estimates_by_proportion_once_a_tenth_is_done(clock, tmp_path, share, words):
    job = Job("long", "", None, author="officer", stage="Preparing the pages")
    site = runner.Runner(JobLog(tmp_path / "audits.duckdb"), refresh=print, run_of=str)
    site.jobs[job.id], clock.now = job, 30
    site.show_preparing(share, started=0)
    assert (job.share, job.time_left) == (share, words)
