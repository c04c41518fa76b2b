"""Homology classes (mod 2) of one degree, as they are born, added up and killed.

Classes are numbered by birth. A *label* names a sum of classes, and label 0 is the empty sum.
A sum is stored as the nonzero words of its bit vector. When a sum turns out to be a boundary,
its youngest class dies and the others become that class's replacement. Sums learn of a death
only when they are next used, much as paths are compressed in a union-find forest.
"""

from typing import Any, NamedTuple, TypeAlias

import numpy as np

from skmanifoldcheck._jit import inlined, subroutine
from skmanifoldcheck.topology._bits import (
    ONE,
    ZERO,
    Words,
    bit,
    empty_sets,
    leading_zeros,
    lowest_bit,
)

Records: TypeAlias = Any  # a structured array or record; kernels read fields as attributes

# A stretch of `terms`, the space set aside for it, and the number of deaths that it has taken in.
_SUM = np.dtype([("start", "i4"), ("length", "i4"), ("room", "i4"), ("n_dead", "i4")])
_TERM = np.dtype([("word", "u8"), ("bits", "u8")])
_CLASS = np.dtype([("birth", "i8"), ("replacement", "i8")])
# The edges that a class came and went with, and the vertices of the two detours that disagreed.
_BAR = np.dtype([(name, "i8") for name in ("birth", "death", "apex", "witness")])
# A way round a simplex: its vertex, and the labels that it passes, with room for one more.
DETOUR = np.dtype([("vertex", "i8"), ("labels", "i8", (4,))])
# The running total has its nonzero words from `low` to below `high`; `work` counts words added.
_STATE = np.dtype(
    [(name, "i8") for name in ("born", "dead", "sums", "terms", "low", "high", "work", "full")]
)

_DEAD, _TOTAL = range(2)
_TERMS_PER_SUM = 32
_WORK_PER_CALL = 2**26
_NEW = 0


class Homology(NamedTuple):
    """The classes' storage. Once ``state[0].full`` is set, its contents mean nothing."""

    sums: Records
    terms: Records
    classes: Records
    bars: Records
    sets: Words  # two sets of classes: the dead, and a running total
    stack: np.ndarray
    state: Records


def no_classes(capacity: int) -> Homology:
    """Storage for ``capacity`` sums, of which only the part in use takes up memory."""
    sums = np.empty(capacity, _SUM)
    sums[0] = 0
    return Homology(
        sums,
        np.empty(_TERMS_PER_SUM * capacity, _TERM),
        np.empty(capacity, _CLASS),
        np.empty(capacity, _BAR),
        empty_sets(2, capacity),
        np.empty(capacity, np.int64),
        np.zeros(1, _STATE),
    )


@inlined
def needs_pause(state: Records) -> bool:
    """Should a kernel return, for more storage or so that Ctrl-C is heard?"""
    return bool(state.full) or state.work > _WORK_PER_CALL


@inlined
def give_birth(h: Homology, edge: int) -> int:
    """Start a class, and return its label."""
    state = h.state[0]
    state.low, state.high = state.born >> 6, (state.born >> 6) + 1
    h.sets[_TOTAL, state.low] = bit(state.born)
    h.classes[state.born].birth = edge
    label = _store(h, _NEW)
    state.born += label > 0
    return label


@inlined
def known_label(sums: Records, state: Records, detours: Records, n_detours: int) -> int:
    """What `reconcile` would return, in the usual case that it has no work to do; else -1."""
    total, is_known = 0, n_detours < 2
    for side in range(3 if n_detours == 1 else 0):
        label = detours[0].labels[side]
        if sums[label].length:
            is_known &= sums[label].n_dead == state.dead and (total == 0 or total == label)
            total ^= label
    return total if is_known else -1


@subroutine()
def reconcile(h: Homology, detours: Records, n_detours: int, edge: int) -> int:
    """Kill a class for each detour that disagrees with the first, and return the first's label."""
    first = 0
    for i in range(n_detours):
        labels = detours[i].labels
        labels[3] = first
        total = _add(h, labels)
        if i == 0:
            first = total
        elif total and not h.state[0].full:
            bar = _kill(h, total)
            bar.death, bar.apex, bar.witness = edge, detours[0].vertex, detours[i].vertex
    return first


