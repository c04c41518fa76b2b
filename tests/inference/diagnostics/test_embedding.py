import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import pdist, squareform
from sklearn.datasets import load_digits
from sklearn.decomposition import PCA

from skmanifoldcheck import CosineTSNE
from skmanifoldcheck.datasets import make_shape
from skmanifoldcheck.inference.diagnostics import check_embedding, compare_embeddings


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
        Y = CosineTSNE(metric="euclidean", mend=False).fit_transform(X)
        assert check_embedding(X, Y).verdict == "faithful"


@pytest.mark.filterwarnings("ignore:These rows lie in or near a plane")
@pytest.mark.parametrize("seed", range(3))
def test_the_cosine_map_of_a_flat_blob_invents_a_loop(seed):
    X = make_shape("flat_gaussian", 200, random_state=seed).X
    assert "invented_loop" in kinds(
        check_embedding(X, CosineTSNE(metric="cosine").fit_transform(X))
    )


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


def blobs(n_groups=3, size=120, seed=0):
    """Groups far apart in 8 columns, a map that shows them side by side, and their labels."""
    rng = np.random.default_rng(seed)
    labels = np.repeat(np.arange(n_groups), size)
    X = rng.normal(size=(len(labels), 8)) * [2, 2, *[0.5] * 6]
    Y = X[:, :2] + np.outer(labels, [20, 0]) + np.outer(labels % 2, [0, 20])
    X[:, 2:] += 15 * np.eye(6)[labels]
    return X, Y + rng.normal(scale=0.5, size=Y.shape), labels


def test_a_tear_is_named_and_the_other_gaps_stay_real():
    X, Y, labels = blobs()
    torn = (labels == 0) & (X[:, 0] < -0.3)
    check = check_embedding(X, Y - np.outer(torn, [15, 0]))
    assert sorted(check.gaps["status"]) == ["invented", "real", "real"]
    (gap,) = check.gaps[check.gaps["status"] == "invented"].itertuples()
    assert set(gap.rows) == set(check.findings[0].rows) == set(np.flatnonzero(torn))
    assert gap.end[0] < -10 < gap.start[0]
    assert check.readings.loc["groups", "trusted"] is False


@pytest.mark.parametrize("seed", range(3))
def test_a_sparse_island_is_a_tear_if_it_is_drawn_far_from_its_neighbours(seed):
    X = make_shape("square", 400, random_state=seed).X
    x = (X[:, 0] - X[:, 0].min()) / np.ptp(X[:, 0])
    moved = (x > 0.5) & (np.arange(400) % 10 == 0)
    check = check_embedding(X, X + np.outer(moved, [0.76 * np.ptp(X[:, 0]), 0]))
    (gap,) = check.gaps.itertuples()
    assert gap.status == "invented"
    assert moved[gap.rows].mean() > 0.8


@pytest.mark.parametrize("seed", range(3))
def test_some_copies_do_not_make_a_gap_between_levels_invented(seed):
    rng = np.random.default_rng(seed)
    X = np.c_[np.round(rng.normal(size=(400, 2)) * 3) / 10, rng.integers(3, size=400)]
    assert 200 < len(np.unique(X, axis=0)) < 300
    Y = X[:, :2] + np.outer(X[:, 2] ** 2, [5, 0])
    assert check_embedding(X, Y).gaps["status"].tolist() == ["unconfirmed"] * 2


def test_a_small_lobe_does_not_condemn_the_map():
    X, Y, labels = blobs()
    lobe = (labels == 0) & (X[:, 0] < np.quantile(X[labels == 0, 0], 0.2))
    check = check_embedding(X, Y - np.outer(lobe, [15, 0]))
    assert check.verdict != "misleading"
    assert check.readings.loc["groups", "trusted"] is True
    (note,) = (note for note in check.notes if note.kind == "invented_lobe")
    assert set(note.rows) == set(np.flatnonzero(lobe))


def test_the_gaps_between_digits_are_real():
    X, digits = load_digits(return_X_y=True)
    check = check_embedding(X, CosineTSNE(metric="euclidean").fit_transform(X))
    assert check.verdict == "faithful"
    assert (check.gaps["status"] == "real").sum() >= 5
    for gap in check.gaps[check.gaps["status"] == "invented"].itertuples():
        assert len({np.bincount(digits[check.pieces == p]).argmax() for p in (gap.a, gap.b)}) == 1


