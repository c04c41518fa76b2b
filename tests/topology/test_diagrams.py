"""The sweep against gudhi, bar for bar."""

import numpy as np
import pytest
from gudhi.sklearn.rips_persistence import RipsPersistence as GudhiRips
from scipy.spatial.distance import pdist, squareform

from skmanifoldcheck.datasets import SHAPE_NAMES, make_shape
from skmanifoldcheck.topology import RipsFiltration, _edges, _filtration, _idle, rips_diagrams

METRICS = ("euclidean", "cityblock", "chebyshev", "sqeuclidean", "canberra")


def assert_as_gudhi(D, max_dimension):
    oracle = GudhiRips(
        list(range(max_dimension + 1)), input_type="full distance matrix", homology_coeff_field=2
    )
    expected = oracle.fit_transform([D])[0]
    for ours, theirs in zip(rips_diagrams(D, max_dimension), expected, strict=True):
        assert sorted(ours.tolist()) == sorted(theirs[theirs[:, 0] < theirs[:, 1]].tolist())


def awkward_cloud(seed, most_rows):
    """A third are rounded, so that distances tie, and a quarter hold duplicates."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rng.integers(1, most_rows), rng.integers(1, 20)))
    X = X.round() if seed % 3 == 0 else X
    X = X[rng.integers(len(X), size=len(X))] if seed % 4 == 0 else X
    return squareform(pdist(X, METRICS[seed % 5]))


@pytest.fixture(params=["whole", "in slabs"])
def slabs(request, monkeypatch):
    """Small clouds also take the path of large ones, with idle edges left out."""
    if request.param == "in slabs":
        monkeypatch.setattr(_edges, "_SMALLEST_SLAB", 0)
        monkeypatch.setattr(_edges, "_SMALLEST_SLAB_PER_ROW", 0)
        monkeypatch.setattr(_idle, "_MAX_PLAIN_ROWS", 0)


def test_small_clouds(slabs):
    for seed in range(300):
        assert_as_gudhi(awkward_cloud(seed, 70), 2)


def test_distances_that_are_no_metric(slabs):
    for seed in range(60):
        rng = np.random.default_rng(seed)
        lengths = rng.integers(0, 6, 435) if seed % 2 else rng.random(435)
        assert_as_gudhi(squareform(lengths.astype(float)), 2)


@pytest.mark.parametrize("name", SHAPE_NAMES)
def test_loops_of_shapes_with_outliers(name, slabs):
    assert_as_gudhi(squareform(pdist(make_shape(name, 200, outliers=0.03, random_state=0).X)), 1)


@pytest.mark.parametrize("name", ["sphere", "torus", "round_gaussian"])
def test_voids_on_several_words_of_vertices(name):
    assert_as_gudhi(squareform(pdist(make_shape(name, 150, random_state=0).X)), 2)


def test_lengths_that_differ_in_the_last_bits():
    angles = np.linspace(0, 2 * np.pi, 60, endpoint=False)
    assert_as_gudhi(squareform(pdist(np.c_[np.cos(angles), np.sin(angles)])), 2)
    assert_as_gudhi(squareform(pdist(np.mgrid[:4, :4, :4].reshape(3, -1).T * 0.1 + 0.7)), 2)


def test_negative_zeros():
    D = awkward_cloud(12, 70)
    assert_as_gudhi(np.where(D == 0, -0.0, D), 2)


def test_storage_grows_with_thousands_of_live_classes():
    # A complete bipartite graph has a loop for every edge outside a tree.
    sides = np.arange(120) % 2
    D = np.where(sides[:, None] == sides, 2.0, 1.0) - 2 * np.eye(120)
    assert rips_diagrams(D)[1].tolist() == [[1, 2]] * 59**2


def test_storage_has_a_limit(monkeypatch):
    monkeypatch.setattr(_filtration, "_MAX_SUMS", 50)
    with pytest.raises(ValueError, match="landmarks"):
        rips_diagrams(squareform(np.random.default_rng(0).random(1770)))


def test_bars_come_longest_first_with_their_edges():
    D = squareform(pdist(make_shape("torus", 200, random_state=0).X))
    filtration = RipsFiltration(D)
    births, deaths = filtration.diagrams[1].T
    assert (np.diff(deaths - births) <= 0).all()
    np.testing.assert_array_equal(D[tuple(filtration.birth_edges.T)], births)
    np.testing.assert_array_equal(D[tuple(filtration.death_edges.T)], deaths)


@pytest.mark.parametrize(
    "spoil",
    [np.triu, np.negative, np.ravel, lambda D: D[:5], lambda D: D + 1, lambda D: D * np.nan],
)
def test_other_matrices_are_refused(spoil):
    with pytest.raises(ValueError, match="symmetric"):
        rips_diagrams(spoil(awkward_cloud(1, 70)))
