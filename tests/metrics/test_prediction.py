import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist

from skmanifoldcheck.metrics import rank_prediction

R = np.random.default_rng


def judged(X, Y, form=np.asarray):
    neighbors = cdist(Y[300:], Y[:300]).argsort(axis=1)[:, :10]
    return rank_prediction(form(X[:300]), form(X[300:]), neighbors)


def test_a_disc_beats_its_circle_of_directions_which_beats_chance():
    X = R(0).normal(size=(600, 2))
    circle = X / np.linalg.norm(X, axis=1, keepdims=True)
    assert judged(X, X) > 0.97 > 0.9 > judged(X, circle) > 0.5
    assert judged(X, R(1).normal(size=(600, 2))) == pytest.approx(0, abs=0.06)


def test_the_scale_of_a_column_and_an_absurd_cell_have_no_say():
    X = R(0).normal(size=(600, 3))
    changed = np.exp(X) * [1, 1e6, 1e-6]
    changed[X[:, 0].argmax(), 0] = 1e300
    assert judged(changed, X[:, :2]) == judged(X, X[:, :2])


def test_a_wide_table_is_judged_on_its_lively_columns_whether_sparse_or_dense():
    Y = R(0).normal(size=(600, 2))
    X = np.c_[R(1).random((600, 900)) < 0.01, (Y @ R(2).normal(size=(2, 300))).clip(0)]
    assert judged(X, Y, sparse.csr_array) == pytest.approx(judged(X, Y))
    assert judged(X, Y) > 0.9


def test_the_tails_count_so_that_losing_the_radius_costs_a_fifth():
    X = R(0).normal(size=(600, 2))
    assert judged(X, X / np.linalg.norm(X, axis=1, keepdims=True)) < 0.82
