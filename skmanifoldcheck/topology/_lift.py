"""Integer cocycles for loops that were found mod 2.

Reading a cocycle's residues as integers, even with the best signs, fails wherever the true values
reach 2. So the cocycle is solved for anew: an edge equals its detour, and each cycle that killed
a class adds up to zero. Mod 2 these equations have exactly one solution, so they have one over
the rationals, and it is an integer cocycle unless the loop is a twist that exists only mod 2.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.linalg import splu

from skmanifoldcheck._jit import kernel
from skmanifoldcheck._parallel import row_blocks
from skmanifoldcheck._validation import Floats, Indices
from skmanifoldcheck.topology._classes import Records
from skmanifoldcheck.topology._edges import Edges, ends

_ABSENT = -(2**15)
_LARGEST = 2**13
_ODD_MULTIPLES = range(1, 28, 2)  # odd torsion leaves odd denominators


def integer_cocycles(
    edges: Edges, n_rows: int, dead: Records, births: Edges
) -> list[Floats | None]:
    """For each live loop, a cocycle that counts turns round it and round no other.

    Parameters
    ----------
    edges : ndarray of shape (n_edges,)
        The edges of the complex, in the order of the sweep.
    dead : ndarray
        The loops that have died within the complex.
    births : ndarray of shape (n_loops,)
        The birth edges of loops that are alive in it.

    Returns
    -------
    list of ndarray of shape (n_edges,) or None
        Values from each edge's higher end to its lower; None where there is no such cocycle.
    """
    u, v = ends(edges)
    ranks = np.full((n_rows, n_rows), len(edges), dtype=np.int32)
    ranks[u, v] = ranks[v, u] = np.arange(len(edges))
    equations, unknowns = _equations(edges, ranks, dead, ranks[ends(births)])
    turns = (unknowns[:, None] == ranks[ends(births)]).astype(float)
    solutions = splu(equations).solve(turns)
    return [_completed(edges, n_rows, unknowns, solution) for solution in solutions.T]


def _equations(
    edges: Edges, ranks: NDArray[np.int32], dead: Records, births: Indices
) -> tuple[sparse.csc_array, Indices]:
    """One equation for each edge that the fatal cycles depend on, and those edges' ranks."""
    (u, v), apex, witness = ends(dead["death"]), dead["apex"], dead["witness"]
    dead_births = ranks[ends(dead["birth"])]
    steps = [(dead_births, *step) for step in ((u, apex), (apex, v), (v, witness), (witness, u))]
    unknowns = dead_births
    pending = np.concatenate([births, *(ranks[a, b] for _, a, b in steps)])
    while len(pending := np.setdiff1d(pending, unknowns)):
        unknowns = np.append(unknowns, pending)
        u, v = ends(edges[pending])
        steps.append((pending, u, v))
        w = _quickest_detours(ranks, u, v)
        is_long = np.maximum(ranks[u, w], ranks[v, w]) < pending
        rows, u, v, w = pending[is_long], u[is_long], v[is_long], w[is_long]
        steps += [(rows, v, w), (rows, w, u)]
        pending = np.append(ranks[v, w], ranks[w, u])
    unknowns = np.sort(unknowns)
    rows, starts, stops = map(np.concatenate, zip(*steps, strict=True))
    places = np.searchsorted(unknowns, [rows, ranks[starts, stops]])
    signs = np.sign(starts - stops).astype(float)
    return sparse.csc_array((signs, tuple(places)), (len(unknowns),) * 2), unknowns


def _quickest_detours(ranks: NDArray[np.int32], u: Indices, v: Indices) -> Indices:
    """The vertex that is first joined to both ends of each edge."""
    blocks = row_blocks(len(u), len(ranks), budget=2**18)
    return np.concatenate([np.maximum(ranks[u[b]], ranks[v[b]]).argmin(axis=1) for b in blocks])


def _completed(edges: Edges, n_rows: int, known: Indices, solution: Floats) -> Floats | None:
    """Extend the smallest whole multiple of a solution to every edge, if that gives a cocycle."""
    multiples = (multiple * solution for multiple in _ODD_MULTIPLES)
    whole = next((m for m in multiples if np.abs(m - m.round()).max() < 1e-6), None)
    if whole is None:
        return None
    values = np.zeros(len(edges))
    values[known] = whole.round()
    table = np.full((n_rows, n_rows), _ABSENT, dtype=np.int16)
    blocks = row_blocks(len(edges), n_rows, budget=2**30)
    return values if all(_extend(edges[b], values[b], table) for b in blocks) else None


@kernel
def _extend(edges: Edges, values: Floats, table: NDArray[np.int16]) -> bool:
    """Give each edge the value of its detours, if it has any; do they always agree?"""
    for i in range(len(edges)):
        u, v = ends(edges[i])
        low, high = np.int16(2**15 - 1), np.int16(_ABSENT)
        for w in range(len(table)):
            is_detour = min(table[u, w], table[v, w]) != _ABSENT
            value = np.int16(table[u, w] - table[v, w])
            low = min(low, value if is_detour else np.int16(2**15 - 1))
            high = max(high, value if is_detour else np.int16(_ABSENT))
        if low == high:
            values[i] = low
        if low < high or abs(values[i]) > _LARGEST:
            return False
        table[u, v], table[v, u] = values[i], -values[i]
    return True
