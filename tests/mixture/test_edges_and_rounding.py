import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, stats
from sklearn.datasets import load_iris, load_wine
from sklearn.metrics import adjusted_rand_score
from sklearn.model_selection import KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

from skmanifoldcheck import BetaMixture

pytestmark = pytest.mark.filterwarnings("error")
R = np.random.default_rng
PLAIN = R(0).beta(2, 4, (4000, 1))
PILED = np.r_[PLAIN, np.zeros((300, 1)), np.ones((100, 1))]


def best_by_bic(X):
    return 1 + np.argmin([BetaMixture(k, n_init=2).fit(X).bic(X) for k in (1, 2, 3)])


def test_zeros_that_go_together_are_a_component_and_those_of_one_column_are_not():
    X, group = R(0).beta(5, 5, (1000, 4)), np.arange(1000) < 400
    X[group, 0] = 0
    assert best_by_bic(X) == 1
    X[group, 1] = 0
    mixture = BetaMixture().fit(X)
    assert adjusted_rand_score(group, mixture.predict(X)) == 1
    assert_allclose(np.sort(mixture.component_mass_[:, 0, 0]), [0, 1], atol=0.01)
    assert mixture.lower_bound_ == pytest.approx(mixture.score(X))
    assert mixture.score([[0, 0.5, 0.5, 0.5]]) > -10
    assert mixture.cdf([[0, 0, 1, 1]]) == pytest.approx(0.4, abs=0.01)
    zeros = mixture.sample(2000)[0] == 0
    assert np.mean(zeros[:, 0] == zeros[:, 1]) > 0.98


@pytest.mark.parametrize(
    "X",
    [
        PILED.clip(1e-6, 1 - 1e-6),
        PILED.clip(1e-6, 1 - 1e-6).astype("f4"),
        PILED.clip(1e-3, 1 - 1e-3),
        (PILED * 4399 + 0.5) / 4400,
        PILED.round(1).clip(1e-6, 1 - 1e-6),
    ],
)
def test_nudged_edges_are_edges(X):
    mixture = BetaMixture(1).fit(X)
    assert_allclose([mixture.a_.item(), mixture.b_.item()], [2, 4], rtol=0.05)
    assert_allclose(mixture.component_mass_.ravel(), [300 / 4400, 100 / 4400], atol=0.005)
    assert best_by_bic(X) == 1


@pytest.mark.parametrize(("a", "b", "levels"), [(2, 4, 10), (2, 4, 4), (0.4, 0.6, 20)])
def test_rounded_values_have_the_likelihood_of_their_intervals(a, b, levels):
    counts = np.round(levels * R(0).beta(a, b, (20_000, 1)))
    X, tally = counts / levels, np.bincount(counts.ravel().astype(int), minlength=levels + 1)
    ends = np.clip((np.arange(levels + 2) - 0.5) / levels, 0, 1)

    def loss(shapes):
        return -tally @ np.log(np.diff(stats.beta.cdf(ends, *shapes))) / len(X)

    mixture = BetaMixture(1, boundary="clip").fit(X)
    expected = optimize.minimize(loss, [a, b], method="Nelder-Mead", tol=1e-7).x
    assert_allclose([mixture.a_.item(), mixture.b_.item()], expected, rtol=2e-3)
    assert mixture.lower_bound_ == pytest.approx(mixture.score(X))
    assert best_by_bic(X) == 1


def test_rounded_and_exact_columns_mix():
    high = R(0).random((3000, 1)) < 0.4
    X = np.where(high, R(1).beta(9, 3, (3000, 3)), R(2).beta(2, 8, (3000, 3)))
    X[:, 0], X[:, 2] = X[:, 0].round(1), X[:, 2].round(2)
    mixture = BetaMixture().fit(X)
    assert_allclose(mixture.a_, [[2] * 3, [9] * 3], rtol=0.12)
    assert_allclose(mixture.score_samples(X[:3]), mixture.score_samples(X)[:3])
    assert np.isfinite(mixture.score([[0.123, 0, 1]]))


@pytest.mark.parametrize("X", [load_iris().data, load_wine().data.astype("f4")])
def test_it_cross_validates_behind_a_min_max_scaler(X):
    folds = KFold(3, shuffle=True, random_state=0)
    one, three = (
        cross_val_score(make_pipeline(MinMaxScaler(), BetaMixture(k)), X, cv=folds) for k in (1, 3)
    )
    assert (three > one + 1).all()


def test_values_in_other_units_are_refused_even_if_the_support_is_spanned():
    with pytest.raises(ValueError, match="outside the support"):
        BetaMixture(1).fit(PILED).predict(100 * PLAIN)


@pytest.mark.parametrize("support", [(0, 1), "data"])
@pytest.mark.parametrize("value", [1e200, -np.finfo(float).max])
def test_an_absurd_cell_is_named(support, value):
    with pytest.raises(ValueError, match="row 4000, column 0"):
        BetaMixture(support=support).fit(np.r_[PLAIN, [[value]]])


@pytest.mark.parametrize(
    ("a", "b", "levels", "shape"), [(2, 20, 50, (4000, 1)), (2, 2, 2, (600, 3))]
)
def test_needless_components_on_rounded_values_come_to_rest(a, b, levels, shape):
    X = np.round(levels * R(2).beta(a, b, shape)) / levels
    assert BetaMixture(4).fit(X).bic(X) > BetaMixture(1).fit(X).bic(X)
