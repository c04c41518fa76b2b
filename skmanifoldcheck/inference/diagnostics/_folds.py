"""Whether a map lays separate layers of the data on top of each other.

A projection of a filled shape may pile rows deep, but leaves no empty space among those at one
spot. Layers do. Rows must come in random order, as only the first are probed.
"""

import numpy as np
from scipy.spatial import KDTree

from skmanifoldcheck._validation import Floats, Indices
from skmanifoldcheck.dimension import compute_spectrum
from skmanifoldcheck.distances import metric_space

MAX_PROBES = 600
N_PAIRED = 5  # neighbours in the map that each probed row is paired with
_DEPTH_STRETCH = 2  # parts thin layers on few rows; a filled cloud stays filled
_FAR = 3  # times the reach of their own neighbours: rows this far apart share none
_SPOT = 32  # rows at one spot of the map: enough to see two layers, and still local
_BANKS = (4, 8, 14)  # rows on either side of a gap whose spacing it is compared with
_CHANCE = 5e-4  # of such a gap among evenly scattered rows
_APART = 0.84  # of the variance, between two layers; the halves of an even spread have 0.75
_MIN_DEPTH = 0.15  # of a spot's variance in the data; less is noise
_N_AGREEING = 5  # of three times as many spots around: chance gaps are scattered, layers are not


def hollow_pairs(points: Floats, plane: Floats, linear: bool) -> Indices:
    """The map's neighbours that have empty space between them in the data.

    This finds thin layers, however many. Those under a flat map are also sought in the three
    leading components at a common scale.
    """
    if len(points) <= 2 * N_PAIRED:
        return np.zeros((0, 2), dtype=np.intp)
    views = [(points, plane, linear)]
    if plane.shape[1] == 2 and (spectrum := compute_spectrum(points)).numerical_rank > 2:
        solid = spectrum.project(points, 3) / spectrum.singular_values[:3]
        views.append((solid * [1, 1, _DEPTH_STRETCH], whitened(plane), True))
    return max((_hollow_pairs(*view) for view in views), key=len)


