"""Who is called worse off depends on how groups are treated, and not on their sizes or names."""

import csv
import json
import re

import duckdb
import faulty_tables
import numpy as np
import pandas as pd
import pytest
from helpers import cli
from site_helpers import Visitor

import icx_sql
from datasette_icx_sql import server
from datasette_icx_sql.workspace import Workspace
from icx_sql.demo import demo_files

HIRING = {
    "outcome": {"column": "hired", "positive": "yes"},
    "attributes": {"years": "numeric"},
    "protected": {"sex": {}},
}


def called_worse(result):
    return [row["value"] for row in result.gaps.to_dicts() if row["verdict"] == "worse"]


def staff(women, men, penalty, seed=0, head_start=0):
    """Women are paid `penalty` less than men of their years, of which they have `head_start` more."""
    rng, is_woman = np.random.default_rng(seed), np.arange(women + men) < women
    years = rng.integers(0, 20, women + men) + head_start * is_woman
    pay = 30_000 + 1_000 * years - penalty * is_woman + rng.normal(0, 1_000, women + men).round()
    return pd.DataFrame({"sex": np.where(is_woman, "F", "M"), "years": years, "pay": pay})


PAY = HIRING | {"outcome": {"column": "pay", "better": "higher", "tolerance": 2_000}}


def gate(folder, table, spec, *conditions, name="audit"):
    table.to_csv(folder / f"{name}.csv", index=False)
    (folder / "spec.toml").write_text(icx_sql.load_spec(spec).to_toml())
    options = ["--spec", folder / "spec.toml", "--db", folder / "a.duckdb", "--name", name, "--json"]
    return cli("audit", folder / f"{name}.csv", *options, *(part for c in conditions for part in ("--fail-if", c)))


def test_a_penalised_majority_is_worse_and_the_choice_is_told():
    result = icx_sql.audit(faulty_tables.table("majority"), HIRING)
    assert called_worse(result) == ["F"]
    assert any("the reference group is 'M'" in row["message"] for row in result.notices.to_dicts())
    assert result.spec.protected["sex"].chosen_reference == "M"


def test_the_interval_of_a_gap_in_rates_stays_within_what_is_possible():
    spec = HIRING | {"protected": {"sex": {"privileged": ["F"]}}}
    (gap,) = icx_sql.audit(faulty_tables.table("majority"), spec).gaps.to_dicts()
    assert 0.8 < gap["gap_low"] <= gap["gap"] <= gap["gap_high"] == 1


@pytest.mark.slow
def test_black_defendants_are_worse_off_in_compas():
    source, spec = demo_files("compas")
    spec = icx_sql.load_spec(spec).to_dict() | {"protected": {"race": {}}, "situation": False}
    assert "African-American" in called_worse(icx_sql.audit(source, spec))


def test_the_choice_allows_for_the_attributes():
    table = staff(500, 200, penalty=1_500, head_start=5)
    assert table.pay[table.sex == "F"].mean() > table.pay[table.sex == "M"].mean() + 2_000
    assert called_worse(icx_sql.audit(table, PAY)) == ["F"]


def test_without_a_scorecard_the_choice_goes_by_the_raw_rates():
    result = icx_sql.audit(faulty_tables.table("majority"), HIRING, scorecard=False)
    assert [row["value"] for row in result.groups.to_dicts() if row["privileged"]] == ["M"]


def test_a_handful_of_lucky_people_are_not_the_reference():
    table = pd.concat(
        [staff(300, 300, penalty=1_500), staff(0, 8, 0, seed=1).assign(sex="X", pay=lambda t: t.pay + 5_000)]
    )
    gaps = icx_sql.audit(table, PAY).gaps.to_dicts()
    assert [(row["value"], row["verdict"], row["worse_off"]) for row in gaps] == [
        ("F", "worse", "F"),
        ("X", "better", "M"),
    ]


