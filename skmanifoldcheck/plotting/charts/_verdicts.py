"""The marks that a check leaves on the map that it judged."""

from typing import Any, NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from skmanifoldcheck._rows import sample_rows
from skmanifoldcheck._validation import Floats
from skmanifoldcheck.plotting.charts._frame import is_stretched
from skmanifoldcheck.plotting.charts._marks import Lines, Mark, Tags, circles

_MAX_JOINS = 3  # more circles would hide the map
_SIGN_RADIUS = 0.024  # of the map's longer side
_STEPS = np.append(0, np.outer([1.5, 2.5, 3.5], np.exp(2j * np.pi * np.arange(12) / 12)))
_ROWS_TO_AVOID = 3_000
_N_ARCS = 24
_CROWD = 1_500  # rows, among which a bare line is lost
_MANY = 8  # past this, signs are drawn small


class _Style(NamedTuple):
    """A sign and a dash go with each colour, so that none is needed to read the marks."""

    sign: str
    color: str
    dash: str


_STATUSES = {
    "real": _Style("\N{CHECK MARK}", "#00795a", "-"),
    "unconfirmed": _Style("?", "#a56a00", ":"),
    "invented": _Style("\N{MULTIPLICATION X}", "#c4231b", "--"),
}


def check_marks(check: Any, axes: tuple[int, int] = (0, 1)) -> list[Mark]:
    """An `EmbeddingCheck`'s gaps, rings and worst false joins, on two axes of its map."""
    marks, mapped = [], check.embedding[:, axes]
    box = np.nanmin(mapped, axis=0), np.nanmax(mapped, axis=0)
    for status, style in _STATUSES.items():
        gaps, rings = (table[table.status == status] for table in (check.gaps, check.rings))
        if len(gaps):
            ends = np.stack([np.vstack(gaps.start), np.vstack(gaps.end)], axis=1)[..., axes]
            spots = _clear_spots(ends, mapped[np.isfinite(mapped[:, 0])])
            paths = np.concatenate([ends, np.stack([ends.mean(axis=1), spots], axis=1)], axis=1)
            marks += _signed(paths, spots, style, f"{status} gap ({len(gaps)})")
        name = f"{status} ring ({len(rings)})"
        if len(rings) and status == "real":
            paths = np.array(
                [_trace(mapped[rows], check.loops.angles[rows]) for rows in rings.rows]
            )
            halo = [Lines(paths, color="#ffffff", width=3)] * (len(mapped) > _CROWD)
            marks += [*halo, *_signed(paths, paths[:, 0], style, name)]
        elif len(rings):
            marks += _circled(rings, axes, box, style, name)
    is_folded = any(finding.kind == "fold" for finding in check.findings)  # or a hole explains it
    if len(joins := check.joins[check.joins.kind.isin(["clusters", *["fold"] * is_folded])]):
        count = f"worst {_MAX_JOINS} of {len(joins)}" if len(joins) > _MAX_JOINS else len(joins)
        style = _STATUSES["invented"]._replace(sign="!")
        marks += _circled(
            joins.nlargest(_MAX_JOINS, "share"), axes, box, style, f"false join ({count})"
        )
    return marks


def _clear_spots(ends: Floats, points: Floats) -> Floats:
    """For each gap's sign, its middle; or if that would hide rows, a free place near it."""
    low, spans = points.min(axis=0), np.ptp(points, axis=0)
    unit = np.where(spans > 0, spans, 1) if is_stretched(points) else spans.max()
    taken, spots = list((points[sample_rows(len(points), _ROWS_TO_AVOID)] - low) / unit), []
    for middle in (ends.mean(axis=1) - low) / unit:
        places = middle + _SIGN_RADIUS * np.column_stack([_STEPS.real, _STEPS.imag])
        is_free = cdist(places, taken).min(axis=1) > _SIGN_RADIUS
        spots.append(places[is_free.argmax()])
        taken += [*(spots[-1] + _SIGN_RADIUS * np.array([[1, 0], [0, 1], [-1, 0], [0, -1]]))]
    return low + unit * np.array(spots)


def _trace(points: Floats, angles: Floats) -> Floats:
    """A closed line through a ring's rows, in their order round the loop that they follow best."""
    n_arcs = min(_N_ARCS, len(points))
    orders = (np.array_split(points[order], n_arcs) for order in np.argsort(angles.T))
    arcs = min(orders, key=lambda arcs: sum(arc.std(axis=0).sum() for arc in arcs))
    middles = np.array([np.median(arc, axis=0) for arc in arcs])
    return middles[np.arange(_N_ARCS + 1) * n_arcs // _N_ARCS % n_arcs]


def _circled(
    places: Any, axes: tuple[int, int], box: tuple[Floats, Floats], style: _Style, name: str
) -> list[Mark]:
    centers, radii = np.vstack(places.center)[:, axes], places.radius.to_numpy()
    paths = np.clip(circles(centers, radii), *box)  # so as not to widen the view
    # A sign would hide a small place, and on the rim of a large one it would point elsewhere.
    is_large = radii > 4 * _SIGN_RADIUS * np.max(box[1] - box[0])
    return _signed(paths, np.where(is_large[:, None], centers, paths[:, 0]), style, name)


def _signed(paths: Floats, spots: Floats, style: _Style, name: str) -> list[Mark]:
    sign, color, dash = style
    return [
        Lines(paths, name=f"{sign} {name}", color=color, dash=dash, width=1.1),
        Tags(spots, [sign] * len(spots), color=color, badge=6.5 if len(spots) <= _MANY else 4.8),
    ]
