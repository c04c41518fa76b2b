import numpy as np
import pytest
from scipy.stats import binomtest

from skmanifoldcheck.inference._density import density_ratio
from skmanifoldcheck.inference._sample import prepare, stratified
from skmanifoldcheck.inference.clusters._valleys import deepest_valley, discriminant_scores

R = np.random.default_rng


@pytest.mark.parametrize(("inside", "beside", "exposure"), [(0, 9, 1), (7, 30, 0.5), (40, 35, 2)])
def test_the_density_test_is_scipys_exact_binomial(inside, beside, exposure):
    exact = binomtest(inside, inside + beside, exposure / (1 + exposure), alternative="less")
    shares = np.array(binomtest(inside, inside + beside).proportion_ci(0.9))
    ratio, low, high, pvalue = density_ratio(inside, beside, exposure)
    assert (ratio, pvalue) == pytest.approx((inside / beside / exposure, exact.pvalue))
    np.testing.assert_allclose([low, high], shares / (1 - shares) / exposure, atol=1e-8)


def test_the_emptiest_place_beside_decides():
    assert density_ratio(5, [80, 6, 70]).pvalue == density_ratio(5, 6).pvalue


def test_the_scan_holds_its_level_on_even_density():
    pvalues = np.array([deepest_valley(R(s).uniform(-2, 2, 200), 1).pvalue for s in range(300)])
    assert np.mean(pvalues <= 0.05) <= 0.05
    assert pvalues.min() < 0.5


def test_the_valley_counts_the_rows_in_its_window():
    scores = R(0).normal(scale=0.4, size=300) + R(1).choice([-1, 1], 300)
    valley = deepest_valley(scores, 1)
    assert valley.pvalue < 1e-6
    assert valley.inside == np.sum((scores >= valley.window[0]) & (scores < valley.window[1]))


@pytest.mark.parametrize("curved", [False, True])
def test_a_discriminant_cannot_part_random_labels_by_overfitting(curved):
    rows = np.arange(60)
    scores = discriminant_scores(R(0).normal(size=(60, 50)), rows[::2], rows[1::2], curved)
    assert np.corrcoef(scores, rows % 2)[0, 1] < 0.3


def test_rounding_is_undone_but_a_gap_is_kept():
    values = np.r_[R(0).integers(3, size=300), 20 + R(1).integers(3, size=300)][:, None] * 1.0
    sample = prepare(values)
    assert len(np.unique(sample.points)) == 600
    assert np.abs(sample.points - values[sample.rows]).max() <= 1.2


def test_copies_count_once_and_wild_rows_not_at_all():
    X = R(0).normal(size=(50, 3)).repeat(4, axis=0)
    X[7, 1] = 1e30
    sample = prepare(X)
    assert len(sample.points) == 50
    assert np.flatnonzero(sample.stand_ins < 0).tolist() == [7]
    np.testing.assert_array_equal(np.delete(sample.points[sample.stand_ins] - X, 7, axis=0), 0)


def test_a_stratified_sample_keeps_small_groups_whole():
    labels = R(0).permutation(np.repeat([0, 1, 2], [500, 300, 10]))
    assert np.bincount(labels[stratified(labels, 110)]).tolist() == [50, 50, 10]
