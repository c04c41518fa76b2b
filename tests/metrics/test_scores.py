import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import pdist, squareform
from scipy.stats import spearmanr, special_ortho_group
from sklearn import manifold
from zadu.measures import (
    local_continuity_meta_criteria,
    neighborhood_hit,
    scale_normalized_stress,
    spearman_rho,
    trustworthiness_continuity,
)

from skmanifoldcheck import metrics
from skmanifoldcheck.metrics import SCORE_NAMES, _row_scores, map_scores

R = np.random.default_rng
X = R(0).normal(size=(120, 6)) * [3, 2, 1, 1, 1, 1]
Y = X[:, :2] + 0.3 * R(1).normal(size=(120, 2))
LABELS = (X[:, 0] > 0).astype(int)
GRID = np.indices((12, 12)).reshape(2, -1).T * 0.1
TURN = special_ortho_group.rvs(2, random_state=0)
UNLABELLED = [name for name in SCORE_NAMES if name != "neighborhood_hit"]


def overall(scores, names=UNLABELLED):
    return [getattr(scores, name) for name in names]


@pytest.mark.parametrize("k", [1, 5, 59])
@pytest.mark.parametrize("metric", ["euclidean", "cosine", "cityblock"])
def test_trustworthiness_is_scikit_learns(k, metric):
    expected = manifold.trustworthiness(X, Y, n_neighbors=k, metric=metric)
    assert_allclose(metrics.trustworthiness(X, Y, n_neighbors=k, metric=metric), expected, 1e-12)


def test_many_neighbors_over_several_blocks():
    data = R(2).normal(size=(1100, 4))
    expected = manifold.trustworthiness(data, data[:, :2], n_neighbors=100)
    assert_allclose(metrics.trustworthiness(data, data[:, :2], n_neighbors=100), expected, 1e-12)
    assert_allclose(metrics.continuity(data[:, :2], data, n_neighbors=100), expected, 1e-12)


@pytest.mark.parametrize("rows", [None, np.arange(1_299, -1, -2)], ids=["all rows", "some rows"])
@pytest.mark.parametrize(("columns", "outlier"), [(2, 0), (2, 1e25), (300, 0), (300, 1e25)])
def test_counted_ranks_are_exact_where_single_precision_is_not(columns, outlier, rows):
    data = R(7).normal(size=(1_300, columns)) + 1e5 * R(8).integers(3, size=(1_300, 1))
    data[0], data[-50:] = outlier, data[1:51]
    mapped = R(9).normal(size=(1_300, 2))
    mapped[-50:] = mapped[1:51] + 1e-3
    counted = metrics.trustworthiness(data, mapped, per_row=True, rows=rows, n_jobs=2)
    sorted_ = metrics.trustworthiness(
        squareform(pdist(data)), mapped, metric="precomputed", per_row=True, rows=rows
    )
    assert_array_equal(counted[1:], sorted_[1:])  # seen from the outlier, all rows tie


def test_scores_are_zadus():
    ours = map_scores(X, Y, LABELS, n_neighbors=7)
    both, local = trustworthiness_continuity.measure(X, Y, k=7, return_local=True)
    for name in ("trustworthiness", "continuity"):
        assert_allclose(getattr(ours, name), both[name])
        assert_allclose(ours.per_row[name], local[f"local_{name}"])
    theirs = {
        **local_continuity_meta_criteria.measure(X, Y, k=7),
        **neighborhood_hit.measure(Y, LABELS, k=7),
        **spearman_rho.measure(X, Y),
        **scale_normalized_stress.measure(X, Y),
    }
    assert_allclose(ours.neighbor_recall - 7 / 119, theirs["lcmc"])
    assert_allclose(ours.neighborhood_hit, theirs["neighborhood_hit"])
    assert_allclose(ours.shepard_correlation, theirs["spearman_rho"])
    assert_allclose(ours.stress, theirs["scale_normalized_stress"])


