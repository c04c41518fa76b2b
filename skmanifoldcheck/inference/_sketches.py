"""Sketches of a table: a few linear views, each summed up by landmarks at several grains."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.cluster.vq import vq

from skmanifoldcheck._validation import Floats
from skmanifoldcheck.dimension import compute_spectrum, gavish_donoho_rank
from skmanifoldcheck.distances import Neighbors, metric_space

MIN_ROWS = 16
_MAX_COMPONENTS = 12
_NOISE_COLUMNS = 7  # with fewer, the median singular value may be signal
_MAX_WHITENED = 4
_MAX_LANDMARKS = 500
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
    complete: bool  # whether only noise is left out

    def project(self, rows: Floats) -> Floats:
        return (rows - self.origin) @ self.axes

    @property
    def graph_rows(self) -> slice:
        return thinning(len(self.points), _GRAPH_ROWS)

    @cached_property
    def neighbors(self) -> Neighbors:
        """The neighbours among `graph_rows`."""
        points = self.points[self.graph_rows]
        return metric_space(points).neighbors(min(_N_NEIGHBORS, len(points) - 1))


class Sketch(NamedTuple):
    """Landmarks in a view, beside the view that holds all of the signal undistorted."""

    landmarks: Floats
    view: View
    signal: View


def thinning(n_rows: int, limit: int) -> slice:
    """Every so many rows, so that at most ``limit`` are left."""
    return slice(None, None, -(-n_rows // limit))


def sketches(rows: Floats, dimension: int) -> list[Sketch]:
    """Every view at every grain, for holes that take ``dimension`` coordinates to show."""
    views = _views(rows, dimension) if len(rows) >= MIN_ROWS else []
    found = []
    for view in views:
        reference = metric_space(view.points[thinning(len(rows), 1000)])
        sparseness = reference.query(view.points, 10).distances[:, -1]
        for size, share in _GRAINS:
            dense = sparseness <= np.quantile(sparseness, share if len(rows) > 100 else 1)
            found.append(Sketch(_centers(view.points[dense], size), view, views[0]))
            if size >= len(rows):
                break
    finest = min(len(rows) // 10, _MAX_LANDMARKS)
    if views and finest > 1.5 * _GRAINS[-1][0]:
        found.append(Sketch(_centers(views[0].points, finest), views[0], views[0]))
    return found


def _views(rows: Floats, dimension: int) -> list[View]:
    """The signal components, the leading ones whitened, and the least peaked directions."""
    reach = np.linalg.norm(rows - np.median(rows, axis=0), axis=1)
    spectrum = compute_spectrum(tame := rows[reach <= 3 * np.quantile(reach, 0.9)])
    width = min(spectrum.numerical_rank, _MAX_COMPONENTS)
    if width < dimension:
        return []
    rank = gavish_donoho_rank(spectrum).rank if width >= _NOISE_COLUMNS else 0
    n_signal = min(max(rank, dimension), width) if rank >= 2 else width
    raw = spectrum.components[:width].T / np.sqrt(spectrum.explained_variance[0])
    white = spectrum.components[:width].T / np.sqrt(spectrum.explained_variance[:width])

    maps = [(raw[:, :n_signal], True)]
    for size in range(dimension, min(n_signal, _MAX_WHITENED) + 1):
        maps.append((white[:, :size], size == n_signal))
    if (size := min(width, len(rows) // 20)) > dimension:
        turn = _by_kurtosis((tame - spectrum.mean) @ white[:, :size])
        maps.append((white[:, :size] @ turn[:, :dimension], False))
    centered = rows - spectrum.mean
    return [View(spectrum.mean, axes, centered @ axes, complete) for axes, complete in maps]


def _by_kurtosis(whitened: Floats) -> Floats:
    """Axes in rising order of their fourth moment, which a hollow shape keeps low."""
    squares = (whitened**2).sum(axis=1)
    weights = np.minimum(squares, np.quantile(squares, 0.98))
    return np.linalg.eigh((whitened.T * weights) @ whitened)[1]


def _centers(points: Floats, size: int) -> Floats:
    """Farthest-point landmarks after a few k-means steps, which average the noise away."""
    centers = points[metric_space(points).landmarks(size).indices]
    for _ in range(4):
        cells = vq(points, centers, check_finite=False)[0]
        counts = np.bincount(cells)
        sums = np.column_stack([np.bincount(cells, column) for column in points.T])
        centers = sums[counts > 0] / counts[counts > 0, None]
    return centers
