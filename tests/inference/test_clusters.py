import dataclasses
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import pdist, squareform
from scipy.stats import norm
from sklearn.datasets import load_digits, load_iris, load_wine, make_circles
from sklearn.metrics import adjusted_rand_score
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import scale

from skmanifoldcheck.datasets import make_shape
from skmanifoldcheck.inference import cluster_test

R = np.random.default_rng


def blobs(sizes, n_features=4, separation=10, seed=0):
    labels = np.repeat(np.arange(len(sizes)), sizes)
    X = R(seed).normal(size=(len(labels), n_features))
    X[np.arange(len(labels)), labels] += separation / np.sqrt(2)
    return X, labels


def shape(name, **options):
    return lambda rng: make_shape(name, 250, random_state=rng, **options).X


def shells(rng):
    labels = rng.integers(2, size=500)
    rows = make_shape("sphere", 500, noise=0.04, random_state=rng).X
    return rows * (1 + 1.5 * labels[:, None]), labels


def bumps(rng):
    rows = np.exp(-100 * (rng.random((200, 1)) - np.linspace(0, 1, 30)) ** 2)
    return rows + rng.normal(scale=0.02, size=rows.shape)


def hairpin(rng):
    along = rng.uniform(-2, 2, 200)
    angles = np.clip(along / 0.2, -np.pi / 2, np.pi / 2)
    points = 0.2 * np.exp(1j * angles) - abs(along - 0.2 * angles)
    return np.c_[points.real, points.imag] + rng.normal(0, 0.04, (200, 2))


def rare_answer(rng):
    answers = make_shape("ratings", 800, random_state=rng).X
    avoided = np.flatnonzero(answers[:, 0] == 3)[1:]
    answers[avoided, 0] = rng.choice([2, 4], len(avoided))
    return answers


ONE_PIECE = {
    "many columns": lambda rng: rng.normal(size=(150, 50)),
    "wide": lambda rng: rng.normal(size=(40, 300)),
    "counts": lambda rng: rng.poisson([0.3, 1, 4], size=(250, 3)),
    "copies": lambda rng: rng.normal(size=(40, 3)).repeat(8, axis=0),
    "wide copies": lambda rng: rng.normal(size=(30, 150)).repeat(9, axis=0),
    "five outliers": lambda rng: np.r_[rng.normal(size=(150, 3)), rng.normal(30, 1, (5, 3))],
    "in a box of outliers": lambda rng: np.r_[
        rng.normal(size=(200, 5)), rng.uniform(-20, 20, (90, 5))
    ],
    "turned lattice": shape("lattice", n_features=4),
    "winding curve": bumps,
    "hairpin": hairpin,
    "bent sheet": lambda rng: np.sin(rng.uniform(-1, 1, (500, 2)) @ rng.normal(0, 1.5, (2, 30))),
    "even steps": lambda rng: np.cos(
        np.outer(np.arange(120) / 19.1, 1 + rng.integers(6, size=60)) + 6 * rng.random(60)
    ),
    "gradient in counts": lambda rng: rng.poisson(
        30 * np.exp(-((rng.uniform(0, 9, (150, 1)) - np.arange(10)) ** 2) / 4)
    ),
    "small noisy ring": lambda rng: (
        make_shape("ring", 80, n_features=20, noise=0.15, random_state=rng).X
    ),
    "one rare answer": rare_answer,
    "coin flips": lambda rng: rng.integers(2, size=(400, 5)),
    "hidden ring": shape("hidden_ring"),
    "long hidden ring": lambda rng: make_shape("hidden_ring", 600, random_state=rng).X,
    **{
        name: shape(name)
        for name in (
            *("heavy_tailed", "skewed", "cube", "ratings", "stepped_curve", "branches", "helix"),
            *("swiss_roll", "flat_ring", "uneven_ring", "cornered_ring", "cylinder", "torus"),
        )
    },
}


@pytest.mark.parametrize("name", ONE_PIECE)
def test_one_piece_counts_once(name):
    assert [cluster_test(ONE_PIECE[name](R(seed))).count for seed in range(2)] == [1, 1]


@pytest.mark.parametrize("size", [(100, 1), (40, 2)])
def test_p_values_hold_on_even_density(size):
    pvalues = np.array([cluster_test(R(seed).random(size)).pvalue for seed in range(80)])
    assert np.mean(pvalues <= 0.05) <= 0.05
    assert np.mean(pvalues <= 0.3) <= 0.3


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("clusters", {"outliers": 0.1}),
        ("clusters", {"rounding": 0.2}),
        ("unequal_clusters", {}),
        ("clusters_on_circle", {}),
        ("hidden_clusters", {"n_features": 10, "noise": 0.05}),
        ("moons", {}),
        ("nested_clusters", {}),
        ("concentric_rings", {}),
        ("concentric_rings", {"noise": 0.07}),
    ],
)
def test_clusters_are_counted_and_labelled(name, options):
    drawn = make_shape(name, 500, random_state=0, **options)
    result, inliers = cluster_test(drawn.X), drawn.labels >= 0
    assert result.count == drawn.n_clusters
    assert adjusted_rand_score(drawn.labels[inliers], result.labels[inliers]) > 0.98
    assert np.all(np.diff(np.bincount(result.labels)) <= 0)


