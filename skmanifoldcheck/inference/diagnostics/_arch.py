"""The arch, or horseshoe, that a map makes of one long gradient."""

import numpy as np

from skmanifoldcheck._validation import Floats
from skmanifoldcheck.inference.diagnostics._reference import Reference

_MIN_ROWS = 20
_MIN_FIT = 0.7  # of the variance across the arch, which a parabola must explain
_MIN_BEND = 0.2  # of the spread along the arch; a flatter one looks straight
_N_TURNS = 24


def arch_fit(reference: Reference, plane: Floats) -> float:
    """The share of a flat map's height that a parabola explains, if it is an arch; or else 0.

    The data must be one piece with no loop, and its neighbours must lie together along the arch.
    """
    if len(plane) < _MIN_ROWS or plane.shape[1] > 2:
        return 0.0
    if reference.clusters.count > 1 or reference.loops.count:
        return 0.0
    x, y = (plane - plane.mean(axis=0)).T
    links, best = reference.links, 0.0
    for turn in np.linspace(0, np.pi, _N_TURNS, endpoint=False):
        along, across = x * np.cos(turn) + y * np.sin(turn), y * np.cos(turn) - x * np.sin(turn)
        if not _MIN_BEND * along.std() < across.std() < along.std() / _MIN_BEND:
            continue
        # With its apex in the middle half, a parabola has two arms.
        apexes = np.quantile(along, np.linspace(0.25, 0.75, 11))
        bends = (along - apexes[:, None]) ** 2
        bends -= bends.mean(axis=1, keepdims=True)
        fit = float(np.max((bends @ across) ** 2 / ((bends**2).sum(axis=1) + 1e-300)))
        if np.mean((along[links.heads] - along[links.tails]) ** 2) < along.var():
            best = max(best, fit / (across @ across))
    return best if best >= _MIN_FIT else 0.0
