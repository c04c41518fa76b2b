import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.decomposition import PCA
from sklearn.preprocessing import scale

from skmanifoldcheck.datasets import make_paper_spectrum
from skmanifoldcheck.dimension import ElbowID, KaiserID, ParallelAnalysisID, ParticipationRatioID
from tests.contract import check_contract

pytestmark = pytest.mark.filterwarnings("ignore:No component passes")

R = np.random.default_rng
RULES = [ParticipationRatioID(), KaiserID(), ElbowID(), ParallelAnalysisID(20)]


def factors(n, p, noise=0.5):
    return R(0).normal(size=(n, 3)) @ R(1).normal(size=(3, p)) + noise * R(2).normal(size=(n, p))


@pytest.mark.parametrize("rule", RULES)
def test_contract(rule):
    check_contract(rule)


@pytest.mark.parametrize("rule", RULES[:3])
def test_the_papers_rules_give_two_on_a_synthetic_table_with_its_spectrum(rule):
    X = make_paper_spectrum(random_state=0)
    assert_allclose(rule.fit_transform(X), PCA(2).fit_transform(X), atol=1e-9)
    assert round(rule.dimension_) == rule.n_components_ == 2


@pytest.mark.parametrize("rule", RULES)
def test_units_offset_and_constant_columns_do_not_matter(rule):
    X = factors(200, 12)
    expected = rule.fit(X).dimension_
    for table in (
        X * 1e150,
        X * 1e-200,
        X + 1e9,
        np.c_[X, np.full((200, 40), 0.1), np.full(200, 1.7e18)],
        sparse.csr_array(X),
    ):
        assert rule.fit(table).dimension_ == pytest.approx(expected)


@pytest.mark.parametrize("shape", [(100, 15), (20, 60)])
@pytest.mark.parametrize("threshold", [0.7, 1])
def test_kaiser_counts_eigenvalues_of_the_correlation_matrix(shape, threshold):
    X = scale(factors(*shape, noise=2))
    expected = np.sum(np.linalg.eigvalsh(np.corrcoef(X.T)) >= threshold)
    assert KaiserID(threshold).fit(X).dimension_ == expected


def test_the_elbow_is_farthest_below_the_chord():
    elbow = ElbowID().fit(R(0).normal(size=(300, 20)) * np.geomspace(1, 0.01, 20))
    errors = elbow.reconstruction_error_
    assert elbow.dimension_ == np.argmax(np.linspace(errors[0], 0, 21) - errors)


@pytest.mark.parametrize("shape", [(200, 30), (30, 200), (10_000, 30)])
def test_parallel_analysis_finds_the_factors_in_any_units(shape):
    X = factors(*shape) * np.geomspace(1, 1e4, shape[1])
    assert ParallelAnalysisID(30).fit(X).dimension_ == 3


@pytest.mark.parametrize(("n", "draws"), [(60, 100), (8000, 60)])
def test_parallel_analysis_seldom_finds_a_factor_in_skewed_noise(n, draws):
    tables = [R(seed).exponential(size=(n, 5)) for seed in range(draws)]
    alarms = np.mean([ParallelAnalysisID(40, quantile=0.8).fit(X).dimension_ > 0 for X in tables])
    assert 0.08 < alarms < 0.35


def test_parallel_analysis_tells_repeated_rows_from_coarse_values():
    assert ParallelAnalysisID().fit(np.tile(R(0).normal(size=(40, 10)), (5, 1))).dimension_ == 0
    answers = R(0).normal(size=(2000, 4)) + 0.6 * R(1).normal(size=(2000, 1)) > 0
    assert ParallelAnalysisID().fit(answers).dimension_ == 1


def test_parallel_analysis_ignores_n_jobs():
    one, two = (ParallelAnalysisID(10, n_jobs=n).fit(factors(50, 6)).thresholds_ for n in (1, 2))
    assert_array_equal(one, two)


def test_no_passing_component_still_gives_a_column():
    with pytest.warns(UserWarning, match="keeps the first"):
        assert KaiserID(50).fit_transform(factors(50, 6)).shape == (50, 1)
