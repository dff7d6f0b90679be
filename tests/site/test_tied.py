"""The page of everyone tied counts the same people as the score."""

import random

import pytest
from reviewing import run, visiting

import icx_sql
from icx_sql.demo import demo_files


def everyone_tied(officer, path, **query):
    page = officer.json(path, **query)
    later = [officer.json(path, page=number, **query) for number in range(2, page["pages"] + 1)]
    return page, [row for each in [page, *later] for row in each["rows"]]


@pytest.mark.slow
def test_compas(tmp_path):
    result = icx_sql.audit(*demo_files("compas"), db=tmp_path / "audits.duckdb", name="compas")
    scores = {row["id"]: row for row in result.relation("scores").to_dicts()}
    with visiting(tmp_path / "audits.duckdb") as officer:
        for individual in (5546, 534):
            path, score = f"/-/icx/compas/tied/{individual}", scores[individual]
            page, rows = everyone_tied(officer, path)
            assert (page["closer"], page["tied"]) == (score["closer"], score["tied"])
            assert len({row["id"] for row in rows}) == score["tied"] > page["places"]
            case = officer.json(f"/-/icx/compas/individual/{individual}")["comparison"]["others"]
            closer_same = sum(other["outcome"] == score["outcome"] for other in case[: page["closer"]])
            share = (closer_same + page["places"] * page["tied_same"] / page["tied"]) / len(case)
            assert share == pytest.approx(score["consistency"])
            assert path in officer.get(f"/-/icx/compas/individual/{individual}").text


@pytest.mark.parametrize("within", [pytest.param([], marks=pytest.mark.slow), ["town"]])
def test_each_side_of_a_situation_test(tmp_path, within):
    draw = random.Random(3)
    choices = {"age": [20, 30, 40, 90], "town": ["a", "A ", "b"], "sex": ["m", "f", "x"], "y": [0, 1]}
    rows = [{"id": n} | {name: draw.choice(values) for name, values in choices.items()} for n in range(70)]
    spec = {"attributes": {"age": "numeric"}, "protected": {"sex": {"privileged": "m"}}, "within": within}
    result = run(tmp_path / "audits.duckdb", rows, k=5, situation=True, **spec)
    tests = result.relation("situation").to_dicts()[:8]
    assert len(tests) == 8
    with visiting(tmp_path / "audits.duckdb") as officer:
        for test in tests:
            own, rates = rows[test["id"]], []
            town = own["town"].strip().lower()
            others = [r for r in rows if r is not own and (not within or r["town"].strip().lower() == town)]
            for side in ("own_group", "privileged"):
                pool = [row for row in others if row["sex"] == ("m" if side == "privileged" else own["sex"])]
                gaps = {row["id"]: abs(row["age"] - own["age"]) for row in pool}
                radius = sorted(gaps.values())[4]
                page, tied = everyone_tied(officer, f"/-/icx/loans/tied/{own['id']}", attribute="sex", side=side)
                assert [row["id"] for row in tied] == [other for other, gap in gaps.items() if gap == radius]
                closer = [rows[other]["y"] for other, gap in gaps.items() if gap < radius]
                assert page["closer"] == len(closer)
                rates.append((sum(closer) + page["places"] * sum(row["outcome"] for row in tied) / len(tied)) / 5)
            assert abs(rates[0] - rates[1]) == pytest.approx(abs(test["difference"]))


def test_with_a_person_column_own_rows_are_not_listed_and_rows_of_no_one_are(tmp_path):
    whose = ["ann", "ann", "bo", "bo", None, None]
    rows = [{"id": n, "who": who, "age": 30, "town": "a", "y": n % 2} for n, who in enumerate(whose, start=1)]
    rows.append({"id": 7, "who": "cy", "age": 60, "town": "b", "y": 0})
    result = run(tmp_path / "audits.duckdb", rows, person="who")
    counted = {row["id"]: row["tied"] for row in result.scores.to_dicts()}
    with visiting(tmp_path / "audits.duckdb") as officer:
        for own, tied in ((1, [3, 4, 5, 6]), (5, [1, 2, 3, 4, 6])):
            assert [row["id"] for row in officer.json(f"/-/icx/loans/tied/{own}")["rows"]] == tied
            assert counted[own] == len(tied)
