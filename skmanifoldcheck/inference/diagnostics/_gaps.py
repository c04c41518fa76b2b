"""Whether each gap between a map's islands is real, invented or unconfirmed."""

from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import DisjointSet
from scipy.spatial import KDTree

from skmanifoldcheck._validation import Floats, Indices
from skmanifoldcheck.embedding.islands import (
    Mask,
    closest_pair,
    find_cracks,
    find_islands,
    find_tears,
    fused,
    tie,
)
from skmanifoldcheck.inference.clusters import separate_groups
from skmanifoldcheck.inference.diagnostics._reference import Reference

_SHARED = 0.2  # of the smaller island: more rows in the other's clusters are no strays


class Gap(NamedTuple):
    a: int
    b: int
    status: str
    size_a: int
    size_b: int
    crossing: float
    rows: Indices
    start: Floats
    end: Floats
    evidence: str


def judge_gaps(reference: Reference, Y: Floats, linear: bool) -> tuple[Indices, list[Gap]]:
    """The island of every row, and the gaps between them.

    The eye does not take a crack for a border between groups, so one is kept only if it is real.
    """
    plane = Y[reference.rows]
    islands = find_islands(plane, reference.links)
    apart = _shown_apart(reference, islands)
    if (cracks := find_cracks(plane, islands, reference.links) & ~apart).any():
        whole = fused(islands, cracks)
        parts = np.zeros((whole.max() + 1, len(apart)), dtype=bool)
        parts[whole, islands] = True
        islands, apart = whole, ~(parts @ ~apart @ parts.T)
    borders = _borders(reference, plane, islands, apart, linear)

    # A row that was not judged is on the island nearest to it, and one that is not drawn on none.
    pieces = np.where(np.isfinite(Y[:, 0]), 0, -1)
    if islands.any():
        pieces[pieces == 0] = islands[KDTree(plane).query(Y[pieces == 0])[1]]
    sizes, gaps = np.bincount(pieces[pieces >= 0]), []
    for a, b, status, crossing in sorted(borders):
        start, end = plane[list(closest_pair(plane, islands == a, islands == b))]
        rows = np.flatnonzero(pieces == (a if sizes[a] < sizes[b] else b))
        evidence = _EVIDENCE[status].format(min(crossing, 1))
        gaps.append(Gap(a, b, status, sizes[a], sizes[b], crossing, rows, start, end, evidence))
    return pieces, gaps


class _Border(NamedTuple):
    a: int
    b: int
    status: str
    crossing: float


def _borders(
    reference: Reference, plane: Floats, islands: Indices, apart: Mask, linear: bool
) -> list[_Border]:
    """Pairs of islands that span the map.

    Those that the data ties together are paired first, then those that it does not show to be
    apart, and then the nearest. So a gap is real only if there is no way round it.
    """
    if not islands.any():
        return []
    tears = {} if linear else find_tears(plane, islands, apart, reference.links, reference.wider)
    borders = [_Border(a, b, "invented", crossing) for (a, b), crossing in tears.items()]
    joined = DisjointSet(range(len(apart)))
    for pair in tears:
        joined.merge(*pair)
    for a, b in sorted(_nearest_first(plane, islands), key=lambda pair: apart[pair]):
        if joined.merge(a, b):
            crossing = tie(reference.links, islands == b, islands == a, plane).crossing
            borders.append(_Border(a, b, "real" if apart[a, b] else "unconfirmed", crossing))
    return borders


_EVIDENCE = {
    "real": "The data has a valley in density between these rows, with no way round it.",
    "invented": "Neighbours in the data cross it {:.0%} as often as other cuts of the same rows.",
    "unconfirmed": "No valley is shown in the data, and none is ruled out: neighbours cross it "
    "{:.0%} as often as other cuts of the same rows.",
}


def _shown_apart(reference: Reference, islands: Indices) -> Mask:
    """For each pair of islands, whether the data has a valley between them."""
    counts = np.zeros((islands.max() + 1, reference.clusters.count))
    np.add.at(counts, (islands, reference.clusters.labels[reference.rows]), 1)
    shared = np.array([np.minimum(row, counts).sum(axis=1) for row in counts])
    sizes = counts.sum(axis=1)
    apart = shared < _SHARED * np.minimum.outer(sizes, sizes)
    if np.sum(~apart) == len(apart):
        return apart
    # The islands may be better candidates than any that the cluster test came up with.
    labels = np.full(len(reference.sample.stand_ins), -1)
    labels[reference.rows] = islands
    merged = np.zeros(len(apart), dtype=np.intp)
    merged[islands] = separate_groups(reference.sample, labels, alpha=reference.alpha).labels[
        reference.rows
    ]
    return apart | (merged[:, None] != merged)


def _nearest_first(plane: Floats, islands: Indices) -> list[tuple[int, int]]:
    widths = np.full((islands.max() + 1,) * 2, np.inf)
    for a in range(islands.max()):
        later = islands > a
        np.minimum.at(widths[a], islands[later], KDTree(plane[islands == a]).query(plane[later])[0])
    pairs = np.triu_indices(len(widths), 1)
    return [(int(pairs[0][i]), int(pairs[1][i])) for i in np.argsort(widths[pairs], kind="stable")]
