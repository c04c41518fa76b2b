"""Circular coordinates: an angle for each row, from an integer cocycle made as smooth as can be."""

from itertools import permutations

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.csgraph import connected_components

from skmanifoldcheck._validation import Floats, Indices
from skmanifoldcheck.topology._classes import Records
from skmanifoldcheck.topology._edges import ends, slabs_up_to
from skmanifoldcheck.topology._lift import integer_cocycles

_LATE = 0.85
_ENOUGH_NEIGHBORS = 500
_N_RIVALS = 3  # other live loops, which an angle should not wind round as well
_FALLOFF = 8


def loop_angles(
    D: Floats, loops: Records, chosen: Indices, lengths: Floats | None = None
) -> Floats:
    """Radians of shape (n_rows, len(chosen)); NaN for a loop without an integer cocycle.

    The angles advance evenly with ``lengths``, which are the distances D by default.
    """
    births, deaths = D[ends(loops["birth"])], D[ends(loops["death"])]
    angles = np.empty((len(D), len(chosen)))
    for group, start, stop in _contemporaries(births[chosen], deaths[chosen]):
        radius = _reading_radius(D, deaths, start, stop)
        alive = np.flatnonzero((births <= radius) & (radius < deaths))
        basis = np.append(chosen[group], np.setdiff1d(alive, chosen[group])[:_N_RIVALS])
        found = _angles_at(
            D, D if lengths is None else lengths, radius, loops[deaths <= radius], loops[basis]
        )
        angles[:, group] = found[:, : len(group)]
    return angles


def interpolate(angles: Floats, distances: Floats) -> Floats:
    """Angles for new rows: a circular mean over the old, with weights that fall steeply.

    A row at distance 0 from an old one gets that row's angle.
    """
    nearest = distances.min(axis=1, keepdims=True)
    weights = np.divide(nearest, distances, out=np.ones_like(distances), where=distances > 0)
    weights **= _FALLOFF
    return np.arctan2(weights @ np.sin(angles), weights @ np.cos(angles))


def _contemporaries(births: Floats, deaths: Floats) -> list[tuple[Indices, float, float]]:
    """Groups of bars that are alive together, each with the radii between which they are."""
    groups, left = [], np.arange(len(births))
    while len(left):
        group, start, stop = [], 0.0, np.inf
        for bar in left:
            if births[bar] < stop and start < deaths[bar]:
                group.append(bar)
                start, stop = max(start, births[bar]), min(stop, deaths[bar])
        groups.append((np.array(group), start, stop))
        left = np.setdiff1d(left, group)
    return groups


def _reading_radius(D: Floats, deaths: Floats, start: float, stop: float) -> float:
    """A radius late in the loops' life, when small holes no longer disturb them.

    On many rows an earlier one is cheaper and as good, once the same holes have closed.
    """
    late = min(start + _LATE * (stop - start), np.nextafter(stop, 0))
    if len(D) <= _ENOUGH_NEIGHBORS:
        return late
    enough = np.median([np.partition(row, _ENOUGH_NEIGHBORS)[_ENOUGH_NEIGHBORS] for row in D])
    return min(late, max(start, enough, deaths[deaths <= late].max(initial=0)))


def _angles_at(D: Floats, lengths: Floats, radius: float, dead: Records, alive: Records) -> Floats:
    (slab,) = slabs_up_to(D, [radius])
    edges = slab.sorted_edges(slab.after)
    cocycles = integer_cocycles(edges, len(D), dead, alive["birth"])
    lifted = [loop for loop, cocycle in enumerate(cocycles) if cocycle is not None]
    angles = np.full((len(D), len(alive)), np.nan)
    if not lifted:
        return angles
    u, v = ends(edges)
    # Short edges set the pace, and dividing by degrees keeps dense stretches from being squeezed.
    steps = lengths[u, v]
    weights = np.exp(-np.square(2 * steps / steps.max()))
    degrees = np.bincount(u, weights, len(D)) + np.bincount(v, weights, len(D))
    weights /= degrees[u] * degrees[v]
    graph = sparse.coo_array((weights, (u, v)), D.shape)
    _, pieces = connected_components(graph, directed=False)
    turns, energies = _smoothed(graph, pieces, np.array([cocycles[loop] for loop in lifted]))
    for loop, angle in zip(lifted, 2 * np.pi * _untangling(energies) @ turns, strict=True):
        inside = pieces == pieces[ends(alive["birth"][loop])[0]]
        angle[~inside] = interpolate(angle[inside], D[np.ix_(~inside, inside)])
        angles[:, loop] = _standard_position(angle)
    return angles


def _smoothed(graph: sparse.coo_array, pieces: Indices, cocycles: Floats) -> tuple[Floats, Floats]:
    """Potentials that leave each cocycle the least energy, and the remainders' inner products."""
    u, v, weights, n_rows = graph.row, graph.col, graph.data, len(pieces)
    laplacian = (-graph).toarray()  # only the lower triangle is read
    diagonal = np.bincount(u, weights, n_rows) + np.bincount(v, weights, n_rows)
    diagonal[np.unique(pieces, return_index=True)[1]] += 1  # pins one row of each piece
    np.fill_diagonal(laplacian, diagonal)
    sources = [np.bincount(u, f, n_rows) - np.bincount(v, f, n_rows) for f in cocycles * weights]
    factor = linalg.cho_factor(laplacian.T, overwrite_a=True, check_finite=False)
    potentials = linalg.cho_solve(factor, np.transpose(sources), check_finite=False).T
    remainders = cocycles - potentials[:, u] + potentials[:, v]
    return potentials, remainders * weights @ remainders.T


def _untangling(energies: Floats) -> Floats:
    """Whole combinations of cocycles that no other member can shorten.

    On a torus this turns an angle and the sum of both into the two angles themselves.
    """
    basis, is_changing = np.eye(len(energies)), True
    while is_changing:
        is_changing = False
        for a, b in permutations(basis, 2):
            overlap = float(a @ energies @ b) / float(b @ energies @ b)
            if abs(overlap) > 0.51:
                a -= round(overlap) * b
                is_changing = True
    return basis


def _standard_position(angle: Floats) -> Floats:
    """Fix the origin and direction by the rows' own moments, so that their order is no matter."""
    phase = np.exp(1j * angle)
    phase *= np.exp(-1j * np.angle(phase.sum()))
    return np.angle(phase if (phase**2).sum().imag >= 0 else phase.conj())
