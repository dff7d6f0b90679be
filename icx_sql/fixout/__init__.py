"""FixOut: find a model's reliance on sensitive features, and train one that relies on them less."""

from .classifier import FixOutClassifier
from .run import FixOutResult, run_fixout

__all__ = ["FixOutClassifier", "FixOutResult", "run_fixout"]
