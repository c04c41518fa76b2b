"""A picture of all rows in which the clusters lie apart."""

from collections.abc import Callable

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from skmanifoldcheck._parallel import row_blocks
from skmanifoldcheck._validation import Floats, Indices
from skmanifoldcheck.distances import metric_space
from skmanifoldcheck.inference._sample import Sample, stratified
from skmanifoldcheck.inference.clusters._axes import ROWS_PER_AXIS
from skmanifoldcheck.inference.clusters._geometry import N_LOCAL
from skmanifoldcheck.inference.clusters._graph import unit_scores

_MAX_JUDGED_ROWS = 1000
_TOLERANCE = 0.02  # of neighbours from other clusters, which the eye does not notice


def cluster_plane(sample: Sample, labels: Indices) -> Floats:
    """The plainest of three views in which rows lie beside rows of their own cluster.

    They are the first two principal components, the discriminant axes, and for nested
    clusters the distance from the centre against the first component.
    """
    if len(sample.points) < 2:
        return np.zeros((len(labels), 2))
    own, spectrum = labels[sample.rows], sample.spectrum
    chosen = stratified(own, _MAX_JUDGED_ROWS)
    known, own = unit_scores(sample.points[chosen], spectrum), own[chosen]

    def flat(scores: Floats) -> Floats:
        return np.pad(scores[:, :2], ((0, 0), (0, scores.shape[1] == 1)))

    def radial(scores: Floats) -> Floats:
        return np.column_stack([np.hypot.reduce(scores, axis=1, initial=0), scores[:, 0]])

    draw: Callable[[Floats], Floats] = flat
    if np.ptp(own):
        width = max(1, len(own) // ROWS_PER_AXIS)
        views = [flat, discriminant_view(known[:, :width], own), radial]
        strays = np.array([stray_share(view(known), own) for view in views])
        draw = views[np.argmax(strays <= strays.min() + _TOLERANCE)]
    blocks = row_blocks(*sample.coordinates.shape)
    return np.vstack([draw(unit_scores(sample.coordinates[block], spectrum)) for block in blocks])


def discriminant_view(scores: Floats, labels: np.ndarray) -> Callable[[Floats], Floats]:
    """The map from principal components to the first two discriminant axes of these labelled rows.

    Two groups have one such axis, and get the first component as the other.
    """
    rule, width = LinearDiscriminantAnalysis(tol=1e-10).fit(scores, labels), scores.shape[1]
    return lambda rows: np.column_stack([rule.transform(rows[:, :width]), rows[:, 0]])[:, :2]


def stray_share(plane: Floats, labels: np.ndarray) -> float:
    """The share of a row's neighbours that are of another cluster, averaged over the clusters."""
    neighbors = metric_space(plane).neighbors(min(N_LOCAL, len(plane) - 1)).indices
    strays = (labels[neighbors] != labels[:, None]).mean(axis=1)
    return float(np.mean([strays[labels == label].mean() for label in np.unique(labels)]))
