"""Persistence by one sweep over the edges of a flag complex, from short to long.

Every edge (for loops) or triangle (for voids) carries a label, a sum of live classes, such that
the labels along any cycle add up to the cycle's class. The *link* of a new simplex is the set of
vertices joined to all of its own. An empty link starts a class. Otherwise each vertex of the link
offers a detour round the simplex, whose label the simplex takes; if detours through two connected
pieces of the link disagree, their difference has just become a boundary and a class dies.
"""

from math import comb
from typing import NamedTuple, TypeAlias

import numpy as np

from skmanifoldcheck._jit import inlined, kernel
from skmanifoldcheck._validation import Indices
from skmanifoldcheck.topology._bits import (
    ONE,
    ZERO,
    Words,
    bit,
    connect,
    empty_sets,
    intersect,
    lowest_bit,
    lowest_member,
)
from skmanifoldcheck.topology._classes import (
    DETOUR,
    Homology,
    Records,
    give_birth,
    known_label,
    needs_pause,
    reconcile,
)
from skmanifoldcheck.topology._edges import Edges, ends

Simplex: TypeAlias = tuple[int, int, int]  # an edge has -1 as its third vertex


_UNSEEN, _SEEN, _FRONTIER, _WAITING, _FAN, _LINK = range(6)


class Labels(NamedTuple):
    """The labels of all simplices of one dimension, with scratch space for searching links.

    ``marks`` has a row per facet: the vertices that complete it to a simplex with a label. Most
    simplices have none, and so cost a single pass over a few rows of bits.
    """

    values: np.ndarray
    marks: Words
    sets: Words
    detours: Records


def no_labels(n_vertices: int, degree: int) -> Labels:
    return Labels(
        np.empty(comb(n_vertices, degree + 1), dtype=np.int32),
        empty_sets(comb(n_vertices, degree), n_vertices),
        empty_sets(6, n_vertices),
        np.zeros(n_vertices, dtype=DETOUR),
    )


@kernel(unroll=False)
def sweep_loops(
    edges: Edges, h: Homology, graph: Words, labels: Labels, parents: Indices, joins: Edges
) -> int:
    """Add edges to the graph until a pause is due, and return how many.

    ``parents`` is a union-find forest, and ``joins`` receives the edge that ends each root.
    """
    link, state = labels.sets[_LINK], h.state[0]
    for count, edge in enumerate(edges):
        if needs_pause(state):
            return count
        u, v = ends(edge)
        label = 0
        if intersect(graph, u, graph, v, link):
            is_marked = state.born > state.dead and _is_marked(labels.marks, (u, v, -1), link)
            root = _labelled_vertex(labels, h.sums, (u, v, -1)) if is_marked else -1
            if root >= 0:
                n_detours = _list_detours(graph, labels, (u, v, -1), root)
                label = known_label(h.sums, state, labels.detours, n_detours)
                if label < 0:
                    label = reconcile(h, labels.detours, n_detours, edge)
        else:
            a, b = _root(parents, u), _root(parents, v)
            if a == b:
                label = give_birth(h, edge)
            else:
                parents[a], joins[a] = b, edge
        if label:
            _set_label(labels, (u, v, -1), label)
        connect(graph, u, v)
    return len(edges)


@kernel(unroll=False)
def sweep_voids(edges: Edges, h: Homology, graph: Words, labels: Labels, fillings: Words) -> int:
    """Add edges, each with its fan of triangles, until a pause is due; return how many.

    ``fillings`` has a row per edge, with the vertices of the detours that ended loops there.
    """
    sets, state = labels.sets, h.state[0]
    waiting, link = sets[_WAITING], sets[_LINK]
    for count, edge in enumerate(edges):
        if needs_pause(state):
            return count
        u, v = ends(edge)
        if intersect(graph, u, graph, v, waiting):
            _open_fan(sets, fillings, facet_index(u, v))
        while lowest_member(sets, _WAITING) >= 0:
            w, root, label = _next_in_fan(graph, sets, link), -1, 0
            if w < 0:
                w, label = lowest_member(sets, _WAITING), give_birth(h, edge)
            elif state.born == state.dead:
                _widen_fan(graph, sets, w)
            elif _is_marked(labels.marks, (u, v, w), link):
                root = _labelled_vertex(labels, h.sums, (u, v, w))
            if root >= 0:
                n_detours = _list_detours(graph, labels, (u, v, w), root)
                label = known_label(h.sums, state, labels.detours, n_detours)
                if label < 0:
                    label = reconcile(h, labels.detours, n_detours, edge)
            if label:
                _set_label(labels, (u, v, w), label)
            sets[_WAITING, w >> 6] ^= bit(w)
            sets[_FAN, w >> 6] |= bit(w)
        connect(graph, u, v)
    return len(edges)


@inlined
def _open_fan(sets: Words, fillings: Words, row: int) -> None:
    """Start an edge's fan of triangles with those that lower H1: its fillings, or else any one."""
    for word in range(sets.shape[1]):
        sets[_FAN, word] = fillings[row, word]
    if lowest_member(sets, _FAN) < 0:
        first = lowest_member(sets, _WAITING)
        sets[_FAN, first >> 6] = bit(first)
    for word in range(sets.shape[1]):
        sets[_WAITING, word] ^= sets[_FAN, word]


