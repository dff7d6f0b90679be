"""A review stays with its person through reruns, and is outdated only by a real change."""

import sqlite3
from contextlib import closing
from decimal import Decimal

import pytest
from reviewing import copy_of, downloaded, numbered, people, put_audit, review, reviews_by_note, visiting
from site_helpers import hidden_fields

from icx_sql.reviews.log import Reviews

PEOPLE = people()


@pytest.fixture
def db(tmp_path):
    return tmp_path / "audits.duckdb"


@pytest.fixture(scope="module")
def review_first_run(tmp_path_factory):
    """Gives `db` an audit with reviews of these ids. Tests that start alike get copies of one."""
    made = {}

    def prepare(db, rows, ids):
        if (key := repr((rows, ids))) not in made:
            made[key] = put_audit(tmp_path_factory.mktemp("reviewed") / db.name, rows)
            with visiting(made[key]) as officer:
                for individual in ids:
                    review(officer, individual, f"about {individual}")
        copy_of(made[key], db.parent)

    return prepare


def as_format_1(db):
    with closing(sqlite3.connect(db.with_suffix(".reviews.sqlite"))) as connection:
        connection.executescript("DROP TABLE evidence; PRAGMA user_version = 1")


def assert_shown_only_on(officer, note, ids):
    """`ids` holds one id, or none. Either way the review is still listed."""
    filtered = officer.json("/-/icx/loans/individuals", review="unjustified")
    assert [row["id"] for row in filtered["rows"]] == ids
    assert list(filtered["reviews"]) == list(map(str, ids))
    everyone = downloaded(officer.get("/-/icx/loans/individuals.csv"))
    assert [int(row["id"]) for row in everyone if row["review_status"]] == ids
    assert officer.json("/-/icx/loans/individuals", review="unreviewed")["total"] == len(everyone) - len(ids)
    (listed,) = downloaded(officer.get("/-/icx/loans/reviews.csv"))
    assert listed["note"] == note
    assert [int(row["id"]) for row in everyone if row["id"] == listed["id"]] == ids
    for individual in {49, 50, *ids}:
        assert (note in officer.get(f"/-/icx/loans/individual/{individual}").text) == (individual in ids)
    assert note in officer.get("/-/icx/loans/reviews").text
    report = officer.get("/-/icx/loans/report.html").text
    (row,) = [row for row in report.split("<tr") if note in row]
    assert f">{listed['id']}<" in row


@pytest.mark.parametrize(
    "change",
    [
        "earlier row deleted",
        pytest.param("reversed", marks=pytest.mark.slow),
        "own row deleted",
        pytest.param("moved and corrected", marks=pytest.mark.slow),
    ],
)
def test_without_an_id_column_a_review_follows_its_person(db, review_first_run, change):
    review_first_run(db, PEOPLE, [50])
    own, shorter = PEOPLE[49], PEOPLE[:9] + PEOPLE[10:]
    rows, ids = {
        "earlier row deleted": (shorter, [49]),
        "reversed": (PEOPLE[::-1], [11]),
        "own row deleted": (PEOPLE[:49] + PEOPLE[50:], []),
        "moved and corrected": ([row | {"age": 99} if row is own else row for row in shorter], []),
    }[change]
    put_audit(db, rows)
    with visiting(db) as officer:
        assert_shown_only_on(officer, "about 50", ids)


@pytest.mark.slow
def test_a_review_of_one_of_two_identical_rows_goes_to_neither_and_returns_with_the_rows(db, review_first_run):
    rows = [*PEOPLE[:48], *[PEOPLE[48]] * 4, *PEOPLE[52:]]
    review_first_run(db, rows, [50])
    put_audit(db, rows[1:])
    with visiting(db) as officer:
        assert_shown_only_on(officer, "about 50", [])
    put_audit(db, rows)
    with visiting(db) as officer:
        assert_shown_only_on(officer, "about 50", [50])


@pytest.mark.parametrize(
    "successors",
    [
        pytest.param("others", marks=pytest.mark.slow),
        "a lookalike at the same id",
        pytest.param("other columns", marks=pytest.mark.slow),
    ],
)
def test_ids_that_restart_do_not_inherit_reviews(db, review_first_run, successors):
    review_first_run(db, numbered(PEOPLE), [50])
    rows, spec = people(seed=2), {}
    if successors == "a lookalike at the same id":
        rows[49] = PEOPLE[49]
    if successors == "other columns":
        rows = [{"height": row["age"], "hired": row["y"]} for row in rows]
        spec = {"attributes": {"height": "numeric"}, "outcome": {"column": "hired", "positive": 1}}
    put_audit(db, numbered(rows), **spec)
    with visiting(db) as officer:
        assert_shown_only_on(officer, "about 50", [])


@pytest.mark.parametrize(
    "change",
    [
        pytest.param("a column dropped", marks=pytest.mark.slow),
        pytest.param("the ids around dropped", marks=pytest.mark.slow),
        "a column restated",
    ],
)
def test_ids_that_still_mean_the_same_people_keep_their_reviews(db, review_first_run, change):
    rows = [row | {"exported": "May"} for row in numbered(PEOPLE)]
    review_first_run(db, rows, [50])
    later = {
        "a column dropped": numbered(PEOPLE),
        "the ids around dropped": [row for row in rows if row["id"] < 40 or row["id"] == 50],
        "a column restated": [row | {"exported": "June"} for row in rows],
    }
    put_audit(db, later[change])
    with visiting(db) as officer:
        assert_shown_only_on(officer, "about 50", [50])


