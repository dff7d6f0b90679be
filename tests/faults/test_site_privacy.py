"""What a visitor who is not signed in can get: from `serve`, from `serve --public`, and from an export."""

import re
import shutil
import sqlite3
from contextlib import closing
from urllib.parse import quote, unquote

import httpx
import pytest
from datasette.app import Datasette
from helpers import cli
from reviewing import copy_of, signed_in, started
from route_walk import addresses
from site_helpers import IS_VERSION_1, Visitor, configured, serving

import icx_sql
from datasette_icx_sql import team
from datasette_icx_sql.site import Site

USER, AUDIT, NOTE = "Quillon", "zephyr", "Xanthic remark"
# No page has these of itself. The illness is in a column that the audit does not use.
VALUES = ["Marzipan", "Wyvern", "73519", NOTE]
NAMES = [USER, AUDIT, "ledgerbook", "vaultfile", "stipend", "ailment", "guildhall"]
CSV = "id,stipend,guildhall,ailment,y\n" + "".join(
    f"{n},{73519 + n // 2},{'Wyvern' if n % 2 else 'Griffin'},Marzipan fever,{int(n % 3 > 0)}\n" for n in range(1, 25)
)
CASE, TABLE = f"/-/icx/{AUDIT}/individual/1", f"/vaultfile/{AUDIT}_individuals"
SQL = "?sql=" + quote(f"select * from {AUDIT}_individuals")
OTHER_METHODS = ("HEAD", "POST", "OPTIONS", "PUT", "DELETE")
AS_A_BROWSER = {"accept": "text/html"}


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    folder = tmp_path_factory.mktemp("privacy")
    (folder / "ledgerbook.csv").write_text(CSV)
    spec = {"name": AUDIT, "id": "id", "k": 3, "outcome": {"column": "y", "positive": 1}, "scorecard": False}
    spec |= {"attributes": {"stipend": "numeric"}, "protected": {"guildhall": {"privileged": ["Griffin"]}}}
    icx_sql.audit(folder / "ledgerbook.csv", spec, db=folder / "vaultfile.duckdb", situation=True)
    with started(folder / "vaultfile.duckdb", [USER]) as site:
        assert signed_in(site, USER).submit(CASE, {"status": "open", "note": NOTE}).status_code == 303
    (folder / "exported").mkdir()
    assert cli("snapshot", folder / "vaultfile.duckdb", "-o", folder / "exported/vaultfile.sqlite").exit_code == 0
    with closing(sqlite3.connect(folder / "exported/birds.db")) as birds:
        birds.executescript("CREATE TABLE seen (name); INSERT INTO seen VALUES ('Puffin')")
    return folder


@pytest.fixture
def db(stored, tmp_path):
    return copy_of(stored / "vaultfile.duckdb", tmp_path)


def hosted(db, config=None, **options):
    """As `datasette exported/*` would, with the file of reviews and a database that is not ours."""
    files = sorted(str(path) for path in (db.parent / "exported").iterdir())
    return Datasette(files, **configured(config or {}), **options)


def upload(visitor):
    answer = visitor.submit("/-/icx/-/new", {}, files={"file": ("ledgerbook.csv", CSV)})
    return answer.headers["location"].split("/")[-1]


def every_address(site, uploaded="none"):
    """Every spelling of every route, and one spelling of each."""
    examples = {
        "audit": [AUDIT],
        "other": [AUDIT],
        "id": ["1", "1.json"],
        "data": [uploaded],
        "file": ["site.css", "drafts.js"],
        "database": ["vaultfile", "vaultfile~2Ereviews"],
        "table": [f"{AUDIT}_individuals", f"{AUDIT}_refusals_to_review", "reviews"],
        "query": [f"{AUDIT}_refusals_to_review"],
        "pks": ["1"],
        "format": ["json", "jsono", "csv", "md"],
    }
    routes = addresses(site, examples)
    paths = dict.fromkeys(path for spellings in routes for path in spellings)
    with_sql = [path + SQL for path in paths if "/-/icx" not in path]
    return [*paths, *with_sql, f"{CASE}?_format=json"], [spellings[-1] for spellings in routes]


def walk(visitor, listed, methods=("GET",)):
    return {(method, address): visitor.request(method, address) for method in methods for address in listed}


