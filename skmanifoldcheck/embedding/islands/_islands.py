"""The islands that the eye sees in a map."""

from collections.abc import Callable

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components, minimum_spanning_tree
from scipy.spatial import KDTree

from skmanifoldcheck._rows import distinct_rows
from skmanifoldcheck._validation import Floats, Indices
from skmanifoldcheck.embedding.islands._links import Links, Mask

MIN_ROWS = 8  # fewer dots than this are strays
_MIN_SHARE = 0.005  # and so is a smaller share of a crowded plot
_CONTRAST = 2.0  # dots lie this much farther apart in a gap than on the islands beside it
_HAIRLINE = 0.15  # of the radius of the islands beside it: a narrower gap is not seen
_DISPLACED = 0.6  # of the plot's radius: links that are all this long were pulled out
_DOT = 0.006  # the finest detail that is seen, as a share of the plot's width


def find_islands(plane: Floats, links: Links) -> Indices:
    """Each row's island, from 0 for the largest. A stray dot joins the island nearest to it.

    Dots are joined in the order of their mutual reachability, as in HDBSCAN. Two sets stay apart
    if they meet only across a space that is more than a hairline, and is sparse. A sparse island
    has little contrast with a gap, and needs none if the map draws it far from where it is linked.
    """
    first, inverse, _ = distinct_rows(plane)
    if len(first) < 2 * MIN_ROWS:  # copies are one dot, unless piles are all that there is to see
        first = inverse = np.arange(len(plane))
    dots = plane[first]
    if len(dots) < 2 * MIN_ROWS:
        return np.zeros(len(plane), dtype=np.intp)
    k = int(np.clip(np.sqrt(len(dots)) / 5, 4, 12))
    distances, near = KDTree(dots).query(dots, min(3 * k + 1, len(dots)))
    spacing = np.maximum(distances[:, k], _DOT * np.ptp(dots, axis=0).max())

    def stand_apart(small: Indices, large: Indices, reach: float) -> bool:
        usual = max(np.median(spacing[small]), np.median(spacing[large]))
        if reach - usual <= _HAIRLINE * np.sqrt(spread(dots[small]) * spread(dots[large])):
            return False
        if reach > _CONTRAST * usual:
            return True
        rows = np.isin(inverse, small)
        return links.span(plane, rows[links.heads] & ~rows[links.tails]) > _DISPLACED * spread(dots)

    islands = _grow(_spanning_tree(dots, spacing, distances, near), stand_apart)
    if len(islands) < 2:
        return np.zeros(len(plane), dtype=np.intp)
    members = np.concatenate(islands)
    owners = np.repeat(np.arange(len(islands)), [len(island) for island in islands])
    return _by_size(owners[KDTree(dots[members]).query(dots)[1]][inverse])


def fused(islands: Indices, pairs: Mask) -> Indices:
    """The islands, with the marked pairs made one."""
    return _by_size(connected_components(sparse.csr_array(pairs))[1][islands])


def spread(points: Floats) -> float:
    """The root mean square distance from the mean."""
    return float(np.sqrt(points.var(axis=0).sum()))


def _by_size(labels: Indices) -> Indices:
    return np.argsort(np.argsort(-np.bincount(labels), kind="stable"))[labels]


def _spanning_tree(
    dots: Floats, spacing: Floats, distances: Floats, near: Indices
) -> list[tuple[float, int, int]]:
    """The edges by rising reach. Only sets that no near neighbours join need a further search."""
    n = len(dots)
    heads, tails, lengths = np.repeat(np.arange(n), near.shape[1]), near.ravel(), distances.ravel()
    while True:
        # The slight slope breaks ties by length.
        reach = np.maximum(lengths, np.maximum(spacing[heads], spacing[tails])) + 1e-6 * lengths
        tree = minimum_spanning_tree(sparse.csr_array((reach, (heads, tails)), (n, n))).tocoo()
        if tree.nnz == n - 1:
            return sorted(zip(*(a.tolist() for a in (tree.data, tree.row, tree.col)), strict=True))
        parts = connected_components(tree, directed=False)[1]
        bridges = [closest_pair(dots, parts == p, parts != p) for p in range(parts.max() + 1)]
        heads, tails = np.c_[[tree.row, tree.col], np.transpose(bridges)]
        lengths = np.linalg.norm(dots[heads] - dots[tails], axis=1)


def closest_pair(plane: Floats, here: Mask, there: Mask) -> tuple[int, int]:
    """The two rows, one from each mask, that lie nearest to each other."""
    ours, theirs = np.flatnonzero(here), np.flatnonzero(there)
    distances, nearest = KDTree(plane[ours], balanced_tree=False).query(plane[theirs])
    best = distances.argmin()
    return int(ours[nearest[best]]), int(theirs[best])


def _grow(
    edges: list[tuple[float, int, int]], stand_apart: Callable[[Indices, Indices, float], bool]
) -> list[list[int]]:
    """Join the sets of dots at the ends of each edge in turn, unless they stand apart."""
    owner = list(range(len(edges) + 1))
    members, least = {dot: [dot] for dot in owner}, max(MIN_ROWS, _MIN_SHARE * len(owner))
    for reach, head, tail in edges:
        small, large = owner[head], owner[tail]
        if len(members[small]) > len(members[large]):
            small, large = large, small
        sets = members[small], members[large]
        if len(sets[0]) >= least and stand_apart(np.array(sets[0]), np.array(sets[1]), reach):
            continue
        for dot in members[small]:
            owner[dot] = large
        members[large] += members.pop(small)
    return list(members.values())
