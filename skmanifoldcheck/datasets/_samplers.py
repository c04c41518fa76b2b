"""Noise-free shapes, each in its own few coordinates and of about unit radius."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

TURN = 2 * np.pi


class Sample(NamedTuple):
    """Points on a shape, their coordinates within it, and the piece each lies on."""

    points: np.ndarray
    latent: np.ndarray
    labels: np.ndarray


Sampler = Callable[[Generator, int], Sample]


def _one_piece(points: np.ndarray, *latent: np.ndarray) -> Sample:
    coordinates = np.column_stack(latent or [points])
    return Sample(points, coordinates, np.zeros(len(points), dtype=np.intp))


def circle(angle: np.ndarray) -> np.ndarray:
    return np.column_stack([np.cos(angle), np.sin(angle)])


def polygon(n_corners: int) -> np.ndarray:
    return circle(TURN * np.arange(n_corners) / n_corners)


def _directions(rng: Generator, n: int, dimension: int) -> np.ndarray:
    points = rng.normal(size=(n, dimension))
    return points / np.linalg.norm(points, axis=1, keepdims=True)


def gaussian(rng: Generator, n: int, scales: Sequence[float]) -> Sample:
    return _one_piece(rng.normal(size=(n, len(scales))) * scales)


def heavy_tailed(rng: Generator, n: int) -> Sample:
    """Student's t with three degrees of freedom."""
    spread = np.sqrt(rng.chisquare(3, size=(n, 1)) / 3)
    return _one_piece(rng.normal(size=(n, 3)) * [1, 0.7, 0.5] / spread)


def skewed(rng: Generator, n: int) -> Sample:
    return _one_piece(rng.lognormal(sigma=0.7, size=(n, 3)))


def ball(rng: Generator, n: int, dimension: int) -> Sample:
    radius = rng.random((n, 1)) ** (1 / dimension)
    return _one_piece(radius * _directions(rng, n, dimension))


def simplex(rng: Generator, n: int, dimension: int) -> Sample:
    weights = rng.dirichlet(np.ones(dimension + 1), size=n)
    return _one_piece(2 * weights, weights[:, 1:])


def cube(rng: Generator, n: int, dimension: int) -> Sample:
    return _one_piece(rng.uniform(-1, 1, size=(n, dimension)))


def lattice(rng: Generator, n: int) -> Sample:
    side = int(np.ceil(np.sqrt(n)))
    return _one_piece(np.column_stack(np.divmod(np.arange(n), side)) * 2 / side - 1)


def ratings(rng: Generator, n: int) -> Sample:
    """Five answers from 1 to 5 that share one trait."""
    opinions = 0.7 * rng.normal(size=(n, 1)) + 0.8 * rng.normal(size=(n, 5))
    return _one_piece(np.clip(np.round(3 + opinions), 1, 5), opinions)


def arc(rng: Generator, n: int) -> Sample:
    angle = rng.uniform(0, 0.75 * TURN, n)
    return _one_piece(circle(angle), angle)


def stepped_curve(rng: Generator, n: int) -> Sample:
    """An open wave, sampled at even steps."""
    step = np.linspace(-1, 1, n)
    return _one_piece(np.column_stack([step, np.sin(5 * step) / 2, step**2]), step)


def branches(rng: Generator, n: int) -> Sample:
    arm, reach = rng.integers(3, size=n), rng.random(n)
    return _one_piece(polygon(3)[arm] * reach[:, None], reach, arm)


def helix(rng: Generator, n: int) -> Sample:
    """Three turns, so short that the leading components see them end on."""
    turns = rng.uniform(0, 3, n)
    return _one_piece(np.column_stack([circle(TURN * turns), 0.6 * turns]), turns)


def swiss_roll(rng: Generator, n: int) -> Sample:
    # The square root spreads the rows evenly along the spiral.
    angle = 1.5 * np.pi * np.sqrt(rng.uniform(1, 9, n))
    height = rng.uniform(0, 21, n)
    points = np.column_stack([angle[:, None] * circle(angle), height]) / 10
    return _one_piece(points, angle, height)


