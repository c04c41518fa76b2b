"""What must not change a map, and tables that are hard to map."""

import tracemalloc
import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import pdist
from scipy.stats import ortho_group
from sklearn.preprocessing import normalize

from skmanifoldcheck import CosineTSNE
from skmanifoldcheck.metrics import trustworthiness

pytestmark = pytest.mark.filterwarnings("error")


def table(n_rows=60, n_columns=5, seed=0):
    return np.random.default_rng(seed).normal(size=(n_rows, n_columns))


def embed(X, metric="cosine", **options):
    return CosineTSNE(metric=metric, **options).fit_transform(X)


def assert_same_map(found, expected):
    assert_allclose(found, expected, atol=1e-4 * np.ptp(expected))


CHANGES = {
    "huge": lambda X: X * 1e20,
    "vast": lambda X: X * 1e200,
    "minute": lambda X: X * 1e-200,
    "tiny float32": lambda X: (X * 1e-6).astype("f4"),
    "rotated": lambda X: X @ ortho_group.rvs(X.shape[1], random_state=0),
    "sparse array": sparse.csr_array,
    "sparse matrix": sparse.coo_matrix,
}


@pytest.mark.parametrize("metric", ["cosine", "euclidean"])
@pytest.mark.parametrize("change", CHANGES)
def test_the_form_of_the_table_does_not_matter(change, metric):
    assert_same_map(embed(CHANGES[change](table()), metric), embed(table(), metric))


@pytest.mark.parametrize("n_rows", [60, 700])
@pytest.mark.parametrize("metric", ["cosine", "euclidean", "cityblock"])
def test_the_order_of_the_rows_does_not_matter(metric, n_rows):
    X = table(n_rows)
    order = np.random.default_rng(1).permutation(n_rows)
    assert_same_map(embed(X[order], metric), embed(X, metric)[order])


@pytest.mark.parametrize("n_rows", [60, 700])
def test_row_length_does_not_matter_under_cosine(n_rows):
    X = table(n_rows)
    assert_same_map(embed(X * np.exp(5 * table(n_rows, 1, seed=1))), embed(X))


def test_an_offset_does_not_matter_under_euclidean_distance():
    assert_same_map(embed(table() + 1e9, "euclidean"), embed(table(), "euclidean"))


@pytest.mark.parametrize("n_rows", [999, 1000])
def test_the_cosine_kernel_is_gaussian_between_unit_rows_at_every_size(n_rows):
    X = table(n_rows)
    assert_same_map(embed(X), embed(normalize(X), "euclidean"))


@pytest.mark.parametrize("n_components", [1, 2, 3])
@pytest.mark.parametrize("n_rows", [2, 3, 4, 5, 60])
def test_few_rows_lower_the_perplexity(n_rows, n_components):
    tsne = CosineTSNE(n_components).fit(table(n_rows))
    assert tsne.perplexity_ == max(1, (n_rows - 1) / 3)
    assert pdist(tsne.embedding_).min() > 0
    assert np.isfinite(tsne.transform(table(4, seed=1))).all()
    assert np.isfinite([tsne.kl_divergence_, tsne.score(table(4, seed=1))]).all()


def test_a_chosen_perplexity_is_lowered_with_a_warning():
    with pytest.warns(UserWarning, match="perplexity=50 is too large for 61 distinct rows"):
        tsne = CosineTSNE(perplexity=50).fit(table(61))
    assert (tsne.perplexity, tsne.perplexity_) == (50, 20)
    with warnings.catch_warnings(action="error"):
        assert CosineTSNE(perplexity=20).fit(table(61)).perplexity_ == 20


@pytest.mark.parametrize("metric", ["cosine", "euclidean", "cityblock", "seuclidean"])
def test_identical_rows_are_refused(metric):
    with pytest.raises(ValueError, match="identical"):
        embed(np.full((200, 3), 0.1), metric)


@pytest.mark.parametrize("dtype", ["f8", "f4"])
def test_rows_on_one_ray_are_refused(dtype):
    with pytest.raises(ValueError, match="one ray"):
        embed((np.exp(table(300, 1)) * table(1)).astype(dtype))


def test_a_zero_row_is_named_among_repeats():
    X = np.vstack([table(), table(), np.zeros(5)])
    with pytest.raises(ValueError, match="Row 120"):
        embed(X)


@pytest.mark.parametrize(
    ("metric", "form"),
    [("cosine", np.array), ("cityblock", np.array), ("euclidean", sparse.csr_array)],
)
def test_repeated_rows_are_mapped_once(metric, form):
    rows = np.r_[np.arange(60), [7] * 300, np.arange(60)]
    tsne = CosineTSNE(metric=metric).fit(form(table()[rows]))
    assert_same_map(tsne.embedding_, embed(table(), metric)[rows])
    assert_array_equal(tsne.transform(form(table()[rows])), tsne.embedding_)


def test_one_column_keeps_its_order():
    X = table(100, 1)
    assert trustworthiness(X, embed(X, "euclidean")) > 0.99


def test_a_lattice_keeps_its_neighbours():
    X = np.argwhere(np.ones((15, 15))) * 0.1
    for perplexity in (3, 30):
        assert trustworthiness(X, embed(X, "euclidean", perplexity=perplexity)) > 0.95


def test_equidistant_rows_give_a_finite_map():
    assert np.isfinite(embed(np.eye(150))).all()


@pytest.mark.parametrize("far", [1e3, 1e12, 1e200])
def test_one_remote_row_does_not_spoil_the_rest(far):
    X = table(300, 3)
    with_outlier = embed(np.vstack([X, np.full(3, far)]), "euclidean")[:-1]
    assert trustworthiness(X, with_outlier) > trustworthiness(X, embed(X, "euclidean")) - 0.01


def test_a_new_row_beyond_floating_point_is_named():
    tsne = CosineTSNE(metric="euclidean").fit(table())
    with pytest.raises(ValueError, match="Row 1 "):
        tsne.transform(table(2) * [[1], [1e200]])


def test_squared_distances_give_the_euclidean_map():
    assert_same_map(embed(table() * 1e200, "sqeuclidean"), embed(table(), "euclidean"))


def test_wide_rows_of_rank_one_are_mapped():
    X = table(80, 1) * table(1, 300)
    assert trustworthiness(X, embed(X, "euclidean")) > 0.99


def test_sparse_rows_stay_sparse_and_unchanged():
    X = sparse.random_array((300, 200_000), density=2e-3, rng=0, format="csr")
    before = X.copy()
    embed(X[:20])  # imports and compiles
    tracemalloc.start()
    CosineTSNE().fit(X).score(X[:50])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * np.prod(X.shape) / 10
    assert (before != X).nnz == 0


def test_changing_the_table_after_the_fit_changes_no_score():
    X, new = table(), table(seed=1)
    tsne = CosineTSNE(metric="euclidean").fit(X)
    score = tsne.score(new)
    X[:] = 1
    assert tsne.score(new) == score


def test_a_row_that_the_score_cannot_judge_names_score_metric():
    with pytest.raises(ValueError, match=r"score_metric .* Row 0 is all zeros"):
        CosineTSNE(metric="euclidean", score_metric="cosine").fit(table()).score(np.zeros((1, 5)))
