"""Squared Euclidean distances that stay exact on duplicates, ties and far-off clouds."""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from skmanifoldcheck._jit import kernel
from skmanifoldcheck._parallel import row_blocks
from skmanifoldcheck._rows import Bulk
from skmanifoldcheck._validation import Floats, Table

_TILE = 64
_BAND = 128
_CANCELLED = 1e-6  # a square this small beside the rows' own has lost too many digits


def squared_distances(A: Table, B: Table) -> Floats:
    """Squared distance from each row of A to each row of B."""
    if sparse.issparse(A) or sparse.issparse(B):
        return SparsePoints(B).squared_distances(A)
    A, B = read_only(A), read_only(B)
    squares = np.empty((len(A), len(B)))
    for block in row_blocks(len(A), B.size, budget=2**29):
        _sum_squared_differences(A[block], B, squares[block])
    return squares


def pairwise_distances(points: Table, from_squares: Callable[[Floats], Floats]) -> Floats:
    """The symmetric matrix of a function of the squared distances, which may work in place."""
    if sparse.issparse(points):
        return from_squares(squared_distances(points, points))
    points, distances = read_only(points), np.empty((len(points),) * 2)
    # Bands of the lower triangle are finished and mirrored while they are still in the cache.
    for band in row_blocks(len(points), 1, budget=_BAND):
        _sum_squared_differences(points[band], points[: band.stop], distances[band])
        lower = distances[band, : band.stop]
        lower[...] = from_squares(lower)
        _mirror(distances, band.start, band.stop)
    return distances


def read_only(points: Floats) -> Floats:
    """A C-ordered read-only view, so that a kernel compiles once for every input."""
    view = np.ascontiguousarray(points).view()
    view.flags.writeable = False
    return view


@kernel
def _sum_squared_differences(A: Floats, B: Floats, squares: Floats) -> None:
    # B is transposed a tile at a time: the inner loop then vectorises at any width. It takes two
    # rows and four columns at once, padded with zeros, and still adds from left to right.
    n_columns = B.shape[1]
    tile = np.zeros(((n_columns + 3) // 4 * 4, _TILE + 8))  # uneven, to spread over the cache
    pair, sums = np.zeros((2, len(tile))), np.zeros((2, _TILE))
    for start in range(0, len(B), _TILE):
        width = min(_TILE, len(B) - start)
        for j in range(width):
            for c in range(n_columns):
                tile[c, j] = B[start + j, c]
        for i in range(0, len(A), 2):
            k = min(i + 1, len(A) - 1)
            for c in range(n_columns):
                pair[0, c], pair[1, c] = A[i, c], A[k, c]
            for j in range(_TILE):
                sums[0, j] = sums[1, j] = 0.0
            for c in range(0, len(tile), 4):
                a0, a1, a2, a3 = pair[0, c], pair[0, c + 1], pair[0, c + 2], pair[0, c + 3]
                b0, b1, b2, b3 = pair[1, c], pair[1, c + 1], pair[1, c + 2], pair[1, c + 3]
                for j in range(_TILE):
                    w, x, y, z = tile[c, j], tile[c + 1, j], tile[c + 2, j], tile[c + 3, j]
                    a = sums[0, j] + (a0 - w) ** 2 + (a1 - x) ** 2 + (a2 - y) ** 2 + (a3 - z) ** 2
                    b = sums[1, j] + (b0 - w) ** 2 + (b1 - x) ** 2 + (b2 - y) ** 2 + (b3 - z) ** 2
                    sums[0, j], sums[1, j] = a, b
            for j in range(width):
                squares[i, np.uint64(start + j)] = sums[0, j]
                squares[k, np.uint64(start + j)] = sums[1, j]


@kernel
def _mirror(matrix: Floats, start: int, stop: int) -> None:
    for column in range(start):
        for row in range(np.uint64(start), np.uint64(stop)):
            matrix[column, row] = matrix[row, column]


class SparsePoints:
    """Sparse rows, laid out for many products with other rows."""

    def __init__(self, points: Table) -> None:
        points = sparse.csr_array(points)
        self._center = sparse.csr_array(Bulk(points).center[None])
        self._points = self._shifted(points)
        self._norms = _squared_norms(self._points)
        self._factors = (-2 * self._points.T).tocsr()

    def squared_distances(self, rows: Table) -> Floats:
        """Squared distance from each of these rows to each point."""
        rows = self._shifted(sparse.csr_array(rows))
        norms = np.add.outer(_squared_norms(rows), self._norms)
        squares = (rows @ self._factors).toarray()
        squares += norms
        norms *= _CANCELLED
        i, j = np.nonzero(squares < norms)
        for block in row_blocks(len(i), self._points.nnz // len(self._norms)):
            squares[i[block], j[block]] = _squared_norms(rows[i[block]] - self._points[j[block]])
        return squares

    def _shifted(self, rows: sparse.csr_array) -> sparse.csr_array:
        """Only columns that are mostly full have a centre other than 0, so rows stay sparse."""
        return rows - self._center[np.zeros(rows.shape[0], np.intp)] if self._center.nnz else rows


def _squared_norms(rows: sparse.csr_array) -> Floats:
    return (rows * rows).sum(axis=1)
