import numpy as np
import pytest
from skdim.datasets import BenchmarkManifolds
from sklearn.datasets import load_digits, load_wine, make_blobs
from sklearn.preprocessing import scale

from skmanifoldcheck.datasets import make_shape
from skmanifoldcheck.dimension import LevinaBickelID, MultiscaleID

R = np.random.default_rng


@pytest.mark.parametrize(
    ("name", "noise", "columns"),
    [
        ("ring", 0.2, 2),
        ("ring", 0.1, 100),
        ("cluttered_ring", 0.1, 5),
        ("helix", 0.05, 20),
        ("swiss_roll", 0.05, 20),
        ("sphere", 0.15, 20),
        ("torus", 0.1, 10),
        ("hypercube", 0.08, 30),
    ],
)
def test_it_reads_through_noise(name, noise, columns):
    for seed in range(3):
        shape = make_shape(name, 700, noise=noise, n_features=columns, random_state=seed)
        found = MultiscaleID().fit(shape.X)
        assert found.dimension_ == shape.dimension
        assert found.dimensions_[found.scales_ == found.scale_] == shape.dimension
    assert LevinaBickelID().fit(shape.X).dimension_ > 1.4 * shape.dimension


@pytest.mark.parametrize(("name", "columns"), [("ring", 4), ("sphere", 30), ("torus", 20)])
def test_uneven_noise_makes_no_gap_of_its_own(name, columns):
    shape = make_shape(name, 1000, noise=0, n_features=columns, random_state=0)
    X = shape.X + R(0).normal(size=shape.X.shape) * np.geomspace(0.02, 0.2, columns)
    assert MultiscaleID().fit(X).dimension_ == shape.dimension


def test_a_manifold_bent_at_every_scale_is_not_read_as_its_span():
    X = BenchmarkManifolds(random_state=0).generate("M6_Nonlinear", n=1500, d=6, dim=36)
    found = MultiscaleID().fit(X)
    assert found.dimensions_[-1] > 10
    assert 6 <= found.dimension_ <= 8
    assert found.scale_ is None


def test_the_curve_runs_from_noise_through_the_manifold_to_curvature():
    found = MultiscaleID().fit(
        make_shape("torus", 3000, noise=0.15, n_features=9, random_state=0).X
    )
    assert found.dimensions_[0] > 3
    assert found.gaps_[0] == 0
    assert (found.dimension_, found.dimensions_[-1]) == (2, 3)


@pytest.mark.parametrize(
    "name",
    ["gaussian", "round_gaussian", "skewed", "ball", "square", "clusters", "clusters_on_circle"],
)
def test_shapes_that_fill_their_columns_have_no_such_scale(name):
    for seed in range(3):
        shape = make_shape(name, 400, random_state=seed)
        found = MultiscaleID().fit(shape.X)
        assert (found.dimension_, found.scale_) == (shape.dimension, None)


@pytest.mark.parametrize("rows", [150, 1000])
def test_a_row_of_clusters_is_no_line(rows):
    X = R(0).normal(size=(rows, 3)) + np.outer(R(1).integers(10, size=rows), [20, 0, 0])
    assert MultiscaleID().fit(X).dimension_ == 3


def test_round_clusters_have_the_dimension_of_their_columns():
    X, _ = make_blobs(600, 20, centers=3, random_state=0)
    assert MultiscaleID().fit(X).dimension_ == 20


@pytest.mark.parametrize("X", [scale(load_wine().data), load_digits().data])
def test_ordinary_tables_get_a_sensible_number(X):
    found = MultiscaleID().fit(X)
    assert found.scale_ is None
    assert 4 <= found.dimension_ <= 15


def test_a_very_wide_table():
    X = make_shape("sphere", 600, noise=0.03, n_features=1200, random_state=0).X
    assert MultiscaleID().fit(X).dimension_ == 2


@pytest.mark.parametrize("rows", [100, 300, 500, 1000, 3000])
@pytest.mark.parametrize("prepare", [np.asarray, scale])
def test_independent_binary_columns_each_count(rows, prepare):
    assert 19 <= MultiscaleID().fit(prepare(R(rows).random((rows, 20)) < 0.5)).dimension_ <= 20


@pytest.mark.parametrize("seed", range(3))
def test_the_long_axis_of_a_skewed_cloud_is_no_curve(seed):
    X = R(seed).normal(size=(900, 12))
    X[:, 0] += 5 * R(9).exponential(size=900) * (R(8).random(900) < 0.35)
    X[:300, 0] += 6
    found = MultiscaleID().fit(X)
    assert found.scale_ is None
    assert found.dimension_ > 2


def test_a_thick_loop_on_a_sphere_is_not_clearly_the_sphere():
    angles = R(0).uniform(0, 2 * np.pi, 4000)
    X = R(1).standard_t(3, size=(4000, 8)) * np.geomspace(0.3, 0.05, 8)
    X[:, :2] += np.c_[np.cos(angles), np.sin(angles)]
    found = MultiscaleID().fit(X / np.linalg.norm(X, axis=1, keepdims=True))
    assert found.scale_ is None or found.dimension_ <= 2


def test_a_flat_gaussian_is_clear():
    X = R(0).normal(size=(500, 3)) @ R(1).normal(size=(3, 20)) + 0.1 * R(2).normal(size=(500, 20))
    found = MultiscaleID().fit(X)
    assert found.dimension_ == 3
    assert found.scale_ is not None