def plain_row_scores(d, e, k):
    """One row's scores from its distances to the other rows, straight from the definitions."""
    n = len(d) + 1

    def chance_of_place(v, K):
        return np.clip((K - (v < v[:, None]).sum(1)) / (v == v[:, None]).sum(1), 0, 1)

    def rank(v):
        return 1 + (v < v[:, None]).sum(1)

    def trust(near, far):
        beyond = np.maximum(rank(far) - k, 0)
        return 1 - 2 * chance_of_place(near, k) @ beyond / (k * (2 * n - 3 * k - 1))

    K = np.arange(1, n - 1)
    recall = np.array([chance_of_place(e, size) @ (rank(d) <= size) / size for size in K])
    ordered = d[:, None] < d
    return {
        "trustworthiness": trust(e, d),
        "continuity": trust(d, e),
        "neighbor_recall": recall[k - 1],
        "rnx_auc": np.average(((n - 1) * recall - K) / (n - 1 - K), weights=1 / K),
        "triplet_accuracy": ((1 - np.sign(e[:, None] - e)) / 2)[ordered].mean(),
        "shepard_correlation": spearmanr(d, e).statistic,
    }


@pytest.mark.parametrize("scale", [None, 1, 0.4])
def test_rows_match_the_definitions_with_and_without_ties(scale):
    data, mapped = (A[:40] if scale is None else np.round(A[:40] * scale) for A in (X, Y))
    ours = map_scores(data, mapped, n_neighbors=4)
    D, E = squareform(pdist(data)), squareform(pdist(mapped))
    for row in range(40):
        for name, value in plain_row_scores(
            np.delete(D[row], row), np.delete(E[row], row), 4
        ).items():
            assert_allclose(ours.per_row[name][row], value, atol=1e-10, err_msg=name)
    residuals = D - E * np.sum(D * E) / np.sum(E * E)
    assert_allclose(ours.per_row["stress"] ** 2, (residuals**2).sum(1) / (D**2).sum(1))
    assert_allclose(ours.shepard_correlation, spearmanr(pdist(data), pdist(mapped)).statistic)


@pytest.mark.parametrize(
    ("data", "mapped"),
    [
        (np.repeat(Y[:30], 8, axis=0),) * 2,
        (GRID, GRID),
        (GRID, 7 * GRID @ TURN),
        (GRID, (GRID @ TURN).astype("f4")),
        (GRID + 1e9, GRID),
        (GRID, GRID + 1e9),
        (Y + 1e9, Y + 1e9),
        (Y * 1e150, Y * 1e-150),
        (Y * 1e-200, Y * 1e200),
    ],
)
def test_a_perfect_map_scores_perfectly(data, mapped):
    scores = map_scores(data, mapped)
    assert scores.trustworthiness == scores.continuity == scores.neighbor_recall == 1
    assert_allclose(overall(scores), [name != "stress" for name in UNLABELLED], atol=1e-6)


def test_a_huge_constant_column_does_not_make_everything_a_tie():
    stamped = np.c_[X, np.full(120, 1.7e18)]
    assert_allclose(overall(map_scores(stamped, Y)), overall(map_scores(X, Y)), atol=2e-3)


def test_a_collapsed_map_scores_as_chance():
    scores = map_scores(X[np.argsort(LABELS)], np.zeros((120, 2)), np.sort(LABELS))
    assert_allclose([scores.rnx_auc, scores.shepard_correlation], 0, atol=1e-10)
    assert_allclose([scores.neighbor_recall, scores.triplet_accuracy], [5 / 119, 0.5])
    assert_allclose([scores.trustworthiness, scores.neighborhood_hit], 0.5, atol=0.03)
    assert scores.stress == 1


def test_row_order_rotation_and_units_do_not_matter_even_with_ties():
    data, mapped, order = np.round(X), np.round(Y), R(3).permutation(120)
    before = map_scores(data, mapped, LABELS)
    after = map_scores(data[order, ::-1] * 1e-7, mapped[order] @ TURN + 5, LABELS[order])
    for name in SCORE_NAMES:
        assert_allclose(after.per_row[name], before.per_row[name][order], atol=1e-9, err_msg=name)
    assert_allclose(overall(after), overall(before), atol=1e-9)


@pytest.mark.parametrize("form", [pd.DataFrame, pl.DataFrame, sparse.csr_array, np.asfortranarray])
def test_any_container_gives_the_same_scores(form):
    assert_allclose(overall(map_scores(form(X), Y.tolist())), overall(map_scores(X, Y)))


