"""Tiny, coarse and redundant tables: a finite answer or a clear refusal, and no stray warning."""

import numpy as np
import pytest

from skmanifoldcheck import dimension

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