def secrets_in(answers):
    """Without those that the request already held."""
    return {
        secret
        for (_, address), answer in answers.items()
        for secret in VALUES + NAMES
        if secret in f"{answer.headers.multi_items()} {answer.text}" and secret not in unquote(address)
    }


def test_no_route_shows_anything_until_one_signs_in(db):
    with started(db, [USER]) as site:
        member, stranger = signed_in(site, USER), Visitor(site)
        uploaded = upload(member)
        every, one_each = every_address(site, uploaded)
        answers = walk(stranger, every)
        assert secrets_in(answers | walk(stranger, one_each, OTHER_METHODS)) == set()
        assert {address for (_, address), got in answers.items() if got.status_code != 403} == {"/-/icx/-/site.css"}

        # The same addresses do show the secrets to a member.
        by_sql = f"/vaultfile/-/query.json{SQL}" if IS_VERSION_1 else f"/vaultfile.json{SQL}"
        with_rows = [CASE, f"/-/icx/{AUDIT}/individuals.csv", f"/-/icx/-/data/{uploaded}", TABLE, by_sql]
        assert set(with_rows) <= set(every)
        answers = walk(member, dict.fromkeys([*one_each, *with_rows]))
    assert secrets_in(answers) == {*VALUES, *NAMES}
    assert [address for address in with_rows if "Marzipan" not in answers["GET", address].text] == []
    assert [address for (_, address), got in answers.items() if "/-/icx" in address and got.status_code >= 500] == []


def test_a_session_that_has_expired_or_ended_opens_nothing(db, monkeypatch):
    with started(db, [USER]) as site:
        member = signed_in(site, USER)
        cookie = member.client.cookies["ds_actor"]
        assert member.get(TABLE).status_code == 200
        # Datasette's own button leads to ours.
        member.submit(member.post("/-/logout", {}).headers["location"], {})
        for header in (f"ds_actor={cookie}", f"other=1 ds_actor={cookie}", "ds_actor=made-up"):
            assert Visitor(site).request("GET", TABLE, headers={"cookie": header}).status_code == 403
        expired = Visitor(site)
        monkeypatch.setattr(team, "SESSION_SECONDS", -10)
        expired.client.cookies["ds_actor"] = Site.of(site).team.new_session(site, USER)
        assert [each.get(TABLE).status_code for each in (expired, Visitor(site, "someone else"))] == [403, 403]


@pytest.mark.parametrize(
    ("asked", "opened"),
    [(f"{CASE}?test=a%20b", f"{CASE}?test=a%20b"), (TABLE, TABLE), ("http://localhost//a.example/b", "/a.example/b")],
)
def test_signing_in_leads_to_the_page_that_was_asked_for(db, asked, opened):
    with started(db, [USER]) as site:
        visitor, link = Visitor(site), Site.of(site).sign_in_link(USER)
        refused = visitor.request("GET", asked, headers=AS_A_BROWSER)
        assert (refused.status_code, "Open the link that" in refused.text) == (403, True)
        visitor.get("/favicon.ico")
        assert "has expired" in visitor.request("GET", f"{link}x", headers=AS_A_BROWSER).text
        assert [visitor.get(link).headers["location"] for _ in range(2)] == [opened, "/-/icx"]


def test_public_opens_reading_and_nothing_else(db):
    with started(db, [USER], public=True) as site:
        stranger, uploaded = Visitor(site), upload(signed_in(site, USER))
        assert all("Marzipan" in stranger.get(address).text for address in (CASE, TABLE, f"{TABLE}.csv"))
        ours = [address for address in every_address(site, uploaded)[0] if address.startswith("/-/icx")]
        private = [address for address in ours if re.search(r"/-/data/|/-/run|/check/x|/remove", address)]
        assert {stranger.get(address).status_code for address in private} == {403}
        forms = [address for address in ours if not re.search(r"\.(css|js)\b", address)]
        assert {stranger.post(address, {"status": "open"}).status_code for address in forms} == {403}


def test_no_answer_may_be_stored_or_framed(db):
    with started(db, [USER]) as site:
        member = signed_in(site, USER)
        for address in (CASE, f"/-/icx/{AUDIT}/individuals.csv", TABLE, f"{TABLE}.json", "/nothing"):
            headers = member.get(address).headers
            wanted = {"cache-control": "private, no-store", "x-frame-options": "DENY", "referrer-policy": "same-origin"}
            assert {key: headers.get(key) for key in wanted} == wanted, address


