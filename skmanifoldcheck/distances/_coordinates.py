"""The one way from a metric to a few dense Euclidean coordinates."""

from functools import reduce
from operator import iadd

import numpy as np
from scipy import linalg, sparse

from skmanifoldcheck._parallel import row_blocks
from skmanifoldcheck._rows import Bulk, distinct_rows, sample_rows, wild_radii, wild_rows
from skmanifoldcheck._validation import Floats, Indices, Table, unit_scale
from skmanifoldcheck.distances._metrics import check_metric, metric_space
from skmanifoldcheck.distances._scaling import ClassicalScaling
from skmanifoldcheck.distances._space import Metric, MetricSpace

MAX_COLUMNS = 100
_N_LANDMARKS = 500
_N_REMOTE_LANDMARKS = 32
# Axes fit the noise of the rows that they are learnt from, less so the more rows there are.
_MIN_FITTED_ROWS = 10_000
_FITTED_ROWS_PER_COLUMN = 30


def euclidean_coordinates(
    X: Table, metric: Metric = "euclidean", *, max_columns: int = MAX_COLUMNS
) -> Floats:
    """Every row of a validated table, as a point in at most ``max_columns`` dimensions.

    A narrow table keeps its columns, a wide one gives its leading principal components, and a
    metric with no coordinates of its own goes through landmark classical scaling. Neither the
    order of the rows nor a wild row moves the axes, and a wild row stays wild and finite.
    The result is in no set unit. It may be X itself, and must not be written to.
    """
    check_metric(metric)
    if metric not in ("euclidean", "sqeuclidean", "l2", "minkowski"):
        space = metric_space(X, metric)
        if space.coordinates is None:
            return _landmark_scaling(space, _shuffled_rows(X, metric), max_columns)
        X = space.coordinates
    if X.shape[1] > max_columns:
        return principal_components(X, max_columns)
    X = X.toarray() if sparse.issparse(X) else X
    if not X.shape[1]:  # the metric has dropped every column as constant
        return np.zeros((len(X), 1))
    bulk = Bulk(X)
    return X if bulk.unit > 1e-30 and unit_scale(X) < 1e30 else bulk.offsets(X)


def principal_components(X: Table, n_components: int) -> Floats:
    """Up to ``n_components`` leading scores, in no set unit. A sparse table stays sparse."""
    bulk, wild = Bulk(X), wild_rows(X)
    limit = max(_MIN_FITTED_ROWS, _FITTED_ROWS_PER_COLUMN * X.shape[1])
    rows = distinct_rows(X, shuffle=True).first
    rows = rows[~wild[rows]][:limit]
    shuffled, rows = rows.argsort(), np.sort(rows)
    cost = X.nnz // X.shape[0] if sparse.issparse(X) else X.shape[1]
    known = _Centered(
        [bulk.offsets(X[rows[block]]) for block in row_blocks(len(rows), cost, 2**22)]
    )
    basis = _leading_subspace(known, n_components, shuffled)
    scores = known.times(basis)
    _, spreads, turn = np.linalg.svd(np.linalg.qr(scores, mode="r"), full_matrices=False)
    turn = turn[spreads >= 1e-9 * spreads[0]][:n_components].T
    # The skew, unlike the loadings, gives each axis a sign that a rotation leaves alone.
    scores = scores @ turn
    signs = np.where(np.einsum("ij,ij,ij->j", scores, scores, scores) < 0, -1, 1)
    if len(rows) == X.shape[0]:
        return scores * signs
    axes = basis @ (turn * signs)
    placed = np.vstack([bulk.offsets(X[block]) @ axes for block in row_blocks(X.shape[0], cost)])
    placed -= known.mean @ axes
    if wild.any():  # the absurd cell may be in a column that no axis uses
        placed[wild, 0] = abs(bulk.offsets(X[wild])).sum(axis=1)
    return placed


