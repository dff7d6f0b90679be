"""The list of runs is true: during a run, after a cancel, and after a restart."""

from contextlib import closing

import pytest
from helpers import HIRING, everything_in
from reviewing import copy_of, started, visiting
from site_helpers import Visitor, configured, eventually

import icx_sql
from datasette_icx_sql import server
from datasette_icx_sql.forms import Form
from datasette_icx_sql.jobs import Job, JobLog
from datasette_icx_sql.workspace import Workspace
from icx_sql.reviews.log import Reviews

FORM, RUNS = "/-/icx/hiring/similarity", "/-/icx/-/runs"


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    db = tmp_path_factory.mktemp("runs") / "audits.duckdb"
    icx_sql.audit(*HIRING, db=db, name="hiring", scorecard=False)
    with started(db):
        return db


@pytest.fixture
def db(stored, tmp_path):
    return copy_of(stored, tmp_path)


def statuses(officer):
    return {run["name"]: run["status"] for run in officer.json(RUNS)["runs"]}


@pytest.mark.slow
def test_a_double_click_makes_one_run_and_any_run_can_be_cancelled(db):
    with visiting(db) as officer:
        form = officer.json(FORM)["fields"]
        first, again = (officer.submit(FORM, form | {"name": "first", "k": "2"}) for _ in range(2))
        assert first.headers["location"] == again.headers["location"]
        assert "under way" in officer.submit(FORM, form | {"name": "first", "k": "1"}).text
        for name in ("second", "third"):
            officer.submit(FORM, form | {"name": name})
        assert statuses(officer) == {"first": "running", "second": "queued", "third": "queued"}
        ids = {run["name"]: run["id"] for run in officer.json(RUNS)["runs"]}
        for name in ("second", "first"):
            assert officer.submit(RUNS, {"cancel": ids[name]}).status_code == 303
        eventually(lambda: statuses(officer)["third"] == "finished", pause=0.3)
        officer.submit(FORM, form | {"name": "fourth"})

    with visiting(db) as officer:
        expected = {"first": "cancelled", "second": "cancelled", "third": "finished", "fourth": "interrupted"}
        assert statuses(officer) == expected
        assert [audit["name"] for audit in officer.json("/-/icx")["audits"]] == ["hiring", "third"]
        assert "Back to its form" in officer.get(RUNS).text
        form_again = officer.get(f"/-/icx/-/run/{ids['first']}").headers["location"]
        fields = officer.json(form_again.partition("?")[0], job=ids["first"])["fields"]
        assert (fields["name"], fields["k"]) == (["first"], ["2"])


def test_after_a_kill_the_database_says_how_each_run_ended(db):
    for name, status in (("hiring", "running"), ("halfway", "running"), ("waiting", "queued")):
        JobLog(db).write(Job(name, FORM, Form(), status=status))
    with visiting(db) as officer:
        assert statuses(officer) == {"hiring": "finished", "halfway": "interrupted", "waiting": "interrupted"}


def test_removing_asks_first_and_keeps_the_reviews(db):
    with visiting(db) as officer:
        officer.submit("/-/icx/hiring/individual/0", {"status": "open", "note": "Keep me."})
        assert "Its 1 review will be kept" in officer.get("/-/icx/hiring/remove").text
        assert officer.post("/-/icx/hiring/remove", {}).status_code == 403
        assert "hiring_scores" in everything_in(db)
        assert "The audit hiring was removed" in officer.finish(officer.submit("/-/icx/hiring/remove", {})).text
        assert officer.get("/-/icx/hiring").status_code == 404
    assert everything_in(db) == {"icx_audits": []}
    assert [(r.status, r.note, r.author) for r in Reviews(db).of("hiring")] == [("open", "Keep me.", "officer")]


def test_runs_need_an_actor_and_are_hidden_with_their_audit(db):
    job = Job("copy", FORM, Form(), author="officer", rows_of="hiring", status="failed", errors=["A value."])
    JobLog(db).write(job)
    with visiting(db, None) as stranger:
        assert [stranger.get(path).status_code for path in (RUNS, "/-/icx/hiring/remove")] == [403, 403]
    only = {"databases": {"audits": {"tables": {"hiring_individuals": {"allow": {"id": "officer"}}}}}}
    with visiting(db, "other", **configured(only)) as other:
        assert statuses(other) == {}
        assert other.get(f"/-/icx/-/run/{job.id}").status_code == 404
        assert other.get("/-/icx/hiring/remove").status_code == 403


def test_a_run_shows_the_time_left_until_it_ends(db):
    with closing(Workspace(db, lambda message: None)) as workspace:
        officer = Visitor(server.build(workspace), "officer")
        job = Job("long", FORM, Form(), author="officer", share=0.4, time_left="about 2 minutes left")
        workspace.jobs[job.id] = job
        for page in (RUNS, f"/-/icx/-/run/{job.id}"):
            assert "About 2 minutes left" in officer.get(page).text
        assert [run["time_left"] for run in officer.json(RUNS)["runs"]] == ["about 2 minutes left"]
        officer.submit(RUNS, {"cancel": job.id})
        assert [run["time_left"] for run in officer.json(RUNS)["runs"]] == [""]


def test_a_run_that_waits_for_its_pages_shows_their_progress(db):
    db.with_suffix(".snapshot.sqlite").unlink()
    with closing(Workspace(db, lambda message: None)) as workspace:
        waiting, queued = Job("hiring", FORM, Form(), stage="Preparing the pages"), Job("next", FORM, Form())
        workspace.jobs.update({waiting.id: waiting, queued.id: queued})
        workspace.refresh()
        assert waiting.share > 0.9 and queued.share == 0
