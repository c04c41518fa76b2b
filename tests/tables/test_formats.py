import gzip
import pickle
from datetime import timedelta
from io import BytesIO

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import io, sparse

from skmanifoldcheck.tables import _measurements, prepare_table, read_table
from tests.tables.files import assert_same_shape, book_of, zipped

pytestmark = pytest.mark.filterwarnings("error")
N = 30
X = np.random.default_rng(0).normal(size=(N, 5)).round(3)
COUNTS = np.random.default_rng(0).poisson(2, (N, 5))
GROUPS = np.arange(N) % 3
FRAME = pd.DataFrame(X, columns=list("abcde"))


def measured(path, **options):
    return prepare_table(read_table(path, **options), standardize=False)


def in_bytes(write):
    stream = BytesIO()
    write(stream)
    return stream.getvalue()


MATRICES = {
    "mtx": lambda file: io.mmwrite(file, sparse.coo_array(X)),
    "dense mtx": lambda file: io.mmwrite(file, X),
    "gzipped mtx": gzip.compress(in_bytes(lambda file: io.mmwrite(file, sparse.coo_array(X)))),
    "npz": lambda file: np.savez_compressed(file, anything=X),
    "sparse npz": lambda file: sparse.save_npz(file, sparse.csc_array(X)),
    "zipped npy": zipped({"folder/": "", "x.bin": in_bytes(lambda file: np.save(file, X))}),
    "mat": lambda file: io.savemat(file, {"values": X, "rate": 30.0, "title": "birds"}),
    "mat struct": lambda file: io.savemat(file, {"study": {"values": X, "rate": 30.0}}),
    "sparse mat": lambda file: io.savemat(file, {"values": sparse.csc_array(X)}),
}


@pytest.mark.parametrize("name", MATRICES)
def test_a_matrix_reads_the_same_in_every_format(save, name):
    assert_array_equal(read_table(save(MATRICES[name])), X)


def test_a_large_sparse_matrix_stays_sparse(save, monkeypatch):
    monkeypatch.setattr(_measurements, "_SMALL_CELLS", 0)
    monkeypatch.setattr(_measurements, "_NARROW", 0)
    path = save(lambda file: io.mmwrite(file, sparse.coo_array(COUNTS)))
    assert_array_equal(read_table(path).sparse.to_coo().toarray(), COUNTS)
    assert_array_equal(read_table(path, transpose=True).sparse.to_coo().toarray(), COUNTS.T)
    assert_same_shape(measured(path).X, COUNTS)


@pytest.mark.parametrize(
    "write", [lambda f, **a: np.savez(f, **a), lambda f, **a: io.savemat(f, a)]
)
def test_labels_and_maps_beside_a_matrix(save, write):
    path = save(lambda file: write(file, values=X, y=GROUPS, umap=X[:, :2] ** 3))
    prepared = prepare_table(read_table(path), embedding="umap", standardize=False)
    assert_same_shape(prepared.X, X)
    assert_array_equal(prepared.labels, GROUPS.astype(str))
    assert_array_equal(prepared.embeddings["umap"], X[:, :2] ** 3)
    path = save(lambda file: write(file, train=X, test=-X))
    with pytest.raises(ValueError, match=r"train, test.*--sheet"):
        read_table(path)
    assert_array_equal(read_table(path, sheet="test"), -X)


def test_cell_rangers_folder(tmp_path):
    io.mmwrite(tmp_path / "matrix.mtx", sparse.coo_array(COUNTS.T))
    (tmp_path / "barcodes.tsv").write_text("".join(f"cell{i}\n" for i in range(N)))
    genes = "".join(f"ID{j}\tGene{j}\tGene Expression\n" for j in range(5))
    (tmp_path / "features.tsv.gz").write_bytes(gzip.compress(genes.encode()))
    table = read_table(tmp_path)
    assert_array_equal(table, COUNTS)
    assert (table.index[1], table.columns[1]) == ("cell1", "Gene1")
    assert "--no-transpose" in prepare_table(table).steps[0]
    assert_array_equal(read_table(tmp_path, transpose=False), COUNTS.T)


def test_arff_keeps_a_numbered_class_as_labels(save):
    top = "% birds\n@RELATION birds\n" + "".join(f"@attribute {name} real\n" for name in FRAME)
    rows = FRAME.assign(kind=GROUPS + 7).to_csv(index=False, header=False)
    prepared = measured(save(top + "@attribute kind {7,8,9}\n@data\n" + rows + "?,1,1,1,1,?\n"))
    assert_same_shape(prepared.X, X)
    assert_array_equal(prepared.labels, (GROUPS + 7).astype(str))
    assert prepared.source.rows_left_out == (str(N + 1),)


def test_h5ad(tmp_path):
    anndata.AnnData(sparse.csr_matrix(X)).write_h5ad(tmp_path / "cells.h5ad")
    prepared = measured(tmp_path / "cells.h5ad")
    assert_same_shape(prepared.X, X)
    assert prepared.source.name == "cells.h5ad"


