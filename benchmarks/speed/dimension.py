"""PCA with a chosen rank, and dimension estimators, against scikit-learn and scikit-dimension."""

from functools import partial

import numpy as np
import skdim
from scipy.stats import zscore
from sklearn.decomposition import PCA, IncrementalPCA

from benchmarks.speed._race import Race, n_jobs
from skmanifoldcheck import dimension
from skmanifoldcheck.datasets import make_shape

RANK = 5


def low_rank(n_rows, n_columns, shrink):
    """A signal of rank 5 under uneven noise, far from the origin."""
    rng, n_rows = np.random.default_rng(0), max(n_rows // shrink, 2 * n_columns)
    X = rng.normal(size=(n_rows, n_columns))
    X *= np.geomspace(0.1, 0.5, n_columns)
    loadings = rng.normal(size=(RANK, n_columns))
    for block in np.array_split(X, 20):
        block += rng.normal(size=(len(block), RANK)) @ loadings + 1e6
    return X


def wide(n_rows, n_columns, shrink, tied=False):
    rng, shape = np.random.default_rng(0), (n_rows // shrink, n_columns // shrink)
    X = rng.normal(size=shape) + rng.normal(size=(shape[0], RANK)) @ rng.normal(
        size=(RANK, shape[1])
    )
    return (X > 0).astype(float) if tied else X


def torus(n_rows, n_columns, noise, shrink):
    return make_shape(
        "torus", n_rows // shrink, n_features=n_columns, noise=noise, random_state=0
    ).X


def stream(estimator, X):
    for batch in np.array_split(X, 10):
        estimator.partial_fit(batch)
    return estimator


def plain_parallel_analysis(X):
    """The textbook loop in NumPy, since neither peer has this rule."""
    rng, X = np.random.default_rng(0), zscore(X)
    tables = (X if draw == 0 else rng.permuted(X, axis=0) for draw in range(101))
    grams = (Z.T @ Z if len(Z) > Z.shape[1] else Z @ Z.T for Z in tables)
    observed, *null = (np.linalg.eigvalsh(gram)[::-1] for gram in grams)
    return np.cumprod(observed > np.quantile(null, 0.95, axis=0)).sum()


def on_low_rank(job, sizes, ours, peers, **options):
    return [
        Race(job, f"{n:,} x {p}", partial(low_rank, n, p), ours, peers, warm_shrink=20, **options)
        for n, p in sizes
    ]


def on_torus(job, sizes, ours, peers, noise=0.0, **options):
    return [
        Race(
            job,
            f"torus, {n:,} x {p}",
            partial(torus, n, p, noise),
            lambda X: ours(n_jobs=n_jobs()).fit(X).dimension_,
            peers,
            quality=lambda X, found: found,
            warm_shrink=max(1, n // 500),
            **options,
        )
        for n, p in sizes
    ]


def fit_dimension(make):
    return lambda X: make().fit(X).dimension_


def rebuilt(pca, X):
    return pca.inverse_transform(pca.fit_transform(X))


SIZES = [(1_000, 20), (100_000, 50)]
NEIGHBOR_SIZES = [(1_000, 10), (5_000, 50), (50_000, 10)]

RACES = [
    *on_low_rank(
        "GavishDonohoPCA",
        [(2_000, 30), (20_000, 300), (1_000_000, 50)],
        lambda X: dimension.GavishDonohoPCA().fit(X),
        {
            "full SVD": lambda X: PCA(svd_solver="full").fit(X),
            "covariance solver": lambda X: PCA(svd_solver="covariance_eigh").fit(X),
        },
        targets={"full SVD": 4},
    ),
    *on_low_rank(
        "GavishDonohoPCA.partial_fit",
        SIZES,
        lambda X: stream(dimension.GavishDonohoPCA(), X),
        {"IncrementalPCA": lambda X: stream(IncrementalPCA(RANK), X)},
    ),
    *on_low_rank(
        "GavishDonohoPCA.denoise",
        SIZES,
        lambda X: dimension.GavishDonohoPCA().fit(X).denoise(X),
        {"full SVD": lambda X: rebuilt(PCA(RANK, svd_solver="full"), X)},
    ),
    *(
        race
        for rule, version in [
            (dimension.ParticipationRatioID, "participation_ratio"),
            (dimension.KaiserID, "Kaiser"),
            (dimension.ElbowID, "maxgap"),
        ]
        for race in on_low_rank(
            rule.__name__,
            SIZES,
            fit_dimension(rule),
            {"scikit-dimension": fit_dimension(partial(skdim.id.lPCA, ver=version))},
            quality=lambda X, found: found,
        )
    ),
    *on_low_rank(
        "ParallelAnalysisID",
        [(1_000, 20), (20_000, 50)],
        lambda X: dimension.ParallelAnalysisID(n_jobs=n_jobs()).fit(X).dimension_,
        {"NumPy": plain_parallel_analysis},
        quality=lambda X, found: found,
    ),
    *(
        Race(
            "ParallelAnalysisID",
            name,
            make,
            lambda X: dimension.ParallelAnalysisID(n_jobs=n_jobs()).fit(X).dimension_,
            {"NumPy": plain_parallel_analysis},
            quality=lambda X, found: found,
            warm_shrink=4,
        )
        for name, make in [
            ("200 x 5,000", partial(wide, 200, 5_000)),
            ("binary, 5,000 x 40", partial(wide, 5_000, 40, tied=True)),
        ]
    ),
    Race(
        "Full spectrum and 50 scores",
        "2,000 x 12,000",
        partial(wide, 2_000, 12_000),
        lambda X: dimension.compute_spectrum(X).project(X, 50),
        {"PCA(50)": lambda X: PCA(50, random_state=0).fit_transform(X)},
        warm_shrink=10,
    ),
    *on_torus(
        "TwoNNID",
        NEIGHBOR_SIZES,
        dimension.TwoNNID,
        {"scikit-dimension": fit_dimension(skdim.id.TwoNN)},
        targets={"scikit-dimension": 3},
    ),
    *on_torus(
        "LevinaBickelID",
        NEIGHBOR_SIZES,
        dimension.LevinaBickelID,
        {"scikit-dimension": lambda X: skdim.id.MLE().fit(X, n_jobs=n_jobs()).dimension_},
        targets={"scikit-dimension": 3},
    ),
    *on_torus(
        "MultiscaleID",
        [(1_000, 20), (5_000, 20)],
        dimension.MultiscaleID,
        {"scikit-dimension": lambda X: skdim.id.lPCA().fit_pw(X).dimension_pw_.mean()},
        noise=0.1,
        targets={"scikit-dimension": 3},
    ),
    *on_torus("MultiscaleID", [(1_000_000, 50)], dimension.MultiscaleID, {}, noise=0.1, slow=True),
]
