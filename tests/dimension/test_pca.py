import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.datasets import load_breast_cancer, load_iris, load_wine
from sklearn.decomposition import PCA
from sklearn.metrics import confusion_matrix
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import scale

from skmanifoldcheck.datasets import make_paper_spectrum
from skmanifoldcheck.dimension import GavishDonohoPCA, compute_spectrum, gavish_donoho_rank
from tests.contract import check_contract

pytestmark = pytest.mark.filterwarnings("ignore:The rank above the noise")

R = np.random.default_rng
ANGLES = np.linspace(0, 2 * np.pi, 20, endpoint=False)
CIRCLE = np.c_[np.cos(ANGLES), np.sin(ANGLES), np.zeros(20)]


def low(g, n, p, k, noise=0.0):
    return g.normal(size=(n, k)) @ g.normal(size=(k, p)) + g.normal(size=(n, p)) * noise


def with_copies(X):
    return np.c_[X, X[:, :3]]


X = low(R(0), 200, 20, 4, 0.2) + 5

EVEN = {
    "white": (lambda g: low(g, 200, 20, 3, 0.5), 3),
    "wide": (lambda g: low(g, 40, 300, 3, 0.5), 3),
    "square": (lambda g: low(g, 60, 60, 3, 0.5), 3),
    "exact": (lambda g: low(g, 100, 20, 2), 2),
    "exact, far off": (lambda g: low(g, 100, 20, 2) + 1e3, 2),
    "exact, wide": (lambda g: low(g, 20, 100, 4) + 1e3, 4),
    "exact, high": (lambda g: low(g, 100, 20, 17), 17),
    "exact, float32": (lambda g: (low(g, 100, 20, 12) + 1e3).astype("f4"), 12),
    "constant columns": (lambda g: np.c_[g.normal(size=(200, 10)), np.full((200, 10), 0.1)], 0),
    "repeated rows": (lambda g: np.repeat(g.normal(size=(30, 100)), 3, axis=0), 0),
    "repeated rows, tall": (lambda g: np.tile(g.normal(size=(80, 50)), (20, 1)), 0),
    "one row many times": (lambda g: low(g, 30, 100, 2, 0.3)[[*range(30), *[0] * 9]], 2),
    "one row many times, tall": (lambda g: g.normal(size=(200, 20))[[*range(200), *[0] * 40]], 0),
    "resampled": (lambda g: g.choice(low(g, 40, 300, 2, 0.3), 40), 2),
    "repeated columns": (lambda g: with_copies(low(g, 300, 30, 2, 0.3)), 2),
    "signal in two columns": (lambda g: g.normal(size=(300, 30)) * np.r_[9, 7, [1] * 28], 2),
    "time stamp": (lambda g: np.c_[low(g, 200, 20, 3, 0.5), np.full(200, 1.7e18)], 3),
    "circle": (lambda g: CIRCLE, 2),
    "turned circle": (lambda g: CIRCLE @ np.linalg.qr(g.normal(size=(3, 3))).Q, 2),
}
UNEVEN = {
    "standardised": (lambda g: scale(low(g, 88, 9, 2, 0.1)), 2),
    "standardised, wide": (lambda g: scale(low(g, 60, 200, 3, 0.1)), 3),
    "standardised, square": (lambda g: scale(low(g, 60, 60, 3, 0.1)), 3),
    "standardised, faint noise": (lambda g: scale(low(g, 100, 20, 2, 1e-9)), 2),
    "standardised, repeated columns": (lambda g: with_copies(scale(low(g, 300, 30, 2, 0.3))), 2),
    "graded noise": (lambda g: low(g, 300, 30, 2, np.geomspace(0.03, 3, 30)), 2),
    "graded noise alone": (lambda g: g.normal(size=(300, 30)) * np.geomspace(0.03, 3, 30), 0),
    "three loud columns": (lambda g: low(g, 300, 30, 2, np.r_[[3] * 3, [0.3] * 27]), 2),
    "mixed units": (lambda g: low(g, 300, 30, 3, 0.3) * np.geomspace(1e-4, 1e4, 30), 3),
}


@pytest.mark.parametrize("options", [{}, {"whiten": True, "noise": "white"}])
def test_contract(options):
    check_contract(GavishDonohoPCA(**options))


@pytest.mark.parametrize(
    ("name", "noise"), [*((name, "auto") for name in EVEN | UNEVEN), *((n, "white") for n in EVEN)]
)
def test_rank(name, noise):
    make, rank = (EVEN | UNEVEN)[name]
    for seed in range(8):
        pca = GavishDonohoPCA(noise).fit(make(R(seed)))
        assert pca.rank_ == rank == np.sum(pca.spectrum_ > pca.threshold_)


