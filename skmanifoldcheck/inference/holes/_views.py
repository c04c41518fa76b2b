"""The linear views of a table in which holes are sought."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import combinations, permutations

import numpy as np

from skmanifoldcheck._validation import Floats, Indices
from skmanifoldcheck.dimension import compute_spectrum
from skmanifoldcheck.distances import Neighbors, metric_space
from skmanifoldcheck.inference._sample import signal_rank

MIN_ROWS = 16  # fewer rows cannot reach significance, and fewer landmarks outline no shell
FIT_ROWS = 1500  # rows that fit axes, landmarks and graphs; more cost time and change little
N_NEIGHBORS = 20  # a list of neighbours outruns the widest chance gap in a curve of FIT_ROWS
N_STEPS = 3  # neighbours that follow a twisted curve, and do not leap to its other turns
MAX_COMPONENTS = 24  # curves as twisted as those of photographs unfold in this many
MAX_DIMENSION = 4  # a product of two circles, the widest of the common shapes, needs four axes
UNRELATED = 0.8  # of the distance to any row; neighbours that are nearer show a dependence
FAR_OUT = 3  # Tukey's outer fence: what lies this many spreads out must not own an axis


@dataclass(frozen=True, eq=False)
class View:
    """The rows under test in some coordinates, and the map that gives any row those."""

    points: Floats
    project: Callable[[Floats], Floats]
    source: "View | None" = None  # the same rows in all their columns

    def take(self, rows: np.ndarray) -> "View":
        return View(self.points[rows], self.project, self.source and self.source.take(rows))

    @cached_property
    def neighbors(self) -> Neighbors:
        """Among the first `FIT_ROWS` points."""
        points = self.points[:FIT_ROWS]
        return metric_space(points).neighbors(min(N_NEIGHBORS, len(points) - 1))

    @cached_property
    def anchors(self) -> Neighbors:
        """For every point, itself or the nearest of those; and how far off the nearest other is."""
        known = len(self.neighbors.indices)
        indices, distances = np.arange(known), self.neighbors.distances[:, 0]
        if known < len(self.points):
            rest = metric_space(self.points[:known]).query(self.points[known:], 1)
            indices, distances = np.append(indices, rest[0]), np.append(distances, rest[1])
        return Neighbors(indices, distances)

    @property
    def steps(self) -> Indices:
        """For each of those points, the few next to it: on a curve, the ones before and after."""
        return self.neighbors.indices[:, :N_STEPS]

    def offsets(self, others: Indices) -> Floats:
        """From each of the first points to some others."""
        return self.points[others] - self.points[: len(others), None]

    def is_factor_of(self, data: "View") -> bool:
        """Whether all that it leaves out of the data is independent of it, and so is no bend."""
        near = self.neighbors.indices[:, : N_NEIGHBORS // 2]
        basis, rest = np.c_[self.points[: len(near)], np.ones(len(near))], data.points[: len(near)]
        rest = rest - basis @ np.linalg.lstsq(basis, rest)[0]
        own, others = (
            np.log(np.linalg.norm(rest[rows] - rest[:, None], axis=2) + 1e-9).mean(axis=1)
            for rows in (near, np.roll(near, 1, axis=0))
        )
        # Rows weigh as the area round them, so that the few on a floor have their say.
        areas = self.neighborhood_radii**2
        return bool((own - others) @ areas >= np.log(UNRELATED) * areas.sum())

    @property
    def neighborhood_radii(self) -> Floats:
        """How far each of those points is from the middle one of its neighbours."""
        return self.neighbors.distances[:, self.neighbors.distances.shape[1] // 2]


def linear_views(rows: Floats) -> list[View]:
    """The signal components as they are; some whitened; the smoothest; those of least kurtosis."""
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
    # Medians along the components, unlike those of the columns, turn with the table.
    middle = np.median(spectrum.project(bulk, width), axis=0) @ spectrum.components[:width]
    origin = origin + spectrum.mean + middle
    source = View(rows / spreads[0], np.asarray)

    def view(axes: Floats) -> View:
        project = partial(_project, origin, axes)
        return View(project(rows), project, source)

    data = view(raw[:, :n_signal])
    maps = [white[:, :size] for size in range(2, min(n_signal, MAX_DIMENSION) + 1)]
    if n_signal > 2:
        steps = data.offsets(data.steps).reshape(-1, n_signal) * spreads[0] / spreads[:n_signal]
        maps.append(white[:, :n_signal] @ _smoothest(steps))
    # Among more axes than the root of the rows allows, the least kurtosis is that of chance.
    white = white[:, : min(int(np.sqrt(len(bulk))), MAX_COMPONENTS) // 2]
    scores = (bulk - spectrum.mean) @ white
    maps += [white @ _least_kurtosis(scores, size) for size in (2, 3) if size < white.shape[1]]
    return [data, *map(view, maps)]


def _project(origin: Floats, axes: Floats, rows: Floats) -> Floats:
    return (rows - origin) @ axes


def _within_fence(offsets: Floats) -> Floats:
    """The rows that are not so far out that they would own an axis."""
    radii = np.linalg.norm(offsets, axis=1)
    lower, middle, upper = np.quantile(radii, [0.25, 0.5, 0.75])
    return offsets[radii <= upper + FAR_OUT * max(upper - lower, middle)]


def _smoothest(steps: Floats) -> Floats:
    """The locality preserving plane: on it whitened steps are shortest, and a curve untwists."""
    return np.linalg.eigh(steps.T @ steps)[1][:, :2]


def _least_kurtosis(scores: Floats, size: int) -> Floats:
    """Axes on which whitened rows have the least fourth moment, as they do on a sphere.

    A torus has several minima, so the descent starts from every choice among the flattest axes, and
    from halfway between such choices.
    """

    def moments(frames: Floats) -> Floats:
        """For a stack of orthonormal frames, each with its axes in rows."""
        images = frames @ scores.T
        squares = np.minimum(np.einsum("fan,fan->fn", images, images), FAR_OUT * frames.shape[1])
        return (squares[:, None] * images) @ scores / len(scores)

    flattest = np.linalg.eigh(moments(np.eye(scores.shape[1])[None])[0])[1].T[:MAX_DIMENSION]
    flattest *= np.where(np.sum((flattest @ scores.T) ** 3, axis=1, keepdims=True) < 0, -1, 1)
    choices = [list(axes) for axes in combinations(range(len(flattest)), size)]
    halfway = [
        (flattest[first] + flattest[list(turned)]) / np.sqrt(2)
        for first, second in combinations(choices, 2)
        if set(first).isdisjoint(second)
        for turned in permutations(second)
    ]
    frames = np.array([*flattest[choices], *halfway])
    for _ in range(2 * scores.shape[1]):
        # FastICA's step, damped: Gaussian moments would be size + 2 times the axes.
        frames = np.linalg.qr(((size + 3) * frames - moments(frames)).mT)[0].mT
    return frames[np.sum(frames * moments(frames), axis=(1, 2)).argmin()].T
