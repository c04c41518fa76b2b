"""t-SNE closes the gaps that it opens within one piece, and no others."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import pdist, squareform
from sklearn.datasets import make_blobs

from skmanifoldcheck import CosineTSNE
from skmanifoldcheck.datasets import make_shape
from skmanifoldcheck.inference import compare_embeddings


def embed(X, metric="euclidean", **options):
    return CosineTSNE(metric=metric, **options).fit_transform(X)


@pytest.mark.parametrize("name", ["helix", "branches", "swiss_roll"])
def test_a_torn_continuum_is_mended_and_keeps_its_neighbours(name):
    X = make_shape(name, 500, random_state=0).X
    checks = compare_embeddings(X, {"plain": embed(X, mend=False), "mended": embed(X)}).checks
    assert "invented" in set(checks["plain"].gaps["status"])
    assert "invented" not in set(checks["mended"].gaps["status"])
    assert checks["mended"].trustworthiness > checks["plain"].trustworthiness - 0.005


def test_a_map_of_separate_clusters_is_left_alone():
    X = make_blobs(400, 10, centers=5, random_state=0)[0]
    assert_array_equal(embed(X), embed(X, mend=False))


def test_a_real_gap_stays_open_while_a_tear_is_mended():
    sheet = make_shape("swiss_roll", 500, random_state=0).X
    blob = np.random.default_rng(0).normal(size=(100, 3)) * sheet.std() / 10 + 5 * sheet.max()
    X = np.r_[sheet, blob]
    checks = compare_embeddings(X, {"plain": embed(X, mend=False), "mended": embed(X)}).checks
    assert "invented" in set(checks["plain"].gaps["status"])
    assert checks["mended"].gaps["status"].tolist() == ["real"]


def test_the_form_of_the_table_does_not_change_the_mending():
    X = make_shape("branches", 500, random_state=0).X
    start = {"init": X[:, :2]}
    Y = embed(X, **start)
    assert not np.allclose(Y, embed(X, mend=False, **start))
    forms = [(sparse.csr_array(X), "euclidean"), (squareform(pdist(X)), "precomputed")]
    for table, metric in [*forms, (X * 1e200, "euclidean")]:
        assert_allclose(embed(table, metric, **start), Y, atol=1e-3 * np.ptp(Y))
