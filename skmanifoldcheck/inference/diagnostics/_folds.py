"""The places where a map folds the data, with layers on top of each other."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from skmanifoldcheck._validation import Floats, Indices
from skmanifoldcheck.embedding.islands import Mask
from skmanifoldcheck.inference.diagnostics import _layers as layers
from skmanifoldcheck.inference.diagnostics._joins import Join, join_at
from skmanifoldcheck.inference.diagnostics._reference import Reference

_HOLLOW = 0.02  # of the pairs; chance leaves fewer hollow
_N_AROUND = 10  # rows that lie side by side in a map
_MIN_PROBES = 5  # at one place


def fold_joins(
    reference: Reference, Y: Floats, linear: bool, known: list[Join]
) -> tuple[list[Join], float]:
    """The places where layers lie on top of each other, and the share of hollow pairs.

    Left out are layers that are clusters already known to overlap, or only clusters' fringes.
    """
    places = reference.distinct[reference.distinct < len(reference.rows)]
    rows, points = reference.rows[places], reference.points[places]
    plane, labels = Y[rows], reference.clusters.labels[rows]
    on_fringe, n_probes = _on_fringe(plane, labels), min(len(rows), layers.MAX_PROBES)

    explained = np.zeros((reference.clusters.count,) * 2, dtype=bool)
    for join in known:
        at_edge = on_fringe[np.isin(rows, join.rows)]
        is_known = join.kind == "clusters" or 2 * at_edge.sum() >= len(at_edge)
        explained[join.a, join.b] = explained[join.b, join.a] = is_known

    def unexplained(pairs: Indices) -> Indices:
        return pairs[~explained[tuple(labels[pairs.T])]]

    pairs = unexplained(layers.hollow_pairs(points, plane))
    hollow_share = len(pairs) / layers.N_PAIRED / n_probes
    if hollow_share <= max(_HOLLOW, 3 / len(rows)):
        pairs = pairs[:0]
    if not linear:  # a projection draws what lies between two rows between them
        first = slice(layers.MAX_CREASE_ROWS)
        smooth = reference.smooth_points[places[first]]
        near = unexplained(layers.near_pairs(plane[first], layers.MAX_CREASE_ROWS))
        creased = layers.creased_pairs(points[first], smooth, plane[first], near)
        pairs = np.r_[pairs, creased[creased[:, 0] < n_probes]]

    joins = []
    for at in _places(plane, pairs, n_probes):
        sizes = np.bincount(labels[at])
        ends = np.argsort(-sizes, kind="stable")[: 1 + (np.sum(5 * sizes > len(at)) > 1)]
        why = "What lies between the rows at this place, in the data, is empty or drawn elsewhere."
        joins.append(join_at("fold", min(ends), max(ends), len(at) / len(rows), rows[at], Y, why))
    return joins, hollow_share


def _on_fringe(plane: Floats, labels: Indices) -> Mask:
    """The sparsest third of each cluster in the map."""
    on_fringe = np.zeros(len(plane), dtype=bool)
    for label in np.unique(labels):
        own = plane[labels == label]
        spacing = KDTree(own).query(own, [min(_N_AROUND, len(own))])[0][:, 0]
        on_fringe[labels == label] = spacing > np.quantile(spacing, 2 / 3)
    return on_fringe


def _places(plane: Floats, pairs: Indices, n_probes: int) -> Iterator[Indices]:
    """The rows at each set of layered probes that lie side by side, the largest set first.

    A probe with one neighbour in another layer is at the rim, and is left out if enough have more.
    """
    if not len(pairs):
        return
    counts = np.bincount(np.unique(pairs, axis=0)[:, 0], minlength=n_probes)
    layered = np.flatnonzero(counts)
    tree = KDTree(plane[:n_probes])
    around = tree.query(plane[layered], _N_AROUND)[1]
    ties = np.ones(around.size), (np.repeat(layered, around.shape[1]), around.ravel())
    sets = np.full(n_probes, -1)
    sets[layered] = connected_components(sparse.csr_array(ties, (n_probes,) * 2))[1][layered]
    sizes, nearest = np.bincount(sets[layered]), tree.query(plane)[1]
    for place in np.argsort(-sizes, kind="stable"):
        if sizes[place] >= max(sizes.max() / 5, _MIN_PROBES):  # far smaller places may be chance
            core = (sets == place) & (counts > 1)
            yield np.flatnonzero((core if core.sum() >= _MIN_PROBES else sets == place)[nearest])