@pytest.mark.parametrize(
    ("sizes", "n_features"), [([16, 16], 3), ([30] * 8, 10), ([60, 60], 60), ([40, 40], 400)]
)
def test_few_rows_many_clusters_and_many_columns(sizes, n_features):
    X, labels = blobs(sizes, n_features, separation=12)
    assert adjusted_rand_score(labels, cluster_test(X).labels) == 1


def test_species_that_differ_in_shape_but_not_in_size_are_found():
    species, agreements = np.arange(200) % 2, []
    for rng in map(np.random.default_rng, range(10)):
        shapes = np.outer(species, [0.07, -0.07, 0.07, -0.07, 0]) + rng.normal(1, 0.02, (200, 5))
        X = scale(rng.normal(10, 2, (200, 1)) * shapes)
        agreements.append(adjusted_rand_score(species, cluster_test(X).labels))
    assert np.sum(np.array(agreements) > 0.9) >= 9


@pytest.mark.parametrize(("n_rows", "noise"), [(100, 0.05), (500, 0.08)])
def test_sparse_or_noisy_rings_are_told_apart(n_rows, noise):
    draws = (make_circles(n_rows, noise=noise, factor=0.5, random_state=s) for s in range(8))
    assert sum(adjusted_rand_score(y, cluster_test(X).labels) > 0.9 for X, y in draws) >= 6


def test_iris_is_setosa_and_the_rest():
    X, species = load_iris(return_X_y=True)
    np.testing.assert_array_equal(cluster_test(X).labels, species == 0)


def test_count_follows_the_p_value():
    X, _ = blobs([25, 25], separation=7)
    pvalue = cluster_test(X).pvalue
    above, below = cluster_test(X, alpha=1.01 * pvalue), cluster_test(X, alpha=0.99 * pvalue)
    assert (above.count, below.count) == (2, 1)
    assert above.pvalue == below.pvalue == pvalue
    assert below.threshold > above.statistic > above.threshold


@pytest.mark.parametrize("case", ["hidden", "shells"])
def test_the_plane_shows_clusters_that_the_first_components_hide(case):
    X = shells(R(0))[0] if case == "shells" else shape("hidden_clusters")(R(0))
    result = cluster_test(X)
    assert result.count == 2
    assert cross_val_score(KNeighborsClassifier(), result.plane, result.labels).mean() > 0.98


@pytest.mark.parametrize(
    "change",
    [
        lambda X: X[:, ::-1],
        lambda X: X + 1e9,
        lambda X: X * 1e150,
        lambda X: X * 1e-150,
        lambda X: X.astype("f4"),
        lambda X: X @ np.linalg.qr(R(1).normal(size=(4, 4)))[0],
        lambda X: np.c_[X, np.full(len(X), 0.1), X[:, 0]],
        np.asfortranarray,
        pd.DataFrame,
        sparse.csr_array,
    ],
)
def test_what_must_not_matter(change):
    X, labels = blobs([60, 40])
    np.testing.assert_array_equal(cluster_test(change(X)).labels, labels)


def test_row_order_and_workers_change_nothing_and_the_input_is_kept():
    X = blobs([60, 40])[0].round(1)
    X.flags.writeable = False
    order = R(0).permutation(len(X))
    first, second = cluster_test(X), cluster_test(X[order], n_jobs=2)
    assert first.pvalue == second.pvalue
    np.testing.assert_array_equal(first.labels[order], second.labels)


@pytest.mark.parametrize("metric", ["cosine", "cityblock", "geodesic", "precomputed"])
def test_other_metrics(metric):
    X, labels = blobs([60, 40], separation=14)
    if metric == "cosine":
        X = X * R(0).lognormal(size=(100, 1))
    table = squareform(pdist(X)) if metric == "precomputed" else X
    np.testing.assert_array_equal(cluster_test(table, metric=metric).labels, labels)


def test_wide_sparse_rows():
    X, labels = blobs([60, 40])
    wide = sparse.hstack([sparse.csr_array(X), sparse.csr_array((100, 10**6))])
    np.testing.assert_array_equal(cluster_test(wide).labels, labels)


@pytest.mark.parametrize("X", [np.ones((50, 3)), np.eye(2), np.eye(3).repeat(2, axis=0)])
def test_too_few_distinct_rows_are_one_cluster(X):
    result = cluster_test(X)
    assert (result.count, result.pvalue, result.plane.shape) == (1, 1, (len(X), 2))


