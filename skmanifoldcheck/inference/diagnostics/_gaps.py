"""Whether each gap between a map's islands is real, invented or unconfirmed."""

from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import DisjointSet
from scipy.spatial import KDTree

from skmanifoldcheck._validation import Floats, Indices
from skmanifoldcheck.inference.clusters import separate_groups
from skmanifoldcheck.inference.diagnostics._islands import closest_pair, find_islands, fused, spread
from skmanifoldcheck.inference.diagnostics._links import Links, Mask, Tie, tie
from skmanifoldcheck.inference.diagnostics._reference import Reference

_TORN = 0.6  # of the usual links; between Gaussians 3.5 deviations apart, fewer cross
_TORN_AT_CHANCE_GAP = 0.45
_TOUCHING = 0.1  # of the usual links: fewer cross no chance gap along a thin curve
_CRACK = 0.35  # of the larger island's radius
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
    islands = find_islands(plane)
    apart = _shown_apart(reference, islands)
    borders = _borders(reference, plane, islands, apart, linear)
    cracks = [
        (a, b)
        for a, b, status, _ in borders
        if status != "real" and _is_crack(reference.links, plane, islands == a, islands == b)
    ]
    if cracks:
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


def _is_crack(links: Links, plane: Floats, one: Mask, other: Mask) -> bool:
    """Whether two islands lie close, for their size, at the place where the data links them."""
    crosses = one[links.heads] & other[links.tails]
    widths = np.linalg.norm(plane[links.heads[crosses]] - plane[links.tails[crosses]], axis=1)
    size = max(spread(plane[one]), spread(plane[other]))
    return bool(crosses.any() and np.quantile(widths, 0.1) < _CRACK * size)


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
    order = np.argsort(np.argsort(plane[:, 0], kind="stable")) / len(plane)
    tears = {} if linear else _tears(reference, islands, apart, order)
    borders = [_Border(a, b, "invented", crossing) for (a, b), crossing in tears.items()]
    joined = DisjointSet(range(len(apart)))
    for pair in tears:
        joined.merge(*pair)
    for a, b in sorted(_nearest_first(plane, islands), key=lambda pair: apart[pair]):
        if joined.merge(a, b):
            crossing = tie(reference.links, islands == b, islands == a, order).crossing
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


def _tears(
    reference: Reference, islands: Indices, apart: Mask, order: Floats
) -> dict[tuple[int, int], float]:
    """Mend the map: while a group is tied to the rest, join it where most of its links lead."""
    groups = np.arange(len(apart))

    def tie_of(group: int) -> tuple[float, Tie]:
        members = groups == group
        others = ~members & ~apart[members].all(axis=0)
        return _strongest_tie(reference, members[islands], others[islands], order)

    ties = {group: tie_of(group) for group in range(len(groups))}
    tears = {}
    while (best := max(ties.values(), key=lambda each: each[0]))[0] >= 1:
        strongest = best[1]
        ends = islands[strongest.heads] * len(groups) + islands[strongest.tails]
        a, b = sorted(divmod(int(np.bincount(ends).argmax()), len(groups)))
        tears[a, b] = strongest.crossing
        del ties[groups[b]]
        groups[groups == groups[b]] = groups[a]
        ties[groups[a]] = tie_of(groups[a])
    return tears


def _strongest_tie(
    reference: Reference, piece: Mask, others: Mask, order: Floats
) -> tuple[float, Tie]:
    """A tie, after its strength as a share of what makes a tear.

    A piece that is many neighbourhoods long has chance gaps, and a map breaks it at the widest.
    So it is also judged on wider links.
    """
    close = tie(reference.links, piece, others, order)
    reach = np.median(reference.neighbors.distances[piece, -1])
    is_long = reference.given[piece].var(axis=0).sum() > (2 * reach) ** 2
    if not (is_long and _TOUCHING <= close.crossing < _TORN):
        return close.crossing / _TORN, close
    wide = tie(reference.wide_links, piece, others, order)
    return wide.crossing / _TORN_AT_CHANCE_GAP, wide
