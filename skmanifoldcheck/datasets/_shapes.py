"""Draw a named shape and corrupt it as real tables are."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from skmanifoldcheck._validation import Seed, check_choice, check_number
from skmanifoldcheck.datasets._families import FAMILIES
from skmanifoldcheck.datasets._samplers import Sample, Sampler

SHAPE_NAMES = tuple(FAMILIES)
"""The names that :func:`make_shape` takes."""


@dataclass(frozen=True, eq=False)
class Shape:
    """A table drawn from a known shape.

    Attributes
    ----------
    name : str
        The shape's name.
    X : ndarray of shape (n_samples, n_features)
        The table.
    labels : ndarray of shape (n_samples,)
        Each row's cluster, or -1 for an outlier.
    latent : ndarray of shape (n_samples, n_latent)
        Each row's coordinates within the shape; NaN for an outlier. On a shape with
        loops the leading columns are angles in radians.
    n_clusters, n_loops, n_voids, dimension : int
        The truth about the shape before noise was added.
    """

    name: str
    X: np.ndarray
    labels: np.ndarray
    latent: np.ndarray
    n_clusters: int
    n_loops: int
    n_voids: int
    dimension: int


def make_shape(
    name: str,
    n_samples: int = 500,
    *,
    n_features: int | None = None,
    noise: float | None = None,
    unevenness: float = 0.0,
    outliers: float | None = None,
    rounding: float = 0.0,
    random_state: Seed = None,
) -> Shape:
    """Draw a table whose clusters, loops, voids and dimension are known.

    Rings, spheres and the tubes of tori have radius 1, so `noise` and `rounding` are
    shares of the radius.

    Parameters
    ----------
    name : str
        One of ``SHAPE_NAMES``.
    n_samples : int, default=500
        Rows, outliers included.
    n_features : int, optional
        Columns. With more than the shape needs, it is turned at random among them.
    noise : float, optional
        Standard deviation of the Gaussian noise in every column. Each shape has a default.
    unevenness : float, default=0
        Rows are ``1 + unevenness`` times as likely at one end of the shape as at the other.
    outliers : float, optional
        Share of rows spread evenly over a box half again as wide as the shape's. The
        default is 0, except for ``"cluttered_ring"``.
    rounding : float, default=0
        Step to which every value is rounded.
    random_state : int, Generator or RandomState, optional
        Seeds the draw.

    Returns
    -------
    Shape
        The table and the truth about it.

    Examples
    --------
    >>> from skmanifoldcheck.datasets import make_shape
    >>> torus = make_shape("torus", 300, n_features=10, random_state=0)
    >>> torus.X.shape, torus.n_loops, torus.n_voids
    ((300, 10), 2, 1)
    """
    check_choice(name, "name", SHAPE_NAMES)
    family = FAMILIES[name]
    noise = family.noise if noise is None else noise
    outliers = family.outliers if outliers is None else outliers
    check_number(n_samples, "n_samples", integer=True, low=1)
    check_number(outliers, "outliers", low=0, high=1)
    for parameter, value in {
        "noise": noise,
        "unevenness": unevenness,
        "rounding": rounding,
    }.items():
        check_number(value, parameter, low=0)
    rng = np.random.default_rng(random_state)

    points, latent, labels = _draw_unevenly(family.sampler, n_samples, unevenness, rng)
    strays = rng.choice(n_samples, size=round(outliers * n_samples), replace=False)
    low, high = points.min(axis=0), points.max(axis=0)
    points[strays] = low + (high - low) * rng.uniform(-0.25, 1.25, points[strays].shape)
    latent[strays], labels[strays] = np.nan, -1

    X = _embed(points, family.n_features if n_features is None else n_features, rng)
    X += rng.normal(scale=noise, size=X.shape)
    if rounding:
        X = rounding * np.round(X / rounding)
    truth = family.n_clusters, family.n_loops, family.n_voids, family.dimension
    return Shape(name, X, labels, latent, *truth)


def _draw_unevenly(sampler: Sampler, n: int, unevenness: float, rng: Generator) -> Sample:
    """Thin a larger sample, ever more strongly along its first coordinate."""
    if not unevenness:
        return sampler(rng, n)
    pool = sampler(rng, 20 * n)
    weights = (1 + unevenness) ** np.linspace(0, -1, 20 * n)
    order = np.argsort(pool.points[:, 0])
    rows = rng.choice(order, size=n, replace=False, p=weights / weights.sum())
    return Sample(*(values[rows] for values in pool))


def _embed(points: np.ndarray, n_features: int | None, rng: Generator) -> np.ndarray:
    needed = points.shape[1]
    if n_features is None or n_features == needed:
        return points
    check_number(n_features, "n_features", integer=True, low=needed)
    return points @ np.linalg.qr(rng.normal(size=(n_features, needed)))[0].T
