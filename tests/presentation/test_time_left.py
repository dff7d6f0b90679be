"""The estimate of the time left, on a clock that the test sets."""

import io
import json
import sys
from itertools import groupby

import pytest

import icx_sql
from datasette_icx_sql import worker
from icx_sql.cli.output import progress_bar
from icx_sql.presentation.time_left import TimeLeft


class Clock:
    now = 1_000.0

    def __call__(self):
        return self.now

    def through(self, reports):
        """Yields each share at its time."""
        start = self.now
        for seconds, share in reports:
            self.now = start + seconds
            yield share


def said(reports):
    clock = Clock()
    time_left = TimeLeft(clock)
    return [time_left.at(share) for share in clock.through(reports)]


def steady(seconds, until=100):
    return [(seconds * percent / 100, percent / 100) for percent in range(until + 1)]


@pytest.mark.parametrize(
    "reports",
    [
        pytest.param(steady(4.9), id="a short run"),
        pytest.param(steady(1_000, until=9), id="too little done"),
        pytest.param([(0, 0.0), (20, 0.3), (40, 0.6)], id="too few moves"),
        pytest.param([(seconds, 0.5) for seconds in range(100)], id="no move"),
        pytest.param([(seconds, 0.5 + seconds / 10_000) for seconds in range(100)], id="a head start"),
    ],
)
def test_nothing_is_said_without_evidence(reports):
    assert set(said(reports)) == {""}


def test_a_steady_run_counts_down_in_round_amounts():
    amounts = ("10 minutes", "5 minutes", "3 minutes", "2 minutes", "1 minute", "30 seconds", "15 seconds")
    expected = ["", *(f"about {amount} left" for amount in amounts), "a few seconds left", ""]
    assert [words for words, _ in groupby(said(steady(600)))] == expected


@pytest.mark.parametrize(
    ("seconds", "words"),
    [(3_500, "about 1 hour"), (8_000, "about 2 hours"), (90_000, "about 1 day"), (1e8, "over a week")],
)
def test_long_runs(seconds, words):
    assert said(steady(2 * seconds, until=50))[-1] == f"{words} left"


def test_a_quick_start_does_not_hide_a_slow_search():
    searching = [(2 + 40 * batch, 0.15 + batch / 100) for batch in range(1, 4)]
    assert said([(0, 0.0), (1, 0.1), (2, 0.15), *searching])[-1] == "about 1 hour left"


def test_an_uneven_pace_does_not_make_the_words_flicker():
    uneven = [(seconds + 4 * (number % 2), share) for number, (seconds, share) in enumerate(steady(600))]
    runs = [words for words, _ in groupby(filter(None, said(uneven)))]
    assert len(runs) == len(set(runs))


def test_a_stall_lengthens_the_estimate():
    assert said([*steady(60, until=50), (30, 0.5), (600, 0.5)])[-2:] == ["about 30 seconds left", "about 3 hours left"]


def run_with_bar(reports):
    clock = Clock()
    with progress_bar(clock) as progress:
        for share in clock.through(reports):
            progress("Searching", share)


def test_a_log_has_the_estimate(capsys):
    run_with_bar(steady(200, until=14))
    first = ["Searching: 1%", "Searching: 4%", "Searching: 7%"]
    later = ["Searching: 10%, about 3 minutes left", "Searching: 13%, about 3 minutes left"]
    assert capsys.readouterr().err.splitlines() == first + later


def test_a_terminal_has_the_estimate(monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    import tqdm

    class EveryUpdate(tqdm.tqdm):
        def __init__(self, **options):
            super().__init__(**options, mininterval=0)

    monkeypatch.setattr(tqdm, "tqdm", EveryUpdate)
    monkeypatch.setattr(sys, "stderr", terminal := Terminal())
    run_with_bar(steady(200, until=14))
    drawn = [line.strip() for line in terminal.getvalue().split("\r") if line.strip()]
    assert "left" not in drawn[0] and "," not in drawn[0]
    assert "14%" in drawn[-1] and drawn[-1].endswith(", about 3 minutes left")


def test_the_sites_worker_reports_the_estimate(monkeypatch, capsys):
    clock = Clock()

    def audit(db, progress):
        for share in clock.through(steady(200, until=14)):
            progress("Searching", share)

    monkeypatch.setattr(icx_sql, "audit", audit)
    monkeypatch.setattr(worker, "TimeLeft", lambda: TimeLeft(clock))
    worker.carry_out({"db": "audits.duckdb"})
    first, *_, last = map(json.loads, capsys.readouterr().out.splitlines())
    assert (first["time_left"], last["time_left"]) == ("", "about 3 minutes left")
