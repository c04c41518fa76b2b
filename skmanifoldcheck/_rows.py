"""The one sampler of rows, the one merging of copies and the one rule for wild rows.

Every table here is a finite array or CSR matrix, and both forms give the same answer.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from skmanifoldcheck._parallel import row_blocks
from skmanifoldcheck._validation import Floats, Indices, Table, unit_scale

_N_PROBES = 63
_ROUND_OFF = 1e-12
_WILD_FACTOR = 1e3
_ABSURD_FACTOR = 1e13  # beside such a cell, a sum keeps three digits of the others
_FARTHEST = 1e100  # in units of a typical offset; the sum of many squares is still finite


def sample_rows(n_rows: int, limit: int, rng: np.random.Generator | None = None) -> Indices:
    """All row numbers, or a sorted random sample of ``limit``: a fixed one without ``rng``."""
    if n_rows <= limit:
        return np.arange(n_rows)
    return np.sort((rng or np.random.default_rng(0)).choice(n_rows, limit, replace=False))


class Bulk:
    """Where most rows lie, judged from a few of them, so that no wild row moves it.

    Attributes
    ----------
    center : ndarray of shape (n_features,)
        Column medians: exact on constant columns, and 0 in columns that are mostly 0.
    unit : float
        A power of two near a typical row's largest offset from the centre.
    """

    def __init__(self, X: Table) -> None:
        probes = X[sample_rows(X.shape[0], _N_PROBES)].astype(np.float64)
        self.center = _column_medians(probes)
        self.unit = 2.0  # halves can be subtracted without overflow
        sizes = _row_maxima(abs(self._shifted(probes)))
        typical = _quantile(sizes[sizes > 0], 0.5) if sizes.any() else unit_scale(X)
        self.unit = unit_scale(np.array([typical, np.abs(self.center).max() * 1e-300]))
        self._probes = probes

    @property
    def spreads(self) -> Floats:
        """The columns' median absolute offsets, in the unit."""
        return _column_medians(abs(self.offsets(self._probes)))

    def offsets(self, X: Table) -> Table:
        """Rows less the centre, in the unit, capped so that their squares stay finite."""
        shifted = self._shifted(X)
        values = shifted.data if sparse.issparse(shifted) else shifted
        np.clip(values, -_FARTHEST, _FARTHEST, out=values)
        return shifted

    def _shifted(self, X: Table) -> Table:
        center = self.center / self.unit
        with np.errstate(over="ignore"):
            if not sparse.issparse(X):
                shifted = np.divide(X, self.unit, dtype=np.float64)
                shifted -= center
                return shifted
            X = sparse.csr_array((X.data / np.float64(self.unit), X.indices, X.indptr), X.shape)
        return X - sparse.csr_array(np.ones((X.shape[0], 1))) @ sparse.csr_array(center[None])


class DistinctRows(NamedTuple):
    """A table's rows with the copies merged: ``X[first][inverse]`` is X, but for round-off."""

    first: Indices
    inverse: Indices
    counts: Indices


def distinct_rows(X: Table, *, shuffle: bool = False) -> DistinctRows:
    """Merge rows that are equal, or differ by 1e-12 of each column's spread.

    The distinct rows come in the table's order. With ``shuffle`` they come in a random order that
    a reordering, shift or rescaling of the table leaves alone, so that any prefix is a sample.
    """
    if not X.shape[1]:
        return merge_labels(np.zeros(X.shape[0], np.intp))
    bulk = Bulk(X)
    tolerances = _ROUND_OFF * bulk.spreads + 5e-16 * np.abs(bulk.center) / bulk.unit
    # Copies lie side by side along any direction. Unlike BLAS, einsum rounds equal rows alike.
    direction = np.random.default_rng(0).uniform(1, 2, X.shape[1])
    project = (lambda A, v: A @ v) if sparse.issparse(X) else lambda A, v: np.einsum("ij,j", A, v)
    keys = _by_blocks(lambda block: project(bulk.offsets(X[block]), direction), X)
    order = keys.argsort()
    starts = np.r_[True, np.diff(keys[order]) > 2 * direction @ tolerances]
    labels = np.empty_like(order)
    labels[order] = starts.cumsum() - 1
    followers = order[~starts]
    leaders = order[starts][labels[followers]]
    differ = _differ(X, followers, leaders, tolerances * bulk.unit)
    if differ.any():  # one key for different rows: by chance, or as one column drowns the rest
        mixed = np.flatnonzero(np.isin(labels, labels[followers[differ]]))
        labels *= len(mixed)
        labels[mixed] += _exact_labels(X[mixed])
    return merge_labels(labels, shuffle=shuffle)


