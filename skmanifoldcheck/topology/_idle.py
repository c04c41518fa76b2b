"""Edges that the sweep for loops can leave out, which late in a filtration is most of them.

Call a set of vertices *settled* in a slab if no edge among them has a label, and each of the
slab's edges among them has a detour, through a settled vertex, from before the slab. Those edges
then start no class and take no label. They can end a class only by making a triangle with a
*restless* vertex, one that is not settled. Most of these are outliers, with few neighbours.
"""

from skmanifoldcheck._jit import inlined, kernel
from skmanifoldcheck.topology._bits import (
    ONE,
    ZERO,
    Words,
    bit,
    count_bits,
    empty_sets,
    lowest_bit,
)
from skmanifoldcheck.topology._edges import Slab

_SETTLED, _RESTLESS, _PENDING = range(3)
_MAX_PLAIN_ROWS = 256  # so few rows gain too little to repay compiling the search


def busy_edges(slab: Slab, marks: Words) -> Words:
    """The slab's edges without the idle ones; ``marks`` is the graph of labelled edges."""
    fresh = slab.after ^ slab.before
    if len(fresh) > _MAX_PLAIN_ROWS:
        _drop_idle(slab.before, slab.after, marks, empty_sets(3, len(fresh)), fresh)
    return fresh


@kernel
def _drop_idle(before: Words, after: Words, marks: Words, sets: Words, fresh: Words) -> None:
    for word in range(sets.shape[1]):
        sets[_SETTLED, word] = ~ZERO
    count, previous = 0, -1
    while count > previous:  # a vertex that turns restless may have served as a detour
        is_first_round, previous = previous < 0, count
        for u in range(len(fresh)):
            if sets[_SETTLED, u >> 6] & bit(u) and (
                is_first_round or _meets_restless(before, u, sets)
            ):
                _beyond_two_steps(fresh, u, before, sets, _SETTLED)
                count += _unsettle(before, marks, u, sets)
                if 3 * count > len(fresh):  # too few edges would be idle to repay the search
                    return
    for u in range(len(fresh)):
        if sets[_SETTLED, u >> 6] & bit(u):
            _beyond_two_steps(fresh, u, after, sets, _RESTLESS)
            for word in range((u >> 6) + 1):
                fresh[u, word] ^= sets[_PENDING, word]


@inlined
def _meets_restless(graph: Words, u: int, sets: Words) -> bool:
    found = ZERO
    for word in range(sets.shape[1]):
        found |= graph[u, word] & sets[_RESTLESS, word]
    return found != ZERO


@inlined
def _beyond_two_steps(fresh: Words, u: int, graph: Words, sets: Words, via: int) -> None:
    """Leave pending the lower, settled ends of u's fresh edges that no step via a set reaches."""
    left, width = ZERO, (u >> 6) + 1
    for word in range(width):
        sets[_PENDING, word] = fresh[u, word] & sets[_SETTLED, word]
        left |= sets[_PENDING, word]
    for block in range(sets.shape[1]):
        steps = graph[u, block] & sets[via, block]
        while steps and left:
            w, left = 64 * block + lowest_bit(steps), ZERO
            steps &= steps - ONE
            for word in range(width):
                sets[_PENDING, word] &= ~graph[w, word]
                left |= sets[_PENDING, word]


@inlined
def _unsettle(graph: Words, marks: Words, u: int, sets: Words) -> int:
    """Of each pending or labelled edge at u, make the end with fewer neighbours restless."""
    count = 0
    for word in range((u >> 6) + 1):
        ends = sets[_PENDING, word] | (marks[u, word] & sets[_SETTLED, word])
        while ends and sets[_SETTLED, u >> 6] & bit(u):
            v, lead = 64 * word + lowest_bit(ends), 0
            ends &= ends - ONE
            for k in range(graph.shape[1]):
                lead += count_bits(graph[u, k]) - count_bits(graph[v, k])
            w = v if lead > 0 else u
            sets[_SETTLED, w >> 6] ^= bit(w)
            sets[_RESTLESS, w >> 6] ^= bit(w)
            count += 1
    return count
