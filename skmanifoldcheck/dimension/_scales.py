"""Local PCA over growing neighbourhoods, and the dimension that its spectra show."""

from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from skmanifoldcheck._rows import sample_rows
from skmanifoldcheck._validation import Floats, Indices

_N_CENTERS = 64
# Among many axes, neighbourhoods differ less and cost more, so fewer are read.
_FEWEST_CENTERS, _CENTERS_TIMES_AXES = 16, 1_024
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
# One neighbourhood confirms a gap if it has this much of it, and about a ball's kurtosis.
_OWN_GAP, _UNEVENNESS = 2.0, 0.08
_CONFIRMING_ROWS, _MOST = 256, 0.6
_ROWS_PER_DIMENSION = 4
_ROUND_OFF = 1e-15  # of the largest variance


class ScaleCurve(NamedTuple):
    """For each neighbourhood size: the typical local spectrum and what it shows."""

    sizes: Indices
    spectra: Floats
    dimensions: Floats
    gaps: Floats  # the drop after the dimension, or 0 where the spectrum has no gap
    nearest: Indices  # for each centre, the rows in order of their distance from it


def scale_curve(points: Floats) -> ScaleCurve:
    """Read the local spectra of distinct points, up to a third of them or the nearest gap."""
    largest = max(len(points) / 3, min(len(points), _SMALLEST))
    steps = np.arange(1 + max(0, int(2 * np.log2(largest / _SMALLEST))))
    sizes = np.unique(np.round(largest / np.sqrt(2) ** steps)).astype(np.intp)
    nearest = _nearest_rows(points, sizes[-1])
    variances = _nested_variances(points, nearest, sizes)

    jumps = variances[:, 1:, 0] / variances[:, :-1, 0] > _beyond_chance(_JUMP, sizes[:-1])
    n_whole = 1 + np.sum(np.logical_or.accumulate(jumps, axis=1).mean(axis=0) < 0.25)
    sizes, spectra = sizes[:n_whole], _shares(np.median(_shares(variances[:, :n_whole]), axis=0))
    return ScaleCurve(sizes, spectra, *read_spectra(spectra, sizes), nearest)


def spread_centers(points: Floats, at_most: int) -> Floats:
    """Some of the points, at even quantiles of the first axis."""
    size = min(len(points), at_most)
    quantiles = (np.arange(size) + 0.5) / size
    return points[np.argsort(points[:, 0])[(quantiles * len(points)).astype(np.intp)]]


def read_curve(points: Floats, curve: ScaleCurve) -> tuple[int, int | None]:
    """The dimension, and the size that shows it, or None if no size clearly does.

    Noise raises the dimension at small sizes and curvature at large ones. So it is that of the
    widest gap, among those that no smaller size has bettered with a lower dimension.
    """
    shared = round(float(_participation_ratios(curve.spectra, curve.sizes)[-1]))
    if not curve.gaps.any():
        return shared, None
    dimensions = np.where(curve.gaps > 0, curve.dimensions, np.inf)
    widths = curve.gaps * (dimensions == np.minimum.accumulate(dimensions))
    dimension = int(dimensions[widths.argmax()])
    places = np.flatnonzero(dimensions == dimension)
    for place in places[np.argsort(-widths[places], kind="stable")]:
        if _is_confirmed(points, curve, place):
            # A gap at one size alone may be chance, and so may one among very few rows.
            is_clear = np.sum(curve.sizes[places] >= _ROWS_PER_DIMENSION * dimension) > 1
            return dimension, int(curve.sizes[place]) if is_clear else None
    return max(dimension, shared), None


