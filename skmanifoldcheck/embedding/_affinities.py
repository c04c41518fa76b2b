"""From distances to the probabilities with which rows choose their neighbours."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from skmanifoldcheck._parallel import row_blocks, thread_map
from skmanifoldcheck._validation import Floats, Indices
from skmanifoldcheck.embedding._tree import Singles

_MAX_NEWTON_STEPS = 60
_NEGLIGIBLE = 1e-12


def neighbor_count(perplexity: float, n_candidates: int) -> int:
    """How many neighbours hold nearly all the probability."""
    return min(n_candidates, round(3 * perplexity))


def conditional_probabilities(
    squares: Floats, perplexity: float, n_jobs: int | None = None
) -> Singles:
    """For each row of rising squared distances, the Gaussian weights with that perplexity."""
    blocks = row_blocks(len(squares), squares.shape[1], budget=2**15)
    parts = thread_map(lambda rows: _calibrated(squares[rows], perplexity), blocks, n_jobs)
    return np.concatenate(parts)


def _calibrated(squares: Floats, perplexity: float) -> Singles:
    """Newton's method on each row's log precision, kept within a bracket round the root."""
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


def joint_probabilities(indices: Indices, conditional: Singles, order: Indices) -> sparse.csr_array:
    """The symmetric affinities, which sum to 1, with rows and columns in the given order."""
    place = np.argsort(order).astype(np.int32)
    chosen = neighbor_matrix(place[indices][order], conditional[order], len(order)).T.tocsr()
    chosen.data /= 2 * len(order)
    return chosen + chosen.T
