"""The linear views of a table in which holes are sought."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from skmanifoldcheck._validation import Floats
from skmanifoldcheck.dimension import compute_spectrum
from skmanifoldcheck.distances import Neighbors, metric_space
from skmanifoldcheck.inference._sample import signal_rank

MIN_ROWS = 16  # fewer rows cannot reach significance, and fewer landmarks outline no shell
FIT_ROWS = 1500  # rows that fit axes, landmarks and graphs; more cost time and change little
N_NEIGHBORS = 20  # a list of neighbours outruns the widest chance gap in a curve of FIT_ROWS
MAX_COMPONENTS = 24  # curves as twisted as those of photographs unfold in this many
MAX_DIMENSION = 4  # a product of two circles, the widest of the common shapes, needs four axes
FAR_OUT = 3  # Tukey's outer fence: what lies this many spreads out must not own an axis


@dataclass(frozen=True, eq=False)
class View:
    """The rows under test in some coordinates, and the map that gives any row those."""

    points: Floats
    project: Callable[[Floats], Floats]

    @cached_property
    def neighbors(self) -> Neighbors:
        """Among the first `FIT_ROWS` points."""
        points = self.points[:FIT_ROWS]
        return metric_space(points).neighbors(min(N_NEIGHBORS, len(points) - 1))

    @property
    def neighborhood_radii(self) -> Floats:
        """How far each of those points is from the middle one of its neighbours."""
        return self.neighbors.distances[:, self.neighbors.distances.shape[1] // 2]


def linear_views(rows: Floats) -> list[View]:
    """The signal components as they are; the leading ones whitened; those of least kurtosis."""
    if len(rows) < MIN_ROWS:
        return []
    origin = np.median(rows[:FIT_ROWS], axis=0)
    bulk = _within_fence(rows[:FIT_ROWS] - origin)
    spectrum = compute_spectrum(bulk)
    width = min(spectrum.numerical_rank, MAX_COMPONENTS)
    if width < 2:
        return []
    n_signal = min(signal_rank(spectrum), width)
    spreads = np.sqrt(spectrum.explained_variance[:width])
    raw, white = (spectrum.components[:width].T / unit for unit in (spreads[0], spreads))
    maps = [raw[:, :n_signal]]
    maps += [white[:, :size] for size in range(2, min(n_signal, MAX_DIMENSION) + 1)]
    # Among more axes than the root of the rows allows, the least kurtosis is that of chance.
    white = white[:, : min(int(np.sqrt(len(bulk))), MAX_COMPONENTS) // 2]
    scores = (bulk - spectrum.mean) @ white
    maps += [white @ _least_kurtosis(scores, size) for size in (2, 3) if size < white.shape[1]]
    projections = (partial(_project, origin, axes) for axes in maps)
    return [View(project(rows), project) for project in projections]


def _project(origin: Floats, axes: Floats, rows: Floats) -> Floats:
    return (rows - origin) @ axes


def _within_fence(offsets: Floats) -> Floats:
    """The rows that are not so far out that they would own an axis."""
    radii = np.linalg.norm(offsets, axis=1)
    lower, middle, upper = np.quantile(radii, [0.25, 0.5, 0.75])
    return offsets[radii <= upper + FAR_OUT * max(upper - lower, middle)]


def _least_kurtosis(scores: Floats, size: int) -> Floats:
    """Axes on which whitened rows have the least fourth moment, as they do on a sphere."""

    def moments(axes: Floats) -> Floats:
        image = scores @ axes
        squares = np.minimum(np.einsum("ij,ij->i", image, image), FAR_OUT * axes.shape[1])
        return scores.T @ (squares[:, None] * image) / len(image)

    axes = np.linalg.eigh(moments(np.eye(scores.shape[1])))[1][:, :size]
    for _ in range(2 * scores.shape[1]):
        # FastICA's step, damped: Gaussian moments would be size + 2 times the axes.
        axes = np.linalg.qr((size + 3) * axes - moments(axes))[0]
    return axes
