"""Invented people, decided by the rules that lenders and employers really use. No rule looks at the group."""

import numpy as np
import pandas as pd

Rng = np.random.Generator


def borrowers(rng: Rng, rows: int) -> pd.DataFrame:
    b = rng.random(rows) < 0.2
    income = np.exp(rng.normal(11.3 - 0.35 * b, 0.55))
    value = income * np.exp(rng.normal(1.2 + 0.05 * b, 0.35))
    return pd.DataFrame(
        {
            "group": np.where(b, "b", "a"),
            "income": income.round(-3) + 1000,
            "value": value.round(-3) + 1000,
            "loan": (value * rng.normal(0.78 + 0.09 * b, 0.13).clip(0.2, 1.05)).round(-3),
            "debt": (income * rng.normal(0.12 + 0.02 * b, 0.07).clip(0)).round(-2),
            "score": rng.normal(735 - 45 * b, 55).clip(450, 850).round(),
            "product": np.where(rng.random(rows) < 0.15 + 0.3 * b, "insured", "standard"),
            "region": rng.integers(0, 8, rows).astype(str),
        }
    )


def mortgages(rule: str, rng: Rng, rows: int) -> tuple[pd.DataFrame, pd.Series]:
    """The table has the amounts. The lender works from their ratios."""
    t = borrowers(rng, rows)
    to_value, to_income = t.loan / t.value, (t.debt + 0.08 * t.loan) / t.income
    insured = t["product"] == "insured"
    if rule == "rate_sheet":
        cell = ((780 - t.score).clip(0, 160) / 20).round() * ((to_value - 0.55).clip(0, 0.45) * 20).round()
        return t, pd.Series(6 + np.where(insured, 0.4, cell / 36) + rng.normal(0, 0.08, rows))
    if rule == "ratios":
        passes = (to_value < 0.95) & (to_income < 0.45) & (t.score > 620)
    else:
        lenient = (t.score > 580) & (to_income < 0.55) & (to_value < 1)
        passes = lenient.where(insured, (t.score > 620 + 300 * (to_value - 0.75).clip(0)) & (to_income < 0.45))
    return t, passes ^ (rng.random(rows) < 0.02)


# For a table of `pay_scales`, with its amounts in the column `pay`.
PAY_SCALES_SPEC = {
    "outcome": {"column": "pay", "better": "higher", "tolerance": "5%"},
    "attributes": {
        "family": "nominal",
        "site": "nominal",
        "level": "numeric",
        "tenure": "numeric",
        "rating": "numeric",
    },
    "protected": {"group": {"privileged": ["a"]}},
}


def pay_scales(rng: Rng, rows: int) -> tuple[pd.DataFrame, pd.Series]:
    """Each job family has its own ladder, and service counts for more at the top."""
    b = rng.random(rows) < 0.45
    family = np.where(rng.random(rows) < 0.5 * b, rng.integers(0, 3, rows), rng.integers(0, 10, rows))
    level = rng.normal(3.4 - 0.7 * b, 1.4).round().clip(1, 8)
    tenure = rng.gamma(2, 3.5 - 0.8 * b).clip(0, 35).round(1)
    site, rating = rng.integers(0, 12, rows), rng.integers(1, 6, rows)
    pay = 10.4 + 0.04 * family + (0.06 + 0.016 * family + 0.008 * tenure**0.5) * level
    pay += 0.02 * site * (family > 4) + 0.01 * rating + rng.normal(0, 0.05, rows)
    columns = {"family": family, "level": level, "tenure": tenure, "site": site, "rating": 1.0 * rating}
    return pd.DataFrame({"group": np.where(b, "b", "a"), **columns}), pd.Series(np.exp(pay))


def panel(rng: Rng, rows: int, years: int = 8) -> tuple[pd.DataFrame, pd.Series]:
    """A row for each employee and year. Each has a lasting premium that no column shows."""
    people = rows // years
    b, grade = rng.random(people) < 0.5, rng.integers(1, 6, people)
    start, premium = rng.integers(0, 20, people), rng.normal(0, 0.1, people)
    who, year = np.repeat(np.arange(people), years), np.tile(np.arange(years), people)
    tenure = start[who] + year
    pay = 10.5 + 0.12 * grade[who] + 0.01 * tenure + 0.02 * year + premium[who] + rng.normal(0, 0.01, len(who))
    columns = {"person": who, "year": 2017.0 + year, "grade": 1.0 * grade[who], "tenure": 1.0 * tenure}
    return pd.DataFrame({"group": np.where(b[who], "b", "a"), **columns}), pd.Series(np.exp(pay))


def wide(rng: Rng, rows: int) -> tuple[pd.DataFrame, pd.Series]:
    """Sixty attributes. The groups differ a little on most, and the lender uses twenty, and one ratio."""
    b = rng.random(rows) < 0.3
    standing = rng.normal(-0.5 * b)
    logs = 0.5 * rng.normal(size=(rows, 50)) + 0.25 * standing[:, None] - 0.1 * b[:, None] * (np.arange(50) % 3 == 0)
    t = pd.DataFrame({"group": np.where(b, "b", "a"), **{f"amount_{n}": np.exp(logs[:, n]) for n in range(50)}})
    for n in range(10):
        t[f"kind_{n}"] = np.where(rng.random(rows) < 0.15 * b, 0, rng.integers(0, 5, rows))
    merit = 1.5 + logs[:, :20].sum(axis=1) / 4 - 0.5 * (t.kind_0 == 0)
    return t, (merit > rng.logistic(size=rows)) & (t.amount_30 / t.amount_31 > 0.45)


def survey(rng: Rng, rows: int) -> tuple[pd.DataFrame, pd.Series]:
    """A sample that took the small sector at nine times the rate of the large one."""
    b, is_small = rng.random(rows) < 0.5, rng.random(rows) < 0.5
    years, schooling = rng.gamma(4, 4 - b).round(), rng.normal(13 + is_small * b, 2).round()
    columns = {"years": years, "schooling": schooling, "sector": np.where(is_small, "small", "large")}
    t = pd.DataFrame({"group": np.where(b, "b", "a"), **columns})
    t["sample_weight"] = np.where(is_small, 100, 900) * rng.lognormal(0, 0.3, rows)
    pay = 9.5 + 0.15 * years**0.5 + np.where(is_small, 0.03, 0.06) * schooling + rng.normal(0, 0.15, rows)
    return t, pd.Series(np.exp(pay))
