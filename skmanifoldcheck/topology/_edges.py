"""The edges of a Rips filtration, cut by length into slabs that are sorted only on demand.

An edge is one integer: its rounded place within its slab, then its two ends. Sorting plain
integers is several times quicker than sorting indices by length.
"""

from itertools import pairwise
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from skmanifoldcheck._jit import kernel
from skmanifoldcheck._validation import Floats
from skmanifoldcheck.topology._bits import ONE, ZERO, Words, bit, empty_sets, inlined, lowest_bit

Edges: TypeAlias = NDArray[np.int64]

_END_BITS = 14
_END_MASK = 2**_END_BITS - 1
_PLACE_BITS = 63 - 2 * _END_BITS
_SLAB_GROWTH = 1.5
_SMALLEST_SLAB = 4096


@inlined
def ends(edge: Any) -> tuple[Any, Any]:
    """The higher and the lower end of an edge, or of each edge in an array."""
    return edge >> _END_BITS & _END_MASK, edge & _END_MASK


class Slab(NamedTuple):
    """The edges up to length ``high`` that the graph ``after`` has and ``before`` lacks."""

    D: Floats
    low: float
    high: float
    before: Words
    after: Words

    def sorted_edges(self) -> Edges:
        """The edges from short to long, and in the order of their ends where lengths tie."""
        # Floats that are not negative rise with their bit patterns.
        low, high = np.array([self.low, self.high]).view(np.int64).tolist()
        shift = max(0, (high - low).bit_length() - _PLACE_BITS)
        fresh = self.after ^ self.before
        edges = np.empty(np.bitwise_count(fresh).sum() // 2, dtype=np.int64)
        patterns = self.D.view(np.int64)
        _pack(patterns, fresh, low, shift, edges)
        edges.sort()
        if not _in_order(patterns, edges):
            edges = edges[np.argsort(self.D[ends(edges)], kind="stable")]
        return edges

    def all_have_detours(self) -> bool:
        """Is every edge the longest side of a triangle, so that none starts a loop?"""
        return _all_have_detours(self.D, self.before, self.after, self.after ^ self.before)

    def starts_as_cone(self) -> bool:
        """Is some vertex already joined to all the others? Then all homology is over."""
        return np.bitwise_count(self.before).sum(axis=1).max() == len(self.D) - 1


def cut_into_slabs(D: Floats) -> list[Slab]:
    """Slabs of growing size that hold every edge between them."""
    n_rows = len(D)
    step = 1 + n_rows // 48
    sample = np.sort(D[::step, step // 2 :: step], axis=None)
    radii, share = [np.inf], 1 / _SLAB_GROWTH
    while share * n_rows**2 / 2 > max(_SMALLEST_SLAB, 8 * n_rows):
        radii.insert(0, abs(sample[int(share * len(sample))]))
        share /= _SLAB_GROWTH
    return slabs_up_to(D, radii)


def slabs_up_to(D: Floats, radii: list[float]) -> list[Slab]:
    """A slab for each of some rising radii."""
    n_rows = len(D)
    graphs = empty_sets((len(radii) + 1) * n_rows, n_rows).reshape(len(radii) + 1, n_rows, -1)
    _threshold(D, np.array(radii), graphs[1:])
    bounds = zip(pairwise([0.0, *radii]), pairwise(graphs), strict=True)
    return [Slab(D, *lengths, *pair) for lengths, pair in bounds]


@kernel
def _threshold(D: Floats, radii: Floats, graphs: Words) -> None:
    """Write the graph at each radius, in one pass over the distances."""
    for u in range(len(D)):
        for level in range(len(radii)):
            for word in range(graphs.shape[2]):
                within = ZERO
                for offset in range(min(64, len(D) - 64 * word)):
                    is_near = D[u, np.uint64(64 * word + offset)] <= radii[level]
                    within |= np.uint64(is_near) << np.uint64(offset)
                graphs[level, u, word] = within
            graphs[level, u, u >> 6] &= ~bit(u)


@kernel
def _pack(patterns: Edges, graph: Words, low: int, shift: int, edges: Edges) -> None:
    count = 0
    for u in range(len(graph)):
        for word in range((u >> 6) + 1):
            lower = graph[u, word] & (bit(u) - ONE if word == u >> 6 else ~ZERO)
            while lower:
                v = 64 * word + lowest_bit(lower)
                lower &= lower - ONE
                place = (max(patterns[u, v], 0) - low) >> shift  # -0.0 has a negative pattern
                edges[count] = (place << _END_BITS | u) << _END_BITS | v
                count += 1


@kernel
def _in_order(patterns: Edges, edges: Edges) -> bool:
    """Did no two lengths that were rounded to one place end up the wrong way round?"""
    in_order = True
    for i in range(1, len(edges)):
        if not (edges[i - 1] ^ edges[i]) >> 2 * _END_BITS:
            (a, b), (u, v) = ends(edges[i - 1]), ends(edges[i])
            in_order &= patterns[a, b] <= patterns[u, v]
    return in_order


@kernel
def _all_have_detours(D: Floats, before: Words, after: Words, pending: Words) -> bool:
    for u in range(len(D)):
        _strike_two_steps(before, u, pending)
        for word in range((u >> 6) + 1):
            left = pending[u, word]
            while left:
                if not _has_detour(D, after, u, 64 * word + lowest_bit(left)):
                    return False
                left &= left - ONE
    return True


@inlined
def _strike_two_steps(graph: Words, u: int, pending: Words) -> None:
    """Strike the lower vertices that u reaches in two steps off its row of ``pending``."""
    left = ONE
    for block in range(graph.shape[1]):
        neighbors = graph[u, block]
        while neighbors and left:
            w, left = 64 * block + lowest_bit(neighbors), ZERO
            neighbors &= neighbors - ONE
            for word in range((u >> 6) + 1):
                pending[u, word] &= ~graph[w, word]
                left |= pending[u, word]


@inlined
def _has_detour(D: Floats, graph: Words, u: int, v: int) -> bool:
    found = False
    for word in range(graph.shape[1]):
        shared = graph[u, word] & graph[v, word]
        while shared and not found:
            w = 64 * word + lowest_bit(shared)
            found = max(D[w, u], D[w, v]) < D[u, v]
            shared &= shared - ONE
    return found
