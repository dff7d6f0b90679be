"""From explanations of single rows to contributions, a verdict and the ensemble's weights."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

# With top_k = "auto", the top features carry this share of the contribution.
AUTO_SHARE = 0.8
PICKED_SHARE, LEAST_PICKS = 0.1, 10
RESAMPLES = 200
# A contribution this small is rounding, and makes no feature one of the top.
NOTHING = 1e-9


@dataclass(frozen=True)
class Rule:
    """FixOut's test of a model. `values` is always a matrix of explanations, with a row for each explained row."""

    is_sensitive: Any
    sampling: str
    aggregation: str
    top_k: int | Literal["auto"]
    min_sensitive: int

    def contributions(self, values: Any) -> Any:
        if self.sampling == "submodular":
            values = values[submodular_pick(values, max(LEAST_PICKS, round(PICKED_SHARE * len(values))))]
        return np.abs(values).mean(axis=0) if self.aggregation == "absolute" else values.sum(axis=0)

    def k(self, contributions: Any) -> int:
        if self.top_k != "auto":
            return int(self.top_k)
        carried = np.sort(np.abs(contributions))[::-1].cumsum()
        return int(np.searchsorted(carried, AUTO_SHARE * carried[-1] * (1 - NOTHING))) + 1

    def in_top(self, contributions: Any) -> Any:
        return (ranks(contributions) <= self.k(contributions)) & (np.abs(contributions) > NOTHING)

    def is_unfair(self, contributions: Any) -> bool:
        return bool((self.in_top(contributions) & self.is_sensitive).sum() >= self.min_sensitive)

    def stability(self, values: Any, rng: np.random.Generator) -> float:
        """How often the verdict stands when the explained rows are drawn again, with replacement."""
        verdict = self.is_unfair(self.contributions(values))
        draws = rng.integers(len(values), size=(RESAMPLES, len(values)))
        return float(np.mean([self.is_unfair(self.contributions(values[rows])) == verdict for rows in draws]))


def ranks(contributions: Any) -> Any:
    """From 1, by absolute size. Equal ones keep the order of the columns."""
    return np.argsort(np.argsort(-np.abs(contributions), kind="stable")) + 1


def submodular_pick(values: Any, count: int) -> list[int]:
    """Greedily, the rows that between them show the important features most strongly."""
    sizes, picked = np.abs(values), list[int]()
    importance, covered = np.sqrt(sizes.sum(axis=0)), np.zeros(values.shape[1])
    while len(picked) < min(count, len(values)):
        gains = np.maximum(sizes - covered, 0) @ importance
        gains[picked] = -1
        if gains.max() <= 0 and covered.any():
            # Everything is covered, so the remaining rows cover it again.
            covered = np.zeros_like(covered)
        else:
            picked.append(int(gains.argmax()))
            covered = np.maximum(covered, sizes[picked[-1]])
    return picked


def member_weights(contributions: Any, dropped: Any, weighting: str) -> Any:
    """For the models that each drop one of these columns, and then the one that drops them all."""
    relative = np.abs(contributions[dropped]) / np.abs(contributions).max()
    shares = np.append(relative if weighting == "contribution" else np.ones(len(dropped)), 1)
    return shares / shares.sum()
