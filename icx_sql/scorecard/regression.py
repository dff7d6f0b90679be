"""Fit an additive model by Newton's method, for any loss, with a normal prior on each coefficient."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy import linalg, sparse
from scipy.special import expit

# From each row's points to the total loss, and its first and second derivative in each row.
Loss = Callable[[Any], tuple[float, Any, Any]]

MOST_STEPS = 50
# The fit ends when a step would gain less than this in log-likelihood, which is far less than chance moves it.
SMALLEST_GAIN = 0.02
# The intercept's prior is too wide to matter.
INTERCEPT_SPREAD = 100.0
# The share of an amount's variance that the attributes are taken to leave. It sets how much the priors count.
NOISE = 0.3
# A dense product is about this many times as fast for each cell as a sparse one.
DENSE_SPEED = 150
CHUNK_ROWS = 4_000
# A row with this share of the largest weight does not change a step.
NEGLIGIBLE = 1e-6


class Fit(NamedTuple):
    intercept: float
    coefficients: Any
    points: Any
    # The inputs in units of their spreads, each row's curvature, and the Hessian as `linalg.cho_factor` gives it.
    scaled: Any
    curvatures: Any
    hessian: Any

    def degrees_of_freedom(self, persons: Any) -> float:
        """The effective number of coefficients spent on telling persons apart, which the priors reduce."""
        by_person = sparse.csr_matrix((self.curvatures, (persons, np.arange(len(persons)))))
        products = weighted_products(by_person @ self.scaled, 1 / np.bincount(persons, self.curvatures).clip(1e-3))
        return float(np.trace(linalg.cho_solve(self.hessian, products)))


def huber_loss(y: Any, fence: float) -> Loss:
    """Half the squared error, as far as the fence. Beyond it the loss rises in a straight line."""

    def loss(points: Any) -> tuple[float, Any, Any]:
        errors = points - y
        pulls = errors.clip(-fence, fence)
        # The true curvature is 0 beyond the fence. This one always gives a step that helps.
        curvatures = 1 / np.maximum(np.abs(errors) / fence, 1)
        return (pulls * (errors - pulls / 2)).sum() / NOISE, pulls / NOISE, curvatures / NOISE

    return loss


def logistic_loss(y: Any, weights: Any = 1) -> Loss:
    def loss(points: Any) -> tuple[float, Any, Any]:
        chance = expit(points)
        total = (weights * (np.logaddexp(0, points) - y * points)).sum()
        return total, weights * (chance - y), weights * chance * (1 - chance)

    return loss


def fit(matrix: Any, spreads: Any, loss: Loss) -> Fit:
    """`spreads` are the standard deviations of the priors, one for each column of the sparse matrix."""
    spreads = np.append(spreads, INTERCEPT_SPREAD)
    # In units of its spread, every coefficient has the same prior.
    scaled = sparse.hstack([matrix, sparse.csr_matrix(np.ones((matrix.shape[0], 1)))], format="csr")
    scaled.data *= spreads[scaled.indices]
    identity, coefficients = np.eye(len(spreads)), np.zeros(len(spreads))
    total, slopes, curvatures = loss(scaled @ coefficients)
    hessian = None
    for _ in range(MOST_STEPS):
        gradient = scaled.T @ slopes + coefficients
        # The last step's Hessian is good enough to end with, and a new one is most of the work.
        if hessian and gradient @ (step := linalg.cho_solve(hessian, gradient)) < SMALLEST_GAIN:
            coefficients -= step
            break
        hessian = linalg.cho_factor(weighted_products(scaled, curvatures, NEGLIGIBLE) + identity)
        step, before = linalg.cho_solve(hessian, gradient), total
        # Far from the best fit, a whole step can overshoot.
        for halvings in range(MOST_STEPS):
            tried = coefficients - step / 2**halvings
            total, slopes, curvatures = loss(scaled @ tried)
            if (total := total + tried @ tried / 2) <= before:
                break
        coefficients = tried
    *unscaled, intercept = coefficients * spreads
    return Fit(float(intercept), np.array(unscaled), scaled @ coefficients, scaled, curvatures, hessian)


def weighted_products(matrix: Any, weights: Any, negligible: float = 0) -> Any:
    """The matrix's transpose times itself, with each row weighted. Rows of `negligible` weight are skipped."""
    rows, columns = matrix.shape
    is_dense = columns**2 <= DENSE_SPEED * (matrix.nnz / rows) ** 2
    # The rows are taken in chunks, to keep the copies small.
    weighty, products = np.flatnonzero(weights > negligible * weights.max()), np.zeros((columns, columns))
    for start in range(0, len(weighty), CHUNK_ROWS):
        own = weighty[start : start + CHUNK_ROWS]
        chunk = matrix[own]
        chunk.data *= np.repeat(np.sqrt(weights[own]), np.diff(chunk.indptr))
        chunk = chunk.toarray() if is_dense else chunk
        products += chunk.T @ chunk if is_dense else (chunk.T @ chunk).toarray()
    return products
