"""One map, from a neighbour graph that may serve many."""

from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from typing import NamedTuple

import numpy as np
from scipy import sparse

from skmanifoldcheck._validation import Floats, Indices
from skmanifoldcheck.distances import Neighbors
from skmanifoldcheck.embedding._affinities import conditional_matrix, joint_probabilities
from skmanifoldcheck.embedding._attraction import kernel_points
from skmanifoldcheck.embedding._descent import descend
from skmanifoldcheck.embedding._tree import CellTree

EXAGGERATION = 12.0
N_ITER = 250
_JITTER = 1e-3


class Map(NamedTuple):
    """A position for every row of the table, and the objective there."""

    points: Floats
    kl_divergence: float


class Problem(NamedTuple):
    """The distinct rows' start and conditional probabilities, and each table row's place there."""

    start: Floats
    probabilities: sparse.csr_array
    places: Indices


def pose(
    squares: Neighbors,
    layout: Floats,
    inverse: Indices,
    perplexity: float,
    seed: int,
    n_jobs: int | None,
) -> Problem:
    """The problem of mapping rows, from their neighbours and a starting layout of unit spread."""
    order = _spatial_order(layout)
    start = layout[order] + np.random.default_rng(seed).normal(scale=_JITTER, size=layout.shape)
    probabilities = conditional_matrix(squares, perplexity, order, n_jobs)
    return Problem(start, probabilities, np.argsort(order)[inverse])


def solve(
    problem: Problem,
    *,
    exaggeration: float = EXAGGERATION,
    n_iter: int = N_ITER,
    n_jobs: int | None = None,
    verbose: bool = False,
) -> Map:
    """The map that our descent reaches. It is the same where openTSNE is not installed."""
    P = joint_probabilities(problem.probabilities)
    run = partial(descend, exaggeration=exaggeration, n_iter=n_iter, n_jobs=n_jobs, verbose=verbose)
    if find_spec("openTSNE"):
        points, divergence = _in_opentsne(run, problem.start, P, n_iter)
    else:
        points, divergence = run(problem.start, P)
    return Map(points[problem.places], divergence)


def _in_opentsne(
    run: Callable[[Floats, sparse.csr_array], tuple[Floats, float]],
    start: Floats,
    P: sparse.csr_array,
    n_iter: int,
) -> tuple[Floats, float]:
    """Run a descent as the optimiser of openTSNE's embedding."""
    from openTSNE import TSNEEmbedding, affinity, tsne

    class Descent(tsne.gradient_descent):
        def __call__(
            self, embedding: Floats, P: sparse.csr_array, **_: object
        ) -> tuple[float, Floats]:
            embedding[:], divergence = run(embedding, P)
            return divergence, embedding

    affinities = affinity.Affinities()
    affinities.P = P
    embedding = TSNEEmbedding(
        start.copy(), affinities, negative_gradient_method="bh", optimizer=Descent()
    )
    embedding.optimize(n_iter, inplace=True)
    return np.asarray(embedding), embedding.kl_divergence


def _spatial_order(layout: Floats) -> Indices:
    """An order that keeps neighbours close in memory, and ignores the one the rows came in."""
    order = np.lexsort(layout.T[::-1])
    tree = CellTree(len(layout))
    tree.build(kernel_points(layout[order]))
    return order[tree.order]
