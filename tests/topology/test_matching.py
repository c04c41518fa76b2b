"""Distances between diagrams against the definition."""

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

from skmanifoldcheck.topology import bottleneck_distance, wasserstein_distance

INF = np.inf
DISTANCES = [bottleneck_distance, wasserstein_distance]


def diagram_pair(seed):
    """Some on a lattice, with ties and points on the diagonal; some all born at 0."""
    rng = np.random.default_rng(seed)
    pair = [6 * rng.random((rng.integers(0, 14), 2)) for _ in range(2)]
    pair = [bars.round() if seed % 2 else bars for bars in pair]
    return [np.cumsum(bars * [seed % 3 > 0, 1], axis=1) for bars in pair]


def all_moves(a, b, p):
    """Each diagram gains the other's points, projected on the diagonal."""
    left = np.vstack([a, np.repeat(b.mean(axis=1, keepdims=True), 2, axis=1)])
    right = np.vstack([b, np.repeat(a.mean(axis=1, keepdims=True), 2, axis=1)])
    moves = np.linalg.norm(left[:, None] - right, ord=p, axis=2)
    moves[len(a) :, len(b) :] = 0
    return moves


def least_total(costs):
    return costs[linear_sum_assignment(costs)].sum()


def test_bottleneck_is_the_least_reach_with_a_perfect_matching():
    for seed in range(300):
        a, b = diagram_pair(seed)
        moves = all_moves(a, b, INF)
        expected = next(r for r in np.unique(np.append(moves, 0)) if not least_total(moves > r))
        assert bottleneck_distance(a, b) == pytest.approx(expected, abs=1e-14)
        assert bottleneck_distance(b, a) == bottleneck_distance(a, b)


@pytest.mark.parametrize(("order", "p"), [(1, INF), (2, 2), (3, 1)])
def test_wasserstein_is_the_least_total(order, p):
    for seed in range(100):
        a, b = diagram_pair(seed)
        expected = least_total(all_moves(a, b, p) ** order) ** (1 / order)
        assert wasserstein_distance(a, b, order=order, internal_p=p) == pytest.approx(expected)


def test_a_high_order_tends_to_the_bottleneck():
    a, b = diagram_pair(2)
    assert wasserstein_distance(a, b, order=1e4) == pytest.approx(bottleneck_distance(a, b), 1e-3)


@pytest.mark.parametrize("unit", [1, 1e-10, 1e-200, 1e200])
def test_tied_bars_in_any_unit(unit):
    a = unit * np.array([[6, 15], [9, 12], [9, 12]])
    b = unit * np.array([[5, 9], [5, 9], [2, 4], [8, 16]])
    assert bottleneck_distance(a, b) / unit == pytest.approx(2)
    assert wasserstein_distance(a, b) / unit == pytest.approx(10)
    assert wasserstein_distance(a, b, order=2, internal_p=2) / unit == pytest.approx(32**0.5)


@pytest.mark.parametrize("distance", DISTANCES)
def test_infinite_bars(distance):
    assert distance([[0, INF], [0.1, 0.5]], [[0, 1], [0.1, 0.5]]) == INF
    assert distance([[0, INF], [5, INF]], [[5, INF], [2, INF]]) == 2


@pytest.mark.parametrize("distance", DISTANCES)
def test_order_and_diagonal_points_do_not_matter(distance):
    a = np.cumsum(np.random.default_rng(0).random((200, 2)), axis=1)
    assert distance(a, np.vstack([a[::-1], [[3, 3]]])) == 0
    assert distance([], [[1, 1]]) == 0


def test_tiny_moves_are_not_lost_beside_long_bars():
    a = np.column_stack([np.arange(50) * 2.0**-30, np.full(50, 1e6)])
    b = np.add(a[::-1], [2.0**-33, 0])
    assert wasserstein_distance(a, b, order=2) == pytest.approx(50**0.5 * 2.0**-33, abs=0)


def test_thousands_of_bars_in_a_narrow_band():
    deaths = np.sort(np.random.default_rng(0).uniform(2, 3, 3_000))
    a = np.column_stack([deaths * 1e-6, deaths])
    assert bottleneck_distance(a, np.add(a[::-1], [0, 0.003])) == pytest.approx(0.003)


@pytest.mark.parametrize("distance", DISTANCES)
def test_scale_free_ignores_each_diagrams_unit(distance):
    a, b = (np.vstack([bars, [[0, INF]]]) for bars in diagram_pair(2))
    expected = distance(a, b, scale_free=True)
    assert expected > 0
    assert distance(a * 1e9, b / 7, scale_free=True) == pytest.approx(expected)


@pytest.mark.parametrize("distance", DISTANCES)
@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ([[0, 1], [0, np.nan]], "Row 1 of b"),
        ([[2, 1]], "Row 0 of b"),
        ([[-INF, 1]], "Row 0 of b"),
        ([0, 1], "shape"),
        ([np.zeros((2, 2)), np.zeros((3, 2))], "one degree"),
    ],
)
def test_bad_diagrams_are_named(distance, bad, message):
    with pytest.raises(ValueError, match=message):
        distance([[0, 1]], bad)


def test_too_many_bars_are_refused():
    bars = np.tile([0, 1], (6_000, 1))
    with pytest.raises(ValueError, match="bottleneck_distance"):
        wasserstein_distance(bars, bars)
