"""An invented HR export with each kind of column that does not belong in a distance, beside innocent ones."""

import numpy as np
import pandas as pd

OUTCOME = {"outcome": {"column": "Termd", "positive": 0}}
PROTECTED = {"Sex": {"privileged": ["M"]}, "Age": {}}
INNOCENT = ["Absences", "Score", "YearsInDepartment", "LoanAge", "Bonus", "Trend", "Site", "Seniority"]


def hr_export(rows=300):
    rng = np.random.default_rng(5)
    score, is_man, age = rng.normal(size=rows).round(2), rng.random(rows) < 0.5, 19 + rng.permutation(rows) % 60
    left = score + rng.logistic(size=rows) < -0.8
    overtime = rng.integers(1, 90, rows)
    overtime[7] = 101_446
    return pd.DataFrame(
        {
            "rownames": np.arange(1, rows + 1),
            "FirstName": rng.choice([f"Name{letter}" for letter in "abcdefghijklmnopqrstuvwxyz"], rows),
            "Sex": np.where(is_man, "M", "F"),
            "GenderID": is_man.astype(int),
            "Title": np.where(is_man, "Mr", rng.choice(["Ms", "Mrs"], rows)),
            "Age": age,
            "Pensioner": age >= 65,
            "DeptID": rng.integers(1, 7, rows),
            "TermReason": np.where(left, rng.choice(["hours", "pay", "moved"], rows), "N/A-StillEmployed"),
            "Severance": np.where(left, rng.integers(1000, 9000, rows), np.nan),
            "Overtime": overtime,
            "TestMark": np.where(rng.random(rows) < 0.1, rng.choice([1111, 8888], rows), rng.integers(300, 851, rows)),
            "Absences": rng.integers(0, 100, rows),
            "Score": score,
            "YearsInDepartment": rng.integers(0, 9, rows),
            "LoanAge": rng.integers(0, 30, rows),
            "Bonus": np.where(rng.random(rows) < 0.99, 0, 50_000),
            "Trend": rng.integers(-1, 2, rows),
            "Site": rng.choice([f"site {number}" for number in range(120)], rows),
            "Seniority": (age - 18) * rng.random(rows) // 1,
            "Termd": left.astype(int),
        }
    )
