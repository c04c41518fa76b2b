"""The neighbour graph of some rows, its cells, and the groups that are built from them."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components, shortest_path

from skmanifoldcheck._jit import kernel
from skmanifoldcheck._validation import Floats, Indices
from skmanifoldcheck.dimension import Spectrum, compute_spectrum
from skmanifoldcheck.distances import Neighbors, squared_distances
from skmanifoldcheck.inference._neighbors import adjacency, neighbors_of, shared_neighbors
from skmanifoldcheck.inference._rounding import MIN_ROWS
from skmanifoldcheck.inference._sample import signal_rank
from skmanifoldcheck.inference.clusters._geometry import MAX_CLEARANCE, N_LOCAL, clearance

# From one size of piece to the next. Two like clusters in a group are twice the size of a third.
STEP = 1.5


class CellGraph:
    """Rows joined to their neighbours, and divided into small, tight cells.

    The cells divide the groups of ``labels``, or else Louvain's communities.
    The rows' coordinates are ``points``, at a scale near 1, and ``signal`` leaves out their noise.
    """

    def __init__(
        self, rows: Floats, spectrum: Spectrum, neighbors: Neighbors, labels: Indices | None = None
    ) -> None:
        self.points = unit_scores(rows, spectrum)
        self.signal = self.points[:, : signal_rank(spectrum)]
        self.neighbors = neighbors
        weights = shared_neighbors(neighbors.indices) * _affinities(neighbors)
        within = _louvain(weights) if labels is None else labels
        members = _indicators(
            _without_crumbs(_communities(weights, within=within), weights, labels)
        )
        self.links = (members @ weights @ members.T).toarray()
        self.members = np.split(members.indices.astype(np.intp), members.indptr[1:-1])
        self.sizes = np.diff(members.indptr)
        self.centers = members @ self.points / self.sizes[:, None]
        self._groups: dict[bytes, Group] = {}

    @classmethod
    def of(cls, rows: Floats, labels: Indices | None = None) -> "CellGraph":
        return cls(rows, compute_spectrum(rows), neighbors_of(rows), labels)

    def group(self, cells: ArrayLike) -> "Group":
        """The same cells always give the same object, which keeps what is known of them."""
        cells = np.sort(cells)
        if (key := cells.tobytes()) not in self._groups:
            rows = np.sort(np.concatenate([self.members[cell] for cell in cells]))
            self._groups[key] = Group(self, cells, rows, self.links[cells].sum(axis=0))
        return self._groups[key]

    def groups(self, labels: Indices) -> list["Group"]:
        """The cells, gathered by a label that the rows of each share."""
        own = labels[[rows[0] for rows in self.members]]
        return [self.group(np.flatnonzero(own == label)) for label in np.unique(own)]

    def cells(self) -> list["Group"]:
        return [self.group([cell]) for cell in range(len(self.members))]

    @cached_property
    def distances(self) -> Floats:
        """Between cells, along links. A weak one is long, lest it join two turns of a coil."""
        direct = np.sqrt(squared_distances(self.centers, self.centers))
        lengths = direct / np.sqrt(self.links + 1e-12)
        return np.minimum(shortest_path(sparse.csr_array(lengths * (self.links > 0))), lengths)


@dataclass(frozen=True, eq=False)
class Group:
    """Some cells, their rows, and their links to every cell."""

    graph: CellGraph
    cells: Indices
    rows: Indices
    links: Floats

    def __len__(self) -> int:
        return len(self.rows)

    def __add__(self, other: "Group") -> "Group":
        return self.graph.group(np.concatenate([self.cells, other.cells]))

    def touches(self, other: "Group") -> bool:
        """Whether each holds a neighbour of the other."""
        return bool(self._around[other.rows].any() and other._around[self.rows].any())

    @cached_property
    def _around(self) -> NDArray[np.bool_]:
        """A mask of its rows and their neighbours."""
        around = np.zeros(len(self.graph.points), dtype=bool)
        around[self.rows] = around[self.graph.neighbors.indices[self.rows]] = True
        return around

    def link(self, other: "Group") -> float:
        return float(self.links[other.cells].sum())

    @cached_property
    def center(self) -> Floats:
        return self.graph.points[self.rows].mean(axis=0)

    @cached_property
    def clearance(self) -> float:
        """The room round the chords between its rows."""
        if len(self) <= N_LOCAL:
            return 0.0
        return clearance(self.graph.signal[self.rows], self.graph.signal[self._around])

    @property
    def is_convex(self) -> bool:
        """Or nearly so."""
        return self.clearance < MAX_CLEARANCE

    def piece(self, cell: int, max_rows: float) -> "Group":
        """Its cells that lie nearest to one of them: as many as are convex, up to ``max_rows``."""
        if len(self) <= max_rows and self.is_convex:
            return self
        nearest = self.cells[self.graph.distances[cell, self.cells].argsort()]
        n = max(1, np.sum(self.graph.sizes[nearest].cumsum() <= max_rows))
        while n > 1 and not self.graph.group(nearest[:n]).is_convex:
            n = round(n / STEP)
        return self.graph.group(nearest[:n])


def unit_scores(points: Floats, spectrum: Spectrum) -> Floats:
    """The principal components, in standard deviations of the first."""
    unit = spectrum.singular_values[0] / np.sqrt(spectrum.n_samples)
    return spectrum.project(points, spectrum.numerical_rank) / unit


def labels_of(groups: Iterable[Group], n_rows: int) -> Indices:
    labels = np.empty(n_rows, dtype=np.intp)
    for label, group in enumerate(groups):
        labels[group.rows] = label
    return labels


def _affinities(neighbors: Neighbors) -> sparse.csr_array:
    """A Gaussian of each edge's length, in the spacings at its ends (Zelnik-Manor and Perona)."""
    distances = neighbors.distances / (neighbors.distances.max() or 1.0)
    spacings = distances[:, : N_LOCAL - 1].max(axis=1).clip(1e-100)  # wider ones span narrow gaps
    squares = distances**2 / (spacings[:, None] * spacings[neighbors.indices])
    edges = adjacency(neighbors.indices)
    edges.data = np.exp(-squares.ravel()) + 1e-9
    return edges.maximum(edges.T)


