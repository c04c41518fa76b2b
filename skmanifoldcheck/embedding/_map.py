"""One map, from a neighbour graph that may serve many."""

import warnings
from typing import NamedTuple

import numpy as np

from skmanifoldcheck._validation import Floats, Indices
from skmanifoldcheck.distances import Neighbors
from skmanifoldcheck.embedding._affinities import (
    conditional_probabilities,
    joint_probabilities,
    neighbor_count,
)
from skmanifoldcheck.embedding._attraction import kernel_points
from skmanifoldcheck.embedding._tree import CellTree

EXAGGERATION = 12.0
N_ITER = 250
_JITTER = 1e-3


class Map(NamedTuple):
    points: Floats
    kl_divergence: float


def usable_perplexity(perplexity: float, n_rows: int, *, warn: bool) -> float:
    """The perplexity, or the largest for which the table has enough neighbours."""
    limit = max(1.0, (n_rows - 1) / 3)
    if warn and perplexity > limit:
        warnings.warn(
            f"perplexity={perplexity:g} is too large for {n_rows} distinct rows; "
            f"using {limit:.4g}.",
            stacklevel=3,
        )
    return min(float(perplexity), limit)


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

    layout = layout / (layout.std(axis=0).max() or 1.0)
    order = _spatial_order(layout)
    start = layout[order]
    start += np.random.default_rng(seed).normal(scale=_JITTER, size=start.shape)
    k = neighbor_count(perplexity, squares.indices.shape[1])
    conditional = conditional_probabilities(squares.distances[:, :k], perplexity, n_jobs)
    P = joint_probabilities(squares.indices[:, :k], conditional, order)
    points, divergence = optimize(
        start, P, exaggeration=exaggeration, n_iter=n_iter, n_jobs=n_jobs, verbose=verbose
    )
    return Map(points[np.argsort(order)], divergence)


def _spatial_order(layout: Floats) -> Indices:
    """An order that keeps neighbours close in memory, and ignores the one the rows came in."""
    order = np.lexsort(layout.T[::-1])
    tree = CellTree(len(layout))
    tree.build(kernel_points(layout[order]))
    return order[tree.order]
