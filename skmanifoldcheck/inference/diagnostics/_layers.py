"""Whether a map lays separate layers of the data on top of each other.

A projection of a filled shape may pile rows deep, but what lies between two rows at one spot is
drawn at that spot too. Between two layers lies empty space, or a crease that is drawn elsewhere.
Rows must come in random order, as only the first are probed.
"""

import numpy as np
from scipy.spatial import KDTree

from skmanifoldcheck._validation import Floats, Indices
from skmanifoldcheck.dimension import compute_spectrum
from skmanifoldcheck.distances import metric_space
from skmanifoldcheck.embedding.islands import Mask
from skmanifoldcheck.inference.diagnostics._picture import whitened

MAX_PROBES = 600
N_PAIRED = 5  # neighbours in the map that each probed row is paired with
_DEPTH_STRETCH = 2  # parts thin layers on few rows; a filled cloud stays filled
MAX_CREASE_ROWS = 1200  # among more, a spot is so small that a slight bend would pass for a crease
_MAX_SPOTS = 300
_SPOTS = (12, 30)  # rows at one spot of the map: few suit a small fold, and more a noisy one
_N_WITNESSES = 8  # the rows nearest to a place in the data, which say where it is drawn
_POOLED = 8  # spots side by side: a crease shows in all, and in one direction
_MINGLED = 0.2  # of the neighbours are of the other layer; side by side, fewer are
_FILLED = 0.2  # about what a filled shape scores; a clean crease scores 1.5
# Among 100 rows, and for each doubling: a longer table has more spots for chance to show at.
_CREASED, _PER_DOUBLING = 0.66, 0.062
_TINY = np.finfo(float).tiny


def hollow_pairs(points: Floats, plane: Floats) -> Indices:
    """The map's neighbours that have empty space between them in the data.

    This finds thin layers, however many. Those under a flat map are also sought in the three
    leading components at a common scale, where noise in other columns does not fill the space.
    """
    if len(points) <= 2 * N_PAIRED:
        return np.zeros((0, 2), dtype=np.intp)
    views = [(points, plane)]
    if plane.shape[1] == 2 and (spectrum := compute_spectrum(points)).numerical_rank > 2:
        solid = spectrum.project(points, 3) / spectrum.singular_values[:3]
        views.append((solid * [1, 1, _DEPTH_STRETCH], whitened(plane)))
    return max((_hollow_pairs(*view) for view in views), key=len)


def near_pairs(plane: Floats, n_probes: int) -> Indices:
    """Each of the first rows, with each of its nearest in the map."""
    near = KDTree(plane).query(plane[:n_probes], min(N_PAIRED + 1, len(plane)))[1]
    return np.c_[np.repeat(near[:, 0], near.shape[1] - 1), near[:, 1:].ravel()]


def _hollow_pairs(points: Floats, plane: Floats) -> Indices:
    """Pairs whose midpoint is farther from all other rows than their own neighbours are."""
    space, pairs = metric_space(points), near_pairs(plane, MAX_PROBES)
    ends, places = np.unique(pairs, return_inverse=True)
    reach = space.query(points[ends], N_PAIRED + 1).distances[:, -1][places].max(axis=1)
    # A midpoint's clearance is at most the pair's length, or a neighbour would be nearer.
    is_long = np.linalg.norm(points[pairs[:, 0]] - points[pairs[:, 1]], axis=1) > reach
    pairs, reach = pairs[is_long], reach[is_long]
    if not len(pairs):
        return pairs
    nearest, distances = space.query(points[pairs].mean(axis=1), 3)
    is_other = (nearest != pairs[:, :1]) & (nearest != pairs[:, 1:])
    return pairs[np.where(is_other, distances, np.inf).min(axis=1) > reach]


def creased_pairs(points: Floats, smooth: Floats, plane: Floats, pairs: Indices) -> Indices:
    """The ``pairs`` in two layers that meet, in the data, at rows that are drawn elsewhere.

    No space need be empty, so this finds a noisy cluster that is folded on itself. ``smooth`` holds
    the mean of each point's neighbours.
    """
    if len(plane) < 4 * _N_WITNESSES:
        return np.zeros((0, 2), dtype=np.intp)
    sizes = np.unique(np.minimum(_SPOTS, len(plane) // 4))
    return pairs[np.any([_are_creased(points, smooth, plane, pairs, size) for size in sizes], 0)]


def _are_creased(points: Floats, smooth: Floats, plane: Floats, pairs: Indices, size: int) -> Mask:
    probes = plane[:_MAX_SPOTS]
    distances, spots = KDTree(plane).query(probes, size)
    centers = plane[spots].mean(axis=1, keepdims=True)
    depths = _depths(smooth[spots], plane[spots] - centers)
    weights = np.stack([depths, -depths], axis=1).clip(_TINY)
    layers = weights / weights.sum(axis=2, keepdims=True) @ points[spots]
    heights = _heights(points[spots], layers)

    sides = np.zeros((len(spots), len(plane)), dtype=np.int8)
    np.put_along_axis(sides, spots, np.sign(heights), axis=1)
    alike = sides[:, pairs[:, 0]] * sides[:, pairs[:, 1]]
    are_mingled = np.sum(alike < 0, axis=1) > _MINGLED * np.count_nonzero(alike, axis=1)

    space = metric_space(points)
    top, bottom, middle = (
        plane[space.query(place, _N_WITNESSES).indices] - centers
        for place in (layers[:, 0], layers[:, 1], layers.mean(axis=1))
    )
    # Beyond the spot, a row gives only its direction, so that no far stray outweighs the others.
    lengths = np.maximum(np.linalg.norm(middle, axis=2), distances[:, -1:])
    ways = (middle / (lengths[..., None] + _TINY)).mean(axis=1, keepdims=True)
    ahead = middle @ ways.mT > ways @ np.concatenate([top, bottom], axis=1).mT  # Mann-Whitney
    # A map that only bends a filled shape draws part of its middle at the spot itself.
    scores = ahead.mean(axis=(1, 2)) - np.mean(np.abs(heights) < 0.5, axis=1)

    around = KDTree(probes).query(probes, _POOLED)[1]
    agreed = np.linalg.norm((ways[:, 0] * are_mingled[:, None])[around].mean(axis=1), axis=1)
    scores = np.where(are_mingled, scores, _FILLED)[around].mean(axis=1) + agreed / 2
    is_creased = scores > _CREASED + _PER_DOUBLING * np.log2(len(plane) / 100)
    return alike[are_mingled & is_creased].sum(axis=0) < 0


def _heights(points: Floats, layers: Floats) -> Floats:
    """Each spot's rows along the line through its two layers, which lie at -1 and 1."""
    axes = (layers[:, :1] - layers[:, 1:]) / 2
    offsets = points - layers.mean(axis=1, keepdims=True)
    return np.vecdot(offsets, axes) / (np.vecdot(axes, axes) + _TINY)


def _depths(points: Floats, places: Floats) -> Floats:
    """In each spot, the leading component of what the map does not explain."""
    axes, offsets = np.linalg.qr(places)[0], points - points.mean(axis=1, keepdims=True)
    residuals = offsets - axes @ (axes.mT @ offsets)
    gram = residuals @ residuals.mT
    for _ in range(4):  # the 16th power, which leaves little but the leading component
        gram /= np.trace(gram, axis1=1, axis2=2)[:, None, None] + _TINY
        gram = gram @ gram
    return gram[np.arange(len(gram)), np.einsum("sii->si", gram).argmax(axis=1)]
