"""Turn the `model` of a run into an estimator."""

import sys
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from sklearn.ensemble import AdaBoostClassifier, BaggingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline

from ..errors import ModelError, needed
from .positions import encoder_for

BUILT_IN: dict[str, Callable[[], Any]] = {
    "lr": partial(LogisticRegression, max_iter=1_000),
    "rf": RandomForestClassifier,
    "ada": AdaBoostClassifier,
    "bag": BaggingClassifier,
}


def estimator_for(model: Any, smote: bool) -> Any:
    """`model` is a built-in's name, `file.py:name`, `module:name` or an estimator."""
    if isinstance(model, str):
        model = BUILT_IN[model]() if model in BUILT_IN else _imported(model)
    if not (hasattr(model, "fit") and hasattr(model, "get_params")):
        raise ModelError("not_an_estimator", kind=type(model).__name__)
    if not hasattr(model, "predict_proba"):
        return model
    if not has_pipeline(model):
        model = make_pipeline(encoder_for(model, smote), model)
    if not smote:
        return model
    if not isinstance(model, Pipeline):
        raise ModelError("smote_needs_pipeline")
    sampler = ("icx_smote", needed("imblearn.over_sampling", "fixout").SMOTE())
    return needed("imblearn.pipeline", "fixout").Pipeline([*model.steps[:-1], sampler, model.steps[-1]])


def has_pipeline(estimator: Any) -> bool:
    return any(isinstance(part, Pipeline) for part in (estimator, *estimator.get_params().values()))


def _imported(written: str) -> Any:
    module, _, name = written.rpartition(":")
    if not module:
        raise ModelError("no_such_model", name=written, known=list(BUILT_IN))
    path = Path(module) if module.endswith(".py") else None
    # The folder stays on the path, because saving the model imports its classes again.
    sys.path.insert(0, str((path.parent if path else Path()).absolute()))
    try:
        found = getattr(import_module(path.stem if path else module), name)
        return found() if isinstance(found, type) or not hasattr(found, "fit") else found
    except (Exception, SystemExit) as error:
        raise ModelError("model_not_loaded", name=written, kind=type(error).__name__, cause=error) from error
