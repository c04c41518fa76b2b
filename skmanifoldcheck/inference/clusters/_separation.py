"""Whether the caller's own groups are separate."""

from dataclasses import dataclass, field
from functools import partial, reduce
from itertools import combinations
from operator import add

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.cluster.hierarchy import DisjointSet

from skmanifoldcheck._parallel import serial_blas
from skmanifoldcheck._validation import Indices, Seed, Table, check_number, check_size
from skmanifoldcheck.distances import Metric, metric_space
from skmanifoldcheck.inference._density import is_borderline
from skmanifoldcheck.inference._rounding import MIN_ROWS
from skmanifoldcheck.inference._sample import MAX_GRAPH_ROWS, Sample, prepare, stratified
from skmanifoldcheck.inference.clusters._axes import ROWS_PER_AXIS
from skmanifoldcheck.inference.clusters._borders import Border, BorderTest
from skmanifoldcheck.inference.clusters._graph import CellGraph, Group
from skmanifoldcheck.inference.clusters._merging import merge
from skmanifoldcheck.inference.clusters._pairs import (
    Pairs,
    Profile,
    by_size,
    ends_of,
    pairs_of,
    status_of,
)

MAX_GROUPS = MAX_GRAPH_ROWS // MIN_ROWS


@dataclass(frozen=True, eq=False, kw_only=True)
class SeparationTest:
    """The outcome of `separation_test`.

    Attributes
    ----------
    count : int
        The number of groups that are left when all that are not separate are merged.
    labels : ndarray of shape (n_samples,)
        Each row's merged group, from 0 for the largest; -1 where its label is missing.
    borderline : bool
        Whether a p-value is within a factor of 10 of ``alpha``.
    """

    count: int
    labels: Indices = field(repr=False)
    borderline: bool
    _pairs: Pairs = field(repr=False)

    @property
    def pairs(self) -> pd.DataFrame:
        """A row for each pair of groups ``a`` and ``b``, on the valley that decides it.

        ``status`` is ``"separate"`` if a valley is shown, with no way round it through others;
        ``"connected"`` if one is ruled out, directly or along a chain of groups; else
        ``"undecided"``. ``ratio`` is the density in the valley over that of the lower peak beside
        it, between ``ratio_low`` and ``ratio_high``, and ``pvalue`` is for a ratio of 1, or of 0.75
        where bent groups touch. The valley is the pair's own if ``adjacent``, and else the deepest
        on the best way between them.
        """
        return self._pairs.table

    def scores(self, a: object, b: object) -> Profile:
        """The rows across the border that decides a pair, for a histogram."""
        return self._pairs.profile(a, b)


def separation_test(
    X: Table,
    labels: ArrayLike,
    *,
    metric: Metric = "euclidean",
    alpha: float = 0.05,
    random_state: Seed = 0,
    n_jobs: int | None = None,
) -> SeparationTest:
    """Say which groups are separate, and which are parts of one continuum.

    The labels may have been fitted to these same rows, by k-means or Leiden for example: the test
    asks for a valley in density, which no cut through one piece can make, and not for a difference
    in means, which every cut makes. See :doc:`/methods/clusters`.

    Parameters
    ----------
    X : array-like or sparse matrix of shape (n_samples, n_features)
        Taken as given, not standardised.
    labels : array-like of shape (n_samples,)
        Numbers or text, in at most 750 groups. A row whose label is missing is counted with the
        nearest group, as leaving it out could make a valley.
    metric : str or callable, default="euclidean"
        As in `cluster_test`.
    alpha : float, default=0.05
        The highest chance of finding separate groups in one piece.
    random_state : int, Generator or RandomState, default=0
        Accepted as by the other tests. The result does not depend on it.
    n_jobs : int, optional
        Workers. The result does not depend on it.

    Returns
    -------
    SeparationTest

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> iris = load_iris()
    >>> result = separation_test(iris.data, iris.target_names[iris.target])
    >>> result.count
    2
    >>> result.pairs[["a", "b", "status"]]
                a           b     status
    0      setosa  versicolor   separate
    1      setosa   virginica   separate
    2  versicolor   virginica  undecided
    """
    if np.ndim(labels) != 1:
        raise ValueError(f"labels must be one label for each row; got shape {np.shape(labels)}.")
    codes, names = pd.factorize(pd.Series(labels), sort=True)
    return separate_groups(
        prepare(X, metric, n_jobs=n_jobs), codes, names=np.asarray(names), alpha=alpha
    )


