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

# Under cosine distance, t-SNE rightly warns that the flat ring can only be drawn as a circle.
pytestmark = pytest.mark.filterwarnings("error", "ignore:These rows lie in or near a plane")


def drawn(name, n_rows, n_columns=6):
    """In whole numbers, so that every dtype holds the same table."""
    shape = make_shape(name, n_rows, n_features=n_columns, noise=0.05, random_state=0)
    return np.round(shape.X * 2**14), shape.labels


def shuffled(table):
    return np.random.default_rng(1).permutation(len(table))


X, SPHERE = drawn("ring", 90)[0], drawn("sphere", 200)[0]
CLUSTERS, THIRDS = drawn("clusters", 90)
Y = X[:, :2] + np.random.default_rng(0).normal(scale=2**10, size=(90, 2))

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


def cluster_sizes(table, rows, **options):
    return np.sort(np.bincount(inference.cluster_test(table, **options).labels))


def counted(test):
    return lambda table, rows, **options: test(table, **options).count


def separate_groups(table, rows, **options):
    return inference.separation_test(table, THIRDS[rows], **options).count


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


def ranking(table, rows, **options):
    maps = {"scrambled": Y[shuffled(Y)][rows], "true": Y[rows]}
    return inference.compare_embeddings(table, maps, **options).ranking.index("true")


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
    "cluster_test": cluster_sizes,
    "separation_test": separate_groups,
    "check_embedding": map_verdict,
    "compare_embeddings": ranking,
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
# Each test of shape gets a table that has its structure, and must find it.
TABLES = dict.fromkeys(READINGS, X) | {
    "cluster_test": CLUSTERS,
    "separation_test": CLUSTERS,
    "void_test": SPHERE,
}
TRUTHS = {
    "cluster_test": np.sort(np.bincount(THIRDS)),
    "separation_test": 3,
    "loop_test": 1,
    "void_test": 1,
    "compare_embeddings": 0,
    "ManifoldCheck": (True, 1, 1, 0, 1),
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
    "row order": lambda X: X[shuffled(X)],
    "column order": lambda X: X[:, shuffled(X.T)],
    "rotation": lambda X: X @ ortho_group.rvs(X.shape[1], random_state=0),
    "offset": lambda X: X + 1e13,
    "huge units": lambda X: X * 1e145,
    "tiny units": lambda X: X * 1e-200,
    "constant column": lambda X: np.c_[X, np.full(len(X), 1.7e18)],
    "int16 in Fortran order": lambda X: np.asfortranarray(X, dtype=np.int16),
    "float32": lambda X: X.astype(np.float32),
    "read-only": lambda X: read_only(X.copy()),
    "lists": lambda X: X.tolist(),
    "pandas": lambda X: pd.DataFrame(X, index=shuffled(X)).astype("Int64"),
    "polars": pl.DataFrame,
    "sparse": untidy_sparse,
}
MATTERS = {
    ("BetaMixture", "rotation"),  # its columns are independent within a component
    ("BetaMixture", "constant column"),  # has no density, and is refused
    ("CircleModel", "offset"),  # directions are seen from the origin
    ("CircleModel", "constant column"),
}
DENSE_ONLY = ("BetaMixture", "neighborhood_hit")


def changed(table, change):
    """The table after a change, and the former number of each of its rows."""
    rows = shuffled(table) if change == "row order" else np.arange(len(table))
    return CHANGES[change](table), rows


def read(name, table, **options):
    return READINGS[name](table, np.arange(len(table)), **options)


@cache
def expected(name, **options):
    return TRUTHS[name] if name in TRUTHS else read(name, TABLES[name], **options)


def contents(table):
    return (table.data, table.indices) if sparse.issparse(table) else np.asarray(table)


@pytest.mark.parametrize(
    ("name", "change"), [(n, c) for n in READINGS for c in CHANGES if (n, c) not in MATTERS]
)
def test_the_form_of_a_table_does_not_matter_and_is_kept(name, change):
    table, rows = changed(TABLES[name], change)
    before = copy.deepcopy(contents(table))
    if change == "sparse" and name in DENSE_ONLY:
        with pytest.raises(TypeError, match="dense data is required"):
            READINGS[name](table, rows)
    else:
        assert_allclose(READINGS[name](table, rows), expected(name), atol=1e-3)
    assert_equal(contents(table), before)