class _Centered:
    """A table less its mean, held in blocks of rows that are neither joined nor made dense."""

    def __init__(self, blocks: list[Table]) -> None:
        self.blocks = blocks
        self._stops = np.cumsum([block.shape[0] for block in blocks])
        self.mean = sum(block.sum(axis=0) for block in blocks) / self._stops[-1]
        self.shape = int(self._stops[-1]), len(self.mean)

    def squared_lengths(self) -> Floats:
        squares = [
            (block * block).sum(axis=1) if sparse.issparse(block) else np.vecdot(block, block)
            for block in self.blocks
        ]
        along = self.times(self.mean[:, None])[:, 0]
        return np.concatenate(squares) - 2 * along - self.mean @ self.mean

    def times(self, axes: Floats) -> Floats:
        return np.vstack([block @ axes for block in self.blocks]) - self.mean @ axes

    def transposed_times(self, scores: Floats) -> Floats:
        parts = np.split(scores - scores.mean(axis=0), self._stops[:-1])
        return reduce(
            iadd, (block.T @ part for block, part in zip(self.blocks, parts, strict=True))
        )


def _leading_subspace(X: _Centered, size: int, shuffled: Indices) -> Floats:
    """Orthonormal columns that span the leading principal axes, exactly so if a side is short."""
    (n_rows, n_columns), mean = X.shape, X.mean
    short = max(200, 8 * size)
    if n_columns <= min(n_rows, short):
        scatter = sum(block.T @ block for block in X.blocks)
        return _leading_eigenvectors(scatter - n_rows * np.outer(mean, mean), size)
    if n_rows <= short:
        A = (sparse.vstack if sparse.issparse(X.blocks[0]) else np.vstack)(X.blocks)
        shifts = A @ mean - mean @ mean / 2
        scores = _leading_eigenvectors(A @ A.T - (shifts + shifts[:, None]), size)
    else:
        # Subspace iteration. Its start is dealt to the rows by their distances from the mean,
        # and so is the same for any table with the same distances.
        squares = X.squared_lengths()
        order = np.lexsort((shuffled, np.round(squares / squares.max(), 9)))
        scores = np.empty((n_rows, size + min(size, 10)))
        scores[order] = np.random.default_rng(0).uniform(-1, 1, scores.shape)
        for _ in range(3 if size > 10 else 5):
            scores = _orthonormal(X.times(X.transposed_times(scores)))
    return _orthonormal(X.transposed_times(scores))


def _leading_eigenvectors(matrix: Floats, count: int) -> Floats:
    return np.linalg.eigh(matrix)[1][:, : -count - 1 : -1].copy()


def _orthonormal(columns: Floats) -> Floats:
    return linalg.qr(columns, mode="economic", overwrite_a=True, check_finite=False)[0]


def _shuffled_rows(X: Table, metric: Metric) -> Indices:
    """Row numbers in a random order that does not depend on the table's own."""
    if metric != "precomputed":
        return distinct_rows(X, shuffle=True).first
    rows = distinct_rows(X).first
    return np.random.default_rng(0).permutation(rows[(X / len(X)).sum(axis=1)[rows].argsort()])


def _landmark_scaling(space: MetricSpace, shuffled: Indices, max_columns: int) -> Floats:
    landmarks = shuffled[: 2 * _N_LANDMARKS]
    if len(shuffled) > len(landmarks):
        # A small, far group would have no landmark, and so no axis.
        drawn, others = np.split(shuffled, [_N_LANDMARKS])
        probes = drawn[sample_rows(len(drawn), _N_REMOTE_LANDMARKS)]
        blocks = row_blocks(len(others), len(probes))
        gaps = np.concatenate([space.between(probes, others[b]).min(axis=0) for b in blocks])
        landmarks = np.r_[drawn, others[gaps.argsort()[-_N_REMOTE_LANDMARKS:]]]
    distances = space.pairwise(landmarks)
    tame = ~wild_radii(np.sort(distances, axis=1)[:, (len(distances) - 1) // 2])
    landmarks, distances = landmarks[tame], distances[np.ix_(tame, tame)]
    scaling = ClassicalScaling(distances, max_columns)
    placed = np.empty((space.n_rows, scaling.n_axes))
    placed[landmarks] = scaling.place(distances)
    rest = np.setdiff1d(np.arange(space.n_rows), landmarks)
    for block in row_blocks(len(rest), len(landmarks), budget=2**23):
        placed[rest[block]] = scaling.place(space.between(landmarks, rest[block]).T)
    return placed
