"""The arch, or horseshoe, that a map makes of one long gradient."""

import numpy as np

from skmanifoldcheck._validation import Floats
from skmanifoldcheck.inference.diagnostics._picture import whitened
from skmanifoldcheck.inference.diagnostics._reference import Reference

_MIN_ROWS = 24
_MIN_BEND = 0.15  # of the spread along the arch; a flatter one looks straight
_MAX_THICKNESS = 0.29  # of its radius; a filled disc has 0.35
_MIN_OPENING = np.pi / 4  # between its two ends
_MIN_TURN = 0.9  # radians, of the middle half of its rows
_MAX_STEP = 0.25  # of the spread of angles, between neighbours in the data; at random it is 0.95


def arch_span(reference: Reference, plane: Floats) -> float:
    """The angle in radians through which a flat map bends one gradient; 0 if it is no arch.

    The rows must lie in an open band round a centre, in the order of the data's neighbours, and
    the data must be one piece with no loop.
    """
    if len(reference.distinct) < _MIN_ROWS or plane.shape[1] > 2:
        return 0.0
    along, across = np.linalg.svd(plane - plane.mean(axis=0), compute_uv=False)
    if reference.clusters.count > 1 or reference.loops.count or across < _MIN_BEND * along:
        return 0.0
    square = whitened(plane)
    center = np.linalg.lstsq(2 * square, (square**2).sum(axis=1), rcond=None)[0]  # of a circle
    radii, angles = np.linalg.norm(square - center, axis=1), np.arctan2(*(square - center).T)
    ranked, skip = np.sort(angles), 1 + len(angles) // 100  # a few strays close no opening
    openings = (np.roll(ranked, -skip) - ranked) % (2 * np.pi)
    start = ranked[openings.argmax()] + openings.max() / 2
    angles, near = (angles - start) % (2 * np.pi), reference.links.near[:, 0]
    is_arch = (
        radii.std() < _MAX_THICKNESS * radii.mean()
        and openings.max() > _MIN_OPENING
        and np.ptp(np.quantile(angles, [0.25, 0.75])) > _MIN_TURN
        and np.median(np.abs(angles[near] - angles)) < _MAX_STEP * angles.std()
    )
    return float(2 * np.pi - openings.max()) if is_arch else 0.0
