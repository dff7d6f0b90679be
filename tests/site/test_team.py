"""Several people on one site: signing in and out, forms that outlive a sign-in, and reviews that cross."""

import re
import sqlite3
import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from helpers import cli
from reviewing import copy_of, numbered, people, put_audit, signed_in, started
from site_helpers import Visitor, hidden_fields

import icx_sql
from datasette_icx_sql import server
from datasette_icx_sql.site import Site
from icx_sql.reviews.log import Reviews

CASE = "/-/icx/loans/individual/1"
TYPED = {"status": "open", "note": 'Half a <b>thought</b> & "more"\r\non two lines'}


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    db = tmp_path_factory.mktemp("team") / "audits.duckdb"
    with started(put_audit(db, numbered(people()))):
        return db


@pytest.fixture
def db(stored, tmp_path):
    copy = copy_of(stored, tmp_path)
    copy.with_suffix(".secret").unlink()
    return copy


def with_cookies(site, cookies):
    visitor = Visitor(site)
    visitor.client.cookies.update(cookies)
    return visitor


def saved(db):
    return [(review.author, review.note) for review in reversed(Reviews(db).of("loans"))]


@pytest.mark.slow
def test_each_has_a_link_and_stays_signed_in_while_they_are_named(db):
    with started(db, ["Ana", "Björn"]) as site:
        links = [Site.of(site).sign_in_link(user) for user in ("Ana", "Björn")]
        visitors = [signed_in(site, user) for user in ("Ana", "Björn")]
        forms = [hidden_fields(visitor.get(CASE)) | TYPED for visitor in visitors]
    secret = db.with_suffix(".secret")
    assert stat.S_IMODE(secret.stat().st_mode) == 0o600
    assert secret.read_text().strip() not in "".join(links) and links[0] != links[1]
    with started(db, ["Björn", "Cem"]) as site:
        again = [with_cookies(site, visitor.client.cookies) for visitor in visitors]
        assert [each.post(CASE, form).status_code for each, form in zip(again, forms, strict=True)] == [403, 303]
        assert [Visitor(site).get(link).status_code for link in links] == [403, 302]
    assert saved(db) == [("Björn", TYPED["note"])]


def test_signing_out_ends_that_session_for_good_and_no_other(db):
    with started(db, ["Ana"]) as site:
        ana, elsewhere = signed_in(site, "Ana"), signed_in(site, "Ana")
        copy = dict(ana.client.cookies)
        assert ana.post("/-/icx/-/sign-out", {}).status_code == 403
        assert ana.json("/-/icx/-/sign-out") == {"signed_in_as": "Ana"}
        assert ana.post("/-/icx/-/sign-out", hidden_fields(ana.get(CASE))).status_code == 303
        assert "ds_actor" not in ana.client.cookies
    with started(db, ["Ana"]) as site:
        actors = [with_cookies(site, each).get("/-/actor.json").json() for each in (copy, elsewhere.client.cookies)]
        assert [each.get("actor") for each in actors] == [None, {"id": "Ana"}]


def test_a_file_that_is_no_secret_is_refused_and_kept(db):
    db.with_suffix(".secret").write_text("my own notes")
    with pytest.raises(icx_sql.AuditError, match="does not hold a site's secret"), started(db, ["Ana"]):
        pass
    assert db.with_suffix(".secret").read_text() == "my own notes"


@pytest.mark.parametrize("new_secret", [False, True])
def test_a_form_outlives_its_sign_in(db, new_secret):
    with started(db, ["Ana"]) as site:
        form = hidden_fields(signed_in(site, "Ana").get(CASE)) | TYPED
    if new_secret:
        db.with_suffix(".secret").unlink()
    with started(db, ["Ana"]) as site:
        ana = Visitor(site)
        kept = ana.post(CASE, form)
        assert (kept.status_code, "<b>" in kept.text, saved(db)) == (403, False, [])
        ana.get(Site.of(site).sign_in_link("Ana"))
        if new_secret:
            kept = ana.post(CASE, hidden_fields(kept))
            assert "signed in as <strong>Ana" in kept.text
        assert ana.post(CASE, hidden_fields(kept)).status_code == 303
    assert saved(db) == [("Ana", TYPED["note"])]


