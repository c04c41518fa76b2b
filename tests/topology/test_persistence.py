"""RipsPersistence as an estimator: its contract, awkward input, landmarks and limits."""

import pickle
import sys

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist, pdist, squareform
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from skmanifoldcheck import RipsPersistence
from skmanifoldcheck._parallel import thread_map
from skmanifoldcheck.datasets import make_shape
from skmanifoldcheck.topology import _landmarks, bottleneck_distance
from tests.contract import check_contract

ANGLES = np.linspace(0, 2 * np.pi, 20, endpoint=False)
CIRCLE = np.column_stack([np.cos(ANGLES), np.sin(ANGLES)])
DISTANCES = squareform(pdist(CIRCLE))
RING = make_shape("ring", 150, n_features=4, noise=0.1, random_state=0).X
BLOB = np.random.default_rng(0).normal(size=(150, 4))


def assert_same(a, b, unit=1.0):
    for ours, theirs in zip(a.diagrams_, b.diagrams_, strict=True):
        assert bottleneck_distance(ours / unit, theirs) < 1e-6


@pytest.mark.parametrize("settings", [{}, {"max_dimension": 2, "n_loops": 2, "n_landmarks": 15}])
def test_contract(settings):
    check_contract(RipsPersistence(**settings))


@pytest.mark.filterwarnings("ignore")
def test_contract_on_precomputed_distances():
    check_estimator(RipsPersistence("precomputed"), on_skip=None)


def test_feature_names():
    rips = RipsPersistence(n_loops=2).fit(RING)
    assert list(rips.get_feature_names_out()) == [
        "loop0_cos",
        "loop0_sin",
        "loop1_cos",
        "loop1_sin",
    ]
    with pytest.raises(ValueError, match="input_features"):
        rips.get_feature_names_out(["only one"])


@pytest.mark.parametrize("degree", range(3))
def test_one_diagram_per_degree_with_the_infinite_bar(degree):
    rips = RipsPersistence(max_dimension=degree).fit(RING)
    assert [bars.shape[1] for bars in rips.diagrams_] == [2] * (degree + 1)
    assert rips.diagrams_[0][0].tolist() == [0, np.inf]
    assert len(rips.diagrams_[0]) == len(RING)
    assert rips.error_bound_ == 0


def read_only(X):
    X = X.copy()
    X.flags.writeable = False
    return X


CHANGES = {
    "columns": (lambda X: X[:, ::-1], 1),
    "rotation": (lambda X: X @ np.linalg.qr(BLOB[:4])[0], 1),
    "offset": (lambda X: X + 1e6, 1),
    "tiny": (lambda X: X * 1e-150, 1e-150),
    "huge": (lambda X: X * 1e150, 1e150),
    "float32": (lambda X: X.astype("f4"), 1),
    "layout": (np.asfortranarray, 1),
    "read-only": (read_only, 1),
    "sparse": (sparse.csr_array, 1),
}


@pytest.mark.parametrize("name", CHANGES)
def test_what_must_not_matter(name):
    change, unit = CHANGES[name]
    X = change(RING)
    rips, plain = (RipsPersistence(max_dimension=2).fit(table) for table in (X, RING))
    assert_same(rips, plain, unit)
    np.testing.assert_allclose(rips.transform(X), plain.transform(RING), atol=1e-4)
    assert rips.score(X) == pytest.approx(plain.score(RING), rel=1e-5)


def test_row_order_does_not_matter():
    forward, backward = RipsPersistence().fit(RING), RipsPersistence().fit(RING[::-1])
    assert_same(forward, backward)
    np.testing.assert_allclose(forward.transform(BLOB), backward.transform(BLOB), atol=1e-8)


def test_row_length_does_not_matter_under_cosine():
    stretched = RING * np.exp(5 * BLOB[:, :1])
    assert_same(*(RipsPersistence("cosine").fit(X) for X in (RING, stretched)))


def test_results_do_not_depend_on_later_changes_to_arrays():
    X = RING.copy()
    rips = RipsPersistence().fit(X)
    np.testing.assert_array_equal(X, RING)
    X[:] = rips.diagrams_[1][:] = 0
    np.testing.assert_array_equal(rips.transform(RING), RipsPersistence().fit_transform(RING))


def test_pickling_and_threads():
    expected = RipsPersistence().fit_transform(RING)
    rips = pickle.loads(pickle.dumps(RipsPersistence().fit(RING)))
    jobs = [rips.transform, lambda X: RipsPersistence().fit_transform(X)] * 3
    for output in thread_map(lambda job: job(RING), jobs, n_jobs=3):
        np.testing.assert_array_equal(output, expected)


