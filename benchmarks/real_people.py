"""Real people from the demo data, decided by invented rules that are blind to their group."""

from functools import cache

import lightgbm
import numpy as np
import pandas as pd

from icx_sql.demo import demo_files

Rng = np.random.Generator
ADULT_NUMBERS = ["age", "education_num", "hours_per_week", "capital_gain"]


@cache
def demo(name: str) -> pd.DataFrame:
    return pd.read_csv(demo_files(name)[0])


def drawn(people: pd.DataFrame, rng: Rng, rows: int) -> pd.DataFrame:
    return people.iloc[rng.choice(len(people), rows, replace=rows > len(people))].reset_index(drop=True)


def with_group(is_b: pd.Series, numbers: pd.DataFrame, categories: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame({"group": np.where(is_b, "b", "a")}).join(numbers.astype(float)).join(categories)


def slips(rng: Rng, rows: int, share: float = 0.02) -> np.ndarray:
    return rng.random(rows) < share


def fixed_rule(people: pd.DataFrame) -> pd.Series:
    points = 0.5 * people.education_num + 0.04 * people.age.clip(upper=55) + 0.05 * people.hours_per_week
    return points + 2 * (people.capital_gain > 3000) + people.occupation.isin(["Exec-managerial", "Prof-specialty"]) > 9


def by_points(group: str, value: str, rng: Rng, rows: int) -> tuple[pd.DataFrame, pd.Series]:
    people = drawn(demo("adult"), rng, rows)
    t = with_group(people[group] == value, people[ADULT_NUMBERS], people[["workclass", "occupation"]])
    return t, fixed_rule(t) ^ slips(rng, rows, 0.03)


def by_sums(rng: Rng, rows: int) -> tuple[pd.DataFrame, pd.Series]:
    """Women and men of the census, by years since school and by means. Each table has its own limits."""
    people = drawn(demo("adult"), rng, rows)
    t = with_group(people.sex == "Female", people[[*ADULT_NUMBERS, "capital_loss"]], people[["occupation"]])
    seasoned = t.age - t.education_num > rng.uniform(10, 20)
    means = t.capital_gain - t.capital_loss + 52 * t.hours_per_week + 100 * t.education_num
    return t, (seasoned & (means > rng.uniform(2300, 3100))) ^ slips(rng, rows)


def by_ratios(rng: Rng, rows: int) -> tuple[pd.DataFrame, pd.Series]:
    """Black and White wage earners ask for an invented loan, and need the wage for it and for their years of work."""
    people = drawn(demo("wages"), rng, rows)
    numbers, categories = people[["weekly_wage", "education", "experience"]], people[["region", "part_time"]]
    t = with_group(people.race == "Black", numbers, categories)
    t["loan"] = (rng.lognormal(9.5, 0.4, rows) * (t.weekly_wage / 500) ** 0.4).round(-2)
    affordable = t.loan / t.weekly_wage < rng.uniform(35, 55)
    return t, (affordable & (t.weekly_wage / (t.experience + t.education) > rng.uniform(7, 12))) ^ slips(rng, rows)


def with_missing_values(rng: Rng, rows: int) -> tuple[pd.DataFrame, pd.Series]:
    """Boston's applicants, with their ratios moved a little so that none repeats. Black applicants lack more values."""
    people = drawn(demo("boston"), rng, rows)
    ratios = people[["payments_to_income", "housing_to_income", "loan_to_value"]] * rng.lognormal(0, 0.05, (rows, 3))
    numbers = ratios.join(people[["consumer_credit", "mortgage_credit"]])
    t = with_group(people.race == "Black", numbers, people[["public_bad_record", "self_employed"]])
    for name in ("consumer_credit", "housing_to_income", "loan_to_value"):
        t[name] = t[name].mask(rng.random(rows) < np.where(t["group"] == "b", 0.2, 0.08))
    other_debts = t.payments_to_income - t.housing_to_income.fillna(0.2)
    lent = t.loan_to_value.fillna(0.9) + 0.03 * t.consumer_credit.fillna(5) + 0.1 * (t.public_bad_record == "yes")
    return t, ((other_debts < rng.uniform(0.12, 0.2)) & (lent < rng.uniform(0.95, 1.1))) ^ slips(rng, rows)


@cache
def scored_adults(part: int) -> pd.DataFrame:
    """One third of the people trains the model, which scores the rest.

    A model that scores its own training rows remembers each one's income, and with it something of their sex.
    """
    people = demo("adult")
    inputs = people[[*ADULT_NUMBERS, "capital_loss"]].join(people[["workclass", "occupation"]].astype("category"))
    trains = np.random.default_rng(part).random(len(people)) < 1 / 3
    settings = {"objective": "binary", "verbosity": -1, "num_threads": 1, "deterministic": True}
    model = lightgbm.train(settings, lightgbm.Dataset(inputs[trains], people.income[trains] == ">50K"), 200)
    return people[~trains].assign(score=model.predict(inputs[~trains], num_threads=1))


def by_boosted_model(rng: Rng, rows: int) -> tuple[pd.DataFrame, pd.Series]:
    """One of ten models of income, each with 200 trees, decides by a cut-off and never slips."""
    people = drawn(scored_adults(int(rng.integers(10))), rng, rows)
    numbers, categories = people[[*ADULT_NUMBERS, "capital_loss"]], people[["workclass", "occupation"]]
    return with_group(people.sex == "Female", numbers, categories), people.score > rng.uniform(0.08, 0.3)