@cache
def long_table(n_rows, n_columns):
    """A sphere and a ring that lie apart, in alternating rows, which a stride would not sample."""
    parts = [drawn(name, n_rows // 2, n_columns)[0] for name in ("sphere", "ring")]
    parts[1][:, 0] += 5 * 2**14
    return np.stack(parts, axis=1).reshape(n_rows, n_columns)


def assert_alternating(labels, rows):
    assert_array_equal(labels == labels[0], rows % 2 == rows[0] % 2)


# Past the rows of every sample and the columns of the coordinates, and past the landmarks that
# give coordinates under another metric.
@pytest.mark.parametrize("change", ["read-only", "row order", "rotation", "tiny units", "sparse"])
@pytest.mark.parametrize(
    ("size", "metric"), [((12_000, 110), "euclidean"), ((2_000, 6), "minkowski")]
)
def test_the_form_of_a_long_table_does_not_matter(size, metric, change):
    table, rows = changed(long_table(*size), change)
    assert_alternating(inference.cluster_test(table, metric=metric).labels, rows)
    assert inference.separation_test(table, rows % 2, metric=metric).count == 2
    loops, voids = (test(table, metric=metric) for test in (smc.loop_test, smc.void_test))
    assert (loops.count, voids.count) == (1, 1)
    assert np.mean(rows[loops.rows[0]] % 2) > 0.99
    assert np.mean(rows[voids.rows[0]] % 2) < 0.01


@pytest.mark.parametrize("change", ["read-only", "row order", "huge units"])
def test_the_form_of_a_long_table_does_not_change_its_check(change):
    table, rows = changed(long_table(60_000, 6), change)
    check = fitted("ManifoldCheck", table)
    assert_alternating(check.labels_, rows)
    assert (check.verdict_, check.n_loops_, check.n_voids_) == ("misleading", 1, 1)


@pytest.mark.parametrize("name", WITH_METRIC)
def test_row_length_does_not_matter_under_cosine(name):
    lengths = 10 ** np.random.default_rng(0).uniform(-50, 50, size=(len(TABLES[name]), 1))
    found = read(name, TABLES[name] * lengths, metric="cosine")
    assert_allclose(found, expected(name, metric="cosine"), atol=1e-3)


@pytest.mark.parametrize("name", [name for name in READINGS if name != "ManifoldCheck"])
def test_a_gap_is_named(name):
    table = X.copy()
    table[7, 2] = np.nan
    with pytest.raises(ValueError, match="NaN in row 7, column 2"):
        read(name, table)


def test_the_check_leaves_out_a_row_with_a_gap():
    table = X.copy()
    table[7, 2] = np.nan
    assert read("ManifoldCheck", table) == expected("ManifoldCheck")
    assert np.flatnonzero(fitted("ManifoldCheck", table).labels_ == -1).tolist() == [7]


@pytest.mark.parametrize("name", WITH_METRIC)
def test_a_row_with_no_direction_is_named(name):
    with pytest.raises(ValueError, match="Row 7 is all zeros"):
        read(name, X * (np.arange(90) != 7)[:, None], metric="cosine")


@pytest.mark.parametrize("library", [pd, pl])
def test_a_column_of_words_is_named(library):
    with pytest.raises(ValueError, match="Column 'species' of X is not numeric"):
        fitted("GavishDonohoPCA", library.DataFrame({"mass": X[:, 0], "species": ["Gentoo"] * 90}))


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
    cause = "column" if name == "ManifoldCheck" else "NaN"
    with pytest.raises(ValueError, match=cause):
        estimator.fit(unusable)
    with pytest.raises(NotFittedError):
        check_is_fitted(estimator)
    state = vars(estimator.fit(X)).copy()
    with pytest.raises(ValueError, match=cause):
        estimator.fit(unusable)
    assert vars(estimator) == state


def test_every_estimator_is_here():
    assert {name for name in smc.__all__ if name[0].isupper()} <= set(READINGS)
