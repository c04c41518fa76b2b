"""Whether each ring in a map is a loop of the data, and which loops the map hides."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import ndimage, sparse
from scipy.sparse.csgraph import breadth_first_order, connected_components
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from skmanifoldcheck._validation import Floats, Indices
from skmanifoldcheck.inference.diagnostics._folds import whitened
from skmanifoldcheck.inference.diagnostics._gaps import Gap
from skmanifoldcheck.inference.diagnostics._islands import spread
from skmanifoldcheck.inference.diagnostics._links import Mask
from skmanifoldcheck.inference.diagnostics._reference import Reference

_PIXELS = 128
_N_SECTORS = 24
_MAX_BREAK = 1.2  # of a ring's inner radius: the eye closes a narrower break in its rim
_CLOSED = 0.5  # and with a narrower one still, it does not take the ring for an arc
_MIN_HOLE = 0.4  # of the radius of the islands round it; smaller holes are pits
_FILLED = 0.08  # of the rows within half the median radius: a disc has 0.125, a thick ring 0.02
_AGREEMENT = 0.7  # a mean cosine between angles; a ring seen edge on has 0.5
_MAX_JUMP = 0.2  # of the way round; a ring cut open and laid straight has 0.5


class Ring(NamedTuple):
    status: str
    rows: Indices
    center: Floats
    radius: float
    evidence: str


def judge_rings(
    reference: Reference, plane: Floats, islands: Indices, gaps: list[Gap], linear: bool
) -> Iterator[Ring]:
    """The rings that the eye sees; a map in three dimensions is seen from its widest side."""
    middle = plane.mean(axis=0)
    axes = np.linalg.svd(plane - middle, full_matrices=False)[2][:2]
    flat = (plane - middle) @ axes.T
    for center, radius, rim, is_closed in _holes(flat, islands):
        status, evidence = _status(reference, flat - center, rim, linear)
        on_rim = np.bincount(islands[rim], minlength=islands.max() + 1) > rim.sum() / _N_SECTORS
        # Groups that are set round a space are no ring.
        is_whole = all(gap.status == "invented" for gap in gaps if on_rim[gap.a] and on_rim[gap.b])
        if status == "real" or (is_whole and (is_closed or status == "invented")):
            rows = np.unique(reference.rows[rim])
            yield Ring(status, rows, middle + center @ axes, radius, evidence)


def _holes(flat: Floats, islands: Indices) -> Iterator[tuple[Floats, float, Mask, bool]]:
    """Each large space that swelling the dots encloses: centre, radius, rim, closedness."""
    if len(flat) < _N_SECTORS:
        return
    spacing = KDTree(flat).query(flat, [5])[0][:, 0]
    dense = spacing <= 3 * np.median(spacing)  # strays fill no hole
    corner, pixel = flat[dense].min(axis=0), np.ptp(flat[dense], axis=0).max() / (_PIXELS - 1)
    if not pixel:
        return
    cells = np.rint((flat - corner) / pixel).clip(0, _PIXELS - 1).astype(np.intp)
    is_empty = np.ones((_PIXELS, _PIXELS), dtype=bool)
    is_empty[tuple(cells[dense].T)] = False
    clearance, taken = ndimage.distance_transform_edt(is_empty), np.zeros_like(is_empty)
    for swell in np.geomspace(1, _PIXELS * _MAX_BREAK / 4, 20):
        spaces = ndimage.label(np.pad(clearance > swell, 1, constant_values=True))[0][1:-1, 1:-1]
        for name in np.unique(spaces[(spaces > 1) & (_MAX_BREAK * clearance >= 2 * swell)]):
            hole = spaces == name
            if taken[hole].any():
                continue
            taken |= hole
            radius = clearance[hole].max()
            rim = ndimage.distance_transform_edt(~hole)[tuple(cells.T)] <= swell + 2 * radius
            around = flat[np.isin(islands, islands[rim & (clearance[tuple(cells.T)] == 0)])]
            if rim.sum() >= max(
                _N_SECTORS, len(around) / 2
            ) and radius * pixel >= _MIN_HOLE * spread(around):
                center = corner + pixel * np.argwhere(hole).mean(axis=0)
                yield center, radius * pixel, rim, 2 * swell <= _CLOSED * radius


def _status(reference: Reference, offsets: Floats, rim: Mask, linear: bool) -> tuple[str, str]:
    angles = np.arctan2(*offsets.T)
    for loop in reference.loops.angles[reference.rows[rim]].T:
        if max(abs(np.exp(1j * (loop + way * angles[rim])).mean()) for way in (-1, 1)) > _AGREEMENT:
            return "real", "The data has a loop, and the rows go round it in this order."
    links = reference.links
    used = rim[links.heads] & rim[links.tails]
    turns = _wrapped(angles[links.tails[used]] - angles[links.heads[used]])
    # A hole in a projection is a tunnel through the data, whatever noisy neighbours say.
    if not linear and np.sum(turns > np.pi / 2) >= 3:
        circle = np.c_[np.cos(angles), np.sin(angles)] * rim[:, None]
        view = reference.shadow(circle - circle.mean(axis=0))[rim]
        radii = np.linalg.norm(view - view.mean(axis=0), axis=1)
        if (inner := np.mean(radii < np.median(radii) / 2)) >= _FILLED:
            return "invented", (
                f"Rows on opposite sides of it are neighbours in the data, and {inner:.0%} of its "
                "rows lie in the middle of the linear view that is most like it."
            )
    if not linear and (ends := _loose_ends(links.heads[used], links.tails[used], turns, angles)):
        in_data, in_map = (
            cdist(points[ends[0]], points[ends[1]]).min() / spread(points[rim])
            for points in (reference.points, offsets)
        )
        if in_data > max(_CLOSED, 3 * in_map):
            return "invented", "It joins two ends that lie far apart in the data."
    return "unconfirmed", "No loop is shown in the data, and none is ruled out."


def _loose_ends(heads: Indices, tails: Indices, turns: Floats, angles: Floats) -> list[Indices]:
    """The two ends of the rim, if the data's links lead most of the way round and never close."""
    if not len(heads):
        return []
    graph = sparse.csr_array((np.ones(len(heads)), (heads, tails)), (len(angles),) * 2)
    parts = connected_components(graph)[1]
    order, parents = breadth_first_order(graph, np.argmax(parts == np.bincount(parts).argmax()))
    unwound = np.full(len(angles), np.nan)
    unwound[order[0]] = 0
    steps = _wrapped(angles[order[1:]] - angles[parents[order[1:]]])
    for row, step in zip(order[1:], steps, strict=True):
        unwound[row] = unwound[parents[row]] + step
    closes = np.abs(unwound[tails] - unwound[heads] - turns) > np.pi
    if closes.any() or np.ptp(unwound[order]) < 1.5 * np.pi:
        return []
    along = order[np.argsort(unwound[order])]
    n_end = max(1, len(along) // _N_SECTORS)
    return [along[:n_end], along[-n_end:]]


def _wrapped(turns: Floats) -> Floats:
    return (turns + np.pi) % (2 * np.pi) - np.pi


def hidden_loops(reference: Reference, Y: Floats, rings: list[Ring]) -> tuple[int, ...]:
    """The data's loops whose order the map loses, or which it cuts open or fills in."""
    loops, rows = reference.loops, reference.rows
    if sum(ring.status == "real" for ring in rings) >= loops.count:
        return ()
    return tuple(
        loop for loop in range(loops.count) if not _is_shown(Y[rows], loops.angles[rows, loop])
    )


def _is_shown(plane: Floats, angles: Floats) -> bool:
    plane = whitened(plane)
    near = KDTree(plane).query(plane, 6)[1][:, 1:]
    if np.cos(angles[near] - angles[:, None]).mean() < _AGREEMENT:
        return False
    _, sectors = np.unique(np.floor(angles / (2 * np.pi) % 1 * _N_SECTORS), return_inverse=True)
    rim = np.array([np.median(plane[sectors == s], axis=0) for s in range(sectors.max() + 1)])
    steps = np.linalg.norm(rim - np.roll(rim, 1, axis=0), axis=1)
    reach, rim_reach = (np.linalg.norm(p - rim.mean(axis=0), axis=1) for p in (plane, rim))
    inner = np.mean(reach < rim_reach[sectors] / 2)
    return bool(steps.max() < _MAX_JUMP * steps.sum() and inner < _FILLED)
