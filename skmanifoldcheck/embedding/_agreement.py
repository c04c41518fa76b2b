"""How well two lists of nearest neighbours agree, over a range of scales."""

import numpy as np

from skmanifoldcheck._validation import Indices

_SIZES = (4, 8, 16, 32, 64)


def scored_sizes(n_candidates: int) -> list[int]:
    """The neighbourhood sizes that are scored: those within a third of the candidates."""
    return [size for size in _SIZES if 3 * size <= n_candidates] or [1]


def agreement(in_data: Indices, on_map: Indices, n_candidates: int) -> float:
    """The share of neighbours in both lists, from 0 by chance to 1, averaged over the sizes."""
    sizes = [size for size in scored_sizes(n_candidates) if size <= in_data.shape[1]] or [1]
    shares = []
    for size in sizes:
        both = np.sort(np.hstack([in_data[:, :size], on_map[:, :size]]), axis=1)
        recall = np.count_nonzero(both[:, 1:] == both[:, :-1]) / (len(both) * size)
        chance = size / n_candidates
        shares.append((recall - chance) / (1 - chance) if chance < 1 else 0.0)
    return float(np.mean(shares))
