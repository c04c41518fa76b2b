"""Components for EM to start from."""

from functools import cache, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from skmanifoldcheck._rows import merge_labels
from skmanifoldcheck._validation import Floats, Indices
from skmanifoldcheck.distances import kmeans, kmeans_plusplus, nearest_center
from skmanifoldcheck.mixture._beta import Components
from skmanifoldcheck.mixture._likelihood import Model, Totals
from skmanifoldcheck.mixture._observations import Rows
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
        return Components(weights, means * totals, (1 - means) * totals, drawn.mass)


def _between(
    value: ArrayLike, name: str, shape: tuple[int, ...], low: ArrayLike, high: ArrayLike, rule: str
) -> Floats:
    array = np.array(value, dtype=np.float64)
    if array.shape != shape:
        raise ValueError(f"{name} must have shape {shape}; got {array.shape}.")
    if not (np.greater(array, low) & np.less(array, high)).all():
        raise ValueError(f"{name} must {rule}.")
    return array


def draw_starts(
    rows: Rows, model: Model, k: int, method: str, given: Given, seeds: list[int]
) -> list[Components]:
    """One M step from each different rough division of the rows, with what the user gave."""
    # A mass that all components share must not draw one of them to itself.
    pull = rows.weights * (model.resolution.own_mass.any() or rows.statistics.any(axis=0))
    starts: dict[bytes, Components] = {}
    points = cache(partial(_points, rows))
    for number, rng in enumerate(map(np.random.default_rng, seeds)):
        if given.means is not None:
            labels = nearest_center(rows.unit, given.means)
        elif method == "random":
            labels = rng.integers(k, size=len(pull))
        else:
            # k-means ends in the same place from most seeds, so later starts keep to its seeding.
            way = "k-means++" if method == "kmeans" and number > 1 else method
            labels = _divide(points(number % 2 == 1), pull / pull.sum(), k, way, rng)
        if (division := merge_labels(labels).inverse.tobytes()) not in starts:
            starts[division] = _start_from(labels, rows, model, k, given, rng)
    return list(starts.values())


def _start_from(
    labels: Indices, rows: Rows, model: Model, k: int, given: Given, rng: np.random.Generator
) -> Components:
    weights = rows.weights / rows.weights.sum()
    shares = ((labels == np.arange(k)[:, None]) + _LEAK * rng.random((k, len(labels)))) * weights
    if model.uniform and given.means is None:  # the uniform takes the rows with the highest values
        shares = shares[np.argsort(-(shares @ rows.unit.mean(axis=1)) / shares.sum(axis=1))]
    has_mass = model.resolution.mass > 0
    on_edges = np.zeros((k, *has_mass.shape))
    for edge in np.flatnonzero(has_mass.any(axis=1)):
        on_edges[:, edge] = shares @ (rows.unit == edge) * has_mass[edge]
    statistics = (shares @ rows.statistics.T).reshape(k, 3, -1)
    totals = model.with_prior(Totals(shares.sum(axis=1), statistics, on_edges, on_edges))
    return given.override(model.maximise(totals, model.floor.lowering(totals.mean_logs)))


def _points(rows: Rows, as_logits: bool) -> Floats:
    """The values, or for every other start their logits, which part what crowds an edge."""
    if not as_logits:
        return np.ascontiguousarray(rows.unit)
    log_u, log_rest, _ = np.split(rows.statistics, 3)
    return np.ascontiguousarray((log_u - log_rest).T)


def _divide(
    points: Floats, weights: Floats, k: int, method: str, rng: np.random.Generator
) -> Indices:
    if k == 1 or np.count_nonzero(weights) <= k:
        return np.arange(len(points)) % k
    if method == "random_from_data":
        return nearest_center(points, rng.choice(points, k, replace=False, p=weights))
    centers = kmeans_plusplus(points, k, rng, weights=weights)
    if method == "kmeans":
        return kmeans(points, centers, weights=weights).labels
    return nearest_center(points, centers)
