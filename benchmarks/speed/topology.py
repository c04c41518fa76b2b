"""Exact persistence, from a table to its diagrams, and distances between diagrams."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.spatial.distance import pdist, squareform
from sklearn.datasets import load_breast_cancer, load_digits, load_wine
from sklearn.preprocessing import scale

from benchmarks.speed._race import Race
from skmanifoldcheck import RipsPersistence
from skmanifoldcheck.datasets import make_shape
from skmanifoldcheck.topology import PersistenceFeatures, bottleneck_distance, wasserstein_distance

Maker = Callable[[int], np.ndarray]

TARGETS = {1: {"redzed-tda": 2, "gudhi": 10}, 2: {"redzed-tda": 1, "gudhi": 2}}


def shape(name: str, n_rows: int, n_columns: int) -> tuple[str, Maker]:
    def make(shrink: int) -> np.ndarray:
        X = make_shape(name, n_rows // shrink, n_features=n_columns, noise=0.1, random_state=7).X
        return X - X.mean(axis=0)

    return f"{name}, {n_rows:,} x {n_columns}", make


def real(load: Callable, n_rows: int) -> tuple[str, Maker]:
    name = load.__name__.removeprefix("load_").replace("_", " ")
    return f"{name}, {n_rows:,} rows", lambda shrink: scale(load().data)[: n_rows // shrink]


def ours(X: np.ndarray, metric: str, degree: int) -> list[np.ndarray]:
    return RipsPersistence(metric, max_dimension=degree, n_landmarks=None).fit(X).diagrams_


def redzed(X: np.ndarray, metric: str, degree: int) -> list[np.ndarray]:
    import redzed_tda

    return redzed_tda.rips(pdist(X, metric), maxdim=degree)


def gudhi(X: np.ndarray, metric: str, degree: int) -> list[np.ndarray]:
    from gudhi.sklearn.rips_persistence import RipsPersistence

    degrees = list(range(degree + 1))
    rips = RipsPersistence(degrees, input_type="full distance matrix", homology_coeff_field=2)
    return rips.fit_transform([squareform(pdist(X, metric))])[0]


def total_length(X: np.ndarray, diagrams: list[np.ndarray]) -> float:
    """The summed length of the highest degree's bars, which exact methods agree on."""
    return float(np.diff(diagrams[-1]).sum())


def diagram_race(degree: int, metric: str, table: tuple[str, Maker], slow: bool = False) -> Race:
    job = f"Exact H{degree}"
    run = {"metric": metric, "degree": degree}
    return Race(
        job,
        f"{table[0]}, {metric}",
        table[1],
        partial(ours, **run),
        {"redzed-tda": partial(redzed, **run), "gudhi": partial(gudhi, **run)},
        TARGETS[degree],
        total_length,
        group=job,
        warm_shrink=5,
        slow=slow,
    )


def two_diagrams(n_rows: int, shrink: int) -> list[np.ndarray]:
    clouds = np.random.default_rng(7).normal(size=(2, n_rows // shrink, 5))
    return [ours(X, "euclidean", 1)[1] for X in clouds]


def hera(diagrams: list[np.ndarray], name: str, delta: float) -> float:
    import gudhi.hera

    return getattr(gudhi.hera, name)(*diagrams, delta=delta)


def distance_race(distance: Callable, n_rows: int, delta: float) -> Race:
    """Hera's Wasserstein distance is approximate: ``delta`` is the error that it is allowed."""
    return Race(
        distance.__name__,
        f"H1 of two {n_rows:,}-row blobs",
        partial(two_diagrams, n_rows),
        lambda diagrams: distance(*diagrams),
        {"gudhi.hera": partial(hera, name=distance.__name__, delta=delta)},
        quality=lambda diagrams, value: value,
        warm_shrink=5,
    )


def gudhi_landscapes(clouds: np.ndarray) -> np.ndarray:
    from gudhi.representations import Landscape

    by_degree = zip(*(gudhi(X, "euclidean", 1) for X in clouds), strict=True)
    finite = [[bars[bars[:, 1] < np.inf] for bars in diagrams] for diagrams in by_degree]
    return np.hstack([Landscape(3, 25).fit_transform(diagrams) for diagrams in finite])


def features_race(n_clouds: int, n_rows: int) -> Race:
    return Race(
        "PersistenceFeatures",
        f"{n_clouds} clouds of {n_rows:,} rows",
        lambda shrink: np.random.default_rng(7).normal(size=(n_clouds, n_rows // shrink, 3)),
        PersistenceFeatures().fit_transform,
        {"gudhi": gudhi_landscapes},
        warm_shrink=5,
    )


LOOP_TABLES = [
    shape("ring", 100, 9),
    shape("ring", 1_000, 9),
    shape("gaussian", 300, 5),
    shape("round_gaussian", 1_000, 30),
    shape("gaussian", 3_000, 9),
    real(load_wine, 178),
    real(load_breast_cancer, 569),
    real(load_digits, 1_797),
]
VOID_TABLES = [
    shape("sphere", 100, 3),
    shape("ring", 300, 9),
    shape("gaussian", 400, 9),
    real(load_wine, 178),
    real(load_digits, 400),
]
METRICS = ("euclidean", "cosine")

RACES = [
    *(diagram_race(1, metric, table) for table in LOOP_TABLES for metric in METRICS),
    diagram_race(1, "euclidean", shape("ring", 2_000, 9), slow=True),
    *(diagram_race(2, metric, table) for table in VOID_TABLES for metric in METRICS),
    *(distance_race(bottleneck_distance, n_rows, 0) for n_rows in (100, 2_000)),
    *(distance_race(wasserstein_distance, n_rows, 0.01) for n_rows in (100, 1_000)),
    features_race(100, 50),
    features_race(10, 500),
]
