"""The lists of people: their filters, their order, and the queue that follows them."""

import random
import re
import shutil
import sqlite3
from contextlib import closing
from html import unescape

import duckdb
import pytest
from datasette.app import Datasette
from helpers import FORMAT_1, dict_rows, unpacked
from reviewing import downloaded, review, run, visiting
from site_helpers import Visitor

from icx_sql.findings import TABLES
from icx_sql.lists.selection import Selection
from icx_sql.storage.snapshot_reader import reading

DEGREES = ["school", "college", "master"]
SPEC = {
    "k": 5,
    "attributes": {"income": "numeric", "degree": {"type": "ordinal", "order": DEGREES}},
    "protected": {"sex": {"privileged": ["m"]}, "town": {}},
    "truth": {"column": "repaid", "positive": "yes"},
    "by": ["branch"],
    "situation": True,
}


def applicants(count):
    draw, rows = random.Random(5), []
    for number in range(count):
        income, sex = draw.randint(1, 99), draw.choice(["m", "m", "M ", "f", "f", "x", None])
        rows.append(
            {
                "id": number,
                "income": income,
                "degree": draw.choice([*DEGREES, "College", None]),
                "sex": sex,
                "town": draw.choice(["a × b", "a × b", "c", "(all)"]),
                "branch": draw.choice(["north", "NORTH", "south", None]),
                "repaid": draw.choice(["yes", "no", None]),
                "review_status": "theirs",
                "Expected": "theirs too",
                "y": int(income + draw.gauss(0, 25) - 45 * (sex == "f") > 35),
            }
        )
    return rows


ROWS = applicants(240)


@pytest.fixture(scope="module")
def audit(tmp_path_factory):
    db = tmp_path_factory.mktemp("lists") / "audits.duckdb"
    result = run(db, ROWS, **SPEC)
    relations = ("scores", "groups", "parity", "gaps", "gaps_by", "matches", "situation")
    return db, {name: result.relation(name).to_dicts() for name in relations}


@pytest.fixture(scope="module")
def officer(audit):
    with visiting(audit[0]) as visitor:
        yield visitor


def ids(officer, who="individuals", **query):
    return [int(row["id"]) for row in downloaded(officer.get(f"/-/icx/loans/{who}.csv", **query))]


def total(officer, who="individuals", name="loans", **query):
    return officer.json(f"/-/icx/{name}/{who}", **query)["total"]


def lowered(row, column):
    return (row[column] or "(missing)").strip().lower()


def check_groups_and_cells(officer, name, groups, parity):
    for row in groups:
        group = {"name": name, "attribute": row["attribute"], "group": row["value"]}
        assert total(officer, **group) == row["individuals"], row
        assert total(officer, "flagged", outcome=0, **group) == row["flagged_negative"], row
    cells = {"true_positives": (1, 1), "false_positives": (1, 0), "false_negatives": (0, 1), "true_negatives": (0, 0)}
    for row in parity:
        group = {"name": name, "attribute": row["attribute"], "group": row["value"]}
        for cell, (outcome, truth) in cells.items():
            assert row[cell] is None or total(officer, outcome=outcome, truth=truth, **group) == row[cell], (row, cell)


def test_every_count_of_a_group_is_the_length_of_its_list(officer, audit):
    tables = audit[1]
    assert {"(missing)", "(missing) × a × b"} <= {row["value"] for row in tables["groups"]}
    check_groups_and_cells(officer, "loans", tables["groups"], [r for r in tables["parity"] if r["attribute"] == "sex"])
    for row in tables["gaps"]:
        own = {"attribute": row["attribute"], "group": row["value"]}
        matched = [m["id"] for m in tables["matches"] if (m["attribute"], m["value"]) == tuple(own.values())]
        assert sorted(ids(officer, compared=row["attribute"], **own)) == matched
        assert total(officer, attribute=row["attribute"], group="(reference)") == row["reference_individuals"]
    assert tables["gaps_by"]
    for row in tables["gaps_by"]:
        there = {"attribute": row["attribute"], "group": row["value"], "by": "branch", "by_value": row["by_value"]}
        assert total(officer, **there) == row["individuals"]


