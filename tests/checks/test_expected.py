"""What a new row would get in the reference group, on tables that can be worked out by hand."""

import csv
import gzip
import io
import math
import random

import duckdb
import pyarrow as pa
import pytest
from helpers import FORMAT_1, cli, column

import icx_sql
from icx_sql.checks import expected

pytestmark = pytest.mark.filterwarnings("ignore::icx_sql.AuditWarning")

RANGE = ("expected", "expected_low", "expected_high")
SPEC = {
    "outcome": {"column": "pay", "better": "higher", "tolerance": 5},
    "attributes": {"team": "nominal"},
    "protected": {"sex": {"privileged": ["M"]}},
}
ONE_TEAM = [("a", "M", 90), ("a", "M", 110)] * 10 + [("a", "F", 60)] * 15
# Women are underpaid only in team a, where they are 90%. Team c has two men, and team d none.
TEAMS = [("a", "M", 98), ("a", "M", 102)] * 3 + [("a", "F", 70)] * 54
TEAMS += [("b", sex, pay) for sex in "MMF" for pay in (197, 200, 203)] * 5
TEAMS += [("c", "M", 149), ("c", "M", 151), ("d", "F", 120), ("d", "F", 122)]


def staff(people, **more):
    return pa.table(dict(zip(("team", "sex", "pay"), zip(*people, strict=True), strict=True)) | more)


def offers(audit, *teams, **more):
    return audit.check(pa.table({"team": teams, **more}))


def figures(row):
    return [row[key] for key in RANGE]


def said(checked):
    return " ".join(checked.summary().split())


@pytest.fixture(scope="module")
def teams():
    return icx_sql.audit(staff(TEAMS), SPEC)


def test_a_range_by_hand_and_in_the_files_currency(tmp_path):
    """Each of the 20 men is 10 from their mean. Left out of their own corrections, they are further from it: by 20/19
    among everyone, as much again in the team, and 40/39 in the shrunk band. A new row has 20 peers to their 19."""
    (tmp_path / "staff.csv").write_text("team,sex,pay\n" + "".join(f"{t},{s},£{pay}\n" for t, s, pay in ONE_TEAM))
    audit = icx_sql.audit(tmp_path / "staff.csv", SPEC)
    half = 10 * (20 / 19) ** 2 * (40 / 39) * math.sqrt((1 + 1 / 20) / (1 + 1 / 19))
    checked = offers(audit, "a", "a", "a", "a", pay=[88, 89, 112, None])
    assert [figures(row) for row in checked] == [pytest.approx([100, 100 - half, 100 + half])] * 4
    lines = [line for line in checked.summary().splitlines() if "£88.65 to £111.35" in line]
    assert [("below range" in line) - ("above range" in line) for line in lines] == [1, 0, -1, 0]
    assert said(offers(audit, "a", pay=[88])).startswith(
        "New row 1, checked against the audit 'audit'. The fair range of pay is £88.65 to £111.35, and £100 is "
        "expected. That range holds 80% of such people with sex “M”. This person's £88 is below it. The mean pay of"
    )
    row = next(csv.DictReader(io.StringIO(checked.to_csv())))
    assert list(row)[-6:] == ["unusual", "unusual_because", *RANGE, "expected_note"]
    assert float(row["expected_high"]) == pytest.approx(100 + half)


def test_an_underpaid_team_does_not_pull_an_offer_down(teams):
    assert max(column(teams.scores, "expected")[:60]) < 90
    assert [row["expected"] for row in offers(teams, "a", "b")] == pytest.approx([100, 200], abs=0.5)


def test_a_figure_that_rests_on_few_people_says_so(teams):
    assert [row["expected_note"] for row in offers(teams, "a", "c", "d", "new").details] == [
        None,
        "The expected figure rests on only 2 people with this team.",
        "There is no expected figure, because too few in the reference group have this team.",
        "The expected figure rests on no one with this team in the reference group, so it may be far off.",
    ]
    assert "2: The expected figure rests on only 2 people" in said(offers(teams, "a", "c"))


def test_a_grade_that_only_underpaid_women_hold_sets_no_range():
    people = [(1, "F", 85 + n % 3) for n in range(30)]
    people += [(grade, sex, 100 * grade + n % 3) for grade in (2, 3) for sex in "FM" for n in range(30)]
    audit = icx_sql.audit(staff(people), SPEC | {"attributes": {"team": "numeric"}})
    lowest, second = offers(audit, 1, 2)
    assert (figures(lowest), second["expected"]) == ([None] * 3, pytest.approx(201, abs=0.5))


def test_it_depends_on_no_other_new_row_and_not_on_its_own_group_or_amount():
    audit = icx_sql.audit(staff([*TEAMS, ("alone", "M", 300)]), SPEC)
    names = ["a", "alone", "new", None]
    together = offers(audit, *names, sex=["F", "M", "F", "M"], pay=[1, 1e6, 5, 5])
    apart = [offers(audit, name, "b")[0] for name in names]
    assert list(map(figures, together)) == list(map(figures, apart))


def test_one_stray_salary_moves_an_offer_little():
    audit = icx_sql.audit(staff([*TEAMS, *[("b", "M", 200)] * 100, ("b", "M", 1e9)]), SPEC)
    assert figures(offers(audit, "b")[0]) == pytest.approx([200, 200, 200], abs=5)


def test_a_persons_many_rows_count_once():
    rows = staff([*ONE_TEAM, *[("a", "M", 100)] * 50], who=[*range(35), *[35] * 50])
    once, repeated = (icx_sql.audit(table, SPEC | {"person": "who"}) for table in (rows[:36], rows))
    assert figures(offers(repeated, "a")[0]) == pytest.approx(figures(offers(once, "a")[0]))


