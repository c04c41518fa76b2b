import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import cdist, pdist, squareform

from skmanifoldcheck.distances import metric_space

X = np.random.default_rng(0).normal(size=(70, 8))
NEW = np.random.default_rng(1).normal(size=(9, 8))
ANGLES = np.linspace(0, 2 * np.pi, 200, endpoint=False)
CIRCLE = np.c_[np.cos(ANGLES), np.sin(ANGLES)]
D = squareform(pdist(CIRCLE[::10]))


def with_cell(table, value):
    table = table.copy()
    table[5, 2] = value
    return table


SCIPY = ["euclidean", "sqeuclidean", "cosine", "correlation", "seuclidean", "mahalanobis"]
SCIPY += ["cityblock", "chebyshev", lambda a, b: np.abs(a - b).max()]
GRAPH = ["geodesic", "diffusion", "resistance"]


@pytest.mark.parametrize("metric", SCIPY)
def test_distances_equal_scipys(metric):
    assert_allclose(metric_space(X, metric).pairwise(), squareform(pdist(X, metric)), atol=1e-12)


@pytest.mark.parametrize("metric", SCIPY + GRAPH)
def test_every_method_sees_the_same_distances(metric):
    space = metric_space(np.r_[X, X[:3]], metric)
    distances = space.pairwise()
    assert_array_equal(distances, distances.T)
    assert_allclose(distances[[0, 1, 2], [70, 71, 72]], 0, atol=1e-12)
    assert_allclose(space.cross(X), distances[:70], atol=1e-9)
    assert_allclose(space.cross(NEW)[2:3], space.cross(NEW[2:3]))
    assert_allclose(space.query(NEW, 4).distances, np.sort(space.cross(NEW))[:, :4])
    found = space.neighbors(5)
    assert_allclose(found.distances, np.sort(distances)[:, 1:6], atol=1e-9)
    assert not (found.indices == np.arange(73)[:, None]).any()
    landmarks = space.landmarks(10)
    assert landmarks.radius == pytest.approx(distances[landmarks.indices].min(axis=0).max())


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
@pytest.mark.parametrize("n_far", [0, 25, 71])
def test_sparse_rows_give_the_dense_distances(metric, n_far):
    dense = np.pad(np.r_[X, X[:1]] * (np.r_[X, X[:1]] > -0.5), [(0, 0), (0, 30_000)])
    dense[:n_far, 0] += 1e6
    space, new = metric_space(sparse.csr_matrix(dense), metric), 1.5 * dense[:9] + 1
    assert sparse.issparse(space.coordinates)
    assert_allclose(space.pairwise(), metric_space(dense, metric).pairwise(), atol=1e-20)
    assert_array_equal(space.pairwise(), space.pairwise().T)
    assert_allclose(space.cross(new), cdist(new, dense, metric))


@pytest.mark.parametrize("metric", SCIPY + GRAPH)
def test_a_small_sparse_table_is_the_dense_one(metric):
    space, dense = metric_space(sparse.csr_matrix(X), metric), metric_space(X, metric)
    assert_array_equal(space.cross(sparse.csr_array(NEW)), dense.cross(NEW))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("cell", [1e20, 1e200, -1e280])
def test_an_absurd_cell_leaves_the_other_distances_alone(cell):
    space, others = metric_space(with_cell(X, cell)), np.arange(70) != 5
    expected = metric_space(X[others])
    assert_allclose(space.pairwise()[others][:, others], expected.pairwise())
    assert_allclose(space.pairwise()[5, others], abs(cell))
    assert_allclose(space.neighbors(4).distances[others], expected.neighbors(4).distances)


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_extreme_units(scale):
    assert_allclose(metric_space(X * scale).pairwise() / scale, metric_space(X).pairwise())
    cosines = metric_space(X, "cosine").pairwise()
    assert_allclose(metric_space(X * scale, "cosine").pairwise(), cosines)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("metric", ["correlation", "seuclidean", "mahalanobis"])
def test_sums_near_the_largest_float_do_not_overflow(metric):
    expected = metric_space(X, metric).pairwise()
    assert_allclose(metric_space(X * 3e306, metric).pairwise(), expected)


