"""Generated tables of one piece, and of several."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.random import Generator
from sklearn.datasets import make_circles
from sklearn.preprocessing import StandardScaler

from skmanifoldcheck.datasets import make_shape

Draw = Callable[[Generator], np.ndarray]


def shape(name: str, n: int = 350, **options: float) -> Draw:
    return lambda rng: make_shape(name, n, random_state=rng, **options).X


def standardized(X: np.ndarray) -> np.ndarray:
    return StandardScaler().fit_transform(X)


def gaussians(sizes: list[int], n_features: int, separation: float) -> Draw:
    """Unit Gaussians that all lie equally far apart, turned at random."""

    def draw(rng: Generator) -> np.ndarray:
        corners = np.linalg.qr(rng.normal(size=(n_features, len(sizes))))[0].T
        centers = np.repeat(corners * separation / np.sqrt(2), sizes, axis=0)
        return centers + rng.normal(size=centers.shape)

    return draw


def shells(noise: float) -> Draw:
    def draw(rng: Generator) -> np.ndarray:
        rows = make_shape("sphere", 500, noise=0, random_state=rng).X
        return rows * rng.choice([1, 2.2], size=(500, 1)) + rng.normal(0, noise, rows.shape)

    return draw


def small_circles(rng: Generator) -> np.ndarray:
    return make_circles(100, noise=0.05, factor=0.5, random_state=rng.integers(2**31))[0]


def spiral(n_arms: int, noise: float) -> Draw:
    """Arms of even density, each 1 from the next, that wind three times between them."""

    def draw(rng: Generator) -> np.ndarray:
        radii = np.sqrt(rng.uniform(1, 16, 600))
        points = radii * np.exp(2j * np.pi * (radii + rng.integers(n_arms, size=600)) / n_arms)
        return np.column_stack([points.real, points.imag]) + rng.normal(0, noise, (600, 2))

    return draw


def hairpin(rng: Generator) -> np.ndarray:
    """Two straight arms and the half circle that joins them, at even density."""
    along = rng.uniform(-2, 2, 200)
    angles = np.clip(along / 0.2, -np.pi / 2, np.pi / 2)
    points = 0.2 * np.exp(1j * angles) - abs(along - 0.2 * angles)
    return np.column_stack([points.real, points.imag]) + rng.normal(0, 0.04, (200, 2))


def tuning_curves(rng: Generator) -> np.ndarray:
    angles = rng.uniform(0, 2 * np.pi, (350, 1)) - np.linspace(0, 2 * np.pi, 30, endpoint=False)
    return np.exp(4 * np.cos(angles) - 4) + rng.normal(scale=0.08, size=angles.shape)


def counts(rng: Generator) -> np.ndarray:
    return rng.poisson(rng.gamma(4, 0.25, (350, 1)) * rng.uniform(0.3, 8, 8)).astype(float)


def one_column_apart(rng: Generator) -> np.ndarray:
    X = rng.normal(size=(250, 20))
    X[:100, 7] += 8
    return standardized(X)


def two_species(rng: Generator) -> np.ndarray:
    """Five lengths of animals of all sizes, whose proportions tell two species apart."""
    shapes = np.outer(np.arange(200) % 2, [0.07, -0.07, 0.07, -0.07, 0])
    return standardized(rng.normal(10, 2, (200, 1)) * (shapes + rng.normal(1, 0.02, (200, 5))))


def bent(dimension: int, n: int, frequency: float) -> Draw:
    """A filled cube, bent smoothly into 40 columns."""

    def draw(rng: Generator) -> np.ndarray:
        phases = rng.uniform(-1, 1, (n, dimension)) @ rng.normal(0, frequency, (dimension, 40))
        return np.sin(phases + rng.uniform(0, 2 * np.pi, 40)) + rng.normal(0, 0.02, (n, 40))

    return draw


def zigzag(rng: Generator) -> np.ndarray:
    along = rng.uniform(0, 6, 400)
    return np.column_stack([along / 2, abs(along % 2 - 1)]) + rng.normal(0, 0.02, (400, 2))


def turning(rng: Generator) -> np.ndarray:
    """A pattern turned in even steps of 3 degrees, whose harmonics fade as a photograph's do."""
    orders = np.arange(1, 41)
    phases = np.outer(np.radians(np.arange(0, 360, 3)), orders)
    return np.hstack([np.cos(phases), np.sin(phases)]) * np.tile(rng.rayleigh(size=40) / orders, 2)


def gradient(n: int, n_species: int) -> Draw:
    """Counts of species that each peak at one place along a gradient."""

    def draw(rng: Generator) -> np.ndarray:
        offsets = rng.uniform(0, n_species - 1, (n, 1)) - np.arange(n_species)
        return rng.poisson(30 * np.exp(-(offsets**2) / 4))

    return draw


