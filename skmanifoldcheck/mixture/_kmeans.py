"""Weighted k-means on a few thousand points, where scikit-learn's checks outlast the work."""

import numpy as np
from scipy.spatial.distance import cdist

from skmanifoldcheck._validation import Floats, Indices

_MAX_ROUNDS = 100
_SETTLED = 1e-3  # the share of the weight that may still change sides


def nearest_centre(points: Floats, centres: Floats) -> Indices:
    return cdist(points, centres, "sqeuclidean").argmin(axis=1)


def spread_centres(points: Floats, weights: Floats, k: int, rng: np.random.Generator) -> Floats:
    """Greedy k-means++: each centre is the best of a few that are drawn far from the others."""
    chosen: list[int] = []
    gaps, n_trials = np.full(len(points), np.inf), 1
    for _ in range(k):
        odds = np.cumsum(weights * gaps if chosen else weights)
        trials = np.searchsorted(odds, odds[-1] * rng.random(n_trials))
        outcomes = np.minimum(gaps, cdist(points[trials], points, "sqeuclidean"))
        best = (outcomes @ weights).argmin()
        chosen.append(trials[best])
        gaps, n_trials = outcomes[best], 2 + int(np.log(k))
    return points[chosen]


def settled_labels(points: Floats, weights: Floats, centres: Floats) -> Indices:
    """Lloyd's rounds from some centres, for weights that sum to 1."""
    labels = nearest_centre(points, centres)
    for _ in range(_MAX_ROUNDS):
        shares = (labels == np.arange(len(centres))[:, None]) * weights
        sizes = shares.sum(axis=1, keepdims=True)
        centres = np.divide(shares @ points, sizes, out=centres.copy(), where=sizes > 0)
        previous, labels = labels, nearest_centre(points, centres)
        if weights @ (labels != previous) < _SETTLED:
            break
    return labels