@pytest.mark.parametrize(
    "X", [(CIRCLE * 100 + 120).astype("u1"), CIRCLE + 1e9, CIRCLE * 1e-150, CIRCLE * 1e150]
)
def test_awkward_circles_have_one_loop(X):
    assert len(RipsPersistence().fit(X).diagrams_[1]) == 1


def test_duplicates_under_cosine_change_nothing():
    once, twice = (
        RipsPersistence("cosine", max_dimension=2).fit(np.vstack([BLOB[:50]] * n)) for n in (1, 2)
    )
    for a, b in zip(once.diagrams_, twice.diagrams_, strict=True):
        np.testing.assert_array_equal(a, b)


@pytest.mark.parametrize(("metric", "value"), [("cosine", 0), ("euclidean", np.nan)])
def test_a_bad_row_is_named(metric, value):
    X = RING.copy()
    X[7] = value
    with pytest.raises(ValueError, match=r"[Rr]ow 7"):
        RipsPersistence(metric).fit(X)


@pytest.mark.parametrize(
    "D", [np.triu(DISTANCES), DISTANCES[:10], DISTANCES + 0.5 * np.eye(20), CIRCLE @ CIRCLE.T]
)
def test_what_is_no_distance_matrix_is_refused(D):
    with pytest.raises(ValueError, match="precomputed"):
        RipsPersistence("precomputed").fit(D)


def test_precomputed_forgives_round_off_and_places_new_rows():
    D = squareform(pdist(RING))
    given = RipsPersistence("precomputed").fit(D + 1e-12 * np.triu(D))
    plain = RipsPersistence().fit(RING)
    assert_same(given, plain)
    np.testing.assert_allclose(given.transform(cdist(BLOB, RING)), plain.transform(BLOB), atol=1e-6)
    assert given.score(D) == pytest.approx(plain.score(RING))


@pytest.mark.filterwarnings("ignore:overflow")
def test_overflow_is_an_error():
    with pytest.raises(ValueError, match="rescale"):
        RipsPersistence("sqeuclidean").fit(RING * 1e200)


@pytest.mark.parametrize(
    "settings",
    [
        {"max_dimension": -1},
        {"coefficients": 4},
        {"coefficients": 1},
        {"n_landmarks": 0},
        {"n_landmarks": "all"},
        {"n_loops": 0.5},
    ],
    ids=str,
)
def test_a_bad_parameter_is_named(settings):
    with pytest.raises(ValueError, match=next(iter(settings))):
        RipsPersistence(**settings).fit(RING)


def test_score_ranks_a_ring_above_a_blob():
    rips = RipsPersistence().fit(BLOB)
    assert 0 < 3 * rips.score(BLOB) < rips.score(RING) < 1


def test_grid_search_without_labels():
    pipeline = make_pipeline(StandardScaler(with_std=False), RipsPersistence())
    search = GridSearchCV(pipeline, {"ripspersistence__n_landmarks": [5, None]}, cv=2).fit(RING)
    assert search.best_params_ == {"ripspersistence__n_landmarks": None}


def test_held_out_rows_are_scored_from_precomputed_distances():
    given = cross_val_score(RipsPersistence("precomputed"), squareform(pdist(RING)), cv=2)
    np.testing.assert_allclose(given, cross_val_score(RipsPersistence(), RING, cv=2), rtol=0.15)


def fourth_power(a, b):
    return np.sum((a - b) ** 2) ** 2


@pytest.mark.parametrize(
    "metric",
    ["euclidean", "geodesic", "cosine", "correlation", "sqeuclidean", "braycurtis", fourth_power],
)
def test_the_error_bound_holds(metric):
    for X in (RING[:70] - RING.mean(axis=0), BLOB[:70, :3]):
        exact = RipsPersistence(metric, max_dimension=2).fit(X)
        for n_landmarks in (1, 5, 20, 60):
            rips = RipsPersistence(metric, max_dimension=2, n_landmarks=n_landmarks).fit(X)
            assert len(rips.landmarks_) == n_landmarks
            error = max(map(bottleneck_distance, rips.diagrams_, exact.diagrams_))
            assert error <= rips.error_bound_ < np.inf


def test_cosine_needs_more_than_twice_the_covering_radius():
    angles = np.linspace(0, 2 * np.pi, 120, endpoint=False)
    X = np.column_stack([np.cos(angles), np.sin(angles)])
    exact, rips = (RipsPersistence("cosine", n_landmarks=n).fit(X) for n in (None, 16))
    radius = cdist(X, X[rips.landmarks_], "cosine").min(axis=1).max()
    error = bottleneck_distance(rips.diagrams_[1], exact.diagrams_[1])
    assert 2 * radius < error <= rips.error_bound_ < 1