def test_neighbours_far_from_the_origin():
    far, near = metric_space(X + 1e9).neighbors(3), metric_space(X).neighbors(3)
    assert_array_equal(far.indices, near.indices)


def test_geodesic_follows_the_circle():
    assert metric_space(CIRCLE, "geodesic").pairwise().max() == pytest.approx(np.pi, rel=0.01)


@pytest.mark.parametrize("metric", GRAPH)
def test_separate_pieces_are_far_apart_but_finite(metric):
    space = pickle.loads(pickle.dumps(metric_space(np.r_[X, X + 50, X + 500], metric)))
    distances = space.pairwise()
    assert np.isfinite(distances).all()
    assert distances[:70, 70:].min() > np.median(distances[:70, :70])


@pytest.mark.parametrize("metric", GRAPH)
def test_lengths_that_underflow_still_join_the_graph(metric):
    assert np.isfinite(metric_space(np.r_[X, X[:1] * 1e200], metric).pairwise()).all()


def test_resistance_equals_its_definition():
    space = metric_space(X, "resistance")
    k = len(X) // 8
    adjacency = np.zeros((70, 70))
    np.put_along_axis(adjacency, np.argsort(cdist(X, X))[:, 1 : k + 1], 1, axis=1)
    adjacency = np.maximum(adjacency, adjacency.T)
    degrees = adjacency.sum(axis=1)
    green = np.linalg.pinv(np.diag(degrees) - adjacency)
    own = green.diagonal() - 1 / degrees
    corrected = own[:, None] + own - 2 * green + 2 * adjacency / np.outer(degrees, degrees)
    np.fill_diagonal(corrected, 0)
    assert_allclose(space.pairwise() ** 2, corrected, atol=1e-10)


@pytest.mark.parametrize(
    ("matrix", "cause"),
    [
        (np.triu(D), "symmetric"),
        (D[:10], "square"),
        (D + 0.5 * np.eye(20), "from itself"),
        (np.abs(np.corrcoef(X)), "similarities"),
        (np.corrcoef(X), "Negative"),
        (with_cell(with_cell(np.triu(D), 1e9).T, 1e9), "symmetric"),
        (with_cell(with_cell(D + 0.5, 1e9).T, 1e9), "from itself"),
        (with_cell(with_cell(-D, 1e9).T, 1e9), "Negative"),
    ],
)
def test_bad_precomputed_matrices_are_refused(matrix, cause):
    with pytest.raises(ValueError, match=cause):
        metric_space(matrix, "precomputed")


def test_round_off_asymmetry_is_accepted():
    distances = metric_space(D + 1e-12 * np.triu(D), "precomputed").pairwise()
    assert_array_equal(distances, distances.T)


@pytest.mark.parametrize(
    ("table", "metric", "cause"),
    [
        (X * (np.arange(70) != 7)[:, None], "cosine", "Row 7 is all zeros"),
        (np.r_[X, np.ones((1, 8))], "correlation", "Row 70 is constant"),
        (X, lambda a, b: np.nan, r"nan from row \d+ to row \d+"),
        (X, "Euclid", "metric must be"),
        (sparse.eye_array(20_000, format="csr"), "geodesic", "sparse input.*at most"),
        (sparse.csr_array(D), "precomputed", "full matrix"),
        (X, lambda a, b: np.exp(-np.abs(a - b).sum()), "similarities"),
        (X, lambda a, b: np.maximum(a - b, 0).sum(), "not symmetric"),
        (X * 3e307, "euclidean", "overflow"),
        (X * 1e-200, "sqeuclidean", "vanish"),
        (with_cell(X, -1.79e308), "euclidean", "row 5, column 2"),
        (with_cell(X, 1e300), "geodesic", "row 5, column 2"),
        (with_cell(X, 1e20), "mahalanobis", "row 5, column 2"),
        (np.zeros((20_001, 1)), "diffusion", "at most 20,000 rows"),
    ],
)
def test_errors_name_the_cause(table, metric, cause):
    with pytest.raises(ValueError, match=cause):
        metric_space(table, metric).pairwise()
