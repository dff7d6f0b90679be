"""Tables whose truth is known, for judging the verdict.

In each, group "b" is less qualified on average, so a raw gap always shows. `fair` is the outcome of a decision that
never looks at the group, and `outcome` is the same after a penalty, which may be 0.
"""

from collections.abc import Callable
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from icx_sql.demo import demo_files

Rng = np.random.Generator
NUMBERS = ("income", "score", "debt", "noise_1", "noise_2")


class World(NamedTuple):
    table: pd.DataFrame
    spec: dict[str, Any]

    @property
    def true_gap(self) -> float:
        """What the penalty cost group b: in the rate of positive outcomes, or as a fraction of their pay."""
        b = self.table[self.table["group"] == "b"]
        if "better" in self.spec["outcome"]:
            return float(np.expm1(np.log(b.outcome / b.fair).mean()))
        return float((b.outcome - b.fair).mean())


def world(kind: str, rows: int, seed: int, effect: float = 0) -> World:
    """`effect` is the share of group b's approvals that are taken away, or for pay the fall in its logarithm."""
    rng = np.random.default_rng(seed)
    people, fair = KINDS[kind](rng, rows)
    is_b = people["group"] == "b"
    outcome: dict[str, Any] = {"column": "outcome", "positive": 1}
    if kind == "pay":
        outcome = {"column": "outcome", "better": "higher", "tolerance": "10%"}
        table = people.assign(fair=fair, outcome=fair * np.exp(-effect * is_b))
    else:
        table = people.assign(fair=fair.astype(int), outcome=(fair & ~(is_b & (rng.random(rows) < effect))).astype(int))
    attributes = {name: "numeric" if people[name].dtype == float else "nominal" for name in people.columns[1:]}
    return World(table, {"outcome": outcome, "attributes": attributes, "protected": {"group": {"privileged": ["a"]}}})


def applicants(rng: Rng, rows: int) -> pd.DataFrame:
    b = rng.random(rows) < 0.25
    return pd.DataFrame(
        {
            "group": np.where(b, "b", "a"),
            "income": np.exp(rng.normal(-0.5 * b, 0.6)),
            "score": rng.normal(-0.7 * b),
            "debt": rng.normal(0.4 * b),
            "noise_1": rng.normal(size=rows),
            "noise_2": rng.normal(size=rows),
            "product": rng.integers(0, 4, rows),
            "region": np.where(rng.random(rows) < 0.3 * b, 0, rng.integers(0, 6, rows)),
        }
    )


def merit(people: pd.DataFrame) -> pd.Series:
    return 1 + 1.2 * np.log(people.income) + 1.3 * people.score - 0.7 * people.debt + 0.3 * (people["product"] == 1)


def lender(rule: str, rng: Rng, rows: int) -> tuple[pd.DataFrame, pd.Series]:
    t = applicants(rng, rows)
    luck, slip = rng.logistic(size=rows), rng.random(rows) < 0.05
    approved = {
        "smooth": merit(t) > luck,
        "cutoffs": ((t.score > -0.8) & (t.debt < 1.1) & (t.income > 0.4)) ^ slip,
        "either": ((t.score > 0) | ((t.debt < 0) & (t.income > 0.8))) ^ slip,
        "by_product": 1 + np.where(t["product"] < 2, 2 * t.score, 1.5 * np.log(t.income) - t.debt) > luck,
    }
    return t, approved[rule]


def pay(rng: Rng, rows: int) -> tuple[pd.DataFrame, pd.Series]:
    t = applicants(rng, rows)
    earned = 10 + 0.4 * np.log(t.income) + 0.2 * t.score - 0.05 * t.score**2 + 0.1 * t["product"]
    return t, np.exp(earned + rng.normal(0, 0.2, rows))


def missing_values(rng: Rng, rows: int) -> tuple[pd.DataFrame, pd.Series]:
    """Group b more often has no score, which the lender counts as a poor one."""
    t = applicants(rng, rows)
    t["score"] = t.score.mask(rng.random(rows) < np.where(t["group"] == "b", 0.35, 0.1))
    t["debt"] = t.debt.mask(rng.random(rows) < 0.1)
    return t, merit(t.fillna({"score": -1, "debt": 0})) > rng.logistic(size=rows)


def rare_levels(rng: Rng, rows: int) -> tuple[pd.DataFrame, pd.Series]:
    """Each of 300 employers, most of them small, counts for or against. Group b works more for the smaller ones."""
    t = applicants(rng, rows)
    t["employer"] = (300 * rng.random(rows) ** np.where(t["group"] == "b", 2, 3)).astype(int)
    standing = rng.normal(0, 0.5, 300) - np.linspace(0, 0.6, 300)
    return t, merit(t) + standing[t.employer] > rng.logistic(size=rows)


def heavy_ties(rng: Rng, rows: int) -> tuple[pd.DataFrame, pd.Series]:
    """A few coarse attributes, so that nearly everyone has exact twins."""
    t = applicants(rng, rows)
    t = t[["group", "product"]].assign(score=t.score.round(), debt=(t.debt > 0.5).astype(float), income=1.0)
    return t, merit(t) > rng.logistic(size=rows)


def many_groups(rng: Rng, rows: int) -> tuple[pd.DataFrame, pd.Series]:
    """Seven groups beside the reference, some stronger than it and some weaker."""
    t = applicants(rng, rows)
    others = rng.choice(list("acdefgh"), rows, p=[0.55, 0.15, 0.1, 0.08, 0.06, 0.04, 0.02])
    t["group"] = np.where(t["group"] == "b", "b", others)
    t["score"] += t["group"].map({"c": 0.5, "d": -0.4, "e": 0.2, "f": -0.8}).fillna(0)
    return t, merit(t) > rng.logistic(size=rows)


@cache
def adult() -> pd.DataFrame:
    return pd.read_csv(demo_files("adult")[0])


def real_people(group: str, value: str, rng: Rng, rows: int) -> tuple[pd.DataFrame, pd.Series]:
    """People of the Adult census table, decided by a rule that is blind to the group, with 3% of slips."""
    drawn = adult().iloc[rng.choice(len(adult()), rows, replace=False)].reset_index(drop=True)
    t = pd.DataFrame({"group": np.where(drawn[group] == value, "b", "a")})
    t = t.join(drawn[["age", "education_num", "hours_per_week", "capital_gain"]].astype(float))
    t = t.join(drawn[["workclass", "occupation"]])
    return t, fixed_rule(t) ^ (rng.random(rows) < 0.03)


def fixed_rule(people: pd.DataFrame) -> pd.Series:
    points = 0.5 * people.education_num + 0.04 * people.age.clip(upper=55) + 0.05 * people.hours_per_week
    return points + 2 * (people.capital_gain > 3000) + people.occupation.isin(["Exec-managerial", "Prof-specialty"]) > 9


KINDS: dict[str, Callable[[Rng, int], tuple[pd.DataFrame, pd.Series]]] = {
    **{rule: partial(lender, rule) for rule in ("smooth", "cutoffs", "either", "by_product")},
    "pay": pay,
    "missing_values": missing_values,
    "rare_levels": rare_levels,
    "heavy_ties": heavy_ties,
    "many_groups": many_groups,
    "adult_by_sex": partial(real_people, "sex", "Female"),
    "adult_by_race": partial(real_people, "race", "Black"),
}
