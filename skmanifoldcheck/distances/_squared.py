"""Squared Euclidean distances that stay exact on duplicates, ties and far-off clouds."""

import numpy as np
from scipy import sparse

from skmanifoldcheck._jit import kernel
from skmanifoldcheck._parallel import row_blocks
from skmanifoldcheck._validation import Floats, Table

_TILE = 64


def squared_distances(A: Table, B: Table) -> Floats:
    """Squared distance from each row of A to each row of B."""
    if sparse.issparse(A) or sparse.issparse(B):
        return SparsePoints(B).squared_distances(A)
    A, B = read_only(A), read_only(B)
    squares = np.empty((len(A), len(B)))
    for block in row_blocks(len(A), B.size, budget=2**29):
        _sum_squared_differences(A[block], B, squares[block])
    return squares


def read_only(points: Floats) -> Floats:
    """A C-ordered read-only view, so that a kernel compiles once for every input."""
    view = np.ascontiguousarray(points).view()
    view.flags.writeable = False
    return view


@kernel
def _sum_squared_differences(A: Floats, B: Floats, squares: Floats) -> None:
    # B is transposed a tile at a time: the inner loop then vectorises at any width.
    tile = np.zeros((B.shape[1], _TILE))
    sums = np.zeros(_TILE)
    for start in range(0, len(B), _TILE):
        width = min(_TILE, len(B) - start)
        for j in range(width):
            for column in range(B.shape[1]):
                tile[column, j] = B[start + j, column]
        for i in range(len(A)):
            for j in range(_TILE):
                sums[j] = 0.0
            for column in range(B.shape[1]):
                value = A[i, column]
                for j in range(_TILE):
                    sums[j] += (value - tile[column, j]) ** 2
            for j in range(width):
                squares[i, start + j] = sums[j]


class SparsePoints:
    """Sparse rows, laid out for many products with other rows."""

    def __init__(self, points: Table) -> None:
        points = sparse.csr_array(points)
        self._norms = (points * points).sum(axis=1)
        self._factors = (-2 * points.T).tocsr()

    def squared_distances(self, rows: Table) -> Floats:
        """Squared distance from each of these rows to each point."""
        rows = sparse.csr_array(rows)
        norms = np.add.outer((rows * rows).sum(axis=1), self._norms)
        squares = (rows @ self._factors).toarray()
        squares += norms
        squares[squares < 1e-14 * norms] = 0.0  # round-off, as between duplicates
        return squares
