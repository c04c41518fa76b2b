"""The weakest places of the ways round a loop."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from skmanifoldcheck._validation import Floats, Indices
from skmanifoldcheck.distances import squared_distances
from skmanifoldcheck.inference._neighbors import shared_neighbors
from skmanifoldcheck.inference.holes._candidates import RIM_REACH, Candidate
from skmanifoldcheck.inference.holes._views import View

MAX_TURN = 0.25  # a step over more of a turn crosses the hole, and does not go round it


class Cut(NamedTuple):
    """Where the angles round a loop jump by a turn."""

    leap: float  # the shortest step across it
    links: Floats  # the steps of the tree that it cuts
    radii: Floats  # of the neighbourhoods of its banks: the rows with a neighbour across it
    is_narrow: np.ndarray  # which banks lie at its narrowest places
    squares: Floats  # by side, row and bank: how far across the bank is, or infinite

    def spacing(self, banks: np.ndarray | slice = slice(None)) -> float:
        """A gap widens the neighbourhoods on its banks, so this is the radius of the narrower."""
        return float(np.quantile(self.radii[banks], 0.4))

    def counts(self, widths: Floats, banks: np.ndarray | slice = slice(None)) -> Indices:
        """For each width and side, the rows within that width of the far side's banks."""
        nearest = self.squares[..., banks].min(axis=2)
        return np.count_nonzero(nearest < widths[..., None, None] ** 2, axis=-1)


def weakest_cuts(view: View, loops: Sequence[Candidate]) -> Iterator[Cut]:
    """Cuts across the last loop's rim, from the weakest on; none if no neighbours close it.

    Angles are unwound along the minimum spanning forest, which leaves out the weakest step of
    every way round. They then jump across one cut, and once that is bridged, across the next. A
    step is weak if it is long, and if its ends share few neighbours, as those of stray rows do.
    """
    points, graph = view.points, shared_neighbors(view.neighbors.indices).tocoo()
    lengths = np.linalg.norm(points[graph.row] - points[graph.col], axis=1)
    edges, weakness = np.array(graph.coords), lengths / graph.data
    directions = np.array([loop.directions[: graph.shape[0]] for loop in loops])
    angles, weights = np.arctan2(directions[..., 1], directions[..., 0]) / (2 * np.pi), None
    while True:
        order = weakness.argsort()
        edges, lengths, weakness = edges[:, order], lengths[order], weakness[order]
        parents, trees = _spanning_forest(edges, graph.shape[0])
        turns = _unwound(angles, parents)
        windings = _windings(turns, *edges)
        weights = _new_class(windings) if weights is None else weights
        if not (crossing := np.flatnonzero(weights @ windings)).size:
            return
        is_own = trees == trees[edges[0, crossing[0]]]
        anchors = view.anchors.indices
        rows, crossing = np.flatnonzero(is_own[anchors]), crossing[is_own[edges[0, crossing]]]
        ends, leaps = edges[0, crossing], lengths[crossing]
        reach = max(RIM_REACH * leaps.min(), np.median(view.neighborhood_radii[ends]))
        banks = np.unique(ends)
        sides = np.tensordot(weights, _windings(turns, anchors[rows, None], banks[None]), 1)
        # In many dimensions all distances start at about that to the nearest neighbour.
        squares = squared_distances(points[rows], points[banks])
        squares -= view.anchors.distances[rows, None] ** 2
        links = np.linalg.norm(points[: len(parents)] - points[parents], axis=1)[is_own]
        across = np.where([sides > 0, sides < 0], squares, np.inf)
        is_narrow = np.isin(banks, ends[leaps <= reach])
        yield Cut(leaps.min(), links, view.neighborhood_radii[banks], is_narrow, across)
        weakness[crossing[0]] = 0


def _spanning_forest(edges: Indices, n_rows: int) -> tuple[Indices, Indices]:
    """Each row's parent and tree, when the edges are taken in their order."""
    ranks = np.arange(1.0, edges.shape[1] + 1)
    graph = sparse.csr_array((ranks, edges), (n_rows, n_rows))
    forest = csgraph.minimum_spanning_tree(graph)
    trees = csgraph.connected_components(forest, directed=False)[1]
    roots = np.unique(trees, return_index=True)[1]
    parents = csgraph.dijkstra(
        forest, directed=False, indices=roots, min_only=True, return_predecessors=True
    )[1]
    parents[roots] = roots
    return parents, trees


def _unwound(angles: Floats, parents: Indices) -> Floats:
    """Angles in turns, shifted by whole turns so that they run on smoothly along a forest."""
    shifts = np.rint(angles[:, parents] - angles)
    for _ in range(len(parents).bit_length()):  # each round doubles the stretch that is summed
        shifts, parents = shifts + shifts[:, parents], parents[parents]
    return angles + shifts


def _windings(turns: Floats, starts: Indices, ends: Indices) -> Floats:
    """How often each step winds round each loop, with the way back through the forest."""
    steps = turns[:, starts] - turns[:, ends]
    return np.rint(steps) * (np.abs(steps - np.rint(steps)) < MAX_TURN).all(axis=0)


def _new_class(windings: Floats) -> Floats:
    """Weights that clear the last loop of the edges that first close the others, by elimination."""
    weights = np.eye(len(windings))
    for k in range(len(windings) - 1):
        if (closing := np.flatnonzero(weights[k] @ windings)).size:
            column = weights @ windings[:, closing[0]]
            weights[k + 1 :] = column[k] * weights[k + 1 :] - column[k + 1 :, None] * weights[k]
    return weights[-1]