def merge_labels(labels: Indices, *, shuffle: bool = False) -> DistinctRows:
    """Merge the rows that share a label; ``shuffle`` orders them by their labels' ranks alone."""
    if labels.max() >= len(labels):
        labels = np.unique(labels, return_inverse=True)[1]
    counts = np.bincount(labels)
    firsts = np.full(len(counts), len(labels))
    np.minimum.at(firsts, labels, np.arange(len(labels)))
    used = np.flatnonzero(counts)
    used = np.random.default_rng(0).permutation(used) if shuffle else labels[np.sort(firsts[used])]
    places = np.empty_like(counts)
    places[used] = np.arange(len(used))
    return DistinctRows(firsts[used], places[labels], counts[used])


def wild_rows(X: Table) -> NDArray[np.bool_]:
    """A mask of the rows that hold a fill value or an absurd cell, by `wild_radii`."""
    bulk = Bulk(X)

    def squares(block: slice) -> Floats:
        A = bulk.offsets(X[block])
        return (A * A).sum(axis=1) if sparse.issparse(A) else np.einsum("ij,ij->i", A, A)

    radii = np.sqrt(_by_blocks(squares, X))
    radii[radii <= 1e-15 * np.abs(bulk.center[bulk.spreads > 0]).max(initial=0) / bulk.unit] = 0
    return wild_radii(radii)


def wild_radii(radii: Floats) -> NDArray[np.bool_]:
    """Which distances from the middle of a table are wild.

    A wild row is 1,000 times as far out as nine rows in ten, or so far out that half of the rows
    are round-off beside it. Rows right at the middle set no scale, and do not count.
    """
    positive = radii[radii > 0]
    if not positive.size:
        return radii > 0
    half, most = _quantile(positive, 0.5), _quantile(positive, 0.9)
    return (radii / _WILD_FACTOR > most) | (radii * _ROUND_OFF > half)


def refuse_absurd_cell(
    X: Table, *, rows: Indices | None = None, by_column: bool = False, limit: float = _ABSURD_FACTOR
) -> None:
    """Name a cell of the ``rows`` that is ``limit`` times as far out as is usual.

    What is usual is judged over all columns or, for a model with a scale for each, ``by_column``.
    """
    table = X if rows is None else X[rows]
    bulk, span = Bulk(table), [table.min(axis=0), table.max(axis=0)]
    if sparse.issparse(X):
        span = [end.toarray().ravel() for end in span]
    usual = np.where(bulk.spreads > 0, bulk.spreads, np.inf) if by_column else 1
    halves = np.abs(np.divide(span, 2, dtype=np.float64) - bulk.center / 2)
    with np.errstate(over="ignore"):
        excess = halves / (limit / 2) / usual
    if excess.max() > bulk.unit:
        end, column = divmod(int(excess.argmax()), X.shape[1])
        place = table[:, [column]].argmax() if end else table[:, [column]].argmin()
        row = place if rows is None else rows[place]
        raise ValueError(
            f"X holds {X[row, column]:.3g} in row {row}, column {column}, beside which the other "
            "values are round-off; correct that cell or drop its row."
        ) from None


def _quantile(values: Floats, share: float) -> float:
    rank = int(share * (len(values) - 1))
    return float(np.partition(values, rank)[rank])


def _by_blocks(function: Callable[[slice], np.ndarray], X: Table, n_rows: int = 0) -> np.ndarray:
    """A value for each row, from blocks that stay in the cache."""
    cost = X.nnz // (16 * X.shape[0]) if sparse.issparse(X) else X.shape[1]
    return np.concatenate([function(b) for b in row_blocks(n_rows or X.shape[0], cost, 2**16)])


def _row_maxima(X: Table) -> Floats:
    return X.max(axis=1).toarray().ravel() if sparse.issparse(X) else X.max(axis=1)


def _column_medians(X: Table) -> Floats:
    """One of each column's own values. Only the columns that are half full are made dense."""
    if not sparse.issparse(X):
        return np.sort(X, axis=0)[(len(X) - 1) // 2]
    medians = np.zeros(X.shape[1])
    full = np.flatnonzero(2 * np.bincount(X.indices, minlength=X.shape[1]) >= X.shape[0])
    medians[full] = _column_medians(X[:, full].toarray())
    return medians


def _differ(X: Table, rows: Indices, others: Indices, tolerances: Floats) -> NDArray[np.bool_]:
    def compare(block: slice) -> NDArray[np.bool_]:
        with np.errstate(over="ignore"):
            gaps = abs(X[rows[block]].astype(np.float64, copy=False) - X[others[block]])
        if not sparse.issparse(gaps):
            return (gaps > tolerances).any(axis=1)
        gaps.data -= tolerances[gaps.indices]
        return _row_maxima(gaps) > 0

    return _by_blocks(compare, X, len(rows)) if rows.size else np.zeros(0, bool)


def _exact_labels(X: Table) -> Indices:
    cells = sparse.lil_array(X)
    rows = [
        tuple((column, value) for column, value in zip(*row, strict=True) if value)
        for row in zip(cells.rows, cells.data, strict=True)
    ]
    ranks = {row: rank for rank, row in enumerate(sorted(set(rows)))}
    return np.array([ranks[row] for row in rows])
