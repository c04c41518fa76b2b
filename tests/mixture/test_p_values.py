import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from skmanifoldcheck import BetaMixture
from tests.contract import check_contract

R = np.random.default_rng


def two_sided(null_share, seed, n=10_000):
    is_null = np.arange(n) < null_share * n
    return 2 * stats.norm.sf(np.abs(R(seed).normal(3.0 * ~is_null)))[:, None], is_null


def test_contract():
    check_contract(BetaMixture(support="data", uniform=True, n_init=1, tol=1e-4))


@pytest.mark.parametrize("null_share", [0.5, 0.8, 0.95, 1])
@pytest.mark.parametrize("decimals", [2, 4, 20])
def test_the_null_share(null_share, decimals):
    mixture = BetaMixture(uniform=True).fit(two_sided(null_share, 0)[0].round(decimals))
    assert mixture.null_share_ == pytest.approx(null_share, abs=0.03)
    assert (mixture.a_[0], mixture.b_[0]) == (1, 1)
    rates = mixture.local_fdr(np.linspace(0, 1, 101)[:-1, None])
    assert (np.diff(rates) >= -1e-12).all()
    assert (rates[0] < 0.3) == (null_share < 1)


def test_the_stated_false_discovery_rate_holds_and_is_not_idle():
    realised = []
    for seed in range(8):
        p, is_null = two_sided(0.8, seed)
        rates = BetaMixture(uniform=True).fit(p).local_fdr(p)
        order = rates.argsort()
        found = order[np.cumsum(rates[order]) <= 0.1 * np.arange(1, len(p) + 1)]
        realised.append(is_null[found].mean())
    assert 0.07 < np.mean(realised) <= 0.1


def test_local_rates_are_bayes_rule_where_the_model_is_true():
    p = np.r_[R(0).random(35_000), R(1).beta(0.4, 9, 15_000)][:, None]
    grid = np.geomspace(1e-4, 0.9, 12)
    expected = 0.7 / (0.7 + 0.3 * stats.beta.pdf(grid, 0.4, 9))
    assert_allclose(BetaMixture(uniform=True).fit(p).local_fdr(grid[:, None]), expected, rtol=0.1)


def test_zeros_are_discoveries_and_ones_are_null():
    p = np.r_[two_sided(0.8, 0)[0], np.zeros((500, 1)), np.ones((1500, 1))]
    mixture = BetaMixture(uniform=True).fit(p)
    assert mixture.null_share_ == pytest.approx(9_500 / 12_000, abs=0.03)
    assert_allclose(mixture.local_fdr([[0], [1]]), [0, 1], atol=0.05)


def test_only_a_model_of_p_values_has_local_rates():
    assert not hasattr(BetaMixture(), "local_fdr")
