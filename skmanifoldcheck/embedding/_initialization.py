"""Where the rows start on the map: their principal components under the metric."""

import numpy as np
from scipy import sparse

from skmanifoldcheck._validation import Floats, Table, centered, unit_scale
from skmanifoldcheck.distances import MetricSpace, Neighbors

_MAX_FITTED_ROWS = 10_000
_MAX_COVARIANCE_COLUMNS = 200
_N_LANDMARKS = 64


def principal_layout(space: MetricSpace, neighbors: Neighbors, n_components: int) -> Floats:
    """Principal components that depend on the distances between the rows alone.

    Where the metric has no coordinates, each row's distances to a few landmarks stand in.
    Components that the table lacks are zero.
    """
    points = space.coordinates
    if points is None:
        # Landmarks at even steps of density are the same in any order of the rows.
        by_density = np.argsort(neighbors.distances[:, :3].sum(axis=1))
        points = space.between(by_density[:: -(-space.n_rows // _N_LANDMARKS)]).T
        points = points / unit_scale(points)
    n_found = min(n_components, space.n_rows - 1, points.shape[1])
    layout = np.zeros((space.n_rows, n_components))
    layout[:, :n_found] = centered(points @ _principal_axes(points, n_found).T)
    layout /= unit_scale(layout)
    # The skew, unlike the loadings, gives each axis a sign that a rotation leaves alone.
    return layout * np.where((layout**2 * layout).sum(axis=0) < 0, -1, 1)


def _principal_axes(points: Table, n_axes: int) -> Floats:
    from sklearn.decomposition import PCA

    sample = points[:: -(-points.shape[0] // _MAX_FITTED_ROWS)]
    if not sparse.issparse(sample):
        sample = centered(sample)
        sample /= unit_scale(sample)
    solver = "covariance_eigh" if points.shape[1] <= _MAX_COVARIANCE_COLUMNS else "arpack"
    return PCA(n_axes, svd_solver=solver, copy=False, random_state=0).fit(sample).components_
