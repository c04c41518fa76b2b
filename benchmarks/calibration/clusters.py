"""False alarms and right counts of cluster_test, beside GaussianMixture with BIC and HDBSCAN."""

import argparse
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed
from numpy.random import Generator
from sklearn import datasets
from sklearn.cluster import HDBSCAN
from sklearn.mixture import GaussianMixture
from sklearn.preprocessing import StandardScaler

from benchmarks._real import real_tables
from benchmarks._tables import print_table
from benchmarks.calibration._rates import parse_arguments, rate
from skmanifoldcheck.datasets import make_shape
from skmanifoldcheck.inference import cluster_test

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


def shells(rng: Generator) -> np.ndarray:
    rows = make_shape("sphere", 500, noise=0, random_state=rng).X
    return rows * rng.choice([1, 2.2], size=(500, 1)) + rng.normal(scale=0.1, size=rows.shape)


def tuning_curves(rng: Generator) -> np.ndarray:
    angles = rng.uniform(0, 2 * np.pi, (350, 1)) - np.linspace(0, 2 * np.pi, 30, endpoint=False)
    return np.exp(4 * np.cos(angles) - 4) + rng.normal(scale=0.08, size=angles.shape)


def counts(rng: Generator) -> np.ndarray:
    return rng.poisson(rng.gamma(4, 0.25, (350, 1)) * rng.uniform(0.3, 8, 8)).astype(float)


def one_column_apart(rng: Generator) -> np.ndarray:
    X = rng.normal(size=(250, 20))
    X[:100, 7] += 8
    return standardized(X)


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
    "concentric shells": (2, shells),
    "little variance": (2, shape("hidden_clusters", n_features=8, noise=0.05)),
    "one column of 20, standardised": (2, one_column_apart),
}
SWEEPS: dict[str, tuple[Callable[[float], Draw], tuple[float, ...]]] = {
    "2 Gaussians, 80 rows; separation": (partial(gaussians, [40, 40], 3), (4, 5, 6, 7)),
    "2 Gaussians, 500 rows; separation": (partial(gaussians, [250, 250], 3), (3.5, 4, 4.5, 5)),
    "moons, 450 rows; noise": (lambda e: shape("moons", 450, noise=e), (0.08, 0.1, 0.12)),
    "concentric rings, 500 rows; noise": (
        lambda e: shape("concentric_rings", 500, noise=e),
        (0.06, 0.08, 0.1),
    ),
}


def by_valleys(X: np.ndarray) -> int:
    return cluster_test(X).count


def by_bic(X: np.ndarray) -> int:
    """Add components until two in a row fail to lower the BIC."""
    scores: list[float] = []
    while len(scores) < 12 and (not scores or len(scores) - np.argmin(scores) < 3):
        scores.append(GaussianMixture(len(scores) + 1, random_state=0).fit(X).bic(X))
    return int(np.argmin(scores)) + 1


def by_hdbscan(X: np.ndarray, single: bool) -> int:
    model = HDBSCAN(min_cluster_size=10, allow_single_cluster=single, copy=True)
    return max(1, model.fit_predict(X).max() + 1)


METHODS: dict[str, Callable[[np.ndarray], int]] = {
    "cluster_test": by_valleys,
    "GaussianMixture, BIC": by_bic,
    "HDBSCAN": partial(by_hdbscan, single=False),
    "HDBSCAN, one cluster allowed": partial(by_hdbscan, single=True),
}


def found(draw: Draw, method: Callable[[np.ndarray], int], run: argparse.Namespace) -> np.ndarray:
    tables = (draw(np.random.default_rng(run.seed + index)) for index in range(run.draws))
    return np.array(Parallel(run.jobs)(delayed(method)(X) for X in tables))


def real_rows(folder: Path) -> Iterator[list[object]]:
    tables = [(table.name, table.X, table.n_clusters) for table in real_tables(folder)]
    for name in ("iris", "wine", "digits"):
        tables.append((name, getattr(datasets, f"load_{name}")().data, None))
    for name, X, known in tables:
        truth = " or ".join(map(str, known or ["not stated"]))
        yield [name, truth, by_valleys(X), by_valleys(standardized(X))]


def main() -> None:
    run = parse_arguments(__doc__, draws=50)
    errors = np.zeros(len(METHODS), dtype=int)

    def compare(name: str, truth: int, draw: Draw) -> list[str]:
        wrong = np.array([found(draw, method, run) != truth for method in METHODS.values()])
        errors[:] += wrong.sum(axis=1)
        return [name, *map(rate, wrong if truth == 1 else ~wrong)]

    print_table(
        ["One piece: false alarms, %", *METHODS],
        (compare(name, 1, draw) for name, draw in ONE_PIECE.items()),
    )
    print_table(
        ["Clusters: right count, %", *METHODS],
        (compare(name, *family) for name, family in CLUSTERS.items()),
    )
    print_table(
        ["Errors", *METHODS], [[f"in {run.draws * len(ONE_PIECE | CLUSTERS)} draws", *errors]]
    )
    print_table(
        ["Where it breaks", "Level", "Two found, %"],
        (
            [name, level, rate(found(family(level), by_valleys, run) == 2)]
            for name, (family, levels) in SWEEPS.items()
            for level in levels
        ),
    )
    if run.data:
        print_table(["Table", "Known", "Raw", "Standardised"], real_rows(run.data))


if __name__ == "__main__":
    main()
