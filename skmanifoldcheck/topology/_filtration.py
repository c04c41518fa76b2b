"""Exact Vietoris-Rips persistence of a distance matrix."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from functools import cache, partial
from itertools import takewhile
from math import comb, isqrt
from typing import Any, TypeVar

import numpy as np

from skmanifoldcheck._validation import Floats, Indices, check_number, check_size
from skmanifoldcheck.topology._bits import ONE, empty_sets
from skmanifoldcheck.topology._circular import loop_angles
from skmanifoldcheck.topology._classes import Homology, Records, no_classes
from skmanifoldcheck.topology._edges import Edges, Slab, cut_into_slabs, ends
from skmanifoldcheck.topology._gudhi import gudhi_edges
from skmanifoldcheck.topology._idle import busy_edges
from skmanifoldcheck.topology._sweep import no_labels, sweep_loops, sweep_voids

Result = TypeVar("Result")

_MAX_ROWS = 10_000
_MAX_SIMPLICES = comb(1_000, 3)
_MAX_COEFFICIENTS = 2**15
_MAX_SUMS = 2**22
_WAY_OUT = "use landmarks, as with RipsPersistence(n_landmarks='auto')"


class RipsFiltration:
    """The persistent homology of a distance matrix, with what lies behind each loop.

    This is the engine of :class:`~skmanifoldcheck.RipsPersistence`, with less overhead for callers
    that make many matrices of their own.

    Parameters
    ----------
    D : ndarray of shape (n_samples, n_samples)
        Exactly symmetric and not negative, with a zero diagonal.
    max_dimension : int, default=1
        The highest degree: 0 for connected pieces, 1 for loops, 2 for voids, and so on.
    coefficients : int, default=2
        A prime. gudhi computes the degrees above 2, and those above 0 for an odd prime.
    check_input : bool, default=True
        Whether to check D. Without the check, a matrix of another kind may crash the process.

    Attributes
    ----------
    diagrams : list of ndarray of shape (n_bars, 2)
        Birth and death for each degree from 0, longest bar first.
    edges : list of ndarray of int of shape (n_bars, 2, 2)
        For each bar, the two rows of its birth edge and then of its death edge.
    enclosing_radius : float
        The least distance within which one row has all the others; no finite bar lasts longer.
    loops : ndarray
        The records of the loops mod 2, longest first, down to those without length.

    Examples
    --------
    >>> import numpy as np
    >>> square = np.array([[0, 1, 2, 1], [1, 0, 1, 2], [2, 1, 0, 1], [1, 2, 1, 0]])
    >>> RipsFiltration(square).diagrams[1]
    array([[1., 2.]])
    """

    def __init__(
        self, D: Floats, max_dimension: int = 1, *, coefficients: int = 2, check_input: bool = True
    ) -> None:
        check_exact(len(D), max_dimension, coefficients)
        self._D = D = np.require(D, np.float64, ["C", "W", "E"])
        if check_input and not _is_distance_matrix(D):
            raise ValueError(
                "D must be a square, symmetric matrix without negative values or NaN, and with a "
                "zero diagonal; RipsPersistence('precomputed') forgives round-off and names rows."
            )
        self.enclosing_radius = float(D.max(axis=1).min())
        if not self.enclosing_radius < np.inf:
            raise ValueError("Some distances are infinite or overflow; rescale the table.")
        slabs = cut_into_slabs(D, self.enclosing_radius)
        loops, joins = _with_storage(partial(_find_loops, slabs), len(D) * min(len(D) // 8 + 1, 64))
        self.loops = loops.take(_longest_first(D[ends(loops["birth"])], D[ends(loops["death"])]))
        edges = [_edges_of(self.loops)] if coefficients == 2 and max_dimension else []
        if coefficients == 2 and max_dimension >= 2:
            voids, _ = _with_storage(partial(_find_voids, slabs, loops), D.size // 2 + 1)
            edges.append(_edges_of(voids))
        if degrees := list(range(len(edges) + 1, max_dimension + 1)):
            edges += gudhi_edges(D, degrees, coefficients)
        bars = [_bars(D, each) for each in (_piece_edges(joins), *edges)]
        self.diagrams = [diagram for diagram, _ in bars]
        self.edges = [each for _, each in bars]

    @property
    def birth_edges(self) -> Indices:
        """The two rows whose edge closes each loop, of shape (n_loops, 2)."""
        return self.edges[1][:, 0]

    @property
    def death_edges(self) -> Indices:
        """The two rows whose edge fills each loop in, of shape (n_loops, 2)."""
        return self.edges[1][:, 1]

    def angles(self, bars: Sequence[int]) -> Floats:
        """Each row's angle round some loops, given by their places in ``diagrams[1]`` mod 2.

        Returns
        -------
        ndarray of shape (n_samples, len(bars))
            Radians. A loop that exists only mod 2, such as that of a projective plane, has no
            angle: its column is NaN.
        """
        births, deaths = (self._D[ends(self.loops[end])] for end in ("birth", "death"))
        return loop_angles(self._D, self.loops, np.flatnonzero(deaths > births)[list(bars)])


def rips_diagrams(D: Floats, max_dimension: int = 1) -> list[Floats]:
    """The ``diagrams`` of :class:`RipsFiltration`, for a square distance matrix."""
    return RipsFiltration(D, max_dimension).diagrams


def check_exact(n_rows: int, max_dimension: int, coefficients: int) -> None:
    """Refuse a degree or a field that is not offered, or too many rows for the degree."""
    check_number(max_dimension, "max_dimension", integer=True, low=0, high=100)
    check_number(coefficients, "coefficients", integer=True, low=2, high=_MAX_COEFFICIENTS)
    if any(coefficients % factor == 0 for factor in range(2, isqrt(coefficients) + 1)):
        raise ValueError(f"coefficients must be a prime; got {coefficients}.")
    limit = _MAX_ROWS if max_dimension < 2 else most_rows(max_dimension, _MAX_SIMPLICES)
    check_size(n_rows, limit, f"Exact H{max_dimension}", _WAY_OUT)


@cache
def most_rows(degree: int, n_simplices: int) -> int:
    """The most rows that have at most so many simplices in each dimension up to ``degree``."""
    counts = range(1, _MAX_ROWS)
    return bisect_right(counts, n_simplices, key=lambda n: comb(n, min(degree + 1, n // 2)))


def _is_distance_matrix(D: Floats) -> bool:
    return D.ndim == 2 and np.array_equal(D, D.T) and D.min() >= 0 and not D.diagonal().any()


def _with_storage(sweep: Callable[[Homology], Result], capacity: int) -> tuple[Records, Result]:
    """Run a sweep, again with more room whenever its classes outgrow their storage."""
    while True:
        h = no_classes(min(capacity, _MAX_SUMS))
        result = sweep(h)
        if not h.state[0]["full"]:
            return h.bars[: h.state[0]["dead"]].copy(), result
        if capacity >= _MAX_SUMS:
            raise ValueError(
                "These distances are so close to random that exact persistence needs over 2 GB; "
                f"reduce the columns first, or {_WAY_OUT}."
            )
        capacity *= 16


def _find_loops(slabs: list[Slab], h: Homology) -> Edges:
    """Sweep for H1, and return the edges that join connected pieces."""
    n_rows, state = len(slabs[0].D), h.state[0]
    labels, parents, joins = no_labels(n_rows, 1), np.arange(n_rows), np.zeros(n_rows, np.int64)
    for slab in takewhile(lambda _: not state["full"], slabs):
        if state["born"] == state["dead"]:
            labels.marks.fill(0)
        edges = slab.sorted_edges(busy_edges(slab, labels.marks))
        _feed(sweep_loops, edges, 2**17, h, slab.before.copy(), labels, parents, joins)
    return joins


def _find_voids(slabs: list[Slab], loops: Records, h: Homology) -> None:
    n_rows = len(slabs[0].D)
    labels, fillings = no_labels(n_rows, 2), empty_sets(comb(n_rows, 2), n_rows)
    u, v = ends(loops["death"])
    for w in (loops["apex"], loops["witness"]):
        np.bitwise_or.at(fillings, (u * (u - 1) // 2 + v, w >> 6), ONE << (w & 63).view(np.uint64))
    for slab in takewhile(lambda _: not h.state[0]["full"], slabs):
        edges = slab.sorted_edges(slab.after ^ slab.before)
        _feed(sweep_voids, edges, 2**11, h, slab.before.copy(), labels, fillings)


def _feed(sweep: Callable[..., int], edges: Edges, batch: int, h: Homology, *others: Any) -> None:
    """Pass edges through a kernel in batches, between which Ctrl-C is heard."""
    while len(edges) and not h.state[0]["full"]:
        h.state[0]["work"] = 0
        edges = edges[sweep(edges[:batch], h, *others) :]


def _edges_of(bars: Records) -> Indices:
    return np.array([ends(bars["birth"]), ends(bars["death"])]).transpose(2, 0, 1)


def _piece_edges(joins: Edges) -> Indices:
    """A piece is born with one of its rows, as an edge from that row to itself."""
    rows = np.arange(len(joins))
    return np.array([(rows, rows), np.where(joins, ends(joins), -1)]).transpose(2, 0, 1)


def _longest_first(births: Floats, deaths: Floats) -> Indices:
    return np.lexsort((births, births - deaths))


def _bars(D: Floats, edges: Indices) -> tuple[Floats, Indices]:
    """The diagram of the bars that have any length, and their edges."""
    diagram = D[edges[..., 0], edges[..., 1]]
    births, deaths = diagram.T
    deaths[edges[:, 1, 0] < 0] = np.inf
    order = _longest_first(births, deaths)[: np.count_nonzero(deaths > births)]
    return diagram.take(order, axis=0), edges.take(order, axis=0)