def test_a_list_holds_the_very_people(officer, audit):
    def having(condition):
        return [row["id"] for row in ROWS if condition(row)]

    def listed(**query):
        return ids(officer, sort="id", **query)

    either = {"attribute": ["sex", "sex", "branch"], "group": ["f", "(missing)", "south"]}
    assert listed(**either) == having(lambda row: row["sex"] in ("f", None) and row["branch"] == "south")
    assert listed(attribute="sex", group="(reference)") == having(lambda row: lowered(row, "sex") == "m")
    assert listed(attribute="town", group="(all)") == having(lambda row: row["town"] == "(all)")
    assert listed(outcome=0, truth=1) == having(lambda row: (row["y"], row["repaid"]) == (0, "yes"))
    assert listed(truth="known") == having(lambda row: row["repaid"])
    assert listed(supported=1) == [row["id"] for row in audit[1]["scores"] if row["supported"]] != []
    significant = [row["id"] for row in audit[1]["situation"] if row["significant"] and row["attribute"] == "sex"]
    assert listed(situation="sex") == significant != []


def test_a_filter_that_fits_nothing_says_so_and_keeps_the_case_open(officer):
    for query, message in [
        ({"attribute": "sex", "group": "female"}, "sex has no group"),
        ({"attribute": "sx", "group": "f"}, "no protected column"),
        ({"by": "town", "by_value": "c"}, "not broken down by"),
        ({"truth": "perhaps"}, "is not one of"),
        ({"review": "done"}, "is not one of"),
    ]:
        page, case = (officer.get(f"/-/icx/loans/{path}", **query) for path in ("flagged", "individual/3"))
        assert (page.status_code, case.status_code) == (400, 200)
        assert message in page.text and message in case.text


@pytest.mark.parametrize("delta", [0.5, 0.7])
def test_supported_flags_come_first(officer, audit, delta):
    def band(row):
        return 2 if row["consistency"] >= delta else 0 if (row["expected"] > 0.5) != row["outcome"] else 1

    def place(row):
        return band(row), row["consistency"], -abs(row["outcome"] - row["expected"]), row["id"]

    scores = sorted(audit[1]["scores"], key=place)
    assert set(map(band, scores)) == {0, 1, 2}
    assert ids(officer, delta=delta) == [row["id"] for row in scores]
    assert ids(officer, "flagged", delta=delta) == [row["id"] for row in scores if band(row) < 2]
    assert total(officer, supported=1, delta=delta) == sum(band(row) == 0 for row in scores)
    assert "Supported flags come first" in officer.get("/-/icx/loans/flagged", delta=delta).text
    for wanted, words in ((0, "The flag is supported"), (1, "The flag is not supported")):
        last = [row for row in scores if band(row) == wanted][-1]
        assert words in officer.get(f"/-/icx/loans/individual/{last['id']}", delta=delta).text


def test_an_ordinal_sorts_in_its_order_with_the_missing_last(officer):
    for direction, order in (("", DEGREES), ("1", DEGREES[::-1])):
        expected = sorted(ROWS, key=lambda row: [*order, "(missing)"].index(lowered(row, "degree")))
        assert ids(officer, sort="degree", desc=direction) == [row["id"] for row in expected]


