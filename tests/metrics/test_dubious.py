import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import pdist, squareform
from sklearn.decomposition import PCA

from skmanifoldcheck.metrics import dubious_rows

rng = np.random.default_rng(0)
GROUP = np.arange(300) % 3
X = rng.normal(size=(300, 8)) + 4 * rng.normal(size=(3, 8))[GROUP]
Y = PCA(2).fit_transform(X)


def test_reliability_matches_its_definition():
    D, E = squareform(pdist(X)), squareform(pdist(Y))
    expected = [
        np.corrcoef(e[d.argsort()][1:151], np.sort(e)[1:151])[0, 1]
        for d, e in zip(D, E, strict=True)
    ]
    assert_allclose(dubious_rows(X, Y).reliability, expected, atol=1e-10)


@pytest.mark.parametrize("embedder", [None, PCA(2), PCA(2).fit_transform])
def test_rows_moved_to_another_cluster_are_flagged(embedder):
    moved = Y.copy()
    moved[:3] = Y[[1, 2, 0]]
    found = dubious_rows(X, moved, embedder=embedder)
    assert found.dubious[:3].sum() >= 2
    assert not found.dubious[3:].any()
    assert found.trustworthy[3:].mean() > 0.9


def test_a_map_of_noise_is_flagged_at_about_alpha():
    noise = np.random.default_rng(1).normal(size=(500, 30))
    assert (
        0.02 < dubious_rows(noise, noise[:, :2], embedder=lambda A: A[:, :2]).dubious.mean() < 0.1
    )


def test_a_perfect_map_has_no_dubious_row():
    assert not dubious_rows(Y, Y, embedder=PCA(2)).dubious.any()


def test_sparse_input_stays_sparse_and_unchanged():
    table, seen = sparse.csr_array(X * (X > 0)), []
    dubious_rows(table, Y, embedder=lambda A: seen.append(A) or Y)
    assert_array_equal(table.toarray(), X * (X > 0))
    assert_array_equal(np.sort(seen[0].toarray(), axis=0), np.sort(table.toarray(), axis=0))
    assert (seen[0] != table).nnz > table.nnz / 2
