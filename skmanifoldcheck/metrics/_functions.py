"""Each map score as a function of its own."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from skmanifoldcheck._parallel import row_blocks
from skmanifoldcheck._validation import Floats, Table, check_number, check_table
from skmanifoldcheck.distances import Metric
from skmanifoldcheck.metrics._pair import Block, MapPair, check_pairs, chosen_rows
from skmanifoldcheck.metrics._ranks import Distances, ScoredSpace
from skmanifoldcheck.metrics._scores import class_codes, map_scores


def trustworthiness(
    X: Table,
    Y: Table,
    *,
    n_neighbors: int = 5,
    metric: Metric = "euclidean",
    per_row: bool = False,
    rows: ArrayLike | None = None,
    n_jobs: int | None = None,
) -> Any:
    """How far the map's neighbours are neighbours in the data (Venna and Kaski 2001).

    Parameters
    ----------
    X, Y, n_neighbors, metric, rows, n_jobs
        As in `map_scores`.
    per_row : bool, default=False
        Return each row's score.

    Returns
    -------
    float or ndarray of shape (n_scored,)
        1 at best, and about 0.5 for a random map.

    Examples
    --------
    >>> line = np.arange(20.0)[:, None]
    >>> round(trustworthiness(line, -3 * line), 9)
    1.0
    """
    return _one("trustworthiness", X, Y, per_row, metric, rows, n_jobs, n_neighbors)


def continuity(
    X: Table,
    Y: Table,
    *,
    n_neighbors: int = 5,
    metric: Metric = "euclidean",
    per_row: bool = False,
    rows: ArrayLike | None = None,
    n_jobs: int | None = None,
) -> Any:
    """How far the data's neighbours stay neighbours in the map (Venna and Kaski 2001).

    Parameters
    ----------
    X, Y, n_neighbors, metric, rows, n_jobs
        As in `map_scores`.
    per_row : bool, default=False
        Return each row's score.

    Returns
    -------
    float or ndarray of shape (n_scored,)
        1 at best, and about 0.5 for a random map.

    Examples
    --------
    >>> line = np.arange(20.0)[:, None]
    >>> round(continuity(line, -3 * line), 9)
    1.0
    """
    return _one("continuity", X, Y, per_row, metric, rows, n_jobs, n_neighbors)


def neighbor_recall(
    X: Table,
    Y: Table,
    *,
    n_neighbors: int = 5,
    metric: Metric = "euclidean",
    per_row: bool = False,
    rows: ArrayLike | None = None,
    n_jobs: int | None = None,
) -> Any:
    """The share of each row's nearest neighbours that the map keeps.

    Parameters
    ----------
    X, Y, n_neighbors, metric, rows, n_jobs
        As in `map_scores`.
    per_row : bool, default=False
        Return each row's score.

    Returns
    -------
    float or ndarray of shape (n_scored,)
        1 at best, and ``n_neighbors / (n_samples - 1)`` for a random map.

    Examples
    --------
    >>> line = np.arange(20.0)[:, None]
    >>> round(neighbor_recall(line, -3 * line), 9)
    1.0
    """
    return _one("neighbor_recall", X, Y, per_row, metric, rows, n_jobs, n_neighbors)


def neighbor_ranks(
    X: Table,
    Y: Table,
    *,
    n_neighbors: int = 5,
    metric: Metric = "euclidean",
    rows: ArrayLike | None = None,
    n_jobs: int | None = None,
) -> Floats:
    """Where each row's nearest in the map come among its nearest in the data.

    Parameters
    ----------
    X, Y, n_neighbors, metric, rows, n_jobs
        As in `map_scores`.

    Returns
    -------
    ndarray of shape (n_samples - 1,)
        The share of the map's neighbours at each rank in the data, from the nearest on. The first
        ``n_neighbors`` add up to `neighbor_recall`.

    Examples
    --------
    >>> line = np.arange(5.0)[:, None] ** 2
    >>> neighbor_ranks(line, -3 * line, n_neighbors=1)
    array([1., 0., 0., 0.])
    """
    pair = MapPair(X, Y, metric, rows)
    check_number(n_neighbors, "n_neighbors", integer=True, low=1, high=pair.n_rows - 1)

    def count(block: Block) -> np.ndarray:
        shown = block.map.nearest(n_neighbors)
        return np.bincount(block.data.ranks_of(shown) - 1, shown.weights, pair.n_rows - 1)

    return np.sum(pair.sweep(count, n_jobs, local=True), axis=0) / (n_neighbors * len(pair.rows))


def rnx_auc(
    X: Table,
    Y: Table,
    *,
    metric: Metric = "euclidean",
    per_row: bool = False,
    rows: ArrayLike | None = None,
    n_jobs: int | None = None,
) -> Any:
    """The area under R_NX, the recall above chance, over log neighbourhood size.

    Parameters
    ----------
    X, Y, metric, rows, n_jobs
        As in `map_scores`.
    per_row : bool, default=False
        Return each row's score.

    Returns
    -------
    float or ndarray of shape (n_scored,)
        1 at best, and about 0 for a random map.

    Examples
    --------
    >>> line = np.arange(20.0)[:, None]
    >>> round(rnx_auc(line, -3 * line), 9)
    1.0
    """
    return _one("rnx_auc", X, Y, per_row, metric, rows, n_jobs)


def shepard_correlation(
    X: Table,
    Y: Table,
    *,
    metric: Metric = "euclidean",
    per_row: bool = False,
    rows: ArrayLike | None = None,
    n_jobs: int | None = None,
) -> Any:
    """Spearman's correlation of the distances in the data with those in the map.

    Parameters
    ----------
    X, Y, metric, rows, n_jobs
        As in `map_scores`.
    per_row : bool, default=False
        Return each row's score.

    Returns
    -------
    float or ndarray of shape (n_scored,)
        1 at best. Past 2,048 rows the overall figure ranks an even sample of 2 million pairs.

    Examples
    --------
    >>> line = np.arange(20.0)[:, None]
    >>> round(shepard_correlation(line, -3 * line), 9)
    1.0
    """
    return _one("shepard_correlation", X, Y, per_row, metric, rows, n_jobs)


def stress(
    X: Table,
    Y: Table,
    *,
    metric: Metric = "euclidean",
    per_row: bool = False,
    rows: ArrayLike | None = None,
    n_jobs: int | None = None,
) -> Any:
    """The relative error of the map's distances, at the scale that suits the map best.

    Parameters
    ----------
    X, Y, metric, rows, n_jobs
        As in `map_scores`.
    per_row : bool, default=False
        Return each row's score.

    Returns
    -------
    float or ndarray of shape (n_scored,)
        0 at best, and 1 for a map that is one point.

    Examples
    --------
    >>> line = np.arange(20.0)[:, None]
    >>> round(stress(line, -3 * line), 9)
    0.0
    """
    return _one("stress", X, Y, per_row, metric, rows, n_jobs)


def triplet_accuracy(
    X: Table,
    Y: Table,
    *,
    metric: Metric = "euclidean",
    per_row: bool = False,
    rows: ArrayLike | None = None,
    n_jobs: int | None = None,
) -> Any:
    """Over all triplets, how often the map agrees which of two rows is nearer to a third.

    Parameters
    ----------
    X, Y, metric, rows, n_jobs
        As in `map_scores`.
    per_row : bool, default=False
        Return each row's score.

    Returns
    -------
    float or ndarray of shape (n_scored,)
        1 at best, and about 0.5 for a random map.

    Examples
    --------
    >>> line = np.arange(20.0)[:, None]
    >>> round(triplet_accuracy(line, -3 * line), 9)
    1.0
    """
    return _one("triplet_accuracy", X, Y, per_row, metric, rows, n_jobs)


def neighborhood_hit(
    Y: Table,
    labels: ArrayLike,
    *,
    n_neighbors: int = 5,
    per_row: bool = False,
    rows: ArrayLike | None = None,
    n_jobs: int | None = None,
) -> Any:
    """The share of each row's neighbours in the map that have its label.

    Parameters
    ----------
    Y, labels, n_neighbors, rows, n_jobs
        As in `map_scores`.
    per_row : bool, default=False
        Return each row's score.

    Returns
    -------
    float or ndarray of shape (n_scored,)
        1 where the classes lie apart.

    Examples
    --------
    >>> neighborhood_hit([[0], [1], [8], [9]], ["a", "a", "b", "b"], n_neighbors=1)
    1.0
    """
    Y = check_table(Y, name="Y", min_rows=2)
    check_number(n_neighbors, "n_neighbors", integer=True, low=1, high=len(Y) - 1)
    classes = class_codes(labels, len(Y))
    scored = ScoredSpace(Y, "euclidean", chosen_rows(rows, len(Y)))
    scored.search(n_neighbors, n_jobs)
    settled, tied = np.flatnonzero(scored.settled), np.flatnonzero(~scored.settled)
    check_pairs(len(tied), len(Y))
    hits = np.empty(len(scored.rows))
    for part in [settled, *(tied[block] for block in row_blocks(len(tied), len(Y)))]:
        shown = Distances(scored, part).nearest(n_neighbors)
        hits[part] = shown.share_alike(classes[scored.rows[part]], classes)
    return hits if per_row else float(hits.mean())


def _one(
    name: str,
    X: Table,
    Y: Table,
    per_row: bool,
    metric: Metric,
    rows: ArrayLike | None,
    n_jobs: int | None,
    n_neighbors: int = 5,
) -> Any:
    found = map_scores(
        X, Y, scores=[name], metric=metric, rows=rows, n_jobs=n_jobs, n_neighbors=n_neighbors
    )
    return found.per_row[name] if per_row else getattr(found, name)
