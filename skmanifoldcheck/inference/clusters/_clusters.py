"""How many clusters are real."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from skmanifoldcheck._parallel import row_blocks
from skmanifoldcheck._validation import (
    Floats,
    Indices,
    Seed,
    Table,
    check_number,
    check_table,
    make_rng,
    sample_rows,
)
from skmanifoldcheck.distances import Metric
from skmanifoldcheck.inference._coordinates import coordinates
from skmanifoldcheck.inference._result import ShapeTest
from skmanifoldcheck.inference._ties import spread_ties
from skmanifoldcheck.inference.clusters._cluster_plane import cluster_plane
from skmanifoldcheck.inference.clusters._cuts import best_cut

_MAX_ROWS = 4000
_NULL = "The rows form one piece, of any shape, with no gap or valley in their density."


@dataclass(frozen=True, eq=False, kw_only=True)
class ClusterTest(ShapeTest):
    """The outcome of `cluster_test`.

    Attributes
    ----------
    count : int
        The number of clusters: above 1 exactly when ``pvalue <= alpha``.
    pvalue : float
        The p-value of the best cut, corrected for the search.
    statistic : float
        The log likelihood ratio of that cut's weakest valley, less the price of the search.
    threshold : float
        The statistic at which the p-value is ``alpha``.
    labels : ndarray of shape (n_samples,)
        The cluster of every row, from 0 for the largest. An outlier joins a cluster near it.
    null : str
        The null hypothesis, in words.
    n_rows_used : int
        How many rows were tested, after sampling and counting copies once.
    plane : ndarray of shape (n_samples, 2)
        A view of all rows in which the clusters lie apart.
    """

    labels: Indices = field(repr=False)


def cluster_test(
    X: Table,
    *,
    metric: Metric = "euclidean",
    alpha: float = 0.05,
    random_state: Seed = 0,
    n_jobs: int | None = None,
) -> ClusterTest:
    """Count the clusters that a gap or a deep valley in density sets apart.

    A valley must fall to about a third of the density on both sides, and no path may lead
    round it. So a skewed blob, a ring and a rolled sheet each count 1.

    Parameters
    ----------
    X : array-like or sparse matrix of shape (n_samples, n_features)
        Taken as given, not standardised. Of a long table 4,000 rows are tested, and all are
        labelled.
    metric : str or callable, default="euclidean"
        One of scipy's names, a callable, ``"precomputed"``, ``"geodesic"``, ``"diffusion"``
        or ``"resistance"``.
    alpha : float, default=0.05
        The highest chance of finding clusters in one piece.
    random_state : int, Generator or RandomState, default=0
        Seeds the sample and the spreading of rounded values.
    n_jobs : int, optional
        Workers. The result does not depend on it.

    Returns
    -------
    ClusterTest

    Notes
    -----
    The procedure and its limits are set out in :doc:`/methods/clusters`.

    Examples
    --------
    >>> from skmanifoldcheck.datasets import make_shape
    >>> cluster_test(make_shape("moons", random_state=0).X).count
    2
    >>> cluster_test(make_shape("ring", random_state=0).X).count
    1
    """
    check_number(alpha, "alpha", low=0, high=1, strict=True)
    X = check_table(X, min_rows=2, accept_sparse=True)
    rng = make_rng(random_state)
    n_rows = X.shape[0]
    sample = sample_rows(n_rows, _MAX_ROWS, rng)
    points = coordinates(X, metric, sample)
    tested, _ = spread_ties(points[sample], rng)

    threshold = -np.log(alpha)
    statistic, pieces = _split(_Piece(tested, np.arange(n_rows)), points, threshold, n_jobs)
    pieces = _mend(pieces, threshold, n_jobs)
    labels = np.empty(n_rows, dtype=np.intp)
    for label, piece in enumerate(sorted(pieces, key=lambda p: (-len(p.rows), p.rows.min()))):
        labels[piece.rows] = label
    return ClusterTest(
        count=len(pieces),
        pvalue=float(np.exp(-statistic)),
        statistic=float(statistic),
        threshold=float(threshold),
        labels=labels,
        null=_NULL,
        n_rows_used=len(tested),
        plane=cluster_plane(points, labels, sample),
    )


class _Piece(NamedTuple):
    tested: Floats  # its part of the prepared sample
    rows: Indices  # its rows of the whole table


def _split(
    whole: _Piece, points: Floats, threshold: float, n_jobs: int | None
) -> tuple[float, list[_Piece]]:
    """The evidence that a piece is more than one, and the clusters in it.

    The parts of a cut are tested in turn, and share its level in proportion to their size.
    """
    tested, rows = whole
    evidence, cut = best_cut(tested, threshold, n_jobs)
    if cut is None:
        return evidence, [whole]
    of_tested = cut.pieces(tested)
    blocks = row_blocks(len(rows), points.shape[1], budget=2**19)
    of_rows = np.concatenate([cut.pieces(points[rows[block]]) for block in blocks])
    clusters = []
    for name in np.unique(of_rows):
        part = _Piece(tested[of_tested == name], rows[of_rows == name])
        stricter = threshold + np.log(len(tested) / max(len(part.tested), 1))
        clusters += _split(part, points, stricter, n_jobs)[1]
    return evidence, clusters


def _mend(pieces: list[_Piece], threshold: float, n_jobs: int | None) -> list[_Piece]:
    """Rejoin the parts of a small cluster that lay in the valley between two large ones."""
    limit = 0.1 * sum(len(piece.tested) for piece in pieces)
    small = [piece for piece in pieces if 0 < len(piece.tested) < limit]
    mended = [piece for piece in pieces if not 0 < len(piece.tested) < limit]
    while len(small) > 1:
        piece = small.pop()
        centre = piece.tested.mean(axis=0)
        nearest = np.argmin([np.linalg.norm(p.tested.mean(axis=0) - centre) for p in small])
        other = small[nearest]
        both = _Piece(np.vstack([piece.tested, other.tested]), np.r_[piece.rows, other.rows])
        if best_cut(both.tested, np.inf, n_jobs)[0] < threshold / 2:
            small[nearest] = both
        else:
            mended.append(piece)
    return mended + small