@pytest.fixture(scope="module")
def series(tmp_path_factory):
    """A fair quarter, whose reference is the women, and one in which they are penalised: the database and both runs."""
    folder, conditions = tmp_path_factory.mktemp("series"), ["verdict = worse", "gap < -1000", "gap_low < -1000"]
    first = gate(folder, staff(500, 200, penalty=0), PAY, *conditions, name="q1")
    second = gate(folder, staff(500, 200, penalty=1_500, seed=1), PAY, *conditions, name="q2")
    return folder / "a.duckdb", first, second


def test_a_series_keeps_its_reference_and_trips_when_that_group_fares_worse(series):
    db, first, second = series
    assert first.exit_code == 0
    assert second.stderr.count("for sex = F (the reference group, against M)") == 3
    assert second.exit_code == 1
    assert "the reference group is 'F', as in an earlier audit" in second.stderr
    (gap,) = json.loads(second.stdout)["gaps"]
    assert (gap["value"], gap["verdict"], gap["worse_off"]) == ("M", "better", "F")
    assert gap["sentence"].startswith("sex = F: worse.")
    assert icx_sql.list_audits(db)[1]["verdicts"] == {"worse": 1}
    assert icx_sql.open_audit(db, "q1").compare("q2")["gaps"][0]["change"] > 1_000


def test_a_printed_spec_keeps_the_reference_and_guards_it_in_the_ratios_too(tmp_path):
    kept = HIRING | {"protected": {"sex": {"chosen_reference": "F"}}}
    result = gate(tmp_path, faulty_tables.table("hiring"), kept, "disparate_impact < 0.8", "adverse_ratio > 1.3")
    assert result.stderr.count("for sex = F (the reference group, against M)") == 2
    assert 'chosen_reference = "F"' in cli("spec", tmp_path / "a.duckdb").stdout


def test_a_privileged_group_that_fares_worse_is_not_reported_as_worse_off(tmp_path):
    spec = PAY | {"protected": {"sex": {"privileged": ["F"]}}}
    result = gate(tmp_path, staff(500, 200, penalty=1_500), spec, "verdict = worse")
    assert (result.exit_code, json.loads(result.stdout)["gaps"][0]["worse_off"]) == (0, None)


def test_a_script_has_the_same_reference(tmp_path):
    script = icx_sql.compile_sql(faulty_tables.saved("majority", tmp_path), HIRING)
    with duckdb.connect() as connection:
        connection.execute(script)
        assert connection.sql("SELECT value, verdict FROM audit_gaps").fetchall() == [("F", "worse")]


def test_the_choice_among_three_groups_is_paid_for_in_the_p_values():
    # Three groups make three pairs. Holm would multiply the smaller of two p-values by 2.
    table = pd.concat([staff(300, 300, penalty=300), staff(0, 300, 0, seed=1).assign(sex="X")])
    first = min(icx_sql.audit(table, PAY).gaps.to_dicts(), key=lambda row: row["p_value"])
    assert first["p_adjusted"] == pytest.approx(3 * first["p_value"])


