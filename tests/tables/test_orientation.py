"""Features in rows, and distances."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import pdist, squareform

from skmanifoldcheck.tables import prepare_table, read_table
from tests.tables.files import assert_same_shape, workbook

pytestmark = pytest.mark.filterwarnings("error")
RNG = np.random.default_rng(0)
EXPRESSION = (RNG.normal(8, 2, (60, 1)) + RNG.normal(0, 0.5, (60, 12))).round(3)
SYMBOLS = [f"ABC{i}" for i in range(60)]
MICE = [f"m{j}" for j in range(12)]


def genes(header="", rows=SYMBOLS, columns=MICE):
    return pd.DataFrame(EXPRESSION, pd.Index(rows, name=header), columns)


def geo():
    table = genes("ID_REF").to_csv(sep="\t", quoting=2)
    top = (
        '!Series_title\t"Mice, fed; or not"\n' * 90
        + ("!Sample_taxid" + '\t"10090"' * 12 + "\n") * 4
    )
    return f"{top}!series_matrix_table_begin\n{table}!series_matrix_table_end\n"


IN_ROWS = {
    "header": genes("Gene ID").to_csv(),
    "accessions": genes(rows=[f"ENSMUSG{i:011}" for i in range(60)]).to_csv(),
    "housekeeping": genes(rows=["Actb", *SYMBOLS[1:]]).to_csv(),
    "sample names": genes(columns=[f"Sample_{j}" for j in range(12)]).to_csv(),
    "Entrez numbers": genes("gene_id", RNG.permutation(9999)[:60]).to_csv(),
    "featureCounts": genes("Geneid").assign(Chr="1", Length=RNG.integers(9999, size=60)).to_csv(),
    "OTUs": "# Constructed from biom file\n"
    + genes("#OTU ID").assign(taxonomy="k__B; p__F").to_csv(sep="\t"),
    "GEO": geo(),
}


@pytest.mark.parametrize("name", IN_ROWS)
def test_features_in_rows_are_recognised_and_it_is_said(save, name):
    path = save(IN_ROWS[name])
    assert_allclose(read_table(path), EXPRESSION.T)
    assert "--no-transpose" in prepare_table(read_table(path)).steps[0]
    prepared = prepare_table(read_table(path, transpose=False))
    assert len(prepared.X) == 60
    assert "transpose" not in " ".join(prepared.steps)


def test_a_doubt_names_the_flag(save):
    path = save(genes().to_csv())
    prepared = prepare_table(read_table(path))
    assert len(prepared.X) == 60
    assert "--transpose" in prepared.steps[0]
    table = read_table(path, transpose=True)
    assert (list(table.index), list(table.columns)) == (MICE, SYMBOLS)


def test_genes_may_be_the_samples(save):
    statistics = genes("gene") * np.logspace(-3, 3, 12)
    vectors = genes("gene", columns=[f"dim_{j}" for j in range(12)])
    for table in (statistics, vectors):
        assert len(read_table(save(table.to_csv()))) == 60


N = 14
POINTS = RNG.normal(size=(N, 3))
SQUARE = squareform(pdist(POINTS)).round(7)
NAMES = [f"s{i}" for i in range(N)]
NAMED = pd.DataFrame(SQUARE, NAMES, NAMES)
BELOW = np.tri(N, k=-1, dtype=bool)


def ragged(separator, diagonal, names=()):
    rows = ([*names[i : i + 1], *map(str, SQUARE[i, : i + diagonal])] for i in range(N))
    return "".join(separator.join(row) + "\n" for row in rows)


DISTANCES = {
    "named": NAMED.to_csv(),
    "with labels": NAMED.assign(site=["a", "b"] * 7).to_csv(),
    "columns in another order": NAMED.iloc[:, ::-1].to_csv(),
    "numbered": pd.DataFrame(SQUARE).to_csv(),
    "bare": NAMED.to_csv(header=False, index=False),
    "npy": lambda file: np.save(file, SQUARE),
    "PHYLIP": f"{N}\n" + NAMED.to_csv(header=False, sep=" "),
    "PHYLIP, lower": f"{N}\n" + ragged("\t", 0, NAMES),
    "PHYLIP, lower with diagonal": f"{N}\n" + ragged(" ", 1, NAMES),
    "lower": ragged(",", 0),
    "lower with diagonal": ragged(" ", 1),
    "lower, as R prints it": NAMED.where(BELOW).iloc[1:, :-1].to_csv(),
    "lower, numbered": pd.DataFrame(SQUARE).where(BELOW).iloc[1:, :-1].to_csv(),
    "lower, padded": NAMED.where(BELOW).to_csv(sep=";", decimal=","),
    "lower, zeros above": NAMED.where(BELOW, 0).to_csv(),
    "upper": NAMED.where(BELOW.T).to_csv(index_label="name"),
    "upper with diagonal": NAMED.where(~BELOW).to_csv(na_rep="NA"),
    "workbook": workbook(D=[[None, *NAMES], *([n, *SQUARE[i, :i]] for i, n in enumerate(NAMES))]),
}


@pytest.mark.parametrize("name", DISTANCES)
def test_distances_give_the_points_back(save, name):
    prepared = prepare_table(read_table(save(DISTANCES[name])))
    assert_same_shape(prepared.X, POINTS, 1e-5)
    assert prepared.plot_name == "PCoA"
    assert "distances" in prepared.steps[0]
    if isinstance(DISTANCES[name], str) and "s1" in DISTANCES[name]:
        assert list(prepared.row_names) == NAMES


@pytest.mark.parametrize("X", [SQUARE, NAMED, NAMED.where(BELOW), pdist(POINTS)])
def test_precomputed_distances_in_python(X):
    assert_same_shape(prepare_table(X, metric="precomputed").X, POINTS, 1e-5)


def test_the_undoing_of_distances_works_on_a_file(save):
    assert prepare_table(read_table(save(NAMED.to_csv())), columns="*").columns == tuple(NAMES)


def test_any_metric_equals_its_matrix():
    X = RNG.random((N, 6))
    given = prepare_table(squareform(pdist(X, "braycurtis")), metric="precomputed")
    assert_same_shape(prepare_table(X, metric="braycurtis").X, given.X)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (np.exp(-NAMED), "similarities.*--columns"),
        (NAMED * RNG.uniform(1, 2, (N, N)), "not symmetric.*--columns"),
        (NAMED.mask(SQUARE[2, 5] == SQUARE), "sample 3 to sample 6 is missing"),
    ],
)
def test_a_square_that_is_no_distance_matrix_names_the_cause(table, message):
    with pytest.raises(ValueError, match=message):
        prepare_table(table)
    assert prepare_table(table, columns="*").plot_name == "PCA"


def test_a_square_table_of_measurements_stays_one():
    assert prepare_table(pd.DataFrame(RNG.random((N, N)), NAMES, NAMES)).plot_name == "PCA"
