"""Tiny, coarse and redundant tables: a finite answer or a clear refusal, and no stray warning."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.spatial.distance import pdist
from sklearn.base import clone

from skmanifoldcheck import dimension
from skmanifoldcheck.datasets import make_shape

ESTIMATORS = [
    dimension.GavishDonohoPCA(whiten=True),
    dimension.ParticipationRatioID(),
    dimension.KaiserID(),
    dimension.ElbowID(),
    dimension.ParallelAnalysisID(3),
    dimension.TwoNNID(),
    dimension.LevinaBickelID(),
    dimension.MultiscaleID(),
    dimension.MultiscaleID("cityblock"),
]


def odd_table(seed):
    rng = np.random.default_rng(seed)
    n, p = rng.choice([2, 3, 4, 6, 15, 60]), rng.choice([1, 2, 3, 5, 12, 70])
    X = rng.normal(size=(n, p))
    changes = [
        np.round,
        lambda X: X > 1,
        lambda X: np.c_[X, X[:, :1], np.ones(len(X))],
        lambda X: X[rng.integers(len(X), size=2 * len(X))],
        lambda X: X * np.geomspace(1e-6, 1e6, X.shape[1]),
        lambda X: np.r_[X, X[:1] + 1e4 * X.std()],
        lambda X: np.r_[X, -1.0 * X],
    ]
    for change in rng.choice(changes, 2, replace=False):
        X = change(X)
    return X.astype(float)


@pytest.mark.filterwarnings("ignore::UserWarning", "error::RuntimeWarning")
@pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
def test_odd_tables(estimator):
    for seed in range(120):
        X = odd_table(seed)
        needed = 3 if hasattr(estimator, "metric") else 2
        if len(np.unique(X, axis=0)) < needed:
            with pytest.raises(ValueError, match=r"no variance|distinct rows|minimum of 3"):
                estimator.fit(X)
        else:
            assert np.isfinite(estimator.fit_transform(X)).all(), seed
            assert np.isfinite(getattr(estimator, "dimension_", 0)), seed


RING = make_shape("ring", 200, n_features=6, noise=0.05, random_state=0).X
LINEAR, LOCAL = ESTIMATORS[:5], ESTIMATORS[5:]


def answer(estimator, X):
    estimator = clone(estimator).fit(X)
    return getattr(estimator, "dimension_", None) or estimator.n_components_


def with_cell(X, value):
    X = X.copy()
    X[7, 2] = value
    return X


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("value", [1e20, 1e200, -np.finfo(float).max])
def test_an_absurd_cell_is_named_or_survived(form, value):
    for estimator in LINEAR:
        for X in RING, RING.repeat(40, axis=1):
            with pytest.raises(ValueError, match="row 7, column 2"):
                estimator.fit(form(with_cell(X, value)))
    for estimator in LOCAL:
        expected = answer(estimator, np.delete(RING, 7, axis=0))
        assert answer(estimator, form(with_cell(RING, value))) == pytest.approx(expected)


@pytest.mark.parametrize("value", [1e3, 1e6, 1e11])
def test_a_large_cell_does_not_cost_the_signal(value):
    scores = dimension.GavishDonohoPCA().fit_transform(with_cell(RING, value))
    kept = np.corrcoef(pdist(np.delete(scores, 7, 0)), pdist(np.delete(RING, 7, 0)))
    assert kept[0, 1] > 0.9


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
@pytest.mark.parametrize("width", [1, 40])
def test_sparse_rows_give_what_dense_ones_do(estimator, width):
    X = np.tile(RING, width) + np.random.default_rng(0).normal(0, 0.03, (200, 6 * width))
    X = np.c_[X.clip(0), 1e6 + RING[:, 0]]
    dense, stored = clone(estimator), clone(estimator)
    assert_allclose(stored.fit_transform(sparse.csr_array(X)), dense.fit_transform(X), atol=1e-5)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
def test_the_ends_of_the_floating_point_range(estimator):
    expected = pytest.approx(answer(estimator, RING), rel=0.01)
    assert answer(estimator, RING * 1e-315) == expected
    if estimator in LOCAL:
        assert answer(estimator, RING * 1e307) == expected
    else:
        with pytest.raises(ValueError, match="divide it by a constant"):
            estimator.fit(RING * 1e308)


@pytest.mark.parametrize("estimator", ESTIMATORS[4:], ids=repr)
@pytest.mark.parametrize("n_jobs", [0, 1.5, "all"])
def test_a_nonsense_n_jobs_is_named(estimator, n_jobs):
    with pytest.raises(ValueError, match="n_jobs"):
        clone(estimator).set_params(n_jobs=n_jobs).fit(RING)
