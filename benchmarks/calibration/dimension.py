"""The error of dimension estimators on noisy manifolds, binary columns and real tables."""

import warnings
from functools import partial

import numpy as np
import skdim
from joblib import Parallel, delayed
from sklearn.preprocessing import scale

from benchmarks._real import real_tables
from benchmarks._tables import print_table
from benchmarks.calibration._rates import parse_arguments
from skmanifoldcheck import MultiscaleID
from skmanifoldcheck.datasets import make_shape

PEERS = {
    "TwoNN": lambda X: skdim.id.TwoNN().fit(X).dimension_,
    "MLE": lambda X: skdim.id.MLE().fit(X).dimension_,
    "MLE, k=100": lambda X: skdim.id.MLE().fit(X, n_neighbors=100).dimension_,
    "MOM": lambda X: skdim.id.MOM().fit(X).dimension_,
    "TLE": lambda X: skdim.id.TLE().fit(X).dimension_,
    "CorrInt": lambda X: skdim.id.CorrInt().fit(X).dimension_,
    "FisherS": lambda X: skdim.id.FisherS().fit(X).dimension_,
    "PCA": lambda X: skdim.id.lPCA().fit(X).dimension_,
    "local PCA": lambda X: np.median(skdim.id.lPCA().fit_pw(X).dimension_pw_),
}


def shape(name, rows, columns, noise, rng, after=np.asarray, **options):
    drawn = make_shape(name, rows, n_features=columns, noise=noise, random_state=rng, **options)
    return after(drawn.X), drawn.dimension


def benchmark_manifold(name, dimension, noise, rng):
    """One of scikit-dimension's benchmark manifolds, at unit radius in 40 columns."""
    manifolds = skdim.datasets.BenchmarkManifolds(random_state=int(rng.integers(2**31)))
    X = manifolds.generate(name, n=800, d=dimension[0], dim=dimension[1])
    X = (X - X.mean(axis=0)) / np.sqrt(X.var(axis=0).sum())
    X = X @ np.linalg.qr(rng.normal(size=(40, X.shape[1]))).Q.T
    return X + rng.normal(scale=noise, size=X.shape), dimension[0]


MANIFOLDS = {
    "ring, noise 0.15, 120 x 6": partial(shape, "ring", 120, 6, 0.15),
    "ring, noise 0.22, 700 x 40": partial(shape, "ring", 700, 40, 0.22),
    "figure eight, noise 0.08, 500 x 12": partial(shape, "figure_eight", 500, 12, 0.08),
    "bent ring among outliers, 500 x 8": partial(shape, "bent_ring", 500, 8, 0.07, outliers=0.1),
    "helix, standardised, 400 x 16": partial(shape, "helix", 400, 16, 0.04, after=scale),
    "branches, noise 0.04, 400 x 25": partial(shape, "branches", 400, 25, 0.04),
    "cylinder, uneven, 600 x 7": partial(shape, "cylinder", 600, 7, 0.12, unevenness=4),
    "sphere, rounded, 500 x 15": partial(shape, "sphere", 500, 15, 0.1, rounding=0.25),
    "torus, standardised, 800 x 12": partial(shape, "torus", 800, 12, 0.12, after=scale),
    "rolled sheet, noise 0.06, 800 x 30": partial(shape, "swiss_roll", 800, 30, 0.06),
    "ball, noise 0.08, 300 x 25": partial(shape, "ball", 300, 25, 0.08),
    "4-sphere, noise 0.06": partial(benchmark_manifold, "M1_Sphere", (4, 5), 0.06),
    "7-cube, noise 0.03": partial(benchmark_manifold, "M9_Affine", (7, 7), 0.03),
    "bent 4-manifold, noise 0.02": partial(benchmark_manifold, "M4_Nonlinear", (4, 8), 0.02),
    "bent 6-manifold, noise 0.01": partial(benchmark_manifold, "M6_Nonlinear", (6, 36), 0.01),
    "bent 3-manifold, noise 0.015": partial(benchmark_manifold, "M4_Nonlinear", (3, 6), 0.015),
    "twisted band, noise 0.01": partial(benchmark_manifold, "M11_Moebius", (2, 3), 0.01),
}


def relative_errors(draw, seed):
    X, truth = draw(np.random.default_rng(seed))
    with warnings.catch_warnings(action="ignore"):
        found = [MultiscaleID().fit(X).dimension_, *(peer(X) for peer in PEERS.values())]
    return np.abs(np.array(found) - truth) / truth


def mean_with_interval(values):
    return f"{np.mean(values):.2f} ± {1.96 * np.std(values, ddof=1) / np.sqrt(len(values)):.2f}"


def dimension_rows(seeds, jobs):
    errors = []
    for name, draw in MANIFOLDS.items():
        errors.append(np.array(Parallel(jobs)(delayed(relative_errors)(draw, s) for s in seeds)))
        yield name, *map(mean_with_interval, errors[-1].T)
    yield "all", *map(mean_with_interval, np.mean(errors, axis=0).T)


def binary_rows(seeds):
    for rows in 300, 1_000, 3_000:
        tables = (np.random.default_rng(seed).random((rows, 20)) < 0.5 for seed in seeds)
        found = [MultiscaleID().fit(X).dimension_ for X in tables]
        yield f"{rows:,} x 20", min(found), max(found)


def real_rows(folder):
    for path in sorted(folder.glob("labelled/*.npz")):
        found = MultiscaleID().fit(X := np.load(path)["X"])
        yield path.stem, X.shape[1], found.dimension_, found.scale_ or "unclear"
    for table in real_tables(folder):
        found = MultiscaleID().fit(scale(table.X))
        yield table.name, table.X.shape[1], found.dimension_, found.scale_ or "unclear"


def main():
    arguments = parse_arguments(__doc__, draws=16)
    seeds = range(arguments.seed, arguments.seed + arguments.draws)
    print("Mean relative error of the dimension, with its 95% interval\n")
    print_table(["Manifold", "MultiscaleID", *PEERS], dimension_rows(seeds, arguments.jobs))
    print("Independent binary columns: the dimension in each draw\n")
    print_table(["Table", "Least", "Greatest"], binary_rows(seeds))
    if arguments.data:
        print_table(["Table", "Columns", "Dimension", "Scale"], real_rows(arguments.data))


if __name__ == "__main__":
    main()