def _is_confirmed(points: Floats, curve: ScaleCurve, place: int) -> bool:
    """Whether most neighbourhoods of one size are flat balls of the dimension read there.

    A gap also follows the line between two clusters, the levels of a discrete column, or the
    long axis of a skewed cloud. Only along a manifold do the rows fill those directions evenly.
    """
    size, dimension = curve.sizes[place], int(curve.dimensions[place])
    offsets = _centered(points[curve.nearest[:, sample_rows(size, _CONFIRMING_ROWS)]])
    variances, axes = np.linalg.eigh(offsets.mT @ offsets)
    variances = np.maximum(variances, _ROUND_OFF * variances[:, -1:] + np.finfo(np.float64).tiny)
    tangent = offsets @ (axes[..., -dimension:] / np.sqrt(variances[:, None, -dimension:]))
    # Mardia's kurtosis, over its value in an evenly filled ball.
    kurtosis = offsets.shape[1] * np.sum(np.vecdot(tangent, tangent) ** 2, axis=1)
    kurtosis /= dimension * (dimension + 2) ** 2 / (dimension + 4)
    by_chance = 1 / (dimension * np.sqrt(offsets.shape[1]))
    even = np.abs(kurtosis - 1) <= _UNEVENNESS + by_chance
    flat = variances[:, -dimension] >= _OWN_GAP * variances[:, -dimension - 1]
    return bool(np.mean(even & flat) > _MOST)


def fills_its_axes(curve: ScaleCurve) -> bool:
    """Whether no size has a gap, and the largest spreads about evenly over every axis."""
    return bool(not curve.gaps.any() and curve.dimensions[-1] > _FULL * curve.spectra.shape[1])


def neighborhood_spectra(neighborhoods: Floats) -> Floats:
    """The shares of variance of each set of points in an array (n_sets, size, n_columns)."""
    return _shares(_principal_variances(neighborhoods))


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
    ratios = _participation_ratios(spectra, sizes)
    dimensions = np.where(first_gap.any(axis=1), first_gap @ places, ratios)
    return dimensions, np.sum(drops * first_gap, axis=1)


def _participation_ratios(spectra: Floats, sizes: Indices) -> Floats:
    """The number of directions that share each spectrum's variance."""
    # Sampling adds about 1 / size to the sum of squared shares.
    squares = np.sum(spectra**2, axis=1)
    ratios = 1 / np.maximum(squares - (1 - squares) / sizes, 1 / spectra.shape[1])
    return np.minimum(ratios, sizes - 1)


def _beyond_chance(ratio: float, sizes: Indices) -> Floats:
    """A ratio of variances, raised by what so few points give by chance."""
    return ratio + 100 / sizes**2


def _nearest_rows(points: Floats, size: int) -> Indices:
    n_centers = np.clip(_CENTERS_TIMES_AXES // points.shape[1], _FEWEST_CENTERS, _N_CENTERS)
    squares = cdist(spread_centers(points, n_centers), points, "sqeuclidean")
    return np.argsort(squares, axis=1)[:, :size]


def _nested_variances(points: Floats, nearest: Indices, sizes: Indices) -> Floats:
    """The principal variances of each centre's nearest points, as (n_centers, n_sizes, n_axes)."""
    origins, variances, start = points[nearest[:, :1]], [], 0
    products, sums = np.zeros((len(nearest), 1, 1)), np.zeros((len(nearest), 1, 1))
    for size in sizes:
        if size < points.shape[1]:
            variances.append(_principal_variances(points[nearest[:, :size]]))
            continue
        shell, start = points[nearest[:, start:size]] - origins, size
        products, sums = products + shell.mT @ shell, sums + np.ones((1, shell.shape[1])) @ shell
        variances.append(_falling_eigenvalues((products - sums.mT @ sums / size) / size))
    return np.stack(variances, axis=1)


def _principal_variances(neighborhoods: Floats) -> Floats:
    """Through the smaller of the two Gram matrices of each set of points."""
    offsets, (_, size, n_axes) = _centered(neighborhoods), neighborhoods.shape
    variances = np.full((len(offsets), n_axes), np.finfo(np.float64).tiny)
    gram = offsets @ offsets.mT if size < n_axes else offsets.mT @ offsets
    variances[:, :size] = _falling_eigenvalues(gram / size)
    return variances


def _centered(neighborhoods: Floats) -> Floats:
    return neighborhoods - neighborhoods.mean(axis=1, keepdims=True)


def _falling_eigenvalues(covariances: Floats) -> Floats:
    return np.linalg.eigvalsh(covariances)[..., ::-1].clip(np.finfo(np.float64).tiny)


def _shares(variances: Floats) -> Floats:
    return variances / variances.sum(axis=-1, keepdims=True)
