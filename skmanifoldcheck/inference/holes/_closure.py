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
from skmanifoldcheck.inference._neighbors import shared_neighbors
from skmanifoldcheck.inference.holes._candidates import (
    RIM_REACH,
    Candidate,
    edges_between,
    emptiest,
    propose,
)
from skmanifoldcheck.inference.holes._views import View

# A rim is open if a cut is shown to hold under this share of its banks' density, or under twice
# that of the sparser bank's; or two cuts, under twice. A real cell cycle's valley holds more.
GAP = 0.1
GAP_LEVEL = 0.01  # the chance that a gap is shown in a rim that has none
MAX_TURN = 0.25  # a step over more of a turn crosses the hole, and does not go round it
LONG_STEP = 1.5  # times the longest other step; chance leaves few rings such a gap
OPENING = 0.4  # the radius of a ball amid a triangle, in its sides: it must not reach a corner


def is_closed(candidate: Candidate, others: Sequence[Candidate]) -> bool:
    """Whether rows close round a candidate, other than by closing round the others.

    Each projection of the table may close a gap that it has, or show one that its noise hides.
    """
    landmarks, holes = candidate.landmarks, [*others, candidate]
    view, data = landmarks.view, holes[0].landmarks.data
    if candidate.degree == 1:
        # In many columns the counts beside a cut outgrow its own, and any two look like valleys.
        spaces = {view: [candidate], holes[0].landmarks.table: holes, data: holes}
        return all(_rim_is_closed(s, loops, 1 + (s is view)) for s, loops in spaces.items())
    is_whole = view is data and data.points.shape == landmarks.table.points.shape
    return (
        all(np.linalg.norm(candidate.center - void.center) > candidate.death / 2 for void in others)
        and _shell_is_closed(candidate)
        and (is_whole or any(map(_shell_is_closed, propose(landmarks.lifted(), 2))))
    )


def _shell_is_closed(void: Candidate) -> bool:
    """Whether rows lie amid the emptiest of the last triangles that close a shell."""
    landmarks, birth = void.landmarks, void.birth
    ends = emptiest(landmarks, edges_between(landmarks, birth / RIM_REACH, birth))
    apexes = np.flatnonzero((landmarks.distances[ends] <= birth).all(axis=0))
    corners = landmarks.centers[emptiest(landmarks, np.array([[*ends, a] for a in apexes]))]
    places = np.vstack([corners.mean(axis=0), corners, landmarks.centers[void.rim]])
    squares = squared_distances(places, landmarks.view.points)
    counts = np.count_nonzero(squares < (birth * OPENING) ** 2, axis=1)
    # A corner may stand on the sparse lip of an opening, so the rest of the shell has a say.
    inside, beside = counts[0], np.sqrt(counts[1:4].mean() * np.median(counts[4:]))
    is_shown = dip_pvalues(inside, beside) * len(landmarks.centers) < GAP_LEVEL
    return not (is_shown and inside < 2 * GAP * beside)


def _rim_is_closed(view: View, loops: Sequence[Candidate], n_counted: int) -> bool:
    """Whether a path of neighbours winds round the last loop, with no gap at its weakest cuts.

    One gap opens an arc or a helix. Two valleys, of which neither is shown alone, part clusters.
    """
    cuts = list(islice(_cuts(view, loops), 2))
    if not cuts:
        return False
    # Even steps leave no chance gaps, and the waist of one loop must not pass for one.
    links = np.sort(cuts[0].links)
    if cuts[0].leap > LONG_STEP * (links[-1] + 2 * links.std() * (len(loops) == 1)):
        return False
    if cuts[1:] and cuts[1].leap > links[-2] + 2 * links[:-1].std():
        return False
    # A gap widens the neighbourhoods on its banks, so the width is that of the narrower ones.
    width = max(cuts[0].leap, np.quantile(view.neighborhood_radii[cuts[0].banks], 1 / 3))
    counts = np.zeros((3, 2))
    for k, cut in enumerate(cuts[:n_counted], 1):
        # In many dimensions all distances start at about that to the nearest neighbour.
        margins = cut.squares - view.anchors.distances[cut.rows] ** 2
        within = np.array([np.count_nonzero(margins < (j * width) ** 2, axis=1) for j in (1, 2, 3)])
        counts += np.sort([within[0], *within[1:] - within[0]])
        # The tip of one bank may face the side of the other, so their geometric mean has a say too.
        inside, beside = counts[0].mean(), np.array([counts[:, 0], np.sqrt(counts.prod(axis=1))])
        is_deep = inside < [2 * GAP, k * GAP] * beside[:, 1]
        is_shown = dip_pvalues(inside, beside[:, k], 1 / k) * len(links) ** k < GAP_LEVEL
        if (is_deep & is_shown).any():
            return False
    return True


class _Cut(NamedTuple):
    """Where the angles round a loop jump by a turn."""

    leap: float  # the shortest step across it
    links: Floats  # the steps of the tree that it cuts
    banks: Indices  # the rows with a neighbour across it
    rows: Indices  # on or by that tree
    squares: Floats  # for each side, the squared distance from each of them to the far bank


def _cuts(view: View, loops: Sequence[Candidate]) -> Iterator[_Cut]:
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
        banks = np.unique(ends[leaps <= reach])
        sides = np.tensordot(weights, _windings(turns, anchors[rows, None], banks[None]), 1)
        squares = squared_distances(points[rows], points[banks])
        links = np.linalg.norm(points[: len(parents)] - points[parents], axis=1)[is_own]
        yield _Cut(
            leaps.min(),
            links,
            banks,
            rows,
            np.where([sides > 0, sides < 0], squares, np.inf).min(axis=2),
        )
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
