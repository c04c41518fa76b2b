"""The matching of greatest gain, in which any row or column may stay single.

This is the Hungarian method: each row joins along its shortest augmenting path. SciPy's solver
scans every column at every step; here only pairs that gain are followed, and only as far as the
best way out that is known.
"""

import numpy as np

from skmanifoldcheck._jit import inlined, kernel
from skmanifoldcheck._parallel import row_blocks
from skmanifoldcheck._validation import Floats, Indices

_ROW = np.dtype([("price", "f8"), ("partner", "i8")])
# `distance` and `via` belong to the present search: how far a column is, and from which row.
_COLUMN = np.dtype([("price", "f8"), ("partner", "i8"), ("distance", "f8"), ("via", "i8")])


def best_matching(gains: Floats) -> tuple[Indices, Indices]:
    """The rows and columns of the pairs, which all gain more than 0."""
    worthwhile = gains > 0
    starts = np.r_[0, worthwhile.sum(axis=1).cumsum()]
    targets = np.broadcast_to(np.arange(gains.shape[1], dtype=np.uint32), gains.shape)
    edges = starts, targets[worthwhile], gains[worthwhile]
    rows, columns = np.zeros(len(gains), _ROW), np.zeros(gains.shape[1], _COLUMN)
    rows["partner"], columns["partner"], columns["distance"] = -1, -1, np.inf
    reached = np.empty(len(columns), np.intp)
    for block in row_blocks(len(rows), gains.size, 2**28):  # between blocks, Ctrl-C is heard
        _add_rows(block.start, block.stop, edges, rows, columns, reached)
    matched = np.flatnonzero(rows["partner"] >= 0)
    return matched, rows["partner"][matched]


@kernel
def _add_rows(
    first: int, stop: int, edges: tuple, rows: np.ndarray, columns: np.ndarray, reached: Indices
) -> None:
    starts, targets, gains = edges
    for new in range(first, stop):
        # Dijkstra's search. A path ends at a single column, or at a row that gives up its own.
        row, base, distance = new, 0.0, -np.inf
        length, end, n_settled, n_reached = 0.0, -1, 0, 0
        while True:
            if base < length:
                length, end = base, rows[row].partner
            for edge in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
                column = columns[targets[edge]]
                through = max(base + column.price - gains[edge], distance)  # but for round-off
                if through < length and through < column.distance:
                    if column.partner < 0:
                        length, end = through, int(targets[edge])
                    elif column.distance == np.inf:
                        reached[n_reached] = targets[edge]
                        n_reached += 1
                    column.via = row
                    column.distance = np.inf if column.partner < 0 else through
            if n_settled == n_reached:
                break
            nearest = columns[_bring_nearest(columns, reached, n_settled, n_reached)]
            if nearest.distance >= length:
                break
            row, distance, n_settled = nearest.partner, nearest.distance, n_settled + 1
            base = distance + rows[row].price
        rows[new].price = -length
        for place in range(n_reached):
            column = columns[reached[place]]
            if place < n_settled:
                column.price += length - column.distance
                rows[column.partner].price -= length - column.distance
            column.distance = np.inf
        _augment(rows, columns, end)


@inlined
def _bring_nearest(columns: np.ndarray, reached: Indices, start: int, stop: int) -> int:
    """Swap the nearest of some reached columns to their front, and return it."""
    best, least = start, np.inf
    for place in range(start, stop):
        if columns[reached[place]].distance < least:
            best, least = place, columns[reached[place]].distance
    reached[start], reached[best] = reached[best], reached[start]
    return reached[start]


@inlined
def _augment(rows: np.ndarray, columns: np.ndarray, end: int) -> None:
    """Hand each column of the path to the row from which it was reached."""
    if end >= 0 and columns[end].partner >= 0:
        rows[columns[end].partner].partner = -1
    while end >= 0:
        row = columns[end].via
        columns[end].partner = row
        end, rows[row].partner = rows[row].partner, end
