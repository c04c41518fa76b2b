import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import pdist

from skmanifoldcheck.datasets import SHAPE_NAMES, make_paper_spectrum, make_shape


@pytest.mark.parametrize("name", SHAPE_NAMES)
def test_every_shape_takes_every_option_and_repeats_with_its_seed(name):
    options = {"n_features": 12, "unevenness": 2, "outliers": 0.1, "rounding": 0.25}
    shape = make_shape(name, 300, random_state=0, **options)
    assert shape.X.shape == (300, 12)
    assert_array_equal(shape.X % 0.25, 0)
    assert np.sum(shape.labels == -1) == 30
    assert set(shape.labels) == set(range(-1, shape.n_clusters))
    assert_array_equal(np.isnan(shape.latent).any(axis=1), shape.labels == -1)
    assert_array_equal(shape.X, make_shape(name, 300, random_state=0, **options).X)


def test_latent_angles_place_the_rows():
    ring = make_shape("ring", noise=0, random_state=0)
    assert_allclose(ring.X @ [1, 1j], np.exp(1j * ring.latent[:, 0]))


def test_more_columns_keep_the_distances():
    narrow, wide = (make_shape("torus", 50, n_features=p, noise=0, random_state=0) for p in (3, 40))
    assert_allclose(pdist(narrow.X), pdist(wide.X))


def test_noise_is_in_every_column():
    clean, noisy = (make_shape("ring", n_features=9, noise=s, random_state=0) for s in (0, 0.3))
    assert_allclose((noisy.X - clean.X).std(axis=0), 0.3, rtol=0.15)


def test_unevenness_is_a_ratio_of_densities():
    x = make_shape("square", 20_000, unevenness=4, random_state=0).X[:, 0]
    assert np.sum(x < -0.9) / np.sum(x > 0.9) == pytest.approx(5**0.95, rel=0.2)


@pytest.mark.parametrize(
    "bad",
    [{"name": "donut"}, {"n_samples": 0}, {"n_features": 2}, {"noise": -1}, {"outliers": 2}],
)
def test_bad_arguments_are_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        make_shape(**{"name": "torus", **bad})


def test_paper_spectrum_has_the_papers_figures():
    X = make_paper_spectrum(random_state=0)
    values = np.linalg.svd(X - X.mean(axis=0), compute_uv=False)
    assert X.shape == (88, 9)
    assert_allclose(values[:3], [24.36, 12.2, 4.63])
    assert_allclose(values[:2] ** 2 / np.sum(values**2), [0.749, 0.188], atol=5e-4)
    assert 1.6126 * np.median(values) == pytest.approx(4.75, abs=0.005)
