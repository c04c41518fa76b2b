"""Slices in which voids show as rings. A whole shell would look filled."""

from typing import NamedTuple

import numpy as np

from skmanifoldcheck._rows import sample_rows
from skmanifoldcheck._validation import Floats, Indices
from skmanifoldcheck.distances import euclidean_coordinates, principal_components
from skmanifoldcheck.inference.diagnostics import Raster
from skmanifoldcheck.plotting.charts import RED, Lines, circles
from skmanifoldcheck.report._summary import Summary
from skmanifoldcheck.report._views import DIRECTIONS
from skmanifoldcheck.report.page._figures import Plane

_MAX_UNROLLED_ROWS = 8_000
_N_CUTS = 100  # directions that are tried
_THICKNESS = 0.15  # of the rows
_PIXELS = 64
_SWELL = 4  # pixels: the eye closes a break of twice this in a ring
_FAINT = "Rows in front of the slice and behind it are faint."


class _Hollow(NamedTuple):
    """The widest disc in an enclosed space, and the share of that space that it fills."""

    center: Floats
    radius: float
    roundness: float

    @property
    def clarity(self) -> float:
        return self.radius * self.roundness


def void_slices(summary: Summary, rows: Indices, most: int) -> list[Plane]:
    """The test's flat slice through each void; for those that it does not ring, one bent slice."""
    voids = summary.check.voids
    flat, unseen = {}, []
    for k in range(min(voids.count, most)):
        title = f"A slice through {f'void {k + 1}' if voids.count > 1 else 'the void'}"
        plane, is_near = voids.planes[k], voids.slices[k]  # the void's centre is the origin
        center, radius = np.zeros(2), float(np.quantile(np.hypot(*plane[is_near].T), 0.05))
        if hollows := _enclosed(plane[is_near]):
            center, radius, _ = min(hollows, key=lambda hollow: np.hypot(*hollow.center))
        else:
            unseen.append(k)
        outline = _outlines(center[None], np.array([radius]))
        flat[k] = Plane(title, plane, DIRECTIONS, "plain", _FAINT, [outline], ~is_near)
    if unseen and (bent := _unrolled(summary, rows, unseen)):
        return [*(plane for k, plane in flat.items() if k not in unseen), bent]
    return list(flat.values())


def _unrolled(summary: Summary, rows: Indices, voids: list[int]) -> Plane | None:
    """Isomap lays a shell that bends through many columns in three, where a plane can cut it."""
    clusters, shells = summary.check.clusters.labels, summary.check.voids.rows
    rows = rows[np.isin(clusters[rows], clusters[np.concatenate([shells[k] for k in voids])])]
    rows = rows[sample_rows(len(rows), _MAX_UNROLLED_ROWS)]
    solid = principal_components(euclidean_coordinates(summary.X[rows], "geodesic"), 3)
    cut = _best_cut(solid / solid.std(axis=0), len(voids)) if solid.shape[1] == 3 else None
    if cut is None:
        return None
    points, faint = np.full((summary.n_samples, 2), np.nan), np.ones(summary.n_samples, dtype=bool)
    points[rows], is_near, hollows = cut
    faint[rows[is_near]] = False
    centers, radii, _ = map(np.array, zip(*hollows, strict=True))
    return Plane(
        f"A slice through the {'voids' if len(voids) > 1 else 'void'}, unrolled",
        points,
        ("Isomap 1", "Isomap 2"),
        "plain",
        "Isomap laid the bent shell in three dimensions, where one void may show as several cells. "
        + _FAINT,
        [_outlines(centers, radii)],
        faint,
        drawn_from="on or near the shell",
    )


def _outlines(centers: Floats, radii: Floats) -> Lines:
    paths = circles(centers, 0.85 * radii)
    return Lines(paths, name="A hollow in the slice", color=RED, dash="--", width=1.1)


def _best_cut(solid: Floats, count: int) -> tuple[Floats, np.ndarray, list[_Hollow]] | None:
    """The plane through the middle that shows ``count`` hollows best; its rows; and those."""
    best, clearest = None, 0.0
    for turn in np.linalg.qr(np.random.default_rng(0).normal(size=(_N_CUTS, 3, 3))).Q:
        plane, heights = solid @ turn[:, :2], np.abs(solid @ turn[:, 2])
        is_near = heights <= np.quantile(heights, _THICKNESS)
        hollows = _enclosed(plane[is_near])[:count]
        if len(hollows) == count and hollows[-1].clarity > clearest:
            best, clearest = (plane, is_near, hollows), hollows[-1].clarity
    return best


def _enclosed(dots: Floats) -> list[_Hollow]:
    """The spaces that some dots enclose, the clearest first."""
    raster, hollows = Raster(dots, _PIXELS), []
    for space in raster.enclosed(_SWELL, 2 * _SWELL):
        clearance = raster.clearance[space]
        center = raster.corner + raster.pixel * np.argwhere(space)[clearance.argmax()]
        roundness = np.pi * (clearance.max() - _SWELL) ** 2 / len(clearance)
        hollows.append(_Hollow(center, raster.pixel * clearance.max(), roundness))
    return sorted(hollows, key=lambda hollow: -hollow.clarity)
