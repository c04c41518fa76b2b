"""A judge of maps that uses no metric: what a row's place says of its columns."""

import numpy as np
from scipy import sparse
from scipy.special import ndtri
from scipy.stats import rankdata

from skmanifoldcheck._rows import Bulk, distinct_rows
from skmanifoldcheck._validation import Floats, Indices, Table

_MAX_COLUMNS = 256
_PROBED_ROWS = 1_000


def rank_prediction(fitted: Table, new: Table, neighbors: Indices) -> float:
    """How well new rows' columns are predicted by their neighbours among the fitted rows.

    Each column is replaced by the normal scores of its ranks, so neither units, outliers nor any
    distance between rows have a say. Of a wide table, the 256 that vary most are used.

    Parameters
    ----------
    fitted : ndarray or CSR matrix of shape (n_fitted, n_features)
    new : ndarray or CSR matrix of shape (n_new, n_features)
    neighbors : ndarray of int of shape (n_new, n_neighbors)
        The fitted rows that lie nearest to each new row on the map.

    Returns
    -------
    float
        The share of the scores' variance that the neighbours' mean explains: at most 1, and
        about 0 for a random map.

    Examples
    --------
    >>> line = np.arange(100.0)[:, None]
    >>> beside = np.arange(49)[:, None] + [0, 1]
    >>> round(rank_prediction(line[::2], line[1:-1:2], beside), 2)
    1.0
    """
    columns = _liveliest_columns(fitted)
    ranks = rankdata(np.vstack([_dense(X[:, columns]) for X in (fitted, new)]), axis=0)
    known, truth = np.split(ndtri((ranks - 0.5) / len(ranks)), [fitted.shape[0]])
    k = neighbors.shape[1]
    error = np.sum((sum(known[rows] for rows in neighbors.T) / k - truth) ** 2)
    by_chance = np.sum((truth - known.mean(axis=0)) ** 2 + known.var(axis=0) / k)
    return float(1 - error / by_chance) if by_chance else 0.0


def _liveliest_columns(X: Table) -> Indices:
    if X.shape[1] <= _MAX_COLUMNS:
        return np.arange(X.shape[1])
    probes = X[distinct_rows(X, shuffle=True).first[:_PROBED_ROWS]]
    spreads = abs(Bulk(probes).offsets(probes)).sum(axis=0)
    return np.argsort(spreads, kind="stable")[-_MAX_COLUMNS:]


def _dense(X: Table) -> Floats:
    return X.toarray() if sparse.issparse(X) else X
