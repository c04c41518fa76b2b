"""Dense Euclidean coordinates of modest width, for any table under any metric."""

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import randomized_svd

from skmanifoldcheck._parallel import row_blocks
from skmanifoldcheck._validation import Floats, Indices, Table, unit_scale
from skmanifoldcheck.distances import ClassicalScaling, Metric, MetricSpace, metric_space

MAX_COLUMNS = 100
_MAX_LANDMARKS = 500


def coordinates(X: Table, metric: Metric, sample: Indices) -> Floats:
    """Every row in at most `MAX_COLUMNS` columns, which are learnt from the sampled rows.

    The result may be X itself, and must not be written to.
    """
    narrow = not sparse.issparse(X) and X.shape[1] <= MAX_COLUMNS
    if narrow and metric == "euclidean" and 1e-30 < unit_scale(X) < 1e30:
        return X
    space = metric_space(X, metric)
    points = space.coordinates
    if points is None or (sparse.issparse(points) and points.shape[1] > MAX_COLUMNS):
        return _classical_scaling(space, sample[:: -(-len(sample) // _MAX_LANDMARKS)])
    if points.shape[1] <= MAX_COLUMNS:
        return points.toarray() if sparse.issparse(points) else points
    known = points[sample]
    known = known[_tame(np.linalg.norm(known - np.median(known, axis=0), axis=1))]
    origin = known.mean(axis=0)
    _, spreads, axes = randomized_svd(known - origin, MAX_COLUMNS, n_iter=2, random_state=0)
    axes = axes[spreads >= 1e-9 * spreads[0]].T
    return np.vstack([(points[block] - origin) @ axes for block in row_blocks(*points.shape)])


def _tame(reach: Floats) -> Indices:
    """The rows that are not so far out, as a fill value is, that the rest would round to a dot."""
    usual = np.quantile(reach, 0.9) or reach.max()
    return np.flatnonzero(reach <= 1e4 * usual)


def _classical_scaling(space: MetricSpace, landmarks: Indices) -> Floats:
    distances = space.pairwise(landmarks)
    tame = _tame(np.median(distances, axis=0))
    scaling = ClassicalScaling(distances[np.ix_(tame, tame)], MAX_COLUMNS)
    blocks = row_blocks(space.n_rows, len(tame))
    return np.vstack([scaling.place(space.between(block, landmarks[tame])) for block in blocks])
