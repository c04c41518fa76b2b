"""Where the rows start on the map: their principal components under the metric."""

import numpy as np
from scipy.sparse.csgraph import dijkstra

from skmanifoldcheck._rows import sample_rows, wild_radii, wild_rows
from skmanifoldcheck._validation import Floats, unit_scale
from skmanifoldcheck.distances import MetricSpace, Neighbors, principal_components
from skmanifoldcheck.embedding._affinities import neighbor_matrix

_N_LANDMARKS = 64
_N_PATH_NEIGHBORS = 8


def principal_layout(space: MetricSpace | None, sparseness: Floats, graph: Neighbors) -> Floats:
    """Three principal components that depend on the distances between the rows alone.

    Where the metric has no coordinates, each row's distances to a few landmarks stand in, and
    without a metric its steps to them through the graph. Components that a table lacks are zero.
    """
    if space is not None and space.coordinates is not None:
        points = space.coordinates
    else:
        # Landmarks drawn by their rank in density are the same in any order of the rows.
        ranked = np.argsort(sparseness)[: np.count_nonzero(~wild_radii(sparseness))]
        landmarks = ranked[sample_rows(len(ranked), _N_LANDMARKS)]
        points = (_steps(graph, landmarks) if space is None else space.between(landmarks)).T
    scores = principal_components(points, 3)
    return np.pad(scores, [(0, 0), (0, 3 - scores.shape[1])])


def standard_layout(layout: Floats) -> Floats:
    """A layout with unit spread round the origin, and its wild rows drawn in to the edge."""
    tame = layout[~wild_rows(layout)]
    unit = unit_scale(tame)
    layout = layout.clip(tame.min(axis=0), tame.max(axis=0)) / unit
    layout -= layout.mean(axis=0)
    return layout / (layout.std(axis=0).max() or 1.0)


def _steps(graph: Neighbors, landmarks: np.ndarray) -> Floats:
    indices = graph.indices[:, :_N_PATH_NEIGHBORS]
    links = neighbor_matrix(indices, np.ones(indices.shape, np.float32), len(indices))
    steps = dijkstra(links, directed=False, indices=landmarks, unweighted=True)
    return np.minimum(steps, 2 * steps[np.isfinite(steps)].max())
