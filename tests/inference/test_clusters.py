import dataclasses
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import pdist, squareform
from scipy.stats import binom
from sklearn.datasets import load_iris
from sklearn.metrics import adjusted_rand_score
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier

from skmanifoldcheck.datasets import make_shape
from skmanifoldcheck.inference import cluster_test
from skmanifoldcheck.inference._ties import spread_ties
from skmanifoldcheck.inference.clusters._clusters import _mend, _Piece
from skmanifoldcheck.inference.clusters._valleys import (
    _log_likelihood_ratio,
    deepest_valley,
    discriminant,
)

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


def test_a_valley_must_be_deep_however_many_rows_there_are():
    assert cluster_test(blobs([1500, 1500], 2, separation=3)[0]).count == 1
    assert cluster_test(blobs([1500, 1500], 2, separation=4.8)[0]).count == 2


def test_one_percent_of_a_long_table_is_found_in_a_sample():
    X, labels = blobs([49_500, 500], 10)
    result = cluster_test(X)
    assert result.n_rows_used < 5000
    assert result.plane.shape == (50_000, 2)
    assert adjusted_rand_score(labels, result.labels) > 0.98


def test_the_halves_of_a_small_cluster_are_rejoined():
    X, labels = blobs([900, 50, 50])
    labels[(labels == 2) & (X[:, 3] > 0)] = 3
    pieces = [_Piece(X[labels == k], np.flatnonzero(labels == k)) for k in range(4)]
    assert sorted(len(piece.rows) for piece in _mend(pieces, 3.0, None)) == [50, 50, 900]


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


@pytest.mark.parametrize("X", [np.ones((50, 3)), np.eye(2), np.eye(3).repeat(30, axis=0)])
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


def test_rounding_is_undone_but_a_gap_is_kept():
    values = np.r_[R(0).integers(3, size=300), 20 + R(1).integers(3, size=300)][:, None] * 1.0
    spread, rows = spread_ties(values, R(0))
    assert len(np.unique(spread)) == 600
    assert np.abs(spread - values[rows]).max() <= 1


def test_the_likelihood_ratio_bounds_the_binomial_tail():
    inside, flank = np.indices((15, 40))
    for odds in (0.3, 1, 4):
        tail = binom.cdf(inside, inside + flank, odds / (1 + odds))
        bound = np.exp(-_log_likelihood_ratio(inside, flank, np.array(odds)))
        assert np.all(tail <= bound + 1e-9)
        np.testing.assert_allclose(bound[0], tail[0])


def test_the_valley_counts_the_rows_in_its_windows():
    positions = R(0).normal(scale=0.2, size=300) + np.arange(300) % 2
    valley = deepest_valley(positions)
    counts = [
        np.sum((positions > a) & (positions <= b)) for a, b in (valley.window, *valley.flanks)
    ]
    assert counts == [valley.n_inside, *valley.n_flanks]


def test_a_ruler_cannot_part_random_labels_by_overfitting():
    points, second = R(0).normal(size=(50, 32)), np.arange(50) % 2 == 1
    ruler, positions = discriminant(points, second, np.ones(50, dtype=bool))
    seen = ruler._replace(unit=1.0)(points)
    assert np.corrcoef(seen, second)[0, 1] > 0.6
    assert deepest_valley(positions) is None
