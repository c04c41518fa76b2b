"""The edges of a Rips filtration, cut by length into slabs that are sorted one at a time.

An edge is one integer: its rounded place within its slab, then its two ends. Sorting plain
integers is several times quicker than sorting indices by length.
"""

from itertools import pairwise
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from skmanifoldcheck._jit import inlined, kernel
from skmanifoldcheck._validation import Floats
from skmanifoldcheck.topology._bits import ONE, ZERO, Words, bit, empty_sets, lowest_bit

Edges: TypeAlias = NDArray[np.int64]

_END_BITS = 14
_END_MASK = 2**_END_BITS - 1
_PLACE_BITS = 63 - 2 * _END_BITS
# The share of all pairs that lies below each cut. Slabs grow, but stay thin among the outliers.
_SHARES = np.append(np.geomspace(0.002, 0.16, 6), [0.29, 0.45, 0.66, 0.9])
_SMALLEST_SLAB = 4096
_SMALLEST_SLAB_PER_ROW = 16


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

    def sorted_edges(self, graph: Words) -> Edges:
        """The edges of a graph within the slab, from short to long, and by their ends if tied."""
        # Floats that are not negative rise with their bit patterns.
        low, high = np.abs([self.low, self.high]).view(np.int64).tolist()
        shift = max(0, (high - low).bit_length() - _PLACE_BITS)
        edges = np.empty(np.bitwise_count(graph).sum(), dtype=np.int64)
        edges = edges[: _pack(self.D.view(np.int64), graph, low, shift, edges)]
        edges.sort()
        # Lengths that were rounded to one place may be out of order, but only among themselves.
        shares_place = np.zeros(len(edges) + 1, dtype=bool)
        np.less(edges[1:] ^ edges[:-1], 1 << 2 * _END_BITS, out=shares_place[1:-1])
        if shares_place.any():
            tied = np.flatnonzero(shares_place[1:] | shares_place[:-1])
            edges[tied] = edges[tied[self.D[ends(edges[tied])].argsort(kind="stable")]]
        return edges


def cut_into_slabs(D: Floats, top: float) -> list[Slab]:
    """Slabs that together hold every edge up to length ``top``."""
    shares = _SHARES[_SHARES * D.size / 2 > max(_SMALLEST_SLAB, _SMALLEST_SLAB_PER_ROW * len(D))]
    if not shares.size:
        return slabs_up_to(D, [top])
    step = 1 + len(D) // 48
    sample = np.sort(D[::step, step // 2 :: step], axis=None)
    radii = sample[(shares * len(sample)).astype(int)].tolist()
    return slabs_up_to(D, [radius for radius in radii if radius < top] + [top])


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
def _pack(patterns: Edges, graph: Words, low: int, shift: int, edges: Edges) -> int:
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
    return count
