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

MAX_PROBES = 600
N_PAIRED = 5  # neighbours in the map that each probed row is paired with
_DEPTH_STRETCH = 2  # parts thin layers on few rows; a filled cloud stays filled
MAX_CREASE_ROWS = 1200  # among more, a spot is so small that a slight bend would pass for a crease
_MAX_SPOTS = 300
_SPOTS = (12, 22, 30)  # rows at one spot of the map: few suit a small fold, and more a noisy one
_N_WITNESSES = 8  # the rows nearest to a place in the data, which say where it is drawn
_POOLED = (8, 15)  # spots side by side, more of a longer table: a crease shows in all, chance not
_MINGLED = 0.3  # of the neighbours are of the other layer; side by side, under half as many are
_FILLED = 0.4  # about what a filled shape scores; a clean crease scores 1
_CREASED = 0.6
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


def _pairs(tree: KDTree) -> Indices:
    near = tree.query(tree.data[:MAX_PROBES], N_PAIRED + 1)[1]
    return np.c_[np.repeat(near[:, 0], N_PAIRED), near[:, 1:].ravel()]


def _hollow_pairs(points: Floats, plane: Floats) -> Indices:
    """Pairs whose midpoint is farther from all other rows than their own neighbours are."""
    space, pairs = metric_space(points), _pairs(KDTree(plane))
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


def whitened(plane: Floats) -> Floats:
    """A map with the same spread in every direction, as it looks when it fills a square."""
    spectrum = compute_spectrum(plane)
    rank = spectrum.numerical_rank
    return spectrum.project(plane, rank) / spectrum.singular_values[:rank]


def creased_pairs(points: Floats, smooth: Floats, plane: Floats) -> Indices:
    """The map's neighbours in two layers that meet, in the data, at rows that are drawn elsewhere.

    No space need be empty, so this finds a noisy cluster that is folded on itself. ``smooth`` holds
    the mean of each point's neighbours.
    """
    if len(plane) < 4 * _N_WITNESSES:
        return np.zeros((0, 2), dtype=np.intp)
    sizes = np.unique(np.minimum(_SPOTS, len(plane) // 4))
    pairs = [_creased_pairs(points, smooth, plane, size) for size in sizes]
    return np.unique(np.concatenate(pairs), axis=0)


def _creased_pairs(points: Floats, smooth: Floats, plane: Floats, size: int) -> Indices:
    tree, probes = KDTree(plane), plane[:_MAX_SPOTS]
    distances, spots = tree.query(probes, size)
    centers = plane[spots].mean(axis=1, keepdims=True)
    depths = _depths(smooth[spots], plane[spots] - centers)
    weights = np.stack([depths, -depths], axis=1).clip(_TINY)
    layers = weights / weights.sum(axis=2, keepdims=True) @ points[spots]
    heights = _heights(points[spots], layers)

    pairs, sides = _pairs(tree), np.zeros((len(spots), len(plane)), dtype=np.int8)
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
    scores = ahead.mean(axis=(1, 2)) - np.mean(np.abs(heights) < 0.5, axis=1) / 2

    around = KDTree(probes).query(probes, np.clip(len(plane) // 25, *_POOLED))[1]
    is_creased = np.where(are_mingled, scores, _FILLED)[around].mean(axis=1) > _CREASED
    return pairs[alike[are_mingled & is_creased].sum(axis=0) < 0]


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