def statuses_by_host(link, hosts):
    """Every request goes to the link's own address. Only the header differs."""
    with httpx.Client(trust_env=False, timeout=60) as client:
        return [client.get(link, headers={"host": host}).status_code for host in hosts]


def test_the_command_is_closed_and_answers_only_to_its_own_names(db):
    with serving("serve", db) as link, httpx.Client(trust_env=False, timeout=60) as client:
        others = ["other.example", "localhost.other.example:8001", "127.0.0.1@other.example", "localhost:1:2", ""]
        assert statuses_by_host(link, others) == [400] * 5
        assert statuses_by_host(link, ["127.0.0.1:9000", "LocalHost", "[::1]:8001"]) == [302] * 3
        page = f"{link.split('/-/')[0]}{CASE}.json"
        assert client.get(page).json() == {"ok": False, "errors": ["You are not signed in."]}
        # A program follows the link once, and keeps the cookie.
        client.get(link)
        assert client.get(page).json()["reviews"][0]["note"] == NOTE


@pytest.mark.slow
def test_the_command_takes_public_and_other_names(db):
    with serving("serve", db, "--public", "--allow-host", "Audits.example", "--allow-host", "b.example:443") as link:
        hosts = ["audits.example", "b.example:8443", "localhost", "other.example"]
        assert statuses_by_host(link.split("/-/")[0] + TABLE, hosts) == [200, 200, 200, 400]


@pytest.mark.parametrize("name", ["*", "https://audits.example"])
def test_a_host_that_is_no_name_is_refused(db, name):
    refused = cli("serve", db, "--port", 0, "--allow-host", name)
    assert (refused.exit_code, "takes one host name" in refused.stderr) == (2, True)


@pytest.mark.slow
def test_an_export_shows_nothing_until_one_signs_in(db):
    site = hosted(db)
    stranger, (every, one_each) = Visitor(site), every_address(site)
    # Datasette 0.65 lists the names of its files for anyone, and both versions' redirects and errors repeat them.
    assert secrets_in(walk(stranger, every) | walk(stranger, one_each, OTHER_METHODS[:3])) <= {"vaultfile"}
    assert secrets_in(walk(Visitor(site, USER), [CASE, f"/-/icx/{AUDIT}", "/-/icx", TABLE])) >= {*VALUES, *NAMES}
    assert [stranger.get(page).status_code for page in ("/-/icx", CASE, "/-/icx/no_such_audit")] == [403] * 3
    assert "--root" in stranger.get("/-/icx").text
    stranger.client.follow_redirects = True
    assert all("Puffin" in stranger.get(page).text for page in ("/birds/seen", "/birds?sql=select+*+from+seen"))


def test_a_second_export_or_sql_across_databases_is_no_way_in(db):
    shutil.copy(db.parent / "exported/vaultfile.sqlite", db.parent / "exported/zcopy.sqlite")
    site = hosted(db, crossdb=True)
    stranger, member = Visitor(site), Visitor(site, USER)
    for address in (f"/zcopy/{AUDIT}_individuals", f"/_memory?sql=select+*+from+vaultfile.{AUDIT}_individuals"):
        stranger.client.follow_redirects = member.client.follow_redirects = True
        assert ["Marzipan" in visitor.get(address).text for visitor in (stranger, member)] == [False, True], address


@pytest.mark.parametrize("config", [{"allow": True}, {"databases": {"vaultfile": {"allow": True}}}])
def test_the_owner_can_open_an_export(db, config):
    stranger = Visitor(hosted(db, config))
    stranger.client.follow_redirects = True
    assert all("Marzipan" in stranger.get(address).text for address in (CASE, TABLE, f"/vaultfile{SQL}"))


def test_the_owner_can_open_one_table_of_an_export(db):
    stranger = Visitor(hosted(db, {"databases": {"vaultfile": {"tables": {f"{AUDIT}_gaps": {"allow": True}}}}}))
    stranger.client.follow_redirects = True
    pages = (f"/vaultfile/{AUDIT}_gaps", TABLE, CASE, f"/vaultfile{SQL}")
    assert [stranger.get(address).status_code for address in pages] == [200, 403, 403, 403]
