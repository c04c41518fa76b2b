"""Placing the rows of two cells along a ruler, and finding the deepest valley on it."""

from typing import NamedTuple

import numpy as np
from scipy.special import xlogy

from skmanifoldcheck._validation import Floats, Indices

DEPTH = 1 / 3  # a valley holds at most this share of the rows in as wide a window on each side
MIN_ROWS = 8  # fewer rows than this are outliers and no cluster

# From the middle of one cell to that of the other is 16 bins, with as many beyond each.
_BINS = 16
_WIDTHS = np.array([1, 2, 3, 4, 6, 8, 11, 14])
_STARTS = np.arange(3 * _BINS + 1)
_ENDS = np.minimum(_STARTS + _WIDTHS[:, None], 3 * _BINS)
_BACKS = np.maximum(_STARTS - _WIDTHS[:, None], 0)
# A valley lies between the middles and takes up a quarter of the way or more.
_KIND, _START = np.nonzero((_WIDTHS[:, None] >= 4) & (_STARTS > _BINS) & (_ENDS < 2 * _BINS))
_END = _ENDS[_KIND, _START]


class Ruler(NamedTuple):
    """Distance across concentric spheres, which are parallel planes if ``bend`` is 0."""

    origin: Floats
    slope: Floats
    bend: float
    zero: float = 0.0
    unit: float = 1.0

    def __call__(self, points: Floats) -> Floats:
        terms = points - self.origin
        return self.read(terms @ self.slope + self.bend * _squares(terms))

    def read(self, heights: Floats) -> Floats:
        """Positions from values of the quadratic, whose own level sets are unevenly spaced."""
        square = self.slope @ self.slope
        steepness = np.sqrt(square) + np.sqrt(np.maximum(square + 4 * self.bend * heights, 0))
        return (2 * heights / (steepness + 1e-300) - self.zero) / self.unit


class Valley(NamedTuple):
    """A sparse window on a ruler, between two dense ones."""

    window: Floats  # its two ends
    flanks: Floats  # the ends of the fullest window as wide, on each side
    n_inside: int
    n_flanks: Indices  # the rows in each of those
    peaks: Indices  # on each side, the most rows in a window of each width
    ratios: Floats  # the valley's width over each of those widths

    def evidence(self, discount: float = 1.0) -> float:
        """The log likelihood ratio against the weaker flank, or 0 if the valley is shallow.

        ``discount`` is the share of a flank's rows that the valley would hold at even density.
        """
        if not discount or self.n_inside > DEPTH * discount * self.n_flanks.min():
            return 0.0
        ratios = _log_likelihood_ratio(self.n_inside, self.peaks, discount * self.ratios)
        return float(ratios.max(axis=1).min())


def discriminant(points: Floats, second: np.ndarray, fitted: np.ndarray) -> tuple[Ruler, Floats]:
    """A ruler that reads 0 amid one cell and 1 amid the other, and each row's position on it.

    It is a ridge regression on the ``fitted`` rows' coordinates and squared length. Each of
    them is placed by the fit without it, since in many dimensions a plane can part any rows
    that it has seen.
    """
    origin = points[fitted].mean(axis=0)
    squares = _squares(points - origin)
    square = squares[fitted].mean()
    terms = np.column_stack([points - origin, (squares - square) / np.sqrt(square)])
    known, target = terms[fitted], second[fitted] - second[fitted].mean()
    scatter, pull = known.T @ known, target @ known
    total = scatter.trace()
    within = total - pull @ pull / (target @ target)
    scatter.flat[:: len(scatter) + 1] += max(within / len(known), 1e-9 * total)
    solved = known @ np.linalg.inv(scatter)
    weights, leverage = target @ solved, np.einsum("ij,ij->i", solved, known)
    heights = terms @ weights
    heights[fitted] = (heights[fitted] - leverage * target) / (1 - leverage)

    ruler = Ruler(origin, weights[:-1], weights[-1] / np.sqrt(square))
    distances = ruler.read(heights + ruler.bend * square)
    low, high = _middle(distances[fitted & ~second]), _middle(distances[fitted & second])
    unit = high - low if high > low else np.inf
    return ruler._replace(zero=low, unit=unit), (distances - low) / unit


def deepest_valley(positions: Floats) -> Valley | None:
    """The window between 0 and 1 that is most clearly emptier than one on each side of it."""
    bins = np.ceil((positions + 1) * _BINS).clip(0, 3 * _BINS + 1).astype(np.intp)
    below = np.bincount(bins, minlength=3 * _BINS + 1).cumsum()
    ahead, behind = below[_ENDS] - below[_STARTS], below[_STARTS] - below[_BACKS]
    left = np.maximum.accumulate(behind, axis=1)
    right = np.maximum.accumulate(ahead[:, ::-1], axis=1)[:, ::-1]
    inside, flank = ahead[_KIND, _START], np.minimum(left[_KIND, _START], right[_KIND, _END])
    deep = np.flatnonzero((inside <= DEPTH * flank) & (flank >= MIN_ROWS))
    if deep.size == 0:
        return None

    peaks = np.stack([left[:, _START[deep]], right[:, _END[deep]]])
    ratios = _WIDTHS[_KIND[deep]] / _WIDTHS[:, None]
    best = _log_likelihood_ratio(inside[deep], peaks, ratios).max(axis=1).min(axis=0).argmax()
    kind, start, end = _KIND[deep[best]], _START[deep[best]], _END[deep[best]]
    width = _WIDTHS[kind]
    starts = start, behind[kind, : start + 1].argmax() - width, end + ahead[kind, end:].argmax()
    windows = np.add.outer(starts, [0, width]) / _BINS - 1
    peaks = peaks[:, :, best]
    return Valley(
        windows[0], windows[1:], inside[deep[best]], peaks[:, kind], peaks, ratios[:, best]
    )


def _log_likelihood_ratio(inside: Indices | int, flank: Indices, odds: Floats) -> Floats:
    """Of two counts against the given odds, one-sided; ``exp(-ratio)`` bounds the p-value."""
    expected = (inside + flank + 1e-12) / (1 + odds)
    ratio = xlogy(inside, inside / (odds * expected)) + xlogy(flank, flank / expected)
    return np.where(flank > expected, ratio, 0.0)


def _middle(values: Floats) -> float:
    return np.partition(values, len(values) // 2)[len(values) // 2]


def _squares(points: Floats) -> Floats:
    return np.einsum("ij,ij->i", points, points)
