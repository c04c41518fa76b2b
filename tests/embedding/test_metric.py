"""The default metric draws no circle, and is cosine distance wherever that is safe."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import load_digits

from skmanifoldcheck import CosineTSNE, GavishDonohoPCA
from skmanifoldcheck.embedding import perplexity_maps
from skmanifoldcheck.embedding._metric import chosen_metric

RNG = np.random.default_rng(0)
PLANE = RNG.normal(size=(400, 2))
FLAT = PLANE @ RNG.normal(size=(2, 12)) + 0.2 * RNG.normal(size=(400, 12))
COUNTS = RNG.poisson(RNG.gamma(1, 1, (2, 60)).repeat(200, 0) * RNG.uniform(1, 20, (400, 1)))
TABLES = {
    "two columns": (PLANE, "euclidean"),
    "two positive columns": (PLANE + 9, "euclidean"),
    "a plane through the origin": ((PLANE + 9) @ RNG.normal(size=(2, 7)), "euclidean"),
    "a noisy plane": (FLAT, "euclidean"),
    "one a little off centre": (FLAT + 0.5 * FLAT[0], "euclidean"),
    "one strong axis": (RNG.normal(size=(400, 21)) * np.r_[5, np.ones(20)], "euclidean"),
    "a ball": (RNG.normal(size=(400, 4)), "euclidean"),
    "many directions": (RNG.normal(size=(400, 40)), "cosine"),
    "pixels": (load_digits().data[:400], "cosine"),
    "counts of two kinds, at any depth": (COUNTS.astype(float), "cosine"),
}


@pytest.mark.parametrize("name", TABLES)
def test_the_choice_survives_another_form_of_the_table(name):
    X, expected = TABLES[name]
    wild = X.copy()
    wild[7, 1] = -1e200
    for form in X, X[::-1], sparse.csr_array(X), X.astype(np.float32), X * 1e-200, wild:
        assert chosen_metric(form, "auto") == expected


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("X", [FLAT, GavishDonohoPCA().fit_transform(FLAT)])
def test_the_middle_of_a_flat_cloud_stays_in_the_middle_of_its_map(X):
    tsne = CosineTSNE().fit(X)
    radii = [np.linalg.norm(A - A.mean(axis=0), axis=1) for A in (X, tsne.embedding_)]
    assert np.corrcoef(radii)[0, 1] > 0.8
    assert (tsne.metric, tsne.metric_) == ("auto", "euclidean")
    sweep = perplexity_maps(X, [30])
    assert sweep.metric == "euclidean"
    np.testing.assert_allclose(sweep.embeddings[0], tsne.embedding_)


def test_the_default_is_the_cosine_map_where_that_is_safe():
    X = TABLES["pixels"][0]
    maps = [CosineTSNE(metric=metric).fit_transform(X) for metric in ("auto", "cosine")]
    np.testing.assert_array_equal(*maps)


def test_an_unknown_metric_is_told_of_auto():
    with pytest.raises(ValueError, match=r"one of auto, .*got 'automatic'"):
        CosineTSNE(metric="automatic").fit(PLANE)
