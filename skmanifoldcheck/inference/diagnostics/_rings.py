"""Whether each ring in a map is a loop of the data, and which loops the map hides."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import ndimage, sparse
from scipy.sparse.csgraph import breadth_first_order, connected_components
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from skmanifoldcheck._validation import Floats, Indices
from skmanifoldcheck.embedding.islands import Mask, spread
from skmanifoldcheck.inference.diagnostics._gaps import Gap
from skmanifoldcheck.inference.diagnostics._picture import Raster, whitened
from skmanifoldcheck.inference.diagnostics._reference import Reference

_REAL = "The data has a loop, and the rows go round it in this order."
_UNCONFIRMED = "No loop is shown in the data, and none is ruled out."
_PIXELS = 128
_N_SECTORS = 24
_MAX_BREAK = 1.2  # of a ring's inner radius: the eye closes a narrower break in its rim
_CLOSED = 0.5  # and with a narrower one still, it does not take the ring for an arc
_MIN_HOLE = 0.4  # of the radius of the islands round it; smaller holes are pits
_MISSING = 12  # dots that a hole would hold in a filled disc; chance leaves smaller ones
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
    reference: Reference, Y: Floats, islands: Indices, gaps: list[Gap], linear: bool
) -> tuple[list[Ring], tuple[int, ...]]:
    """The map's rings, and the data's loops that it hides.

    A map in three dimensions is searched for rings from its widest side.
    """
    plane, loops = Y[reference.rows], reference.loops
    middle = plane.mean(axis=0)
    axes = np.linalg.svd(plane - middle, full_matrices=False)[2][:2]
    flat, rings, seen = (plane - middle) @ axes.T, [], set()
    for center, radius, rim, is_closed in _holes(flat, islands):
        rows, place = np.unique(reference.rows[rim]), middle + center @ axes
        turns = np.exp(1j * np.arctan2(*(flat[rim] - center).T))
        own = np.exp(1j * loops.angles[reference.rows[rim]])
        agreement = np.maximum(abs(turns @ own), abs(turns.conj() @ own)) / len(turns)
        if np.any(agreement > _AGREEMENT):
            seen.add(int(agreement.argmax()))
            rings.append(Ring("real", rows, place, radius, _REAL))
            continue
        on_rim = np.bincount(islands[rim], minlength=islands.max() + 1) > rim.sum() / _N_SECTORS
        if any(gap.status != "invented" and on_rim[gap.a] and on_rim[gap.b] for gap in gaps):
            continue  # groups that are set round a space
        # A hole in a projection is a tunnel through the data, whatever noisy neighbours say.
        if against := None if linear else _evidence_against(reference, flat - center, rim):
            rings.append(Ring("invented", rows, place, radius, against))
        elif is_closed:
            rings.append(Ring("unconfirmed", rows, place, radius, _UNCONFIRMED))

    # A thick or narrow ring has no large empty space, and shows its loop all the same.
    hidden = []
    for loop in sorted(set(range(loops.count)) - seen):
        rows = np.intersect1d(loops.rows[loop], reference.rows)
        if _is_shown(Y[rows], loops.angles[rows, loop]):
            place = Y[rows].mean(axis=0)
            radius = float(np.quantile(np.linalg.norm(Y[rows] - place, axis=1), 0.1))
            rings.append(Ring("real", rows, place, radius, _REAL))
        else:
            hidden.append(loop)
    return rings, tuple(hidden)


def _holes(flat: Floats, islands: Indices) -> Iterator[tuple[Floats, float, Mask, bool]]:
    """Each large space that swelling the dots encloses: centre, radius, rim, closedness."""
    if len(flat) < _N_SECTORS:
        return
    spacing = KDTree(flat).query(flat, [5])[0][:, 0]
    dense = spacing <= 3 * np.median(spacing)  # strays fill no hole
    raster = Raster(flat[dense], _PIXELS)
    taken = np.zeros((_PIXELS, _PIXELS), dtype=bool)
    for swell in np.geomspace(1, _PIXELS * _MAX_BREAK / 4, 20):
        for hole in raster.enclosed(swell, 2 * swell / _MAX_BREAK):
            if taken[hole].any():
                continue
            taken |= hole
            radius = raster.clearance[hole].max()
            beyond = ndimage.distance_transform_edt(~hole)[raster.pixels_of(flat)] - swell
            is_around = np.isin(islands, islands[dense & (beyond <= 1.5)])
            around, rim = flat[is_around], is_around & (beyond <= 2 * radius)
            least = max(_MIN_HOLE, np.sqrt(2 * _MISSING / max(len(around), 1))) * spread(around)
            if rim.sum() >= max(_N_SECTORS, len(around) / 2) and radius * raster.pixel >= least:
                center = raster.corner + raster.pixel * np.argwhere(hole).mean(axis=0)
                yield center, radius * raster.pixel, rim, 2 * swell <= _CLOSED * radius


def _evidence_against(reference: Reference, offsets: Floats, rim: Mask) -> str | None:
    """That the data fills the ring's middle, or that it leaves the ring open."""
    angles = np.arctan2(*offsets.T)
    links = reference.links
    used = rim[links.heads] & rim[links.tails]
    turns = _wrapped(angles[links.tails[used]] - angles[links.heads[used]])
    if np.sum(turns > np.pi / 2) >= 3:
        circle = np.c_[np.cos(angles), np.sin(angles)] * rim[:, None]
        view = reference.shadow(circle - circle.mean(axis=0))[rim]
        radii = np.linalg.norm(view - view.mean(axis=0), axis=1)
        if (inner := np.mean(radii < np.median(radii) / 2)) >= _FILLED:
            return (
                f"Rows on opposite sides of it are neighbours in the data, and {inner:.0%} of its "
                "rows lie in the middle of the linear view that is most like it."
            )
    if ends := _loose_ends(links.heads[used], links.tails[used], turns, angles):
        in_data, in_map = (
            cdist(points[ends[0]], points[ends[1]]).min() / spread(points[rim])
            for points in (reference.points, offsets)
        )
        if in_data > max(_CLOSED, 3 * in_map):
            return "It joins two ends that lie far apart in the data."
    return None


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


def _is_shown(plane: Floats, angles: Floats) -> bool:
    """Whether a map keeps a loop's order, and does not cut it open, fill it in or scatter it."""
    if not np.ptp(plane, axis=0).any():
        return False
    plane = whitened(plane)
    near = KDTree(plane).query(plane, min(6, len(plane)))[1][:, 1:]
    if np.cos(angles[near] - angles[:, None]).mean() < _AGREEMENT:
        return False
    _, sectors = np.unique(np.floor(angles / (2 * np.pi) % 1 * _N_SECTORS), return_inverse=True)
    rim = np.array([np.median(plane[sectors == s], axis=0) for s in range(sectors.max() + 1)])
    steps = np.linalg.norm(rim - np.roll(rim, 1, axis=0), axis=1)
    reach, rim_reach = (np.linalg.norm(p - rim.mean(axis=0), axis=1) for p in (plane, rim))
    inner = np.mean(reach < rim_reach[sectors] / 2)
    is_band = np.linalg.norm(plane - rim[sectors], axis=1).mean() < rim_reach.mean()
    return bool(steps.max() < _MAX_JUMP * steps.sum() and inner < _FILLED and is_band)
