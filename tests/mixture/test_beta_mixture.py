import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import integrate, optimize, special, stats
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.mixture import GaussianMixture
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from skmanifoldcheck import BetaMixture
from tests.contract import check_contract

pytestmark = pytest.mark.filterwarnings("error")


def two_states(n=1000, columns=1, seed=0):
    rng = np.random.default_rng(seed)
    high = rng.random((n, 1)) < 0.4
    return np.where(high, rng.beta(9, 3, (n, columns)), rng.beta(2, 8, (n, columns)))


def assert_same_fit(first, second, rtol=1e-6):
    for name in ("weights_", "a_", "b_", "boundary_mass_"):
        assert_allclose(getattr(first, name), getattr(second, name), rtol=rtol)


def log_density(X, weights, a, b):
    parts = stats.beta.logpdf(X[:, None, :], a, b).sum(axis=2)
    return special.logsumexp(parts + np.log(weights), axis=1)


def best_by_bic(X, most=3):
    return 1 + np.argmin([BetaMixture(k).fit(X).bic(X) for k in range(1, most + 1)])


def test_contract():
    check_contract(BetaMixture(support="data", n_init=2))


def test_has_the_methods_and_attributes_of_a_gaussian_mixture():
    X = two_states(100, 2)
    ours, theirs = BetaMixture().fit(X), GaussianMixture(2, covariance_type="diag").fit(X)
    names = {name for name in dir(theirs) if not name.startswith("_")} - {"covariance_type"}
    assert names <= set(dir(ours))
    order = theirs.means_[:, 0].argsort()
    for name in ("weights_", "means_", "covariances_", "precisions_", "precisions_cholesky_"):
        assert_allclose(getattr(ours, name), getattr(theirs, name)[order], rtol=0.3)


@pytest.mark.parametrize(("a", "b"), [(0.05, 0.3), (0.5, 0.5), (2, 5), (3000, 700)])
def test_one_component_is_scipys_estimate(a, b):
    X = np.random.default_rng(0).beta(a, b, (400, 1))
    mixture = BetaMixture(1).fit(X)
    expected = stats.beta.fit(X, floc=0, fscale=1)[:2]
    assert_allclose([mixture.a_.item(), mixture.b_.item()], expected, rtol=1e-5)


@pytest.mark.parametrize(("a", "b"), [(2, 1e9), (0.5, 1e40), (1e9, 2e9), (1e7, 3)])
def test_extreme_shapes_are_recovered(a, b):
    X = np.random.default_rng(0).beta(a, b, (4000, 1))
    mixture = BetaMixture(1).fit(X)
    assert_allclose([mixture.a_.item(), mixture.b_.item()], [a, b], rtol=0.1)