def test_known_noise():
    assert GavishDonohoPCA(1.0).fit(R(0).normal(size=(200, 20))).rank_ == 0
    assert GavishDonohoPCA(1.0).fit(np.repeat(R(0).normal(size=(30, 100)), 3, axis=0)).rank_ == 0
    assert GavishDonohoPCA(0.1).fit(low(R(0), 200, 20, 15, 0.1)).rank_ == 15
    square = GavishDonohoPCA(2).fit(R(0).normal(size=(50, 50)))
    assert square.threshold_ == pytest.approx(4 / np.sqrt(3) * np.sqrt(50) * 2)


@pytest.mark.parametrize("noise", ["auto", "white"])
def test_the_papers_figures_on_a_synthetic_table_with_its_spectrum(noise):
    pca = GavishDonohoPCA(noise).fit(make_paper_spectrum(random_state=0))
    assert pca.rank_ == 2
    assert pca.threshold_ == pytest.approx(4.75, abs=0.005)
    assert_allclose(pca.spectrum_[:3], [24.36, 12.2, 4.63])
    assert_allclose(pca.explained_variance_ratio_[:2], [0.749, 0.188], atol=5e-4)


def test_the_tutorials_figures_on_iris():
    iris, species = load_iris(return_X_y=True)
    pipeline = make_pipeline(GavishDonohoPCA("white"), KMeans(3, n_init=10, random_state=0))
    pipeline.fit(iris)
    assert_allclose(pipeline[0].explained_variance_ratio_.cumsum(), [0.925, 0.978], atol=5e-4)
    recovered = confusion_matrix(species, pipeline.predict(iris)).max(axis=1).sum() / 150
    assert recovered == pytest.approx(0.887, abs=5e-4)


@pytest.mark.parametrize(("columns", "noise", "kept"), [(10, "auto", 2), (1, "white", 1)])
def test_noise_keeps_the_least_number_and_warns(columns, noise, kept):
    with pytest.warns(UserWarning, match=f"noise is 0.*keeping {kept}"):
        scores = GavishDonohoPCA(noise).fit_transform(R(0).normal(size=(100, columns)))
    assert scores.shape == (100, kept)


@pytest.mark.parametrize("name", [name for name, (_, rank) in (EVEN | UNEVEN).items() if rank])
def test_a_planted_table_keeps_exactly_its_rank(name):
    make, rank = (EVEN | UNEVEN)[name]
    assert [GavishDonohoPCA().fit(make(R(seed))).n_components_ for seed in range(4)] == [rank] * 4


def test_loud_columns_do_not_displace_the_signal():
    clean = low(R(0), 300, 30, 2)
    pca = GavishDonohoPCA().fit(clean + R(1).normal(size=clean.shape) * np.r_[30, 30, [0.3] * 28])
    assert (pca.rank_, pca.n_components_) == (2, 4)
    assert np.sum((clean @ pca.components_.T) ** 2) > 0.99 * np.sum(clean**2)


@pytest.mark.parametrize("load", [load_iris, load_wine, load_breast_cancer])
def test_a_narrow_table_loses_no_signal(load):
    table, classes = load(return_X_y=True)
    with warnings.catch_warnings(action="error"):
        pca = GavishDonohoPCA().fit(table := scale(table))
    whole, kept, denoised = (
        cross_val_score(KNeighborsClassifier(), rows, classes).mean()
        for rows in (table, pca.transform(table), pca.denoise(table))
    )
    assert min(kept, denoised) > whole - 0.02
    assert pca.n_components_ > pca.rank_ == gavish_donoho_rank(compute_spectrum(table)).rank


def test_a_signal_in_most_columns_is_kept_and_its_noise_dropped():
    assert GavishDonohoPCA().fit(low(R(0), 400, 20, 14, 0.05)).n_components_ == 14


@pytest.mark.parametrize("rows", [slice(None), slice(400)])
def test_component_scores_keep_their_signal(rows):
    scores = PCA(40, svd_solver="full").fit_transform(low(R(0), 500, 300, 5, 2))[rows]
    pca = GavishDonohoPCA().fit(scores)
    assert pca.rank_ == pca.n_components_ == gavish_donoho_rank(compute_spectrum(scores)).rank == 5


@pytest.mark.parametrize("table", [X, low(R(0), 30, 80, 4, 0.2), scale(load_iris().data)])
def test_the_score_is_that_of_probabilistic_pca(table):
    ours = GavishDonohoPCA().fit(table[::2])
    theirs = PCA(ours.n_components_).fit(table[::2])
    for form in np.asarray, sparse.csr_array:
        assert_allclose(ours.score_samples(form(table)), theirs.score_samples(table))
    assert ours.score(table) == pytest.approx(theirs.score(table))