@pytest.mark.slow
def test_audits_of_two_databases_compare():
    first, second = (icx_sql.audit(staff(200, 200, penalty), PAY) for penalty in (2_000, 3_000))
    compared = first.compare(second)
    assert compared["in_both"] == 400
    assert compared["gaps"][0]["change"] == pytest.approx(-1_000, abs=50)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("sizes", "names", "sign"),
    [
        ([400, 60], ["a", "b"], 1),
        ([60, 400], ["b", "Ärger"], 1),
        ([400, 60], ["Ärger", "C d"], -1),
        ([60, 170, 400], ["C d", "b", "Ärger"], 1),
        ([400, 170, 60], ["a", "b", "c"], -1),
    ],
)
def test_names_sizes_and_signs_change_neither_who_is_worse_off_nor_a_gate(tmp_path, sizes, names, sign):
    """The first group is penalised by three times the noise. The others share theirs, and so are treated alike."""
    noise = np.random.default_rng(sum(sizes)).normal(0, 1_000, 10)
    parts = [
        pd.DataFrame({"sex": name, "years": np.arange(size) // 10 % 6, "luck": np.resize(noise, size), "cut": cut})
        for name, size, cut in zip(names, sizes, (3_000, 0, 0), strict=False)
    ]
    table = pd.concat(parts).eval(f"pay = {sign} * (30000 + 1000 * years + luck - cut)")
    spec = PAY | {"outcome": PAY["outcome"] | {"better": "higher" if sign > 0 else "lower"}}
    beyond = "<" if sign > 0 else ">"
    conditions = ["verdict = worse", f"gap {beyond} {-2_000 * sign}", f"gap {beyond} {-4_000 * sign}"]
    result = gate(tmp_path, table, spec, *conditions)
    assert [row["value"] for row in json.loads(result.stdout)["gaps"] if row["verdict"] == "worse"] == names[:1]
    assert [f"Gate tripped: {condition}" in result.stderr for condition in conditions] == [True, True, False]


def test_every_page_says_that_a_kept_reference_fares_worse(series):
    workspace = Workspace(series[0], lambda message: None)
    officer = Visitor(server.build(workspace), "officer")

    def words(page, **query):
        return " ".join(re.sub("<[^>]*>", "", officer.get(f"/-/icx/{page}", **query).text).split())

    for opening in (words("q2"), words("q2/gaps"), words("q2/report.html")):
        assert re.search(r"sex “F” fare worse: for similar people with sex “M”, pay was [\d,.]+ higher ", opening)
    filtered = words("q2/gaps", verdict="worse")
    assert re.search(r"sex = F: worse\. Among similar people, pay is [\d,.]+ higher for M ", filtered)
    assert re.search(r"In q2, the reference group \(F\) fares worse.*better so F: worse", words("q2/history"))
    assert "so the reference group (F) fares worse" in words("q1/compare/q2")
    download = officer.get("/-/icx/q2/gaps.csv", verdict="worse").text.splitlines()
    assert [row["worse_off"] for row in csv.DictReader(download)] == ["F"]
    workspace.close()


def hired_at(**groups):
    """Each group has a size, and a share who are hired whatever their years."""
    parts = [
        pd.DataFrame(
            {"sex": sex, "years": np.arange(size) % 7, "hired": np.where(np.arange(size) < size * share, "yes", "no")}
        )
        for sex, (size, share) in groups.items()
    ]
    return pd.concat(parts)


@pytest.mark.slow
def test_a_series_gives_up_a_reference_that_would_hide_a_gap_between_two_others(tmp_path):
    db = tmp_path / "a.duckdb"
    first = icx_sql.audit(hired_at(A=(100, 0.75), B=(700, 0.5), C=(700, 0.5)), HIRING, db=db, name="q1")
    second = icx_sql.audit(hired_at(A=(100, 0.5), B=(700, 0.42), C=(700, 0.58)), HIRING, db=db, name="q2")
    assert [result.spec.protected["sex"].chosen_reference for result in (first, second)] == ["A", "C"]
    assert called_worse(second) == ["B"]


@pytest.mark.slow
@pytest.mark.parametrize("key", ["person", "sample_weight"])
def test_a_group_that_is_large_only_in_rows_is_not_the_reference(key):
    table = hired_at(A=(300, 0.6), B=(300, 0.4), C=(120, 0.75))
    if key == "person":
        table["who"] = [*range(600), *np.repeat([600, 601, 602, 603], 30)]
    else:
        table["who"] = [*[1] * 600, *np.resize([100, *[1] * 29], 120)]
    result = icx_sql.audit(table, HIRING | {key: "who"})
    assert result.spec.protected["sex"].chosen_reference == "A"
    assert called_worse(result) == ["B"]
