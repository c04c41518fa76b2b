"""CosineTSNE as an estimator: its contract, its maps, and new rows."""

import pickle
import subprocess
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import openTSNE
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits, load_iris, load_wine, make_blobs
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.neighbors import (
    KNeighborsClassifier,
    KNeighborsTransformer,
    NearestNeighbors,
    kneighbors_graph,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, normalize
from sklearn.utils.estimator_checks import check_estimator

from skmanifoldcheck import CosineTSNE, GavishDonohoPCA
from skmanifoldcheck.embedding import TSNEGraph, _affinities, _descent
from tests.contract import check_contract

DIGITS = load_digits().data
FITTED, NEW = DIGITS[:500], DIGITS[500:650]


def recall(X, Y, X_new=None, Y_new=None):
    """The share of the 10 nearest rows in X that are also the nearest in Y."""
    in_data = NearestNeighbors(n_neighbors=10).fit(X).kneighbors(X_new)[1]
    on_map = NearestNeighbors(n_neighbors=10).fit(Y).kneighbors(Y_new)[1]
    return (in_data[:, :, None] == on_map[:, None]).sum() / in_data.size


@pytest.fixture(scope="module")
def tsne():
    return CosineTSNE().fit(FITTED)


@pytest.fixture(scope="module")
def reference():
    return openTSNE.TSNE(random_state=0).fit(normalize(FITTED))


def test_contract():
    check_contract(CosineTSNE(metric="euclidean"))


def test_contract_on_precomputed_distances():
    with warnings.catch_warnings(action="ignore"):
        check_estimator(CosineTSNE(metric="precomputed", max_iter=20), on_skip=None)


def test_contract_under_cosine_distance():
    names = ["check_estimators_dtypes"]
    names += [f"check_estimator_sparse_{kind}" for kind in ("array", "matrix", "tag")]
    check_contract(CosineTSNE(), dict.fromkeys(names, "a zero row has no cosine"))


def test_map_is_as_good_as_opentsnes(tsne, reference):
    unit_rows = normalize(FITTED)
    assert recall(unit_rows, tsne.embedding_) > recall(unit_rows, np.array(reference)) - 0.01
    assert tsne.kl_divergence_ < reference.kl_divergence + 0.02


def test_new_rows_are_placed_as_well_as_by_opentsne(tsne, reference):
    fitted, new = normalize(FITTED), normalize(NEW)
    placed = np.array(reference.transform(new))
    theirs = recall(fitted, np.array(reference), new, placed)
    assert recall(fitted, tsne.embedding_, new, tsne.transform(NEW)) > theirs - 0.01


def test_each_added_component_keeps_more_neighbours():
    models = [CosineTSNE(n).fit(FITTED) for n in (1, 2, 3)]
    for n, model in enumerate(models, 1):
        assert model.embedding_.shape == (500, n)
        assert model.transform(NEW).shape == (150, n)
    scores = [model.score(NEW) for model in models]
    assert 0.4 < scores[0] < scores[1] < scores[2]


def test_transform_leaves_the_map_alone():
    tsne = CosineTSNE()
    returned = tsne.fit_transform(FITTED)
    before = returned.copy()
    tsne.transform(NEW[:1])
    assert_array_equal(returned, before)
    returned += 1
    assert_array_equal(tsne.embedding_, before)


def test_fitted_rows_get_their_fitted_positions(tsne):
    for rows in (FITTED, 3 * FITTED, (FITTED / 7).astype("f4")):
        assert_array_equal(tsne.transform(rows), tsne.embedding_)


def test_each_new_row_is_placed_on_its_own(tsne):
    together = tsne.transform(NEW)
    assert_array_equal(tsne.transform(NEW[::-1])[::-1], together)
    assert_array_equal(np.vstack([tsne.transform(row[None]) for row in NEW[:20]]), together[:20])


def test_a_remote_new_row_stays_on_the_map():
    tsne = CosineTSNE(metric="euclidean").fit(FITTED)
    placed = tsne.transform(NEW[:5] * [[1e3], [1e9], [1e20], [1e100], [-1e6]])
    assert np.abs(placed).max() < 1.5 * np.abs(tsne.embedding_).max()


def test_score_runs_from_chance_to_a_perfect_map():
    plane = np.random.default_rng(0).uniform(size=(400, 2))
    options = {"metric": "euclidean", "score_metric": "euclidean"}
    assert CosineTSNE(**options).fit(plane[:300]).score(plane[300:]) > 0.8
    unfitted = CosineTSNE(init="random", max_iter=1, **options).fit(plane[:300])
    assert abs(unfitted.score(plane[300:])) < 0.15


def test_score_metric_is_the_judge():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(400, 3)) * rng.lognormal(sigma=1.5, size=(400, 1))
    for judge, other in [("cosine", "euclidean"), ("euclidean", "cosine")]:
        own, foreign = (
            CosineTSNE(metric=metric, score_metric=judge).fit(X[:300]).score(X[300:])
            for metric in (judge, other)
        )
        assert own > foreign + 0.1


