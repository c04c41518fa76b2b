"""Which perplexity to use, and over which range of perplexities a finding holds."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

import numpy as np

from skmanifoldcheck._parallel import job_map
from skmanifoldcheck._validation import Floats, Seed, Table, check_number, child_seeds
from skmanifoldcheck.distances import Metric
from skmanifoldcheck.embedding import PerplexitySweep, perplexity_maps
from skmanifoldcheck.inference.clusters import cluster_test
from skmanifoldcheck.inference.holes import loop_test


def select_perplexity(
    X: Table,
    perplexities: Iterable[float] | None = None,
    *,
    metric: Metric = "auto",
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
    metric : str or callable, default="auto"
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
    return replace(maps, n_loops=n_loops, n_clusters=n_clusters)


def _count_shapes(alpha: float, seed: int, embedding: Floats) -> list[int]:
    tests = loop_test, cluster_test
    return [test(embedding, alpha=alpha, random_state=seed).count for test in tests]