def _indicators(labels: Indices) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(labels)), (labels, np.arange(len(labels)))))


def _without_crumbs(cells: Indices, weights: sparse.csr_array, labels: Indices | None) -> Indices:
    """Join each cell that is too small to be tested to the one it is most linked to, if any."""
    members = _indicators(cells)
    links = (members @ weights @ members.T).toarray()
    np.fill_diagonal(links, 0)
    if labels is not None:
        own = labels[members.indices[members.indptr[:-1]]]
        links *= own == own[:, None]
    joins = (links == links.max(axis=1, keepdims=True)) & (links > 0)
    joins[np.bincount(cells) >= MIN_ROWS] = False
    return connected_components(joins, directed=False)[1][cells]


def _louvain(weights: sparse.csr_array) -> Indices:
    """Merge communities level by level, and then let each row choose among them again."""
    labels, level = np.arange(weights.shape[0]), weights
    while (step := _communities(level)).max() + 1 < len(step):
        labels, level = step[labels], _indicators(step) @ level @ _indicators(step).T
    return _communities(weights, start=labels)


def _communities(
    weights: sparse.csr_array, *, start: Indices | None = None, within: Indices | None = None
) -> Indices:
    """Move nodes between communities, from one for each, for as long as modularity rises."""
    degrees, nodes = weights.sum(axis=1), np.arange(weights.shape[0])
    starts, ends = weights.indptr.astype(np.intp), weights.indices.astype(np.intp)
    origins = nodes.repeat(np.diff(starts))
    pulls = weights.data * (origins != ends if within is None else within[origins] == within[ends])
    labels = nodes if start is None else start.copy()
    volumes, scratch = np.bincount(labels, degrees) / degrees.sum(), np.zeros(len(nodes))
    while _move_rows(starts, ends, pulls, degrees, degrees.sum(), labels, volumes, scratch):
        pass
    return np.unique(labels, return_inverse=True)[1]


@kernel
def _move_rows(
    starts: Indices,
    others: Indices,
    weights: Floats,
    degrees: Floats,
    total: float,
    labels: Indices,
    volumes: Floats,
    links: Floats,
) -> bool:
    """One pass in which each row joins its best community; whether any moved."""
    moved = False
    for row in range(len(labels)):
        for edge in range(starts[row], starts[row + 1]):
            links[labels[others[edge]]] += weights[edge]
        own = best = labels[row]
        volumes[own] -= degrees[row] / total
        highest = links[own] - degrees[row] * volumes[own] + 1e-9
        for edge in range(starts[row], starts[row + 1]):
            label = labels[others[edge]]
            gain = links[label] - degrees[row] * volumes[label]
            if gain > highest and links[label] > 0:
                best, highest = label, gain
            links[label] = 0.0
        volumes[best] += degrees[row] / total
        labels[row] = best
        moved |= best != own
    return moved
