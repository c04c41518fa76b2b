"""The one analysis of a table that all its maps are judged against."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from skmanifoldcheck._validation import Floats, Indices, Seed, Table, check_number, child_seeds
from skmanifoldcheck.distances import Metric, MetricSpace, Neighbors, metric_space
from skmanifoldcheck.embedding.islands import N_WIDE, Links, Mask, is_long
from skmanifoldcheck.inference._sample import (
    MAX_GRAPH_ROWS,
    Sample,
    neighbors_of,
    prepare,
    stratified,
)
from skmanifoldcheck.inference.clusters import ClusterTest, find_clusters
from skmanifoldcheck.inference.holes import LoopTest, VoidTest, find_loops, find_voids

MIN_ROWS = 4
_RARE = 30  # rows that a sample keeps of every cluster, and of the farthest


@dataclass(frozen=True, eq=False, kw_only=True)
class Reference:
    """A table, its tests of shape and its neighbours."""

    X: Table
    metric: Metric
    sample: Sample
    clusters: ClusterTest
    loops: LoopTest
    voids: VoidTest
    alpha: float
    seed: int
    n_jobs: int | None

    @property
    def rows(self) -> Indices:
        """The rows on which a map's gaps, rings and folds are judged, in random order."""
        return self.sample.rows[:MAX_GRAPH_ROWS]

    @property
    def points(self) -> Floats:
        """The coordinates of `rows`."""
        return self.sample.points[:MAX_GRAPH_ROWS]

    @cached_property
    def distinct(self) -> Indices:
        """The places in ``sample.rows`` that hold no copy of an earlier row."""
        return np.flatnonzero(np.bincount(self.sample.stand_ins[self.sample.rows]))

    @property
    def is_mostly_copies(self) -> bool:
        return 2 * len(self.distinct) < len(self.sample.rows)

    @cached_property
    def given(self) -> Floats:
        """`points` with their rounding left in, as a map that parts two levels invents nothing.

        Where most rows are copies they stay spread, or their only neighbours would be each other.
        """
        return self.points if self.is_mostly_copies else self.sample.coordinates[self.rows]

    @cached_property
    def neighbors(self) -> Neighbors:
        """Among `given`."""
        is_exact = np.array_equal(self.given, self.points)
        return self.sample.neighbors if is_exact else neighbors_of(self.given, self.n_jobs)

    @cached_property
    def links(self) -> Links:
        return Links(self.neighbors.indices)

    @cached_property
    def smooth_points(self) -> Floats:
        """The mean of each point's neighbours, which has less noise in many columns."""
        near = self.sample.neighbors.indices
        return sum(self.points[column] for column in near.T) / near.shape[1]

    def wider(self, piece: Mask) -> Links | None:
        """Wide links, if a piece of `rows` is long."""
        return self._wide_links if is_long(self._space.between, piece) else None

    @cached_property
    def _space(self) -> MetricSpace:
        return metric_space(self.given)

    @cached_property
    def _wide_links(self) -> Links:
        k = min(N_WIDE, len(self.rows) - 1)
        return Links(self._space.neighbors(k, n_jobs=self.n_jobs).indices)

    def of_each_cluster(self, limit: int) -> Indices:
        """About ``limit`` random rows, shared evenly among the clusters."""
        return self.sample.rows[stratified(self.clusters.labels[self.sample.rows], limit)]

    def with_rarities(self, size: int, Y: Floats) -> Indices:
        """``size`` random rows, some of every cluster, and the farthest in the data and a map."""
        kept = [
            self.sample.rows[:size],
            self.of_each_cluster(min(_RARE * self.clusters.count, size)),
        ]
        for points in self.sample.coordinates, Y:
            with np.errstate(over="ignore"):
                center = np.median(points[self.rows], axis=0, keepdims=True)
                kept.append(np.argpartition(-cdist(center, points)[0], _RARE)[:_RARE])
        return np.unique(np.concatenate(kept))

    def restricted(self, rows: Indices) -> Table:
        """The table of some rows, in the form that the metric takes."""
        return self.X[np.ix_(rows, rows)] if self.metric == "precomputed" else self.X[rows]

    def shadow(self, targets: Floats) -> Floats:
        """The linear view of `points` that is most like the centred targets.

        With more components than half the rows, any targets would be matched.
        """
        basis = self._basis
        return basis @ (basis.T @ targets)

    @cached_property
    def _basis(self) -> Floats:
        spectrum = self.sample.spectrum
        kept = min(max(2, len(self.rows) // 2), spectrum.numerical_rank)
        return spectrum.project(self.points, kept) / spectrum.singular_values[:kept]

    def is_projection(self, plane: Floats) -> bool:
        """Whether a map of `rows` is linear in the data, and so cannot tear it."""
        exact = self.sample.coordinates[self.rows]
        exact, plane = exact - exact.mean(axis=0), plane - plane.mean(axis=0)
        axes = self.sample.spectrum.axes[: self._basis.shape[1]]
        scores = exact @ axes.T
        residuals = plane - scores @ np.linalg.lstsq(scores, plane, rcond=None)[0]
        return bool(np.all((residuals**2).sum(axis=0) <= 1e-3 * (plane**2).sum(axis=0)))


def analyse_table(
    X: Table, *, metric: Metric, alpha: float, random_state: Seed, n_jobs: int | None
) -> Reference:
    """Prepare a validated table, and test it for clusters, loops and voids."""
    check_number(alpha, "alpha", low=0, high=1, strict=True)
    seed = int(random_state) if isinstance(random_state, int) else child_seeds(random_state, 1)[0]
    sample = prepare(X, metric, n_jobs=n_jobs)
    if np.ptp(sample.rows) == 0:
        raise ValueError("All rows of X are the same, so there is nothing for a map to show.")
    options: dict[str, Any] = {"alpha": alpha, "random_state": seed, "n_jobs": n_jobs}
    return Reference(
        X=X,
        metric=metric,
        sample=sample,
        clusters=find_clusters(sample, alpha=alpha, random_state=seed),
        loops=find_loops(sample, **options),
        voids=find_voids(sample, **options),
        alpha=alpha,
        seed=seed,
        n_jobs=n_jobs,
    )
