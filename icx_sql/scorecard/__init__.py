"""Fit the verdict's models: of the outcome, and of who is in each group. Python fits them, and SQL applies them."""

from concurrent.futures import Future, ThreadPoolExecutor

from ..compiler.model import Model
from ..compiler.plan import Planner
from ..compiler.scorecard import Scorecard
from ..engines import Engine
from .sample import Sample, fetch_sample


def start_fitting(engine: Engine, planner: Planner, audited_rows: int) -> "Future[Scorecard | None]":
    """Fetch the prepared rows, and fit on them in another thread. The result is None if the scorecard is off."""
    sample = fetch_sample(engine, planner, audited_rows) if planner.model.has_scorecard else None
    thread = ThreadPoolExecutor(1)
    fitting = thread.submit(_fit, planner.model, sample)
    thread.shutdown(wait=False)
    return fitting


def _fit(model: Model, sample: Sample | None) -> Scorecard | None:
    if sample is None:
        return None
    # Importing LightGBM takes a second, which an audit without a scorecard is spared.
    from .fitting import fit_scorecard

    return fit_scorecard(model, sample)