def test_a_form_sent_after_a_rerun_reviews_the_person_that_it_showed(db):
    put_audit(db, PEOPLE)
    with visiting(db, secret="kept") as officer:
        page = officer.get("/-/icx/loans/individual/50")
    put_audit(db, PEOPLE[1:])
    with visiting(db, secret="kept") as later:
        later.client.cookies = officer.client.cookies
        fields = hidden_fields(page)
        saved = later.post("/-/icx/loans/individual/50", fields | {"status": "unjustified", "note": "about 50"})
        assert saved.status_code == 303
        assert not later.json("/-/icx/loans/individual/50")["reviews"]
        assert [(each["note"], each["id"]) for each in reviews_by_note(later).values()] == [("about 50", "49")]


def in_clusters():
    """Four towns of four. Each person's three neighbours are the rest of their town, whatever the range of ages."""
    rows = [{"age": 20 + n, "town": "abcd"[n // 4], "income": 1000 + n, "y": n % 2} for n in range(16)]
    rows[15]["age"] = 350
    return rows


@pytest.mark.parametrize(
    "stored_as",
    ["ids", pytest.param("row numbers", marks=pytest.mark.slow), pytest.param("format 1", marks=pytest.mark.slow)],
)
def test_correcting_an_outlier_outdates_only_the_cases_that_show_it(db, review_first_run, stored_as):
    rows = in_clusters() if stored_as == "row numbers" else numbered(in_clusters())
    review_first_run(db, rows, [1, 6, 15, 16])
    if stored_as == "format 1":
        as_format_1(db)
    rows[15]["age"] = 35
    put_audit(db, rows)
    with visiting(db) as officer:
        assert {note: each["label"] for note, each in reviews_by_note(officer).items()} == {
            "about 1": "",
            "about 6": "",
            "about 15": "case changed since: a neighbour's values",
            "about 16": "case changed since: their age",
        }
        assert officer.json("/-/icx/loans/reviews", changed="on")["total"] == 2
        assert "their age" in officer.get("/-/icx/loans/individual/16").text


def test_a_new_outcome_is_named_and_a_new_column_is_no_change(db, review_first_run):
    rows = numbered(in_clusters())
    review_first_run(db, rows, [1, 2, 5])
    rows[0]["y"] = 1
    put_audit(db, [row | {"branch": "north"} for row in rows])
    with visiting(db) as officer:
        labels = {note: each["label"] for note, each in reviews_by_note(officer).items()}
    assert labels["about 1"].startswith("case changed since: their y") and "their score" in labels["about 1"]
    assert "their score" in labels["about 2"] and "a neighbour's values" in labels["about 2"]
    assert labels["about 5"] == ""


def test_a_format_1_review_that_cannot_be_migrated_is_on_no_other_row(db, review_first_run):
    review_first_run(db, PEOPLE, [50])
    as_format_1(db)
    db.with_suffix(".snapshot.sqlite").unlink()
    put_audit(db, PEOPLE[1:])
    with visiting(db) as officer:
        assert_shown_only_on(officer, "about 50", [])


@pytest.mark.parametrize("first", [10**17, pytest.param(10**24, marks=pytest.mark.slow)])
def test_decimal_ids_are_exact(db, first):
    ids = [first + number for number in range(20)]
    put_audit(db, [row | {"id": Decimal(individual)} for individual, row in zip(ids, PEOPLE, strict=False)])
    with visiting(db) as officer:
        listed = downloaded(officer.get("/-/icx/loans/individuals.csv", sort="id"))
        assert [row["id"] for row in listed] == list(map(str, ids))
        review(officer, ids[7], "the eighth")
        assert [i for i in ids[6:9] if officer.json(f"/-/icx/loans/individual/{i}")["reviews"]] == [ids[7]]
        (row,) = officer.json("/-/icx/loans/individuals", review="unjustified")["rows"]
        assert (str(row["id"]), row["income"]) == (str(ids[7]), PEOPLE[7]["income"])


def test_a_review_stored_under_a_rounded_id_attaches_only_if_no_digit_was_lost(db):
    ids = [*range(1000, 1010), *range(10**17, 10**17 + 10)]
    put_audit(db, [row | {"id": Decimal(individual)} for individual, row in zip(ids, PEOPLE, strict=False)])
    for stored in ("1007.0", "1e+17"):
        Reviews(db).add("loans", stored, "justified", stored, "ann", "a digest")
    with visiting(db) as officer:
        assert [row["id"] for row in officer.json("/-/icx/loans/individuals", review="justified")["rows"]] == [1007]
        review(officer, 1007, "later")
        shown = officer.json("/-/icx/loans/individual/1007")["reviews"]
        assert [(each["note"], each["latest"]) for each in shown] == [("later", True), ("1007.0", False)]
        assert not reviews_by_note(officer)["1e+17"]["attached"]
