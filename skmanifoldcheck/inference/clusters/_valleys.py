"""Placing rows along a discriminant, and finding the deepest valley on it."""

from typing import NamedTuple

import numpy as np
from scipy.special import exprel

from skmanifoldcheck._validation import Floats, Indices
from skmanifoldcheck.distances import squared_distances
from skmanifoldcheck.inference._density import NEGLIGIBLE, DensityRatio, density_ratio, dip_pvalues

SHRINKAGE = 0.05  # of a typical variance, added to each; less lets a bend pass for a step

# Windows, in eighths of the way from the middle of a border to a group's median.
N_BINS = 8
_VALLEYS = np.array(
    [(start, start + width) for width in (3, 4, 6, 8, 11) for start in range(-6, 7 - width)]
)
_RIGHT = np.array([(start, start + width) for width in (4, 6, 8) for start in (2, 4, 6)])
_PEAKS = np.array([-_RIGHT[:, ::-1], _RIGHT])
# By side, valley and peak: whether the two are disjoint, and the ratio of their widths.
_DISJOINT = np.array([_PEAKS[0, :, 1] <= _VALLEYS[:, :1], _PEAKS[1, :, 0] >= _VALLEYS[:, 1:]])
_WIDTH_RATIOS = np.diff(_VALLEYS) / np.diff(_RIGHT).T


class Valley(NamedTuple):
    """A window between two peaks, with the counts that `density_ratio` needs."""

    pvalue: float  # corrected for the search
    window: Floats
    inside: float
    beside: Floats
    exposure: Floats
    allowance: float  # the ratio that is tested in place of 1

    @property
    def multiplicity(self) -> float:
        """The factor by which the search has raised the p-value."""
        raw = dip_pvalues(self.inside, self.beside, self.exposure * self.allowance).max()
        return max(1.0, self.pvalue / max(float(raw), 1e-300))

    def estimate(self, alpha: float) -> DensityRatio:
        """The window was chosen for being low, so only the upper end pays for the search."""
        counts = self.inside, self.beside, self.exposure
        ratio, low, _, _ = density_ratio(*counts, level=alpha)
        high = density_ratio(*counts, level=alpha / self.multiplicity).high
        return DensityRatio(ratio, low, high, self.pvalue)

    def recurs(self, alpha: float, n_resamples: int, rng: np.random.Generator) -> np.ndarray:
        """Whether it is shown again, in each Poisson bootstrap of the rows."""
        inside = rng.poisson(self.inside, (n_resamples, 1))
        beside = rng.poisson(self.beside, (n_resamples, len(self.beside)))
        exposure = self.exposure * self.allowance
        shown = dip_pvalues(inside, beside, exposure) * self.multiplicity <= alpha
        return np.asarray((shown & (inside <= NEGLIGIBLE * exposure * beside)).all(axis=1))


def discriminant_scores(points: Floats, first: Indices, second: Indices, curved: bool) -> Floats:
    """Every row's signed distance from the border of two groups, in their standard deviations.

    The border is a plane, from a ridge regression of the group on the coordinates; or if ``curved``
    a sphere, from one on their squared length too. A row of either group is placed by the fit that
    leaves it out, since in many columns a plane can part any rows that it has seen. The second
    group's side is positive. Distance from a sphere is measured in volume, or a sparse halo
    would show a peak.
    """
    rows = np.concatenate([first, second])
    side = np.repeat([0, 1], [len(first), len(second)])
    offsets = points[rows]
    center = offsets.mean(axis=0)
    offsets -= center
    squares = np.einsum("ij,ij->i", offsets, offsets)
    square = squares.mean() or 1.0
    known = np.column_stack([offsets, curved * (squares - square) / np.sqrt(square)])
    target = side - side.mean()
    scatter, pull = known.T @ known, target @ known
    within = scatter - np.outer(pull, pull) / (target @ target)
    total = within.trace() + 1e-9 * square * len(rows)
    # A bend hides in directions of little variance, so a sphere's ridge is set by the large ones.
    typical = np.sum(within**2) / total if curved else total / len(within)
    ridge = total / len(rows) + SHRINKAGE * typical
    solved = known @ np.linalg.inv(scatter + ridge * np.eye(len(scatter)))
    weights, leverage = target @ solved, np.einsum("ij,ij->i", solved, known)
    slope, bend = weights[:-1], weights[-1] / np.sqrt(square)
    heights = points @ slope - center @ slope
    if curved:
        heights += bend * squared_distances(center[None], points)[0]
    heights[rows] = (known @ weights - leverage * target) / (1 - leverage) + bend * square

    if curved:
        # Shells grow with their radius, in as many dimensions as the rows fill.
        dimension = total / max(typical, total / len(within))
        heights = _volumes(heights, slope @ slope, bend, rows, dimension)
    own, medians = heights[rows], np.array([_median(heights[g]) for g in (first, second)])
    border = np.partition(own, [len(first) - 1, len(first)])[len(first) - 1 :][:2].mean()
    return (heights - border) / (np.sqrt(np.mean((own - medians[side]) ** 2)) or 1.0)


