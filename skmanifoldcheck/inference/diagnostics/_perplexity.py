"""Which perplexity to use, and over which range of perplexities a finding holds."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial

import numpy as np

from skmanifoldcheck._parallel import job_map
from skmanifoldcheck._validation import Floats, Indices, Seed, Table, check_number, child_seeds
from skmanifoldcheck.distances import Metric
from skmanifoldcheck.embedding import PerplexityMaps, perplexity_maps
from skmanifoldcheck.inference.clusters._clusters import cluster_test
from skmanifoldcheck.inference.holes._loops import loop_test


@dataclass(frozen=True, eq=False, kw_only=True)
class PerplexitySweep(PerplexityMaps):
    """t-SNE maps over a range of perplexities, and what is seen in each.

    The other attributes are those of `~skmanifoldcheck.embedding.PerplexityMaps`.

    Attributes
    ----------
    n_loops, n_clusters : ndarray of shape (n_maps,)
        The counts of `loop_test` and `cluster_test` on each map. They describe the picture;
        only the same tests on the table itself say whether the data has that shape.
    """

    n_loops: Indices
    n_clusters: Indices

    def ranges(
        self, *, n_loops: int | None = None, n_clusters: int | None = None
    ) -> list[tuple[float, float]]:
        """The first and last perplexity of each unbroken run of maps that show a finding.

        Parameters
        ----------
        n_loops, n_clusters : int, optional
            The counts that a map must show. With neither, those of the best map.
        """
        if n_loops is None and n_clusters is None:
            n_loops, n_clusters = self.n_loops[self.best_index], self.n_clusters[self.best_index]
        holds = np.ones(len(self.perplexities), dtype=bool)
        for counts, wanted in ((self.n_loops, n_loops), (self.n_clusters, n_clusters)):
            if wanted is not None:
                holds &= counts == wanted
        runs = np.flatnonzero(np.diff(holds, prepend=False, append=False)).reshape(-1, 2)
        values = self.perplexities.tolist()
        return [(values[start], values[stop - 1]) for start, stop in runs]


def select_perplexity(
    X: Table,
    perplexities: Iterable[float] | None = None,
    *,
    metric: Metric = "cosine",
    alpha: float = 0.05,
    random_state: Seed = 0,
    n_jobs: int | None = None,
) -> PerplexitySweep:
    """Map a table at several perplexities, score each map and count its loops and clusters.

    One neighbour search serves the whole sweep.

    Parameters
    ----------
    X : {array-like, sparse matrix} of shape (n_samples, n_features)
    perplexities : iterable of float, default=(5, 8, 12, 20, 30, 50)
        Those that are too large for the table are replaced by the largest that is not.
    metric : str or callable, default="cosine"
        As in `~skmanifoldcheck.CosineTSNE`. The scores use it too, so they cannot choose it.
    alpha : float, default=0.05
        The level of the tests on each map.
    random_state : int, RandomState, Generator or None, default=0
    n_jobs : int, default=None
        The number of maps handled at once, through joblib. The result does not depend on it.

    Returns
    -------
    PerplexitySweep

    References
    ----------
    Marchetti, "Beyond explained variance: a cautionary tale of PCA", arXiv:2605.13520, finds
    its ring at every perplexity from 12 upwards.

    Examples
    --------
    >>> from skmanifoldcheck.datasets import make_shape
    >>> X = make_shape("ring", 200, random_state=0).X
    >>> select_perplexity(X, [30, 45, 60], metric="euclidean").ranges(n_loops=1)
    [(30.0, 60.0)]
    """
    check_number(alpha, "alpha", low=0, high=1, strict=True)
    maps = perplexity_maps(X, perplexities, metric=metric, random_state=random_state, n_jobs=n_jobs)
    count = partial(_count_shapes, alpha, child_seeds(random_state, 1)[0])
    n_loops, n_clusters = np.transpose(job_map(count, maps.embeddings, n_jobs))
    return PerplexitySweep(**vars(maps), n_loops=n_loops, n_clusters=n_clusters)


def _count_shapes(alpha: float, seed: int, embedding: Floats) -> list[int]:
    tests = loop_test, cluster_test
    return [test(embedding, alpha=alpha, random_state=seed).count for test in tests]
