"""From distances to the probabilities with which rows choose their neighbours."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from skmanifoldcheck._parallel import row_blocks, thread_map
from skmanifoldcheck._validation import Floats, Indices
from skmanifoldcheck.distances import Neighbors
from skmanifoldcheck.embedding._tree import Singles

MAX_SHORT_ROWS = 10_000  # a longer table's map takes short cuts
MAX_PERPLEXITY_PER_NEIGHBOR = 0.75  # where a given graph has fewer neighbours than are wanted
_MAX_NEWTON_STEPS = 60
_NEGLIGIBLE = 1e-12


def neighbor_count(perplexity: float, n_candidates: int) -> int:
    """How many neighbours hold nearly all the probability."""
    return min(n_candidates, round(3 * perplexity))


def conditional_matrix(
    squares: Neighbors, perplexity: float, order: Indices, n_jobs: int | None
) -> sparse.csr_array:
    """Each row's choice among its neighbours, with rows and columns in the given order.

    On a long table the farther ones, which hold about a tenth of the probability, are left out.
    """
    k = neighbor_count(perplexity, squares.indices.shape[1])
    n_kept = k if len(order) <= MAX_SHORT_ROWS else min(k, max(15, round(1.2 * perplexity)))
    place = np.argsort(order).astype(np.int32)
    shape = len(order), n_kept
    indices, values = np.empty(shape, np.int32), np.empty(shape, np.float32)

    def fill(block: slice) -> None:
        rows = order[block]
        kept = conditional_probabilities(squares.distances[rows, :k], perplexity)[:, :n_kept]
        values[block] = kept / kept.sum(axis=1, keepdims=True)
        indices[block] = place[squares.indices[rows, :n_kept]]

    thread_map(fill, row_blocks(len(order), k, budget=2**15), n_jobs)
    return neighbor_matrix(indices, values, len(order))


def conditional_probabilities(squares: Floats, perplexity: float) -> Singles:
    """For each row of rising squared distances, the Gaussian weights with that perplexity.

    This is Newton's method on each row's log precision, kept within a bracket round the root.
    """
    gaps = squares - squares[:, :1]
    gaps[gaps < 1e-10 * squares] = 0.0  # ties, but for round-off
    typical = gaps[:, min(int(perplexity), gaps.shape[1] - 1)]
    guess = 1 - np.log(np.where(typical > 0, typical, 1.0))
    low, high = np.full_like(guess, -np.inf), np.full_like(guess, np.inf)
    probabilities = np.empty(gaps.shape, np.float32)
    rows = np.arange(len(gaps))
    for _ in range(_MAX_NEWTON_STEPS):
        energies = np.minimum(gaps[rows] * np.exp(guess)[:, None], 50.0)
        weights = np.exp(-energies)
        weights /= (totals := weights.sum(axis=1))[:, None]
        probabilities[rows] = weights
        weights *= energies
        means = weights.sum(axis=1)
        variances = np.einsum("ij,ij->i", weights, energies) - means**2
        excess = means + np.log(totals / perplexity)  # the entropy, less its target
        low, high = np.where(excess > 0, guess, low), np.where(excess > 0, high, guess)
        guess += np.clip(excess / np.maximum(variances, _NEGLIGIBLE), -2, 2)
        # Where more neighbours than the perplexity tie for nearest, they end up sharing it all.
        unsettled = (np.abs(excess) > 1e-7) & ((means > _NEGLIGIBLE) | (excess < 0))
        rows, guess, low, high = rows[unsettled], guess[unsettled], low[unsettled], high[unsettled]
        if not rows.size:
            break
        astray = (guess <= low) | (guess >= high)
        guess[astray] = (low[astray] + high[astray]) / 2
    return probabilities


def neighbor_matrix(
    indices: NDArray[np.integer], values: Singles, n_columns: int
) -> sparse.csr_array:
    """The sparse matrix that holds each row's values at its neighbours' columns."""
    starts = np.arange(0, indices.size + 1, indices.shape[1], dtype=np.int32)
    columns = indices.astype(np.int32, copy=False).ravel()
    return sparse.csr_array((values.ravel(), columns, starts), (len(indices), n_columns))


def joint_probabilities(conditional: sparse.csr_array) -> sparse.csr_array:
    """The symmetric affinities, which sum to 1."""
    P = conditional + conditional.T
    P.data /= 2 * P.shape[0]
    return P
