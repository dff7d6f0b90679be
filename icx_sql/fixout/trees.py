"""scikit-learn's forests, in the form that TreeExplainer takes for any model."""

from typing import Any

import numpy as np
from sklearn.ensemble import BaggingClassifier, ExtraTreesClassifier, RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier, ExtraTreeClassifier

# TreeExplainer numbers a tree's nodes in 16 bits.
MOST_NODES = 2**15 - 1


def averaged_trees(model: Any) -> list[dict[str, Any]] | None:
    """Trees whose leaves add up to the probability of the second class, or None for another kind of model."""
    is_average = type(model) in (BaggingClassifier, ExtraTreesClassifier, RandomForestClassifier)
    trees = model.estimators_ if is_average else [model]
    for tree in trees:
        is_tree = type(tree) in (DecisionTreeClassifier, ExtraTreeClassifier)
        if not is_tree or tree.n_classes_ != 2 or tree.tree_.node_count > MOST_NODES:
            return None
    inputs = getattr(model, "estimators_features_", [np.arange(model.n_features_in_)] * len(trees))
    return [_described(tree.tree_, used, 1 / len(trees)) for tree, used in zip(trees, inputs, strict=True)]


def _described(tree: Any, inputs: Any, weight: float) -> dict[str, Any]:
    # It compares in single precision, where a threshold rounded up would send some rows the wrong way.
    nearest = tree.threshold.astype(np.float32)
    thresholds = np.where(nearest > tree.threshold, np.nextafter(nearest, np.float32(-np.inf)), nearest)
    return {
        "children_left": tree.children_left,
        "children_right": tree.children_right,
        "children_default": np.where(tree.missing_go_to_left, tree.children_left, tree.children_right),
        "features": np.where(tree.feature < 0, tree.feature, inputs[np.maximum(tree.feature, 0)]),
        "thresholds": thresholds.astype(float),
        "values": weight * tree.value[:, 0, 1:],
        "node_sample_weight": tree.weighted_n_node_samples.copy(),
    }