def test_any_form_comes_back_but_not_another_sites(db):
    with started(db, ["Ana"]) as site:
        ana, typed = signed_in(site, "Ana"), {"name": "next_quarter", "weight": ["1.5", "2.5"]}
        for path in ("/-/icx/loans/similarity", "/-/icx/-/data/german/similarity", "/-/icx/gone/individual/1"):
            kept = Visitor(site).post(path, typed).text
            assert re.findall(r'name="weight" value="(.*?)"', kept) == typed["weight"], path
        for header in ({"sec-fetch-site": "same-site"}, {"origin": "http://localhost:1"}):
            foreign = ana.post(CASE, TYPED, headers=header)
            assert (foreign.status_code, "thought" in foreign.text) == (403, False)
        gone = ana.post("/-/icx/loans/individual/999", hidden_fields(ana.get(CASE)) | TYPED)
        assert (gone.status_code, "Half a &lt;b&gt;thought" in gone.text) == (404, True)
    assert saved(db) == []


def test_a_colleagues_review_is_shown_before_it_is_superseded(db):
    with started(db, ["Ana", "Björn"]) as site:
        ana, bjorn = signed_in(site, "Ana"), signed_in(site, "Björn")
        form = hidden_fields(ana.get(CASE))
        bjorn.submit("/-/icx/loans/individual/2", {"status": "open", "note": "Another case"})
        bjorn.submit(CASE, {"status": "justified", "note": "Low income"})
        # A form that comes back for another reason does not count as the warning.
        incomplete = ana.post(CASE, form | {"note": "Mine"})
        warned = ana.post(CASE, hidden_fields(incomplete) | {"status": "open", "note": "Mine"})
        assert (incomplete.status_code, warned.status_code, len(saved(db))) == (400, 409, 2)
        assert all(text in warned.text for text in ("Björn reviewed this case", "Low income", ">Mine</textarea>"))
        assert ana.post(CASE, hidden_fields(warned) | {"status": "open", "note": "Mine"}).status_code == 303
        assert [each["note"] for each in ana.json("/-/icx/loans/reviews", author="an")["reviews"]] == ["Mine"]
    assert saved(db)[1:] == [("Björn", "Low income"), ("Ana", "Mine")]


def test_a_removed_audit_leaves_the_snapshot_whole_and_keeps_its_reviews(db):
    with started(db, ["Ana"]) as site:
        ana, workspace = signed_in(site, "Ana"), Site.of(site).workspace
        ana.submit(CASE, TYPED)
        original = db.read_bytes()
        assert cli("remove", db, "loans", "--yes").exit_code == 0
        workspace.refresh()
        with closing(sqlite3.connect(workspace.snapshot)) as snapshot:
            assert snapshot.execute("SELECT name FROM sqlite_master").fetchall() == []
        assert (ana.get(CASE).status_code, saved(db)) == (404, [("Ana", TYPED["note"])])
        db.write_bytes(original)
        workspace.refresh()
        assert [(each["note"], each["changed"]) for each in ana.json(CASE)["reviews"]] == [(TYPED["note"], False)]


def test_the_command_prints_a_link_for_each_user(db, monkeypatch):
    monkeypatch.setattr(server.uvicorn.Server, "run", lambda self, sockets: None)
    printed = cli("serve", db, "--port", 0, "--user", "Ana", "--user", " Björn ", "--user", "Ana").stdout
    links = re.findall(r"Sign in as (\w+),.*\n +http://127.0.0.1:\d+(\S+)", printed)
    assert [user for user, _ in links] == ["Ana", "Björn"]
    with started(db, ["Ana", "Björn"]) as site:
        for user, link in links:
            (visitor := Visitor(site)).get(link)
            assert visitor.json("/-/icx/-/sign-out") == {"signed_in_as": user}


def test_a_form_sent_many_times_at_once_is_saved_once(db):
    def save(note):
        Reviews(db).add("loans", "1", "open", note, "Ana", "a digest", known_up_to=0)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(save, ["First"] * 8))
    save("Corrected after going back")
    assert saved(db) == [("Ana", "First"), ("Ana", "Corrected after going back")]
