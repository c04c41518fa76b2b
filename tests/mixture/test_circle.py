import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse, stats
from scipy.spatial.distance import pdist

from skmanifoldcheck import CircleModel
from tests.contract import check_contract

pytestmark = pytest.mark.filterwarnings("error")
ARCSINE = stats.arcsine(scale=2)


def circle(n=88, seed=0):
    rng = np.random.default_rng(seed)
    angles = rng.uniform(0, 2 * np.pi, n)
    return np.c_[np.cos(angles), np.sin(angles)] @ np.linalg.qr(rng.normal(size=(9, 2)))[0].T


def test_contract():
    zero_row = "its table holds a row of zeros, which has no cosine"
    checks = ["s_dtypes", "_sparse_tag", "_sparse_array", "_sparse_matrix"]
    check_contract(CircleModel(200), {f"check_estimator{name}": zero_row for name in checks})


def test_the_law_and_the_statistic_are_scipys():
    X = circle()
    model, distances = CircleModel().fit(X), pdist(X, "cosine")
    grid = np.linspace(-0.5, 2.5, 14)
    assert_allclose(model.arcsine_pdf(grid), ARCSINE.pdf(grid))
    assert_allclose(model.arcsine_cdf(grid), ARCSINE.cdf(grid))
    assert model.n_pairs_ == 3828
    assert_allclose(model.distances_, np.sort(distances), atol=1e-11)
    assert model.ks_statistic_ == pytest.approx(stats.kstest(distances, ARCSINE.cdf).statistic)
    assert model.arcsine_aic_ == pytest.approx(-2 * ARCSINE.logpdf(distances).sum())


def test_a_circle_follows_the_law_and_a_round_blob_does_not():
    ring = CircleModel().fit(circle())
    assert ring.ks_statistic_ < 0.03
    assert ring.preferred_ == "beta"
    assert ring.beta_aic_ == pytest.approx(ring.arcsine_aic_, rel=0.02)
    assert ring.beta_bic_ - ring.beta_aic_ == pytest.approx(5 * np.log(3828) - 10)
    assert ring.gaussian_bic_ - ring.gaussian_aic_ == pytest.approx(5 * np.log(3828) - 10)
    assert CircleModel().fit(np.random.default_rng(0).normal(size=(88, 9))).ks_statistic_ > 0.2


def test_a_flat_blob_imitates_the_circle():
    assert CircleModel().fit(np.random.default_rng(0).normal(size=(88, 2))).ks_statistic_ < 0.03


def test_order_rotation_row_length_and_storage_do_not_matter():
    rng = np.random.default_rng(0)
    X = circle(300) + 0.1 * rng.normal(size=(300, 9))
    expected = CircleModel().fit(X)
    rotation = np.linalg.qr(rng.normal(size=(9, 9)))[0]
    lengths = 10 ** rng.uniform(-100, 100, (300, 1))
    for same in (X[::-1], X @ rotation, X * lengths, sparse.csr_array(X)):
        model = CircleModel().fit(same)
        assert_allclose(model.distances_, expected.distances_, atol=1e-10)
        assert model.beta_aic_ == pytest.approx(expected.beta_aic_, abs=0.1)


def test_a_long_table_is_summed_up():
    model = CircleModel().fit(circle(100_000))
    assert (len(model.distances_), model.n_pairs_) == (5000, 4_999_950_000)
    assert model.ks_statistic_ < 0.01


def test_duplicates_and_opposite_rows_do_not_favour_the_beta():
    X = np.random.default_rng(0).normal(size=(40, 30))
    model = CircleModel().fit(np.r_[X, X[:10], -X[10:20]])
    assert np.isin(model.distances_, [0, 2]).sum() == 20
    assert model.beta_aic_ == pytest.approx(model.gaussian_aic_, abs=15)


def test_samples_lie_evenly_on_the_datas_circle():
    X = circle()
    drawn = CircleModel().fit(X).sample(300)
    assert_allclose(np.linalg.norm(drawn, axis=1), 1)
    assert np.linalg.matrix_rank(np.r_[X, drawn], tol=1e-8) == 2
    assert stats.kstest(pdist(drawn, "cosine"), ARCSINE.cdf).statistic < 0.02


def test_one_column_has_no_mixtures_and_no_circle():
    model = CircleModel().fit([[1], [-2], [3]])
    assert model.beta_mixture_ is model.gaussian_aic_ is model.preferred_ is None
    with pytest.raises(ValueError, match="two columns"):
        model.sample()


def test_a_zero_row_is_named():
    with pytest.raises(ValueError, match="Row 1 is all zeros"):
        CircleModel().fit([[1, 2], [0, 0], [2, 1]])


def test_fits_in_threads_leave_the_warning_filters_alone():
    before = list(warnings.filters)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda seed: CircleModel(200).fit(circle(30, seed).round(1)), range(16)))
    assert warnings.filters == before


@pytest.mark.parametrize("value", [1e200, -np.finfo(float).max])
def test_an_absurd_cell_turns_only_its_own_row(value):
    X = circle()
    X[7, 2] = value
    assert CircleModel().fit(X).ks_statistic_ < 0.04
