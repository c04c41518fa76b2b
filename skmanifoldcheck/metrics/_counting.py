"""Exact ranks of a few neighbours, at the speed of a single-precision matrix product.

The product settles every point that is clearly nearer or farther than the neighbour, given a
bound on its round-off. The few others are measured directly.
"""

from collections.abc import Callable

import numpy as np
from scipy.spatial.distance import pdist

from skmanifoldcheck._jit import kernel
from skmanifoldcheck._parallel import row_blocks
from skmanifoldcheck._validation import Floats, Indices

_CHUNK = 256
_UNDERFLOW = 1e-35


class RankCounter:
    """Counts the points that lie nearer to one point than another does."""

    def __init__(self, points: Floats) -> None:
        self._points = np.require(points, requirements=["C", "W"])
        n_points, n_columns = points.shape
        center = np.median(points[:: -(-n_points // 31)], axis=0)
        # Rows of (b, |b|^2): the product with (-2 a, 1) is |a - b|^2 - |a|^2.
        self._rough = np.empty((n_points, n_columns + 1), np.float32)
        self._lengths = np.empty(n_points)
        for block in row_blocks(n_points, n_columns, budget=2**16):
            shifted = points[block] - center
            squares = np.vecdot(shifted, shifted)
            self._rough[block, :-1], self._rough[block, -1] = shifted, squares
            self._lengths[block] = np.sqrt(squares)
        self._typical = typical_distance(lambda rows: pdist(points[rows]), n_points)

    def ranks(
        self, own: Indices, rows: Indices, columns: Indices, shrink: float, slack: Floats
    ) -> Indices:
        """The rank of each point in ``columns`` as seen from point ``own[rows]``.

        To count as nearer, a point must lie within ``shrink`` times the distance, less the row's
        ``slack`` in units of the typical distance.
        """
        factors = -2 * self._rough[own]
        factors[:, -1] = 1
        estimates = factors @ self._rough.T
        estimates[np.arange(len(own)), own] = -np.inf

        radii = np.empty(len(rows))
        _measure(self._points, own[rows], columns, radii)
        radii = (radii * shrink - slack[rows] * self._typical).clip(0)
        lengths = self._lengths[own[rows]]
        reach = lengths + np.minimum(lengths + radii, self._lengths.max())
        errors = (factors.shape[1] + 8) * 2.0**-24 * reach**2 + _UNDERFLOW
        windows = np.float32((radii**2 - lengths**2)[:, None] + errors[:, None] * [-1, 1])

        ranks = np.empty(len(rows), dtype=np.intp)
        _count_nearer(self._points, own, rows, estimates, windows, radii, ranks)
        return ranks


def typical_distance(among: Callable[[slice], Floats], n_rows: int) -> float:
    """The median of the distances among a few rows, leaving out zeros."""
    distances = among(slice(None, None, -(-n_rows // 16)))
    return float(np.median(distances[distances > 0])) if distances.any() else 1.0


@kernel(fastmath={"reassoc"})
def _distance(points: Floats, i: int, j: int) -> float:
    square = 0.0
    for column in range(points.shape[1]):
        square += (points[i, column] - points[j, column]) ** 2
    return square**0.5


@kernel
def _measure(points: Floats, first: Indices, second: Indices, distances: Floats) -> None:
    for pair in range(len(distances)):
        distances[pair] = _distance(points, first[pair], second[pair])


@kernel
def _count_nearer(
    points: Floats,
    own: Indices,
    rows: Indices,
    estimates: np.ndarray,
    windows: np.ndarray,
    radii: Floats,
    ranks: Indices,
) -> None:
    for pair in range(len(rows)):
        row, low, high, rank = rows[pair], windows[pair, 0], windows[pair, 1], 0
        for start in range(0, len(points), _CHUNK):
            chunk = estimates[row, start : start + _CHUNK]
            surely = possibly = np.int32(0)
            for j in range(len(chunk)):
                surely = np.int32(surely + (chunk[j] < low))
                possibly = np.int32(possibly + (chunk[j] < high))
            rank += int(surely)
            if possibly > surely:
                for j in range(len(chunk)):
                    if (chunk[j] >= low) & (chunk[j] < high):
                        rank += _distance(points, own[row], start + j) < radii[pair]
        ranks[pair] = rank
