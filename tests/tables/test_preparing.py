import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pytest
from anndata import AnnData
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.stats import ks_2samp, rankdata, zscore
from sklearn import datasets
from sklearn.decomposition import PCA
from sklearn.metrics import silhouette_score

from skmanifoldcheck.tables import NO_LABEL, prepare_table, read_table
from tests.tables.files import assert_same_shape, cell_counts

pytestmark = pytest.mark.filterwarnings("error")
RNG = np.random.default_rng(0)
N = 200
X = RNG.normal(size=(N, 5))
FRAME = pd.DataFrame(X, columns=list("abcde"))
NAMES = [f"s{i}" for i in range(N)]
DIGITS = datasets.load_digits().data
SCORES = PCA(20).fit_transform(DIGITS)
COUNTS, TYPES = cell_counts(N, 300)


def with_gaps(X, share, seed=0):
    return np.where(np.random.default_rng(seed).random(X.shape) < share, np.nan, X)


def test_a_frame_is_treated_as_its_file_is(save):
    frame = pd.DataFrame(with_gaps(X, 0.05).round(4), columns=list("abcde")).assign(
        name=NAMES, id=RNG.permutation(N), kind=["x", "y", None, "y"] * 50, size=X[:, 0].round(2)
    )
    frame["size"] = frame["size"].map("{} mm".format)
    from_file = prepare_table(read_table(save(frame)))
    for table in (frame, frame.convert_dtypes(), pl.from_pandas(frame)):
        prepared = prepare_table(table)
        assert_allclose(prepared.X, from_file.X)
        assert prepared.steps == from_file.steps
        assert prepared.columns == (*"abcde", "size")
        assert prepared.labels[:3].tolist() == ["x", "y", NO_LABEL]
        assert prepared.row_names.tolist() == NAMES
        assert list(prepared.annotations) == ["name", "id", "kind"]


def test_coordinates_and_survey_metadata_are_set_aside():
    places = {"Latitude": RNG.normal(size=N), "site_lon": RNG.normal(size=N)}
    survey = {"ResponseId": NAMES, "Status": 0, "Progress": 100, "Duration (in seconds)": X[:, 0]}
    assert prepare_table(FRAME.assign(**places, **survey)).columns == tuple("abcde")
    assert prepare_table(FRAME[["a"]].assign(**places)).columns == ("a", *places)


def test_presences_are_measured_where_there_is_nothing_else():
    assert_same_shape(prepare_table(FRAME > 0).X, X > 0)


@pytest.mark.parametrize(
    ("table", "standardize", "normalize"),
    [
        (datasets.load_wine().data, True, None),
        (datasets.load_breast_cancer().data, True, None),
        (X * [1, 10, 100, 1e3, 1e4], True, None),
        (RNG.normal(size=(N, 30)) * np.logspace(3, -3, 30), True, None),
        (np.c_[RNG.normal(size=(N, 300)), RNG.integers(500, size=N)], True, None),
        (RNG.normal(100, 5, (N, 60)).round(), False, None),
        (DIGITS, False, None),
        (SCORES, False, None),
        (SCORES[:, [2, 0, 1]], False, None),
        (SCORES[:500], False, None),
        (FRAME.set_axis([f"PC_{j}" for j in range(5)], axis=1) * [9, 1, 1, 1, 1], False, None),
        (RNG.normal(size=(N, 384)) * RNG.uniform(0.5, 2, 384), False, None),
        (RNG.integers(3, size=(N, 300)), False, None),
        (COUNTS, False, "counts"),
        (with_gaps(COUNTS, 0.05), False, "counts"),
        (np.log1p(COUNTS), False, None),
    ],
    ids=lambda value: str(getattr(value, "shape", value)),
)
def test_the_scale_suits_the_kind_of_table(table, standardize, normalize):
    prepared = prepare_table(table)
    assert prepared.settings["standardize"] == standardize
    assert prepared.settings["normalize"] == normalize
    assert any("To undo" in step for step in prepared.steps)


