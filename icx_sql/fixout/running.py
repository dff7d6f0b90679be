"""FixOut from a source and a spec to stored results."""

import warnings
from dataclasses import dataclass, field
from typing import Any

from ..engines import DuckDBStore, Location, Row, Store, is_url, local_store, warehouse_of
from ..errors import AuditError, AuditWarning, ModelError
from ..findings.repairs.queries import MAX_REPAIR_NAME_BYTES, TEST_SHARE, audit_name
from ..findings.repairs.tables import MODELS
from ..findings.repairs.words import repair_text, repair_with_warnings
from ..results import Audit
from ..runs.replacing import check_replacement, erase_replaced_rows, stored_as
from ..runs.run import Progress
from ..sources.opening import opened
from ..sources.options import ReadOptions
from ..spec import SpecLike
from ..spec.loading import draft_spec
from ..storage.record import choose_record, stored_records
from .classifier import FixOutClassifier
from .dataset import read_dataset
from .models import estimator_for
from .storing import check_names, store
from .trial import run_trial


@dataclass(repr=False)
class FixOutResult:
    classifier: FixOutClassifier
    # Of the test rows' predictions, by model.
    audits: dict[str, Audit]
    # The summary's row, with the rows of the other small tables.
    findings: Row
    _store: Store
    _notices: list[Row] = field(default_factory=list)

    def __repr__(self) -> str:
        return repair_text(self.findings)


def run_fixout(
    source: Any,
    spec: SpecLike,
    model: Any = "rf",
    *,
    table: str | None = None,
    db: Location | None = None,
    copy: bool = False,
    name: str | None = None,
    seed: int = 0,
    smote: bool = False,
    tune_threshold: bool = False,
    progress: Progress | None = None,
    **parameters: Any,
) -> FixOutResult:
    """Learn the spec's outcome with `model`, repair the model if it is unfair, and audit the test rows' predictions.

    `source`, `spec`, `table`, `db` and `name` are as for `audit`. `parameters` are its reading
    options, and those of `FixOutClassifier`.
    """
    if is_url(db) or (not copy and warehouse_of(source, None)):
        raise AuditError(
            "FixOut trains on this machine, and stores in DuckDB. Pass --copy to fetch a warehouse's rows."
        )
    report, estimator = progress or (lambda stage, share: None), estimator_for(model, smote)
    report("Reading the source", 0.0)
    draft = draft_spec(spec, name=name)
    reading = {key: parameters.pop(key) for key in ReadOptions.__struct_fields__ if key in parameters}
    with opened(DuckDBStore(None), source, table, reading, draft) as (engine, rows):
        data = read_dataset(engine, rows, draft)
    is_named, name, k = name is not None, data.model.spec.name, data.model.spec.k
    if len(name.encode()) > MAX_REPAIR_NAME_BYTES:
        raise AuditError(
            f"FixOut adds to the name {name!r}, so give one of up to {MAX_REPAIR_NAME_BYTES} bytes with --name."
        )
    if len(data.y) * TEST_SHARE <= k:
        raise AuditError(f"{len(data.y)} rows leave too few test rows to audit with k = {k}. Lower k, or supply more.")
    target = local_store(source, table, db)
    earlier = None
    if target.path and target.path.exists():
        with target.writing() as engine:
            check_names(engine, target.label, name)
            earlier = stored_as(engine, target, audit_name(name, "ensemble"))
        if not is_named:
            check_replacement(target, earlier, data.model, data.label)

    sensitive = list(dict.fromkeys([*data.model.spec.protected, *data.model.protected_attributes]))
    classifier = FixOutClassifier(estimator, sensitive, random_state=seed, **parameters)
    try:
        trial = run_trial(
            classifier, data.features, data.y, tune_threshold, lambda stage, share: report(stage, 0.9 * share)
        )
    except AuditError:
        raise
    except (Exception, SystemExit) as error:
        # A user's estimator can raise anything.
        raise ModelError(f"The model failed on these rows. {type(error).__name__}: {error}") from error

    report("Auditing the predictions", 0.9)
    label = model if isinstance(model, str) else type(model).__name__
    with target.writing() as engine, engine.working():
        store(engine, target.label, data, trial, {"model": label, "seed": seed, "smote": smote})
        audits = {key: Audit(target, engine, audit_name(name, key)) for key in MODELS}
        record = choose_record(stored_records(engine, target.label), audits["ensemble"].name, target.label)
        findings = repair_with_warnings(engine, record)
    erase_replaced_rows(target, earlier, record)
    for notice in data.notices:
        if notice["severity"] == "warning":
            warnings.warn(notice["message"], AuditWarning, stacklevel=2)
    return FixOutResult(classifier, audits, findings, target, data.notices)
