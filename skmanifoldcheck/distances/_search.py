"""The one nearest-neighbour search."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from skmanifoldcheck._parallel import row_blocks, thread_map
from skmanifoldcheck._validation import Floats, Indices, Table
from skmanifoldcheck.distances._squared import squared_distances

_MAX_TREE_COLUMNS = 6


class Neighbors(NamedTuple):
    """Each row's nearest rows, nearest first; both arrays have shape (n_rows, k)."""

    indices: Indices
    distances: Floats


def nearest_points(
    queries: Table, points: Table, k: int, *, approximate: bool = False, n_jobs: int | None = None
) -> Neighbors:
    """The k points nearest to each query, with their squared Euclidean distances."""
    if sparse.issparse(points) or sparse.issparse(queries) or points.shape[1] > _MAX_TREE_COLUMNS:
        return nearest_by_blocks(
            lambda block: squared_distances(queries[block], points),
            (queries.shape[0], points.shape[0]),
            k,
            n_jobs,
        )
    distances, indices = KDTree(points).query(queries, range(1, k + 1))
    return Neighbors(indices, distances**2)


def nearest_by_blocks(
    distances_of: Callable[[slice], Floats], shape: tuple[int, int], k: int, n_jobs: int | None
) -> Neighbors:
    """The k smallest entries of each row of a distance matrix that is never held whole."""

    def smallest(block: slice) -> tuple[Indices, Floats]:
        distances = distances_of(block)
        chosen = np.argpartition(distances, k - 1, axis=1)[:, :k]
        distances = np.take_along_axis(distances, chosen, axis=1)
        order = np.lexsort((chosen, distances))
        return np.take_along_axis(chosen, order, 1), np.take_along_axis(distances, order, 1)

    parts = thread_map(smallest, row_blocks(*shape), n_jobs)
    return Neighbors(*map(np.concatenate, zip(*parts, strict=True)))


def without_self(neighbors: Neighbors) -> Neighbors:
    """Drop each row from its own list, or the last entry where duplicates crowded it out."""
    n_rows = len(neighbors.indices)
    keep = neighbors.indices != np.arange(n_rows)[:, None]
    keep[keep.all(axis=1), -1] = False
    return Neighbors(*(part[keep].reshape(n_rows, -1) for part in neighbors))
