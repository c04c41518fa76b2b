"""Rips persistence diagrams of a distance matrix."""

import numpy as np

from skmanifoldcheck._jit import kernel
from skmanifoldcheck.topology._bits import bit, empty_sets, intersect
from skmanifoldcheck.topology._cocycles import extend, give_birth, no_cocycles
from skmanifoldcheck.topology._edges import sorted_edges


def rips_diagrams(D, max_dimension=1):
    """One (k, 2) array of (birth, death) per degree, longest bar first."""
    D = np.ascontiguousarray(D, dtype=np.float64)
    n = len(D)
    keys = sorted_edges(D, -1.0, D.max(axis=1).min())
    capacity = 32 * n
    while True:
        store = no_cocycles(n, n, capacity)
        joins = np.zeros(n, np.int64)
        _sweep(keys, empty_sets(n, n), empty_sets(1, n)[0], np.arange(n), joins, store)
        if not store.counts[0]["full"]:
            break
        capacity *= 8
    classes = store.classes[: store.counts[0]["born"]]

    def length(keys):
        return D[keys >> 14 & 16383, keys & 16383]

    pieces = np.zeros((n, 2))
    pieces[:, 1] = np.where(joins > 0, length(joins), np.inf)
    diagrams = [pieces, np.column_stack([length(classes["birth"]), length(classes["death"])])]
    if max_dimension == 2:
        from gudhi.sklearn import RipsPersistence

        diagrams += RipsPersistence([2], input_type="full distance matrix", homology_coeff_field=2).fit_transform([D])[0]
    return [_tidy(diagram) for diagram in diagrams[: max_dimension + 1]]


def _tidy(bars):
    bars = bars[bars[:, 1] > bars[:, 0]]
    return bars[np.argsort(bars[:, 0] - bars[:, 1], kind="stable")]


@kernel
def _root(parent, v):
    while parent[v] != v:
        parent[v] = parent[parent[v]]
        v = parent[v]
    return v


@kernel
def _sweep(keys, adjacency, common, parent, joins, store):
    for key in keys:
        u, v = key >> 14 & 16383, key & 16383
        if intersect(adjacency, u, v, common):
            if store.first_at_face[u] | store.first_at_face[v]:
                extend(store, key, (u, v, -1), (v, u, -1), common)
        elif _root(parent, u) == _root(parent, v):
            give_birth(store, key, (u, v, -1), (v, u, -1))
        else:
            joins[_root(parent, u)] = key
            parent[_root(parent, u)] = _root(parent, v)
        if store.counts[0].full:
            return
        adjacency[u, v >> 6] |= bit(v)
        adjacency[v, u >> 6] |= bit(u)
