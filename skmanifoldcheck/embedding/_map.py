"""One map, from a neighbour graph that may serve many."""

from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from typing import NamedTuple

import numpy as np
from scipy import sparse

from skmanifoldcheck._validation import Floats, Indices
from skmanifoldcheck.distances import Neighbors
from skmanifoldcheck.embedding._affinities import (
    MAX_SHORT_ROWS,
    conditional_matrix,
    joint_probabilities,
)
from skmanifoldcheck.embedding._attraction import kernel_points
from skmanifoldcheck.embedding._descent import descend, divergence
from skmanifoldcheck.embedding._mending import Mender
from skmanifoldcheck.embedding._search import MappedRows
from skmanifoldcheck.embedding._tree import CellTree
from skmanifoldcheck.embedding.islands import N_WIDE

EXAGGERATION = 12.0
N_ITER = 250
_N_MENDING_STEPS = 25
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
    mender: Mender | None


def pose(
    squares: Neighbors,
    layout: Floats,
    rows: MappedRows,
    perplexity: float,
    mend: bool,
    seed: int,
    n_jobs: int | None,
) -> Problem:
    """The problem of mapping rows, from their neighbours and a starting layout of unit spread."""
    order = _spatial_order(layout)
    start = layout[order] + np.random.default_rng(seed).normal(scale=_JITTER, size=layout.shape)
    probabilities = conditional_matrix(squares, perplexity, order, n_jobs)
    place, mender = np.argsort(order), None
    if mend and len(order) <= MAX_SHORT_ROWS and probabilities.nnz >= N_WIDE * len(order):
        mender = Mender(rows, order, place[squares.indices[order, :N_WIDE]])
    return Problem(start, probabilities, place[rows.inverse], mender)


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

    def run(start: Floats, P: sparse.csr_array) -> tuple[Floats, float]:
        points = descend(start, P, exaggeration, n_iter, n_jobs, verbose)
        if problem.mender:
            relax = partial(descend, exaggeration=1, n_iter=_N_MENDING_STEPS, n_jobs=n_jobs)
            points = problem.mender.mend(points, P, relax)
        return points, divergence(points, P, n_jobs)

    start = problem.start
    points, cost = _in_opentsne(run, start, P, n_iter) if find_spec("openTSNE") else run(start, P)
    return Map(points[problem.places], cost)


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
            embedding[:], cost = run(embedding, P)
            return cost, embedding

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
