"""Findings over a sweep of perplexities."""

import dataclasses

import numpy as np
import pytest
from joblib import parallel_config
from numpy.testing import assert_array_equal
from sklearn.datasets import make_blobs

from skmanifoldcheck.datasets import make_paper_spectrum
from skmanifoldcheck.inference import PerplexitySweep, select_perplexity


def test_the_papers_ring_shows_from_perplexity_12():
    X = make_paper_spectrum(random_state=0)
    assert select_perplexity(X, [12, 20, 29], metric="cosine").ranges(n_loops=1) == [(12, 29)]


def test_real_clusters_outlast_those_of_a_small_perplexity():
    X = make_blobs(150, 5, centers=3, random_state=0)[0]
    sweep = select_perplexity(X, [2, 25, 40], metric="euclidean")
    assert sweep.embeddings.shape == (3, 150, 2)
    assert sweep.ranges(n_clusters=3)[-1][1] == 40
    assert_array_equal(sweep.n_clusters[1:], 3)
    assert sweep.best_perplexity > 2


def test_ranges_are_unbroken_runs():
    sweep = PerplexitySweep(
        perplexities=np.array([5.0, 10, 20, 30, 50]),
        embeddings=np.zeros((5, 9, 2)),
        scores=np.array([0, 0, 0, 1, 0.5]),
        kl_divergences=np.zeros(5),
        n_loops=np.array([1, 0, 1, 1, 1]),
        n_clusters=np.array([3, 2, 2, 1, 1]),
    )
    assert sweep.ranges(n_loops=1) == [(5, 5), (20, 50)]
    assert sweep.ranges(n_loops=0, n_clusters=2) == [(10, 10)]
    assert sweep.ranges(n_clusters=4) == []
    assert sweep.ranges() == [(30, 50)]
    with pytest.raises(dataclasses.FrozenInstanceError):
        sweep.scores = None


@pytest.mark.parametrize("backend", ["threading", "loky"])
def test_workers_change_nothing(backend):
    X = make_paper_spectrum(random_state=1)
    alone = select_perplexity(X, [5, 20])
    with parallel_config(backend):
        shared = select_perplexity(X, [5, 20], n_jobs=2)
    for name, expected in vars(alone).items():
        assert_array_equal(getattr(shared, name), expected)


def test_alpha_is_checked_before_any_work():
    with pytest.raises(ValueError, match="alpha"):
        select_perplexity(None, alpha=2)
