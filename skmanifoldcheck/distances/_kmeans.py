"""The one k-means. On a few thousand points, scikit-learn's checks outlast the work."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from skmanifoldcheck._parallel import row_blocks
from skmanifoldcheck._validation import Floats, Indices

_SETTLED = 1e-3  # the share of the weight that may still change sides


class KMeans(NamedTuple):
    """Centres, and the nearest of them to each point."""

    centers: Floats
    labels: Indices


def nearest_center(points: Floats, centers: Floats) -> Indices:
    """The nearest centre to each point, at the points' own precision."""
    origin = centers[0]
    shifted = centers - origin
    halves = np.einsum("ij,ij->i", shifted, shifted) / 2
    factors = np.ascontiguousarray(shifted.T)
    labels = np.empty(len(points), np.intp)
    for block in row_blocks(len(points), len(centers), budget=2**17):
        scores = (points[block] - origin) @ factors
        scores -= halves
        scores.argmax(axis=1, out=labels[block])
    return labels


def kmeans_plusplus(
    points: Floats, k: int, rng: np.random.Generator, *, weights: Floats | None = None
) -> Floats:
    """Greedy k-means++: each centre is the best of a few that are drawn far from the others."""
    weights = np.ones(len(points)) if weights is None else weights
    shifted = points - points[0]
    norms = np.einsum("ij,ij->i", shifted, shifted)
    factors = np.ascontiguousarray(-2 * shifted.T)
    chosen: list[int] = []
    gaps, n_trials = np.full(len(points), np.inf), 1
    for _ in range(k):
        odds = np.cumsum(weights * gaps if chosen else weights)
        trials = np.searchsorted(odds, odds[-1] * rng.random(n_trials))
        outcomes = np.clip(shifted[trials] @ factors + norms + norms[trials, None], 0, gaps)
        best = (outcomes @ weights).argmin()
        chosen.append(trials[best])
        gaps, n_trials = outcomes[best], 2 + int(np.log(k))
    return points[chosen]


def kmeans(
    points: Floats, centers: Floats, *, weights: Floats | None = None, max_iter: int = 100
) -> KMeans:
    """Lloyd's rounds from some centres. A centre that loses all its points stays where it is."""
    weights = np.ones(len(points), points.dtype) if weights is None else weights
    labels, starts = nearest_center(points, centers), np.arange(len(points) + 1)
    for _ in range(max_iter):
        sums = sparse.csc_array((weights, labels, starts), (len(centers), len(points))) @ points
        sizes = np.bincount(labels, weights, len(centers))[:, None]
        centers = np.divide(sums, sizes, out=centers.astype(sums.dtype), where=sizes > 0)
        previous, labels = labels, nearest_center(points, centers)
        if weights @ (labels != previous) < _SETTLED * sizes.sum():
            break
    return KMeans(centers, labels)
