"""The families on which the tests for loops and voids are calibrated."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator
from sklearn.datasets import make_moons

from skmanifoldcheck.datasets import SHAPE_NAMES, make_shape

TURN = 2 * np.pi
Sampler = Callable[[Generator, int], np.ndarray]


class Family(NamedTuple):
    """A sampler and its true counts. Each draw picks its own number of rows."""

    name: str
    sampler: Sampler
    n_loops: int = 0
    n_voids: int = 0
    rows: tuple[int, int] = (350, 750)

    def draw(self, *seed: int) -> np.ndarray:
        rng = np.random.default_rng([*seed, *str(self).encode()])
        return self.sampler(rng, int(rng.integers(*self.rows)))

    def truth(self, degree: int) -> int:
        return self.n_loops if degree == 1 else self.n_voids

    def __str__(self) -> str:
        return self.name + ", {}-{} rows".format(*self.rows) * (self.rows != (350, 750))


def shape(name: str, rows: tuple[int, int] = (350, 750), copies: int = 1, **options: Any) -> Family:
    """A family of `make_shape`. Unless its columns are given, it may lie among up to 8 more."""
    example = make_shape(name, 2)

    def sampler(rng: Generator, n: int) -> np.ndarray:
        width = {"n_features": example.X.shape[1] + int(rng.choice([0, 0, 1, 3, 8]))}
        X = make_shape(name, n, random_state=rng, **(width | options)).X
        return np.repeat(X, copies, axis=0)

    notes = [f"{option} {value}" for option, value in options.items()]
    notes += [f"each row {copies} times"] * (copies > 1)
    return Family(", ".join([name, *notes]), sampler, example.n_loops, example.n_voids, rows)


def circle(angles: np.ndarray) -> np.ndarray:
    return np.column_stack([np.cos(angles), np.sin(angles)])


def blurred(points: np.ndarray, noise: float, rng: Generator, width: int = 0) -> np.ndarray:
    points = np.pad(points, [(0, 0), (0, max(width - points.shape[1], 0))])
    return points + rng.normal(scale=noise, size=points.shape)


def bent(rng: Generator, n: int, name: str, frequency: float) -> np.ndarray:
    """A shape bent smoothly into 50 columns: sines of random mixtures of its coordinates."""
    X = make_shape(name, n, random_state=rng).X
    waves = X @ rng.normal(scale=frequency, size=(X.shape[1], 50)) + rng.uniform(0, TURN, 50)
    return blurred(np.sin(waves), 0.05, rng)


def bumps(rng: Generator, n: int, width: float) -> np.ndarray:
    """A square seen through 80 Gaussian bumps, as by place cells. They stretch it unevenly."""
    offsets = rng.uniform(-1, 1, (n, 1, 2)) - rng.uniform(-1, 1, (80, 2))
    return blurred(np.exp(-np.sum(offsets**2, axis=2) / (2 * width**2)), 0.03, rng)


def cup(rng: Generator, n: int, depth: float = 1.5) -> np.ndarray:
    """A tube that is closed at one end, and shows as a ring from above."""
    along = rng.uniform(-0.5, depth, n)
    radii = np.sqrt(np.minimum(1 + 2 * along, 1))[:, None]
    return blurred(np.c_[radii * circle(rng.uniform(0, TURN, n)), along.clip(0)], 0.04, rng)


def dome(rng: Generator, n: int) -> np.ndarray:
    """Half a sphere, twice as high as wide, beside two columns of wider noise."""
    height = rng.uniform(0, 1, n)
    radii = np.sqrt(1 - height**2)[:, None]
    shell = blurred(np.c_[radii * circle(rng.uniform(0, TURN, n)), 2 * height], 0.05, rng)
    return np.c_[shell, rng.normal(size=(n, 2))]


def open_sphere(rng: Generator, n: int) -> np.ndarray:
    height = rng.uniform(-1, 0.75, n)
    radii = np.sqrt(1 - height**2)[:, None]
    return blurred(np.c_[radii * circle(rng.uniform(0, TURN, n)), height], 0.05, rng)


def open_ring(rng: Generator, n: int, gap: float) -> np.ndarray:
    return blurred(circle(rng.uniform(gap, TURN, n)), 0.05, rng)


def even_moons(rng: Generator, n: int, noise: float) -> np.ndarray:
    return make_moons(n, noise=noise, random_state=rng.integers(2**32))[0]


def spiral(rng: Generator, n: int) -> np.ndarray:
    turns = rng.uniform(0, 1.6, n)
    return blurred((1 + 0.6 * turns[:, None]) * circle(TURN * turns), 0.05, rng)


def beads(rng: Generator, n: int) -> np.ndarray:
    """Five to ten clusters on a circle, six standard deviations apart."""
    k = rng.integers(5, 11)
    return blurred(circle(TURN * rng.integers(k, size=n) / k), np.sin(np.pi / k) / 3, rng, 4)


def scattered_clusters(rng: Generator, n: int) -> np.ndarray:
    centers = rng.normal(scale=3, size=(12, 8)) * 0.8 ** np.arange(8)
    return blurred(centers[rng.integers(12, size=n)], 0.7, rng)


def counts(rng: Generator, n: int) -> np.ndarray:
    """Log counts of 40 genes that follow two gradients, at uneven depths."""
    rates = np.exp(rng.uniform(-1, 1, (n, 2)) @ rng.normal(size=(2, 40)) + rng.normal(size=40))
    return np.log1p(rng.poisson(rates * rng.lognormal(0, 0.3, (n, 1))))


def sparse_counts(rng: Generator, n: int) -> np.ndarray:
    return rng.poisson(rng.uniform(0.2, 2, 6), (n, 6)).astype(float)


def survey(rng: Generator, n: int, levels: int) -> np.ndarray:
    """Twelve answers that follow two traits."""
    opinions = blurred(rng.normal(size=(n, 2)) @ rng.normal(size=(2, 12)), 0.7, rng)
    return np.digitize(opinions, np.linspace(-2, 2, levels + 1)[1:-1]).astype(float)


def shares(rng: Generator, n: int) -> np.ndarray:
    """Budgets: five shares that sum to 1, of which the last is often small."""
    return rng.dirichlet([4, 3, 2, 1.5, 1], n)


def tuning(rng: Generator, n: int, turns: float) -> np.ndarray:
    """Forty neurons with narrow tuning curves, along a whole circle or a part of it."""
    offsets = rng.uniform(0, turns * TURN, (n, 1)) - np.arange(40) * TURN / 40
    return blurred(np.exp(8 * (np.cos(offsets) - 1)), 0.1, rng)


def trefoil(rng: Generator, n: int) -> np.ndarray:
    t = rng.uniform(0, TURN, n)
    return blurred(np.c_[circle(t) + 2 * circle(-2 * t), np.sin(3 * t)], 0.08, rng)


def moebius_band(rng: Generator, n: int) -> np.ndarray:
    t, across = rng.uniform(0, TURN, n), rng.uniform(-0.4, 0.4, (n, 1))
    out, up = (across * circle(t / 2)).T
    return blurred(np.c_[(1 + out[:, None]) * circle(t), up], 0.04, rng)


def theta(rng: Generator, n: int) -> np.ndarray:
    t = rng.uniform(-2, TURN, n)
    return blurred(np.where(t[:, None] < 0, np.outer(t + 1, [1, 0]), circle(t)), 0.05, rng)


def linked_rings(rng: Generator, n: int) -> np.ndarray:
    (x, y), first = circle(rng.uniform(0, TURN, n)).T, rng.random(n) < 0.5
    return blurred(np.c_[x + first, y * first, y * ~first], 0.05, rng)


def cycle_in_counts(rng: Generator, n: int) -> np.ndarray:
    phases = rng.uniform(0, TURN, (n, 1)) - rng.uniform(0, TURN, 60)
    return np.log1p(rng.poisson(np.exp(np.cos(phases) + rng.normal(0, 0.7, 60))))


def one_cycling_type(rng: Generator, n: int) -> np.ndarray:
    """Five clusters in 20 columns, of which one is a ring."""
    labels = rng.integers(5, size=n)
    ring = np.pad(circle(rng.uniform(0, TURN, n)), [(0, 0), (0, 18)]) * (labels == 0)[:, None]
    return blurred(rng.normal(size=(5, 20))[labels] + ring, 0.15, rng)


def eyeglasses(rng: Generator, n: int) -> np.ndarray:
    """One loop with a narrow waist, in 50 noisy columns."""
    x, y = circle(rng.uniform(0, TURN, n)).T
    return blurred(np.c_[2.5 * x, y * (0.35 + 2 * x**2)], 0.1, rng, 50)


def even_ring(rng: Generator, n: int) -> np.ndarray:
    return blurred(circle(TURN * np.arange(n) / n), 0.17, rng, 5)


def even_helix(rng: Generator, n: int) -> np.ndarray:
    turns = np.linspace(0, 3, n)
    return blurred(np.c_[circle(TURN * turns), 0.6 * turns], 0.005, rng)


LONG = (1000, 1500)
SHAPES = [shape(name) for name in SHAPE_NAMES]
WITHOUT_HOLES = [
    *(
        Family(f"{name}, bent by {bend}", partial(bent, name=name, frequency=bend), rows=rows)
        for name, bend, rows in [
            ("square", 1, LONG),
            ("square", 2, LONG),
            ("square", 3, (350, 750)),
            ("disc", 2, (350, 750)),
            ("triangle", 2, (350, 750)),
            ("cube", 1.5, LONG),
            ("ball", 2, (350, 750)),
            ("square", 2, (80, 300)),
            ("square", 2, (4000, 6000)),
        ]
    ),
    *(
        Family(sampler.__name__, sampler)
        for sampler in (cup, open_sphere, beads, scattered_clusters, counts, sparse_counts, shares)
    ),
    Family("square, in wide bumps", partial(bumps, width=0.5), rows=LONG),
    Family("square, in narrow bumps", partial(bumps, width=0.25)),
    Family("dome", dome),
    Family("long cup", partial(cup, depth=8)),
    Family("survey, 5 levels", partial(survey, levels=5)),
    Family("survey, yes or no", partial(survey, levels=2)),
]
LOOP_FAMILIES = [
    *SHAPES,
    *(shape(name, (36, 90)) for name in ("flat_gaussian", "disc", "cube", "arc", "ring")),
    shape("disc", rounding=0.25, n_features=2),
    shape("disc", unevenness=10),
    shape("square", (100, 200), copies=3),
    shape("square", (2000, 4000)),
    shape("gaussian", n_features=60, noise=0.3),
    shape("helix", outliers=0.02),
    shape("ring", noise=0.3),
    shape("ring", rounding=0.2),
    shape("ring", outliers=0.4),
    shape("ring", n_features=150, noise=0.25),
    shape("torus", (500, 900), noise=0.19),
    shape("flat_torus", (500, 900), noise=0.19),
    *WITHOUT_HOLES,
    shape("helix", noise=0.08),
    shape("swiss_roll", noise=0.08),
    shape("moons", noise=0.1),
    Family("scikit-learn's moons, noise 0.1", partial(even_moons, noise=0.1)),
    Family("scikit-learn's moons, noise 0.05", partial(even_moons, noise=0.05), rows=(70, 150)),
    Family("spiral", spiral),
    Family("ring with a gap of 0.5", partial(open_ring, gap=0.5)),
    Family("tuning, 3/4 of a turn", partial(tuning, turns=0.75)),
    Family("tuning", partial(tuning, turns=1), 1),
    *(Family(one.__name__, one, 1) for one in (trefoil, moebius_band, cycle_in_counts, eyeglasses)),
    *(Family(two.__name__, two, 2) for two in (theta, linked_rings)),
    Family("one_cycling_type", one_cycling_type, 1),
    Family("ring, bent by 2", partial(bent, name="ring", frequency=2), 1),
    Family("even_ring", even_ring, 1, rows=(45, 46)),
    Family("even_helix", even_helix, rows=(70, 150)),
]
VOID_FAMILIES = [
    *SHAPES,
    *(shape(name, (70, 150)) for name in ("ball", "cube", "sphere")),
    shape("ball", rounding=0.25, n_features=3),
    shape("cube", (100, 200), copies=3),
    shape("sphere", noise=0.2),
    shape("sphere", noise=0.15, n_features=60),
    shape("sphere", outliers=0.25),
    shape("sphere", unevenness=5),
    shape("torus", (2000, 3000)),
    *WITHOUT_HOLES,
    Family("sphere, bent by 1", partial(bent, name="sphere", frequency=1), n_voids=1),
]
# Where the power runs out
NOISY_LOOPS = [
    shape(name, (500, 700), noise=noise)
    for name, noises in {
        "ring": (0.35, 0.4),
        "torus": (0.25, 0.3),
        "flat_torus": (0.25, 0.3),
    }.items()
    for noise in noises
]
NOISY_VOIDS = [shape("sphere", (500, 700), noise=noise) for noise in (0.25, 0.3)]
