"""A picture of all rows in which the clusters lie apart."""

import numpy as np

from skmanifoldcheck._validation import Floats, Indices


def cluster_plane(points: Floats, labels: Indices, sample: Indices) -> Floats:
    known = points[sample]
    axes = np.linalg.svd(known - known.mean(axis=0), full_matrices=False)[2][:2].T
    return points @ np.pad(axes, ((0, 0), (0, 2 - axes.shape[1])))