def blobs(
    rng: Generator,
    n: int,
    centers: ArrayLike,
    spread: ArrayLike,
    shares: Sequence[float] | None = None,
) -> Sample:
    centers = np.asarray(centers, dtype=float)
    labels = rng.choice(len(centers), size=n, p=shares)
    offsets = rng.normal(size=(n, centers.shape[1])) * np.asarray(spread)
    return Sample(centers[labels] + offsets, offsets, labels)


def moons(rng: Generator, n: int) -> Sample:
    angle, labels = rng.uniform(0, np.pi, n), rng.integers(2, size=n)
    points = np.where(labels[:, None], [1, 0.5] - circle(angle), circle(angle))
    return Sample(points, angle[:, None], labels)


def nested_clusters(rng: Generator, n: int) -> Sample:
    """A ring round a blob that holds a third of the rows."""
    angle, labels = rng.uniform(0, TURN, n), (rng.random(n) < 1 / 3).astype(np.intp)
    points = np.where(labels[:, None], 0.1 * rng.normal(size=(n, 2)), circle(angle))
    return Sample(points, angle[:, None], labels)


def copies(
    rng: Generator, n: int, sampler: Sampler, centers: ArrayLike, radii: ArrayLike = 1
) -> Sample:
    centers = np.asarray(centers, dtype=float)
    points, latent, _ = sampler(rng, n)
    labels = rng.integers(len(centers), size=n)
    radius = np.broadcast_to(radii, len(centers))[labels, None]
    return Sample(centers[labels] + radius * points, latent, labels)


def ring(rng: Generator, n: int, width: float = 1, concentration: float = 0) -> Sample:
    angle = rng.vonmises(0, concentration, n) % TURN
    return _one_piece(circle(angle) * [1, width], angle)


def bent_ring(rng: Generator, n: int) -> Sample:
    angle = rng.uniform(0, TURN, n)
    return _one_piece(np.column_stack([circle(angle), 0.8 * np.cos(2 * angle)]), angle)


def cornered_ring(rng: Generator, n: int) -> Sample:
    """The outline of a triangle."""
    position = rng.uniform(0, 3, n)
    side, along = position.astype(np.intp), position[:, None] % 1
    corners = 1.5 * polygon(3)
    points = (1 - along) * corners[side] + along * corners[(side + 1) % 3]
    return _one_piece(points, TURN * position / 3)


def hidden_ring(rng: Generator, n: int) -> Sample:
    """A ring behind two Gaussian directions of larger variance."""
    points, angle, _ = ring(rng, n)
    return _one_piece(np.hstack([rng.normal(size=(n, 2)) * [4, 3], points]), angle)


def figure_eight(rng: Generator, n: int) -> Sample:
    angle, side = rng.uniform(0, TURN, n), rng.choice([-1.0, 1.0], size=n)
    return _one_piece(circle(angle) + np.outer(side, [1, 0]), angle, side)


def cylinder(rng: Generator, n: int) -> Sample:
    angle, height = rng.uniform(0, TURN, n), rng.uniform(-1, 1, n)
    return _one_piece(np.column_stack([circle(angle), height]), angle, height)


def torus(rng: Generator, n: int) -> Sample:
    """A tube of radius 1 round a circle of radius 2."""
    around, across = rng.uniform(0, TURN, size=(2, n))
    reach = 2 + np.cos(across)[:, None]
    points = np.column_stack([reach * circle(around), np.sin(across)])
    return _one_piece(points, around, across)


def flat_torus(rng: Generator, n: int) -> Sample:
    """The product of two unit circles."""
    first, second = rng.uniform(0, TURN, size=(2, n))
    return _one_piece(np.hstack([circle(first), circle(second)]), first, second)


def sphere(rng: Generator, n: int, axes: Sequence[float] = (1, 1, 1)) -> Sample:
    x, y, z = (directions := _directions(rng, n, 3)).T
    return _one_piece(directions * axes, np.arctan2(y, x) % TURN, np.arcsin(z))