@pytest.mark.parametrize(
    "metric",
    [
        *["sqeuclidean", "correlation", "mahalanobis", "cityblock", "chebyshev"],
        *["geodesic", "diffusion", "resistance", lambda a, b: np.abs(a - b).sum()],
    ],
)
def test_any_metric_separates_clusters(metric):
    X, y = make_blobs(120, 5, centers=3, cluster_std=0.3, random_state=1)
    tsne = CosineTSNE(metric=metric, perplexity=10).fit(X[:90])
    classifier = KNeighborsClassifier().fit(tsne.embedding_, y[:90])
    assert classifier.score(tsne.transform(X[90:]), y[90:]) > 0.9
    assert_array_equal(tsne.transform(X[:7]), tsne.embedding_[:7])


def test_precomputed_distances_stand_for_their_metric():
    X = np.vstack([FITTED[:3], FITTED[:150]]) + np.linspace(0, 1, 64)
    X[3:, 0] += np.random.default_rng(0).uniform(size=150)
    X[:3] = X[3:6]
    named = CosineTSNE(metric="cityblock", score_metric="cityblock").fit(X)
    given = CosineTSNE(metric="precomputed").fit(cdist(X, X, "cityblock"))
    assert_allclose(given.embedding_, named.embedding_, atol=1e-3)
    assert_allclose(given.transform(cdist(NEW, X, "cityblock")), named.transform(NEW), atol=1e-2)
    assert given.score(cdist(NEW, X, "cityblock")) == pytest.approx(named.score(NEW), abs=1e-3)


def test_a_given_start_sets_the_orientation_at_any_scale(tsne):
    start = tsne.embedding_ * [-1e-200, 1e-200]
    mirrored = CosineTSNE(init=start).fit_transform(FITTED)
    assert np.corrcoef(mirrored[:, 0], tsne.embedding_[:, 0])[0, 1] < -0.7


def test_threads_change_nothing():
    X = make_blobs(10_200, 10, random_state=0)[0]
    one, two = (CosineTSNE(perplexity=5, max_iter=30, n_jobs=n).fit(X[:8_000]) for n in (1, 2))
    assert_array_equal(one.embedding_, two.embedding_)
    assert one.kl_divergence_ == two.kl_divergence_
    assert_array_equal(one.transform(X[8_000:]), two.transform(X[8_000:]))


def test_one_model_serves_many_threads_and_survives_pickling(tsne):
    expected = tsne.transform(NEW)
    with ThreadPoolExecutor(4) as pool:
        for placed in pool.map(tsne.transform, [NEW] * 4):
            assert_array_equal(placed, expected)
    assert_array_equal(pickle.loads(pickle.dumps(tsne)).transform(NEW), expected)


@pytest.mark.parametrize("with_labels", [False, True])
def test_grid_search_gives_the_same_result_in_workers(with_labels):
    X, y = load_wine(return_X_y=True)
    last = [KNeighborsClassifier()] if with_labels else []
    tsne = CosineTSNE(score_metric="cosine")
    pipeline = make_pipeline(StandardScaler(), GavishDonohoPCA(noise="white"), tsne, *last)
    grid = {"cosinetsne__perplexity": [2, 20], "cosinetsne__metric": ["cosine", "euclidean"]}
    folds = KFold(2, shuffle=True, random_state=0)
    one, two = (
        GridSearchCV(pipeline, grid, cv=folds, n_jobs=n, error_score="raise").fit(
            X, y if with_labels else None
        )
        for n in (1, 2)
    )
    assert_array_equal(one.cv_results_["mean_test_score"], two.cv_results_["mean_test_score"])
    assert one.best_score_ > (0.85 if with_labels else 0.6)
    assert with_labels or one.best_params_["cosinetsne__perplexity"] == 20


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_components": 4}, "n_components"),
        ({"perplexity": 0}, "perplexity"),
        ({"perplexity": np.nan}, "perplexity"),
        ({"metric": "cosin"}, "metric"),
        ({"score_metric": "cosin"}, "score_metric"),
        ({"score_metric": "precomputed"}, "score_metric"),
        ({"init": "spectral"}, "init"),
        ({"init": np.zeros((3, 2))}, r"init must have shape \(500, 2\)"),
        ({"max_iter": 0}, "max_iter"),
        ({"mend": "no"}, "mend"),
        ({"early_exaggeration": 0.5}, "early_exaggeration"),
    ],
)
def test_a_bad_parameter_is_named(options, message):
    with pytest.raises(ValueError, match=message):
        CosineTSNE(**options).fit(FITTED)


def test_only_verbose_prints(capsys):
    with warnings.catch_warnings(action="error"):
        CosineTSNE().fit(load_iris().data)
    assert capsys.readouterr() == ("", "")
    CosineTSNE(verbose=True).fit(load_iris().data)
    output = capsys.readouterr()
    assert output.out == ""
    assert "250/250" in output.err


