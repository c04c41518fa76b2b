"""Cutting the rows into pieces, wherever every border between them is a valley."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import DisjointSet
from scipy.spatial.distance import cdist

from skmanifoldcheck._parallel import job_map
from skmanifoldcheck._validation import Floats, Indices
from skmanifoldcheck.inference.clusters._borders import Border, Cells
from skmanifoldcheck.inference.clusters._cells import Division, divisions

_MAX_PASSES = 4


class Cut(NamedTuple):
    """Cells gathered into pieces, and the valleys that run between those."""

    division: Division
    piece_of_cell: Indices
    borders: list[Border]

    def pieces(self, X: Floats) -> Indices:
        """The piece of each row."""
        points = self.division.view.place(X)
        return self.piece_of_cell[_cells_of(points, self.division.centers, self.borders)]


class _Valleys(NamedTuple):
    """The cells that no valley parts, and the borders between the rest, weakest first."""

    group_of_cell: Indices
    borders: list[Border]

    def merged(self, threshold: float = np.inf) -> tuple[Indices, Floats]:
        """The groups after merging across borders below a threshold, and each merger's evidence."""
        groups, heights = self.group_of_cell.copy(), []
        for evidence, first, second, _ in self.borders:
            if evidence < threshold and groups[first] != groups[second]:
                groups[groups == groups[first]] = groups[second]
                heights.append(evidence)
        return groups, np.array(heights)


def best_cut(X: Floats, threshold: float, n_jobs: int | None) -> tuple[float, Cut | None]:
    """The evidence that the rows are more than one piece, and a cut if it reaches the threshold.

    Of several cuts, one with many clear valleys is taken before one with a single vast one,
    which may slice through a small cluster.
    """
    candidates = divisions(X)
    if not candidates:
        return 0.0, None
    bounds = job_map(_upper_bounds, candidates, n_jobs)
    valleys = cache(lambda index: _valleys(candidates[index]))

    def winner(score: Callable[[Floats], float]) -> tuple[int, float]:
        """Only a division whose bound beats the best so far is tested in full."""
        best, highest = 0, 0.0
        for index in sorted(range(len(bounds)), key=lambda index: -score(bounds[index])):
            if (
                score(bounds[index]) > highest
                and (s := score(valleys(index).merged()[1])) > highest
            ):
                best, highest = index, s
        return best, highest

    index, evidence = winner(lambda heights: heights.max(initial=0))
    if evidence < threshold:
        return evidence, None
    if evidence > threshold:
        index, _ = winner(lambda heights: np.sum(1 - 1 / (1 + (heights - threshold).clip(0))))
    pieces = valleys(index).merged(threshold)[0]
    borders = [b for b in valleys(index).borders if pieces[b.first] != pieces[b.second]]
    return evidence, Cut(candidates[index], pieces, borders)


def _upper_bounds(division: Division) -> Floats:
    """The undiscounted evidence along a tree that spans the cells; any cut must break it."""
    cells, pairs = _arrange(division, _cells_of(division.view.points, division.centers, []))
    tree, borders = DisjointSet(range(len(division.centers))), []
    for first, second in pairs:
        if tree.n_subsets == 1:
            break
        if tree.merge(first, second):
            borders.append(cells.border(first, second, discounted=False))
    return np.array([border.evidence for border in borders if border])


def _valleys(division: Division) -> _Valleys:
    """Join any two cells with no valley between them.

    A cell that straddles a valley hides a bridge on its far side. So its rows there are handed
    over, and the cells that changed are tested again.
    """
    points, centers = division.view.points, division.centers
    joined, changed = DisjointSet(range(len(centers))), set(range(len(centers)))
    borders: list[Border] = []
    cell_of_row = _cells_of(points, centers, borders)
    for _ in range(_MAX_PASSES):
        cells, pairs = _arrange(division, cell_of_row)
        for first, second in pairs:
            if {first, second} & changed and not joined.connected(first, second):
                if border := cells.border(first, second):
                    borders.append(border)
                else:
                    joined.merge(first, second)
        borders = [b for b in borders if not joined.connected(b.first, b.second)]
        before, cell_of_row = cell_of_row, _cells_of(points, centers, borders)
        changed = {*before[before != cell_of_row], *cell_of_row[before != cell_of_row]}
        if not (borders and changed):
            break
    groups = np.array([joined[cell] for cell in range(len(centers))])
    return _Valleys(groups, sorted(borders, key=lambda border: border.evidence))


def _arrange(division: Division, cell_of_row: Indices) -> tuple[Cells, list[list[int]]]:
    """The cells, and all pairs of them: first those that share the most neighbours."""
    n = len(division.centers)
    links = n * cell_of_row[:, None] + cell_of_row[division.neighbors]
    shared = np.bincount(links.ravel(), minlength=n * n).reshape(n, n)
    members = [np.flatnonzero(cell_of_row == cell) for cell in range(n)]
    upper = np.triu_indices(n, 1)
    order = np.lexsort([cdist(*[division.centers] * 2)[upper], -(shared + shared.T)[upper]])
    pairs = np.transpose(upper)[order].tolist()
    return Cells(division, members, shared * shared.T > 0), pairs


def _cells_of(points: Floats, centers: Floats, borders: list[Border]) -> Indices:
    """Each row's nearest centre, or the nearest on its side if it lies beyond a valley."""
    squares = cdist(points, centers, "sqeuclidean")
    cells = squares.argmin(axis=1)
    if not borders:
        return cells
    members = [np.flatnonzero(cells == cell) for cell in range(len(centers))]
    nearest = np.full(len(points), np.inf)
    for _, first, second, ruler in borders:
        for cell, other, sign in ((first, second, 1), (second, first, -1)):
            rows = members[cell][sign * ruler(points[members[cell]]) > 0]
            rows = rows[squares[rows, other] < nearest[rows]]
            cells[rows], nearest[rows] = other, squares[rows, other]
    return cells
