"""The graph that joins each row to its nearest neighbours."""

import numpy as np
from scipy import sparse

from skmanifoldcheck._validation import Floats, Indices
from skmanifoldcheck.distances import Neighbors, metric_space

N_NEIGHBORS = 15  # as in UMAP and scanpy: enough to hold a thin curve together


def neighbors_of(points: Floats, n_jobs: int | None = None) -> Neighbors:
    return metric_space(points).neighbors(min(N_NEIGHBORS, len(points) - 1), n_jobs=n_jobs)


def adjacency(neighbors: Indices) -> sparse.csr_array:
    """A 1 for the edge from each row to each of its neighbours."""
    starts = np.arange(0, neighbors.size + 1, neighbors.shape[1])
    shape = len(neighbors), len(neighbors)
    return sparse.csr_array((np.ones(neighbors.size), neighbors.flatten(), starts), shape)


def shared_neighbors(neighbors: Indices) -> sparse.csr_array:
    """Each edge weighted by the Jaccard index of its ends' neighbourhoods; twice, if mutual."""
    edges = adjacency(neighbors)
    closed = edges + sparse.eye_array(len(neighbors))
    shared = sparse.csr_array((closed @ closed.T) * edges)
    shared.data /= 2 * (neighbors.shape[1] + 1) - shared.data
    return shared + shared.T
