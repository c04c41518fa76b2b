"""The evidence for a valley between two neighbouring cells of rows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import pdist
from scipy.special import xlogy

from skmanifoldcheck._validation import Floats

DEPTH = 1 / 3  # a valley holds at most this share of the rows in as wide a window on each side
MIN_ROWS = 8  # fewer rows than this are outliers and no cluster
_SURE = 3.0
_DEPTH2 = 0.4
_SHALLOW = 1 / 2  # rows that are this densely packed, against those of a flank, form a bridge
_MAX_PAIRED = 250  # rows of a window whose distances are taken

# The line from the middle of one cell to that of the other is 16 bins, with as many beyond each.
_BINS = 16
_WIDTHS = np.array([1, 2, 3, 4, 6, 8, 11, 14])
_STARTS = np.arange(3 * _BINS + 1)
_ENDS = np.minimum(_STARTS + _WIDTHS[:, None], 3 * _BINS)
_BACK = np.maximum(_STARTS - _WIDTHS[:, None], 0)
_KIND, _START = np.nonzero((_WIDTHS[:, None] >= 4) & (_STARTS > _BINS) & (_ENDS < 2 * _BINS))
_END = _ENDS[_KIND, _START]


class Line(NamedTuple):
    """An affine function that is 0 in the middle of one cell and 1 in that of another."""

    slope: Floats
    offset: float


class Valley(NamedTuple):
    """A log likelihood ratio, and the intervals of the valley and of its two flanks."""

    evidence: float
    windows: Floats


def discriminant(points: Floats, second: np.ndarray, fitted: np.ndarray) -> tuple[Line, Floats]:
    """The line that best parts two cells, and the position of each row along it.

    The line is a ridge regression on the ``fitted`` rows. Each of those is placed by the fit
    without it, since in many dimensions a line can part any rows that it has seen.
    """
    known, side = points[fitted], second[fitted]
    n_rows, n_columns = known.shape
    origin, target = known.mean(axis=0), side - side.mean()
    known -= origin
    scatter, pull = known.T @ known, target @ known
    within = scatter.trace() - pull @ pull / (target @ target)
    scatter.flat[:: n_columns + 1] += max(within / n_rows, 1e-9 * scatter.trace())
    solved = known @ np.linalg.inv(scatter)
    slope = target @ solved
    leverage = np.einsum("ij,ij->i", solved, known)
    positions = (points - origin) @ slope
    positions[fitted] = (positions[fitted] - leverage * target) / (1 - leverage)
    low, high = _middle(positions[fitted & ~second]), _middle(positions[fitted & second])
    length = high - low if high > low else np.inf
    return Line(slope / length, -(origin @ slope + low) / length), (positions - low) / length


def _middle(values: Floats) -> float:
    return np.partition(values, len(values) // 2)[len(values) // 2]


def deepest_valley(positions: Floats) -> Valley | None:
    """The window between 0 and 1 that is most clearly emptier than one on each side of it."""
    bins = np.ceil((positions + 1) * _BINS).clip(0, 3 * _BINS + 1).astype(np.intp)
    below = np.bincount(bins, minlength=3 * _BINS + 1).cumsum()
    ahead, behind = below[_ENDS] - below[_STARTS], below[_STARTS] - below[_BACK]
    left = np.maximum.accumulate(behind, axis=1)
    right = np.maximum.accumulate(ahead[:, ::-1], axis=1)[:, ::-1]
    inside, flank = ahead[_KIND, _START], np.minimum(left[_KIND, _START], right[_KIND, _END])
    deep = np.flatnonzero((inside <= DEPTH * flank) & (flank >= MIN_ROWS))
    if deep.size == 0:
        return None
    kind, start, end = _KIND[deep], _START[deep], _END[deep]
    flanks = np.stack([left[:, start], right[:, end]])
    share = _WIDTHS[kind] / (_WIDTHS[kind] + _WIDTHS[:, None])
    evidence = _log_likelihood_ratio(inside[deep], flanks, share).max(axis=1).min(axis=0)
    best = evidence.argmax()
    kind, start, end, width = kind[best], start[best], end[best], _WIDTHS[kind[best]]
    first = behind[kind, : start + 1].argmax() - width
    last = end + ahead[kind, end:].argmax()
    windows = np.add.outer([start, first, last], [0, width]) / _BINS - 1
    return Valley(float(evidence[best]), windows)


def _log_likelihood_ratio(inside: np.ndarray, flank: np.ndarray, share: Floats) -> Floats:
    """Against even density, where the valley takes up ``share`` of both windows' width."""
    total = inside + flank + 1e-12
    ratio = xlogy(inside, inside / (share * total)) + xlogy(flank, flank / ((1 - share) * total))
    return np.where(inside < share * total, ratio, 0.0)


def is_deep(valley: Valley, positions: Floats, views: Sequence[Floats]) -> bool:
    """Whether the valley is one of density, and not only a narrow part of the shape.

    Seen from the side, a ring or a fold has few rows in its middle, but they lie as close
    together as any. So the valley's count is scaled by how much narrower the shape is there.
    """
    (start, end), left, right = valley.windows
    along = positions - positions.mean()
    n_inside = np.sum((positions > start) & (positions <= end))
    for points in views:
        sideways = points - np.outer(along, along @ points / (along @ along))
        for (low, high), approach in ((left, (left[1], end)), (right, (start, right[0]))):
            flank = np.flatnonzero((positions > low) & (positions <= high))
            slope = np.flatnonzero((positions > approach[0]) & (positions <= approach[1]))
            factor = _narrowing(sideways, positions, slope, flank, end - start) if n_inside else 1.0
            share = _SHALLOW / (_SHALLOW + factor)
            if (
                factor * n_inside > _DEPTH2 * len(flank)
                or _log_likelihood_ratio(n_inside, len(flank), share) < _SURE
            ):
                return False
    return True


def _narrowing(
    sideways: Floats, positions: Floats, slope: np.ndarray, flank: np.ndarray, width: float
) -> float:
    """How many times likelier two rows abreast are to be close on the slope than in the flank."""
    slope, flank = (rows[:: 1 + len(rows) // _MAX_PAIRED] for rows in (slope, flank))
    gaps, share = pdist(sideways[flank]), 2.5 / len(flank)
    rank = int(share * len(gaps))
    radius = np.partition(gaps, rank)[rank]
    close = pdist(sideways[slope])[pdist(positions[slope, None]) < width] < radius
    return max(1.0, (close.sum() + 3) / (share * len(close) + 3))