@pytest.mark.parametrize("name", ["arc", "helix", "swiss_roll"])
def test_a_continuum_in_islands_is_caught(name):
    X = make_shape(name, 500, random_state=0).X
    Y = CosineTSNE(metric="euclidean", perplexity=6).fit_transform(X)
    assert "invented_clusters" in kinds(check_embedding(X, Y))


def test_a_gap_or_ring_in_a_projection_is_never_invented():
    rng = np.random.default_rng(0)
    noise, t = 3 * rng.normal(size=(60, 20)), np.linspace(0, 2 * np.pi, 60)
    for plane in (np.repeat([[0, 0], [1, 0]], 30, axis=0), np.c_[np.cos(t), np.sin(t)]):
        plane = plane + rng.normal(scale=0.03, size=(60, 2))
        check = check_embedding(np.c_[plane, noise], plane)
        (status,) = [*check.gaps["status"], *check.rings["status"]]
        assert status != "invented"


def test_a_merge_is_placed():
    X, Y, labels = blobs()
    check = check_embedding(X, Y - np.outer(labels == 2, [40, 0]))
    (join,) = check.joins.itertuples()
    assert (kinds(check)[0], join.kind) == ("hidden_clusters", "clusters")
    assert set(labels[join.rows]) == {0, 2}
    assert np.linalg.norm(join.center) < 2


def test_clusters_that_only_touch_are_not_hidden():
    X, _, labels = blobs(2)
    check = check_embedding(X, X[:, :2] + np.outer(labels, [7, 0]))
    assert check.verdict != "misleading"
    assert check.joins["kind"].tolist() == ["touch"]


def test_a_sheet_folded_flat_is_found_where_it_is_double():
    X = make_shape("square", 500, random_state=0).X
    x = (X[:, 0] - X[:, 0].min()) / np.ptp(X[:, 0])
    check = check_embedding(X, np.c_[np.abs(x - 0.3) * np.ptp(X[:, 0]), X[:, 1]])
    assert kinds(check)[0] == "fold"
    assert np.mean(x[list(check.findings[0].rows)] < 0.7) > 0.95


def test_part_of_a_cluster_laid_within_another_is_an_overlap():
    X, Y, labels = blobs(2, size=300)
    part = np.flatnonzero(labels == 1)[np.argsort(X[labels == 1, 0])[:25]]
    Y[part] -= Y[part].mean(axis=0)
    (join,) = check_embedding(X, Y).joins.itertuples()
    assert join.kind == "clusters"
    assert np.isin(part, join.rows).mean() > 0.8


@pytest.mark.parametrize("seed", range(3))
def test_a_gap_between_the_levels_of_a_column_is_not_invented(seed):
    rng = np.random.default_rng(seed)
    X = np.c_[rng.normal(size=(400, 2)) * 0.4, rng.integers(4, size=400)]
    Y = X[:, :2] + np.outer(X[:, 2], [5, 0])
    assert check_embedding(X, Y).gaps["status"].tolist() == ["unconfirmed"] * 3
    Y[:, 1] += 5 * (X[:, 1] > 0)
    assert "invented_clusters" in kinds(check_embedding(X, Y))


def test_a_space_that_chance_leaves_among_few_rows_is_no_ring():
    for seed in range(8):
        X = np.random.default_rng(seed).normal(size=(60, 3))
        assert check_embedding(X, CosineTSNE(metric="euclidean").fit_transform(X)).rings.empty


def test_linked_rings_that_cross_mislead():
    ring = make_shape("ring", 800, noise=0.05, random_state=0).X
    X = np.r_[
        np.c_[ring[:400], np.zeros(400)], np.c_[ring[400:, 0] + 1, np.zeros(400), ring[400:, 1]]
    ]
    X += np.random.default_rng(0).normal(scale=0.04, size=X.shape)
    check = check_embedding(X, X @ [[1, 0], [0, 0.7], [0, 0.7]])
    assert check.verdict == "misleading"
    assert "cross each other" in check.findings[0].evidence


def test_rings_are_real_or_join_two_ends():
    ring = make_shape("ring", 300, random_state=0).X
    assert check_embedding(ring, ring**3 + ring).rings["status"].tolist() == ["real"]
    t, noise = np.linspace(0, 2 * np.pi, 300), np.random.default_rng(0).normal(0, 0.05, (300, 2))
    line, circle = np.c_[t, 0 * t] + noise, np.c_[np.cos(t), np.sin(t)] + noise
    assert "invented_loop" in kinds(check_embedding(line, circle))


