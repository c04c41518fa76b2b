"""The one nearest-neighbour search."""

from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from skmanifoldcheck._parallel import row_blocks, serial_blas, thread_map
from skmanifoldcheck._rows import sample_rows
from skmanifoldcheck._validation import Floats, Indices, Table
from skmanifoldcheck.distances._inverted_file import InvertedFile
from skmanifoldcheck.distances._screen import Screen, smallest_sorted
from skmanifoldcheck.distances._squared import SparsePoints

_MAX_ALWAYS_EXACT = 10_000


class Neighbors(NamedTuple):
    """Each row's nearest rows, nearest first; both arrays have shape (n_rows, k)."""

    indices: Indices
    distances: Floats


class PointIndex:
    """Euclidean neighbour search over dense or sparse points, by the quickest method.

    The method depends on the points and on k, never on the queries.
    """

    def __init__(self, points: Table) -> None:
        self._points = points
        self._tree: KDTree | None = None
        self._screen: Screen | None = None
        self._cells: InvertedFile | None = None
        self._dimension: float | None = None

    def nearest(
        self, queries: Table, k: int, *, approximate: bool = False, n_jobs: int | None = None
    ) -> Neighbors:
        """The k points nearest to each query, with their squared distances."""
        points = self._points
        n_points, n_columns = points.shape
        if sparse.issparse(points) or sparse.issparse(queries):
            measure = SparsePoints(points).squared_distances
            shape = queries.shape[0], n_points
            return nearest_by_blocks(lambda block: measure(queries[block]), shape, k, n_jobs)
        if approximate and n_points > _MAX_ALWAYS_EXACT and n_columns > 3:
            # Threads that each start threads of the BLAS only get in each other's way.
            with nullcontext() if n_jobs in (None, 1) else serial_blas:
                self._cells = self._cells or InvertedFile(points, n_jobs)
                return Neighbors(*self._cells.nearest(queries, k, n_jobs))
        if self._suits_tree(int(k)):
            self._tree = self._tree or KDTree(points)
            search, size = partial(_ask_tree, self._tree), 2**18 // k
        else:
            search = partial(self._screened().nearest)
            size = min(max(2**18 // n_points, 128), 2**24 // n_points)
        blocks = row_blocks(len(queries), 1, budget=size)
        return _gather(lambda block: search(queries[block], k), blocks, k, n_jobs)

    def _screened(self) -> Screen:
        self._screen = self._screen or Screen(self._points)
        return self._screen

    def _suits_tree(self, k: int) -> bool:
        """Whether the points are many for their dimension. The break-even sizes are measured."""
        n_points, n_columns = self._points.shape
        if n_points > 25 * k * 2**n_columns:
            return True
        if n_points < max(4_000, 300 * k) or n_columns > 64:
            return False
        if self._dimension is None:
            self._dimension = _local_dimension(self._screened(), self._points)
        return self._dimension <= 0.6 * np.log2(n_points * 10 / max(k, 10))


def nearest_by_blocks(
    distances_of: Callable[[slice], Floats], shape: tuple[int, int], k: int, n_jobs: int | None
) -> Neighbors:
    """The k smallest entries of each row of a distance matrix that is never held whole."""
    return _gather(lambda block: _smallest(distances_of(block), k), row_blocks(*shape), k, n_jobs)


def _local_dimension(screen: Screen, points: Floats) -> float:
    """A rough dimension, from how the distances to a few points' neighbours grow."""
    squares = screen.nearest(points[sample_rows(len(points), 32)], 9)[1][:, 1:]
    squares = squares[squares[:, 0] > 0]
    growths = np.log(squares[:, -1:]) - np.log(squares[:, :-1])
    return 2 / growths.mean() if growths.any() else np.inf


def _ask_tree(tree: KDTree, queries: Floats, k: int) -> tuple[Indices, Floats]:
    distances, indices = tree.query(queries, range(1, k + 1))
    return indices, distances**2


def _smallest(distances: Floats, k: int) -> tuple[Indices, Floats]:
    chosen = np.sort(np.argpartition(distances, k - 1, axis=1)[:, :k], axis=1)
    ranks, smallest = smallest_sorted(np.take_along_axis(distances, chosen, axis=1), k)
    return np.take_along_axis(chosen, ranks, axis=1), smallest


def _gather(
    search: Callable[[slice], tuple[Indices, Floats]],
    blocks: list[slice],
    k: int,
    n_jobs: int | None,
) -> Neighbors:
    shape = blocks[-1].stop, k
    found = Neighbors(np.empty(shape, np.intp), np.empty(shape))

    def fill(block: slice) -> None:
        found.indices[block], found.distances[block] = search(block)

    thread_map(fill, blocks, n_jobs)
    return found


def without_self(neighbors: Neighbors) -> Neighbors:
    """Drop each row from its own list, or the last entry where duplicates crowded it out."""
    n_rows, width = neighbors.indices.shape
    # The lists move up within their own memory.
    packed: list[np.ndarray] = [
        part.ravel()[: n_rows * (width - 1)].reshape(n_rows, -1) for part in neighbors
    ]
    for block in row_blocks(n_rows, width, budget=2**16):
        keep = neighbors.indices[block] != np.arange(block.start, block.stop)[:, None]
        keep[keep.all(axis=1), -1] = False
        for part, target in zip(neighbors, packed, strict=True):
            target[block] = part[block][keep].reshape(len(keep), -1)
    return Neighbors(*packed)