def test_no_bound_is_claimed_where_none_was_measured(monkeypatch):
    monkeypatch.setattr(_landmarks, "_MAX_MEASURED_ROWS", 100)
    assert RipsPersistence("braycurtis", n_landmarks=20).fit(RING).error_bound_ == np.inf


@pytest.mark.parametrize(
    ("degree", "exact_rows", "more_rows"), [(1, 3_000, 6_000), (2, 400, 1_200)]
)
def test_auto_is_exact_then_takes_landmarks(degree, exact_rows, more_rows):
    X = np.random.default_rng(0).normal(size=(more_rows, 2))
    rips = RipsPersistence(max_dimension=degree)
    assert rips.fit(X[:exact_rows]).error_bound_ == 0
    assert 0 < rips.fit(X).error_bound_ < 0.5


@pytest.mark.parametrize(("degree", "n_rows"), [(1, 1_000_000), (2, 1_200)])
def test_too_many_rows_for_exact_are_refused(degree, n_rows):
    with pytest.raises(ValueError, match="n_landmarks"):
        RipsPersistence(max_dimension=degree, n_landmarks=None).fit(np.ones((n_rows, 1)))


@pytest.mark.parametrize("settings", [{}, {"coefficients": 3}, {"n_landmarks": 40}], ids=str)
@pytest.mark.parametrize("decimals", [0, 9])
def test_each_bar_runs_between_its_edges(settings, decimals):
    X = BLOB[:60].round(decimals)
    rips, D = RipsPersistence(max_dimension=3, **settings).fit(X), cdist(X, X)
    assert len(rips.diagrams_[1]) > 3
    assert rips.death_edges_[0][0].tolist() == [-1, -1]
    for bars, *edges in zip(rips.diagrams_, rips.birth_edges_, rips.death_edges_, strict=True):
        lengths = np.transpose([D[tuple(each.T)] for each in edges])
        np.testing.assert_allclose(lengths[bars < np.inf], bars[bars < np.inf])


def test_gudhi_and_our_kernels_name_the_same_edges_among_ties():
    ours, theirs = (RipsPersistence(coefficients=p).fit(BLOB.round()) for p in (2, 5))
    for name in ("birth_edges_", "death_edges_"):
        found, expected = (sorted(getattr(rips, name)[1].tolist()) for rips in (ours, theirs))
        assert found == expected


def test_a_projective_plane_has_a_loop_and_a_void_only_mod_2():
    D = np.arccos(np.abs(1 - squareform(pdist(BLOB[:, :3], "cosine"))))
    for prime, has_holes in [(2, True), (3, False)]:
        rips = RipsPersistence("precomputed", max_dimension=2, coefficients=prime).fit(D)
        assert [np.ptp(bars[0]) > 0.4 for bars in rips.diagrams_[1:]] == [has_holes] * 2


def test_a_cross_polytope_is_a_sphere_of_any_degree():
    diagrams = RipsPersistence(max_dimension=5).fit(np.r_[np.eye(5), -np.eye(5)]).diagrams_
    assert [len(bars) for bars in diagrams] == [10, 0, 0, 0, 1, 0]
    np.testing.assert_allclose(diagrams[4], [[2**0.5, 2]])


@pytest.mark.parametrize("n_rows", [1, 2, 3])
def test_too_few_rows_have_no_higher_bars(n_rows):
    rips = RipsPersistence(max_dimension=3, coefficients=3).fit(BLOB[:n_rows])
    assert [bars.shape for bars in rips.diagrams_] == [(n_rows, 2)] + [(0, 2)] * 3


def test_only_what_needs_gudhi_says_so(monkeypatch):
    monkeypatch.setitem(sys.modules, "gudhi.sklearn.rips_persistence", None)
    assert len(RipsPersistence(max_dimension=2).fit(RING).diagrams_) == 3
    with pytest.raises(ImportError, match="needs gudhi"):
        RipsPersistence(coefficients=3).fit(RING)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("cell", [1e9, 1e200])
def test_a_ring_survives_an_absurd_cell(cell):
    X = np.vstack([RING, [cell, 0, 0, 0]])
    rips, plain = RipsPersistence().fit(X), RipsPersistence().fit(RING)
    np.testing.assert_allclose(rips.diagrams_[1], plain.diagrams_[1])
    np.testing.assert_allclose(rips.transform(X)[:-1], plain.transform(RING), atol=0.05)
    assert rips.score(X) == pytest.approx(plain.score(RING))
