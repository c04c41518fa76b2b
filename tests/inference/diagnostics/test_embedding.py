import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import pdist, squareform
from sklearn.decomposition import PCA

from skmanifoldcheck import CosineTSNE
from skmanifoldcheck.datasets import make_shape
from skmanifoldcheck.inference import check_embedding


def kinds(check):
    return [finding.kind for finding in check.findings]


def pca_check(X, **options):
    return check_embedding(X, PCA(2).fit_transform(X), **options)


@pytest.mark.parametrize(
    ("name", "stretch", "verdict", "kind"),
    [
        ("flat_gaussian", 1, "faithful", None),
        ("ring", 1, "faithful", None),
        ("clusters", 1, "faithful", None),
        ("round_gaussian", 1, "incomplete", "lost_neighbors"),
        ("hidden_clusters", 1, "misleading", "hidden_clusters"),
        ("hidden_ring", 1, "misleading", "hidden_loop"),
        ("helix", 1, "misleading", "fold"),
        ("swiss_roll", [1, 1, 2.5], "misleading", "fold"),
        ("sphere", 1, "misleading", "hidden_void"),
    ],
)
def test_the_right_word_for_the_pca_plot(name, stretch, verdict, kind):
    for seed in range(2):
        check = pca_check(make_shape(name, 400, random_state=seed).X * stretch)
        assert check.verdict == verdict
        assert kind in kinds(check) if kind else not check.findings


def test_a_map_that_tears_a_disc_invents_clusters():
    X = make_shape("disc", 400, random_state=0).X
    assert kinds(check_embedding(X, X + np.sign(X) * [1, 0])) == ["invented_clusters"]


def test_a_map_of_directions_invents_a_loop():
    X = make_shape("disc", 400, random_state=0).X
    Y = X + 2 * X / np.linalg.norm(X, axis=1, keepdims=True)
    assert kinds(check_embedding(X, Y)) == ["invented_loop"]


def test_a_map_that_cuts_a_ring_open_hides_its_loop():
    X = make_shape("ring", 400, random_state=0).X
    Y = np.c_[np.arctan2(*X.T), np.hypot(*X.T)]
    assert kinds(check_embedding(X, Y)) == ["hidden_loop"]


@pytest.mark.parametrize("name", ["ring", "disc", "clusters"])
def test_the_cracks_and_pits_of_a_good_tsne_map_are_no_fault(name):
    for seed in range(2):
        X = make_shape(name, 500, random_state=seed).X
        assert (
            check_embedding(X, CosineTSNE(metric="euclidean").fit_transform(X)).verdict
            == "faithful"
        )


@pytest.mark.parametrize("seed", range(3))
def test_the_cosine_map_of_a_flat_blob_invents_a_loop(seed):
    X = make_shape("flat_gaussian", 200, random_state=seed).X
    assert "invented_loop" in kinds(check_embedding(X, CosineTSNE().fit_transform(X)))


def test_misplaced_rows_are_named():
    X = make_shape("disc", 300, random_state=0).X
    Y, left, right = X.copy(), X[:, 0].argmin(), X[:, 0].argmax()
    Y[[left, right]] = Y[[right, left]]
    check = check_embedding(X, Y)
    assert check.verdict == "faithful"
    assert set(check.misplaced) == {left, right}


@pytest.mark.parametrize("name", ["ratings", "stepped_curve", "lattice"])
def test_ties_and_even_steps_are_no_fault(name):
    X = make_shape(name, 300, random_state=0).X
    assert pca_check(np.r_[X, X[:50]]).verdict != "misleading"


def test_a_column_with_few_levels_is_no_fold():
    rng = np.random.default_rng(0)
    X = np.c_[rng.normal(size=(400, 2)) * 2, rng.integers(3, size=400)]
    assert pca_check(X).verdict != "misleading"


def test_every_form_of_the_table_gives_the_verdict():
    X = make_shape("hidden_clusters", 300, random_state=0).X
    forms = [(sparse.csr_array(X), "euclidean"), (squareform(pdist(X)), "precomputed")]
    for table, metric in [*forms, (X * 1e100, "euclidean"), (X + 1e8, "euclidean")]:
        assert "hidden_clusters" in kinds(check_embedding(table, X[:, :2], metric=metric))


@pytest.mark.parametrize(
    ("Y", "cause"),
    [(np.eye(30, 4), "shape"), (np.eye(29, 2), "shape"), (np.ones((30, 2)), "same point")],
)
def test_what_is_no_map_is_refused(Y, cause):
    with pytest.raises(ValueError, match=cause):
        check_embedding(np.random.default_rng(0).normal(size=(30, 3)), Y)
