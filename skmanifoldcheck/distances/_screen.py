"""Exact nearest neighbours at the speed of a single-precision matrix product.

The product only screens: it rules out every point that cannot be among the nearest, given a
bound on its round-off. The few that remain are measured directly, so the result depends neither
on the BLAS nor on which queries are asked together.
"""

from math import isqrt

import numpy as np

from skmanifoldcheck._jit import kernel
from skmanifoldcheck._parallel import row_blocks
from skmanifoldcheck._rows import Bulk
from skmanifoldcheck._validation import Floats, Indices, unit_scale
from skmanifoldcheck.distances._squared import read_only

_MAX_SINGLE_COLUMNS = 2_000  # beyond this the round-off bound would rule out too little
_MAX_ESTIMATES = 2**22
_STRIP = 2**17
_MAX_SINGLE_RANGE = 1e12  # of the largest coordinate over a typical offset


class Screen:
    """Dense points, with a centred low-precision copy for screening."""

    def __init__(self, points: Floats) -> None:
        self._points = np.ascontiguousarray(points)
        n_points, n_columns = points.shape
        bulk, largest = Bulk(points), unit_scale(points)
        is_single = n_columns <= _MAX_SINGLE_COLUMNS and largest / _MAX_SINGLE_RANGE < bulk.unit
        self._dtype = np.float32 if is_single else np.float64
        # A query at `_far` rules out nothing, and its square is still finite.
        self._far = 1e15 if is_single else 1e150
        self._center, self._unit = (
            bulk.center,
            largest if is_single else max(largest / 1e130, bulk.unit),
        )
        self._round_off = (12 * n_columns + 28) * np.finfo(self._dtype).eps
        # Rows of (-2 b, |b|^2): the product with (a, 1) is |a - b|^2 - |a|^2.
        self._factors = np.empty((n_points, n_columns + 1), self._dtype)
        for block in row_blocks(n_points, n_columns, budget=2**16):
            rough, norms = self._rough(points[block])
            np.multiply(rough, -2, out=self._factors[block])
            self._factors[block, -1] = norms

    def estimates(self, queries: Floats, among: Indices) -> np.ndarray:
        """Rough values that rise with each query's distance to each of some points."""
        return self._rough(queries)[0] @ self._factors.take(among, axis=0).T

    def nearest(
        self, queries: Floats, k: int, among: Indices | None = None
    ) -> tuple[Indices, Floats]:
        """Each query's k nearest points and their squared distances; ties go to the first.

        ``among`` limits the search to some points, listed in rising order.
        """
        factors = self._factors if among is None else self._factors.take(among, axis=0)
        found = np.empty((len(queries), k), np.intp), np.empty((len(queries), k))
        n_blocks = -(-len(queries) * len(factors) // _MAX_ESTIMATES)
        for block in row_blocks(len(queries), 1, budget=-(-len(queries) // n_blocks)):
            found[0][block], found[1][block] = self._search(queries[block], k, factors, among)
        return found

    def _search(
        self, queries: Floats, k: int, factors: np.ndarray, among: Indices | None
    ) -> tuple[Indices, Floats]:
        rough, norms = self._rough(queries)
        estimates, bounds = _product_and_bound(rough, factors, k)
        bounds += self._round_off * (norms + np.abs(norms + bounds)) + self._far**-2
        cells = np.flatnonzero(estimates <= bounds[:, None])
        starts = np.searchsorted(cells, np.arange(len(queries) + 1) * len(factors))
        candidates = cells % len(factors) if among is None else among[cells % len(factors)]
        squares = np.full((len(queries), np.diff(starts).max()), np.inf)
        _measure(read_only(queries), read_only(self._points), starts, candidates, squares)
        ranks, squares = smallest_sorted(squares, k)
        return candidates[starts[:-1, None] + ranks], squares

    def _rough(self, rows: Floats) -> tuple[np.ndarray, np.ndarray]:
        """Centred rows with a 1 appended, and their squared lengths."""
        rough: np.ndarray = np.ones((len(rows), rows.shape[1] + 1), self._dtype)
        shifted = rows - self._center
        shifted /= self._unit
        rough[:, :-1] = np.clip(shifted, -self._far, self._far, out=shifted)
        return rough, np.einsum("ij,ij->i", rough[:, :-1], rough[:, :-1])


def smallest_sorted(values: Floats, k: int) -> tuple[Indices, Floats]:
    """The columns and values of each row's k smallest, rising; ties go to the first column."""
    columns = values.argsort(axis=1)[:, : k + 1]
    smallest = values.take(columns + values.shape[1] * np.arange(len(values))[:, None])
    tied = (smallest[:, 1:] == smallest[:, :-1]).any(axis=1)
    columns[tied] = values[tied].argsort(axis=1, kind="stable")[:, : k + 1]  # several times slower
    return columns[:, :k], smallest[:, :k]


def _product_and_bound(
    rough: np.ndarray, factors: np.ndarray, k: int
) -> tuple[np.ndarray, np.ndarray]:
    """The estimates, and slightly more than each row's k-th smallest of them.

    That is the k-th smallest of the minima of the row folded up. The product is made in strips,
    and each is folded while it is still in the cache.
    """
    n_rows, n_points = len(rough), len(factors)
    # This many folds balance the cost of a fold against that of partitioning what is left.
    width = n_points // max(1, min(n_points // (8 * k), isqrt(n_points) // 6))
    estimates = np.empty((n_rows, n_points), rough.dtype)
    minima = np.full((n_rows, width), np.inf, rough.dtype)
    for strip in row_blocks(n_points, 1, budget=width * max(1, _STRIP // (n_rows * width))):
        part = np.matmul(rough, factors[strip].T, out=estimates[:, strip])
        for stop in range(width, part.shape[1] + 1, width):
            np.minimum(minima, part[:, stop - width : stop], out=minima)
    minima.partition(k - 1, axis=1)
    return estimates, minima[:, k - 1]


@kernel
def _measure(
    queries: Floats, points: Floats, starts: Indices, candidates: Indices, squares: Floats
) -> None:
    # Four sums at a time keep the processor busy, and each adds up as in `squared_distances`.
    for i in range(len(queries)):
        start, last = starts[i], starts[i + 1] - 1
        for first in range(start, last + 1, 4):
            second, third, fourth = min(first + 1, last), min(first + 2, last), min(first + 3, last)
            a, b, c, d = (
                candidates[first],
                candidates[second],
                candidates[third],
                candidates[fourth],
            )
            to_a = to_b = to_c = to_d = 0.0
            for column in range(points.shape[1]):
                value = queries[i, column]
                da, db = value - points[a, column], value - points[b, column]
                dc, dd = value - points[c, column], value - points[d, column]
                to_a, to_b, to_c, to_d = (
                    to_a + da * da,
                    to_b + db * db,
                    to_c + dc * dc,
                    to_d + dd * dd,
                )
            squares[i, first - start], squares[i, second - start] = to_a, to_b
            squares[i, third - start], squares[i, fourth - start] = to_c, to_d
