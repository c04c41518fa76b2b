"""The repulsion between all points of a map, from a tree of nested cells.

This is the Barnes-Hut method, but nearby points share one walk of the tree. The walk lists the
cells that are far enough to count as one mass, and the points of the other leaves; each point then
sums over that list in a loop that the compiler vectorises. Missing dimensions are zeros.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from skmanifoldcheck._jit import inlined, kernel
from skmanifoldcheck._validation import Indices

Singles: TypeAlias = NDArray[np.float32]

_MAX_EXACT_POINTS = 320  # up to here the tree is one leaf, and every pair is summed
_LEAF_SIZE = 16
_GROUP_SIZE = 96
_LANES = 64  # lists are padded to a multiple of this, which leaves no scalar remainder
_CORE = np.float32(0.05)  # the kernel is flat near 0, so a tiny cell is one mass at any range
_ZERO, _ONE = np.float32(0), np.float32(1)

# A cell's span holds its range of points, and the first cell that is not inside it.
_START, _STOP, _NEXT = 0, 1, 2
_RADIUS2 = 3  # a cell's ball holds its centre of mass, then its squared radius


class CellTree:
    """A binary tree over the points of a map, with its cells in depth-first order.

    Attributes
    ----------
    order : ndarray of shape (n_points,)
        The points, leaf by leaf. Each build starts from the last order, which is nearly right.
    axes : ndarray of shape (3, n_points)
        The coordinates in that order.
    groups : ndarray of shape (n_groups + 1,)
        The bounds of runs of nearby points in that order.
    """

    def __init__(self, n_points: int) -> None:
        self.order = np.arange(n_points)
        self.axes = np.zeros((3, n_points), np.float32)
        self._spans = np.empty((2 * n_points, 3), np.int32)
        self._balls = np.empty((2 * n_points, 4), np.float32)
        self._scratch = np.empty(n_points + 1, np.intp)
        # Until it is built, the tree is one leaf.
        self._spans[0], self._balls[0], self._n_cells = (0, n_points, 1), 0, 1
        self.groups = np.array([0, n_points])

    def build(self, points: Singles) -> None:
        """Sort points of shape (n_points, n_components) into cells."""
        if len(points) <= _MAX_EXACT_POINTS:
            self.axes[: points.shape[1]] = points.T
            return
        self._n_cells, n_groups = _build(
            points, self.order, self.axes, self._spans, self._balls, self._scratch
        )
        self.groups = self._scratch[: n_groups + 1]

    def repel(
        self, axes: Singles, groups: Indices, rows: Indices, angle: float, out: Singles
    ) -> None:
        """Sum the tree's points' force and kernel at targets, which are laid out like its own.

        With ``w = 1 / (1 + distance**2)``, target i writes the sum of ``w**2 * offset`` to
        ``out[:3, rows[i]]`` and the sum of ``w`` to ``out[3, rows[i]]``. A cell counts as one
        mass if its radius is below ``angle`` times its distance from the whole group.
        """
        spans = self._spans[: self._n_cells]
        sources = np.empty((4, len(self.order) + _LANES), np.float32)
        angle2 = np.float32(angle**2 if self._n_cells > 1 else 0)
        _repel(axes, groups, rows, self.axes, spans, self._balls, angle2, sources, out)


@kernel(fastmath=True)
def _build(
    points: Singles,
    order: Indices,
    axes: Singles,
    spans: NDArray[np.int32],
    balls: Singles,
    scratch: Indices,
) -> tuple[int, int]:
    for axis in range(points.shape[1]):
        for i in range(len(order)):
            axes[axis, i] = points[order[i], axis]
    stops = scratch  # a stack: where each open cell ends
    stops[0] = len(order)
    n_cells = depth = start = 0
    while depth >= 0:
        stop = stops[depth]
        spans[n_cells, _START], spans[n_cells, _STOP] = start, stop
        widest = _measure(axes, start, stop, balls[n_cells])
        if stop - start > _LEAF_SIZE:
            depth += 1
            stops[depth] = _split(axes, order, start, stop, widest, balls[n_cells, widest])
        else:
            depth -= 1
            start = stop
        n_cells += 1
    return n_cells, _link(spans, n_cells, scratch)


@inlined
def _measure(axes: Singles, start: int, stop: int, ball: Singles) -> int:
    """Fill in the ball round a range of points, and return their axis of greatest variance."""
    x = y = z = _ZERO
    for i in range(np.uint64(start), np.uint64(stop)):
        x, y, z = x + axes[0, i], y + axes[1, i], z + axes[2, i]
    count = np.float32(stop - start)
    x, y, z = x / count, y / count, z / count
    xx = yy = zz = radius2 = _ZERO
    for i in range(np.uint64(start), np.uint64(stop)):
        dx, dy, dz = axes[0, i] - x, axes[1, i] - y, axes[2, i] - z
        xx, yy, zz = xx + dx * dx, yy + dy * dy, zz + dz * dz
        radius2 = max(radius2, dx * dx + dy * dy + dz * dz)
    ball[0], ball[1], ball[2], ball[_RADIUS2] = x, y, z, radius2
    return 0 if xx >= max(yy, zz) else 1 if yy >= zz else 2


@inlined
def _split(axes: Singles, order: Indices, start: int, stop: int, axis: int, cut: float) -> int:
    """Move the points below the cut to the front of their range; return where the rest start."""
    low, high = start, stop - 1
    while low <= high:
        if axes[axis, np.uint64(low)] < cut:
            low += 1
        elif axes[axis, np.uint64(high)] < cut:
            order[low], order[high] = order[high], order[low]
            for each in range(3):
                axes[each, low], axes[each, high] = axes[each, high], axes[each, low]
        else:
            high -= 1
    return low if start < low < stop else (start + stop) // 2  # coincident points


@inlined
def _link(spans: NDArray[np.int32], n_cells: int, bounds: Indices) -> int:
    """Point each cell past its subtree; then list the groups' bounds and return their number."""
    first_at = bounds
    first_at[spans[0, _STOP]] = n_cells
    for cell in range(n_cells - 1, -1, -1):
        first_at[spans[cell, _START]] = cell
        spans[cell, _NEXT] = first_at[spans[cell, _STOP]]
    cell = n_groups = 0
    while cell < n_cells:
        if spans[cell, _STOP] - spans[cell, _START] > _GROUP_SIZE and spans[cell, _NEXT] > cell + 1:
            cell += 1
        else:
            n_groups += 1
            bounds[n_groups] = spans[cell, _STOP]
            cell = spans[cell, _NEXT]
    return n_groups


