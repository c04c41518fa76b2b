"""Rows that a map places no better than it places rows of shuffled data."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import BaseEstimator, clone

from skmanifoldcheck._jit import kernel
from skmanifoldcheck._validation import (
    Floats,
    Indices,
    Seed,
    Table,
    check_number,
    check_table,
    make_rng,
)
from skmanifoldcheck.distances import Metric
from skmanifoldcheck.metrics._pair import Block, MapPair
from skmanifoldcheck.metrics._ranks import Distances, Sorted, is_tied
from skmanifoldcheck.metrics._row_scores import correlation


@dataclass(frozen=True, eq=False)
class DubiousRows:
    """Each scored row's reliability, set against a permutation null.

    Attributes
    ----------
    rows : ndarray of shape (n_scored,)
        The rows that were scored.
    reliability, null_reliability : ndarray of shape (n_scored,)
        From -1 to 1, in the map and under the null.
    dubious, trustworthy : ndarray of bool of shape (n_scored,)
        Below the null's ``alpha`` quantile, and above its ``1 - alpha`` quantile.
    null : str
        The null in words.
    """

    rows: Indices
    reliability: Floats
    null_reliability: Floats
    dubious: np.ndarray
    trustworthy: np.ndarray
    null: str


def dubious_rows(
    X: Table,
    Y: Table,
    *,
    embedder: BaseEstimator | Callable[[Table], Table] | None = None,
    fraction: float = 0.5,
    alpha: float = 0.05,
    metric: Metric = "euclidean",
    rows: ArrayLike | None = None,
    random_state: Seed = 0,
    n_jobs: int | None = None,
) -> DubiousRows:
    """Flag rows whose place in a map is doubtful, in the manner of scDEED [1]_.

    A row's reliability is the correlation of two lists of map distances: to its nearest rows
    in the data, in their order, and to its nearest rows in the map, in theirs.

    Parameters
    ----------
    X, Y, metric, rows, n_jobs
        As in `map_scores`.
    embedder : estimator or callable, optional
        What made Y from X. It is run on X with each column shuffled, which is scDEED's null.
        Without it the null shuffles the rows of Y, a lower bar that flags fewer rows.
    fraction : float, default=0.5
        The share of all rows that count as a row's neighbours.
    alpha : float, default=0.05
        The tail of the null on either side.
    random_state : int, RandomState or None, default=0
        Seeds the shuffle.

    Returns
    -------
    DubiousRows

    References
    ----------
    .. [1] Xia, Lee and Li, "scDEED: a statistical method for detecting dubious 2D single-cell
       embeddings", bioRxiv 2023.04.21.537839.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(200, 2))
    >>> Y = X.copy()
    >>> Y[X[:, 0].argmax()] *= -0.3
    >>> bool(dubious_rows(X, Y).dubious[X[:, 0].argmax()])
    True
    """
    check_number(fraction, "fraction", low=0, high=1, strict=True)
    check_number(alpha, "alpha", low=0, high=0.5, strict=True)
    pair, rng = MapPair(X, Y, metric, rows), make_rng(random_state)
    if embedder is None:
        null, words = (X, rng.permutation(check_table(Y))), "the map's rows shuffled"
    elif metric == "precomputed":
        raise ValueError("Precomputed distances have no columns to shuffle; leave out embedder.")
    else:
        shuffled = _shuffle_columns(check_table(X, accept_sparse=True), rng)
        embed = embedder if callable(embedder) else clone(embedder).fit_transform
        null, words = (shuffled, embed(shuffled)), "a map of the table with each column shuffled"
    size = max(2, int(fraction * pair.n_rows))
    null_pair = MapPair(*null, metric, rows)

    def measure(block: Block) -> list[Floats]:
        twin = Block(null_pair, block.part)
        data = block.data.sorted()
        null_data = data if embedder is None else twin.data.sorted()
        return [_reliability(data, block.map, size), _reliability(null_data, twin.map, size)]

    observed, expected = np.hstack(pair.sweep(measure, n_jobs)).round(12)
    low, high = np.quantile(expected, [alpha, 1 - alpha])
    return DubiousRows(pair.rows, observed, expected, observed < low, observed > high, words)


def _reliability(data: Sorted, mapped: Distances, size: int) -> Floats:
    """This uses up the map's distances, which it sorts in place."""
    distances = mapped.values
    by_data = np.empty((len(distances), size))
    _put_in_order(distances, data, by_data)
    distances.sort(axis=1)
    lists = by_data, distances[:, 1 : size + 1]
    for values in lists:
        values /= mapped.unit
        values -= values.mean(axis=1, keepdims=True)
    return correlation(*lists)


@kernel
def _put_in_order(values: Floats, data: Sorted, ordered: Floats) -> None:
    """List each row's values by their rank in the data, from 1. Ties share their mean."""
    for row in range(len(values)):
        start = 1
        while start <= ordered.shape[1]:
            stop, total = start + 1, values[row, np.uint64(data.order[row, start])]
            while stop < values.shape[1] and is_tied(data, row, start, stop):
                stop, total = stop + 1, total + values[row, data.order[row, stop]]
            if stop == start + 1:
                ordered[row, start - 1] = total
            else:
                for place in range(start, min(stop, ordered.shape[1] + 1)):
                    ordered[row, place - 1] = total / (stop - start)
            start = stop


def _shuffle_columns(X: Table, rng: np.random.Generator) -> Table:
    if not sparse.issparse(X):
        return rng.permuted(X, axis=0)
    X = X.tocsc()
    places = [rng.choice(X.shape[0], count, replace=False) for count in np.diff(X.indptr)]
    X.indices[:] = np.concatenate(places)
    return X.tocsr()
