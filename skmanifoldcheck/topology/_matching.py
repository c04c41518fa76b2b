"""Exact distances between persistence diagrams."""

from bisect import bisect_left

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.sparse.csgraph import maximum_flow
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from skmanifoldcheck._validation import Floats, Indices, check_number, check_size, unit_scale
from skmanifoldcheck.topology._assignment import best_matching

_MAX_WASSERSTEIN_BARS = 10_000


def bottleneck_distance(a: ArrayLike, b: ArrayLike, *, scale_free: bool = False) -> float:
    """The farthest that any bar moves in the best matching of two diagrams, exactly.

    A bar moves to a bar of the other diagram, by the larger of the changes in birth and death,
    or to the diagonal, by half its length. Infinite bars match only each other.

    Parameters
    ----------
    a, b : array-like of shape (n_bars, 2)
        Births and deaths in one degree, such as ``RipsPersistence().fit(X).diagrams_[1]``.
    scale_free : bool, default=False
        Divide each diagram by its largest finite value first. Between two metrics, the raw
        distance mostly measures their units.

    Returns
    -------
    float
        Infinite if the diagrams differ in their number of infinite bars.

    Examples
    --------
    >>> bottleneck_distance([[6, 15], [9, 12], [9, 12]], [[5, 9], [5, 9], [2, 4], [8, 16]])
    2.0
    >>> bottleneck_distance([[1, 2]], [[10, 20]], scale_free=True)
    0.0
    """
    return _bottleneck(*_finite_bars_and_shifts(a, b, scale_free))


def wasserstein_distance(
    a: ArrayLike,
    b: ArrayLike,
    *,
    order: float = 1,
    internal_p: float = np.inf,
    scale_free: bool = False,
) -> float:
    """The total that bars move in the best matching of two diagrams, exactly.

    Parameters
    ----------
    a, b : array-like of shape (n_bars, 2)
        Births and deaths in one degree; at most 10,000 bars between them.
    order : float, default=1
        The total is the norm of this order, finite and at least 1, of all the moves.
    internal_p : float, default=inf
        The order of the norm that measures one move in the plane of births and deaths.
    scale_free : bool, default=False
        Divide each diagram by its largest finite value first.

    Returns
    -------
    float
        Infinite if the diagrams differ in their number of infinite bars.

    Examples
    --------
    >>> wasserstein_distance([[0, 4], [1, 2]], [[0, 5]])
    1.5
    """
    check_number(order, "order", low=1)
    if internal_p != np.inf:
        check_number(internal_p, "internal_p", low=1)
    first, second, shifts = _finite_bars_and_shifts(a, b, scale_free)
    way_out = "drop the shortest bars or use bottleneck_distance"
    n_bars = len(first) + len(second)
    check_size(n_bars, _MAX_WASSERSTEIN_BARS, "wasserstein_distance", way_out, unit="bars")
    # The assignment is quicker with the long bars first.
    first, second = (bars[_half_lengths(bars).argsort()[::-1]] for bars in (first, second))

    def total_in(unit: float) -> float:
        """The sum of the moves' powers, which is exact if it is at most ``n_bars``."""

        def cost(lengths: Floats) -> Floats:
            return np.minimum(lengths / unit, (n_bars + 1) ** (1 / order)) ** order

        power_of_two = unit_scale(np.array(unit))
        moves = cdist(first / power_of_two, second / power_of_two, "minkowski", p=internal_p)
        exits = (cost(_half_lengths(bars) * diagonal) for bars in (first, second))
        return _cheapest_total(cost(moves * power_of_two), *exits) + cost(shifts).sum()

    # In units of the bottleneck distance the powers that matter neither overflow nor vanish. A
    # lower bound on it is quicker to find, and mostly serves as well.
    diagonal = 2 ** (1 / internal_p)
    low = _nearest_reach(second, first, shifts.max(initial=0))
    unit = diagonal * _nearest_reach(first, second, low)
    if not 0 < unit < np.inf or (total := total_in(unit)) > n_bars:
        unit = diagonal * _bottleneck(first, second, shifts)
        total = total_in(unit) if 0 < unit < np.inf else 1
    return float(unit * total ** (1 / order))


def _cheapest_total(moves: Floats, a_exits: Floats, b_exits: Floats) -> float:
    """The least cost when each bar either moves to a partner or exits to the diagonal."""
    i, j = best_matching(a_exits[:, None] + b_exits - moves)
    return moves[i, j].sum() + np.delete(a_exits, i).sum() + np.delete(b_exits, j).sum()