def hdf5(*groups):
    def write(file):
        with h5py.File(file, "w") as store:
            for group in groups:
                store.create_group(group)

    return in_bytes(write)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("LM=2\n1.5 2.5\n3.5 4.5\nID=a\n" * 9, "TPS.*superimpose"),
        ('{"id": null, "format": "Biological Observation Matrix 1.0.0"}', "BIOM.*--to-tsv"),
        (hdf5("observation", "sample"), "BIOM.*--to-tsv"),
        (hdf5("matrix"), "10x.*h5ad"),
        ("+1 1:0.5 7:2\n-1 2:1e-3\n" * 9, "libsvm.*load_svmlight_file"),
        (FRAME.to_json(orient="records", lines=True), "JSON.*read_json"),
        (gzip.compress(b"X\n\0\0\0\3\0\4"), "R data.*write.csv"),
        (pickle.dumps(X), "pickle"),
        (b"MATLAB 7.3 MAT-file", "-v7"),
        (b"MATLAB 5.0 MAT-file, cut short", "cannot be read"),
        ("%%MatrixMarket matrix coordinate real general\n9 9 9\n1 1 1\n", "cannot be read"),
        ("@relation r\n@attribute a string\n@data\nx\n", "ARFF.*CSV"),
        (zipped({"a.csv": "1,2", "b.csv": "1,2"}), r"a\.csv and b\.csv.*--sheet"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 28 else "",
)
def test_a_refusal_names_the_format_and_the_way_out(save, content, message):
    with pytest.raises(ValueError, match=message):
        read_table(save(content))


def test_a_huge_matrix_is_refused_from_its_header(save):
    header = {"descr": "<f8", "fortran_order": False, "shape": (30_000_000, 20)}
    npy = in_bytes(lambda file: np.lib.format.write_array_header_1_0(file, header))
    mtx = "%%MatrixMarket matrix coordinate real general\n90000 90000 600000000\n"
    for content in (npy, zipped({"X.npy": npy}), mtx):
        with pytest.raises(ValueError, match="not 600,000,000"):
            read_table(save(content))


@pytest.mark.parametrize("rows", [[3], [3, 20], [3, 4], [0, N - 1], [N - 1]])
@pytest.mark.parametrize(("separator", "place"), [("\t", 5), (",", 2), (" ", 0)])
def test_a_lone_quotation_mark_swallows_no_row(save, rows, separator, place):
    table = FRAME.astype(str)
    table.insert(place, "note", ['"' if i in rows else f"w{i}" for i in range(N)])
    lines = [table.columns, *table.to_numpy()]
    prepared = measured(save("".join(separator.join(line) + "\n" for line in lines)))
    assert_same_shape(prepared.X, X)


@pytest.mark.parametrize("note", ["two\nlines, 1, 2", '5" wide', "''", "it's", "a\\"])
def test_proper_quoting_is_kept(save, note):
    notes = [note if i % 7 == 3 else "a, b" for i in range(N)]
    table = read_table(save(FRAME.assign(note=notes)))
    assert table["note"].tolist() == [text.replace("\n", " ") for text in notes]


@pytest.mark.parametrize("spell", [list, np.array, lambda v: str(v.tolist()), str])
def test_a_column_of_vectors_is_what_is_measured(save, spell):
    wide = np.tile(X, 6)
    frame = pd.DataFrame({"vector": [spell(row) for row in wide], "n_tokens": X[:, 0] * 99})
    saved = frame if isinstance(frame["vector"][0], str) else frame.to_parquet
    for prepared in (prepare_table(frame), prepare_table(read_table(save(saved)))):
        assert_allclose(prepared.X, wide - wide.mean(axis=0), atol=1e-12)
        assert prepared.source.columns_left_out == {"n_tokens": "beside the vectors"}


def test_damaged_vectors_are_named():
    for cells, message in [
        ([*map(list, X[1:]), [1.0, 2.0]], "Row 29 of column 'v'"),
        ([str(np.ones(2000))] * N, "shortened"),
    ]:
        with pytest.raises(ValueError, match=message):
            prepare_table(FRAME.assign(v=cells))


def test_nested_parquet_columns_are_set_aside(save):
    nested = {
        "struct": [{"a": 1, "b": [2]}] * N,
        "tags": [["x", "y"]] * N,
        "tokens": [list(range(i + 1)) for i in range(N)],
        "grid": [[[1, 2], [3]]] * N,
    }
    prepared = measured(save(FRAME.assign(**nested).to_parquet))
    assert_same_shape(prepared.X, X)
    assert prepared.source.columns_left_out == dict.fromkeys(nested, "nested values")


@pytest.mark.parametrize(("value", "shown_as"), [(1e20, "[h]:mm:ss"), (-1e20, "yyyy-mm-dd")])
def test_an_impossible_date_costs_only_its_column(save, value, shown_as):
    book = book_of(Data=[[*FRAME, "time"], *([*row, timedelta(hours=30)] for row in X.tolist())])
    book["Data"]["F9"].value, book["Data"]["F9"].number_format = value, shown_as
    prepared = measured(save(book.save))
    assert_same_shape(prepared.X, X)
    assert list(prepared.source.columns_left_out) == ["time"]


def test_merged_labels_cover_their_rows(save):
    book = book_of(Data=[["site", *FRAME], *([None, *row] for row in X.tolist())])
    for top, site in ((2, "north"), (17, "south")):
        book["Data"][f"A{top}"] = site
        book["Data"].merge_cells(f"A{top}:A{top + 14}")
    assert measured(save(book.save)).labels.tolist() == ["north"] * 15 + ["south"] * 15
