"""Circular coordinates against the true angles."""

import numpy as np
import pytest
from scipy.sparse.csgraph import shortest_path
from scipy.spatial.distance import pdist, squareform

from skmanifoldcheck import RipsPersistence
from skmanifoldcheck.topology import RipsFiltration, _circular


def circle(angles):
    return np.column_stack([np.cos(angles), np.sin(angles)])


def agreement(coordinates, angles):
    """The mean resultant length of the differences, in the better of the two directions."""
    phases = coordinates @ [1, 1j]
    return max(abs(np.mean(phases * np.exp(sign * 1j * angles))) for sign in (1, -1))


def noisy_ring(seed, n_rows=600, n_columns=3, noise=0.1, concentration=0):
    rng = np.random.default_rng(seed)
    angles = rng.vonmises(0, concentration, n_rows)
    X = noise * rng.normal(size=(n_rows, n_columns))
    X[:, :2] += circle(angles)
    return X, angles


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "ring", [{}, {"noise": 0.2}, {"n_columns": 50}, {"concentration": 1}, {"n_rows": 160}], ids=str
)
def test_new_rows_of_a_ring(ring, seed):
    X, angles = noisy_ring(seed, **ring)
    coordinates = RipsPersistence().fit(X[::2]).transform(X[1::2])
    np.testing.assert_allclose(np.linalg.norm(coordinates, axis=1), 1)
    assert agreement(coordinates, angles[1::2]) > 0.95


@pytest.mark.parametrize(
    "settings",
    [
        {"n_landmarks": 60},
        *({"metric": m} for m in ("cosine", "cityblock", "geodesic", "diffusion", "resistance")),
    ],
    ids=str,
)
def test_other_settings(settings):
    X, angles = noisy_ring(0)
    coordinates = RipsPersistence(**settings).fit(X[::2]).transform(X[1::2])
    assert agreement(coordinates, angles[1::2]) > 0.95


def test_many_rows_are_read_at_an_earlier_radius():
    X, angles = noisy_ring(0, n_rows=3 * _circular._ENOUGH_NEIGHBORS, noise=0.15)
    assert agreement(RipsPersistence().fit_transform(X), angles) > 0.97


@pytest.mark.parametrize("seed", range(4))
def test_both_angles_of_a_torus(seed):
    rng = np.random.default_rng(seed)
    angles = rng.uniform(0, 2 * np.pi, (2, 900))
    X = np.hstack([circle(angles[0]), circle(angles[1])]) + 0.05 * rng.normal(size=(900, 4))
    loops = np.hsplit(RipsPersistence(n_loops=2).fit(X[:500]).transform(X[500:]), 2)
    for truth in angles[:, 500:]:
        assert max(agreement(loop, truth) for loop in loops) > 0.95


def test_rings_that_are_apart_and_never_alive_together():
    angles = np.linspace(0, 2 * np.pi, 30, endpoint=False)
    X = np.vstack([20 * circle(angles), circle(angles) + 100])
    large, small = np.hsplit(RipsPersistence(n_loops=2).fit_transform(X), 2)
    assert agreement(large[:30], angles) > 0.999
    assert agreement(small[30:], angles) > 0.999
    assert np.isfinite(small).all()


def test_a_cocycle_that_vanishes_mod_2_on_the_rim():
    # The rim of a Moebius band closes first. It is twice the core, so mod 2 it dies with the band.
    t = np.linspace(0, 4 * np.pi, 240, endpoint=False)
    X = np.hstack([3 * circle(t), 0.5 * circle(t / 2)])
    assert agreement(RipsPersistence().fit_transform(X), t) > 0.999


def test_a_loop_that_lifts_only_as_a_multiple():
    # The curve winds three times before the tube fills in; its class is three times the core's.
    t = np.linspace(0, 6 * np.pi, 300, endpoint=False)
    X = np.hstack([3 * circle(t), 0.5 * circle(t / 3)])
    rips = RipsPersistence().fit(X)
    assert rips.diagrams_[1][0, 0] < 0.2
    assert agreement(rips.transform(X), t) > 0.999


def test_a_projective_plane_has_no_angle():
    points = np.random.default_rng(0).normal(size=(250, 3))
    D = np.arccos(np.abs(1 - squareform(pdist(points, "cosine"))))
    assert np.isnan(RipsFiltration(D).angles([0])).all()
    with pytest.warns(UserWarning, match="no loop"):
        assert not RipsPersistence("precomputed").fit_transform(D).any()


def test_a_bare_cycle_is_spread_evenly():
    D = shortest_path(np.roll(np.eye(12), 1, axis=1), directed=False)
    steps = np.diff(np.unwrap(RipsFiltration(D).angles([0])[:, 0]))
    np.testing.assert_allclose(abs(steps), 2 * np.pi / 12)


@pytest.mark.parametrize("X", [np.arange(9.0)[:, None], np.ones((5, 2)), np.ones((1, 2))])
def test_no_loop_gives_zeros_and_a_warning(X):
    rips = RipsPersistence().fit(X)
    with pytest.warns(UserWarning, match="no loop"):
        np.testing.assert_array_equal(rips.transform(X), np.zeros((len(X), 2)))
    assert rips.score(X) == 0


def test_only_the_missing_loops_are_zeros():
    angles = np.linspace(0, 2 * np.pi, 20, endpoint=False)
    with pytest.warns(UserWarning, match="1 of n_loops=2"):
        coordinates = RipsPersistence(n_loops=2).fit_transform(circle(angles))
    assert agreement(coordinates[:, :2], angles) > 0.999
    assert not coordinates[:, 2:].any()
