"""The usual ways to estimate group b's gap.

As a command, it runs DoubleML for every group of a CSV file and a spec: python benchmarks/rivals.py SOURCE SPEC
"""

import sys
import tomllib
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from worlds import DECISION, PAY, World


def inputs(made: World) -> tuple[pd.DataFrame, np.ndarray, np.ndarray]:
    """Numbers as they are, with a mark where they are missing, and a column for each level; y; and who is in b."""
    table, attributes = made.table[made.table["group"].isin(["a", "b"])], made.spec["attributes"]
    numbers = table[[name for name, kind in attributes.items() if kind == "numeric"]]
    levels = [pd.get_dummies(table[name], drop_first=True) for name in attributes if name not in numbers]
    columns = pd.concat([numbers.fillna(numbers.median()), numbers.isna(), *levels], axis=1).astype(float)
    columns = columns.loc[:, columns.nunique().to_numpy() > 1]
    y = np.log(table.outcome) if made.spec["outcome"] is PAY else table.outcome
    return (columns - columns.mean()) / columns.std(), y.to_numpy(float), (table["group"] == "b").to_numpy(float)


def regression(made: World) -> float:
    """The p-value of logistic regression, or of least squares with robust errors, on the attributes and the group."""
    import statsmodels.api as sm

    columns, y, is_b = inputs(made)
    matrix = np.column_stack([is_b, np.ones(len(y)), columns])
    with warnings.catch_warnings(action="ignore"):
        if made.spec["outcome"] is DECISION:
            return float(sm.GLM(y, matrix, sm.families.Binomial()).fit(maxiter=15).pvalues[0])
        if "person" in made.spec:
            return float(sm.OLS(y, matrix).fit(cov_type="cluster", cov_kwds={"groups": made.table.person}).pvalues[0])
        return float(sm.OLS(y, matrix).fit(cov_type="HC1").pvalues[0])


def double_ml(made: World) -> tuple[float, float]:
    columns, y, is_b = inputs(made)
    person = made.table.person.to_numpy() if "person" in made.spec else None
    return double_ml_test(columns.to_numpy(), y, is_b, person)


def double_ml_test(
    columns: np.ndarray, y: np.ndarray, is_member: np.ndarray, person: np.ndarray | None = None, threads: int = 1
) -> tuple[float, float]:
    """The p-value and error of DoubleML's mean effect on the members, with LightGBM's default models in five folds."""
    import doubleml
    from lightgbm import LGBMClassifier, LGBMRegressor

    np.random.seed(0)
    data = doubleml.DoubleMLData.from_arrays(columns, y, is_member, cluster_vars=person)
    quiet = {"verbosity": -1, "n_jobs": threads}
    with warnings.catch_warnings(action="ignore"):
        fit = doubleml.DoubleMLIRM(data, LGBMRegressor(**quiet), LGBMClassifier(**quiet), score="ATTE").fit()
    return float(fit.pval[0]), float(fit.se[0])


if __name__ == "__main__":
    people, spec = pd.read_csv(sys.argv[1]), tomllib.loads(Path(sys.argv[2]).read_text())
    outcome = (people[spec["outcome"]["column"]] == spec["outcome"]["positive"]).to_numpy(float)
    for protected, settings in spec["protected"].items():
        table = pd.get_dummies(people[[name for name in spec["attributes"] if name != protected]]).to_numpy(float)
        in_reference = people[protected].isin(settings["privileged"])
        for group in sorted(set(people[protected][~in_reference])):
            rows = (in_reference | (people[protected] == group)).to_numpy()
            is_member = (~in_reference[rows]).to_numpy(float)
            print(protected, group, double_ml_test(table[rows], outcome[rows], is_member, threads=-1))