@inlined
def _next_in_fan(graph: Words, sets: Words, link: Words) -> int:
    """A waiting vertex with neighbours in the fan, which are its triangle's link; or -1."""
    found = -1
    for word in range(sets.shape[1]):
        left = sets[_WAITING, word]
        while left and found < 0:
            w = 64 * word + lowest_bit(left)
            found = w if intersect(graph, w, sets, _FAN, link) else -1
            left &= left - ONE
    return found


@inlined
def _widen_fan(graph: Words, sets: Words, w: int) -> None:
    """With no class alive there are no labels to pass on, so w's neighbours join all at once."""
    for word in range(sets.shape[1]):
        sets[_FAN, word] |= graph[w, word] & sets[_WAITING, word]
        sets[_WAITING, word] &= ~graph[w, word]


@inlined
def _is_marked(marks: Words, simplex: Simplex, link: Words) -> bool:
    """Does any detour round a simplex pass a marked one?"""
    u, v, w = simplex
    a, b = facet_index(u, w), facet_index(v, w)
    c = facet_index(u, v) if w >= 0 else a
    found = ZERO
    for word in range(len(link)):
        found |= (marks[a, word] | marks[b, word] | marks[c, word]) & link[word]
    return found != ZERO


@inlined
def _list_detours(graph: Words, labels: Labels, simplex: Simplex, root: int) -> int:
    """List a detour through each piece of the link, first the one through ``root``."""
    count = _find_pieces(graph, labels.sets, root, labels.detours)
    for piece in range(count):
        detour = labels.detours[piece]
        for side in range(_n_sides(simplex)):
            (a, b), w = _facet(simplex, side), detour.vertex
            is_marked = labels.marks[facet_index(a, b), w >> 6] & bit(w)
            detour.labels[side] = labels.values[_simplex_index(a, b, w)] if is_marked else 0
    return count


@inlined
def _labelled_vertex(labels: Labels, sums: Records, simplex: Simplex) -> int:
    """A vertex of the link whose detour passes a label, or -1. Emptied labels lose their marks."""
    found = -1
    for side in range(_n_sides(simplex)):
        a, b = _facet(simplex, side)
        word = 0
        while word < labels.sets.shape[1] and found < 0:
            marked = labels.marks[facet_index(a, b), word] & labels.sets[_LINK, word]
            w = 64 * word + lowest_bit(marked)
            if not marked:
                word += 1
            elif sums[labels.values[_simplex_index(a, b, w)]].length:
                found = w
            else:
                _flip_marks(labels.marks, (a, w, b))
    return found


@inlined
def _find_pieces(graph: Words, sets: Words, root: int, detours: Records) -> int:
    """Count the connected pieces of the link, and write down a vertex of each, ``root`` first.

    The root's piece is never searched in full: any other search ends as soon as it meets it.
    """
    for word in range(sets.shape[1]):
        sets[_UNSEEN, word] = sets[_LINK, word] & ~graph[root, word]
    sets[_UNSEEN, root >> 6] ^= bit(root)
    detours[0].vertex, count = root, 1
    vertex = lowest_member(sets, _UNSEEN)
    while vertex >= 0:
        detours[count].vertex = vertex
        for word in range(sets.shape[1]):
            sets[_SEEN, word] = sets[_LINK, word] & ~sets[_UNSEEN, word]
            sets[_FRONTIER, word] = ZERO
        met = ZERO
        while vertex >= 0 and not met:
            for word in range(sets.shape[1]):
                neighbors = graph[vertex, word]
                met |= neighbors & sets[_SEEN, word]
                sets[_FRONTIER, word] |= neighbors & sets[_UNSEEN, word]
                sets[_UNSEEN, word] &= ~neighbors
            sets[_UNSEEN, vertex >> 6] &= ~bit(vertex)
            sets[_FRONTIER, vertex >> 6] &= ~bit(vertex)
            vertex = lowest_member(sets, _UNSEEN if met else _FRONTIER)
        if not met:
            count += 1
            vertex = lowest_member(sets, _UNSEEN)
    return count


@inlined
def _set_label(labels: Labels, simplex: Simplex, label: int) -> None:
    labels.values[_simplex_index(*simplex)] = label
    _flip_marks(labels.marks, simplex)


@inlined
def _flip_marks(marks: Words, simplex: Simplex) -> None:
    for side in range(_n_sides(simplex)):
        a, b = _facet(simplex, side)
        marks[facet_index(a, b), simplex[side] >> 6] ^= bit(simplex[side])


@inlined
def _n_sides(simplex: Simplex) -> int:
    return 2 if simplex[2] < 0 else 3


@inlined
def _facet(simplex: Simplex, side: int) -> tuple[int, int]:
    """The vertices other than number ``side``."""
    u, v, w = simplex
    return (v if side == 0 else u), (v if side == 2 else w)


@inlined
def facet_index(a: int, b: int) -> int:
    """The place of an edge among all edges, or of the vertex a if b is -1."""
    high, low = max(a, b), min(a, b)
    return a if b < 0 else (high * (high - 1) >> 1) + low


@inlined
def _simplex_index(a: int, b: int, c: int) -> int:
    high, low = max(a, max(b, c)), min(a, min(b, c))
    middle = a + b + c - high - low
    if low < 0:
        return facet_index(high, middle)
    return high * (high - 1) * (high - 2) // 6 + facet_index(middle, low)


@inlined
def _root(parents: Indices, vertex: int) -> int:
    while parents[vertex] != vertex:
        parents[vertex] = parents[parents[vertex]]
        vertex = parents[vertex]
    return vertex