def _volumes(heights: Floats, slope: float, bend: float, rows: Indices, dimension: float) -> Floats:
    """The volume inside each level of a quadratic, from that of the median row, up to a factor."""
    heights = heights - (middle := _median(heights[rows]))
    # The squared radius is linear in the height, and the volume is a power of it.
    growth = 4 * bend / max(slope + 4 * bend * middle, 1e-100)
    logs = np.log((1 + growth * heights).clip(1e-9, 1e3))
    return heights * exprel(logs * dimension / 2) / exprel(logs)


def rescaled(scores: Floats, first: Indices, second: Indices) -> Floats:
    """The scores with two groups' medians at -1 and 1, or nearer if they all but coincide."""
    low, high = _median(scores[first]), _median(scores[second])
    return (2 * scores - low - high) / max(high - low, 1.0)


def deepest_valley(
    scores: Floats, n_places: float, breadth: float = 1.0, allowance: float = 1.0
) -> Valley:
    """Test each window between -1 and 1 against windows on both sides of it.

    The harmonic mean p-value corrects for the windows, and Bonferroni for the ``n_places`` at which
    the border might have been drawn. ``breadth`` is the valley's cross-section over the peaks'.
    """
    below = np.searchsorted(np.sort(scores), np.arange(-2 * N_BINS, 2 * N_BINS + 1) / N_BINS)
    inside, beside, exposure = np.broadcast_arrays(
        np.diff(below[_VALLEYS + 2 * N_BINS]),
        np.diff(below[_PEAKS + 2 * N_BINS]).transpose(0, 2, 1),
        _WIDTH_RATIOS * breadth,
    )
    ratios = np.where(_DISJOINT, (inside + 1e-9) / (exposure * beside + 1e-12), np.inf)
    deep = ratios <= min(NEGLIGIBLE, allowance)
    deep &= deep.any(axis=2, keepdims=True).all(axis=0)
    pvalues = np.ones(deep.shape)
    pvalues[deep] = dip_pvalues(inside[deep], beside[deep], exposure[deep] * allowance)
    by_window = _harmonic_mean(pvalues, _DISJOINT.sum(axis=2)).max(axis=0)
    window = np.lexsort([ratios.min(axis=2).max(axis=0), by_window])[0]
    chosen = [0, 1], window, np.lexsort([ratios[:, window], pvalues[:, window]])[:, 0]
    pvalue = min(1.0, float(_harmonic_mean(by_window, len(by_window))) * n_places)
    span = _VALLEYS[window] / N_BINS
    return Valley(pvalue, span, inside[0, window, 0], beside[chosen], exposure[chosen], allowance)


def _harmonic_mean(pvalues: Floats, n_tests: Indices | int) -> Floats:
    """Along the last axis; a p-value of 1 stands for a test that was not worth making.

    The plain mean is too small unless it is near 0, so it is taken as the odds.
    """
    weights = np.where(pvalues < 1, 1 / pvalues.clip(1e-300), 0).sum(axis=-1)
    return n_tests / np.maximum(weights - n_tests, n_tests)


def _median(values: Floats) -> float:
    return float(np.partition(values, len(values) // 2)[len(values) // 2])
