"""What must not matter, for every public estimator and function that takes a table."""

import copy
from functools import cache

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal, assert_equal
from scipy import sparse
from scipy.stats import ortho_group
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.utils.validation import check_is_fitted

import skmanifoldcheck as smc
from skmanifoldcheck import dimension, inference, metrics
from skmanifoldcheck.datasets import make_shape

pytestmark = pytest.mark.filterwarnings("error")

rng = np.random.default_rng(0)
RING = make_shape("ring", 90, n_features=6, noise=0.05, random_state=0).X
X = np.round(RING * 2**14)  # whole numbers, so that every dtype holds the same table
Y = X[:, :2] + rng.normal(scale=2**10, size=(90, 2))
ROWS, SHUFFLED = np.arange(90), rng.permutation(90)
LENGTHS = 10 ** rng.uniform(-50, 50, size=(90, 1))

ESTIMATORS = {
    "GavishDonohoPCA": smc.GavishDonohoPCA(),
    "ParticipationRatioID": smc.ParticipationRatioID(),
    "KaiserID": smc.KaiserID(),
    "ElbowID": smc.ElbowID(),
    "ParallelAnalysisID": smc.ParallelAnalysisID(10),
    "TwoNNID": smc.TwoNNID(),
    "LevinaBickelID": smc.LevinaBickelID(),
    "MultiscaleID": smc.MultiscaleID(),
    "CosineTSNE": smc.CosineTSNE(metric="euclidean"),
    "RipsPersistence": smc.RipsPersistence(max_dimension=2),
    "BetaMixture": smc.BetaMixture(support="data"),
    "CircleModel": smc.CircleModel(),
    "ManifoldCheck": smc.ManifoldCheck(standardize=False),
}


def fitted(name, table, **options):
    return clone(ESTIMATORS[name]).set_params(**options).fit(table)


def relative(values):
    return np.abs(values) / np.abs(values).max()


# A reading takes a table and its rows' numbers in X, and gives numbers free of units and order.
def transformed(name, tidy=relative):
    def reading(table, rows, **options):
        return tidy(fitted(name, table, **options).transform(table))[np.argsort(rows)]

    return reading


def counted(test):
    def reading(table, rows, **options):
        result = test(table, **options)
        return result.count, result.pvalue < 0.05

    return reading


def scored(score):
    return lambda table, rows, **options: score(table, Y[rows], **options)


def bars(table, rows, **options):
    diagrams = fitted("RipsPersistence", table, **options).diagrams_
    return relative(np.nan_to_num(np.vstack(diagrams), posinf=0))


def features(table, rows, **options):
    return smc.PersistenceFeatures(**options).fit_transform([table])


def verdict(table, rows):
    check = fitted("ManifoldCheck", table)
    counts = check.n_clusters_, check.n_loops_, check.n_voids_, check.dimension_
    return check.verdict_ == "faithful", *counts


def map_verdict(table, rows, **options):
    check = inference.check_embedding(table, Y[rows], **options)
    return check.verdict == "misleading", check.loops.count, check.trustworthiness


def sweep(table, rows, metric="euclidean"):
    return inference.select_perplexity(table, [20], metric=metric).scores


SCORES = [name for name in metrics.SCORE_NAMES if name != "neighborhood_hit"]
WITH_METRIC = {
    **{name: transformed(name) for name in ("TwoNNID", "LevinaBickelID", "MultiscaleID")},
    "CosineTSNE": transformed("CosineTSNE"),
    "RipsPersistence": bars,
    "PersistenceFeatures": features,
    "loop_test": counted(inference.loop_test),
    "void_test": counted(inference.void_test),
    "cluster_test": counted(inference.cluster_test),
    "check_embedding": map_verdict,
    "select_perplexity": sweep,
    **{name: scored(getattr(metrics, name)) for name in SCORES},
    "dubious_rows": lambda t, rows, **o: metrics.dubious_rows(t, Y[rows], **o).reliability.mean(),
}
READINGS = {
    **WITH_METRIC,
    **{name: transformed(name) for name in list(ESTIMATORS)[:5]},
    "BetaMixture": transformed("BetaMixture", lambda shares: np.sort(shares, axis=1)),
    "CircleModel": lambda table, rows: fitted("CircleModel", table).distances_,
    "ManifoldCheck": verdict,
    "compute_spectrum": lambda t, rows: relative(dimension.compute_spectrum(t).singular_values[:6]),
    "neighborhood_hit": lambda table, rows: metrics.neighborhood_hit(table, Y[rows, 0] > 0),
}


def read_only(table):
    table.flags.writeable = False
    return table


def untidy_sparse(table):
    """Each number stored as two halves, with the columns out of order."""
    n, p = table.shape
    halves, columns = np.tile(table / 2, 2).ravel(), np.tile(np.arange(p), 2 * n)
    return sparse.csr_matrix((halves, columns, 2 * p * np.arange(n + 1)))


