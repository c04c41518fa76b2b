"""The neighbour graph of some rows, its cells, and the groups that are built from them."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from skmanifoldcheck._jit import kernel
from skmanifoldcheck._validation import Floats, Indices
from skmanifoldcheck.dimension import Spectrum
from skmanifoldcheck.distances import Neighbors
from skmanifoldcheck.inference._neighbors import neighbors_of, shared_neighbors
from skmanifoldcheck.inference._rounding import MIN_ROWS
from skmanifoldcheck.inference._sample import signal_rank
from skmanifoldcheck.inference.clusters._geometry import MAX_CLEARANCE, N_LOCAL, clearance


class CellGraph:
    """Rows joined to their neighbours, and divided into small, tight cells.

    The cells divide the groups of ``labels``, or else Louvain's communities.
    The rows' coordinates are ``points``, and a convex group is so in each of ``views``.
    """

    def __init__(
        self,
        points: Floats,
        neighbors: Neighbors,
        views: list[Floats],
        labels: Indices | None = None,
    ) -> None:
        self.points, self.views = points, views
        k = max(N_LOCAL, len(points) // 4)  # more would reach across the gaps of a short table
        self.neighbors = Neighbors(neighbors.indices[:, :k], neighbors.distances[:, :k])
        weights = shared_neighbors(self.neighbors.indices)
        within = _louvain(weights) if labels is None else labels
        members = _indicators(
            _without_crumbs(_communities(weights, within=within), weights, labels)
        )
        self.links = (members @ weights @ members.T).toarray()
        self.members = np.split(members.indices.astype(np.intp), members.indptr[1:-1])

    @classmethod
    def of(
        cls, points: Floats, spectrum: Spectrum, neighbors: Neighbors, labels: Indices | None = None
    ) -> "CellGraph":
        """The graph of rows as they are, at a scale near 1."""
        scores = unit_scores(points, spectrum)
        return cls(scores, neighbors, [scores[:, : signal_rank(spectrum)]], labels)

    @cached_property
    def signal_neighbors(self) -> Neighbors:
        """In the first view, where noise blurs them least."""
        is_whole = self.views[0].shape == self.points.shape
        return self.neighbors if is_whole else neighbors_of(self.views[0])

    def group(self, rows: Indices) -> "Group":
        """Any rows as one piece, with no cells or links."""
        return Group(self, rows[:0], rows, np.zeros(len(self.links)))

    def cells(self) -> list["Group"]:
        return [
            Group(self, np.array([c]), rows, self.links[c]) for c, rows in enumerate(self.members)
        ]


@dataclass(frozen=True, eq=False)
class Group:
    """Some cells, their rows, their links to every cell, and the two groups merged to make it."""

    graph: CellGraph
    cells: Indices
    rows: Indices
    links: Floats
    children: tuple["Group", ...] = ()

    def __len__(self) -> int:
        return len(self.rows)

    def __add__(self, other: "Group") -> "Group":
        cells, rows = np.r_[self.cells, other.cells], np.sort(np.r_[self.rows, other.rows])
        return Group(self.graph, cells, rows, self.links + other.links, (self, other))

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
        """The room round the chords between its rows, in the view that has most."""
        if len(self) <= N_LOCAL:
            return 0.0
        return max(clearance(view[self.rows], view[self._around]) for view in self.graph.views)

    @property
    def is_convex(self) -> bool:
        """Or nearly so."""
        return self.clearance < MAX_CLEARANCE

    def pieces(self, max_rows: float = np.inf) -> list["Group"]:
        """The largest convex groups that it was merged from."""
        found, pending = [], [self]
        while pending:
            group = pending.pop()
            if group.children and not (len(group) <= max_rows and group.is_convex):
                pending += group.children
            else:
                found.append(group)
        return found


def unit_scores(points: Floats, spectrum: Spectrum) -> Floats:
    """The principal components, in standard deviations of the first."""
    unit = spectrum.singular_values[0] / np.sqrt(spectrum.n_samples)
    return spectrum.project(points, spectrum.numerical_rank) / unit


def labels_of(groups: Iterable[Group], n_rows: int) -> Indices:
    labels = np.empty(n_rows, dtype=np.intp)
    for label, group in enumerate(groups):
        labels[group.rows] = label
    return labels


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
