"""Fit the verdict's models: of the outcome, and of who is in each group. Python fits them, and SQL applies them."""

from concurrent.futures import Future, ThreadPoolExecutor

from threadpoolctl import threadpool_limits

from ..compiler.model import Model
from ..compiler.plan import Planner
from ..compiler.scorecard import Scorecard
from ..engines import Engine, Row
from .sample import Sample, fetch_sample


def start_fitting(engine: Engine, planner: Planner, audited_rows: int) -> "Future[Scorecard | None]":
    """Fetch the prepared rows, and fit on them in another thread. The result is None if the scorecard is off."""
    sample = fetch_sample(engine, planner, audited_rows) if planner.model.has_scorecard else None
    thread = ThreadPoolExecutor(1)
    fitting = thread.submit(_fit, planner.model, sample)
    thread.shutdown(wait=False)
    return fitting


def allowing_for_attributes(engine: Engine, planner: Planner, audited_rows: int, standings: list[Row]) -> list[Row]:
    """Rows of `prepare/reference_candidates.sql`, with the mean and spread of the additive model's residuals."""
    from .inputs import level_inputs
    from .outcome import OutcomeModel

    model, sample = planner.model, fetch_sample(engine, planner, audited_rows)
    # With more threads, the order of BLAS's sums would depend on the machine.
    with threadpool_limits(1, "blas"):
        outcome = OutcomeModel(model, sample, level_inputs(model, sample))
    fields, weights, found = {field.number: field for field in model.protected}, sample.column("sample_weight"), []
    residuals = {number: outcome.residuals(without=field) for number, field in fields.items()}
    spread = float(outcome.residuals().std())
    for row in standings:
        own = weights * (sample.column(fields[row["field"]].slot) == row["code"])
        if own.any():
            mean = float((own * residuals[row["field"]]).sum() / own.sum())
            # Rows beyond the sample took no part in this mean.
            size = row["size"] * sample.rows / audited_rows
            found.append(row | {"mean": mean, "spread": spread, "size": size})
    return found


def _fit(model: Model, sample: Sample | None) -> Scorecard | None:
    if sample is None:
        return None
    # Importing LightGBM takes a second, which an audit without a scorecard is spared.
    from .fitting import fit_scorecard

    return fit_scorecard(model, sample)
