"""Exact ranks of a few neighbours, at the speed of a single-precision matrix product.

The product settles every point that is clearly nearer or farther than the neighbour, given a
bound on its round-off. The few others are measured directly.
"""

from collections.abc import Callable
from math import sqrt
from threading import Lock

import numpy as np
from scipy.spatial.distance import pdist

from skmanifoldcheck._jit import kernel, subroutine
from skmanifoldcheck._parallel import row_blocks, thread_map
from skmanifoldcheck._rows import Bulk, sample_rows
from skmanifoldcheck._validation import Floats, Indices

_CHUNK = 192
_TILE = 3 * _CHUNK
_UNDERFLOW = 1e-35
# A point, its neighbour, and the radius to count within. Estimates below `low` are surely inside
# it, and those from `high` up surely outside.
_PAIR = np.dtype([("own", "i8"), ("other", "i8"), ("radius", "f8"), ("low", "f4"), ("high", "f4")])


class RankCounter:
    """Counts the points that lie nearer to one point than another does.

    Seen from a, the estimate for b is |b|^2 / 2 - a.b, which is (|a - b|^2 - |a|^2) / 2.
    """

    def __init__(self, points: Floats) -> None:
        self._points = np.require(points, requirements=["C", "W"])
        n_points, n_columns = points.shape
        center = Bulk(points).center
        self._rough, squares = np.empty(points.shape, np.float32), np.empty(n_points)
        for block in row_blocks(n_points, n_columns, budget=2**16):
            shifted = points[block] - center
            self._rough[block], squares[block] = shifted, np.vecdot(shifted, shifted)
        self._lengths, self._halves = np.sqrt(squares), (squares / 2).astype(np.float32)
        self._typical = typical_distance(lambda rows: pdist(points[rows]), n_points)

    def ranks(
        self,
        own: Indices,
        rows: Indices,
        columns: Indices,
        shrink: float,
        slack: Floats,
        n_jobs: int | None,
    ) -> Indices:
        """The rank of each point in ``columns`` as seen from point ``own[rows]``; ``rows`` rise.

        To count as nearer, a point must lie within ``shrink`` times the distance, less the row's
        ``slack`` in units of the typical distance.
        """
        pairs = self._pairs(own[rows], columns, shrink, slack[rows])
        ranks, lock = np.zeros(len(rows), dtype=np.intp), Lock()
        # When all points look at all points, each product serves two of them.
        is_mutual = np.array_equal(own, np.arange(len(self._points)))

        def tally(products: np.ndarray, band: slice, tile: slice) -> None:
            span = slice(*rows.searchsorted((band.start, band.stop)))
            places, counts = rows[span] - band.start, np.empty_like(ranks[span])
            points, halves = self._points, self._halves[tile]
            _count_nearer(points, pairs[span], places, products, halves, tile.start, counts)
            with lock:
                ranks[span] += counts

        def sweep(band: slice) -> None:
            factors = self._rough[band if is_mutual else own[band]]
            width = _TILE if is_mutual else _TILE**2 // len(factors)
            for tile in row_blocks(band.stop if is_mutual else len(self._points), 1, width):
                products = factors @ self._rough[tile].T
                tally(products, band, tile)
                if is_mutual and tile != band:
                    tally(products.T.copy(), tile, band)

        thread_map(sweep, row_blocks(len(own), 1, _TILE)[::-1], n_jobs)
        return np.maximum(ranks, 1)  # a point itself comes first, even before its copies

    def _pairs(self, own: Indices, others: Indices, shrink: float, slack: Floats) -> np.ndarray:
        pairs = np.empty(len(own), _PAIR)
        pairs["own"], pairs["other"] = own, others
        _measure(self._points, pairs)
        pairs["radius"] = radii = np.maximum(pairs["radius"] * shrink - slack * self._typical, 0)
        lengths, n_columns = self._lengths[own], self._points.shape[1]
        reach = np.minimum(lengths + radii, self._lengths.max())
        errors = 2.0**-24 * (1.1 * n_columns * lengths * reach + 4 * (lengths + reach) ** 2)
        edges = (radii**2 - lengths**2) / 2
        pairs["low"], pairs["high"] = edges - errors - _UNDERFLOW, edges + errors + _UNDERFLOW
        return pairs


def typical_distance(among: Callable[[Indices], Floats], n_rows: int) -> float:
    """The median of the distances among a few rows, leaving out zeros."""
    distances = among(sample_rows(n_rows, 16))
    return float(np.median(distances[distances > 0])) if distances.any() else 1.0


@subroutine(fastmath={"reassoc"})
def _distance(points: Floats, i: int, j: int) -> float:
    square = 0.0
    for column in range(points.shape[1]):
        offset = points[i, column] - points[j, column]
        square += offset * offset
    return sqrt(square)


@kernel
def _measure(points: Floats, pairs: np.ndarray) -> None:
    for pair in pairs:
        pair.radius = _distance(points, pair.own, pair.other)


@kernel
def _count_nearer(
    points: Floats,
    pairs: np.ndarray,
    places: Indices,
    products: np.ndarray,
    halves: np.ndarray,
    first: int,
    counts: Indices,
) -> None:
    """Count within a tile of points from ``first`` on; ``places`` are the pairs' rows in it."""
    for i in range(len(pairs)):
        pair, row, count = pairs[i], places[i], 0
        low, high = pair.low, pair.high
        for start in range(0, len(halves), _CHUNK):
            chunk = range(np.uint64(start), np.uint64(min(start + _CHUNK, len(halves))))
            surely = possibly = np.int32(0)
            for j in chunk:
                surely = np.int32(surely + (halves[j] - products[row, j] < low))
                possibly = np.int32(possibly + (halves[j] - products[row, j] < high))
            count += surely.item()
            doubts, other = possibly - surely, pair.other - first
            if start <= other < start + len(chunk):  # no point is nearer than itself
                doubts -= halves[other] - products[row, other] < high
            if doubts:
                for j in chunk:
                    estimate = halves[j] - products[row, j]
                    if (estimate >= low) & (estimate < high):
                        count += _distance(points, pair.own, first + np.int64(j)) < pair.radius
        counts[i] = count
