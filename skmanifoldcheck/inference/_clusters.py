"""How many clusters are real."""

from dataclasses import dataclass, field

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
from skmanifoldcheck.inference._cluster_plane import cluster_plane
from skmanifoldcheck.inference._coordinates import coordinates
from skmanifoldcheck.inference._cuts import best_cut
from skmanifoldcheck.inference._result import ShapeTest
from skmanifoldcheck.inference._ties import spread_ties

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
    null_statistics : ndarray of shape (0,)
        Empty, as nothing is simulated.
    n_rows_used : int
        How many rows were tested, after sampling and counting copies once.
    plane : ndarray of shape (n_samples, 2)
        A view of all rows in which the clusters lie apart.
    """

    threshold: float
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
    statistic, pieces = _split(tested, points, np.arange(n_rows), threshold, n_jobs)
    labels = np.empty(n_rows, dtype=np.intp)
    for label, rows in enumerate(sorted(pieces, key=lambda rows: (-len(rows), rows[0]))):
        labels[rows] = label
    return ClusterTest(
        count=len(pieces),
        pvalue=float(np.exp(-statistic)),
        statistic=float(statistic),
        threshold=float(threshold),
        labels=labels,
        null=_NULL,
        null_statistics=np.empty(0),
        n_rows_used=len(tested),
        plane=cluster_plane(points, labels, sample),
    )


def _split(
    tested: Floats, points: Floats, rows: Indices, threshold: float, n_jobs: int | None
) -> tuple[float, list[Indices]]:
    """The evidence that ``tested`` is more than one piece, and the clusters among ``rows``.

    The pieces of a cut are tested in turn, and share its level in proportion to their size.
    """
    evidence, cut = best_cut(tested, threshold, n_jobs)
    if cut is None:
        return evidence, [rows]
    of_tested = cut.pieces(tested)
    blocks = row_blocks(len(rows), points.shape[1], budget=2**19)
    of_rows = np.concatenate([cut.pieces(points[rows[block]]) for block in blocks])
    clusters = []
    for piece in np.unique(of_rows):
        part = tested[of_tested == piece]
        stricter = threshold + np.log(len(tested) / max(len(part), 1))
        clusters += _split(part, points, rows[of_rows == piece], stricter, n_jobs)[1]
    return evidence, clusters
