"""How many clusters are real."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from skmanifoldcheck._parallel import serial_blas
from skmanifoldcheck._validation import Floats, Indices, Seed, Table, check_number, make_rng
from skmanifoldcheck.distances import Metric
from skmanifoldcheck.inference._density import N_RESAMPLES, is_borderline, surprisal
from skmanifoldcheck.inference._result import ShapeTest
from skmanifoldcheck.inference._sample import Sample, prepare
from skmanifoldcheck.inference.clusters._pairs import Pairs, Profile, by_size, ends_of, pairs_of
from skmanifoldcheck.inference.clusters._plane import cluster_plane
from skmanifoldcheck.inference.clusters._search import search

_NULL = "The rows form one piece, of any shape, with no gap or valley in their density."


@dataclass(frozen=True, eq=False, kw_only=True)
class ClusterTest(ShapeTest):
    """The outcome of `cluster_test`.

    Attributes
    ----------
    count : int
        The number of clusters: above 1 exactly when ``pvalue <= alpha``.
    pvalue : float
        The p-value of the clearest border, corrected for the search.
    statistic : float
        Minus its logarithm.
    threshold : float
        The statistic at which the p-value is ``alpha``.
    labels : ndarray of shape (n_samples,)
        The cluster of every row, from 0 for the largest. An outlier joins a cluster near it.
    stability : ndarray of shape (count,)
        For each cluster, the share of bootstrap resamples in which all its borders hold again.
    borderline : bool
        Whether the p-value of a border, or of the only cluster, is within a factor of 10 of
        ``alpha``.
    null : str
        The null hypothesis, in words.
    n_rows_used : int
        How many rows were tested: all but copies and fill values.
    plane : ndarray of shape (n_samples, 2)
        A view of all rows in which the clusters lie apart.
    """

    labels: Indices = field(repr=False)
    stability: Floats = field(repr=False)
    _pairs: Pairs = field(repr=False)

    @property
    def borders(self) -> pd.DataFrame:
        """A row for each pair of clusters, as in `SeparationTest.pairs`."""
        return self._pairs.table

    def scores(self, a: int, b: int) -> Profile:
        """The rows across the border that parts two clusters, for a histogram."""
        return self._pairs.profile(a, b)


def cluster_test(
    X: Table,
    *,
    metric: Metric = "euclidean",
    alpha: float = 0.05,
    random_state: Seed = 0,
    n_jobs: int | None = None,
) -> ClusterTest:
    """Count the clusters that a gap or a valley in density sets apart.

    The rows must prove the valley, it must fall to three quarters of the density on both sides,
    and no path may lead round it. So a skewed blob, a ring and a rolled sheet each count 1.
    See :doc:`/methods/clusters`.

    Parameters
    ----------
    X : array-like or sparse matrix of shape (n_samples, n_features)
        Taken as given, not standardised.
    metric : str or callable, default="euclidean"
        One of scipy's names, a callable, ``"precomputed"``, ``"geodesic"``, ``"diffusion"``
        or ``"resistance"``.
    alpha : float, default=0.05
        The highest chance of finding clusters in one piece.
    random_state : int, Generator or RandomState, default=0
        Seeds the resamples behind ``stability``. The clusters do not depend on it.
    n_jobs : int, optional
        Workers. The result does not depend on it.

    Returns
    -------
    ClusterTest

    Examples
    --------
    >>> from skmanifoldcheck.datasets import make_shape
    >>> cluster_test(make_shape("moons", random_state=0).X).count
    2
    >>> cluster_test(make_shape("ring", random_state=0).X).count
    1
    """
    return find_clusters(prepare(X, metric, n_jobs=n_jobs), alpha=alpha, random_state=random_state)


@serial_blas
def find_clusters(sample: Sample, *, alpha: float = 0.05, random_state: Seed = 0) -> ClusterTest:
    """`cluster_test` on a prepared table."""
    check_number(alpha, "alpha", low=0, high=1, strict=True)
    rng = make_rng(random_state)
    labels, borders, pvalue = search(sample, alpha)
    labels = by_size(labels)
    count, ends = int(labels.max()) + 1, [ends_of(border, labels) for border in borders]
    recurs = np.ones((count, N_RESAMPLES), dtype=bool)
    for border, pair in zip(borders, ends, strict=True):
        recurs[pair] &= border.valley.recurs(alpha, N_RESAMPLES, rng)
    weakest = max((border.valley.pvalue for border in borders), default=pvalue)
    return ClusterTest(
        count=count,
        pvalue=pvalue,
        statistic=surprisal(pvalue),
        threshold=surprisal(alpha),
        labels=labels,
        stability=recurs.mean(axis=1),
        borderline=is_borderline(weakest, alpha),
        null=_NULL,
        n_rows_used=len(sample.rows),
        plane=cluster_plane(sample, labels),
        _pairs=pairs_of(borders, ends, np.arange(count), alpha),
    )
