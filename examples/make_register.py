"""Write register.csv: invented mortgage applications, in the codes of a US lender's HMDA register.

Black applicants have lower credit scores on average, which explains part of their raw gap. The rest is planted:
15% of the approvals that they would have had are denied. Sex and age play no part in the decisions.
"""

from pathlib import Path

import numpy as np
import pandas as pd

ROWS = 2_500
rng = np.random.default_rng(1)


def sometimes(share, code, values):
    return np.where(rng.random(ROWS) < share, code, np.asarray(values).astype(str))


race = rng.choice([5, 3, 2, 22, 6], ROWS, p=[0.54, 0.25, 0.1, 0.04, 0.07])
score = rng.normal(715 - 30 * (race == 3), 50).clip(480, 850).astype(int)
income = np.exp(rng.normal(4.5, 0.45, ROWS)).astype(int)
debt = rng.normal(39, 10, ROWS).clip(8, 75).astype(int)
loan_to_value = rng.normal(80, 11, ROWS).clip(30, 103).round(1)

merit = 1.7 + (score - 700) / 35 - (debt - 39) / 9 - (loan_to_value - 80) / 18
approved = (merit > rng.logistic(size=ROWS)) & ~((race == 3) & (rng.random(ROWS) < 0.15))
action = np.where(approved, rng.choice([1, 2], ROWS, p=[0.95, 0.05]), 3)
action = np.where(rng.random(ROWS) < 0.14, rng.choice([4, 5, 6], ROWS), action)
# Someone typed the loan's amount in place of its ratio.
loan_to_value[np.flatnonzero(action == 1)[40]] = 215_000

bands = ["<20%", "20%-<30%", "30%-<36%", debt.astype(str), "50%-60%"]
register = {
    "loan_id": np.arange(1, ROWS + 1),
    "action_taken": action,
    "loan_purpose": rng.choice([1, 31, 32], ROWS, p=[0.6, 0.25, 0.15]),
    "business_or_commercial_purpose": rng.choice([1, 2], ROWS, p=[0.04, 0.96]),
    "loan_amount": (income * rng.uniform(2, 4, ROWS) // 10 * 10_000 + 5_000).astype(int),
    "income": sometimes(0.01, "NA", income),
    "loan_to_value_ratio": sometimes(0.02, "Exempt", loan_to_value),
    "debt_to_income_ratio": np.select([debt < 20, debt < 30, debt < 36, debt < 50, debt <= 60], bands, ">60%"),
    "credit_score": sometimes(0.03, "8888", score),
    "denial_reason-1": np.where(action == 3, rng.choice([1, 3, 4], ROWS), 10),
    "applicant_race-1": race,
    "applicant_sex": rng.choice([1, 2, 3], ROWS, p=[0.55, 0.4, 0.05]),
    "applicant_age": sometimes(0.01, "8888", rng.integers(22, 78, ROWS)),
}
pd.DataFrame(register).to_csv(Path(__file__).with_name("register.csv"), index=False, lineterminator="\n")
