"""An HR export in which women get 8% less for the same work, and part-timers are mostly women in junior grades."""

import numpy as np
import pandas as pd

PEOPLE = 600
_RANDOM = np.random.default_rng(3)
IS_WOMAN = _RANDOM.random(PEOPLE) < 0.5
GRADE = _RANDOM.integers(1, 6, PEOPLE)
FAMILY = _RANDOM.choice(["Sales", "Support", "Engineering"], PEOPLE)
YEARS = _RANDOM.integers(0, 25, PEOPLE)
_IS_PART_TIME = _RANDOM.random(PEOPLE) < 0.1 + 0.35 * (IS_WOMAN & (GRADE < 3))
FTE = np.where(_IS_PART_TIME, _RANDOM.choice([0.5, 0.6, 0.8], PEOPLE), 1)
_LOG_PAY = 10 + 0.2 * GRADE + 0.2 * (FAMILY == "Engineering") + 0.01 * YEARS + _RANDOM.normal(0, 0.06, PEOPLE)
SALARY = (np.exp(_LOG_PAY) * np.where(IS_WOMAN, 0.92, 1)).round(-2)
BONUS = np.where(_RANDOM.random(PEOPLE) < 0.6, (0.1 * SALARY * FTE).round(), np.nan)


def payroll(salary=SALARY, **columns):
    sex = np.where(IS_WOMAN, "F", "M")
    return pd.DataFrame({"sex": sex, "job_family": FAMILY, "grade": GRADE, "years": YEARS, "salary": salary} | columns)


def with_cell(values, cell):
    """The third row has this instead."""
    return [*values[:2], cell, *values[3:]]