@kernel(fastmath=True)
def _repel(
    targets: Singles,
    groups: Indices,
    rows: Indices,
    axes: Singles,
    spans: NDArray[np.int32],
    balls: Singles,
    angle2: np.float32,
    sources: Singles,
    out: Singles,
) -> None:
    for group in range(len(groups) - 1):
        start, stop = groups[group], groups[group + 1]
        box = _bounding_box(targets, start, stop)
        n_sources = _list_sources(box, axes, spans, balls, angle2, sources)
        for i in range(start, stop):
            x, y, z = targets[0, i], targets[1, i], targets[2, i]
            fx = fy = fz = total = _ZERO
            for j in range(n_sources):
                dx, dy, dz = x - sources[0, j], y - sources[1, j], z - sources[2, j]
                w = _ONE / (_ONE + dx * dx + dy * dy + dz * dz)
                weight = w * sources[3, j]
                push = weight * w
                fx, fy, fz, total = fx + push * dx, fy + push * dy, fz + push * dz, total + weight
            row = rows[i]
            out[0, row], out[1, row], out[2, row], out[3, row] = fx, fy, fz, total


@inlined
def _bounding_box(axes: Singles, start: int, stop: int) -> tuple[np.float32, ...]:
    x0, y0, z0 = x1, y1, z1 = axes[0, start], axes[1, start], axes[2, start]
    for i in range(np.uint64(start), np.uint64(stop)):
        x, y, z = axes[0, i], axes[1, i], axes[2, i]
        x0, y0, z0 = min(x0, x), min(y0, y), min(z0, z)
        x1, y1, z1 = max(x1, x), max(y1, y), max(z1, z)
    return x0, y0, z0, x1, y1, z1


@inlined
def _list_sources(
    box: tuple[np.float32, ...],
    axes: Singles,
    spans: NDArray[np.int32],
    balls: Singles,
    angle2: np.float32,
    sources: Singles,
) -> int:
    """List the position and mass of everything that acts on the points in a box."""
    x0, y0, z0, x1, y1, z1 = box
    cell = count = 0
    while cell < len(spans):
        x, y, z = balls[cell, 0], balls[cell, 1], balls[cell, 2]
        dx, dy, dz = x - min(max(x, x0), x1), y - min(max(y, y0), y1), z - min(max(z, z0), z1)
        start, stop, past = spans[cell, _START], spans[cell, _STOP], spans[cell, _NEXT]
        if balls[cell, _RADIUS2] < angle2 * (_CORE + dx * dx + dy * dy + dz * dz):
            sources[0, count], sources[1, count], sources[2, count] = x, y, z
            sources[3, count] = stop - start
            count += 1
            cell = past
            continue
        cell += 1
        if cell == past:  # a leaf
            for i in range(np.uint64(start), np.uint64(stop)):
                slot = np.uint64(count)
                sources[0, slot], sources[1, slot] = axes[0, i], axes[1, i]
                sources[2, slot], sources[3, slot] = axes[2, i], _ONE
                count += 1
    while count % _LANES:
        sources[0, count] = sources[1, count] = sources[2, count] = sources[3, count] = _ZERO
        count += 1
    return count