def test_normalisations_follow_their_formulas():
    positive, counts = np.exp(X), COUNTS[:, :40]
    totals = counts.sum(axis=1, keepdims=True)
    for table, how, expected in [
        (positive, "log", X),
        (counts, "log", np.log1p(counts)),
        (positive, "clr", X - X.mean(axis=1, keepdims=True)),
        (X, "rank", (rankdata(X, axis=0) - 0.5) / N),
        (counts, "counts", np.log1p(counts / totals * np.median(totals))),
    ]:
        found = prepare_table(table, normalize=how, standardize=False).X
        assert_allclose(found, expected - expected.mean(axis=0), atol=1e-12)
    assert_allclose(prepare_table(positive, normalize="log", standardize=True).X, zscore(X))


def test_counts_show_their_types_however_they_are_held():
    counts, types = cell_counts(300, 2500)
    counts[7] = 0
    dense = prepare_table(counts)
    assert dense.X.shape == (299, 50)
    assert dense.source.rows_left_out == ("7",)
    assert silhouette_score(dense.X[:, :4], np.delete(types, 7)) > 0.6
    padded = sparse.hstack([sparse.csr_array(counts), sparse.csr_array((300, 20_000))], "csr")
    before = padded.copy()
    for table in (padded, padded.tocsc(), AnnData(padded.astype(np.float32))):
        assert_same_shape(prepare_table(table).X[:, :4], dense.X[:, :4], 1e-2)
    assert (padded != before).nnz == 0


def peak_bytes(table):
    tracemalloc.start()
    prepare_table(table)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def test_a_long_table_is_copied_once_and_a_sparse_one_is_never_dense():
    long = RNG.normal(size=(100_000, 50))
    long[::100, 3] = np.nan
    for table in (long, pd.DataFrame(long)):
        assert peak_bytes(table) < 1.5 * long.nbytes
    wide = sparse.random_array((5000, 20_000), density=0.002, format="csr", rng=0)
    assert peak_bytes(wide) < 0.15 * 8 * 5000 * 20_000


def test_a_few_rows_with_gaps_are_left_out_by_name():
    frame = FRAME.set_axis(NAMES)
    frame.iloc[[3, 9], 1] = np.nan
    prepared = prepare_table(frame)
    assert prepared.source.rows_left_out == ("s3", "s9")
    assert_array_equal(np.flatnonzero(prepared.positions < 0), [3, 9])
    assert_allclose(prepared.X, zscore(frame.dropna()))
    assert "s3 and s9" in prepared.steps[0]


def test_a_side_column_does_not_cost_the_rows():
    frame = FRAME.assign(
        **dict(zip(["fat", *"vwxyz"], with_gaps(np.c_[X, X[:, 0]], 0.4).T, strict=True))
    )
    prepared = prepare_table(frame)
    assert_allclose(prepared.X, zscore(X))
    assert "fat (" in prepared.steps[0]
    assert prepare_table(frame, columns="*").X.shape[1] == 11


def test_filled_rows_stay_on_the_shape_in_any_order():
    angles = RNG.uniform(0, 2 * np.pi, 400)
    ring = np.c_[np.cos(angles), np.sin(angles)]
    table = with_gaps(ring, 0.08)
    prepared = prepare_table(table, standardize=False)
    kept = prepared.positions >= 0
    assert_array_equal(kept, ~np.isnan(table).all(axis=1))
    filled = prepared.X + np.nanmean(table[kept] - prepared.X, axis=0)
    assert_allclose(np.linalg.norm(filled, axis=1), 1, atol=0.05)  # a mean would fill the hole
    order = RNG.permutation(kept.sum())
    assert_allclose(
        prepare_table(table[kept][order], standardize=False).X, prepared.X[order], atol=1e-9
    )


@pytest.mark.parametrize("n_levels", [3, 60])
def test_equally_near_donors_give_each_value_as_often_as_it_occurs(n_levels):
    rng = np.random.default_rng(0)
    whole = np.c_[rng.integers(2, size=2000), rng.binomial(n_levels, 0.2, 2000)].astype(float)
    table = whole.copy()
    table[:600, 1] = np.nan
    filled = prepare_table(table, standardize=False).X[:, 1]
    assert ks_2samp(filled[:600], filled[600:]).pvalue > 0.01


def test_filling_builds_no_bridge_between_groups():
    groups = np.arange(N) % 2
    prepared = prepare_table(with_gaps(X + 20 * groups[:, None], 0.1), standardize=False)
    assert_array_equal(prepared.X > 0, np.tile(groups[prepared.positions >= 0, None] == 1, 5))


