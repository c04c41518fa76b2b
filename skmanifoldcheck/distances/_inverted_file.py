"""Approximate neighbours by an inverted file: a query meets only the points round its cell.

The cells come from a few steps of k-means. All queries of a cell share their candidates, so the
work is done by large matrix products, and a query's result does not depend on the others.
"""

from math import isqrt

import numpy as np

from skmanifoldcheck._parallel import row_blocks, thread_map
from skmanifoldcheck._rows import Bulk, wild_rows
from skmanifoldcheck._validation import Floats, Indices
from skmanifoldcheck.distances._kmeans import kmeans, nearest_center
from skmanifoldcheck.distances._screen import Screen
from skmanifoldcheck.distances._squared import squared_distances

# Both grow as the root of the number of points, the candidates up to a limit.
_CELLS_PER_ROOT = 3
_CANDIDATES_PER_ROOT = 24
_MAX_CANDIDATES = 9_000
_CANDIDATES_PER_NEIGHBOR = 16
_SAMPLE_PER_CELL = 24
_N_STEPS = 4
_POOL_PER_CANDIDATE = 4


class InvertedFile:
    """A partition of dense points by their nearest centre."""

    def __init__(self, points: Floats, n_jobs: int | None) -> None:
        self._points = points
        n_cells = int(_CELLS_PER_ROOT * np.sqrt(len(points)))
        rng = np.random.default_rng(0)
        sample = points[rng.permutation(len(points))[: _SAMPLE_PER_CELL * n_cells]]
        bulk = Bulk(sample)
        rough = bulk.offsets(sample[~wild_rows(sample)]).astype(np.float32)
        centers = kmeans(rough, rough[:n_cells], max_iter=_N_STEPS).centers
        # Nearby cells share their candidates, which stay in the cache if the cells are in turn.
        centers = centers[nearest_center(centers, centers[: isqrt(n_cells)]).argsort(kind="stable")]
        self._centers = centers.astype(np.float64) * bulk.unit + bulk.center
        self._members = self._by_cell(points, n_jobs)

    def nearest(self, queries: Floats, k: int, n_jobs: int | None) -> tuple[np.ndarray, Floats]:
        """Each query's k nearest candidates and their squared distances."""
        screen = Screen(self._points)
        size = min(_CANDIDATES_PER_ROOT * isqrt(len(self._points)), _MAX_CANDIDATES)
        size = max(size, _CANDIDATES_PER_NEIGHBOR * k)
        asking = self._members if queries is self._points else self._by_cell(queries, n_jobs)
        indices, squares = np.empty((len(queries), k), np.int32), np.empty((len(queries), k))

        def search(cells: slice) -> None:
            if not any(map(len, asking[cells])):
                return
            pool = self._points_near(cells, _POOL_PER_CANDIDATE * size)
            estimates, rank = screen.estimates(self._centers[cells], pool), min(size, len(pool) - 1)
            for rows, members, to_center in zip(
                asking[cells], self._members[cells], estimates, strict=True
            ):
                if rows.size:
                    chosen = to_center <= np.partition(to_center, rank)[rank]
                    chosen[np.searchsorted(pool, members)] = True
                    indices[rows], squares[rows] = screen.nearest(queries[rows], k, pool[chosen])

        thread_map(search, row_blocks(len(self._centers), 1, budget=32), n_jobs)
        return indices, squares

    def _points_near(self, cells: slice, count: int) -> Indices:
        """The points, rising, of enough cells round each of these to hold ``count``."""
        nearest = squared_distances(self._centers[cells], self._centers).argsort(axis=1)
        sizes = np.array([len(members) for members in self._members])[nearest]
        needed = np.union1d(nearest[sizes.cumsum(axis=1) - sizes < count], np.r_[cells])
        return np.sort(np.concatenate([self._members[cell] for cell in needed]))

    def _cell_of(self, rows: Floats, n_jobs: int | None) -> Indices:
        screen = Screen(self._centers)
        blocks = row_blocks(len(rows), len(self._centers), budget=2**19)
        return np.concatenate(
            thread_map(lambda b: screen.nearest(rows[b], 1)[0][:, 0], blocks, n_jobs)
        )

    def _by_cell(self, rows: Floats, n_jobs: int | None) -> list[Indices]:
        cells = self._cell_of(rows, n_jobs)
        stops = np.bincount(cells, minlength=len(self._centers)).cumsum()
        return np.split(cells.argsort(kind="stable"), stops[:-1])
