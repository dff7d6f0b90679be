"""FixOut: find a model's reliance on sensitive features, and train one that relies on them less."""

from .classifier import FixOutClassifier
from .running import run_fixout

__all__ = ["FixOutClassifier", "run_fixout"]
