"""Squared Euclidean distances that stay exact on duplicates, ties and far-off clouds."""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from skmanifoldcheck._jit import inlined, kernel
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
        _fill_squares(A[block], B, squares[block])
    return squares


def pairwise_distances(points: Table, from_squares: Callable[[Floats], Floats]) -> Floats:
    """The symmetric matrix of a function of the squared distances, which may work in place."""
    if sparse.issparse(points):
        return from_squares(squared_distances(points, points))
    points, distances = read_only(points), np.empty((len(points),) * 2)
    # Bands of the lower triangle are finished and mirrored while they are still in the cache.
    for band in row_blocks(len(points), 1, budget=_BAND):
        _fill_squares(points[band], points[: band.stop], distances[band])
        lower = distances[band, : band.stop]
        lower[...] = from_squares(lower)
        for tile in row_blocks(band.start, 1, budget=_BAND):
            distances[tile, band] = lower[:, tile].T
    return distances


def read_only(points: Floats) -> Floats:
    """A C-ordered read-only view, so that a kernel compiles once for every input."""
    view = np.ascontiguousarray(points).view()
    view.flags.writeable = False
    return view


def _fill_squares(A: Floats, B: Floats, squares: Floats) -> None:
    tile = np.zeros(((B.shape[1] + 3) // 4 * 4, _TILE + 8))  # uneven, to spread over the cache
    _sum_squared_differences(A, B, tile, np.zeros((2, len(tile))), np.zeros((2, _TILE)), squares)


@kernel
def _sum_squared_differences(
    A: Floats, B: Floats, tile: Floats, pair: Floats, sums: Floats, squares: Floats
) -> None:
    # B is transposed a tile at a time: the inner loop then vectorises at any width. It takes two
    # rows and four columns at once, padded with zeros, and still adds from left to right.
    n_columns = B.shape[1]
    for start in range(0, len(B), _TILE):
        width = min(_TILE, len(B) - start)
        for j in range(width):
            for c in range(n_columns):
                tile[c, j] = B[np.uint64(start + j), c]
        for first in range(0, len(A), 2):
            i, k = np.uint64(first), np.uint64(min(first + 1, len(A) - 1))
            for c in range(n_columns):
                pair[0, c], pair[1, c] = A[i, c], A[k, c]
            for step in range(len(tile) // 4):
                c = 4 * step
                a0, a1, a2, a3 = pair[0, c], pair[0, c + 1], pair[0, c + 2], pair[0, c + 3]
                b0, b1, b2, b3 = pair[1, c], pair[1, c + 1], pair[1, c + 2], pair[1, c + 3]
                for j in range(sums.shape[1]):
                    w, x, y, z = tile[c, j], tile[c + 1, j], tile[c + 2, j], tile[c + 3, j]
                    sums[0, j] = _add_squares(sums[0, j], a0 - w, a1 - x, a2 - y, a3 - z)
                    sums[1, j] = _add_squares(sums[1, j], b0 - w, b1 - x, b2 - y, b3 - z)
            for j in range(width):
                squares[i, np.uint64(start + j)] = sums[0, j]
                squares[k, np.uint64(start + j)] = sums[1, j]
                sums[0, j] = sums[1, j] = 0.0


@inlined
def _add_squares(total: float, a: float, b: float, c: float, d: float) -> float:
    return total + a * a + b * b + c * c + d * d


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
