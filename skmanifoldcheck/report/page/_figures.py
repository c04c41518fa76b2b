"""Drawing one figure: a chart as SVG, or a map as an SVG frame whose dots the script paints."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.ndimage import convolve

from skmanifoldcheck._rows import sample_rows
from skmanifoldcheck._validation import Floats, Indices
from skmanifoldcheck.plotting.charts import PALE, Axis, Chart, Dots, Key, Mark, is_stretched, to_svg
from skmanifoldcheck.report.page._payload import Payload

_MAP_HEIGHT = 380
_STATIC_DOTS = 600  # stand in for the rest where scripts do not run
_CELL = 16  # units of the SVG
_FAR_SHARE = 0.001  # of the rows, at most, lie within a cell or so of a far one


class Figure(NamedTuple):
    """A drawn figure and its words. A map has a number in the payload, and a first colouring."""

    title: str
    note: str
    markup: str
    keys: list[Key]
    map_number: int | None = None
    coloring: str = ""
    crowding_rows: Sequence[int] = ()  # a few far ones, which leave the rest little of the frame


class Plane(NamedTuple):
    """A map that is yet to be drawn. ``points`` has every row, with NaN where it has no place."""

    title: str
    points: Floats
    axis_names: Sequence[str]
    coloring: str
    note: str = ""
    marks: Sequence[Mark] = ()
    faint: np.ndarray | None = None  # a mask of the rows to draw in the background
    drawn_from: str = ""  # how the placed rows were chosen, if not as the report's other samples


def draw_chart(chart: Chart, title: str, note: str = "", height: int = 290) -> Figure:
    svg = to_svg(chart, height)
    return Figure(title, note, svg.markup, svg.keys)


def draw_map(plane: Plane, rows: Indices, payload: Payload) -> Figure:
    """Draw those of ``rows`` that the plane places, and say so if they are not all."""
    rows = rows[np.isfinite(plane.points[rows, 0])]
    points, n_samples = plane.points[rows], payload.summary.n_samples
    notes = [plane.note]
    if len(rows) < n_samples:
        which = plane.drawn_from or "which keeps the extremes and the rare clusters"
        notes.append(f"A sample of {len(rows):,} of the {n_samples:,} rows, {which}.")
    if is_stretched(points):
        notes.append("The axes have different scales.")
    faint = np.zeros(len(rows), dtype=bool) if plane.faint is None else plane.faint[rows]
    coloring = payload.colorings[plane.coloring]
    dots = _static_dots(points, np.where(faint, -1, coloring.codes[rows]), coloring.styles)
    x_axis, y_axis = map(Axis, plane.axis_names)
    svg = to_svg(
        Chart([*dots, *plane.marks], x_axis, y_axis, not is_stretched(points)), _MAP_HEIGHT
    )
    x, y = svg.x.place(points[:, 0]), svg.y.place(points[:, 1])
    is_far = _is_far(x, y)
    number = payload.add_map(
        rows,
        points,
        spans=[[span.low, span.high, span.start, span.end] for span in (svg.x, svg.y)],
        emphasis=np.where(faint, -1, is_far | (2 * faint.sum() > len(faint))),
        radius=_radius(len(rows)),
        coloring=plane.coloring,
    )
    bulk = np.c_[x, y][~is_far]
    is_crowded = len(bulk) and np.ptp(bulk, axis=0).max() < _MAP_HEIGHT / 4
    crowding = rows[is_far].tolist() if is_crowded else []
    note = " ".join(filter(None, notes))
    return Figure(plane.title, note, svg.markup, svg.keys, number, plane.coloring, crowding)


def _static_dots(points: Floats, codes: Indices, styles: list[tuple[str, str]]) -> list[Dots]:
    """A sample, with the outermost rows, which set the frame."""
    outermost = np.append(points.argmin(axis=0), points.argmax(axis=0))
    drawn = np.union1d(sample_rows(len(points), _STATIC_DOTS), outermost)
    points, codes, area = points[drawn], codes[drawn], 2.5 * _radius(len(drawn)) ** 2
    return [
        Dots(*points[codes == code].T, color=color, marker=marker, area=area)
        for code, (color, marker) in enumerate([(PALE, "o"), *styles], -1)
        if code in codes
    ]


def _radius(n_rows: int) -> float:
    return float(np.clip(12 / n_rows**0.25, 0.7, 3.6))


def _is_far(x: Floats, y: Floats) -> np.ndarray:
    """Rows with few others near, whose dots must be larger than a crowd's to be seen at all."""
    cells = (x // _CELL).astype(int), (y // _CELL).astype(int)
    counts = np.zeros([axis.max() + 1 for axis in cells])
    np.add.at(counts, cells, 1)
    return convolve(counts, np.ones((3, 3)), mode="constant")[cells] <= _FAR_SHARE * len(x)
