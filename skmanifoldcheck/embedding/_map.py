"""One map, from a neighbour graph that may serve many."""

from typing import NamedTuple

import numpy as np

from skmanifoldcheck._validation import Floats
from skmanifoldcheck.distances import Neighbors
from skmanifoldcheck.embedding._affinities import (
    conditional_probabilities,
    joint_probabilities,
    neighbor_count,
)

EXAGGERATION = 12.0
N_ITER = 250
_JITTER = 1e-3


class Map(NamedTuple):
    points: Floats
    kl_divergence: float


def max_perplexity(n_rows: int) -> float:
    """The largest perplexity for which a table has enough neighbours."""
    return max(1.0, (n_rows - 1) / 3)


def fit_map(
    squares: Neighbors,
    layout: Floats,
    perplexity: float,
    seed: int,
    *,
    exaggeration: float = EXAGGERATION,
    n_iter: int = N_ITER,
    n_jobs: int | None = None,
    verbose: bool = False,
) -> Map:
    """Map rows from their neighbours' squared distances and a starting layout of any scale."""
    from skmanifoldcheck.embedding._descent import optimize  # openTSNE is slow to import

    # Sorted along the layout, neighbours lie close in memory and the rows' order cannot matter.
    order = np.lexsort(layout.T[::-1])
    start = layout[order] / (layout.std(axis=0).max() or 1.0)
    start += np.random.default_rng(seed).normal(scale=_JITTER, size=start.shape)
    k = neighbor_count(perplexity, squares.indices.shape[1])
    conditional = conditional_probabilities(squares.distances[:, :k], perplexity, n_jobs)
    P = joint_probabilities(squares.indices[:, :k], conditional, order)
    points, divergence = optimize(
        start, P, exaggeration=exaggeration, n_iter=n_iter, n_jobs=n_jobs, verbose=verbose
    )
    return Map(points[np.argsort(order)], divergence)
