"""Distances along the neighbour graph: geodesic, diffusion and effective resistance.

The spectral distances follow Damrich, Berens and Kobak (2024), "Persistent homology for
high-dimensional data based on spectral methods".
"""

from abc import abstractmethod

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.csgraph import connected_components, dijkstra
from scipy.sparse.linalg import eigsh

from skmanifoldcheck._parallel import row_blocks
from skmanifoldcheck._rows import distinct_rows, refuse_absurd_cell
from skmanifoldcheck._validation import Floats, Table, check_size
from skmanifoldcheck.distances._euclidean import MAX_OFFSET, EuclideanSpace
from skmanifoldcheck.distances._search import Neighbors
from skmanifoldcheck.distances._space import ALL, MetricSpace, Rows

MAX_ROWS = 20_000
_N_NEIGHBORS = 15
_N_MODES = 128
_DIFFUSION_STEPS = 8
_MAX_DENSE_ROWS = 2_000
_SHORTEST = np.finfo(float).tiny  # a length that underflowed to 0 would be no edge at all


class NeighborGraph:
    """The connected graph that joins each distinct row to its nearest ones."""

    def __init__(self, X: Floats) -> None:
        check_size(len(X), MAX_ROWS, "A graph metric", "sample the rows or use another metric")
        refuse_absurd_cell(X, limit=MAX_OFFSET)
        first, self.node_of_row, _ = distinct_rows(X, shuffle=True)
        nodes = X[first]
        if len(nodes) < 2:
            raise ValueError("All rows are identical, so they have no neighbour graph.")
        self._space = EuclideanSpace(nodes)
        # On few rows, a full set of neighbours would cut across every bend.
        self._k = min(_N_NEIGHBORS, max(2, len(nodes) // 8), len(nodes) - 1)
        indices, lengths = self._space.neighbors(self._k)
        starts = np.arange(0, indices.size + 1, self._k)
        lengths = np.maximum(lengths.ravel(), _SHORTEST)
        edges = sparse.csr_array((lengths, indices.ravel(), starts), (len(nodes),) * 2)
        self.edges = self._bridged(edges.maximum(edges.T))

    def attach(self, X: Floats) -> Neighbors:
        """The nodes that new rows hang from."""
        return self._space.query(X, self._k)

    def _bridged(self, edges: sparse.csr_array) -> sparse.csr_array:
        """Join each piece to its nearest other piece, until one is left."""
        n_pieces, pieces = connected_components(edges)
        if n_pieces == 1:
            return edges
        bridges = sparse.dok_array(edges.shape)
        for piece in np.argsort(np.bincount(pieces))[:-1]:
            inside, outside = np.flatnonzero(pieces == piece), np.flatnonzero(pieces != piece)
            nodes = self._space.coordinates
            nearest, gaps = EuclideanSpace(nodes[outside]).query(nodes[inside], 1)
            start, end = inside[gaps.argmin()], outside[nearest.flat[gaps.argmin()]]
            length = max(self._space.between([start], [end]).item(), _SHORTEST)
            bridges[start, end] = bridges[end, start] = length
        return self._bridged(edges.maximum(bridges))


class GeodesicSpace(MetricSpace):
    """The length of the shortest path through the graph."""

    def __init__(self, X: Floats) -> None:
        self.n_rows = len(X)
        self._graph = NeighborGraph(X)

    def between(self, rows: Rows, columns: Rows = ALL) -> Floats:
        return self._paths(self._graph.node_of_row[rows], columns)

    def cross(self, X: Table, columns: Rows = ALL) -> Floats:
        indices, steps = self._graph.attach(X)
        parts = []
        for block in row_blocks(X.shape[0], indices.shape[1] * self.n_rows, budget=2**24):
            nodes, position = np.unique(indices[block], return_inverse=True)
            onward = self._paths(nodes, columns)[position]
            parts.append((steps[block, :, None] + onward).min(axis=1))
        return np.concatenate(parts)

    def _paths(self, nodes: Table, columns: Rows) -> Floats:
        lengths = dijkstra(self._graph.edges, indices=nodes)
        return lengths.take(self._graph.node_of_row[columns], axis=1)


class _SpectralSpace(EuclideanSpace):
    """Euclidean distance between the graph's slowest modes, each with a weight."""

    def _learn(self, X: Table) -> None:
        self._graph = NeighborGraph(X)
        adjacency = self._graph.edges.sign()
        degrees = adjacency.sum(axis=1)
        scaling = sparse.diags_array(degrees**-0.5)
        eigenvalues, modes = _slowest_modes(scaling @ adjacency @ scaling)
        self._nodes = scaling @ modes * self._weights(eigenvalues, degrees.sum())

    @abstractmethod
    def _weights(self, eigenvalues: Floats, volume: float) -> Floats: ...

    def embed(self, X: Table) -> Table:
        # Inverse-distance weights leave a fitted row exactly where it was.
        indices, steps = self._graph.attach(X)
        weights = np.divide(steps[:, :1], steps, out=np.ones_like(steps), where=steps > 0) ** 2
        weights /= weights.sum(axis=1, keepdims=True)
        return sum(w[:, None] * self._nodes[i] for w, i in zip(weights.T, indices.T, strict=True))


class DiffusionSpace(_SpectralSpace):
    """How differently two rows' random walks have spread after a few steps."""

    def _weights(self, eigenvalues: Floats, volume: float) -> Floats:
        return np.sqrt(volume) * eigenvalues**_DIFFUSION_STEPS


class ResistanceSpace(_SpectralSpace):
    """The square root of the degree-corrected effective resistance."""

    def _weights(self, eigenvalues: Floats, volume: float) -> Floats:
        return eigenvalues / np.sqrt(1 - eigenvalues)


def _slowest_modes(walk: sparse.csr_array) -> tuple[Floats, Floats]:
    """The leading eigenpairs of the symmetric walk matrix, without the stationary one."""
    n = walk.shape[0]
    if n <= _MAX_DENSE_ROWS:
        values, vectors = linalg.eigh(
            walk.toarray(), subset_by_index=(max(0, n - _N_MODES - 1), n - 1)
        )
    else:
        start = np.random.default_rng(0).normal(size=n)
        values, vectors = eigsh(walk, _N_MODES + 1, which="LA", v0=start, tol=1e-8)
    return values[:-1], vectors[:, :-1]
