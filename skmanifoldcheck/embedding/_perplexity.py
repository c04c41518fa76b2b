"""Maps of one table at several perplexities, from one neighbour search."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from skmanifoldcheck._parallel import job_map
from skmanifoldcheck._validation import (
    Floats,
    Indices,
    Seed,
    Table,
    check_number,
    check_table,
    child_seeds,
)
from skmanifoldcheck.distances import Metric, metric_space
from skmanifoldcheck.embedding._agreement import agreement, scored_sizes
from skmanifoldcheck.embedding._graph import TSNEGraph
from skmanifoldcheck.embedding._metric import chosen_metric

_DEFAULT_PERPLEXITIES = (5, 8, 12, 20, 30, 50)


@dataclass(frozen=True, eq=False, kw_only=True)
class PerplexitySweep:
    """t-SNE maps of one table, with a score for each.

    Attributes
    ----------
    perplexities : ndarray of shape (n_maps,)
        The perplexities that were used, rising.
    embeddings : ndarray of shape (n_maps, n_samples, 2)
    scores : ndarray of shape (n_maps,)
        The share of each row's neighbours that a map keeps, from 0 by chance to 1, averaged
        over neighbourhoods of 4, 8, 16, 32 and 64 rows, up to a third of the rows.
    kl_divergences : ndarray of shape (n_maps,)
        Each map's objective. These cannot be compared across perplexities.
    metric : str or callable
        The metric that was used.
    n_loops, n_clusters : ndarray of shape (n_maps,) or None
        The counts of `loop_test` and `cluster_test` on each map, which
        `~skmanifoldcheck.inference.select_perplexity` fills in. They describe the picture; only
        the same tests on the table itself say whether the data has that shape.
    """

    perplexities: Floats
    embeddings: Floats = field(repr=False)
    scores: Floats
    kl_divergences: Floats = field(repr=False)
    metric: Metric | None = None
    n_loops: Indices | None = None
    n_clusters: Indices | None = None

    @property
    def best_index(self) -> int:
        """The position of the map with the highest score."""
        return int(self.scores.argmax())

    @property
    def best_perplexity(self) -> float:
        """The perplexity of the map with the highest score."""
        return float(self.perplexities[self.best_index])

    @property
    def best_embedding(self) -> Floats:
        """The map with the highest score, of shape (n_samples, 2)."""
        return self.embeddings[self.best_index]

    def ranges(
        self, *, n_loops: int | None = None, n_clusters: int | None = None
    ) -> list[tuple[float, float]]:
        """The first and last perplexity of each unbroken run of maps that show a finding.

        Parameters
        ----------
        n_loops, n_clusters : int, optional
            The counts that a map must show. With neither, those of the best map.
        """
        if self.n_loops is None or self.n_clusters is None:
            raise ValueError("These maps were not counted; make them with select_perplexity.")
        if n_loops is None and n_clusters is None:
            n_loops, n_clusters = self.n_loops[self.best_index], self.n_clusters[self.best_index]
        holds = np.ones(len(self.perplexities), dtype=bool)
        for counts, wanted in ((self.n_loops, n_loops), (self.n_clusters, n_clusters)):
            if wanted is not None:
                holds &= counts == wanted
        runs = np.flatnonzero(np.diff(holds, prepend=False, append=False)).reshape(-1, 2)
        values = self.perplexities.tolist()
        return [(values[start], values[stop - 1]) for start, stop in runs]


def perplexity_maps(
    X: Table,
    perplexities: Iterable[float] | None = None,
    *,
    metric: Metric = "auto",
    random_state: Seed = 0,
    n_jobs: int | None = None,
) -> PerplexitySweep:
    """The maps that `CosineTSNE` makes at several perplexities, from one neighbour search.

    Parameters
    ----------
    X : {array-like, sparse matrix} of shape (n_samples, n_features)
    perplexities : iterable of float, default=(5, 8, 12, 20, 30, 50)
        Those that are too large for the table are replaced by the largest that is not.
    metric : str or callable, default="auto"
        As in `CosineTSNE`. The scores use it too.
    random_state : int, RandomState, Generator or None, default=0
    n_jobs : int, default=None
        The number of maps made at once, through joblib. The result does not depend on it.

    Returns
    -------
    PerplexitySweep

    See Also
    --------
    skmanifoldcheck.inference.select_perplexity : Also counts each map's loops and clusters.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> perplexity_maps(load_iris().data, [5, 30]).embeddings.shape
    (2, 150, 2)
    """
    asked = _checked(_DEFAULT_PERPLEXITIES if perplexities is None else perplexities)
    X = check_table(X, min_rows=2, accept_sparse=True)
    reach = max(*asked, scored_sizes(X.shape[0] - 1)[-1] / 3)
    metric = chosen_metric(X, metric)
    graph = TSNEGraph(X, metric=metric, max_perplexity=reach, n_jobs=n_jobs)
    used = sorted({graph.usable_perplexity(p, warn=perplexities is not None) for p in asked})
    seed = random_state if isinstance(random_state, int) else child_seeds(random_state, 1)[0]
    job = partial(_scored_map, graph, seed)
    maps, divergences, scores = map(np.array, zip(*job_map(job, used, n_jobs), strict=True))
    return PerplexitySweep(
        perplexities=np.array(used),
        embeddings=maps,
        scores=scores,
        kl_divergences=divergences,
        metric=metric,
    )


def _checked(perplexities: Iterable[float]) -> list[float]:
    values = list(perplexities) if isinstance(perplexities, Iterable) else []
    if not values:
        raise ValueError(f"perplexities must list at least one number; got {perplexities!r}.")
    for value in values:
        check_number(value, "Each perplexity", low=1)
    return values


def _scored_map(graph: TSNEGraph, seed: int, perplexity: float) -> tuple[Floats, float, float]:
    points, divergence = graph.embed(perplexity, random_state=seed)
    n_others = len(graph.rows.first) - 1
    on_map = metric_space(points[graph.rows.first]).neighbors(scored_sizes(n_others)[-1])
    return points, divergence, agreement(graph.squares.indices, on_map.indices, n_others)