@pytest.mark.parametrize("value", [1e200, -1.79e308, 9.97e36])
def test_a_fill_value_is_a_gap_and_is_named(value):
    frame = FRAME.copy()
    frame.loc[5, "b"] = value
    prepared = prepare_table(frame)
    assert "row 5 of column 'b'" in prepared.steps[0]
    assert_allclose(prepared.X, zscore(np.delete(X, 5, axis=0)))


def test_averaging_by_subject():
    frame = FRAME.assign(mouse=np.repeat(NAMES[:20], 10), diet=np.repeat(["a", "b"], 100))
    frame.loc[0, "mouse"] = None
    prepared = prepare_table(frame, "diet", average_by="mouse", embedding=X[:, :2])
    means = frame.groupby("mouse", sort=False)[list("abcde")].mean()
    assert_allclose(prepared.X, zscore(means))
    assert_allclose(prepared.embeddings["map"], means[["a", "b"]])
    assert prepared.labels.tolist() == ["a"] * 10 + ["b"] * 10
    assert prepared.row_names.tolist() == NAMES[:20]
    assert prepared.positions[[0, 1, 10]].tolist() == [-1, 0, 1]


def test_a_column_that_averages_to_a_constant_is_not_magnified():
    phases = np.concatenate([RNG.permutation(10) / 7 for _ in range(20)])
    frame = FRAME.assign(mouse=np.repeat(NAMES[:20], 10), phase=phases)
    prepared = prepare_table(frame, average_by="mouse")
    assert (prepared.X.shape, prepared.constant_columns) == ((20, 5), ("phase",))


def test_maps_follow_the_rows_that_are_kept():
    Y = RNG.normal(size=(N, 2))
    frame = FRAME.assign(name=NAMES, UMAP_1=Y[:, 0], UMAP_2=Y[:, 1])
    frame.loc[4, "a"] = None
    shuffled = pd.DataFrame(Y, NAMES).sample(frac=1, random_state=0)
    maps = {
        "array": Y,
        "kept": np.delete(Y, 4, axis=0),
        "columns": ["UMAP_1", "UMAP_2"],
        "stem": "umap",
        "index": shuffled,
        "names": shuffled.reset_index(),
        "among others": frame[["b", "c", "UMAP_1", "UMAP_2"]],
    }
    prepared = prepare_table(frame, embedding=maps)
    assert prepared.columns == tuple("abcde")
    assert list(prepared.embeddings) == list(maps)
    for found in prepared.embeddings.values():
        assert_array_equal(found, np.delete(Y, 4, axis=0))
    for wrong, message in [
        (Y[:50], "50 rows"),
        (X, "2 or 3 columns"),
        (shuffled.drop("s7"), "no row named 's7'"),
        (np.where(np.arange(N)[:, None] == 9, np.nan, Y), "row s9"),
        ("tsne", "'tsne'"),
    ]:
        with pytest.raises(ValueError, match=message):
            prepare_table(frame, embedding=wrong)


def test_an_anndata_is_read_under_scanpys_keys_and_left_alone():
    obs = pd.DataFrame({"batch": ["a", "b"] * 100, "cell_type": TYPES.astype(str)}, NAMES)
    adata = AnnData(sparse.csr_matrix(COUNTS, dtype=np.float32), obs.astype("category"))
    adata.obsm.update(X_pca=SCORES[:N], X_umap=X[:, :2], X_scVI=X)
    before = adata.copy()
    prepared = prepare_table(adata)
    assert_same_shape(prepared.X, SCORES[:N])
    assert_array_equal(prepared.embeddings["X_umap"], X[:, :2])
    assert prepared.source.label_name == "cell_type"
    assert prepared.row_names.tolist() == NAMES
    chosen = prepare_table(adata, "batch", embedding="pca", columns="*")
    assert chosen.settings["normalize"] == "counts"
    assert set(chosen.labels) == {"a", "b"}
    assert_array_equal(chosen.embeddings["pca"], SCORES[:N, :2])
    assert (adata.X != before.X).nnz == 0
    assert_array_equal(adata.obsm["X_pca"], before.obsm["X_pca"])
    assert not adata.uns
    adata.uns["neighbors"] = {"params": {"use_rep": "X_scVI", "n_pcs": 3}}
    assert_same_shape(prepare_table(adata).X, X[:, :3])
