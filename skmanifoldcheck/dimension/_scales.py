"""Local PCA over growing neighbourhoods, and the dimension that its spectra show."""

from typing import NamedTuple

import numpy as np

from skmanifoldcheck._validation import Floats, Indices
from skmanifoldcheck.dimension._distinct import evenly_spaced

_N_CENTERS = 64
_SMALLEST = 6
# The rim of a filled shape makes one variance up to about twice the next; a gap is wider.
_GAP = 2.5
# Along a curve the leading variance doubles from one size to the next, and elsewhere grows less.
# One whose variance triples has reached from one cluster into another.
_JUMP = 3.0
# Tangent directions have about equal variance: the first at most this many times the last.
_MAX_SPREAD = 10.0
# A round blob spreads over more than this share of the axes, and a drowned manifold over less.
_FULL = 0.93


class ScaleCurve(NamedTuple):
    """For each neighbourhood size: the typical local spectrum and what it shows."""

    sizes: Indices
    spectra: Floats
    dimensions: Floats
    gaps: Floats  # the drop after the dimension, or 0 where the spectrum has no gap


def scale_curve(points: Floats) -> ScaleCurve:
    """Read the local spectra of distinct points, up to a third of them or the nearest gap."""
    largest = max(len(points) / 3, min(len(points), _SMALLEST))
    steps = np.arange(1 + max(0, int(2 * np.log2(largest / _SMALLEST))))
    sizes = np.unique(np.round(largest / np.sqrt(2) ** steps)).astype(np.intp)
    centers = spread_centers(points, _N_CENTERS)
    variances = np.array([_nested_variances(points - center, sizes) for center in centers])

    jumps = variances[:, 1:, 0] / variances[:, :-1, 0] > _beyond_chance(_JUMP, sizes[:-1])
    n_whole = 1 + np.sum(np.logical_or.accumulate(jumps, axis=1).mean(axis=0) < 0.25)
    sizes, spectra = sizes[:n_whole], _shares(np.median(_shares(variances[:, :n_whole]), axis=0))
    return ScaleCurve(sizes, spectra, *read_spectra(spectra, sizes))


def spread_centers(points: Floats, at_most: int) -> Floats:
    """Some of the points, at even quantiles of the first axis."""
    return points[np.argsort(points[:, 0])[evenly_spaced(len(points), at_most)]]


def clearest_scale(curve: ScaleCurve) -> int | None:
    """The widest gap, among those that no smaller size has bettered with a lower dimension.

    Noise raises the dimension at small sizes and curvature at large ones.
    """
    if not curve.gaps.any():
        return None
    dimensions = np.where(curve.gaps > 0, curve.dimensions, np.inf)
    return int(np.argmax(curve.gaps * (dimensions == np.minimum.accumulate(dimensions))))


def fills_its_axes(curve: ScaleCurve) -> bool:
    """Whether no size has a gap, and the largest spreads about evenly over every axis."""
    return bool(not curve.gaps.any() and curve.dimensions[-1] > _FULL * curve.spectra.shape[1])


def neighborhood_spectra(neighborhoods: Floats) -> Floats:
    """The shares of variance of each set of points in an array (n_sets, size, n_columns)."""
    offsets = neighborhoods - neighborhoods.mean(axis=1, keepdims=True)
    return _shares(_falling_eigenvalues(offsets.mT @ offsets))


def read_spectra(spectra: Floats, sizes: Indices) -> tuple[Floats, Floats]:
    """The dimension and the gap of each spectrum, given the number of points behind it.

    The dimension is the place of the first gap, or else the participation ratio.
    """
    upper, lower = spectra[:, :-1], spectra[:, 1:]
    drops = upper / np.maximum(lower, 1e-12)
    places, k = np.arange(1, spectra.shape[1]), sizes[:, None]
    is_gap = (
        (drops >= _beyond_chance(_GAP, k))
        & (3 * places <= k)
        & (spectra[:, :1] <= _MAX_SPREAD * upper)
    )
    first_gap = is_gap & (is_gap.cumsum(axis=1) == 1)
    # Sampling adds about 1 / size to the sum of squared shares.
    squares = np.sum(spectra**2, axis=1)
    ratios = 1 / np.maximum(squares - (1 - squares) / sizes, 1 / spectra.shape[1])
    dimensions = np.where(first_gap.any(axis=1), first_gap @ places, np.minimum(ratios, sizes - 1))
    return dimensions, np.sum(drops * first_gap, axis=1)


def _beyond_chance(ratio: float, sizes: Indices) -> Floats:
    """A ratio of variances, raised by what so few points give by chance."""
    return ratio + 100 / sizes**2


def _nested_variances(offsets: Floats, sizes: Indices) -> Floats:
    """The principal variances of the points nearest to the origin, for each number of them."""
    nearest = offsets[np.argsort(np.vecdot(offsets, offsets))[: sizes[-1]]]
    shells = np.split(nearest, sizes[:-1])
    products = np.cumsum([shell.T @ shell for shell in shells], axis=0) / sizes[:, None, None]
    means = nearest.cumsum(axis=0)[sizes - 1] / sizes[:, None]
    return _falling_eigenvalues(products - means[:, :, None] * means[:, None, :])


def _falling_eigenvalues(covariances: Floats) -> Floats:
    return np.linalg.eigvalsh(covariances)[..., ::-1].clip(np.finfo(np.float64).tiny)


def _shares(variances: Floats) -> Floats:
    return variances / variances.sum(axis=-1, keepdims=True)
