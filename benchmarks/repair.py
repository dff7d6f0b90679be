"""FixOut: the published study again, and its speed.

The published table appears to swap Adult's last two columns.
"""

import tempfile
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from itertools import product

import pandas as pd
from measure import ICX_SQL, in_turns, once, print_table
from workloads import Workload, Workloads

import icx_sql

MODELS = {"ada": "AdaBoost", "bag": "Bagging", "rf": "Forest", "lr": "Logistic"}
# Accuracy of the original model and of FixOut with LIME, in the order of MODELS.
PUBLISHED = {
    "german": [".757 → .765", ".743 → .755", ".772 → .769", ".769 → .770"],
    "adult": [".855 → .856", ".841 → .849", ".808 → .808", ".845 → .849"],
    "lsac": [".857 → .859", ".861 → .866", ".852 → .859", ".820 → .822"],
    "hmda": [".879 → .880", ".883 → .884", ".882 → .884", ".878"],
    "default": [".817 → .817", ".804 → .812", ".807", ".779"],
}
EXPLAINERS, SEEDS = ("lime", "shap"), range(3)
MOST_ROWS, EXPLAINED_ROWS = 5_000, 50


def one_run(name: str, workload: Workload, model: str, explainer: str, seed: int) -> dict:
    from threadpoolctl import threadpool_limits

    warnings.simplefilter("ignore")
    source, spec = workload
    rows = pd.read_csv(source) if source.suffix == ".csv" else pd.read_parquet(source)
    rows = rows.sample(min(MOST_ROWS, len(rows)), random_state=seed)
    with threadpool_limits(1):
        found = icx_sql.run_fixout(
            rows, spec, model, explainer=explainer, seed=seed, explained_rows=EXPLAINED_ROWS
        ).findings
    features = pd.DataFrame(found["contributions"])
    for moment in ("before", "after"):
        sizes = features[f"contribution_{moment}"]
        found[f"share_{moment}"] = sizes[features["sensitive"]].sum() / sizes.sum()
    return found | {"data": name, "accuracy_dropped": found["comparison"][2]["accuracy"]}


def fixout_study(tables: Workloads) -> None:
    names = tables.available(*PUBLISHED)
    workloads = {name: tables.public(name) for name in names}
    cases = [(name, workloads[name], *rest) for name, *rest in product(names, MODELS, EXPLAINERS, SEEDS)]
    with ProcessPoolExecutor() as pool:
        runs = pd.DataFrame(pool.map(one_run, *zip(*cases, strict=True)))

    def change(group: pd.DataFrame, figure: str, form: str) -> str:
        return " → ".join(form.format(group[f"{figure}_{moment}"].mean()) for moment in ("before", "after"))

    def cell(name: str, model: str, explainer: str) -> str:
        group = runs[(runs["data"] == name) & (runs["model"] == model) & (runs["explainer"] == explainer)]
        return f"{change(group, 'accuracy', '{:.3f}').replace('0.', '.')} ({group['unfair'].sum()})"

    rows = []
    for name in names:
        rows.append([name, "published", *PUBLISHED[name]])
        rows += [["", explainer.upper(), *(cell(name, m, explainer) for m in MODELS)] for explainer in EXPLAINERS]
    print_table("Accuracy, original → FixOut (seeds judged unfair)", ["Data", "Run", *MODELS.values()], rows)

    repaired = runs[runs["unfair"]]
    rows = [
        [name, len(group), change(group, "accuracy", "{:.3f}"), f"{group['accuracy_dropped'].mean():.3f}"]
        + [change(group, figure, "{:.1%}") for figure in ("share", "shuffle_change")]
        for name, group in [*repaired.groupby("data", sort=False), ("all", repaired)]
    ]
    header = ["Data", "Repairs", "Accuracy", "All dropped", "Sensitive share of contribution", "Changed by shuffling"]
    print_table(f"The repaired runs, of {len(runs)}", header, rows)


def fixout_speed(tables: Workloads) -> None:
    """KernelExplainer's time is the same for each row, so it explains a twentieth of them."""
    import shap
    from sklearn.ensemble import RandomForestClassifier

    source, spec = tables.public("german")

    def command(*flags: object) -> float:
        with tempfile.TemporaryDirectory() as folder:
            arguments = [ICX_SQL, "fixout", source, "--spec", spec, "--model", "rf", *flags]
            return in_turns(lambda: once(arguments, folder)[0])[0].whole

    result = icx_sql.run_fixout(source, spec, "lr")
    table, columns = pd.read_csv(source), result.classifier.feature_names_in_
    codes = table[columns].apply(lambda c: c if c.dtype.kind in "if" else pd.factorize(c)[0]).to_numpy(float)
    forest = RandomForestClassifier(random_state=0).fit(codes[:700], table["risk"][:700])
    explainer, started = shap.KernelExplainer(forest.predict_proba, codes[:50]), time.perf_counter()
    explainer.shap_values(codes[50:60], silent=True)
    kernel = (time.perf_counter() - started) * result.findings["explained_rows"] / 10
    times = {
        "`icx-sql fixout --model rf`": command(),
        "The same, made to build all four members": command("--top-k", 15),
    }
    rows = [[title, f"{ours:.1f} s", f"{kernel:.0f} s", f"{ours / kernel:.3f}"] for title, ours in times.items()]
    print_table("German credit, 200 explained rows", ["Whole command", "Time", "KernelExplainer", "Ratio"], rows)
