import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import KMeans
from sklearn.datasets import load_digits, load_wine
from sklearn.preprocessing import scale

from skmanifoldcheck import separation_test
from skmanifoldcheck.datasets import make_shape

R = np.random.default_rng


def statuses(result):
    return {(pair.a, pair.b): pair.status for pair in result.pairs.itertuples()}


@pytest.mark.parametrize(
    "name", ["gaussian", "round_gaussian", "square", "ring", "helix", "ratings"]
)
@pytest.mark.parametrize("k", [2, 8])
def test_one_piece_cut_up_by_k_means_is_not_separate(name, k):
    X = make_shape(name, 500, random_state=0).X
    result = separation_test(X, KMeans(k, n_init=1, random_state=0).fit_predict(X))
    assert result.count == 1
    assert len(result.pairs) == k * (k - 1) // 2
    assert "separate" not in set(result.pairs.status)


def test_a_chain_is_connected_and_a_far_group_is_separate():
    X = np.r_[R(0).normal(size=(3000, 2)) * [3, 1], R(1).normal([0, 12], size=(200, 2))]
    names = np.array(["left", "middle", "right"])[np.digitize(X[:, 0], [-1, 1])]
    names[3000:] = "far"
    result = separation_test(X, names)
    assert {pair for pair, status in statuses(result).items() if status == "separate"} == {
        ("far", "left"),
        ("far", "middle"),
        ("far", "right"),
    }
    assert statuses(result)["left", "right"] == "connected"
    np.testing.assert_array_equal(result.labels, names == "far")
    pairs = result.pairs
    assert (pairs.ratio_low[pairs.status == "connected"] >= 0.75).all()
    assert (pairs.ratio_high[pairs.status == "separate"] < 1).all()
    assert "far" in names[result.scores("far", "left").rows]
    assert pickle.loads(pickle.dumps(result)).count == 2


def test_a_way_round_through_another_group_joins_two_that_are_apart():
    arc = make_shape("arc", 1500, random_state=0)
    thirds = np.digitize(arc.latent[:, 0], [1.5, 3.2])
    assert separation_test(arc.X[thirds != 1], thirds[thirds != 1]).count == 2
    assert separation_test(arc.X, thirds).count == 1


def test_labels_that_mean_nothing_are_connected():
    X = R(0).normal(size=(3000, 5))
    assert statuses(separation_test(X, R(1).integers(2, size=3000))) == {(0, 1): "connected"}


def test_few_rows_leave_a_pair_undecided():
    X = R(0).normal(size=(30, 2)) + np.outer(np.arange(30) % 2, [3, 0])
    assert statuses(separation_test(X, np.arange(30) % 2)) == {(0, 1): "undecided"}


@pytest.mark.parametrize("name", ["moons", "concentric_rings", "hidden_clusters", "clusters"])
def test_true_clusters_of_any_shape_are_separate(name):
    shape = make_shape(name, random_state=0)
    assert separation_test(shape.X, shape.labels).count == shape.n_clusters


def test_groups_that_part_along_a_direction_of_little_variance_are_separate():
    rng, species = np.random.default_rng(0), np.arange(200) % 2
    X = rng.normal(size=(200, 4)) * [30, 5, 5, 0.1] + np.outer(species, [0, 0, 0, 0.8])
    assert separation_test(X, species).count == 2


def test_real_classes_are_separate():
    X, wines = load_wine(return_X_y=True)
    assert separation_test(scale(X), wines).count >= 2
    assert separation_test(*load_digits(return_X_y=True)).count >= 9


def test_a_rare_group_in_a_long_table_is_tested_whole():
    X, labels = R(0).normal(size=(40_000, 3)), np.arange(40_000) < 25
    X[labels] += 8
    assert statuses(separation_test(X, labels)) == {(False, True): "separate"}


def test_missing_labels_make_no_valley():
    X = R(0).normal(size=(800, 2))
    labels = pd.Series(np.where(X[:, 0] > 0, "b", "a")).where(abs(X[:, 0]) > 0.6)
    result = separation_test(X, labels)
    assert result.count == 1
    np.testing.assert_array_equal(result.labels < 0, labels.isna())


def test_tiny_and_lone_groups():
    X = R(0).normal(size=(60, 2))
    assert separation_test(X, np.zeros(60)).pairs.empty
    assert separation_test(X, np.arange(60).clip(max=3)).count == 1
    assert separation_test(np.ones((20, 2)), np.arange(20) % 2).count == 1


def test_bad_labels_are_named():
    X = R(0).normal(size=(800, 2))
    for labels, message in [
        (np.zeros(799), "799 entries"),
        (np.zeros((800, 2)), "one label for each row"),
        (np.full(800, np.nan), "missing"),
        (X[:, 0], "at most 750 groups"),
    ]:
        with pytest.raises(ValueError, match=message):
            separation_test(X, labels)
