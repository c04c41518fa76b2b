"""Sketches of a table: a few linear views, each summed up by landmarks at several grains."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.cluster.vq import vq

from skmanifoldcheck._validation import Floats
from skmanifoldcheck.dimension import Spectrum, compute_spectrum, gavish_donoho_rank
from skmanifoldcheck.distances import Neighbors, metric_space

MIN_ROWS = 16
_MAX_COMPONENTS = 24
_MIN_NOISY_WIDTH = 7  # with fewer columns, the median singular value may be signal
_MAX_WHITENED = 4
_MAX_PURSUED = 12
_FINEST = 250  # landmarks at most, for each dimension of a hole
_GRAPH_ROWS = 1500
_N_NEIGHBORS = 50
# How many landmarks a sketch has, and the share of the densest rows that they sum up.
_GRAINS = ((14, 1.0), (24, 0.7), (50, 0.9), (120, 0.97))


@dataclass(frozen=True, eq=False)
class View:
    """A linear image of the rows under test."""

    origin: Floats
    axes: Floats
    points: Floats
    complete: bool  # whether only noise, or next to nothing, is left out

    def project(self, rows: Floats) -> Floats:
        return (rows - self.origin) @ self.axes

    @property
    def allowance(self) -> float:
        """The share of the rim's density due in a filled hole: a sphere's shadow is paler there."""
        return 1.0 if self.complete else 0.6

    @property
    def graph_rows(self) -> slice:
        return thinning(len(self.points), _GRAPH_ROWS)

    @cached_property
    def neighbors(self) -> Neighbors:
        """The neighbours among `graph_rows`."""
        points = self.points[self.graph_rows]
        return metric_space(points).neighbors(min(_N_NEIGHBORS, len(points) - 1))


class Sketch(NamedTuple):
    """Landmarks in a view, beside the view that holds the signal undistorted."""

    landmarks: Floats
    view: View
    signal: View


def thinning(n_rows: int, limit: int) -> slice:
    """Every so many rows, so that at most ``limit`` are left."""
    return slice(None, None, -(-n_rows // limit))


def within_reach(rows: Floats, factor: float) -> Floats:
    """The rows within ``factor`` times the distance from the median that holds nine in ten."""
    reach = np.linalg.norm(rows - np.median(rows, axis=0), axis=1)
    return rows[reach <= factor * np.quantile(reach, 0.9)]


def sketches(rows: Floats, dimension: int) -> list[Sketch]:
    """Every view at every grain, for holes that take ``dimension`` coordinates to show."""
    if len(rows) < MIN_ROWS or not (found := views(rows, dimension)):
        return []
    signal, *others, widest = found
    drawn = [sketch for view in (signal, *others) for sketch in grains(view, signal)]
    if (finest := min(len(rows) // 8, _FINEST * dimension)) > 1.5 * _GRAINS[-1][0]:
        drawn.append(Sketch(_centers(widest.points, finest), widest, signal))
    return drawn


def grains(view: View, signal: View) -> list[Sketch]:
    """One view from coarse to fine. Sparse rows are left out, where rows are to spare."""
    n_rows = len(view.points)
    reference = metric_space(view.points[thinning(n_rows, 1000)])
    sparseness = reference.query(view.points, 10).distances[:, -1]
    drawn = []
    for size, share in _GRAINS:
        dense = sparseness <= np.quantile(sparseness, share if n_rows > 3 * size else 1)
        drawn.append(Sketch(_centers(view.points[dense], size), view, signal))
        if size >= n_rows:
            break
    return drawn


def views(rows: Floats, dimension: int) -> list[View]:
    """In order: the signal, its leading axes whitened, the hollowest axes, everything."""
    middle = np.median(rows, axis=0)
    tame = within_reach(rows, 3) - middle
    spectrum = compute_spectrum(tame)
    width = min(spectrum.numerical_rank, _MAX_COMPONENTS)
    if width < dimension:
        return []
    n_signal = min(max(_signal_rank(spectrum), dimension), width)
    spreads = np.sqrt(spectrum.explained_variance[:width])
    raw, white = (spectrum.components[:width].T / unit for unit in (spreads[0], spreads))

    maps = [(raw[:, :n_signal], True)]
    for size in range(dimension, min(n_signal, _MAX_WHITENED) + 1):
        is_complete = size == n_signal or spreads[size] < spreads[size - 1] / 4
        maps.append((white[:, :size], bool(is_complete)))
    if (size := min(width, len(rows) // 20, _MAX_PURSUED)) > dimension:
        turn = _hollowest((tame - spectrum.mean) @ white[:, :size], dimension)
        maps.append((white[:, :size] @ turn, False))
    maps.append((raw, True))
    return [View(middle, axes, (rows - middle) @ axes, complete) for axes, complete in maps]


def _signal_rank(spectrum: Spectrum) -> int:
    """How many components stand above the noise; all, if there is no noise to be told apart."""
    # Lost signal can join what is apart, and kept noise does little harm: take the larger rank.
    rank = max(gavish_donoho_rank(spectrum, noise=noise).rank for noise in ("auto", "white"))
    width = spectrum.numerical_rank
    return rank if rank >= 2 and width >= _MIN_NOISY_WIDTH else width


def _hollowest(whitened: Floats, dimension: int) -> Floats:
    """Axes on which the rows' fourth moment is least, as it is when they lie on a sphere."""

    def moments(axes: Floats) -> Floats:
        image = whitened @ axes
        squares = np.minimum(np.einsum("ij,ij->i", image, image), 4 * axes.shape[1])
        return whitened.T @ (squares[:, None] * image) / len(image)

    def descend(axes: Floats) -> Floats:
        for _ in range(15):
            axes = np.linalg.qr((dimension + 4) * axes - moments(axes))[0]
        return axes

    flattest = np.linalg.eigh(moments(np.eye(whitened.shape[1])))[1].T[:4]
    ends = [descend(np.transpose(start)) for start in combinations(flattest, dimension)]
    return min(ends, key=lambda axes: np.sum(axes * moments(axes)))


def _centers(points: Floats, size: int) -> Floats:
    """Farthest-point landmarks after a few k-means steps, which average the noise away."""
    centers = points[metric_space(points).landmarks(size).indices]
    for _ in range(4):
        cells = vq(points, centers, check_finite=False)[0]
        counts = np.bincount(cells)
        sums = np.column_stack([np.bincount(cells, column) for column in points.T])
        centers = sums[counts > 0] / counts[counts > 0, None]
    return centers