@inlined
def _add(h: Homology, labels: np.ndarray) -> int:
    """The label of a sum of sums, in terms of live classes."""
    total, n_terms = 0, 0
    for label in labels:
        if _is_behind(h, label):
            _update(h, label)
        if h.sums[label].length:
            total, n_terms = label, n_terms + 1
    for i in range(len(labels) if n_terms > 1 else 0):
        _accumulate(h, labels[i])
    stored = _store(h, _NEW)
    return stored if n_terms > 1 else total


@inlined
def _kill(h: Homology, boundary: int) -> Records:
    """Declare a sum of live classes to be zero, and return the bar of the youngest."""
    state = h.state[0]
    _accumulate(h, boundary)
    youngest = 64 * state.high - 1 - leading_zeros(h.sets[_TOTAL, state.high - 1])
    h.sets[_TOTAL, youngest >> 6] ^= bit(youngest)
    h.sets[_DEAD, youngest >> 6] ^= bit(youngest)
    bar = h.bars[state.dead]
    state.dead += 1
    bar.birth = h.classes[youngest].birth
    h.classes[youngest].replacement = _store(h, _NEW)
    return bar


@inlined
def _is_behind(h: Homology, label: int) -> bool:
    return (h.sums[label].length > 0) & (h.sums[label].n_dead < h.state[0].dead)


@inlined
def _update(h: Homology, label: int) -> None:
    """Rewrite a sum in terms of live classes, and first every replacement that it needs."""
    state = h.state[0]
    h.stack[0], depth = label, 1
    while depth and not state.full:
        label, waiting, holds_dead = h.stack[depth - 1], depth, False
        start = h.sums[label].start
        for i in range(start, start + h.sums[label].length * _is_behind(h, label)):
            dead = h.terms[i].bits & h.sets[_DEAD, h.terms[i].word]
            while dead:
                needed = _replacement(h, h.terms[i].word, dead)
                dead, holds_dead = dead & (dead - ONE), True
                if _is_behind(h, needed):
                    state.full |= depth + 1 == len(h.stack)
                    h.stack[depth] = needed
                    depth += 1 - state.full
        if depth == waiting:
            if holds_dead:
                _substitute(h, label)
            h.sums[label].n_dead = state.dead
            depth -= 1


@inlined
def _substitute(h: Homology, label: int) -> None:
    """Put each dead class's replacement in its place."""
    _accumulate(h, label)
    start = h.sums[label].start
    for i in range(start, start + h.sums[label].length):
        word = h.terms[i].word
        dead = h.terms[i].bits & h.sets[_DEAD, word]
        while dead:
            h.sets[_TOTAL, word] &= ~dead
            _accumulate(h, _replacement(h, word, dead))
            dead &= dead - ONE
    _store(h, label)


@inlined
def _replacement(h: Homology, word: int, dead: np.uint64) -> int:
    """The label that stands for the lowest class in a word of dead ones."""
    return h.classes[64 * np.int64(word) + lowest_bit(dead)].replacement


@inlined
def _accumulate(h: Homology, label: int) -> None:
    """Add a sum to the running total."""
    state, start = h.state[0], h.sums[label].start
    stop = start + h.sums[label].length
    for i in range(np.uint64(start), np.uint64(stop)):
        h.sets[_TOTAL, h.terms[i].word] ^= h.terms[i].bits
    if start < stop:
        low, high = np.int64(h.terms[start].word), np.int64(h.terms[stop - 1].word) + 1
        state.low = min(state.low, low) if state.high else low
        state.high = max(state.high, high)
        state.work += stop - start


@inlined
def _store(h: Homology, label: int) -> int:
    """Move the running total to a label, or to a new one, and return it."""
    state, length = h.state[0], 0
    words = range(np.uint64(state.low), np.uint64(state.high))
    for word in words:
        length += h.sets[_TOTAL, word] != ZERO
    state.full |= (state.sums + 1 == len(h.sums)) | (state.terms + 2 * length >= len(h.terms))
    is_new = (length > 0) & (label == _NEW) & (not state.full)
    state.sums += is_new
    label += is_new * state.sums
    target = h.sums[label]
    target.room *= not is_new
    if length > target.room and not state.full:
        target.start, target.room = state.terms, max(length, 2 * target.room)
        state.terms += target.room
    place = np.int64(target.start)
    for word in words:
        if h.sets[_TOTAL, word] and not state.full:
            h.terms[place].word, h.terms[place].bits = word, h.sets[_TOTAL, word]
            place += 1
        h.sets[_TOTAL, word] = ZERO
    target.length, target.n_dead = place - target.start, state.dead
    state.low = state.high = 0
    return label