@pytest.mark.parametrize(("n", "columns"), [(500, 1), (20_000, 1), (12_000, 2)])
def test_an_optimiser_cannot_improve_a_default_fit_of_overlapping_components(n, columns):
    rng = np.random.default_rng(1)
    X = np.r_[rng.beta(3, 6, (n // 2, columns)), rng.beta(6, 4, (n // 2, columns))]
    mixture = BetaMixture().fit(X)

    def loss(logs):
        shapes = np.exp(logs[2:]).reshape(2, 2, columns)
        return -log_density(X, special.softmax(logs[:2]), *shapes).mean()

    start = np.log(np.r_[mixture.weights_, mixture.a_.ravel(), mixture.b_.ravel()])
    assert mixture.converged_
    assert loss(start) == pytest.approx(-mixture.score(X), abs=1e-10)
    assert n * (loss(start) - optimize.minimize(loss, start, tol=1e-7).fun) < 0.01


def test_needless_components_converge_and_never_lose_likelihood():
    X = np.random.default_rng(0).beta(2, 5, (500, 1))
    mixture = BetaMixture(4).fit(X)
    assert mixture.converged_
    assert len(mixture.lower_bounds_) == mixture.n_iter_
    assert np.diff(mixture.lower_bounds_).min() > -1e-9
    assert (np.diff(mixture.means_[:, 0]) > 0).all()


@pytest.mark.parametrize("method", ["kmeans", "k-means++", "random", "random_from_data"])
def test_every_start_recovers_the_truth(method):
    mixture = BetaMixture(init_params=method).fit(two_states(4000, 3))
    assert_allclose(mixture.weights_, [0.6, 0.4], atol=0.02)
    assert_allclose(mixture.a_, [[2] * 3, [9] * 3], rtol=0.12)
    assert_allclose(mixture.b_, [[8] * 3, [3] * 3], rtol=0.12)


def test_criteria_and_responsibilities():
    X = two_states(300, 2)
    mixture = BetaMixture().fit(X)
    total = log_density(X, mixture.weights_, mixture.a_, mixture.b_).sum()
    assert mixture.aic(X) == pytest.approx(-2 * total + 2 * 9)
    assert mixture.bic(X) == pytest.approx(-2 * total + 9 * np.log(300))
    joint = mixture.weights_ * stats.beta.pdf(X[:, None], mixture.a_, mixture.b_).prod(axis=2)
    shares = joint / joint.sum(axis=1, keepdims=True)
    assert_allclose(mixture.transform(X), shares)
    assert mixture.icl(X) == pytest.approx(mixture.bic(X) - 2 * (shares * np.log(shares)).sum())
    assert_array_equal(mixture.fit_predict(X), shares.argmax(axis=1))


@pytest.mark.parametrize("learned", [False, True])
@pytest.mark.parametrize(("low", "width"), [(0, 2), (-5, 100), (1e6, 1), (0, 1e-150), (0, 1e150)])
def test_densities_are_in_the_units_of_the_data(learned, low, width):
    X = two_states(300, 2)
    plain = BetaMixture(support="data" if learned else (0, 1)).fit(X)
    moved = BetaMixture(support="data" if learned else (low, low + width)).fit(low + width * X)
    assert_same_fit(moved, plain, rtol=1e-4)
    assert_allclose(moved.means_, low + width * plain.means_, rtol=1e-5)
    assert moved.score(low + width * X) == pytest.approx(plain.score(X) - 2 * np.log(width))
    assert moved.lower_bound_ == pytest.approx(moved.score(low + width * X))


def test_each_column_may_have_its_own_support():
    X = two_states(300, 2)
    mixture = BetaMixture(support=(0, [1, 100])).fit(X * [1, 100])
    assert_same_fit(mixture, BetaMixture().fit(X), rtol=1e-4)
    assert mixture.support_.tolist() == [[0, 1], [0, 100]]


def test_the_papers_mixture_has_the_papers_aic():
    rng = np.random.default_rng(0)
    first = rng.random(38_280) < 0.535
    X = 2 * np.where(first, rng.beta(1.27, 3.55, 38_280), rng.beta(4.28, 1.28, 38_280))[:, None]
    mixture = BetaMixture(support=(0, 2)).fit(X)
    assert -2 * 3828 * mixture.score(X) + 10 == pytest.approx(5160, abs=60)
    assert mixture.aic(X) < GaussianMixture(2, random_state=0).fit(X).aic(X)


def test_cdf_density_and_sample_describe_one_distribution():
    X = np.r_[10 * two_states(700), np.zeros((200, 1)), np.full((100, 1), 10)]
    mixture = BetaMixture(support=(0, 10)).fit(X)
    grid = np.linspace(1e-9, 10 - 1e-9, 4001)
    area = integrate.cumulative_trapezoid(np.exp(mixture.score_samples(grid[:, None])), grid)
    assert_allclose(mixture.cdf(grid[1:, None]), 0.2 + area, atol=1e-5)
    assert_allclose(mixture.cdf([[0], [10]]), [0.2, 1])
    assert_allclose(np.exp(mixture.score_samples([[0], [10]])), [0.2, 0.1])
    assert mixture.lower_bound_ == pytest.approx(mixture.score(X))
    drawn, labels = mixture.sample(20_000)
    points = grid[::200]
    assert_allclose((drawn <= points).mean(axis=0), mixture.cdf(points[:, None]), atol=0.015)
    assert np.median(drawn[labels == 0]) < 3 < 6 < np.median(drawn[labels == 1])


def test_cdf_is_joint_over_the_columns():
    X = two_states(5000, 2)
    assert BetaMixture().fit(X).cdf([[0.3, 0.7]]) == pytest.approx(
        (np.array([0.3, 0.7]) >= X).all(axis=1).mean(), abs=0.02
    )


@pytest.mark.parametrize("seed", range(3))
def test_exact_zeros_neither_bend_the_shapes_nor_earn_a_component(seed):
    inner = np.random.default_rng(seed).beta(2, 5, (500, 1))
    X = np.r_[inner, np.zeros((10, 1))]
    mixture = BetaMixture(1).fit(X)
    assert_allclose(mixture.a_, BetaMixture(1).fit(inner).a_)
    assert mixture.a_.item() == pytest.approx(2, abs=0.3)
    assert_allclose(mixture.boundary_mass_, [[10 / 510, 0]])
    assert best_by_bic(X) == 1


def test_a_row_with_a_zero_still_informs_its_other_columns():
    X = two_states(3000, 2)
    X[::2, 0] = 0
    mixture = BetaMixture().fit(np.c_[X, np.ones(len(X))])
    assert_allclose(mixture.boundary_mass_, [[0.5, 0], [0, 0], [0, 1]])
    assert_allclose(mixture.component_mass_, [mixture.boundary_mass_] * 2, atol=0.03)
    assert_allclose(mixture.means_[:, :2], [[0.2, 0.2], [0.75, 0.75]], atol=0.02)


def test_edges_go_to_the_nearest_component_and_unseen_ones_score_finitely():
    X = two_states()
    for mixture in (BetaMixture().fit(X), BetaMixture().fit(np.r_[X, [[0], [1]]])):
        assert mixture.predict([[0], [1]]).tolist() == [0, 1]
        assert np.isfinite(mixture.score([[0], [1]]))


def test_clipping_moves_edges_to_the_nearest_value():
    X = two_states()
    clipped = BetaMixture(boundary="clip").fit(np.r_[X, [[0]]])
    assert_same_fit(clipped, BetaMixture().fit(np.r_[X, [[X.min()]]]))


def test_a_learned_support_holds_new_values_on_its_edge():
    X = 50 * two_states() - 7
    mixture = BetaMixture(support="data").fit(X)
    edges, beyond = [[X.min()], [X.max()]], [[-1e3], [1e3]]
    assert mixture.support_.tolist() == [[X.min(), X.max()]]
    assert not mixture.boundary_mass_.any()
    for method in (mixture.score_samples, mixture.transform, mixture.cdf):
        assert_array_equal(method(beyond), method(edges))
        assert np.isfinite(method(beyond)).all()
    piled = BetaMixture(support="data").fit(np.r_[X, np.full((250, 1), -7)])
    assert_allclose(piled.boundary_mass_, [[0.2, 0]])


@pytest.mark.parametrize("support", [(0, 1), "data"])
@pytest.mark.parametrize(("n", "columns"), [(200, 1), (200, 3), (15_000, 1), (15_000, 2)])
def test_whole_weights_equal_repeated_rows_from_the_start(support, n, columns):
    X = two_states(n, columns)
    X[:5, 0] = 0
    weights = np.random.default_rng(0).integers(0, 4, n)
    repeated = np.random.default_rng(1).permutation(X.repeat(weights, axis=0))
    for max_iter in (0, 1000):
        settings = {"support": support, "max_iter": max_iter, "n_init": 3}
        weighted = BetaMixture(**settings).fit(X, sample_weight=weights)
        assert_same_fit(weighted, BetaMixture(**settings).fit(repeated))
    for criterion in (weighted.aic, weighted.bic, weighted.icl, weighted.score):
        assert criterion(X, sample_weight=weights) == pytest.approx(criterion(repeated))


def test_layout_dtype_column_order_and_workers_do_not_matter():
    X = two_states(400, 3).astype(np.float32).astype(float)
    expected = BetaMixture().fit(X)
    frozen = np.asfortranarray(X)
    frozen.flags.writeable = False
    for same in (frozen, X.astype(np.float32), X.tolist(), pd.DataFrame(X)):
        assert_same_fit(BetaMixture().fit(same), expected, rtol=0)
    assert_same_fit(BetaMixture(n_jobs=2).fit(X), expected, rtol=0)
    assert_same_fit(pickle.loads(pickle.dumps(expected)), expected, rtol=0)
    assert_allclose(BetaMixture().fit(X[:, ::-1]).a_, expected.a_[:, ::-1], rtol=1e-4)


def test_restarts_find_a_small_component_at_an_edge():
    rng = np.random.default_rng(0)
    X = np.r_[rng.beta(2, 400, 60), rng.beta(12, 18, 1000), rng.beta(18, 12, 1000)][:, None]
    assert BetaMixture().fit(X).means_[0, 0] < 0.01


def test_warm_starts_carry_on_to_the_same_summit():
    X = two_states()
    mixture = BetaMixture(max_iter=2, warm_start=True)
    with pytest.warns(ConvergenceWarning, match="max_iter"):
        mixture.fit(X)
    early, copy = mixture.a_, mixture.a_.copy()
    assert (mixture.converged_, mixture.n_iter_) == (False, 2)
    assert_same_fit(mixture.set_params(max_iter=99).fit(X), BetaMixture().fit(X), rtol=1e-3)
    assert_array_equal(early, copy)
    assert mixture.set_params(tol=1e-8).fit(X).n_iter_ == 1
    with pytest.raises(ValueError, match="warm_start"):
        mixture.set_params(n_components=3).fit(X)


def test_given_starting_values_are_used():
    given = {"weights_init": [0.3, 0.7], "means_init": [[2], [6]], "precisions_init": [[1], [4]]}
    mixture = BetaMixture(support=(0, 10), max_iter=0, **given).fit(10 * two_states())
    for name, value in given.items():
        assert_allclose(getattr(mixture, name.removesuffix("init")), value)


def test_a_few_levels_earn_no_components_and_no_spikes():
    X = np.random.default_rng(0).beta(5, 5, (1000, 1)).round(1)
    assert best_by_bic(X, most=4) == 1
    assert BetaMixture(12, n_init=1).fit(X).covariances_.min() > 0.05**2


def test_fine_rounding_is_harmless():
    assert best_by_bic(np.random.default_rng(0).beta(2, 5, (3000, 1)).round(2)) == 1


def test_grid_search_of_a_pipeline_prefers_two_components_to_one():
    pipeline = make_pipeline(StandardScaler(), BetaMixture(support="data"))
    search = GridSearchCV(pipeline, {"betamixture__n_components": [1, 2]}, cv=3)
    assert search.fit(two_states(300, 2)).best_params_ == {"betamixture__n_components": 2}


def test_verbose_reports_each_start(capsys):
    BetaMixture(n_init=2, init_params="random", verbose=2, verbose_interval=1).fit(two_states(100))
    printed = capsys.readouterr().out
    assert "Start 1 converged" in printed
    assert "Iteration 2" in printed


@pytest.mark.parametrize(
    ("settings", "X", "message"),
    [
        ({}, [[0.5]] * 9, "equal"),
        ({"support": "data"}, [[3]] * 9, "equal"),
        ({}, [[0]] * 9, "edges"),
        ({}, [[0], [1]] * 9, "edges"),
        ({}, [[0.1], [0.2], [1.5]], r"row 2.*support"),
        ({}, [[0.1], [np.nan], [0.5]], "NaN in row 1"),
        ({"n_components": 4}, [[0.1], [0.2], [0.3]], "n_components"),
        *(
            ({name: value}, [[0.1], [0.2], [0.3]], name)
            for name, value in [
                ("support", (1, 0)),
                ("support", (0, np.inf)),
                ("support", "01"),
                ("support", (0, [1, 1])),
                ("support", None),
                ("n_components", 0),
                ("n_components", 10**6),
                ("tol", -1),
                ("boundary", "drop"),
                ("uniform", "yes"),
                ("init_params", "best"),
                ("weights_init", [0.5, 0.6]),
                ("means_init", [[0], [0.5]]),
                ("means_init", [0.2, 0.5]),
                ("precisions_init", [[1], [1]]),
            ]
        ),
    ],
)
def test_bad_input_is_named(settings, X, message):
    with pytest.raises(ValueError, match=message):
        BetaMixture(**settings).fit(X)


@pytest.mark.parametrize("weights", [[1, -1, 1], [1, np.nan, 1], [0, 0, 0], [1, 1]])
def test_bad_weights_are_named(weights):
    with pytest.raises(ValueError, match="sample_weight"):
        BetaMixture().fit([[0.1], [0.2], [0.3]], sample_weight=weights)


def test_new_values_outside_a_given_support_are_refused():
    with pytest.raises(NotFittedError):
        BetaMixture().sample()
    with pytest.raises(ValueError, match="support"):
        BetaMixture().fit(two_states(50)).predict([[-0.1]])