def test_a_large_reference_group_is_sampled(monkeypatch):
    monkeypatch.setattr(expected, "MOST_PEERS", 200)
    audit = icx_sql.audit(staff(ONE_TEAM * 30), SPEC)
    assert figures(offers(audit, "a")[0]) == pytest.approx([100, 90, 110], abs=2)


def test_the_reference_is_every_columns_or_everyone():
    rows = staff(ONE_TEAM + [("a", "M", 50)] * 5, race=["w"] * 35 + ["b"] * 5)
    both = offers(icx_sql.audit(rows, SPEC | {"protected": SPEC["protected"] | {"race": {"privileged": ["w"]}}}), "a")
    everyone = offers(icx_sql.audit(rows, SPEC | {"protected": {}}), "a")
    assert [both[0]["expected"], everyone[0]["expected"]] == pytest.approx([100, (2000 + 900 + 250) / 40])
    assert "such people with sex “M” and race “w”." in said(both)
    assert "The usual range of pay" in said(everyone)


def test_a_chance_is_the_reference_groups():
    """Men are approved at 75% in both teams. Women are too, but in team a at 10%."""
    people = [(team, sex, int(n < 3)) for team, sex in ("aM", "bM", "bF") for n in range(4)] * 50
    people += [("a", "F", int(n < 1)) for n in range(10)] * 60
    audit = icx_sql.audit(staff(people), SPEC | {"outcome": {"column": "pay", "positive": 1}})
    checked = offers(audit, "a", "b")
    assert [row["expected"] for row in checked] == pytest.approx([0.75, 0.75], abs=0.02)
    assert list(checked[0])[-2:] == ["unusual", "expected"]
    assert "For such people with sex “M”, the expected chance of pay “1” is 7" in said(offers(audit, "a"))


def test_the_start_is_the_audits_own_scorecard(monkeypatch):
    """Under 60 rows there are no trees, so the points are `N_scores.expected`."""
    rng = random.Random(0)
    values = {"job": ["Cook", " cook", "vet", None], "grade": ["x", "y", "z", None], "shift": [1, 2, 3, None]}
    values |= {"age": [20, 35, 50, None], "size": [1, 5, 9], "years": [*range(30), None], "site": ["n", "s", None]}
    rows = [{name: rng.choice(own) for name, own in values.items()} | {"pay": rng.random()} for _ in range(55)]
    attributes = {"job": "nominal", "shift": "numeric", "years": "numeric"}
    attributes |= {"grade": {"type": "ordinal", "order": ["x", "y", "z"]}, "age": {"type": "binned", "edges": [30, 40]}}
    attributes["size"] = {"type": "binned", "edges": [3, 7], "ordered": True}
    spec = {"outcome": SPEC["outcome"], "attributes": attributes, "within": ["site", "shift"], "missing": "compare"}
    audit = icx_sql.audit(pa.Table.from_pylist(rows), spec)
    points = (
        "SELECT place, points AS expected, 0 AS fewest, 0 AS fewest_field, 0 AS only_others FROM {} WHERE place > 0"
    )
    monkeypatch.setattr(
        expected, "_corrected", lambda engine, build, *_: engine.rows(points.format(build.table_name("peers")))
    )
    monkeypatch.setattr("icx_sql.checks.words.expected_keys", lambda spec: ["expected"])
    checked = audit.check(pa.Table.from_pylist(rows))
    assert [row["expected"] for row in checked] == pytest.approx(column(audit.scores, "expected"))


def test_an_audit_that_a_script_built_gives_the_same(teams, tmp_path):
    db = tmp_path / "scripted.duckdb"
    with duckdb.connect(db) as connection:
        connection.from_arrow(staff(TEAMS)).create("staff")
    script = icx_sql.compile_sql(db, SPEC, table="staff", name="scripted")
    with duckdb.connect(db) as connection:
        connection.execute(script)
    assert figures(offers(icx_sql.open_audit(db), "a")[0]) == pytest.approx(figures(offers(teams, "a")[0]))


@pytest.mark.parametrize(
    ("people", "keys", "why"),
    [
        (ONE_TEAM, {"scorecard": False}, "because this audit has no outcome model"),
        (ONE_TEAM[11:], {}, "because the reference group has fewer than 10 people"),
        (ONE_TEAM, {"missing": "drop"}, "for a row that the audit would leave out"),
    ],
)
def test_the_words_say_once_why_nothing_is_expected(people, keys, why):
    checked = offers(icx_sql.audit(staff(people), SPEC | keys), "", "")
    assert list(map(figures, checked)) == [[None] * 3] * 2
    assert said(checked).count(why) == 1


@pytest.mark.slow
def test_an_audit_from_before_the_outcome_model_expects_nothing(tmp_path):
    (db := tmp_path / "audits.duckdb").write_bytes(gzip.decompress((FORMAT_1 / "audits.duckdb.gz").read_bytes()))
    checked = icx_sql.open_audit(db, "loans").check(FORMAT_1 / "loans.csv")
    assert {row["expected"] for row in checked} == {None}
    assert said(checked).count("this audit has no outcome model") == 1


def test_the_command_replaces_its_own_output_and_an_earlier_releases(tmp_path):
    db, new, output = tmp_path / "audits.duckdb", tmp_path / "new.csv", tmp_path / "out.csv"
    icx_sql.audit(staff(ONE_TEAM), SPEC, db=db)
    new.write_text("team\na\n")
    output.write_bytes(
        b"\xef\xbb\xbfid,neighbours,radius,positive_share,consistency,flagged,unusual,unusual_because\r\n"
    )
    assert [cli("check", db, new, "-o", output).exit_code for _ in range(2)] == [0, 0]
    assert "expected_high" in output.read_text("utf-8-sig")
