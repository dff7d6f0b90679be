"""With `person`, the page of everyone tied leaves out the person's own rows."""

from reviewing import run, visiting


def test_own_rows_are_not_listed_and_rows_of_no_one_are(tmp_path):
    whose = ["ann", "ann", "bo", "bo", None, None]
    rows = [{"id": n, "who": who, "age": 30, "town": "a", "y": n % 2} for n, who in enumerate(whose, start=1)]
    rows.append({"id": 7, "who": "cy", "age": 60, "town": "b", "y": 0})
    result = run(tmp_path / "audits.duckdb", rows, person="who")
    counted = {row["id"]: row["tied"] for row in result.scores.to_dicts()}
    with visiting(tmp_path / "audits.duckdb") as officer:
        for own, tied in ((1, [3, 4, 5, 6]), (5, [1, 2, 3, 4, 6])):
            assert [row["id"] for row in officer.json(f"/-/icx/loans/tied/{own}")["rows"]] == tied
            assert counted[own] == len(tied)
