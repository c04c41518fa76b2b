"""Whether a loop's rim is closed, or only seems so across a gap or a series of valleys."""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.ndimage import convolve1d
from scipy.sparse import csgraph

from skmanifoldcheck._validation import Floats, Indices
from skmanifoldcheck.distances import Neighbors
from skmanifoldcheck.inference.holes._counts import DEPTH, shortfall
from skmanifoldcheck.inference.holes._sketches import View

# Each row's mean of the angles round it: a complex number, short where the row is in the hole.
Phases: TypeAlias = NDArray[np.complex128]

OPPOSITE = -0.5  # the cosine of a third of a turn
_ON_RIM = 0.3
_TURN = 2 * np.pi
# How many neighbours each end of a step needs. Few resolve sparse strands, more resist noise.
_SUPPORTS = (3, 6)
_MAX_WINDING = 1.8 * _TURN  # of a path that has yet to close
_N_SECTORS = 72


class Closure(NamedTuple):
    """How a path of rows first goes round a loop."""

    step: float  # its longest step; infinite if there is no such path
    is_gap: bool  # whether the spacing of the rows cannot explain that step


def has_gap(view: View, phases: Phases) -> bool:
    """Whether the rim closes only across a gap, with little or with much support for its steps."""
    return any(closure(view, phases, support).is_gap for support in _SUPPORTS)


def closure(view: View, phases: Phases, support: int = _SUPPORTS[0]) -> Closure:
    """Join neighbours on the rim, nearest first, until a path winds round the loop.

    Chance leaves a last step that is short for its neighbourhood, or that few rows face.
    An arc, a helix or a roll leaves a long one, with many rows on both banks, or has wound
    round twice before it closes.
    """
    angles, on_rim = _rim(view, phases)
    starts, ends, steps = _steps(view.neighbors, angles, on_rim, support)
    pairs = np.array([starts, ends], dtype=np.int32)  # scipy 1.15 spans no wider indices
    graph = sparse.csr_array((steps, pairs), shape=(len(angles),) * 2)
    tree = csgraph.minimum_spanning_tree(graph)
    unwound = _unwound(tree, angles)
    winds = np.abs(unwound[starts] - unwound[ends]) > np.pi
    if not winds.any():
        return Closure(np.inf, True)
    closing = np.where(winds, steps, np.inf).argmin()
    step, turning = steps[closing], np.arccos(np.cos(angles[starts] - angles[ends]))
    tree.data[tree.data > step] = 0
    tree.eliminate_zeros()
    pieces = csgraph.connected_components(tree, directed=False)[1]
    across = winds & (pieces[starts] == pieces[ends])
    # Steps that turn much further than the closing one are short cuts over a narrow hole.
    across &= (steps <= 2 * step) & (turning <= 2 * turning[closing] + np.pi / 6)
    banks = np.union1d(starts[across], ends[across])
    # The mean is harmonic, so that a gap in a sparse stretch is judged by that stretch.
    degree = 1 / np.mean(1 / (view.neighbors.distances[banks] <= step).sum(axis=1).clip(1))
    n_facing = max(len(banks), degree)  # a wide gap outruns the lists of neighbours
    # A random sheet joins up at a degree just above the support, and the widest chance gap in a
    # thin ring has about 2 log(n) rows on its banks.
    is_crowded = n_facing * (1 - (support + 2) / degree) > 4 * np.log(len(angles))
    winding = np.ptp(unwound[pieces == pieces[starts[closing]]])
    is_coiled = winding > _MAX_WINDING and len(banks) > len(angles) / 2
    return Closure(step, bool(is_crowded or is_coiled or step > 2.5 * tree.max()))


def _steps(
    neighbors: Neighbors, angles: Floats, on_rim: NDArray[np.bool_], support: int
) -> tuple[Indices, Indices, Floats]:
    """The ends and lengths of the steps along the rim."""
    others, lengths = neighbors
    usable = (
        on_rim[:, None] & on_rim[others] & (np.cos(angles[:, None] - angles[others]) > OPPOSITE)
    )
    starts, ends = np.nonzero(usable)[0], others[usable]
    # No step is shorter than its ends' reach to their support: strays make no bridge.
    reach = lengths[:, support - 1]
    return starts, ends, np.maximum(lengths[usable], np.maximum(reach[starts], reach[ends]))


def _unwound(tree: sparse.csr_array, angles: Floats) -> Floats:
    """The angles shifted by whole turns, so that they run on smoothly along a forest."""
    roots = np.unique(csgraph.connected_components(tree, directed=False)[1], return_index=True)[1]
    parents = csgraph.dijkstra(
        tree, directed=False, indices=roots, min_only=True, return_predecessors=True
    )[1]
    parents[roots] = roots
    turns = np.rint((angles[parents] - angles) / _TURN)
    for _ in range(len(angles).bit_length()):  # each round doubles the stretch that is summed
        turns, parents = turns + turns[parents], parents[parents]
    return angles + _TURN * turns


def is_beaded(view: View, phases: Phases) -> bool:
    """Whether three valleys, or two far deeper, part the rim into clusters."""
    angles, on_rim = _rim(view, phases)
    spacing = view.neighbors.distances[on_rim, 9]
    counts, sparseness = (
        np.histogram(angles[on_rim], _N_SECTORS, (-np.pi, np.pi), weights=weights)[0]
        for weights in (None, spacing - 1.25 * np.median(spacing))
    )
    valleys, chasms = np.zeros((2, _N_SECTORS), dtype=bool)
    for width in (2, 3, 4, 6, 9):
        middle = convolve1d(counts, np.ones(width), mode="wrap")
        # Few rows also fall in a sector where the angle merely turns fast.
        is_sparse = convolve1d(sparseness, np.ones(width), mode="wrap") >= 0
        near, far = np.array(
            [[np.roll(middle, side * reach * width) for side in (1, -1)] for reach in (1, 2)]
        )
        flank, peaks = near.min(axis=0), np.maximum(near, far)
        valleys |= is_sparse & (shortfall(middle, flank) > 5.5)
        # The tip of one cluster may face the side of another, so both peaks have a say.
        peak = np.sqrt(peaks.prod(axis=0))
        is_deep = (middle < peak / 10) & (middle < peaks.min(axis=0) * DEPTH)
        chasms |= is_sparse & is_deep & (shortfall(middle, peak) > 10)
    return _n_runs(valleys) >= 3 or _n_runs(chasms) >= 2


def _rim(view: View, phases: Phases) -> tuple[Floats, NDArray[np.bool_]]:
    """The angles of the neighbour graph's rows, and which of them lie on the rim."""
    return np.angle(phases[view.graph_rows]), np.abs(phases[view.graph_rows]) > _ON_RIM


def _n_runs(marked: NDArray[np.bool_]) -> int:
    """The marked stretches of a circle; two unmarked sectors do not part them."""
    joined = marked | np.roll(marked, 1) | np.roll(marked, 2)
    return int(np.sum(joined & ~np.roll(joined, 1)))
