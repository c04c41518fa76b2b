"""Whether a rim or a shell is closed, or only seems so across a gap."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from skmanifoldcheck._validation import Floats, Indices
from skmanifoldcheck.distances import squared_distances
from skmanifoldcheck.inference._density import dip_pvalues
from skmanifoldcheck.inference.holes._candidates import (
    RIM_REACH,
    Candidate,
    edges_between,
    emptiest_edge,
    propose,
)
from skmanifoldcheck.inference.holes._views import View

# A rim is open if one cut is shown to hold under this share of its banks' density, or two cuts
# together under twice that. The valley of a real cell cycle holds a little more.
GAP = 0.1
GAP_LEVEL = 0.01  # the chance that a gap is shown in a rim that has none
MAX_TURN = 0.4  # a step over more of a turn crosses the hole, and does not go round it
LONG_STEP = 1.5  # times the longest other step; chance leaves few rings such a gap
OPENING = 0.4  # the radius of a ball amid an edge, in its lengths: it must not reach the ends


def is_closed(candidate: Candidate, others: Sequence[Candidate]) -> bool:
    """Whether rows close round a candidate, other than by closing round the others.

    A view may close a gap that the data has, or show one that the data's noise hides.
    """
    landmarks, holes = candidate.landmarks, [*others, candidate]
    view, data = landmarks.view, holes[0].landmarks.data
    if candidate.bearings.shape[1] == 2:
        # Data of many columns may have a dense state beside a sparse one, and no valley between.
        return _rim_is_closed(data, holes, is_lopsided=view is not data) and (
            view is data or _rim_is_closed(view, [candidate])
        )
    return (
        all(np.linalg.norm(candidate.center - void.center) > candidate.death / 2 for void in others)
        and _shell_is_closed(candidate)
        and (view is data or any(map(_shell_is_closed, propose(landmarks.lifted(), 2))))
    )


def _is_gap(inside: float, banks: Floats, depth: float, n_places: int) -> bool:
    beside = np.sqrt(banks.prod())  # the tip of one bank may face the side of the other
    return bool(inside < depth * beside and dip_pvalues(inside, beside) * n_places < GAP_LEVEL)


def _shell_is_closed(void: Candidate) -> bool:
    """Whether rows lie along the emptiest of the last edges that close a shell."""
    landmarks, birth = void.landmarks, void.birth
    ends = emptiest_edge(landmarks, edges_between(landmarks, birth / RIM_REACH, birth))
    places = np.vstack([ends.mean(axis=0), ends, landmarks.centers[void.rim]])
    squares = squared_distances(places, landmarks.view.points)
    counts = np.count_nonzero(squares < (birth * OPENING) ** 2, axis=1)
    # An end may stand on the sparse lip of an opening, so the rest of the shell has a say.
    banks = np.array([counts[1:3].mean(), np.median(counts[3:])])
    return not _is_gap(counts[0], banks, 2 * GAP, len(landmarks.centers))


def _rim_is_closed(view: View, loops: Sequence[Candidate], is_lopsided: bool = False) -> bool:
    """Whether a path of neighbours winds round the last loop, with no gap at its weakest cuts.

    The rows within some width of a cut are counted against those of the next such width. One
    gap opens an arc or a helix. Two valleys, of which neither is shown alone, part clusters. If
    the density ``is_lopsided``, those two must be as deep as a gap, or be valleys against their
    sparser banks alone.
    """
    nearest, counts, width = view.neighbors.distances[:, 0], np.zeros((2, 2)), 0.0
    for n_cuts, cut in enumerate(islice(_cuts(view, loops), 2), 1):
        if n_cuts == 1:
            # Even steps leave no chance gaps, and the waist of one loop must not pass for one.
            slack = 2 * cut.links.std() if len(loops) == 1 else 0
            if cut.leap > LONG_STEP * (cut.links.max() + slack):
                return False
            width = max(cut.leap, np.median(view.neighborhood_radii[cut.banks]))
        # In many dimensions all distances start at about that to the nearest neighbour.
        margins = cut.squares - nearest[cut.rows] ** 2
        near, far = (np.count_nonzero(margins < reach**2, axis=1) for reach in (width, 2 * width))
        counts += near, np.sort(far - near)
        inside, banks, n_places = counts[0].mean(), counts[1], len(nearest) ** n_cuts
        depth = GAP if is_lopsided else n_cuts * GAP
        is_deep = _is_gap(inside, banks, depth, n_places)
        if is_deep or _is_gap(inside, banks[[0, 0]], 2 * GAP, n_places):
            return False
    return width > 0


class _Cut(NamedTuple):
    """Where the angles round a loop jump by a turn."""

    rows: Indices  # of the tree that it cuts
    links: Floats  # their distances to their parents
    banks: Indices  # the rows with a neighbour across it
    squares: Floats  # for each side, the squared distance from each row to the far bank

    @property
    def leap(self) -> float:
        return float(np.sqrt(self.squares.min()))


def _cuts(view: View, loops: Sequence[Candidate]) -> Iterator[_Cut]:
    """Cuts across the last loop's rim, from the weakest on; none if no neighbours close it.

    Angles are unwound along the minimum spanning forest, which leaves out the longest step of
    every way round. They then jump across one cut. Once that is bridged, they jump at the next.
    """
    (others, radii), points = view.neighbors, view.points
    starts = np.repeat(np.arange(len(others)), others.shape[1])
    edges = np.array([starts, others.ravel()])[:, radii.argsort(axis=None)]
    directions = np.array([loop.directions[: len(others)] for loop in loops])
    angles, weights = np.arctan2(directions[..., 1], directions[..., 0]) / (2 * np.pi), None
    while True:
        parents, trees = _spanning_forest(edges, len(others))
        turns = _unwound(angles, parents)
        windings = _windings(turns, *edges)
        weights = _new_class(windings) if weights is None else weights
        is_cut = weights @ windings != 0
        if not is_cut.any():
            return
        rows = np.flatnonzero(trees == trees[edges[0, is_cut.argmax()]])
        crossing = edges[:, is_cut]
        lengths = np.linalg.norm(np.subtract(*points[crossing]), axis=1)
        reach = max(RIM_REACH * lengths.min(), np.median(view.neighborhood_radii[crossing[:, 0]]))
        banks = np.intersect1d(rows, crossing[:, lengths <= reach])
        sides = np.tensordot(weights, _windings(turns, rows[:, None], banks[None]), 1)
        squares = np.where(
            [sides > 0, sides < 0], squared_distances(points[rows], points[banks]), np.inf
        )
        links = np.linalg.norm(points[rows] - points[parents[rows]], axis=1)
        yield _Cut(rows, links, banks, squares.min(axis=2))
        edges = np.column_stack([crossing[:, 0], np.delete(edges, is_cut.argmax(), axis=1)])


def _spanning_forest(edges: Indices, n_rows: int) -> tuple[Indices, Indices]:
    """Each row's parent and tree, when the edges are taken in their order."""
    ranks = np.arange(1.0, edges.shape[1] + 1)
    graph = sparse.csr_array(
        (ranks, edges.astype(np.int32)), (n_rows, n_rows)
    )  # as scipy 1.15 needs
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