def _bottleneck(a: Floats, b: Floats, shifts: Floats) -> float:
    low = shifts.max(initial=0.0)
    births = np.unique(np.append(a[:, 0], b[:, 0]))
    if len(births) == 1:
        return float(max(low, _reach_in_order(a[:, 1], b[:, 1], births[0])))
    # If the long bars of each side can be matched, one matching serves both (Mendelsohn-Dulmage).
    return float(_least_reach(b, a, _least_reach(a, b, low)))


def _reach_in_order(a: Floats, b: Floats, birth: float) -> float:
    """Bars with one birth, as in H0, pair off by death; a pair may prefer the diagonal."""
    deaths = np.full((2, max(len(a), len(b))), birth)
    deaths[0, : len(a)], deaths[1, : len(b)] = np.sort(a)[::-1], np.sort(b)[::-1]
    return np.minimum(np.ptp(deaths, axis=0), (deaths.max(axis=0) - birth) / 2).max()


def _nearest_reach(a: Floats, b: Floats, low: float) -> float:
    """The least move, from ``low`` up, that takes each of a to the diagonal or any bar of b."""
    return np.minimum(_half_lengths(a), KDTree(b).query(a, p=np.inf)[0]).max(initial=low)


def _least_reach(a: Floats, b: Floats, low: float) -> float:
    """The least move, from ``low`` up, that takes each of a to the diagonal or its own bar of b."""
    (a, demands), (b, supplies) = (np.unique(bars, axis=0, return_counts=True) for bars in (a, b))
    halves, tree, low = _half_lengths(a), KDTree(b), _nearest_reach(a, b, low)
    is_long = halves > low
    if not is_long.any():
        return low
    long_tree, halves, demands = KDTree(a[is_long]), halves[is_long], demands[is_long]

    def is_enough(reach: float) -> bool:
        return _can_supply(pairs[pairs["v"] <= reach], demands * (halves > reach), supplies)

    high = low
    while True:
        pairs = long_tree.sparse_distance_matrix(tree, high, p=np.inf, output_type="ndarray")
        if is_enough(high):
            break
        low, high = high, max(2 * high, halves.max() / 2**20)
    reaches = np.unique(np.concatenate([pairs["v"], halves, [high]]))
    reaches = reaches[(low <= reaches) & (reaches <= high)]
    return reaches[bisect_left(reaches, True, key=is_enough)]


def _can_supply(pairs: np.ndarray, demands: Indices, supplies: Indices) -> bool:
    """Can all demands be met along the pairs? Equal bars are one vertex, with their count."""
    # A flow, since scipy's `maximum_bipartite_matching` can stall on such banded graphs.
    takers, givers = np.arange(len(demands)), len(demands) + np.arange(len(supplies))
    source, sink = len(takers) + len(givers) + np.arange(2)
    tails, heads, capacities = (
        np.concatenate(parts, dtype=np.int32)
        for parts in (
            (np.full_like(takers, source), pairs["i"], givers),
            (takers, givers[pairs["j"]], np.full_like(givers, sink)),
            (demands, demands[pairs["i"]], supplies),
        )
    )
    graph = sparse.csr_array((capacities, (tails, heads)), (sink + 1, sink + 1))
    return maximum_flow(graph, source, sink).flow_value == demands.sum()


def _half_lengths(bars: Floats) -> Floats:
    return (bars[:, 1] - bars[:, 0]) / 2


def _finite_bars_and_shifts(
    a: ArrayLike, b: ArrayLike, scale_free: bool
) -> tuple[Floats, Floats, Floats]:
    """Both diagrams' finite bars, and how far the infinite ones must move."""
    diagrams = [_checked(a, "a", scale_free), _checked(b, "b", scale_free)]
    first, second = (bars[bars[:, 1] < np.inf] for bars in diagrams)
    starts, stops = (np.sort(bars[bars[:, 1] == np.inf, 0]) for bars in diagrams)
    return first, second, abs(starts - stops) if len(starts) == len(stops) else np.array([np.inf])


def _checked(diagram: ArrayLike, name: str, scale_free: bool) -> Floats:
    """A diagram's bars off the diagonal."""
    expected = f"{name} must be one degree's diagram, of shape (n_bars, 2), as diagrams_[1] is"
    try:
        bars = np.asarray(diagram, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{expected}.") from error
    if bars.shape == (0,):
        bars = bars.reshape(0, 2)
    if bars.ndim != 2 or bars.shape[1] != 2:
        raise ValueError(f"{expected}; got shape {bars.shape}.")
    births, deaths = bars.T
    is_valid = np.isfinite(births) & (births <= deaths)
    if not is_valid.all():
        row = is_valid.argmin()
        raise ValueError(
            f"Row {row} of {name} is {bars[row].tolist()}; a bar needs a finite birth and a death "
            "that is neither earlier nor NaN."
        )
    bars = bars[births < deaths]
    return bars / (abs(bars[bars < np.inf]).max(initial=0) or 1) if scale_free else bars
