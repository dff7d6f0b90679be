"""A new file's codes and sheets are asked about, and a corrected file replaces its audit only once confirmed."""

import io
import re
from datetime import date
from html import unescape

import openpyxl
import pytest
from form_helpers import Filling
from helpers import everything_in
from reviewing import copy_of, review, reviews_by_note, started, visiting
from site_helpers import Visitor, configured

import icx_sql
from datasette_icx_sql.forms import Form
from datasette_icx_sql.jobs import Job, JobLog
from datasette_icx_sql.site import Site

SPEC = {
    "name": "loans",
    "id": "id",
    "scorecard": False,
    "outcome": {"column": "decision", "positive": ["yes"], "negative": ["no"]},
    "attributes": {"income": "numeric"},
}
HEADER = ["id", "income", "decision"]


def rows(*codes, count=24):
    codes = codes or ("yes", "no", "withdrawn")
    return [[row, 100 + 7 * row, codes[row % len(codes)]] for row in range(count)]


def csv(table):
    return "\n".join(",".join(map(str, row)) for row in [HEADER, *table]).encode()


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for name, table in sheets.items():
        sheet = book.create_sheet(name)
        for row in [HEADER, *table]:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    folder = tmp_path_factory.mktemp("new_files")
    (folder / "q1.xlsx").write_bytes(workbook(Q1=rows()))
    icx_sql.audit(folder / "q1.xlsx", SPEC, db=folder / "audits.duckdb")
    open_ended = SPEC | {"outcome": {"column": "decision", "positive": ["yes"]}}
    with pytest.warns(icx_sql.AuditWarning):
        icx_sql.audit(folder / "q1.xlsx", open_ended, db=folder / "audits.duckdb", name="open")
    with visiting(folder / "audits.duckdb") as officer:
        review(officer, 1, "Keep me.")
    return folder / "audits.duckdb"


@pytest.fixture
def db(stored, tmp_path):
    return copy_of(stored, tmp_path)


def run_of_loans(site):
    return Visitor(site, "officer").json("/-/icx/loans/remove")["created_at"]


def words(html):
    return " ".join(unescape(re.sub("<[^>]*>", "", html)).split())


def test_a_new_outcome_code_must_be_settled_before_the_run(db):
    with visiting(db) as officer:
        form = Filling(officer, ("q2.csv", csv(rows("yes", "no", "withdrawn", "Auto-declined"))), like="loans")
        assert form.fields["name"] == ["q2"]
        assert "No change was found" not in form.html
        assert form.send("run").status_code == 400
        page = form.checked()
        assert "decision has new values: “Auto-declined”." in page["changes"]
        assert page["mistakes"] == {
            "outcome_left_out": ["“Auto-declined” is new. Tick it as positive or negative, or as left out."]
        }
        page = form.checked(outcome_left_out="Auto-declined")
        assert (page["mistakes"], page["counts"]["audited"]) == ({}, 12)
        page = form.checked(outcome_left_out=[], outcome_negative=["no", "Auto-declined"])
        assert (page["mistakes"], page["counts"]["audited"], "Over time" in str(page["changes"])) == ({}, 18, False)
        assert "You changed “Neighbours (k)”, so Over time will not show" in form.checked(k="3")["changes"][-1]


def test_without_a_list_of_negatives_no_code_is_counted_or_dropped_unasked(db):
    with visiting(db) as officer:
        form = Filling(officer, ("q2.csv", csv(rows("yes", "no", "fast"))), like="open")
        assert list(form.checked()["mistakes"]) == ["outcome_as_negative"]
        assert form.checked(outcome_as_negative="fast")["mistakes"] == {}
        (said,) = form.checked(outcome_negative="fast")["mistakes"]["outcome_left_out"]
        assert said.startswith("“no” would not count as it did before")


def test_a_workbook_is_not_read_from_last_quarters_sheet_unasked(db):
    book = workbook(Q1=rows(), Q2=rows(count=30))
    with visiting(db) as officer:
        asked = Filling(officer, ("year.xlsx", book), like="loans")
        assert "has tables on several sheets: Q1, Q2. Which one is it?" in asked.html
        assert (asked.fields["sheet"], asked.fields["like"]) == (["?"], ["loans"])
        assert Filling(officer, url=f"{asked.url}&sheet=Q2").checked()["counts"]["audited"] == 20


@pytest.mark.slow
def test_a_corrected_file_replaces_its_audit_once_confirmed_and_keeps_the_reviews(db):
    with visiting(db) as officer:
        form = Filling(officer, ("fixed.csv", csv(rows(count=27))), like="loans")
        assert "It starts with no reviews: loans keeps its 1 review." in words(form.html)
        (run,) = re.findall(r'value="([^"]*)">Replace loans, and keep its reviews', form.html)
        assert form.fields["replace"] == [""]
        assert form.send("run", name="LOANS").status_code == 400
        for choice in ("on", "2020-01-01 00:00:00"):
            assert form.send("run", name="fixed", replace=choice).status_code == 400
            # Sent again as it came back, it neither replaces nor keeps both.
            assert form.send("run").status_code == 400
        assert officer.json("/-/icx/-/runs")["runs"] == []

        form.send("check", replace=run)
        assert "The team's 1 review will be kept" in words(form.html)
        assert officer.finish(form.send("run")).status_code == 200
        assert {audit["name"]: audit["audited_rows"] for audit in icx_sql.list_audits(db)} == {"loans": 18, "open": 24}
        assert reviews_by_note(officer)["Keep me."]["attached"]
        # That choice was for the audit that has gone.
        assert form.send("run").status_code == 400


