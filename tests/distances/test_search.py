"""The neighbour search against a full sort of all distances."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.datasets import make_blobs

from skmanifoldcheck.distances._search import PointIndex
from skmanifoldcheck.distances._squared import squared_distances

CLOUDS = {
    "plain": lambda X: X,
    "far from the origin": lambda X: X + 1e9,
    "two remote halves": lambda X: X + 1e5 * (np.arange(len(X)) % 2)[:, None],
    "one remote row": lambda X: np.vstack([X[1:], np.full(X.shape[1], 1e30)]),
    "many scales": lambda X: X * np.geomspace(1e-30, 1, len(X))[:, None],
    "ties": np.round,
    "near ties": lambda X: np.round(X) + 1e-9 * X,
    "repeats": lambda X: X[np.arange(len(X)) % 7],
    "sorted": lambda X: np.sort(X, axis=0),
}


def by_sorting(queries, points, k):
    squares = squared_distances(queries, points)
    indices = squares.argsort(axis=1, kind="stable")[:, :k]
    return indices, np.take_along_axis(squares, indices, axis=1)


@pytest.mark.parametrize("cloud", CLOUDS)
@pytest.mark.parametrize(("n_rows", "n_columns", "k"), [(601, 8, 1), (601, 40, 9), (30, 2_100, 30)])
def test_exact_search_equals_a_full_sort(cloud, n_rows, n_columns, k):
    points = CLOUDS[cloud](np.random.default_rng(0).normal(size=(n_rows, n_columns)))
    queries = np.vstack([points, 1.01 * points[:50], 1e25 * points[:3]])
    found = PointIndex(points).nearest(queries, k, n_jobs=2)
    for part, expected in zip(found, by_sorting(queries, points, k), strict=True):
        assert_array_equal(part, expected)


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_few_columns_and_sparse_rows_give_the_same_neighbours(form):
    points = np.random.default_rng(0).normal(size=(1_500, 2))
    found = PointIndex(form(points)).nearest(form(points[:200]), 5)
    indices, squares = by_sorting(points[:200], points, 5)
    assert_array_equal(found.indices, indices)
    assert_allclose(found.distances, squares, atol=1e-13)


@pytest.mark.parametrize(("rank", "uses_tree"), [(2, True), (20, False)])
def test_a_sheet_in_many_columns_is_searched_by_the_tree(rank, uses_tree):
    rng = np.random.default_rng(0)
    points = rng.normal(size=(5_000, rank)) @ rng.normal(size=(rank, 20))
    index = PointIndex(points)
    assert_array_equal(index.nearest(points[:99], 5).indices, by_sorting(points[:99], points, 5)[0])
    assert (index._tree is not None) == uses_tree


def test_approximate_search_misses_few_and_answers_each_query_alone():
    points = make_blobs(15_000, 12, centers=20, random_state=0)[0]
    points = points @ np.random.default_rng(0).normal(size=(12, 80))
    index = PointIndex(points)
    found = index.nearest(points, 10, approximate=True)
    assert index._cells is not None
    assert_array_equal(found.indices[:, 0], np.arange(len(points)))
    exact = index.nearest(points[:500], 10).indices
    assert (found.indices[:500, :, None] == exact[:, None]).sum() > 0.98 * exact.size
    few = PointIndex(points).nearest(points[:40].copy(), 10, approximate=True, n_jobs=2)
    assert_array_equal(few.indices, found.indices[:40])
    assert_array_equal(few.distances, found.distances[:40])
