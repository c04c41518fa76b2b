import numpy as np
import pytest
from scipy.stats import ortho_group

from skmanifoldcheck.datasets import SHAPE_NAMES, make_shape
from skmanifoldcheck.inference import void_test

SPHERE = make_shape("sphere", 300, random_state=0).X


def counts(name, n_samples, draws, **options):
    shapes = (make_shape(name, n_samples, random_state=seed, **options) for seed in range(draws))
    return np.array([void_test(shape.X).count for shape in shapes])


@pytest.mark.parametrize("name", SHAPE_NAMES)
def test_every_family_gets_its_count(name):
    # The void of a torus is a narrow tube, which few rows do not close.
    shape = make_shape(name, 2500 if name == "torus" else 500, random_state=7)
    result = void_test(shape.X)
    assert result.count == shape.n_voids
    assert (result.pvalue <= 0.05) == (result.count > 0)


@pytest.mark.parametrize("name", ["ball", "cube", "clusters_on_octahedron"])
def test_false_alarms_stay_under_alpha(name):
    assert np.mean(counts(name, 150, 40) > 0) <= 0.05


@pytest.mark.parametrize(
    ("n_samples", "options"),
    [
        (100, {}),
        (500, {"noise": 0.2}),
        (500, {"noise": 0.15, "n_features": 50}),
        (500, {"outliers": 0.2}),
        (500, {"unevenness": 5}),
    ],
)
def test_power(n_samples, options):
    assert np.mean(counts("sphere", n_samples, 10, **options) == 1) >= 0.9


def test_a_sphere_with_its_cap_off_has_no_void():
    X = make_shape("sphere", 1000, random_state=0).X
    assert void_test(X[X[:, 2] < 0.75]).count == 0


@pytest.mark.parametrize("seed", range(4))
def test_a_square_that_one_view_folds_into_a_bag_has_no_void(seed):
    rng = np.random.default_rng(seed)
    waves = rng.uniform(-1, 1, (1200, 2)) @ rng.normal(size=(2, 50))
    X = np.sin(waves + rng.uniform(0, 2 * np.pi, 50)) + rng.normal(scale=0.05, size=waves.shape)
    assert void_test(X).count == 0


def test_the_void_of_a_torus_is_stable_wherever_along_the_tube_it_is_placed():
    assert void_test(make_shape("torus", 2500, random_state=0).X).stability.tolist() == [1]


def test_each_void_names_its_own_rows_and_slice():
    shape = make_shape("two_spheres", random_state=7)
    result = void_test(shape.X)
    assert {np.unique(shape.labels[rows]).item() for rows in result.rows} == {0, 1}
    assert result.stability.min() >= 0.8
    assert result.ratio_high.max() < 0.25
    for plane, in_slice in zip(result.planes, result.slices, strict=True):
        assert np.linalg.norm(plane[in_slice], axis=1).min() > 0.4


def test_the_slice_shows_the_void_as_a_ring():
    result = void_test(SPHERE)
    radii = np.linalg.norm(result.plane[result.in_slice], axis=1)
    assert len(radii) > 50
    assert radii.min() > 0.5 * radii.max()


@pytest.mark.parametrize(
    "change",
    [
        lambda X: X[::-1],
        lambda X: X @ ortho_group.rvs(3, random_state=0),
        lambda X: X + 1e9,
        lambda X: X * 1e-150,
        lambda X: np.repeat(X, 3, axis=0),
    ],
)
def test_what_must_not_matter(change):
    expected = void_test(SPHERE).statistic
    assert void_test(change(SPHERE), n_jobs=2).statistic == pytest.approx(expected, rel=0.02)


@pytest.mark.parametrize("X", [np.full((20, 3), 0.1), np.eye(3), SPHERE[:, :2]])
def test_degenerate_tables_have_no_void(X):
    result = void_test(X)
    assert (result.count, result.pvalue) == (0, 1)
    assert result.in_slice.all()
