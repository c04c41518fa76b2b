"""Placing new rows on a finished map, each on its own."""

import numpy as np

from skmanifoldcheck._parallel import row_blocks, thread_map
from skmanifoldcheck._validation import Floats, Table
from skmanifoldcheck.distances import Neighbors
from skmanifoldcheck.embedding._affinities import (
    MAX_PERPLEXITY_PER_NEIGHBOR,
    conditional_probabilities,
    neighbor_count,
    neighbor_matrix,
)
from skmanifoldcheck.embedding._attraction import attract, kernel_points
from skmanifoldcheck.embedding._search import MappedRows
from skmanifoldcheck.embedding._tree import CellTree, Singles

_PERPLEXITY = 10.0
_N_STARTS = 8
_N_ROUNDS = 4  # the repulsion changes slowly, and is summed once a round
_STEPS_PER_ROUND = 5
_ANGLE = 0.7


def place(
    mapped: MappedRows, embedding: Floats, X: Table, perplexity: float, n_jobs: int | None
) -> Floats:
    """Positions for new rows, on a map that was made at some perplexity."""
    embedding, perplexity = embedding[mapped.first], min(perplexity, _PERPLEXITY)
    squares = mapped.query(X, neighbor_count(perplexity, len(embedding)), n_jobs)
    perplexity = min(perplexity, max(1, MAX_PERPLEXITY_PER_NEIGHBOR * squares.indices.shape[1]))
    positions = embedding[squares.indices[:, 0]]
    # A row that was fitted keeps its position, even if an earlier step has rounded it.
    middle = squares.distances[:, squares.distances.shape[1] // 2]
    new = np.flatnonzero(squares.distances[:, 0] > 1e-8 * middle)
    points = kernel_points(embedding)
    tree = CellTree(len(points))
    tree.build(points)

    def place_block(block: slice) -> None:
        rows = new[block]
        near = Neighbors(squares.indices[rows], squares.distances[rows])
        positions[rows] = _descend(points, tree, near, perplexity)[:, : embedding.shape[1]]

    thread_map(place_block, row_blocks(len(new), 1, budget=2**11), n_jobs)
    return positions


def _descend(points: Singles, tree: CellTree, squares: Neighbors, perplexity: float) -> Singles:
    """Lower each row's own divergence: between its neighbours in the data and on the map."""
    probabilities = conditional_probabilities(squares.distances, perplexity)
    P = neighbor_matrix(squares.indices, probabilities, len(points))
    positions = _best_neighbor(points[squares.indices], probabilities)
    n_rows, n_axes = positions.shape
    each_alone = np.arange(n_rows + 1)
    axes, repulsion = np.zeros((3, n_rows), np.float32), np.empty((4, n_rows), np.float32)
    attraction = np.empty_like(positions)
    for _ in range(_N_ROUNDS):
        axes[:n_axes] = positions.T
        tree.repel(axes, each_alone, each_alone, _ANGLE, repulsion)
        push = np.ascontiguousarray((repulsion[:n_axes] / repulsion[3]).T)
        for _ in range(_STEPS_PER_ROUND):
            attract(positions, points, P, slice(0, n_rows), attraction)
            positions += push - attraction
    return positions


def _best_neighbor(near: Singles, probabilities: Singles) -> Singles:
    """Of each row's first few neighbours' positions, the one that best suits all the others."""
    axes = near.transpose(2, 0, 1).copy()
    inverse_kernel = 1 + ((axes[:, :, :_N_STARTS, None] - axes[:, :, None]) ** 2).sum(axis=0)
    energies = np.einsum("ijk,ik->ij", np.log(inverse_kernel), probabilities)
    return near[np.arange(len(near)), energies.argmin(axis=1)]