@pytest.mark.parametrize(
    ("who", "query"),
    [
        ("flagged", {}),
        ("flagged", {"delta": 0.7, "outcome": 1}),
        ("flagged", {"sort": "degree", "desc": 1}),
        ("individuals", {"sort": "id", "desc": 1, "attribute": "sex", "group": "x"}),
        ("individuals", {"sort": "branch", "column": "income", "op": "min", "value": 30}),
    ],
)
def test_the_queue_follows_the_list(officer, who, query):
    listed = ids(officer, who, **query)
    table = officer.get(f"/-/icx/loans/{who}", **query).text.partition('aria-label="Individuals"')[2]
    top = re.search(r'<th scope="row"><a href="(.*?)">', table)[1]
    carried = unescape(top).partition("?")[2]
    assert len(listed) > 12
    for place in sorted({0, *range(1, len(listed), len(listed) // 4), len(listed) - 1}):
        case = officer.get(f"/-/icx/loans/individual/{listed[place]}?{carried}&_format=json").json()
        assert [case[key] for key in ("position", "total")] == [place + 1, len(listed)]
        assert [case["previous"], case["next"]] == [None, *listed, None][place : place + 3 : 2]
    last = officer.get(f"/-/icx/loans/individual/{listed[-1]}?{carried}").text
    assert f"{len(listed)} of {len(listed)}" in last
    back = unescape(re.search(r'<a href="([^"]*)">Back to the list', last)[1])
    assert f'">{listed[-1]}</a></th>' in officer.get(back).text


@pytest.mark.slow
def test_a_download_has_distinct_columns_and_the_source_keeps_its_names(officer):
    response = officer.get("/-/icx/loans/flagged.csv")
    header, row = response.content.decode("utf-8-sig").splitlines()[0].split(","), downloaded(response)[0]
    assert len({name.lower() for name in header}) == len(header)
    assert (row["review_status"], row["review_status_audit"], row["Expected"]) == ("theirs", "", "theirs too")
    assert 0 < float(row["expected_audit"]) < 1 and row["supported"] == "1"
    assert header[-4:] == ["review_status_audit", "review_outdated", "expected_audit", "supported"]


@pytest.mark.slow
def test_outdated_reviews_are_found_and_are_still_to_do(tmp_path):
    db, rows = tmp_path / "audits.duckdb", [dict(row) for row in ROWS[:40]]
    spec = {"attributes": {"income": "numeric"}, "scorecard": False}
    run(db, rows, **spec)
    with visiting(db) as officer:
        order = ids(officer)
        for individual in order[:2]:
            review(officer, individual, "seen")
        # The one just reviewed has left the list, which goes on from their place.
        case = officer.json(f"/-/icx/loans/individual/{order[1]}", list="individuals", review="unreviewed")
        assert [case[key] for key in ("position", "total", "next")] == [None, 38, order[2]]
        neighbours = [other["id"] for other in case["comparison"]["others"]]
    assert order[0] not in neighbours
    rows[order[0]]["town"] = "elsewhere"
    run(db, rows, **spec)
    with visiting(db) as officer:
        assert ids(officer, review="outdated") == order[:1]
        assert ids(officer, review="to_do") == order[:1] + order[2:]
        assert total(officer, review="to_do") == 39
        assert "1 review is outdated" in officer.get("/-/icx/loans/individuals").text
        marks = [row["review_outdated"] for row in downloaded(officer.get("/-/icx/loans/individuals.csv"))]
        assert marks[:3] == ["1", "0", ""]


@pytest.mark.slow
def test_an_audit_in_format_1_and_its_export_have_the_same_filters(tmp_path):
    db = unpacked(FORMAT_1, tmp_path) / "audits.duckdb"
    with duckdb.connect(db, read_only=True) as stored:
        groups, parity = (dict_rows(stored, f"FROM loans_{name}") for name in ("groups", "parity"))
    assert groups and parity[0]["true_positives"] is not None
    # The first release's export stands for the snapshot that it left, which has none of the tables for lists.
    shutil.copyfile(tmp_path / "export.sqlite", db.with_suffix(".snapshot.sqlite"))
    with visiting(db) as served:
        for officer in (served, Visitor(Datasette([str(tmp_path / "export.sqlite")]), "officer")):
            check_groups_and_cells(officer, "loans", groups, parity)
            assert officer.get("/-/icx/loans/individual/3").status_code == 200
            assert "has no outcome model" in officer.get("/-/icx/loans/flagged", supported=1).text


@pytest.mark.slow
def test_bands_named_groups_and_the_unknown_are_listed(tmp_path):
    rows = [row | {"age": row["income"] if row["id"] % 9 else None} for row in ROWS[:90]]
    sex = {"groups": {"Men": ["m"], "Women": ["f"]}, "unknown": ["x"], "privileged": ["Men"]}
    spec = {"attributes": {"degree": "nominal"}, "protected": {"age": {"edges": [25, 62]}, "sex": sex}}
    result = run(tmp_path / "audits.duckdb", rows, scorecard=False, truth=SPEC["truth"], **spec)
    groups, parity = result.groups.to_dicts(), result.parity.to_dicts()
    with visiting(tmp_path / "audits.duckdb") as officer:
        some = [row for row in groups if not row["is_intersection"] or "(unknown)" in row["value"]]
        check_groups_and_cells(officer, "loans", some, [row for row in parity if row["value"] == "(all)"])
        wanted = [row["id"] for row in rows if row["sex"] == "x" and 25 <= (row["age"] or 0) < 62]
        assert ids(officer, attribute="age × sex", group="25 to < 62 × (unknown)", sort="id") == wanted != []
        offered = re.findall(r'<option value="(.*?)"', unescape(officer.get("/-/icx/loans/flagged").text))
        assert "< 25|25 to < 62|≥ 62|(missing)" in "|".join(offered)
        # A case shows each person's band, and marks another band but not another age in the same one.
        ages = {row["id"]: row["age"] for row in rows}
        for own in (1, 2, 9):
            others = [other["id"] for other in officer.json(f"/-/icx/loans/individual/{own}")["comparison"]["others"]]
            page = unescape(officer.get(f"/-/icx/loans/individual/{own}").text)
            cells = re.findall(r"<td.*?>(.*?)</td>", re.search(r'"row">age\s.*?</tr>', page, re.DOTALL)[0])
            bands = [band_of(ages[person]) for person in (own, *others)]
            shown = [re.sub(r"<span.*</span>", "≠", cell).partition("<br>")[0] for cell in cells]
            assert shown == ["≠ " * (band != bands[0]) + band for band in bands]


def band_of(age):
    return "(missing)" if age is None else "< 25" if age < 25 else "25 to < 62" if age < 62 else "≥ 62"


def test_the_snapshot_has_every_relation_and_hides_its_own_tables(officer, audit):
    with reading(audit[0].with_suffix(".snapshot.sqlite")) as reader, duckdb.connect(audit[0]) as stored:
        (record,) = reader.records()
        for relation in TABLES:
            copied = reader.rows(f"SELECT * FROM {record.tables(reader)[relation]}")
            assert len(copied) == len(dict_rows(stored, f"FROM loans_{relation}")), relation
    assert not [table for table in officer.get("/audits.json").json()["tables"] if " " in table["name"]]
    assert officer.get("/audits/loans+listing").status_code == 403


def test_a_list_does_no_more_work_for_more_rows(officer, audit, tmp_path):
    """Counted in SQLite's steps. The larger snapshot has each person a hundred times."""
    small = audit[0].with_suffix(".snapshot.sqlite")
    large = shutil.copyfile(small, tmp_path / "large.sqlite")
    with closing(sqlite3.connect(large)) as connection, connection:
        for table in ("loans listing", "loans_scores", "loans_individuals", "loans_codes"):
            names = [column[1] for column in connection.execute(f'PRAGMA table_info("{table}")')]
            cells = ", ".join("id + 1000 * ?" if name == "id" else f'"{name}"' for name in names)
            copy = f'INSERT INTO "{table}" SELECT {cells} FROM "{table}" WHERE id < 1000'
            connection.executemany(copy, [(number,) for number in range(1, 100)])

    def steps(path, only_flagged, narrow):
        with reading(path) as reader:
            (record,) = reader.records()
            counted = []
            reader.connection.set_progress_handler(lambda: counted.append(1), 100)
            selection = Selection(reader, record, record.spec, only_flagged)
            narrow(selection)
            assert selection.total() >= 3
            assert selection.place_of(selection.page(3, 0)[1]["id"]).position == 2
            selection.count_among(["1", "2"]), selection.choices()
            return len(counted)

    for narrow in (
        lambda selection: None,
        lambda selection: selection.keep_supported(True),
        lambda selection: selection.keep_outcome(0),
        lambda selection: selection.keep_worklist(),
        lambda selection: selection.keep(selection.groups.members("sex", ["f"])),
        lambda selection: selection.drop_ids(["1", "2"]),
        lambda selection: selection.keep_ids(map(str, range(240))),
    ):
        for only_flagged in (True, False):
            assert steps(large, only_flagged, narrow) < 3 * steps(small, only_flagged, narrow)