CHANGES = {
    "row order": lambda: X[SHUFFLED],
    "column order": lambda: X[:, [3, 0, 5, 1, 4, 2]],
    "rotation": lambda: X @ ortho_group.rvs(6, random_state=0),
    "offset": lambda: X + 1e13,
    "huge units": lambda: X * 1e145,
    "tiny units": lambda: X * 1e-200,
    "constant column": lambda: np.c_[X, np.full(90, 1.7e18)],
    "int16 in Fortran order": lambda: np.asfortranarray(X, dtype=np.int16),
    "float32": lambda: X.astype(np.float32),
    "read-only": lambda: read_only(X.copy()),
    "lists": X.tolist,
    "pandas": lambda: pd.DataFrame(X, index=SHUFFLED).astype("Int64"),
    "polars": lambda: pl.DataFrame(X),
    "sparse": lambda: untidy_sparse(X),
}
MATTERS = {
    ("BetaMixture", "rotation"),  # its columns are independent within a component
    ("BetaMixture", "constant column"),  # has no density, and is refused
    ("CircleModel", "offset"),  # directions are seen from the origin
    ("CircleModel", "constant column"),
}
DENSE_ONLY = ("BetaMixture", "ManifoldCheck", "neighborhood_hit")


@cache
def expected(name, **options):
    return READINGS[name](X, ROWS, **options)


def contents(table):
    return (table.data, table.indices) if sparse.issparse(table) else np.asarray(table)


@pytest.mark.parametrize(
    ("name", "change"), [(n, c) for n in READINGS for c in CHANGES if (n, c) not in MATTERS]
)
def test_the_form_of_a_table_does_not_matter_and_is_kept(name, change):
    table, rows = CHANGES[change](), SHUFFLED if change == "row order" else ROWS
    before = copy.deepcopy(contents(table))
    if change == "sparse" and name in DENSE_ONLY:
        with pytest.raises(TypeError, match="dense data is required"):
            READINGS[name](table, rows)
    else:
        assert_allclose(READINGS[name](table, rows), expected(name), atol=1e-3)
    assert_equal(contents(table), before)


@pytest.mark.parametrize("name", WITH_METRIC)
def test_row_length_does_not_matter_under_cosine(name):
    found = READINGS[name](X * LENGTHS, ROWS, metric="cosine")
    assert_allclose(found, expected(name, metric="cosine"), atol=1e-3)


@pytest.mark.parametrize("name", READINGS)
def test_a_gap_is_named(name):
    table = X.copy()
    table[7, 2] = np.nan
    with pytest.raises(ValueError, match="NaN in row 7, column 2"):
        READINGS[name](table, ROWS)


@pytest.mark.parametrize("name", WITH_METRIC)
def test_a_row_with_no_direction_is_named(name):
    with pytest.raises(ValueError, match="Row 7 is all zeros"):
        READINGS[name](X * (ROWS != 7)[:, None], ROWS, metric="cosine")


@pytest.mark.parametrize("library", [pd, pl])
def test_a_column_of_words_is_named(library):
    with pytest.raises(ValueError, match="Column 'species' of X is not numeric"):
        fitted("ManifoldCheck", library.DataFrame({"mass": X[:, 0], "species": ["Gentoo"] * 90}))


def arrays_of(estimator):
    return {key: value for key, value in vars(estimator).items() if isinstance(value, np.ndarray)}


@pytest.mark.parametrize("name", ESTIMATORS)
def test_later_calls_change_no_earlier_array(name):
    table = X.copy()
    estimator = fitted(name, table)
    transform = getattr(estimator, "transform", np.copy)
    held = arrays_of(estimator) | {"output": transform(table)}
    before = copy.deepcopy(held)
    table[:] = 1.0
    transform(X[:1] + 1)
    assert_array_equal(transform(X), before["output"])
    estimator.fit(X[:70, :5])
    assert_equal(held, before)
    assert_equal(arrays_of(estimator), arrays_of(fitted(name, X[:70, :5])))


@pytest.mark.parametrize("name", ESTIMATORS)
def test_a_failed_fit_leaves_the_estimator_as_it_was(name):
    estimator, unusable = clone(ESTIMATORS[name]), pd.DataFrame({"a": [np.nan] * 30, "b": 1.0})
    with pytest.raises(ValueError, match="NaN"):
        estimator.fit(unusable)
    with pytest.raises(NotFittedError):
        check_is_fitted(estimator)
    state = vars(estimator.fit(X)).copy()
    with pytest.raises(ValueError, match="NaN"):
        estimator.fit(unusable)
    assert vars(estimator) == state


def test_every_estimator_is_here():
    assert {name for name in smc.__all__ if name[0].isupper()} <= set(READINGS)