def test_a_tsne_of_a_torus_shows_only_one_of_its_loops():
    a, b = np.random.default_rng(0).uniform(0, 2 * np.pi, (2, 1500))
    X = np.c_[3 * np.cos(a), 3 * np.sin(a), np.cos(b), np.sin(b)]
    check = check_embedding(X, CosineTSNE(metric="euclidean").fit_transform(X))
    assert (check.rings["status"].tolist(), len(check.hidden_loops)) == (["real"], 1)


def test_a_map_in_three_dimensions_can_show_a_void():
    X = make_shape("sphere", 400, random_state=0).X
    assert check_embedding(X, X).verdict == "faithful"
    torn = check_embedding(X, X + np.outer(X[:, 2] > 0, [0, 0, 2]))
    assert torn.gaps["status"].tolist() == ["invented"]


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng: rng.poisson(0.3, (3000, 6)),
        lambda rng: rng.integers(2, size=(1000, 5)),
        lambda rng: np.repeat(rng.normal(size=(100, 10)), 12, axis=0),
    ],
)
def test_copies_are_not_neighbours_preserved(draw):
    assert pca_check(draw(np.random.default_rng(0))).verdict == "incomplete"


def test_the_readings_tell_a_good_map_from_noise():
    X, Y, _ = blobs()
    noise = np.random.default_rng(1).normal(size=Y.shape)
    good, bad = (check_embedding(X, each).readings for each in (Y, noise))
    assert good.index.tolist() == ["groups", "neighbors", "distances", "density"]
    assert (good["score"] > bad["score"] + 0.2).all()
    assert good["trusted"].tolist()[:2] == [True, True]
    assert bad["trusted"].tolist() == [False] * 4


def test_an_arch_is_named_and_a_blob_is_not():
    rng = np.random.default_rng(0)
    counts = rng.poisson(30 * np.exp(-((rng.uniform(0, 9, (150, 1)) - np.arange(10)) ** 2) / 4))
    assert "arch" in [note.kind for note in pca_check(counts).notes]
    for name in ("skewed", "triangle", "ring"):
        assert "arch" not in [
            n.kind for n in pca_check(make_shape(name, 200, random_state=0).X).notes
        ]


def test_maps_are_ranked_with_a_reason():
    X, Y, labels = blobs()
    maps = {
        "noise": np.random.default_rng(1).normal(size=Y.shape),
        "merged": Y - np.outer(labels == 2, [40, 0]),
        "good": Y,
    }
    comparison = compare_embeddings(X, maps)
    assert comparison.ranking == comparison.table.index.tolist() == ["good", "merged", "noise"]
    assert comparison.table.loc["merged", "reason"] == "It hides clusters."
    assert comparison.checks["good"].clusters is comparison.checks["noise"].clusters
    assert comparison.checks["good"].score == check_embedding(X, Y).score
    with pytest.raises(ValueError, match="'short' must have shape"):
        compare_embeddings(X, {"short": Y[1:]})
    with pytest.raises(ValueError, match="dict of maps"):
        compare_embeddings(X, Y)


@pytest.mark.parametrize("seed", range(3))
def test_a_noisy_cluster_folded_on_itself_is_found_and_a_bent_one_is_not(seed):
    X = np.random.default_rng(seed).normal(size=(500, 12)) * [2, 1.5, *[1] * 10]
    check = check_embedding(X, np.c_[np.abs(X[:, 0]), X[:, 1]])
    assert kinds(check)[0] == "fold"
    assert np.median(np.abs(X[list(check.findings[0].rows), 0])) > 1  # away from the crease
    assert check_embedding(X, np.arcsinh(X[:, :2])).verdict == "incomplete"


@pytest.mark.parametrize("seed", range(3))
def test_a_fold_is_found_in_a_short_table(seed):
    X = np.random.default_rng(seed).normal(size=(90, 5)) * [2, 1.5, 1, 0.5, 0.5]
    assert "fold" in kinds(check_embedding(X, np.c_[np.abs(X[:, 0]), X[:, 1]]))
    assert "fold" not in kinds(check_embedding(X, np.arcsinh(X[:, :2])))
