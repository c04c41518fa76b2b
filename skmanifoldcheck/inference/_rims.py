"""Whether a loop's rim is closed, or only seems so across a gap or a series of valleys."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from skmanifoldcheck._jit import kernel
from skmanifoldcheck._validation import Floats, Indices
from skmanifoldcheck.inference._counts import shortfall
from skmanifoldcheck.inference._sketches import View

# Each row's mean of the angles round it: a complex number, short where the row is in the hole.
Phases: TypeAlias = NDArray[np.complex128]

OPPOSITE = -0.5  # the cosine of a third of a turn
_ON_RIM = 0.5
_TURN = 2 * np.pi
# Random points in a plane join up once each has this many neighbours, and sooner in space.
_JOINING_DEGREE = 6
_N_SECTORS = 48


def has_gap(view: View, phases: Phases) -> bool:
    """Whether every way round crosses a gap that the spacing of the rows cannot explain.

    Neighbours are joined, nearest first, until a path winds round the loop. The last step is
    the gap. Chance leaves gaps that are short for their neighbourhood, or have few rows
    along them; an arc, a helix or a roll has a long one with many.
    """
    angles, on_rim = np.angle(phases[view.graph_rows]), np.abs(phases[view.graph_rows]) > _ON_RIM
    others, lengths = view.neighbors
    rows = np.broadcast_to(np.arange(len(angles))[:, None], others.shape)
    usable = on_rim[rows] & on_rim[others] & (np.cos(angles[rows] - angles[others]) > OPPOSITE)
    starts, ends = rows[usable], others[usable]
    # A step is no shorter than its ends' own neighbourhoods, so that strays make no bridge.
    cores = lengths[:, 2]
    steps = np.maximum(lengths[usable], np.maximum(cores[starts], cores[ends]))
    order = np.argsort(steps)
    starts, ends, steps = starts[order], ends[order], steps[order]
    pieces, unwound = np.arange(len(angles)), angles.copy()
    last_join, closing = _unwind(starts, ends, pieces, unwound)
    if closing < 0 or (gap := steps[closing]) > 2.5 * steps[last_join]:
        return True
    across = (pieces[starts] == pieces[ends]) & (np.abs(unwound[starts] - unwound[ends]) > np.pi)
    across &= steps < 2 * gap
    banks = np.union1d(starts[across], ends[across])
    degree = max(np.count_nonzero(lengths[banks] <= gap) / len(banks), 1)
    # The widest chance gap in a thin ring has about 2 log(n) rows on its banks.
    return bool(len(banks) * (1 - _JOINING_DEGREE / degree) > 4 * np.log(len(angles)))


@kernel
def _unwind(starts: Indices, ends: Indices, pieces: Indices, angles: Floats) -> tuple[int, int]:
    """Join pieces edge by edge, shifting angles by whole turns so that they run on smoothly.

    Returns the last edge that joined two pieces, and the first that winds (-1 if none does).
    """
    last_join = 0
    for edge in range(len(starts)):
        start, end = starts[edge], ends[edge]
        turns = np.rint((angles[start] - angles[end]) / _TURN)
        joined = pieces[end]
        if joined != pieces[start]:
            last_join = edge
            for row in range(len(pieces)):
                if pieces[row] == joined:
                    pieces[row] = pieces[start]
                    angles[row] += turns * _TURN
        elif turns:
            return last_join, edge
    return last_join, -1


def is_beaded(phases: Phases) -> bool:
    """Whether three or more deep valleys part the rim into clusters."""
    angles = np.angle(phases[np.abs(phases) > _ON_RIM])
    counts = np.histogram(angles, bins=_N_SECTORS, range=(-np.pi, np.pi))[0]
    for width in (1, 2, 3, 4, 6):
        middle = sum(np.roll(counts, shift) for shift in range(width))
        flank = np.minimum(np.roll(middle, width), np.roll(middle, -width))
        deep = shortfall(middle, flank) > 4
        deep |= np.roll(deep, 1)
        if np.sum(deep & ~np.roll(deep, 1)) >= 3:
            return True
    return False
