"""Components for EM to start from."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from skmanifoldcheck._validation import Floats, Indices
from skmanifoldcheck.mixture._beta import Components, Floor
from skmanifoldcheck.mixture._em import maximise
from skmanifoldcheck.mixture._kmeans import nearest_centre, settled_labels, spread_centres
from skmanifoldcheck.mixture._rows import Rows
from skmanifoldcheck.mixture._support import Support

METHODS = ("kmeans", "k-means++", "random", "random_from_data")
_LEAK = 1e-3  # every component starts with a little of every row, so that none starts as a spike


class Given(NamedTuple):
    """The starting values that the user chose, on the unit interval."""

    weights: Floats | None
    means: Floats | None
    precisions: Floats | None

    @classmethod
    def of(
        cls,
        weights: ArrayLike | None,
        means: ArrayLike | None,
        precisions: ArrayLike | None,
        k: int,
        support: Support,
    ) -> "Given":
        shape = (k, len(support.width))
        if weights is not None:
            weights = _between(weights, "weights_init", (k,), 0, np.inf, "be positive")
            if not np.isclose(weights.sum(), 1):
                raise ValueError(f"weights_init must sum to 1, not {weights.sum():g}.")
        if means is not None:
            low, high = support.edges
            means = support.to_unit(
                _between(means, "means_init", shape, low, high, "lie inside the support")
            )
        if precisions is not None:
            precisions = _between(precisions, "precisions_init", shape, 0, np.inf, "be positive")
            precisions = precisions * support.width**2
        return cls(weights, means, precisions)

    def override(self, drawn: Components) -> Components:
        weights = drawn.weights if self.weights is None else self.weights
        means = drawn.means if self.means is None else self.means
        if self.precisions is None:
            totals = drawn.a + drawn.b
        elif ((totals := means * (1 - means) * self.precisions - 1) <= 0).any():
            raise ValueError("precisions_init asks for a variance too large for the support.")
        return Components(weights, means * totals, (1 - means) * totals)


def _between(
    value: ArrayLike, name: str, shape: tuple[int, ...], low: ArrayLike, high: ArrayLike, rule: str
) -> Floats:
    array = np.array(value, dtype=np.float64)
    if array.shape != shape:
        raise ValueError(f"{name} must have shape {shape}; got {array.shape}.")
    if not (np.greater(array, low) & np.less(array, high)).all():
        raise ValueError(f"{name} must {rule}.")
    return array


def draw_start(
    rows: Rows, floor: Floor, k: int, method: str, given: Given, *, number: int, seed: int
) -> Components:
    """One M step from a rough division of the rows, overridden by what the user gave."""
    rng = np.random.default_rng(seed)
    weights = rows.weights / rows.weights.sum()
    if given.means is not None:
        labels = nearest_centre(rows.unit, given.means)
    elif method == "random":
        labels = rng.integers(k, size=len(weights))
    else:
        # k-means ends in the same place from most seeds, so later starts keep to its seeding.
        method = "k-means++" if method == "kmeans" and number > 1 else method
        labels = _divide(_points(rows, number), weights, k, method, rng)
    shares = ((labels == np.arange(k)[:, None]) + _LEAK * rng.random((k, len(labels)))) * weights
    return given.override(maximise(shares @ rows.statistics.T, shares.sum(axis=1), floor))


def _points(rows: Rows, number: int) -> Floats:
    """The values, or for every other start their logits, which part what crowds an edge."""
    if number % 2 == 0:
        return rows.unit
    log_u, log_rest, _ = np.split(rows.statistics, 3)
    return (log_u - log_rest).T


def _divide(
    points: Floats, weights: Floats, k: int, method: str, rng: np.random.Generator
) -> Indices:
    if k == 1 or len(points) <= k:
        return np.arange(len(points)) % k
    points = np.ascontiguousarray(points)
    if method == "random_from_data":
        return nearest_centre(points, rng.choice(points, k, replace=False, p=weights))
    centres = spread_centres(points, weights, k, rng)
    if method == "kmeans":
        return settled_labels(points, weights, centres)
    return nearest_centre(points, centres)
