import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import pdist, squareform
from sklearn.cluster import KMeans

from skmanifoldcheck._rows import wild_rows
from skmanifoldcheck.dimension import compute_spectrum
from skmanifoldcheck.distances import (
    euclidean_coordinates,
    kmeans,
    kmeans_plusplus,
    principal_components,
)

pytestmark = pytest.mark.filterwarnings("error")


def low_rank(n_rows, n_columns):
    rng = np.random.default_rng(0)
    axes = rng.normal(size=(6, n_columns)) * (rng.random((6, n_columns)) < 0.05)
    return rng.normal(size=(n_rows, 6)) @ axes


def shape_of(points):
    distances = pdist(points[:200])
    return distances / distances.max()


@pytest.mark.parametrize("shape", [(300, 40), (300, 150), (150, 300), (850, 900)])
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_coordinates_keep_the_distances(shape, form):
    X = low_rank(*shape)
    X[:, 0] += 1e6
    points = euclidean_coordinates(form(X))
    assert points.shape[1] <= 100
    assert_allclose(shape_of(points), shape_of(X), atol=1e-8)


@pytest.mark.parametrize("metric", ["precomputed", "cityblock"])
def test_landmarks_do_not_depend_on_the_order(metric):
    X = np.random.default_rng(0).normal(size=(1100, 8))
    X[::2, 0] += 30
    order = np.random.default_rng(1).permutation(len(X))
    tables = [squareform(pdist(A)) if metric == "precomputed" else A for A in (X, X[order])]
    points, moved = (euclidean_coordinates(table, metric) for table in tables)
    assert_allclose(shape_of(moved), shape_of(points[order]), atol=1e-8)
    assert np.corrcoef(shape_of(points), shape_of(X))[0, 1] > 0.98


@pytest.mark.parametrize("fill", [1e12, 1e200, -1.7e308])
@pytest.mark.parametrize(
    ("n_columns", "metric"), [(40, "euclidean"), (150, "euclidean"), (40, "chebyshev")]
)
def test_a_wild_row_stays_wild_and_moves_no_other(fill, n_columns, metric):
    X = low_rank(201, n_columns)
    X[200, 3] = fill
    points = euclidean_coordinates(X, metric)
    assert_array_equal(np.flatnonzero(wild_rows(points)), [200])
    assert_allclose(shape_of(points), shape_of(euclidean_coordinates(X[:200], metric)), atol=1e-8)


def test_kmeans_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)
    X, weights = rng.normal(size=(400, 3)) + 1e6, rng.uniform(1, 2, 400)
    start = kmeans_plusplus(X, 5, rng, weights=weights)
    expected = KMeans(5, init=start, tol=0).fit(X, sample_weight=weights)
    found = kmeans(X, start, weights=weights)
    assert_array_equal(found.labels, expected.labels_)
    assert_allclose(found.centers, expected.cluster_centers_, rtol=1e-12)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_a_small_far_group_shows_among_more_rows_than_the_axes_are_learnt_from(form):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(20_000, 220)) * (rng.random((20_000, 220)) < 0.1)
    X[:30, 7] += 40
    scores = principal_components(form(X), 3)
    assert scores[:30, 0].min() > 5 * np.abs(scores[30:, 0]).max()


def test_iterated_components_depend_on_the_distances_alone():
    X = np.random.default_rng(0).normal(size=(260, 700))
    X[7] = X[100]
    narrow = compute_spectrum(X).isometric_rows(X)
    assert narrow.shape == (260, 258)
    np.testing.assert_array_equal(narrow[7], narrow[100])
    first, second = (principal_components(A, 12) for A in (X, narrow))
    np.testing.assert_allclose(first / first.std(), second / second.std(), atol=1e-7)
