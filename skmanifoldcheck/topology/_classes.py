"""Homology classes (mod 2) of one degree, as they are born, added up and killed.

Classes are numbered by birth. A *label* names a sum of classes, and label 0 is the empty sum.
A sum is stored as the nonzero words of its bit vector. When a sum turns out to be a boundary,
its youngest class dies and the others become that class's replacement. Sums learn of a death
only when they are next used, much as paths are compressed in a union-find forest.
"""

from typing import NamedTuple, TypeAlias

import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

from skmanifoldcheck.topology._bits import ONE, ZERO, bit, inlined, lowest_bit

Bars: TypeAlias = NDArray[np.void]

# `n_dead` is the number of deaths that the sum has taken in.
_SUM = np.dtype([("start", "i4"), ("length", "i4"), ("room", "i4"), ("n_dead", "i4")])
_TERM = np.dtype([("word", "i8"), ("bits", "u8")])
_CLASS = np.dtype([("birth", "i8"), ("replacement", "i8")])
# The edges that a class entered and left with, and two vertices that close its fatal cycle.
_BAR = np.dtype([(name, "i8") for name in ("birth", "death", "apex", "witness")])
# Per 64 classes: those that are dead, and a running total with a list of its words in use.
_WORD = np.dtype([("dead", "u8"), ("total", "u8"), ("is_used", "i8"), ("used", "i8")])
_COUNTS = np.dtype([(name, "i8") for name in ("born", "dead", "sums", "terms", "used", "full")])
# A way round a simplex: its vertex, and the labels that it passes (with room for one more).
DETOUR = np.dtype([("vertex", "i8"), ("labels", "i8", (4,))])

_TERMS_PER_SUM = 32


class Homology(NamedTuple):
    """The classes' storage. Once ``counts[0].full`` is set, its contents mean nothing."""

    sums: np.ndarray
    terms: np.ndarray
    classes: np.ndarray
    bars: np.ndarray
    words: np.ndarray
    stack: np.ndarray
    counts: np.ndarray


