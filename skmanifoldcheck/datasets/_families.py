"""The table of shapes: how each is drawn and what is true of it."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from skmanifoldcheck.datasets import _samplers as draw


class Family(NamedTuple):
    """A sampler, the truth about its shape, and its default corruption."""

    sampler: draw.Sampler
    dimension: int
    n_clusters: int = 1
    n_loops: int = 0
    n_voids: int = 0
    noise: float = 0.0
    n_features: int | None = None
    outliers: float = 0.0


def _blobs(centers: np.ndarray, spread: ArrayLike, shares: Sequence[float] | None = None) -> Family:
    sampler = partial(draw.blobs, centers=centers, spread=spread, shares=shares)
    return Family(sampler, centers.shape[1], n_clusters=len(centers))


def _ring(sampler: draw.Sampler = draw.ring, noise: float = 0.1) -> Family:
    return Family(sampler, 1, n_loops=1, noise=noise)


def _copies(family: Family, centers: np.ndarray, radii: ArrayLike = 1) -> Family:
    return family._replace(
        sampler=partial(draw.copies, sampler=family.sampler, centers=centers, radii=radii),
        n_clusters=len(centers),
        n_loops=len(centers) * family.n_loops,
        n_voids=len(centers) * family.n_voids,
    )


_SPHERE = Family(draw.sphere, 2, n_voids=1, noise=0.05)

FAMILIES: dict[str, Family] = {
    # One piece, no hole
    "gaussian": Family(partial(draw.gaussian, scales=(1, 0.7, 0.5)), 3),
    "flat_gaussian": Family(partial(draw.gaussian, scales=(1, 0.5)), 2, noise=0.02, n_features=9),
    "round_gaussian": Family(partial(draw.gaussian, scales=(1,) * 10), 10),
    "heavy_tailed": Family(draw.heavy_tailed, 3),
    "skewed": Family(draw.skewed, 3),
    "disc": Family(partial(draw.ball, dimension=2), 2),
    "ball": Family(partial(draw.ball, dimension=3), 3),
    "triangle": Family(partial(draw.simplex, dimension=2), 2),
    "simplex": Family(partial(draw.simplex, dimension=3), 3),
    "square": Family(partial(draw.cube, dimension=2), 2),
    "cube": Family(partial(draw.cube, dimension=3), 3),
    "hypercube": Family(partial(draw.cube, dimension=4), 4),
    "lattice": Family(draw.lattice, 2),
    "ratings": Family(draw.ratings, 5),
    "arc": Family(draw.arc, 1, noise=0.05),
    "stepped_curve": Family(draw.stepped_curve, 1),
    "branches": Family(draw.branches, 1, noise=0.03),
    "helix": Family(draw.helix, 1, noise=0.03),
    "swiss_roll": Family(draw.swiss_roll, 2, noise=0.02),
    # Clusters
    "clusters": _blobs(draw.polygon(3), 0.2),
    "unequal_clusters": _blobs(draw.polygon(3), 0.2, shares=(0.8, 0.15, 0.05)),
    "clusters_on_circle": _blobs(draw.polygon(6), 0.12),
    "clusters_on_octahedron": _blobs(np.vstack([np.eye(3), -np.eye(3)]), 0.15),
    "hidden_clusters": _blobs(np.outer([-1, 1], [0, 0, 1]), (4, 3, 0.2)),
    "moons": Family(draw.moons, 1, n_clusters=2, noise=0.05),
    "nested_clusters": _ring(draw.nested_clusters, 0.05)._replace(n_clusters=2),
    "concentric_rings": _copies(_ring(noise=0.04), np.zeros((2, 2)), radii=(1, 0.5)),
    # Loops
    "ring": _ring(),
    "flat_ring": _ring(partial(draw.ring, width=0.1), 0.01),
    "bent_ring": _ring(draw.bent_ring),
    "cornered_ring": _ring(draw.cornered_ring),
    "uneven_ring": _ring(partial(draw.ring, concentration=1)),
    "thick_ring": _ring(noise=0.25),
    "cluttered_ring": _ring()._replace(outliers=0.2),
    "hidden_ring": _ring(draw.hidden_ring)._replace(dimension=3),
    "high_dimensional_ring": _ring(noise=0.25)._replace(n_features=50),
    "figure_eight": _ring(draw.figure_eight)._replace(n_loops=2),
    "three_rings": _copies(_ring(), 2 * draw.polygon(3)),
    "cylinder": Family(draw.cylinder, 2, n_loops=1, noise=0.05),
    "torus": Family(draw.torus, 2, n_loops=2, n_voids=1, noise=0.05),
    "flat_torus": Family(draw.flat_torus, 2, n_loops=2, n_voids=1, noise=0.05),
    # Voids
    "sphere": _SPHERE,
    "ellipsoid": _SPHERE._replace(sampler=partial(draw.sphere, axes=(2, 1, 0.5))),
    "two_spheres": _copies(_SPHERE, np.outer([-1.5, 1.5], [1, 0, 0])),
}
