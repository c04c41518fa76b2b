"""Dimensions from the radii at which a row meets its first, second, ... neighbours."""

import numpy as np

from skmanifoldcheck._validation import Floats

# Radii this close are one shell of a lattice; one this much shorter than the next is a repeat.
_TIE = 1e-6
# On random rows log(r2 / r1) is about 0.46 times log(r8 / r2), whatever the dimension.
REGULARITY_NEIGHBORS = 8
_REGULAR_RATIO = 0.18


def without_self(distances: Floats) -> Floats:
    """Drop each row's first distance if it is to the row itself, and else its last."""
    is_own = distances[:, :1] <= _TIE * distances[:, 1:2]
    return np.where(is_own, distances[:, 1:], distances[:, :-1])


def without_twins(radii: Floats) -> Floats:
    """Leave out rows that have a twin at or next to distance 0, if others remain."""
    for floor in _TIE, 0:
        apart = radii[radii[:, 0] > floor * radii[:, 1]]
        if len(apart) >= 2:
            return apart
    raise ValueError("Nearly every row is at distance 0 from another; drop the repeats.")


def are_regular(radii: Floats) -> bool:
    """Whether the rows are spaced far too evenly to be a random sample, as on a lattice."""
    first, second, last = np.log(radii[:, [0, 1, min(REGULARITY_NEIGHBORS, radii.shape[1]) - 1]]).T
    return bool(np.median(second - first) <= _REGULAR_RATIO * np.median(last - second) + _TIE)


def two_nn_slope(radii: Floats, discard_fraction: float) -> float:
    """The slope through the origin of -log(1 - F) on log(r2 / r1), F being its distribution."""
    n = len(radii)
    kept = int(np.clip(n * (1 - discard_fraction), 1, n - 1))
    x = np.sort(np.log(radii[:, 1] / radii[:, 0]))[:kept]
    y = -np.log1p(-np.arange(1, kept + 1) / n)
    return float(x @ y / (x @ x))


def mean_log_ratio(radii: Floats) -> Floats:
    """Each row's mean of log(r_k / r_j) over j < k: the inverse of its likeliest dimension."""
    inner, outer = radii[:, :-1], radii[:, -1:]
    apart = inner > 0
    logs = np.log(np.divide(outer, inner, out=np.ones_like(inner), where=apart))
    return logs.sum(axis=1) / apart.sum(axis=1).clip(1)


def inverse_growth(radii: Floats) -> Floats:
    """Each row's slope of log radius on log count: the inverse of a lattice's dimension.

    A ball holds its centre and half of the shell on its surface. The outermost shell may be
    incomplete, so it is left out; a row with under two other shells gets 0.
    """
    n, k = radii.shape
    opens = np.c_[np.ones(n, dtype=bool), radii[:, 1:] > radii[:, :-1] * (1 + _TIE)]
    shells = opens.cumsum().reshape(n, k) - 1
    counts = np.bincount(shells.ravel(), np.tile(np.arange(k) + 1.5, n)) / np.bincount(
        shells.ravel()
    )
    used = (shells < shells[:, -1:]) & (radii > 0)
    x, y = np.log(counts[shells]), np.log(radii, out=np.zeros_like(radii), where=used)
    x = used * (x - np.vecdot(used, x)[:, None] / used.sum(axis=1, keepdims=True).clip(1))
    spread = np.vecdot(x, x)
    return np.vecdot(x, y) / np.where(spread > _TIE, spread, np.inf)