def test_a_noiseless_table_has_a_finite_score_that_falls_off_its_plane():
    pca = GavishDonohoPCA().fit(CIRCLE)
    assert np.inf > pca.score(CIRCLE) > pca.score(CIRCLE + 1e-3) > -np.inf


@pytest.mark.parametrize("whiten", [False, True])
def test_it_is_scikit_learns_pca_at_its_rank(whiten):
    ours, theirs = GavishDonohoPCA(whiten=whiten).fit(X), PCA(4, whiten=whiten).fit(X)
    for name in [
        "components_",
        "explained_variance_",
        "singular_values_",
        "mean_",
        "noise_variance_",
    ]:
        assert_allclose(getattr(ours, name), getattr(theirs, name), atol=1e-9)
    scores = ours.transform(X)
    assert_allclose(scores, theirs.transform(X), atol=1e-9)
    assert_allclose(ours.inverse_transform(scores), theirs.inverse_transform(scores))
    assert_allclose(ours.denoise(X), ours.inverse_transform(scores))


def test_whitening_leaves_round_off_small():
    scores = GavishDonohoPCA(whiten=True).fit_transform(low(R(0), 50, 5, 1))
    assert_allclose(scores.std(axis=0, ddof=1), [1, 0], atol=1e-9)


@pytest.mark.parametrize(
    ("skip", "kept"), [(1, slice(1, 4)), (3, slice(3, 5)), (19, slice(19, 20))]
)
def test_skipped_components(skip, kept):
    pca = GavishDonohoPCA(skip_components=skip).fit(X)
    assert pca.rank_ == 4
    assert_allclose(pca.transform(X), PCA().fit_transform(X)[:, kept], atol=1e-8)


def test_denoising_allows_for_uneven_noise():
    clean = low(R(0), 600, 30, 2)
    noisy = clean + R(1).normal(size=clean.shape) * np.geomspace(0.03, 3, 30)
    pca = GavishDonohoPCA().fit(noisy[:300])
    plain = pca.inverse_transform(pca.transform(noisy[300:]))
    assert np.std(pca.denoise(noisy[300:]) - clean[300:]) < 0.5 * np.std(plain - clean[300:])


@pytest.mark.parametrize("name", ["white", "wide", "exact", "repeated rows, tall", "standardised"])
def test_batches_equal_one_fit(name):
    table = (EVEN | UNEVEN)[name][0](R(0)) + 1e6
    whole, parts = GavishDonohoPCA().fit(table), GavishDonohoPCA()
    for batch in np.split(table, [3, 4, 30]):
        parts.partial_fit(batch)
    assert (parts.rank_, parts.n_samples_seen_) == (whole.rank_, len(table))
    assert_allclose(parts.spectrum_, whole.spectrum_, atol=1e-7)
    assert_allclose(parts.transform(table), whole.transform(table), atol=1e-5)


@pytest.mark.parametrize("unit", [1e-150, 1e150])
def test_order_and_units_do_not_matter(unit):
    table = scale(low(R(0), 88, 9, 2, 0.1))
    moved = table[::-1, ::-1] * unit
    moved.flags.writeable = False
    before, after = GavishDonohoPCA().fit(table), GavishDonohoPCA().fit(moved)
    assert after.rank_ == before.rank_
    assert_allclose(after.transform(moved)[::-1] / unit, before.transform(table), atol=1e-9)
    assert_allclose(after.denoise(moved)[::-1, ::-1] / unit, before.denoise(table), atol=1e-9)


@pytest.mark.parametrize(
    "options",
    [
        {"noise": "pink"},
        {"noise": -1},
        {"whiten": "no"},
        {"min_components": 1.5},
        {"skip_components": 20},
    ],
)
def test_bad_parameters_are_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        GavishDonohoPCA(**options).fit(X)


def test_batches_count_a_repeated_row_once():
    table = low(R(0), 30, 100, 2, 0.3)
    batches = [table[:20], table[[0] * 9], table[[25, 25, 3]], table[15:]]
    pca = GavishDonohoPCA()
    for batch in batches:
        pca.partial_fit(batch)
    assert pca.rank_ == 2
    assert pca.threshold_ == pytest.approx(GavishDonohoPCA().fit(np.vstack(batches)).threshold_)


def test_a_column_that_is_a_factor_by_itself_does_not_derail_the_factor_fit():
    table = R(0).normal(size=(300, 12)) @ np.triu(R(1).normal(size=(12, 12))) ** 5
    for columns in range(5, 13):
        assert GavishDonohoPCA().fit(table[:, :columns]).n_components_ >= 2


def test_a_few_unrelated_columns_are_not_dropped_as_noise():
    table = scale(np.c_[low(R(0), 400, 2, 1, 0.5), R(1).uniform(size=(400, 3))])
    assert GavishDonohoPCA().fit(table).n_components_ == 5