def test_data_that_is_brought_under_an_audits_name_replaces_it_only_with_a_tick(db):
    with visiting(db) as officer:
        form = Filling(officer, ("fixed.csv", csv(rows())), outcome="decision", outcome_positive="yes")
        assert form.send("run", name="LOANS").status_code == 400
        assert "Replace loans, and keep its reviews" in words(form.html)
        (run,) = re.findall(r'name="replace" value="(.*?)"', form.html)
        assert "name" in form.checked(replace="on")["mistakes"]
        assert "name" not in form.checked(replace=run)["mistakes"]


@pytest.mark.filterwarnings("ignore::icx_sql.AuditWarning")
@pytest.mark.parametrize(
    ("written", "ends"),
    [("{}", [0, 20]), ("2024-01-{:02}", [date(2023, 12, 31), date(2024, 1, 20)])],
    ids=["numbers", "dates"],
)
def test_values_outside_a_range_are_a_change_only_if_there_are_more(tmp_path, written, ends):
    def file(outside):
        return csv([[n, written.format(30 if n < outside else 1 + n % 20), ("yes", "no")[n % 2]] for n in range(24)])

    (tmp_path / "q1.csv").write_bytes(file(1))
    spec = SPEC | {"attributes": {"income": {"type": "numeric", "range": ends}}}
    icx_sql.audit(tmp_path / "q1.csv", spec, db=tmp_path / "audits.duckdb")
    with visiting(tmp_path / "audits.duckdb") as officer:
        same, (more,) = (Filling(officer, ("q2.csv", file(n)), like="loans").checked()["changes"] for n in (1, 3))
    assert same == []
    assert "for 3 of 24 people, against 1 of 24 before" in more and "Empty the range" not in more


@pytest.mark.slow
def test_a_replacement_that_fails_or_is_overtaken_leaves_the_audit(db):
    before = everything_in(db)
    with started(db) as site:
        workspace, officer = Site.of(site).workspace, Visitor(site, "officer")
        run = run_of_loans(site)
        for replaces, said in ((run, "gone.csv"), ("an earlier run", "already an audit")):
            job = workspace.start(Job("loans", "", Form(), replaces=replaces), {"source": "gone.csv", "spec": SPEC})
            workspace.runner._queue.submit(print).result()
            assert (job.status, said in job.errors[0]) == ("failed", True)
        assert officer.get("/-/icx/loans").status_code == 200
    assert everything_in(db) == before


def test_a_replacement_that_was_killed_is_not_taken_for_finished(db):
    with started(db) as site:
        run = run_of_loans(site)
    JobLog(db).write(Job("loans", "", Form(), status="running", replaces=run))
    with visiting(db) as officer:
        assert [job["status"] for job in officer.json("/-/icx/-/runs")["runs"]] == ["interrupted"]


def test_no_one_replaces_an_audit_that_they_may_not_see(db):
    only = {"databases": {"audits": {"tables": {"loans_individuals": {"allow": {"id": "officer"}}}}}}
    with started(db, **configured(only)) as site:
        run = run_of_loans(site)
        form = Filling(Visitor(site, "other"), ("fixed.csv", csv(rows())), like="open")
        assert form.send("run", name="loans", replace=run).status_code == 400
        assert (run in form.html, "review" in words(form.html).partition("Run it")[2]) == (False, False)


def test_a_run_does_not_start_with_a_mistake_that_only_the_rows_show(db):
    with visiting(db) as officer:
        form = Filling(officer, url="/-/icx/loans/similarity")
        assert (form.send("run", k="60").status_code, "needs at least 61" in form.html) == (400, True)
        assert officer.json("/-/icx/-/runs")["runs"] == []


@pytest.mark.slow
def test_a_run_that_waited_behind_a_removal_hands_its_definition_back(db):
    with visiting(db) as officer:
        form = Filling(officer, url="/-/icx/loans/similarity")
        form.checked(k="3")
        officer.submit("/-/icx/loans/remove", {})
        page = officer.finish(form.send("run")).text
        assert ("The audit “loans” has been removed" in page, "k = 3\n" in page) == (True, True)
        run = officer.json("/-/icx/-/runs")["runs"][0]
        assert (run["status"], run["errors"]) == ("failed", ["The audit “loans” was removed, and its rows with it."])
        assert str(db.parent) not in page


@pytest.mark.slow
def test_advice_on_age_makes_bands_that_can_be_tested(db):
    table = "\n".join(["age,income,y", *(f"{20 + row % 50},{row * 37 % 101},{row % 3 % 2}" for row in range(200))])
    with visiting(db) as officer:
        form = Filling(officer, ("ages.csv", table.encode()), outcome="y", outcome_positive="1")
        form.send(*re.findall(r'value="(advice \d+)" aria-label="Follow this advice on age"', form.html))
        groups = {group["value"]: group["people"] for group in form.checked()["counts"]["groups"]["age"]}
    # Four people have each age from 20 to 69.
    assert groups == {"< 25": 20, "25 to < 40": 60, "40 to < 62": 88, "≥ 62": 32}


def test_within_and_by_are_told_apart_on_the_form_and_in_a_draft(db):
    with visiting(db) as officer:
        form = words(officer.get("/-/icx/loans/similarity").text)
    draft = icx_sql.starting_spec(db.with_name("q1.xlsx"), {"outcome": {"column": "decision", "positive": "yes"}}).toml
    for text in (form, draft):
        assert "Changes who is compared: with department" in text and "Adds results: with department" in text
    assert 'within = ["department"]' in draft and 'by = ["department"]' in draft
