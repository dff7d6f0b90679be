"""Train on some rows, and set three models side by side on the others."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import train_test_split

from ..engines import Row
from ..errors import ModelError
from ..findings.repairs.queries import TEST_SHARE
from ..findings.repairs.tables import MODELS
from ..runs.run import Progress
from .classifier import FixOutClassifier
from .encoding import spliced
from .members import Member

VALIDATION_SHARE = 0.25
# Enough for both classes to reach every split.
LEAST_PER_CLASS = 4
SHUFFLES = 10


class Trial:
    """Fits `classifier`, and tests its original model, its ensemble, and a model without any sensitive column."""

    def __init__(self, classifier: FixOutClassifier, rows: pd.DataFrame, y: Any, tune: bool, report: Progress) -> None:
        self.classifier, seed, sensitive = classifier, classifier.random_state, list(classifier.sensitive)
        # The positions of each part's rows.
        self.training, self.validation, self.test = training, validation, test = _split(y, seed, tune)
        classifier.fit(rows.iloc[training], y[training], report)
        blind = classifier.members_[-1]
        if set(blind.dropped) != set(sensitive):
            blind = Member(classifier.estimator_, rows.iloc[training], y[training], sensitive)

        # The sensitive columns move together, so that each row gets a combination that someone has.
        rng, own = np.random.default_rng(seed), np.tile(test, SHUFFLES)[:, None]
        others = np.concatenate([rng.permutation(test) for _ in range(SHUFFLES)])[:, None]
        shuffled = spliced(rows, np.where(rows.columns.isin(sensitive), others, own))

        # Columns of `N_fixout_predictions`, and each model's figures for `N_fixout_comparison`.
        self.answers, self.figures = dict[str, Any](), dict[str, Row]()
        models: list[Any] = [classifier.estimator_, classifier, blind]
        for name, model in zip(MODELS, models, strict=True):
            threshold = best_threshold(model.predict_proba(rows.iloc[validation])[:, 1], y[validation]) if tune else 0.5
            probabilities = model.predict_proba(rows.iloc[test])[:, 1]
            predictions = probabilities > threshold
            changed = (model.predict_proba(shuffled)[:, 1] > threshold) != np.tile(predictions, SHUFFLES)
            self.answers |= {f"{name}_probability": probabilities, f"{name}_prediction": predictions.astype(int)}
            self.figures[name] = {"threshold": threshold, "shuffle_change": float(changed.mean())}
        classifier.set_params(threshold=self.figures["ensemble"]["threshold"])


def _split(y: Any, seed: int, tune: bool) -> tuple[Any, Any, Any]:
    if len(set(y)) < 2:
        raise ModelError("one_class", value="positive" if y[0] else "negative")
    if (rarer := np.bincount(y).min()) < LEAST_PER_CLASS:
        raise ModelError("rare_class", rows=rarer, needed=LEAST_PER_CLASS)
    training, test = train_test_split(np.arange(len(y)), test_size=TEST_SHARE, stratify=y, random_state=seed)
    validation = training[:0]
    if tune:
        training, validation = train_test_split(
            training, test_size=VALIDATION_SHARE, stratify=y[training], random_state=seed
        )
    return np.sort(training), np.sort(validation), np.sort(test)


def best_threshold(probabilities: Any, y: Any) -> float:
    """The most accurate threshold, and of equally accurate ones the nearest to a half."""
    values = np.unique(probabilities)
    candidates = np.append((values[1:] + values[:-1]) / 2, 0.5)
    candidates = candidates[np.argsort(np.abs(candidates - 0.5), kind="stable")]
    negatives, positives = (np.searchsorted(np.sort(probabilities[y == c]), candidates, "right") for c in (0, 1))
    return float(candidates[np.argmax(negatives - positives)])