def _hollow_pairs(points: Floats, plane: Floats, linear: bool) -> Indices:
    """Pairs whose midpoint is far from all other rows, or among rows that are drawn elsewhere."""
    tree, space = KDTree(plane), metric_space(points)
    near = tree.query(plane[:MAX_PROBES], N_PAIRED + 1)[1]
    pairs = np.c_[np.repeat(near[:, 0], N_PAIRED), near[:, 1:].ravel()]
    ends, places = np.unique(pairs, return_inverse=True)
    own = space.query(points[ends], N_PAIRED + 1)
    reach = own.distances[:, -1][places].max(axis=1)
    lengths = np.linalg.norm(points[pairs[:, 0]] - points[pairs[:, 1]], axis=1)
    # A midpoint's clearance is at most the pair's length, or a neighbour would be nearer.
    is_long = lengths > reach
    if not is_long.any():
        return pairs[is_long]
    pairs, places, reach, lengths = (a[is_long] for a in (pairs, places, reach, lengths))
    nearest, distances = space.query(points[pairs].mean(axis=1), 3)
    is_other = (nearest != pairs[:, :1]) & (nearest != pairs[:, 1:])
    is_hollow = np.where(is_other, distances, np.inf).min(axis=1) > reach
    if not linear:
        spot = tree.query(plane[ends], [min(_SPOT, len(plane) // 3)])[0]
        # A row that has left its own neighbours behind is a stray, and no layer.
        is_home = np.linalg.norm(plane[own.indices] - plane[ends, None], axis=2) <= spot
        is_layer = (is_home[:, 1:].mean(axis=1) > 0.5)[places].all(axis=1)
        away = np.linalg.norm(plane[nearest] - plane[pairs[:, :1]], axis=2) > spot[places[:, 0]]
        is_hollow |= is_layer & away.all(axis=1) & (lengths > _FAR * reach)
    return pairs[is_hollow]


def whitened(plane: Floats) -> Floats:
    """A map with the same spread in every direction, as it looks when it fills a square."""
    spectrum = compute_spectrum(plane)
    rank = spectrum.numerical_rank
    return spectrum.project(plane, rank) / spectrum.singular_values[:rank]


def layered_spots(points: Floats, smooth: Floats, plane: Floats) -> Indices:
    """The rows of each spot of the map that holds two mingled layers.

    This finds thick layers, and those in many noisy columns, where no midpoint is empty.
    ``smooth`` holds the mean of each point's neighbours.
    """
    size = min(_SPOT, len(plane) // 3)
    if size < 2 * min(_BANKS) + 2:
        return np.zeros((0, 2), dtype=np.intp)
    spots = KDTree(plane).query(plane[:MAX_PROBES], size)[1]
    places, offsets = (a - a.mean(axis=1, keepdims=True) for a in (plane[spots], smooth[spots]))
    depths = _depths(offsets, places)
    chance, is_above = _widest_gap(depths)
    direction = depths[:, None] @ offsets
    is_deep = (direction**2).sum(axis=(1, 2)) > _MIN_DEPTH * (offsets**2).sum(axis=(1, 2))
    # Smoothing also draws evenly spread rows into clumps, so the rows themselves must agree.
    is_deep &= _share_between((points[spots] @ direction.mT)[..., 0], is_above) > _APART
    layered = (chance < _CHANCE) & is_deep & _are_mingled(places, is_above)
    probes = plane[: len(spots)]
    around = KDTree(probes).query(probes, min(_N_AGREEING * 3, len(probes)))[1]
    layered &= layered[around].sum(axis=1) >= _N_AGREEING
    return spots[layered]


def _depths(offsets: Floats, places: Floats) -> Floats:
    """In each spot, the leading component of what the map does not explain, at unit length."""
    tiny = np.finfo(float).tiny
    axes = np.linalg.qr(places)[0]
    residuals = offsets - axes @ (axes.mT @ offsets)
    gram = residuals @ residuals.mT
    for _ in range(4):  # the 16th power, which leaves little but the leading component
        gram /= np.trace(gram, axis1=1, axis2=2)[:, None, None] + tiny
        gram = gram @ gram
    depths = gram[np.arange(len(gram)), np.einsum("sii->si", gram).argmax(axis=1)]
    return depths / (np.linalg.norm(depths, axis=1, keepdims=True) + tiny)


def _widest_gap(depths: Floats) -> tuple[Floats, np.ndarray]:
    """The chance of each spot's most telling gap, and which of its rows lie above that gap.

    Of m + 1 spacings between evenly scattered rows, one takes a share t of their sum or more with
    the chance (1 - t) ** m.
    """
    ranked, size = np.sort(depths, axis=1), depths.shape[1]
    below = np.arange(min(_BANKS), size - 1 - min(_BANKS))
    widths = ranked[:, below + 1] - ranked[:, below]
    chances = np.ones_like(widths)
    for bank in _BANKS:
        low, high = np.maximum(below - bank, 0), np.minimum(below + 1 + bank, size - 1)
        spans = ranked[:, high] - ranked[:, low] + 1e-6
        chances = np.minimum(chances, (1 - widths / spans) ** (high - low - 1))
    cuts = np.take_along_axis(ranked, below[chances.argmin(axis=1), None], axis=1)
    return chances.min(axis=1), depths > cuts


def _share_between(values: Floats, is_above: np.ndarray) -> Floats:
    """The share of each spot's variance that lies between its two sides."""
    values, sides = (a - a.mean(axis=1, keepdims=True) for a in (values, is_above))
    norms = (values**2).sum(axis=1) * (sides**2).sum(axis=1)
    return (values * sides).sum(axis=1) ** 2 / (norms + np.finfo(float).tiny)


def _are_mingled(places: Floats, is_above: np.ndarray) -> np.ndarray:
    """Whether a row's nearest in the map is of the other layer, half as often as by chance."""
    lengths = (places**2).sum(axis=2)
    squares = lengths[:, None] - 2 * places @ places.mT
    np.einsum("sii->si", squares)[:] = np.inf
    nearest = np.take_along_axis(is_above, squares.argmin(axis=2), axis=1)
    share = is_above.mean(axis=1)
    return (nearest != is_above).mean(axis=1) >= share * (1 - share)