def test_slow_imports_are_put_off_or_avoided(tmp_path):
    (tmp_path / "pynndescent.py").write_text("raise SystemExit('pynndescent was imported')")
    program = (
        f"import sys; sys.path.insert(0, {str(tmp_path)!r})\n"
        "import numpy, skmanifoldcheck\n"
        "tsne = skmanifoldcheck.CosineTSNE(max_iter=2)\n"
        "tsne.fit(numpy.random.default_rng(0).normal(size=(1000, 5)))\n"
        "assert 'gudhi' not in sys.modules\n"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize("n_neighbors", [14, 90])
def test_a_neighbour_graph_stands_for_its_table(n_neighbors):
    model = make_pipeline(
        KNeighborsTransformer(n_neighbors=n_neighbors), CosineTSNE(metric="precomputed")
    )
    embedding, plain = model.fit_transform(FITTED), CosineTSNE(metric="euclidean").fit(FITTED)
    assert model[-1].perplexity_ == min(30, 0.75 * n_neighbors)
    assert recall(FITTED, embedding) > recall(FITTED, plain.embedding_) - 0.02
    expected = recall(FITTED, plain.embedding_, NEW, plain.transform(NEW))
    assert recall(FITTED, embedding, NEW, model.transform(NEW)) > expected - 0.03
    assert_array_equal(model.transform(FITTED), embedding)
    assert model.score(NEW) > 0.4


def test_a_ragged_graph_in_pieces_is_mapped():
    X, y = make_blobs(300, 5, centers=6, cluster_std=0.3, random_state=0)
    graph = kneighbors_graph(X, 10, mode="distance")
    embedding = CosineTSNE(metric="precomputed").fit_transform(graph.maximum(graph.T))
    assert KNeighborsClassifier().fit(embedding, y).score(embedding, y) == 1


def test_a_faulty_graph_is_named():
    graph = kneighbors_graph(NEW, 10, mode="distance")
    faults = {
        "square": graph[:20],
        "not connectivities": kneighbors_graph(NEW, 10, include_self=True),
        "Negative": -graph,
        "weights": graph.multiply(1 / graph.max(axis=1).toarray()).astype("f4"),
        "Row 0 has no neighbours": sparse.triu(graph).T,
    }
    for cause, faulty in faults.items():
        with pytest.raises(ValueError, match=cause):
            CosineTSNE(metric="precomputed").fit(faulty)


def test_one_search_gives_the_estimators_maps_and_places():
    graph = TSNEGraph(FITTED)
    for init in (None, FITTED[:, 20:23]):
        options = {} if init is None else {"init": init, "n_components": 3}
        tsne = CosineTSNE(metric="euclidean", perplexity=12, **options).fit(FITTED)
        embedding = graph.embed(12, init=init).points
        assert_allclose(embedding, tsne.embedding_, atol=1e-3)
        assert_allclose(graph.place(embedding, NEW, perplexity=12), tsne.transform(NEW), atol=1e-2)


def test_the_default_score_prefers_the_metric_that_keeps_a_plane():
    X = np.random.default_rng(0).normal(size=(400, 2))
    with pytest.warns(UserWarning, match="circle.*metric='euclidean'"):
        circle = CosineTSNE(metric="cosine").fit(X[:300])
    plane = CosineTSNE(metric="euclidean").fit(X[:300])
    assert plane.score(X[300:]) > circle.score(X[300:]) + 0.05


def test_the_default_score_charges_cosine_distance_for_a_hole_and_for_nothing_else():
    def scores(X):
        maps = CosineTSNE(metric="cosine").fit(X[:300]), CosineTSNE(metric="euclidean")
        return maps[0].score(X[300:]), maps[1].fit(X[:300]).score(X[300:])

    cosine, euclidean = scores(np.random.default_rng(0).normal(size=(400, 3)))
    assert cosine < 0.8 * euclidean
    cosine, euclidean = scores(DIGITS[:400])
    assert cosine == pytest.approx(euclidean, abs=0.02)


@pytest.mark.parametrize("n_jobs", [0, 1.5, "two", True])
def test_nonsense_n_jobs_is_named(n_jobs):
    with pytest.raises(ValueError, match="n_jobs must be"):
        CosineTSNE(n_jobs=n_jobs).fit(NEW)


def test_a_long_tables_short_cuts_cost_no_neighbours(monkeypatch):
    plain = CosineTSNE().fit_transform(DIGITS)
    for module in (_affinities, _descent):
        monkeypatch.setattr(module, "MAX_SHORT_ROWS", 100)
    quick = CosineTSNE().fit_transform(DIGITS)
    assert not np.allclose(quick, plain)
    assert recall(normalize(DIGITS), quick) > recall(normalize(DIGITS), plain) - 0.01
