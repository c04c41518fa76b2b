"""The affinities and the gradient against plain formulas and against openTSNE."""

import numpy as np
import openTSNE
import pytest
from numpy.testing import assert_allclose
from openTSNE.affinity import PerplexityBasedNN
from scipy.spatial.distance import cdist
from scipy.stats import entropy
from sklearn.datasets import make_blobs

from skmanifoldcheck.distances import Neighbors, metric_space
from skmanifoldcheck.embedding._affinities import (
    conditional_matrix,
    conditional_probabilities,
    joint_probabilities,
)
from skmanifoldcheck.embedding._gradient import Divergence


def affinities(X, perplexity=10):
    indices, distances = metric_space(X).neighbors(3 * perplexity)
    squares = Neighbors(indices, distances**2)
    return joint_probabilities(conditional_matrix(squares, perplexity, np.arange(len(X)), None))


def plain_forces(Y, P):
    """The divergence, the attraction and the repulsion, from dense matrices."""
    P = P.toarray().astype(float)
    W = 1 / (1 + cdist(Y, Y, "sqeuclidean"))
    np.fill_diagonal(W, 0)
    Q = W / W.sum()
    forces = [(M * W).sum(axis=1)[:, None] * Y - (M * W) @ Y for M in (P, Q)]
    return entropy(P.ravel(), Q.ravel()), *forces


@pytest.mark.parametrize("perplexity", [1.5, 5, 30])
@pytest.mark.parametrize("spread", [0.01, 1, 10])
def test_each_row_reaches_its_perplexity(perplexity, spread):
    squares = np.sort(np.random.default_rng(0).lognormal(sigma=spread, size=(500, 90)), axis=1)
    probabilities = conditional_probabilities(squares / squares[:, -1:], perplexity)
    assert_allclose(probabilities.sum(axis=1), 1, rtol=1e-5)
    assert_allclose(np.exp(entropy(probabilities, axis=1)), perplexity, rtol=1e-4)


def test_neighbours_that_tie_for_nearest_share_the_probability():
    squares = np.array([[0.5, 0.5, 0.5 + 1e-16, 0.5 + 2e-16, 1, 1], [1.0] * 6])
    expected = [[0.25] * 4 + [0] * 2, [1 / 6] * 6]
    assert_allclose(conditional_probabilities(squares, 2), expected, atol=1e-7)


def test_affinities_equal_opentsnes():
    X = make_blobs(300, 5, random_state=0)[0]
    expected = PerplexityBasedNN(X, perplexity=10, method="exact").P.toarray()
    assert_allclose(affinities(X).toarray(), expected, rtol=1e-3, atol=1e-9)


@pytest.mark.parametrize("n_components", [1, 2, 3])
@pytest.mark.parametrize("scale", [0.01, 0.5, 5])
@pytest.mark.parametrize(("n_rows", "tolerance"), [(100, 1e-4), (1_000, 0.03)])
def test_gradient_equals_the_plain_sum(n_rows, tolerance, scale, n_components):
    P = affinities(make_blobs(n_rows, 5, random_state=0)[0])
    Y = scale * make_blobs(n_rows, n_components, centers=10, random_state=1)[0]
    divergence, attraction, repulsion = plain_forces(Y, P)
    objective = Divergence(P)
    error = objective.gradient(Y, 2.0) - (2 * attraction - repulsion)
    assert np.linalg.norm(error) < tolerance * np.linalg.norm(repulsion)
    assert objective.value(Y) == pytest.approx(divergence, abs=0.003)


def test_coincident_points_neither_hang_nor_push():
    P = affinities(make_blobs(600, 5, random_state=0)[0])
    assert not Divergence(P).gradient(np.ones((600, 2))).any()


def test_opentsnes_own_descent_takes_the_same_path_with_our_gradient():
    X = make_blobs(200, 5, random_state=0)[0]
    objective = Divergence(affinities(X))

    def method(Y, P, **_):
        return objective.value(Y), objective.gradient(Y)

    reference = PerplexityBasedNN(X, perplexity=10, method="exact")
    ours = openTSNE.TSNEEmbedding(X[:, :2], reference, negative_gradient_method=method)
    theirs = openTSNE.TSNEEmbedding(X[:, :2], reference, negative_gradient_method="bh", theta=0)
    ours, theirs = ours.optimize(5), theirs.optimize(5)
    assert_allclose(np.array(ours), np.array(theirs), atol=0.01)
    assert ours.kl_divergence == pytest.approx(theirs.kl_divergence, abs=1e-3)
