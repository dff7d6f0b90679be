"""FixOut from a source and a spec to stored results."""

from dataclasses import dataclass
from typing import Any, Literal, Protocol, Unpack

from ..arguments import ReadingKeywords, SourceLike
from ..engines import DuckDBStore, Location, Row, Store, is_url, local_store, warehouse_of
from ..errors import AuditError, ModelError
from ..findings.repairs import queries
from ..findings.repairs.queries import MAX_REPAIR_NAME_BYTES, TEST_SHARE, audit_name
from ..findings.repairs.tables import MODELS
from ..findings.repairs.words import repair_text, repair_with_gaps, with_warnings
from ..problems import PYTHON
from ..results import Audit, warn_of
from ..runs.earlier_audit import earlier_audit, erase_replaced_rows
from ..runs.run import Progress
from ..sources.opener import opened
from ..spec import SpecLike
from ..spec.loader import draft_spec
from .classifier import FixOutClassifier
from .dataset import Dataset
from .models import estimator_for
from .tables import check_names, store
from .trial import Trial


class Estimator(Protocol):
    def get_params(self) -> Any: ...


class FixOutKeywords(ReadingKeywords, total=False):
    """The parameters of `FixOutClassifier` that a run does not set itself."""

    explainer: queries.Explainer
    sampling: queries.Sampling
    aggregation: queries.Aggregation
    weighting: queries.Weighting
    top_k: int | Literal["auto"]
    min_sensitive: int
    explained_rows: int


@dataclass(repr=False)
class FixOutResult:
    """A finished run. It prints as `icx-sql fixout` does.

    Attributes:
        classifier: The fitted model, repaired if it was unfair. It predicts 1 for a positive outcome.
        audits: The audits of the test rows' predictions, under `"original"`, `"ensemble"` and `"dropped"`.
        findings: What `icx-sql fixout --json` prints: the row of `N_fixout_summary`, with the other small tables, each
            group's `gaps` before and after, and the `warnings`.
    """

    classifier: FixOutClassifier
    audits: dict[str, Audit]
    findings: Row
    _store: Store
    _notices: list[Row]

    def __repr__(self) -> str:
        return repair_text(self.findings)


def run_fixout(
    source: SourceLike,
    spec: SpecLike,
    model: str | Estimator = "rf",
    *,
    table: str | None = None,
    db: Location | None = None,
    copy: bool = False,
    name: str | None = None,
    seed: int = 0,
    smote: bool = False,
    tune_threshold: bool = False,
    progress: Progress | None = None,
    **parameters: Unpack[FixOutKeywords],
) -> FixOutResult:
    """Learn the spec's outcome with `model`, repair the model if it is unfair, and audit the test rows' predictions.

    The features are the spec's attributes and then its protected columns. 30% of the rows are held out as test rows.
    A warehouse's table needs `copy`. Other parameters are as for `audit`.

    Args:
        model: A scikit-learn estimator. Or `"lr"`, `"rf"`, `"ada"` or `"bag"`, for logistic regression, a random
            forest, AdaBoost or bagging. Or `"FILE.py:NAME"` or `"MODULE:NAME"`, of an estimator or a function that
            returns one.
        name: The run's name, in place of the spec's. It may have up to 24 bytes.
        seed: Fixes the split, the models and the explanations.
        smote: Oversample the rarer outcome of the training rows, after encoding.
        tune_threshold: Set aside a quarter of the training rows, and give each model the threshold that is most
            accurate on them, in place of 0.5.
        **parameters: The reading options of `audit`, and the parameters of `FixOutClassifier` from `explainer` to
            `explained_rows`.
    """
    if is_url(db) or (not copy and warehouse_of(source, None)):
        raise AuditError("repair_in_warehouse")
    report, estimator = progress or (lambda stage, share: None), estimator_for(model, smote)
    report("Reading the source", 0.0)
    draft = draft_spec(spec, name=name)
    settings: Row = dict(parameters)
    reading = {key: settings.pop(key) for key in parameters if key in ReadingKeywords.__annotations__}
    with opened(DuckDBStore(None), source, table, reading, draft) as (engine, rows):
        data = Dataset(engine, rows, draft)
    is_named, name, k = name is not None, data.model.spec.name, data.model.spec.k
    if len(name.encode()) > MAX_REPAIR_NAME_BYTES:
        raise AuditError("repair_name_too_long", name=name, limit=MAX_REPAIR_NAME_BYTES)
    if len(data.y) * TEST_SHARE <= k:
        raise AuditError("too_few_test_rows", rows=len(data.y), k=k)
    target = local_store(source, table, db)
    earlier = None
    if target.path and target.path.exists():
        with target.writing() as engine:
            check_names(engine, target.label, name)
            earlier = earlier_audit(engine, target, data.model, data.label, is_named, audit_name(name, "ensemble"))

    sensitive = list(dict.fromkeys([*data.model.spec.protected, *data.model.protected_attributes]))
    classifier = FixOutClassifier(estimator, sensitive, random_state=seed, **settings)
    try:
        trial = Trial(classifier, data.features, data.y, tune_threshold, lambda stage, done: report(stage, 0.9 * done))
    except AuditError:
        raise
    except (Exception, SystemExit) as error:
        # A user's estimator can raise anything.
        raise ModelError("model_failed", kind=type(error).__name__, cause=error) from error

    report("Auditing the predictions", 0.9)
    label = model if isinstance(model, str) else type(model).__name__
    with target.writing() as engine, engine.working():
        store(engine, target.label, data, trial, {"model": label, "seed": seed, "smote": smote})
        audits = {key: Audit(target, engine, audit_name(name, key)) for key in MODELS}
        record = audits["ensemble"]._record
        findings = with_warnings(repair_with_gaps(engine, record), PYTHON)
    erase_replaced_rows(target, earlier, record)
    warn_of(data.notices)
    return FixOutResult(classifier, audits, findings, target, data.notices)
