"""What the eye would make of a map, measured directly."""

import numpy as np

from skmanifoldcheck._validation import Floats, Indices
from skmanifoldcheck.distances import metric_space

_N_NEIGHBORS = 5
_N_SECTORS = 24
_MIN_AGREEMENT = 0.8  # a ring seen edge on has 0.5
_MAX_JUMP = 0.2  # a ring cut open and laid straight has 0.5
_MIN_HOLLOW = 0.5  # a filled disc has 0.34


def neighbors_in(plane: Floats) -> Indices:
    return metric_space(plane).neighbors(min(_N_NEIGHBORS, len(plane) - 1)).indices


def mixing(plane: Floats, labels: Indices) -> Floats:
    """For each row, the share of its neighbours that have another label."""
    return (labels[neighbors_in(plane)] != labels[:, None]).mean(axis=1)


def keeps_order(plane: Floats, angles: Floats) -> bool:
    """Whether neighbours in the map have like angles round a loop."""
    return bool(np.cos(angles[neighbors_in(plane)] - angles[:, None]).mean() >= _MIN_AGREEMENT)


def is_ring(plane: Floats, angles: Floats) -> bool:
    """Whether rising angles lead round an empty middle, with no long jump on the way."""
    _, sectors = np.unique(np.floor(angles / (2 * np.pi) % 1 * _N_SECTORS), return_inverse=True)
    rim = np.array([np.median(plane[sectors == s], axis=0) for s in range(sectors.max() + 1)])
    steps = np.linalg.norm(rim - np.roll(rim, 1, axis=0), axis=1)
    reach, rim_reach = (np.linalg.norm(p - rim.mean(axis=0), axis=1) for p in (plane, rim))
    inside = reach < _MIN_HOLLOW * rim_reach[sectors]
    return bool(steps.max() < _MAX_JUMP * steps.sum() and inside.mean() < 0.05)


def stands_apart(piece: Floats, others: Floats) -> bool:
    """Whether the gap round a piece is more than a crack: a third of the piece's radius."""
    gaps = np.sort(metric_space(others).query(piece, 1).distances.ravel())
    return bool(3 * gaps[:3].max() > np.sqrt(piece.var(axis=0).sum()))
