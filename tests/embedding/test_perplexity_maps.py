"""Maps at several perplexities."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_iris, load_wine
from sklearn.preprocessing import scale

from skmanifoldcheck import CosineTSNE
from skmanifoldcheck.distances._search import PointIndex
from skmanifoldcheck.embedding import perplexity_maps

WINE = scale(load_wine().data)


@pytest.mark.parametrize("metric", ["cosine", "cityblock"])
def test_each_map_is_the_estimators(metric):
    X = np.vstack([WINE, WINE[:5]])
    maps = perplexity_maps(X, [30, 5], metric=metric, random_state=3)
    assert_array_equal(maps.perplexities, [5, 30])
    for i, perplexity in enumerate(maps.perplexities):
        tsne = CosineTSNE(perplexity=perplexity, metric=metric, random_state=3).fit(X)
        assert_allclose(maps.embeddings[i], tsne.embedding_, atol=1e-3)
        assert maps.kl_divergences[i] == pytest.approx(tsne.kl_divergence_)


def test_the_table_is_searched_once(monkeypatch):
    widths, nearest = [], PointIndex.nearest

    def recording(index, queries, k, **options):
        widths.append(queries.shape[1])
        return nearest(index, queries, k, **options)

    monkeypatch.setattr(PointIndex, "nearest", recording)
    perplexity_maps(WINE, [5, 10, 20])
    assert widths.count(WINE.shape[1]) == 1


def test_the_score_rejects_a_perplexity_that_shatters_the_map():
    maps = perplexity_maps(WINE, [1.5, 20])
    assert maps.best_perplexity == 20
    assert maps.scores[1] > maps.scores[0] + 0.1
    assert_array_equal(maps.best_embedding, maps.embeddings[1])


def test_perplexities_that_are_too_large_become_the_largest_usable():
    assert_array_equal(perplexity_maps(WINE[:46]).perplexities, [5, 8, 12, 15])
    with pytest.warns(UserWarning, match="too large"):
        assert_array_equal(perplexity_maps(WINE[:46], [10, 40, 50]).perplexities, [10, 15])


@pytest.mark.parametrize("perplexities", [[], 30, [0], ["a"], [np.inf]])
def test_bad_perplexities_are_refused(perplexities):
    with pytest.raises(ValueError, match="perplexit"):
        perplexity_maps(load_iris().data, perplexities)
