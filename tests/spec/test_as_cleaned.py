"""A spec that reads a table as it is must equal a plain spec on that table after pandas has cleaned it."""

import random

import duckdb
import numpy as np
import pandas as pd
import pytest
from helpers import column

import icx_sql

pytestmark = pytest.mark.filterwarnings("ignore::icx_sql.AuditWarning")
ROWS = 160
WAYS = ["CSV", "frame", "Parquet", "script"]
RATIOS = {"<20%": 15.5, "50%-60%": 55, "9": 1}
RACES = {"Asian": ["a1", "A2", "Größe"], "White": ["w"]}
PLAIN_ATTRIBUTES = {
    "income": {"type": "numeric"},
    "ratio": {"type": "binned", "edges": [15.5, 40], "ordered": True},
    "job": {"type": "nominal"},
    "grade": {"type": "ordinal", "order": ["low", "high"]},
}


def raw_table(seed):
    pick = random.Random(seed)
    choices = {
        "branch": ["North", " north", "SOUTH", "East", "it's", None],
        "size": [*range(1, 12), -9, None],
        "day": ["2023-12-31", "2024-01-01", "2024-02-29", "2024-03-01", "2024-02-03", None],
        "decision": ["yes", "Yes ", "no", "NO", "withdrawn", "exempt", None],
        "score": [599.5, 600, 600.5, 700, 1, -9, None],
        "income": [*range(10, 30), 1111, -9, None],
        "ratio": ["<20%", " <20% ", "50%-60%", "9", "9.0", "37", "41.5", "Exempt", "NA"],
        "job": ["clerk", "Clerk", "cook", "none", "Exempt", None],
        "grade": ["low", "high", "high", "EXEMPT"],
        "race": ["a1", "a2", "GRÖSSE", "asian", "w", "w", "w", "b", "refused", "exempt", None],
        "age": ["24", "24.5", "25", "61", "62", "80", "8888", "declined", "n/a"],
    }
    return pd.DataFrame({name: pick.choices(values, k=ROWS) for name, values in choices.items()})


def spec_with_keys(seed):
    """Over four seeds, each condition comes twice, and each kind of cut-off is once the outcome and once the truth."""
    conditions = {
        "branch": ["north", "South", "IT'S"],
        "size": {"below": 10} if seed % 2 else {"at_least": 2, "below": 11},
        "day": {"at_least": "2024-01-01", "below": "2024-03-01"},
        "ratio": {"at_least": 5},
    }
    rules = [
        {"column": "decision", "positive": "yes", "negative": ["no"]},
        {"column": "score", "below" if seed % 2 else "at_least": 600},
    ]
    rules = rules[::-1] if seed // 2 else rules
    extras = {"income": {"missing_values": [1111]}, "ratio": {"read_as": RATIOS}, "job": {"missing_values": ["None"]}}
    return {
        "k": 3,
        "scorecard": False,
        "missing": "drop" if seed % 4 == 3 else "compare",
        "missing_values": ["Exempt", -9],
        "where": dict([*conditions.items(), *conditions.items()][seed : seed + 2]),
        "outcome": rules[0],
        "truth": rules[1],
        "attributes": {name: plain | extras.get(name, {}) for name, plain in PLAIN_ATTRIBUTES.items()},
        "protected": {
            "race": {"groups": RACES, "unknown": ["Refused"], "privileged": ["white"]},
            "age": {"edges": [25, 62], "missing_values": [8888], "unknown": ["declined"], "privileged": [">= 62"]},
        },
    }


def cleaned(raw, spec):
    """The rows to audit, and how many remain after each condition."""
    text = raw.astype("string").apply(lambda cells: cells.str.strip().str.casefold()).replace("exempt", pd.NA)
    ratio = text.ratio.replace({"<20%": "15.5", "50%-60%": "55", "9": "1", "9.0": "1", "na": pd.NA})
    numbers = (
        raw[["size", "score", "income"]]
        .replace(-9, np.nan)
        .assign(ratio=ratio.astype(float), day=pd.to_datetime(raw.day))
    )
    age = pd.to_numeric(text.age, errors="coerce").replace(8888, np.nan).astype(float)
    bands = pd.cut(age, [0, 25, 62, 200], right=False, labels=["< 25", "25 to < 62", "≥ 62"]).astype(object)
    races = {"a1": "Asian", "a2": "Asian", "grösse": "Asian", "asian": "Asian", "w": "White", "refused": "(unknown)"}
    table = pd.DataFrame(
        {
            "id": raw.index + 1,
            "income": numbers.income.replace(1111, np.nan),
            "ratio": numbers.ratio,
            "job": text.job.replace("none", pd.NA),
            "grade": text.grade,
            "race": text.race.replace(races),
            "age": bands.mask(raw.age == "declined", "(unknown)"),
        }
    )
    for role in ("outcome", "truth"):
        rule = spec[role]
        if "positive" in rule:
            table[role] = text.decision.map({"yes": 1, "no": 0}).astype(float)
        else:
            is_positive = numbers.score >= 600 if "at_least" in rule else numbers.score < 600
            table[role] = is_positive.astype(float).where(numbers.score.notna())
    meets, remaining = pd.Series(True, raw.index), []
    for name, rule in spec["where"].items():
        if isinstance(rule, list):
            meets &= text[name].isin([value.lower() for value in rule])
        else:
            if "at_least" in rule:
                meets &= numbers[name] >= rule["at_least"]
            if "below" in rule:
                meets &= numbers[name] < rule["below"]
        remaining.append(meets.sum())
    return table[meets & (raw.decision != "withdrawn")], remaining


def audited(raw, spec, way, folder):
    if way == "frame":
        return icx_sql.audit(raw.assign(day=pd.to_datetime(raw.day)), spec)
    path = folder / "rows"
    raw.to_parquet(path) if way == "Parquet" else raw.to_csv(path, index=False)
    if way != "script":
        return icx_sql.audit(path, spec)
    with duckdb.connect(folder / "plain.duckdb") as connection:
        connection.execute(icx_sql.compile_sql(path, spec)).fetchall()
    return icx_sql.open_audit(folder / "plain.duckdb")


@pytest.mark.parametrize(
    ("seed", "way"), [pytest.param(*case, marks=[pytest.mark.slow] * (case[0] > 0)) for case in enumerate(WAYS)]
)
def test_the_keys_do_what_a_cleaning_script_would(seed, way, tmp_path):
    raw, spec = raw_table(seed), spec_with_keys(seed)
    table, remaining = cleaned(raw, spec)
    plain = {key: spec[key] for key in ("k", "scorecard", "missing")} | {
        "id": "id",
        "outcome": {"column": "outcome", "positive": 1},
        "truth": {"column": "truth", "positive": 1},
        "attributes": PLAIN_ATTRIBUTES,
        "protected": {"race": {"privileged": ["White"]}, "age": {"privileged": ["≥ 62"]}},
    }
    expected, first = icx_sql.audit(table, plain), audited(raw, spec, way, tmp_path)
    for result in [first, first.rerun(spec, name="again")] if way == "frame" else [first]:
        for relation in ("scores", "neighbours", "groups", "parity"):
            ours, theirs = result.relation(relation).to_dicts(), expected.relation(relation).to_dicts()
            assert ours == [pytest.approx(row) for row in theirs]
        steps = column(result.relation("funnel"), "remaining")
        assert (steps[: len(remaining) + 1], steps[-1]) == ([ROWS, *remaining], len(expected.scores.to_dicts()))