def test_precomputed_distances_are_left_alone():
    D = squareform(pdist(X))
    D.flags.writeable = False
    assert_allclose(overall(map_scores(D, Y, metric="precomputed")), overall(map_scores(X, Y)))


@pytest.mark.parametrize("name", UNLABELLED)
def test_each_function_is_its_part_of_the_pass(name):
    together, function = map_scores(X, Y), getattr(metrics, name)
    assert function(X, Y) == getattr(together, name)
    if name != "stress":  # whose scale is fitted to the scored rows
        some = function(X, Y, per_row=True, rows=[7, 3])
        assert_allclose(some, together.per_row[name][[7, 3]])


@pytest.mark.parametrize("mapped", [Y, np.round(Y * 3), np.zeros_like(Y)])
def test_neighborhood_hit_alone_is_its_part_of_the_pass(mapped):
    words = np.array(["a", None])[LABELS]
    alone = metrics.neighborhood_hit(mapped, words, per_row=True)
    assert_allclose(alone, map_scores(X, mapped, LABELS).per_row["neighborhood_hit"])


def test_threads_change_nothing():
    data = R(4).normal(size=(1100, 3))
    one, two = (map_scores(data, data[:, :2], n_jobs=n) for n in (1, 2))
    assert_array_equal(overall(one), overall(two))


def test_sampled_shepard_correlation_is_close_on_ordered_rows(monkeypatch):
    data = R(5).normal(size=(600, 3)) + np.arange(600)[:, None] % 2 * [0, 0, 3]
    data = data[np.lexsort((np.arange(600), data[:, 0] > 0))]
    exact = metrics.shepard_correlation(data, data[:, :2])
    monkeypatch.setattr(_row_scores, "SHEPARD_PAIRS", 60_000)
    assert 0 < abs(metrics.shepard_correlation(data, data[:, :2]) - exact) < 0.02


def test_no_square_matrix_is_held():
    data = R(6).normal(size=(6000, 3))
    metrics.continuity(X, Y)
    tracemalloc.start()
    metrics.continuity(data, data[:, :2])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 6000**2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"Y": Y[:50]}, "120 rows but its map Y has 50"),
        ({"n_neighbors": 60}, "n_neighbors must be an integer at least 1 and at most 59"),
        ({"rows": [120]}, "rows must be row numbers"),
        ({"rows": 5}, "rows must list"),
        ({"scores": ["neighborhood_hit"]}, "needs labels"),
        ({"scores": ["beauty"]}, "must be one of"),
        ({"labels": LABELS[:5]}, "5 labels for 120 rows"),
        ({"X": np.ones((120, 3))}, "at distance 0"),
        ({"Y": np.where(np.arange(120)[:, None] == 9, np.nan, Y)}, "Y contains NaN in row 9"),
        ({"X": np.zeros((200_000, 1)), "Y": np.zeros((200_000, 1))}, "rows="),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        map_scores(**{"X": X, "Y": Y, **arguments})


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("value", [1e20, 1e200, -np.finfo(float).max])
def test_an_absurd_cell_is_survived_or_named(form, value):
    table = np.random.default_rng(0).normal(size=(200, 3)) * [1, 1, 0.1]
    plot, names = table[:, :2].copy(), ["trustworthiness", "continuity", "shepard_correlation"]
    table[7, 2] = value
    if abs(value) > 1e300:
        with pytest.raises(ValueError, match="row 7"):
            map_scores(form(table), plot)
    else:
        for scores in names[:2], None:
            found = map_scores(form(table), plot, scores=scores)
            assert min(getattr(found, name) for name in scores or names) > 0.95


@pytest.mark.parametrize(("data", "mapped"), [(X, Y), (GRID, GRID[:, :1])])
def test_the_ranks_of_neighbors_give_the_recall_and_the_trustworthiness(data, mapped):
    shares, n = metrics.neighbor_ranks(data, mapped), len(data)
    penalty = shares[5:] @ np.arange(1, n - 5) * 2 / (2 * n - 16)
    expected = [1, metrics.neighbor_recall(data, mapped), metrics.trustworthiness(data, mapped)]
    assert_allclose([shares.sum(), shares[:5].sum(), 1 - penalty], expected)
