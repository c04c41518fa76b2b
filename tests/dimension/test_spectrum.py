import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.integrate import quad
from scipy.spatial.distance import pdist
from sklearn.decomposition import PCA

from skmanifoldcheck import dimension
from skmanifoldcheck.dimension import GavishDonohoPCA, compute_spectrum, participation_ratio

R = np.random.default_rng
B = R(0).normal(size=(200, 3)) * [3, 2, 1]


@pytest.mark.parametrize("shape", [(5000, 30), (31, 30), (30, 30), (12, 80), (40, 1), (2, 3)])
@pytest.mark.parametrize("form", [np.asarray, np.asfortranarray, sparse.csc_array])
def test_spectrum_is_scikit_learns(shape, form):
    X = R(1).normal(size=shape) * np.linspace(1, 9, shape[1]) + 3
    ours, theirs = compute_spectrum(form(X)), PCA(svd_solver="full").fit(X)
    assert_allclose(ours.singular_values, theirs.singular_values_, atol=1e-9)
    assert_allclose(ours.explained_variance, theirs.explained_variance_, atol=1e-9)
    k = ours.numerical_rank
    assert k == min(shape[0] - 1, shape[1])
    assert_allclose(ours.project(X, k), theirs.transform(X)[:, :k], atol=1e-7)


@pytest.mark.parametrize(
    "X", [B + 1e9, (B + 1e4).astype("f4"), B * 1e150, B * 1e300, B * 1e-150, B * 1e-300]
)
def test_offset_and_units_do_not_matter(X):
    spectrum = compute_spectrum(X)
    assert_allclose(spectrum.explained_variance_ratio, [0.653, 0.281, 0.066], atol=5e-4)
    assert participation_ratio(spectrum) == pytest.approx(1.963, abs=5e-4)
    assert spectrum.numerical_rank == 3


def test_small_singular_values_are_accurate():
    values, noise = np.geomspace(1, 1e-11, 12), R(2).normal(size=(500, 12))
    left, _, right = np.linalg.svd(noise - noise.mean(axis=0), full_matrices=False)
    assert_allclose(compute_spectrum(left * values @ right).singular_values, values, rtol=1e-4)


@pytest.mark.parametrize("X", [np.full((20, 3), 0.1), np.zeros((3, 20)), [[0.3], [0.1 + 0.2]] * 5])
def test_a_constant_table_is_refused(X):
    with pytest.raises(ValueError, match="no variance"):
        compute_spectrum(X)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_a_tall_table_is_not_copied(dtype):
    X = R(3).normal(size=(100_000, 40)).astype(dtype)
    GavishDonohoPCA(0.1).fit(X)  # compiling takes memory too
    tracemalloc.start()
    GavishDonohoPCA(0.1).fit(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.nbytes / 4


@pytest.mark.parametrize("beta", [1e-6, 0.01, 9 / 88, 0.5, 1])
def test_the_median_halves_the_density(beta):
    low, high = dimension.marchenko_pastur_support(beta)
    median = dimension.marchenko_pastur_median(beta)
    for ends in (low, median), (median, high):
        mass = quad(dimension.marchenko_pastur_density, *ends, args=(beta,))[0]
        assert mass == pytest.approx(0.5, abs=1e-7)


def test_the_published_coefficients():
    omegas = map(dimension.unknown_noise_coefficient, [0.05, 0.1, 0.25, 0.5, 1, 9 / 88])
    assert_allclose(list(omegas), [1.5193, 1.6088, 1.8369, 2.1712, 2.8584, 1.6126], atol=6e-5)
    assert dimension.known_noise_coefficient(1) == pytest.approx(4 / np.sqrt(3))


@pytest.mark.parametrize("beta", [0, 1.5, np.nan])
def test_beta_is_checked(beta):
    with pytest.raises(ValueError, match="beta"):
        dimension.marchenko_pastur_median(beta)


def test_reconstruction_error_is_the_mean_squared_residual():
    spectrum = compute_spectrum(B)
    rebuilt = [spectrum.project(B, m) @ spectrum.components[:m] + spectrum.mean for m in range(4)]
    errors = [np.sum((B - rows) ** 2, axis=1).mean() for rows in rebuilt]
    assert_allclose(dimension.reconstruction_error(spectrum), errors, atol=1e-12)


@pytest.mark.parametrize("copies", [0, 30])
def test_the_leading_axes_of_a_wide_table_are_those_of_all_its_axes(copies):
    X = R(0).normal(size=(450, 600))[[*range(450), *range(copies)]]
    spectrum, theirs = compute_spectrum(X), PCA(5, svd_solver="full").fit(X)
    assert spectrum.numerical_rank == 449
    assert_allclose(pdist(spectrum.isometric_rows(X)), pdist(X), atol=1e-9)
    assert_allclose(spectrum.axes[:5], theirs.components_, atol=1e-8)
    assert_allclose(spectrum.components[:5], theirs.components_, atol=1e-8)
    assert_allclose(spectrum.components @ spectrum.components.T, np.eye(len(X)), atol=1e-8)
    assert_allclose(pdist(spectrum.isometric_rows(X)), pdist(X), atol=1e-9)


@pytest.mark.parametrize("n_columns", [1, 3, 7, 8, 9, 50])
def test_the_kernel_for_long_tables_gives_the_same_spectrum(monkeypatch, n_columns):
    X = np.random.default_rng(0).normal(size=(1003, n_columns)).cumsum(axis=1) + 1e6
    plain = compute_spectrum(X)
    monkeypatch.setattr("skmanifoldcheck.dimension._svd._MANY_CELLS", 0)
    X.flags.writeable = False
    fused = compute_spectrum(X)
    assert_allclose(fused.singular_values, plain.singular_values, rtol=1e-11)
    assert_allclose(fused.mean, plain.mean, rtol=1e-15)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("shape", [(5, 2), (20, 50), (500, 4), (300_000, 8)])
@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
def test_a_fit_names_a_value_that_is_not_finite(shape, value):
    for rows in slice(3, 4), slice(3, None):
        X = np.random.default_rng(0).normal(size=shape)
        X[rows, 1] = value
        for table in X, X.astype("f4"), sparse.csr_array(X[:500]):
            with pytest.raises(ValueError, match=r"contains (NaN|infinity) in row 3, column 1"):
                GavishDonohoPCA().fit(table)
