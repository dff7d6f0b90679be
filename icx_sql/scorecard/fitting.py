"""Fit the models of the verdict. The same rows give the same models, in any order and from any engine."""

from concurrent.futures import ThreadPoolExecutor

from threadpoolctl import threadpool_limits

from ..compiler.model import Model
from ..compiler.scorecard import Scorecard
from .examiner import fit_regression
from .inputs import level_inputs, stepped
from .odds import odds_to_fit
from .outcome import OutcomeModel, power_of_two
from .overlaps import find_overlaps
from .sample import Sample

# The models of who is in each group, and the ordinary regression, are fitted on these, beside the model of the outcome.
THREADS = 2


def fit_scorecard(model: Model, sample: Sample, with_regression: bool) -> Scorecard:
    # With more threads, the order of BLAS's sums would depend on the machine.
    with threadpool_limits(1, "blas"), ThreadPoolExecutor(THREADS) as threads:
        categories = level_inputs(model, sample)
        overlaps = find_overlaps(categories)
        odds = [threads.submit(job) for job in odds_to_fit(model, sample, categories, overlaps)]
        regression = threads.submit(fit_regression, model, sample) if with_regression else None
        outcome = OutcomeModel(model, sample, categories)
        small_levels, boosted = outcome.small_levels(), outcome.boost()
    additive, groups, terms = outcome.points()
    return Scorecard(
        additive=additive,
        groups=groups,
        terms=terms,
        formulas=boosted.formulas,
        trees=boosted.trees,
        ratios=boosted.ratios,
        small_levels=small_levels,
        odds=[job.result() for job in odds],
        rows=sample.audited_rows,
        fitted_rows=sample.rows,
        overfit=stepped(outcome.overfit**2),
        unit=outcome.unit,
        weight_unit=power_of_two(sample.column("sample_weight").mean()),
        residual_variance=stepped(boosted.residual_variance),
        overlaps=overlaps,
        regression=regression.result() if regression else None,
    )