def test_the_result_is_frozen_and_pickles():
    result = cluster_test(blobs([30, 30])[0])
    assert pickle.loads(pickle.dumps(result)).count == 2
    with pytest.raises(dataclasses.FrozenInstanceError):
        result.count = 3


def test_bad_input_is_named():
    X = R(0).normal(size=(30, 2))
    with pytest.raises(ValueError, match="alpha"):
        cluster_test(X, alpha=1)
    X[7, 1] = np.nan
    with pytest.raises(ValueError, match="row 7"):
        cluster_test(X)


def test_a_shallow_valley_counts_when_the_rows_prove_it_but_a_negligible_one_never():
    few = [cluster_test(blobs([40, 40], 2, 3.3, seed)[0]).count for seed in range(10)]
    assert few.count(1) > 5
    assert cluster_test(blobs([2000, 2000], 2, separation=3.3)[0]).count == 2
    assert cluster_test(blobs([3000, 3000], 2, separation=2.4)[0]).count == 1


def test_a_border_has_the_true_ratio_in_its_interval_and_shows_its_rows():
    X, labels = blobs([1000, 1000], separation=4)
    result = cluster_test(X)
    (border,) = result.borders.itertuples()
    assert (border.a, border.b, border.status, border.pvalue) == (0, 1, "separate", result.pvalue)
    assert border.ratio_low < border.ratio < border.ratio_high < 1
    # Windows have some width, so they blur the ratio of the two points a little.
    assert border.ratio_low < 1.35 * 2 * norm.pdf(2) / norm.pdf(0) < border.ratio_high
    rows, scores, (low, high) = result.scores(1, 0)
    assert abs(np.corrcoef(scores, labels[rows])[0, 1]) > 0.85
    assert -0.8 < low < high < 0.8


def test_stability_and_borderline_tell_a_clear_cluster_from_a_doubtful_one():
    clear = cluster_test(blobs([60, 60, 60])[0])
    assert len(clear.borders) == 3
    assert clear.stability.min() > 0.95
    assert not clear.borderline
    X = blobs([40, 40], separation=5.5)[0]
    doubtful = cluster_test(X, alpha=1.5 * cluster_test(X).pvalue)
    assert (doubtful.count, doubtful.borderline) == (2, True)
    assert doubtful.stability.max() < 0.7


@pytest.mark.parametrize("n_rare", [30, 500])
def test_a_rare_group_in_a_long_table_is_found(n_rare):
    X, labels = blobs([60_000, n_rare], 10, separation=20)
    result = cluster_test(X)
    assert result.n_rows_used == len(X)
    assert result.plane.shape == (len(X), 2)
    np.testing.assert_array_equal(result.labels, labels)


def test_a_long_heavy_tail_is_no_cluster():
    assert cluster_test(R(0).standard_t(2, size=(20_000, 4))).count == 1


def test_a_group_is_found_however_far_away_it_is():
    X, labels = blobs([400, 20], separation=1e7)
    np.testing.assert_array_equal(cluster_test(X).labels, labels)


@pytest.mark.parametrize("change", [lambda X: X, scale])
def test_two_groups_in_a_two_valued_column(change):
    labels = np.arange(300) >= 180
    X = np.c_[30 * labels, R(0).normal(size=(300, 3))]
    np.testing.assert_array_equal(cluster_test(change(X)).labels, labels)


@pytest.mark.parametrize("n_features", [1, 2, 5])
def test_two_piles_of_copies(n_features):
    labels = np.arange(100) >= 60
    X = R(0).normal(size=(2, n_features))[labels.astype(int)]
    np.testing.assert_array_equal(cluster_test(X).labels, labels)


@pytest.mark.parametrize("form", ["sparse", "precomputed"])
def test_groups_in_alternating_rows_of_a_wide_table(form):
    labels = np.arange(1000) % 2
    X = R(0).normal(size=(1000, 200)) + 3 * labels[:, None]
    table, metric = (
        (sparse.csr_array(X), "euclidean") if form == "sparse" else (squareform(pdist(X)), form)
    )
    np.testing.assert_array_equal(cluster_test(table, metric=metric).labels, labels)


def test_real_tables_have_one_answer_whatever_the_seed_and_the_order():
    X, digits = load_digits(return_X_y=True)
    order = R(0).permutation(len(X))
    first, second = cluster_test(X), cluster_test(X[order], random_state=1)
    assert adjusted_rand_score(first.labels[order], second.labels) == 1
    assert adjusted_rand_score(digits, first.labels) > 0.8
    X, wines = load_wine(return_X_y=True)
    assert adjusted_rand_score(wines, cluster_test(scale(X)).labels) > 0.4


def test_the_search_for_an_axis_digs_no_valley_into_a_long_gaussian_table():
    tables = (np.random.default_rng(seed).normal(size=(5000, 50)) for seed in range(8))
    assert [cluster_test(X).count for X in tables] == [1] * 8