def survey(rng: Generator) -> np.ndarray:
    """Two traits behind yes-or-no and five-point answers, in one of which the middle is avoided."""
    opinions = rng.normal(size=(700, 2)) @ rng.normal(0, 0.5, (2, 8)) + rng.normal(size=(700, 8))
    answers = np.clip(np.round(3 + opinions), 1, 5)
    answers[:, 0] = np.where(answers[:, 0] == 3, 3 + np.sign(opinions[:, 0]), answers[:, 0])
    return standardized(np.column_stack([answers[:, :6], opinions[:, 6:] > 0]))


ONE_PIECE: dict[str, Draw] = {
    "Gaussian, 35 rows": shape("gaussian", 35),
    "Gaussian, 60-D": lambda rng: rng.normal(size=(250, 60)),
    "Gaussian, 50 x 300": lambda rng: rng.normal(size=(50, 300)),
    "uniform line": lambda rng: rng.random((250, 1)),
    "counts": counts,
    "log counts": lambda rng: np.log1p(counts(rng)),
    "duplicates": lambda rng: rng.normal(size=(80, 4))[rng.integers(80, size=350)],
    "a few outliers": lambda rng: np.r_[rng.normal(size=(250, 5)), rng.normal(0, 25, (6, 5))],
    "in a box of outliers": lambda rng: np.r_[
        rng.normal(size=(280, 4)), rng.uniform(-18, 18, (50, 4))
    ],
    "lattice, turned": shape("lattice", 225, n_features=4),
    "ring, rounded": shape("ring", rounding=0.2),
    "ring of tuning curves": tuning_curves,
    **{
        name.replace("_", " "): shape(name)
        for name in (
            *("heavy_tailed", "skewed", "disc", "simplex", "hypercube", "ratings", "arc"),
            *("stepped_curve", "branches", "helix", "swiss_roll", "ring", "uneven_ring"),
            *("flat_ring", "cornered_ring", "torus", "sphere"),
        )
    },
    "helix, 250 rows": shape("helix", 250),
    "ring, 60 rows": shape("ring", 60),
    "square, 40 rows": shape("square", 40),
    "square, 2,000 rows": shape("square", 2000),
    "hidden ring": shape("hidden_ring", 600),
    "ring in 50 noisy columns": shape("high_dimensional_ring", 700),
    "zigzag": zigzag,
    "hairpin": hairpin,
    "spiral": spiral(1, 0.1),
    "thick ring": shape("thick_ring"),
    "even steps round a curve": turning,
    "bent line": bent(1, 400, 4),
    "bent square": bent(2, 800, 1.5),
    "bent 4-cube": bent(4, 800, 1),
    "log-normal, 12-D": lambda rng: rng.lognormal(size=(800, 12)),
    "sparse counts": lambda rng: rng.poisson(0.3, (1500, 6)),
    "coin flips": lambda rng: rng.integers(2, size=(600, 5)),
    "survey": survey,
    "gradient in counts, 60 x 10": gradient(60, 10),
    "gradient in counts, 150 x 10": gradient(150, 10),
    "gradient in counts, 400 x 30": gradient(400, 30),
    "ring, 80 x 20": shape("ring", 80, n_features=20, noise=0.15),
}
CLUSTERS: dict[str, tuple[int, Draw]] = {
    "equal": (3, gaussians([110] * 3, 6, 6.5)),
    "few rows": (2, gaussians([18, 18], 4, 9)),
    "very unequal": (3, shape("unequal_clusters", 450)),
    "many": (9, gaussians([40] * 9, 12, 9)),
    "many noisy dimensions": (3, gaussians([80] * 3, 80, 8)),
    "among outliers": (3, shape("clusters", outliers=0.1)),
    "round a circle": (6, shape("clusters_on_circle")),
    "moons": (2, shape("moons", 450, noise=0.06)),
    "blob in a ring": (2, shape("nested_clusters")),
    "concentric rings": (2, shape("concentric_rings", 500)),
    "concentric shells": (2, shells(0.1)),
    "concentric rings, 100 rows": (2, small_circles),
    "little variance": (2, shape("hidden_clusters", n_features=8, noise=0.05)),
    "one column of 20, standardised": (2, one_column_apart),
    "two shapes at every size": (2, two_species),
}
SWEEPS: dict[str, tuple[Callable[[float], Draw], tuple[float, ...]]] = {
    "2 Gaussians, 80 rows; separation": (partial(gaussians, [40, 40], 3), (4, 5, 6, 7)),
    "2 Gaussians, 500 rows; separation": (partial(gaussians, [250, 250], 3), (3.5, 4, 4.5, 5)),
    "moons, 450 rows; noise": (lambda e: shape("moons", 450, noise=e), (0.08, 0.1, 0.12)),
    "concentric rings, 500 rows; noise": (
        lambda e: shape("concentric_rings", 500, noise=e),
        (0.06, 0.08, 0.1),
    ),
    "concentric shells, 500 rows; noise": (shells, (0.15, 0.2)),
    "two spirals, 600 rows; noise": (partial(spiral, 2), (0.08, 0.12)),
}