def no_classes(capacity: int) -> Homology:
    """Storage for ``capacity`` sums, of which only the part in use takes up memory."""
    sums = np.empty(capacity, _SUM)
    sums[0] = 0
    return Homology(
        sums,
        np.empty(_TERMS_PER_SUM * capacity, _TERM),
        np.empty(capacity, _CLASS),
        np.empty(capacity, _BAR),
        np.zeros(capacity // 64 + 2, _WORD),
        np.empty(capacity, np.int64),
        np.zeros(1, _COUNTS),
    )


@inlined
def give_birth(h: Homology, edge: int) -> int:
    """Start a class, and return its label."""
    number = h.counts[0].born
    _toggle(h, number >> 6, bit(number))
    label = _store(h, np.int64(0))
    h.classes[number].birth = edge
    h.counts[0].born += label > 0
    return label


@inlined
def known_label(sums: np.ndarray, counts: np.void, detours: np.ndarray, n_detours: int) -> int:
    """What `reconcile` would return, in the usual case that it has no work to do; else -1."""
    total, is_known = 0, n_detours < 2
    for side in range(3 * (n_detours == 1)):
        label = detours[0].labels[side]
        if sums[label].length:
            is_known &= sums[label].n_dead == counts.dead and (total == 0 or total == label)
            total ^= label
    return total if is_known else -1


@register_jitable
def reconcile(h: Homology, detours: np.ndarray, n_detours: int, edge: int) -> int:
    """Kill a class for each detour that disagrees with the first, and return the first's label."""
    first = 0
    for i in range(n_detours):
        labels = detours[i].labels
        labels[3] = first
        total = _add(h, labels)
        if i == 0:
            first = total
        elif total and not h.counts[0].full:
            bar = _kill(h, total)
            bar.death, bar.apex, bar.witness = edge, detours[0].vertex, detours[i].vertex
    return first


@inlined
def _add(h: Homology, labels: np.ndarray) -> int:
    """The label of a sum of sums, in terms of live classes."""
    total, n_terms = 0, 0
    for label in labels:
        if h.sums[label].length and h.sums[label].n_dead < h.counts[0].dead:
            _update(h, label)
        if h.sums[label].length:
            total, n_terms = label, n_terms + 1
    if n_terms > 1:
        for label in labels:
            _accumulate(h, label)
        total = _store(h, np.int64(0))
    return total


@inlined
def _kill(h: Homology, boundary: int) -> np.void:
    """Declare a sum of live classes to be zero, and return the bar of the youngest."""
    youngest, start = 0, h.sums[boundary].start
    for i in range(start, start + h.sums[boundary].length):
        bits = h.terms[i].bits
        while bits:
            youngest = max(youngest, 64 * h.terms[i].word + lowest_bit(bits))
            bits &= bits - ONE
    _accumulate(h, boundary)
    _toggle(h, youngest >> 6, bit(youngest))
    h.classes[youngest].replacement = _store(h, np.int64(0))
    h.words[youngest >> 6].dead |= bit(youngest)
    bar = h.bars[h.counts[0].dead]
    bar.birth = h.classes[youngest].birth
    h.counts[0].dead += 1
    return bar


@inlined
def _update(h: Homology, label: int) -> None:
    """Rewrite a sum in terms of live classes, and first every replacement that it needs."""
    counts = h.counts[0]
    h.stack[0], depth = label, 1
    while depth and not counts.full:
        label, waiting, is_stale = h.stack[depth - 1], depth, False
        start = h.sums[label].start
        stop = start + h.sums[label].length * (h.sums[label].n_dead < counts.dead)
        for i in range(start, stop):
            dead = h.terms[i].bits & h.words[h.terms[i].word].dead
            while dead:
                needed = h.classes[64 * h.terms[i].word + lowest_bit(dead)].replacement
                dead, is_stale = dead & (dead - ONE), True
                if h.sums[needed].length and h.sums[needed].n_dead < counts.dead:
                    counts.full |= depth + 1 == len(h.stack)
                    h.stack[depth] = needed
                    depth += 1 - counts.full
        if depth == waiting:
            if is_stale:
                _substitute(h, label)
            h.sums[label].n_dead = counts.dead
            depth -= 1


@inlined
def _substitute(h: Homology, label: int) -> None:
    """Put each dead class's replacement in its place."""
    start = h.sums[label].start
    for i in range(start, start + h.sums[label].length):
        word, bits = h.terms[i].word, h.terms[i].bits
        dead = bits & h.words[word].dead
        _toggle(h, word, bits ^ dead)
        while dead:
            _accumulate(h, h.classes[64 * word + lowest_bit(dead)].replacement)
            dead &= dead - ONE
    _store(h, label)


@inlined
def _accumulate(h: Homology, label: int) -> None:
    """Add a sum to the running total."""
    start = h.sums[label].start
    for i in range(start, start + h.sums[label].length):
        _toggle(h, h.terms[i].word, h.terms[i].bits)


@inlined
def _toggle(h: Homology, word: int, bits: np.uint64) -> None:
    counts, words = h.counts[0], h.words
    words[counts.used].used = word
    counts.used += 1 - words[word].is_used
    words[word].is_used = 1
    words[word].total ^= bits


@inlined
def _store(h: Homology, label: int) -> int:
    """Move the running total to a label, or to a new one if ``label`` is 0, and return it."""
    counts, words, length = h.counts[0], h.words, 0
    for i in range(counts.used):
        length += words[words[i].used].total != ZERO
    counts.full |= counts.sums + 2 >= len(h.sums) or counts.terms + 2 * length >= len(h.terms)
    if length and not label and not counts.full:
        label = counts.sums = counts.sums + 1
        h.sums[label].room = 0
    target = h.sums[label]
    if length > target.room and not counts.full:
        target.start, target.room = counts.terms, max(length, 2 * target.room)
        counts.terms += target.room
    target.length, target.n_dead = 0, counts.dead
    for i in range(counts.used):
        word = words[words[i].used]
        if word.total and not counts.full:
            term = h.terms[target.start + target.length]
            term.word, term.bits = words[i].used, word.total
            target.length += 1
        word.total, word.is_used = ZERO, 0
    counts.used = 0
    return label
