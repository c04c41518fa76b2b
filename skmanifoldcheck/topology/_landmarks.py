"""The rows that a diagram is computed on, and how far that can move its bars."""

import numpy as np

from skmanifoldcheck._parallel import row_blocks
from skmanifoldcheck._validation import Floats
from skmanifoldcheck.distances import Landmarks, Metric, MetricSpace

# Names under which the triangle inequality holds for the distance, or for its square root.
_METRICS = (
    *("euclidean", "l2", "minkowski", "seuclidean", "mahalanobis"),
    *("cityblock", "l1", "manhattan", "chebyshev", "canberra", "hamming", "jensenshannon"),
    *("geodesic", "diffusion", "resistance"),
)
_SQUARED_METRICS = ("sqeuclidean", "cosine", "correlation")
_MAX_MEASURED_ROWS = 20_000


def error_bound(space: MetricSpace, metric: Metric, landmarks: Landmarks, D: Floats) -> float:
    """A bound on the bottleneck distance from the landmarks' diagrams to the exact ones.

    Moving each row to its nearest landmark changes no distance by more than some amount, and by
    the stability theorem no bar moves farther. ``D`` holds the distances among the landmarks.
    """
    if metric in _METRICS:
        return 2 * landmarks.radius
    if metric in _SQUARED_METRICS:
        # Roots move by twice the root radius at most, and none exceeds the enclosing radius.
        reach = np.sqrt(landmarks.radius)
        top = np.sqrt(D.max(axis=1).min()) + reach
        shift = min(2 * reach, top)
        return float(shift * (2 * top - shift))
    if metric == "precomputed" or space.n_rows <= _MAX_MEASURED_ROWS:
        return _distortion(space, landmarks, D)
    return np.inf


def _distortion(space: MetricSpace, landmarks: Landmarks, D: Floats) -> float:
    """The largest change of any distance, where no triangle inequality can be relied on."""
    blocks = row_blocks(space.n_rows, space.n_rows)
    nearest = np.concatenate([space.between(b, landmarks.indices).argmin(axis=1) for b in blocks])
    return max(float(np.abs(space.between(b) - D[nearest[b]][:, nearest]).max()) for b in blocks)