@serial_blas
def separate_groups(
    sample: Sample, labels: Indices, *, names: np.ndarray | None = None, alpha: float = 0.05
) -> SeparationTest:
    """`separation_test` on a prepared table; ``labels`` count from 0, with -1 for a missing one."""
    check_number(alpha, "alpha", low=0, high=1, strict=True)
    if len(labels) != len(sample.stand_ins):
        raise ValueError(
            f"labels has {len(labels):,} entries, but X has {len(sample.stand_ins):,} rows."
        )
    if labels.max() < 0:
        raise ValueError("Every label is missing.")
    names = np.arange(labels.max() + 1) if names is None else names
    check_size(
        len(names), MAX_GROUPS, "separation_test", "give groups, not a quantity", unit="groups"
    )
    own = _of_points(sample, labels)
    chosen = stratified(own, MAX_GRAPH_ROWS)
    borders = _borders(sample, chosen, own[chosen], alpha) if np.ptp(own) else []
    ends = [ends_of(border, own[chosen]) for border in borders]
    pairs = pairs_of([border.within(sample.rows[chosen]) for border in borders], ends, names, alpha)

    merged = DisjointSet(range(len(names)))
    for border, pair in zip(borders, ends, strict=True):
        if border.valley.pvalue > alpha:
            merged.merge(*pair)
    for absent in np.setdiff1d(
        labels[labels >= 0], own
    ):  # all its rows are others' copies, or wild
        merged.merge(absent, own[sample.stand_ins[labels == absent].max()])
    result = np.full(len(labels), -1)
    result[labels >= 0] = by_size(
        np.array([merged[g] for g in range(len(names))])[labels[labels >= 0]]
    )
    return SeparationTest(
        count=int(result.max()) + 1,
        labels=result,
        borderline=any(is_borderline(p, alpha) for p in pairs.table.pvalue.unique()),
        _pairs=pairs,
    )


def _of_points(sample: Sample, labels: Indices) -> Indices:
    """Each tested row's label: the commonest among its copies, or else that of the nearest row."""
    known = (labels >= 0) & (sample.stand_ins >= 0)
    shape = len(sample.rows), labels.max() + 1
    votes = sparse.csr_array(
        (np.ones(known.sum()), (sample.stand_ins[known], labels[known])), shape
    )
    places = sample.stand_ins[sample.rows]
    own, has_label = votes.argmax(axis=1)[places], (np.diff(votes.indptr) > 0)[places]
    if has_label.any() and not has_label.all():
        donors = np.flatnonzero(has_label)
        donors = donors[stratified(own[donors], MAX_GRAPH_ROWS)]
        nearest = metric_space(sample.points[donors]).query(sample.points[~has_label], 1).indices
        own[~has_label] = own[donors[nearest[:, 0]]]
    return own


def _borders(sample: Sample, chosen: Indices, labels: Indices, alpha: float) -> list[Border]:
    """Join the groups between which a valley is ruled out, and then merge as for clusters."""
    points = sample.points[chosen]
    if len(chosen) == len(sample.points):
        graph = CellGraph(points, sample.spectrum, sample.neighbors, labels)
    else:
        graph = CellGraph.of(points, labels)
    leading = graph.points[:, : max(1, len(points) // ROWS_PER_AXIS)]
    plain, whitened = BorderTest(graph.points), BorderTest(leading / leading.std(axis=0), 2)

    def test(a: Group, b: Group, groups: list[Group], alpha: float) -> Border:
        """Convex groups may part along a direction of little variance, as species do in shape."""
        border = plain(a, b, groups, alpha)
        if border.valley.pvalue > alpha and a.is_convex and b.is_convex:
            return min(border, whitened(a, b, groups, alpha), key=lambda each: each.valley.pvalue)
        return border

    groups = graph.groups(labels)
    joined, connecting = DisjointSet(groups), []
    touching = [(a, b) for a, b in combinations(groups, 2) if a.link(b)]
    for a, b in sorted(touching, key=lambda pair: -pair[0].link(pair[1])):
        if not joined.connected(a, b) and test(a, b, groups, alpha).valley.pvalue > alpha:
            border = test(a, b, groups, 1.0)  # with every facet tested
            if status_of(border, alpha) == 0:
                joined.merge(a, b)
                connecting.append(border)
    roots = dict.fromkeys(joined[group] for group in groups)
    start = [reduce(add, joined.subset(root)) for root in roots]
    _, held, failed = merge(start, partial(test, alpha=alpha), alpha)
    return connecting + failed + held
