"""Cutting a division into pieces, wherever every border between them is a valley."""

from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import DisjointSet
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import cdist

from skmanifoldcheck._validation import Floats, Indices
from skmanifoldcheck.inference._cells import Division, View
from skmanifoldcheck.inference._valleys import (
    MIN_ROWS,
    Line,
    deepest_valley,
    discriminant,
    is_deep,
)

_SEARCH = 30  # what the search over windows and views multiplies a p-value by


class Border(NamedTuple):
    """A valley between two cells: -log of its corrected p-value, and a line that is 0 in it."""

    evidence: float
    first: int
    second: int
    line: Line


class Cut(NamedTuple):
    """Cells gathered into pieces. The evidence is that of the best cut, significant or not."""

    evidence: float
    surplus: float  # summed over the pieces, above the threshold
    view: View
    centers: Floats
    piece_of_cell: Indices
    borders: list[Border]

    def pieces(self, X: Floats) -> Indices:
        """The piece of each row."""
        points = (X - self.view.origin) @ self.view.axes
        return self.piece_of_cell[_cells_within(self.borders, points, self.centers)]


def cut(division: Division, threshold: float) -> Cut:
    """Join neighbouring cells unless the evidence for a valley reaches the threshold."""
    points, centers = division.view.points, _well_filled(division)
    # A false cut must break one of the n - 1 borders that hold n cells together.
    penalty = np.log(_SEARCH * division.n_tried * max(len(centers) - 1, 1))
    joined = DisjointSet(range(len(centers)))
    borders = _borders(division, centers, [], joined, penalty)
    # A cell that straddles a valley hides a bridge on its far side, so look again without it.
    again = _borders(division, centers, borders, joined, penalty) if borders else []

    ranked = sorted(borders + again, key=lambda border: border.evidence)
    weak = [
        b.evidence for b in ranked if b.evidence < threshold and joined.merge(b.first, b.second)
    ]
    piece_of_cell = np.array([joined[cell] for cell in range(len(centers))], dtype=np.intp)
    borders = [b for b in borders if not joined.connected(b.first, b.second)]
    strong = [b.evidence for b in ranked if joined.merge(b.first, b.second)]
    surplus = sum(strong) - threshold * len(strong)
    evidence = max(weak + strong, default=0.0)
    return Cut(evidence, surplus, division.view, centers, piece_of_cell, borders)


def _well_filled(division: Division) -> Floats:
    cells = cdist(division.view.points, division.centers, "sqeuclidean").argmin(axis=1)
    sizes = np.bincount(cells[division.fitted], minlength=len(division.centers))
    return division.centers[sizes >= min(0.75 * MIN_ROWS, sizes.max())]


def _cells_within(borders: list[Border], points: Floats, centers: Floats) -> Indices:
    """Each row's nearest centre, or the nearest on its side if it lies beyond a valley."""
    squares = cdist(points, centers, "sqeuclidean")
    cells = squares.argmin(axis=1)
    moved, nearest = cells.copy(), np.full(len(points), np.inf)
    for _, first, second, line in borders:
        for cell, other, sign in ((first, second, 1), (second, first, -1)):
            rows = np.flatnonzero(cells == cell)
            rows = rows[sign * (points[rows] @ line.slope + line.offset) > 0]
            rows = rows[squares[rows, other] < nearest[rows]]
            moved[rows], nearest[rows] = other, squares[rows, other]
    return moved


def _borders(
    division: Division, centers: Floats, known: list[Border], joined: DisjointSet, penalty: float
) -> list[Border]:
    """Test the cells that touch, and join those with no valley between them."""
    cells = _cells_within(known, division.view.points, centers)
    members = [np.flatnonzero(cells == cell) for cell in range(len(centers))]
    borders = []
    for first, second in _touching(division, centers, cells):
        if not joined.connected(first, second):
            found = _valley_between(division, members[first], members[second], penalty)
            if found:
                borders.append(Border(found[0], first, second, found[1]))
            else:
                joined.merge(first, second)
    return [border for border in borders if not joined.connected(border.first, border.second)]


def _touching(division: Division, centers: Floats, cells: Indices) -> list[list[int]]:
    """Pairs of cells that hold neighbouring rows or are the nearest two to a row, closest first."""
    squares = cdist(division.view.points, centers, "sqeuclidean")
    squares[np.arange(len(cells)), cells] = np.inf
    others = np.column_stack([squares.argmin(axis=1), cells[division.neighbors]])
    n = len(centers)
    contacts = np.bincount((n * cells[:, None] + others).ravel(), minlength=n * n).reshape(n, n)
    contacts += minimum_spanning_tree(cdist(centers, centers)).toarray() > 0
    contacts = np.triu(contacts + contacts.T, 1)
    return np.argwhere(contacts)[np.argsort(-contacts[contacts > 0], kind="stable")].tolist()


def _valley_between(
    division: Division, first: Indices, second: Indices, penalty: float
) -> tuple[float, Line] | None:
    if not (division.fitted[first].any() and division.fitted[second].any()):
        return None
    rows = np.concatenate([first, second])
    line, positions = discriminant(
        division.view.points[rows], np.arange(len(rows)) >= len(first), division.fitted[rows]
    )
    valley = deepest_valley(positions)
    if valley is None or valley.evidence <= penalty:
        return None
    if not is_deep(valley, positions, [points[rows] for points in division.witnesses]):
        return None
    return valley.evidence - penalty, Line(line.slope, line.offset - valley.windows[0].mean())
