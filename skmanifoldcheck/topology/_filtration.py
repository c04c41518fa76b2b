"""Exact Vietoris-Rips persistence of a distance matrix."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import takewhile
from math import comb
from typing import Any, TypeVar

import numpy as np

from skmanifoldcheck._validation import Floats, Indices, check_number, check_size
from skmanifoldcheck.topology._bits import ONE, empty_sets
from skmanifoldcheck.topology._circular import loop_angles
from skmanifoldcheck.topology._classes import Homology, Records, no_classes
from skmanifoldcheck.topology._edges import Edges, Slab, cut_into_slabs, ends
from skmanifoldcheck.topology._idle import busy_edges
from skmanifoldcheck.topology._sweep import no_labels, sweep_loops, sweep_voids

Result = TypeVar("Result")

MAX_ROWS = {0: 10_000, 1: 10_000, 2: 1_000}  # by the highest degree
_MAX_SUMS = 2**22
_WAY_OUT = "use landmarks, as with RipsPersistence(n_landmarks=300)"


class RipsFiltration:
    """The persistent homology (mod 2) of a distance matrix, with what lies behind each loop.

    This is the engine of :class:`~skmanifoldcheck.RipsPersistence`, with less overhead for callers
    that make many matrices of their own.

    Parameters
    ----------
    D : ndarray of shape (n_samples, n_samples)
        Exactly symmetric and not negative, with a zero diagonal.
    max_dimension : {0, 1, 2}, default=1
        The highest degree: 0 for connected pieces, 1 for loops, 2 for voids.
    check_input : bool, default=True
        Whether to check D. Without the check, a matrix of another kind may crash the process.

    Attributes
    ----------
    diagrams : list of ndarray of shape (n_bars, 2)
        Birth and death for each degree from 0, longest bar first.
    enclosing_radius : float
        The least distance within which one row has all the others; no finite bar lasts longer.
    loops : ndarray
        The records behind ``diagrams[1]``, followed by those of bars without length.

    Examples
    --------
    >>> import numpy as np
    >>> square = np.array([[0, 1, 2, 1], [1, 0, 1, 2], [2, 1, 0, 1], [1, 2, 1, 0]])
    >>> RipsFiltration(square).diagrams[1]
    array([[1., 2.]])
    """

    def __init__(self, D: Floats, max_dimension: int = 1, *, check_input: bool = True) -> None:
        check_exact(len(D), max_dimension)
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
        self.loops, loop_diagram = _by_length(D, loops)
        self.diagrams = [_piece_diagram(D, joins), loop_diagram][: max_dimension + 1]
        if max_dimension == 2:
            voids, _ = _with_storage(partial(_find_voids, slabs, loops), D.size // 2 + 1)
            self.diagrams.append(_by_length(D, voids)[1])

    @property
    def birth_edges(self) -> Indices:
        """The two rows whose edge closes each loop, of shape (n_loops, 2)."""
        return np.column_stack(ends(self.loops["birth"][: len(self.diagrams[1])]))

    @property
    def death_edges(self) -> Indices:
        """The two rows whose edge fills each loop in, of shape (n_loops, 2)."""
        return np.column_stack(ends(self.loops["death"][: len(self.diagrams[1])]))

    def angles(self, bars: Sequence[int]) -> Floats:
        """Each row's angle round some loops, given by their places in ``diagrams[1]``.

        Returns
        -------
        ndarray of shape (n_samples, len(bars))
            Radians. A loop that exists only mod 2, such as that of a projective plane, has no
            angle: its column is NaN.
        """
        return loop_angles(self._D, self.loops, np.arange(len(self.diagrams[1]))[list(bars)])


def rips_diagrams(D: Floats, max_dimension: int = 1) -> list[Floats]:
    """The ``diagrams`` of :class:`RipsFiltration`, for a square distance matrix."""
    return RipsFiltration(D, max_dimension).diagrams


def check_exact(n_rows: int, max_dimension: int) -> None:
    """Refuse a degree that is not offered, or too many rows for it."""
    check_number(max_dimension, "max_dimension", integer=True, low=0, high=2)
    check_size(n_rows, MAX_ROWS[max_dimension], f"Exact H{max_dimension}", _WAY_OUT)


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


def _by_length(D: Floats, bars: Records) -> tuple[Records, Floats]:
    """The bars from long to short, and the diagram of those that have any length."""
    diagram = np.empty((len(bars), 2))
    births, deaths = diagram.T
    births[:], deaths[:] = D[ends(bars["birth"])], D[ends(bars["death"])]
    order = np.lexsort((births, births - deaths))
    return bars.take(order), diagram.take(order[: np.count_nonzero(deaths > births)], axis=0)


def _piece_diagram(D: Floats, joins: Edges) -> Floats:
    deaths = np.sort(D[ends(joins)])[::-1]
    diagram = np.zeros((1 + np.count_nonzero(deaths), 2))
    diagram[0, 1], diagram[1:, 1] = np.inf, deaths[: len(diagram) - 1]
    return diagram
